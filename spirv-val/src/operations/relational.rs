//! Relational and logical instructions (section 3.3.15).

use sinopia_spirv_grammar::{AddressingModel, Capability, Op, Version};

use super::arithmetic::{FLOATS, INTS};
use crate::context::{Context, Inst};
use crate::fault::{Check, ensure};
use crate::shape::Shape;

pub(super) const BOOLS: Shape = Shape::BOOL.or_vector();

/// `OpAny` and `OpAll`.
pub(super) fn reduce(cx: &Context, inst: Inst) -> Check {
    cx.result(inst, Shape::BOOL)?;
    cx.operand(inst, 0, Shape::BOOL.vectors()).map(drop)
}

/// Tests of one float, and comparisons of two.
#[inline]
pub(super) fn float(cx: &Context, inst: Inst) -> Check {
    let left = cx.operand_sized(inst, 0, FLOATS, cx.result(inst, BOOLS)?)?;
    if inst.has(1) { cx.operand_is(inst, 1, left.id) } else { Ok(()) }
}

#[inline]
pub(super) fn integer(cx: &Context, inst: Inst) -> Check {
    let left = cx.operand_sized(inst, 0, INTS, cx.result(inst, BOOLS)?)?;
    cx.operand_like(inst, 1, INTS, left).map(drop)
}

pub(super) fn select(cx: &Context, inst: Inst) -> Check {
    let result = cx.ty(inst.result_type);
    let takes_composites = cx.version >= Version::V1_4;
    let is_selectable = match result.op {
        Op::TypePointer | Op::TypeUntypedPointerKHR => {
            ensure!(
                cx.addressing != AddressingModel::Logical
                    || cx.has(Capability::VariablePointersStorageBuffer),
                "OpSelect on pointers needs the VariablePointers or VariablePointersStorageBuffer capability"
            );
            true
        }
        Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => {
            cx.has(Capability::BindlessTextureNV)
        }
        Op::TypeArray | Op::TypeMatrix | Op::TypeStruct => takes_composites,
        _ => result.is_vector() || result.is(Shape::SCALAR),
    };
    let kinds = if takes_composites {
        "a scalar, pointer or composite"
    } else {
        "a scalar, pointer or vector before SPIR-V 1.4"
    };
    cx.result_meets(inst, is_selectable, kinds)?;
    let condition = cx.operand(inst, 0, if result.is_vector() { BOOLS } else { Shape::BOOL })?;
    if result.is_vector() && (condition.is_vector() || !takes_composites) {
        cx.operand_sized(inst, 0, BOOLS, result)?;
    }
    cx.operands_are_result(inst, 1)
}
