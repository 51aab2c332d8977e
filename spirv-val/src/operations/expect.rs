//! The checks that most instructions are made of. Operands count from 0, after the result.

use std::fmt;

use sinopia_spirv_grammar::{Capability, Op};

use crate::Rule;
use crate::context::{Context, Id, Inst, Type};
use crate::fault::{Check, Fault, ensure, fault};
use crate::shape::Shape;

impl<'a> Context<'a> {
    /// The result's type, which must be in `shape`.
    #[inline]
    pub fn result(&self, inst: Inst, shape: Shape) -> Check<&Type> {
        let ty = self.ty(inst.result_type);
        if ty.is(shape) { Ok(ty) } else { Err(self.wrong_result(inst, &shape)) }
    }

    /// The type of an operand, which must be in `shape`.
    #[inline]
    pub fn operand(&self, inst: Inst, index: usize, shape: Shape) -> Check<&Type> {
        let ty = self.type_of(inst.id(index));
        if ty.is(shape) { Ok(ty) } else { Err(self.wrong_operand(inst, index, &shape)) }
    }

    /// An operand must have exactly this type.
    #[inline]
    pub fn operand_is(&self, inst: Inst, index: usize, ty: Id) -> Check {
        if self.type_of(inst.id(index)).id == ty {
            Ok(())
        } else {
            Err(self.wrong_operand(inst, index, &ty))
        }
    }

    /// The result must have exactly this type.
    #[inline]
    pub fn result_is(&self, inst: Inst, ty: Id) -> Check {
        if inst.result_type == ty { Ok(()) } else { Err(self.wrong_result(inst, &ty)) }
    }

    /// The type of an operand, which must be a typed or untyped pointer.
    #[inline(always)]
    pub fn pointer(&self, inst: Inst, index: usize) -> Check<&Type> {
        let ty = self.type_of(inst.id(index));
        if ty.is_pointer() { Ok(ty) } else { Err(self.wrong_operand(inst, index, &"a pointer")) }
    }

    /// "The result type of OpX must be `expected`, but it is ...".
    #[cold]
    #[inline(never)]
    pub fn wrong_result(&self, inst: Inst, expected: &dyn fmt::Display) -> Fault {
        let (name, found) = (self.inst_name(inst), inst.result_type);
        fault!("the result type of {name} must be {expected}, but it is {found}")
            .rule(Rule::ResultType)
    }

    /// "The type of OpX's Y must be `expected`, but ...", with the grammar's name for the operand.
    #[cold]
    #[inline(never)]
    pub fn wrong_operand(&self, inst: Inst, index: usize, expected: &dyn fmt::Display) -> Fault {
        let (name, operand, id) =
            (self.inst_name(inst), self.operand_name(inst, index), inst.id(index));
        match self.type_of(id).id {
            Id::NONE => {
                fault!("the type of {name}'s {operand} must be {expected}, but {id} is not a value")
            }
            found => fault!(
                "the type of {name}'s {operand} must be {expected}, but {id} has type {found}"
            ),
        }
        .rule(Rule::OperandType)
    }

    /// The definition of an operand, which must be a function.
    pub fn function_operand(&self, inst: Inst, index: usize) -> Check<Inst<'a>> {
        let id = inst.id(index);
        ensure!(self.op(id) == Op::Function, "{} needs a function, but {id} is not one", inst.op);
        Ok(self.def(id))
    }

    /// An operand must come from a constant instruction.
    pub fn constant_operand(&self, inst: Inst, index: usize) -> Check {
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
    pub fn label(&self, inst: Inst, index: usize) -> String {
        format!("{}'s {}", self.inst_name(inst), self.operand_name(inst, index))
    }

    /// The operands from `first` on must all have the result's type.
    #[inline]
    pub fn operands_are_result(&self, inst: Inst, first: usize) -> Check {
        (first..inst.args.len())
            .try_for_each(|index| self.operand_is(inst, index, inst.result_type))
    }

    /// The type of an operand, which must be in `shape` and have as many components as `like`.
    #[inline]
    pub fn operand_sized(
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
    pub fn operand_like(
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
    pub fn operand_meets(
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
    pub fn result_meets(&self, inst: Inst, holds: bool, expected: impl fmt::Display) -> Check {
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
pub(super) fn may_be_equal(left: u32, right: u32) -> bool {
    left == right || left == 0 || right == 0
}

/// The instruction needs a capability for the types that it is used with.
pub(super) fn needs(cx: &Context, inst: Inst, capability: Capability) -> Check {
    if cx.has(capability) {
        return Ok(());
    }
    let fault =
        fault!("with these operands, {} needs the {capability} capability", cx.inst_name(inst));
    Err(fault.rule(Rule::Capability))
}

/// The type of an operand, which must be in `shape` and have the component type of `like`.
#[inline]
pub(super) fn made_of<'c>(
    cx: &'c Context,
    inst: Inst,
    index: usize,
    shape: Shape,
    like: &Type,
) -> Check<&'c Type> {
    let ty = cx.operand(inst, index, shape)?;
    cx.operand_meets(
        inst,
        index,
        ty.scalar == like.scalar,
        format_args!("made of {}", like.scalar),
    )?;
    Ok(ty)
}

/// The two sizes that `what` names can be equal.
#[inline]
pub(super) fn agree(inst: Inst, what: &str, left: u32, right: u32) -> Check {
    ensure!(
        may_be_equal(left, right),
        "in {}, {what} must agree, but are {left} and {right}",
        inst.op
    );
    Ok(())
}
