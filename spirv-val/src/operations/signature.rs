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

    /// An operand must come from a constant instruction.
    pub(crate) fn constant_operand(&self, inst: Inst, index: usize) -> Check {
        let id = inst.id(index);
        ensure!(
            self.is_constant(id),
            "{} must be a constant, but {id} is not",
            self.label(inst, index)
        );
        Ok(())
    }

    /// "OpX's Y", for messages.
    #[cold]
    pub(crate) fn label(&self, inst: Inst, index: usize) -> String {
        format!("{}'s {}", self.inst_name(inst), self.operand_name(inst, index))
    }

    /// The operands from `first` on must all have the result's type.
    #[inline]
    pub(crate) fn operands_are_result(&self, inst: Inst, first: usize) -> Check {
        (first..inst.args.len())
            .try_for_each(|index| self.operand_is(inst, index, inst.result_type))
    }

    /// The type of an operand, which must be in `shape` and have as many components as `like`.
    #[inline]
    pub(crate) fn operand_sized(
        &self,
        inst: Inst,
        index: usize,
        shape: Shape,
        like: &Type,
    ) -> Check<&Type> {
        let ty = self.operand(inst, index, shape)?;
        if ty.count == like.count && like.count != 0 {
            Ok(ty)
        } else {
            self.compare_sizes(inst, index, ty, like).map(|()| ty)
        }
    }

    /// Like [`Context::operand_sized`], and its components are as wide too.
    #[inline]
    pub(crate) fn operand_like(
        &self,
        inst: Inst,
        index: usize,
        shape: Shape,
        like: &Type,
    ) -> Check<&Type> {
        let ty = self.operand_sized(inst, index, shape, like)?;
        self.operand_meets(
            inst,
            index,
            ty.width == like.width,
            format_args!("made of {}-bit components", like.width),
        )?;
        Ok(ty)
    }

    /// "The type of OpX's Y must be `expected`", unless it `holds`.
    #[inline]
    pub(crate) fn operand_meets(
        &self,
        inst: Inst,
        index: usize,
        holds: bool,
        expected: impl fmt::Display,
    ) -> Check {
        if holds { Ok(()) } else { Err(self.wrong_operand(inst, index, &expected)) }
    }

    /// "The result type of OpX must be `expected`", unless it `holds`.
    #[inline]
    pub(crate) fn result_meets(
        &self,
        inst: Inst,
        holds: bool,
        expected: impl fmt::Display,
    ) -> Check {
        if holds { Ok(()) } else { Err(self.wrong_result(inst, &expected)) }
    }

    #[inline(never)]
    fn compare_sizes(&self, inst: Inst, index: usize, ty: &Type, like: &Type) -> Check {
        if ty.is_cooperative_matrix() || like.is_cooperative_matrix() {
            return super::cooperative_matrix::same_shape(self, inst, index, like);
        }
        let holds = ty.count == like.count;
        self.operand_meets(
            inst,
            index,
            holds,
            format_args!("one with as many components as {}", like.id),
        )
    }
}

/// Whether two sizes can agree. A count of 0 awaits specialisation.
#[inline]
pub(crate) fn may_be_equal(left: u32, right: u32) -> bool {
    left == right || left == 0 || right == 0
}
