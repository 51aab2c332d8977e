//! Instructions whose operands have fixed types are one line of a table: a list of [`Want`]s.

use std::fmt;

use sinopia_spirv_grammar::{Op, StorageClass};

use crate::context::{Context, Inst, Type};
use crate::fault::{Check, OneOf, ensure};
use crate::shape::Shape;

/// What a result or an operand must be.
#[derive(Clone, Copy)]
pub(crate) enum Want {
    Any,
    Is(Shape),
    /// Also the result of a constant instruction.
    Constant(Shape),
    /// A type that this opcode declares.
    Opaque(Op),
    PointerTo(Op),
    PointerIn(&'static [StorageClass]),
    /// Also the result of `OpVariable`.
    VariableIn(&'static [StorageClass]),
    /// An array with this many elements, or of any fixed size.
    Array(Shape, Option<u32>),
    /// Four columns of three 32-bit floats.
    Transform,
}

pub(crate) const BOOL: Want = Want::Is(Shape::BOOL);
pub(crate) const INT: Want = Want::Is(Shape::INT32);
pub(crate) const UINT: Want = Want::Is(Shape::UINT32);
pub(crate) const FLOAT: Want = Want::Is(Shape::FLOAT32);
pub(crate) const VEC3: Want = Want::Is(Shape::FLOAT32.vector(3));

impl Want {
    pub fn fits(self, cx: &Context, ty: &Type) -> bool {
        match self {
            Want::Any => true,
            Want::Is(shape) | Want::Constant(shape) => ty.is(shape),
            Want::Opaque(op) => ty.op == op,
            Want::PointerTo(op) => ty.op == Op::TypePointer && cx.op(ty.element) == op,
            Want::PointerIn(classes) | Want::VariableIn(classes) => classes.contains(&ty.storage),
            Want::Array(element, length) => {
                let is_as_long = length.is_none_or(|length| ty.count == length);
                ty.op == Op::TypeArray && cx.ty(ty.element).is(element) && is_as_long
            }
            Want::Transform => {
                ty.op == Op::TypeMatrix && ty.count == 4 && VEC3.fits(cx, cx.ty(ty.element))
            }
        }
    }
}

impl fmt::Display for Want {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Want::Any => f.write_str("anything"),
            Want::Is(shape) | Want::Constant(shape) => shape.fmt(f),
            Want::Opaque(op) => write!(f, "an {op}"),
            Want::PointerTo(op) => write!(f, "a pointer to an {op}"),
            Want::PointerIn(classes) | Want::VariableIn(classes) => {
                write!(f, "a pointer into {}", OneOf(classes))
            }
            Want::Array(element, None) => write!(f, "an array whose element is {element}"),
            Want::Array(element, Some(length)) => {
                write!(f, "an array of {length} elements, each {element}")
            }
            Want::Transform => f.write_str("a matrix with four columns of three 32-bit floats"),
        }
    }
}

impl Context<'_> {
    /// Checks the result, and each operand that is present.
    pub(crate) fn signature(&self, inst: Inst, result: Want, operands: &[Want]) -> Check {
        self.result_fits(inst, result)?;
        self.operands_fit(inst, 0, operands)
    }

    pub(crate) fn result_fits(&self, inst: Inst, want: Want) -> Check<&Type> {
        let ty = self.ty(inst.result_type);
        if want.fits(self, ty) { Ok(ty) } else { Err(self.wrong_result(inst, &want)) }
    }

    pub(crate) fn operands_fit(&self, inst: Inst, first: usize, wants: &[Want]) -> Check {
        (first..inst.args.len())
            .zip(wants)
            .try_for_each(|(index, &want)| self.operand_fits(inst, index, want).map(drop))
    }

    pub(crate) fn operand_fits(&self, inst: Inst, index: usize, want: Want) -> Check<&Type> {
        let (id, ty) = (inst.id(index), self.type_of(inst.id(index)));
        if !want.fits(self, ty) {
            return Err(self.wrong_operand(inst, index, &want));
        }
        match want {
            Want::Constant(_) => self.constant_operand(inst, index)?,
            Want::VariableIn(_) => {
                ensure!(
                    self.op(id) == Op::Variable,
                    "{} must be an OpVariable, but {id} is not",
                    self.label(inst, index)
                );
            }
            _ => {}
        }
        Ok(ty)
    }
}
