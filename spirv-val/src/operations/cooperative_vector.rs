//! `SPV_NV_cooperative_vector`.

use sinopia_spirv_grammar::{ComponentType, Op};

use super::cooperative_matrix::SHARED_MEMORY;
use super::expect::{agree, made_of};
use super::signature::{BOOL, INT, Want};
use crate::context::{Context, Id, Inst, Type};
use crate::fault::Check;
use crate::rules::dereferenced;
use crate::shape::Shape;

const VECTOR: Want = Want::Opaque(Op::TypeVectorIdEXT);
const OFFSET: Want = Want::Is(Shape::INT32.or_bits(64));
const SETTING: Want = Want::Constant(Shape::INT32);

pub(super) fn check(cx: &Context, inst: Inst) -> Check {
    match inst.op {
        Op::CooperativeVectorLoadNV => {
            cx.result_fits(inst, VECTOR)?;
            array(cx, inst, 0)?;
            super::memory_operands(cx, inst, 2)
        }
        Op::CooperativeVectorStoreNV | Op::CooperativeVectorReduceSumAccumulateNV => {
            array(cx, inst, 0)?;
            cx.operand_fits(inst, 2, VECTOR)?;
            super::memory_operands(cx, inst, 3)
        }
        Op::CooperativeVectorOuterProductAccumulateNV => {
            array(cx, inst, 0)?;
            cx.operands_fit(inst, 2, &[VECTOR, VECTOR, INT, SETTING, INT])?;
            made_of(cx, inst, 3, Shape::SCALAR.vectors(), cx.type_of(inst.id(2))).map(drop)
        }
        _ => multiply(cx, inst),
    }
}

/// A pointer to an array of numbers, and an offset into it.
fn array(cx: &Context, inst: Inst, index: usize) -> Check {
    const ELEMENT: Shape = Shape::NUMBER.or_vector();
    dereferenced(cx, inst, index)?;
    let pointee = cx.ty(cx.operand_fits(inst, index, Want::PointerIn(SHARED_MEMORY))?.element);
    let holds = pointee.id == Id::NONE || pointee.is_array() && cx.ty(pointee.element).is(ELEMENT);
    cx.operand_meets(
        inst,
        index,
        holds,
        format_args!("a pointer to an array whose element is {ELEMENT}"),
    )?;
    cx.operands_fit(inst, index + 1, &[OFFSET])
}

fn multiply(cx: &Context, inst: Inst) -> Check {
    let result = cx.result_fits(inst, VECTOR)?;
    let is_computed =
        |ty: &Type| ty.is(Shape::INT32.vectors()) || ty.is(Shape::FLOAT32.or_bits(16).vectors());
    cx.result_meets(inst, is_computed(result), "a vector of 32-bit numbers or 16-bit floats")?;
    let input = cx.operand_fits(inst, 0, VECTOR)?;
    cx.operand_fits(inst, 1, SETTING)?;
    let arrays: &[usize] =
        if inst.op == Op::CooperativeVectorMatrixMulAddNV { &[2, 5] } else { &[2] };
    for &index in arrays {
        array(cx, inst, index)?;
        cx.operand_fits(inst, index + 2, SETTING)?;
    }
    let rows = 2 + 3 * arrays.len();
    cx.operands_fit(inst, rows, &[SETTING, SETTING, SETTING, BOOL])?;
    cx.constant_operand(inst, rows + 3)?;
    let value = |index| cx.constant_u32(inst.id(index));
    agree(inst, "M and the result's components", value(rows).unwrap_or(0), result.count)?;
    match value(1).map(ComponentType) {
        None | Some(ComponentType::SignedInt8PackedNV | ComponentType::UnsignedInt8PackedNV) => {
            Ok(())
        }
        _ => agree(inst, "K and the input's components", value(rows + 1).unwrap_or(0), input.count),
    }
}
