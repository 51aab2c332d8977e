//! Group and non-uniform instructions (sections 3.3.21 and 3.3.24).

use sinopia_spirv_grammar::{AddressingModel, GroupOperation, Op, StorageClass, Version};

use super::arithmetic::{FLOATS, INTS, UINTS};
use super::relational::BOOLS;
use super::scope;
use super::signature::{BOOL, INT, Want};
use crate::context::{Context, Inst};
use crate::fault::{Check, ensure};
use crate::shape::Shape;

const VALUES: Shape = BOOLS.or(INTS).or(FLOATS);
const BALLOT: Want = Want::Is(Shape::UINT.vector(4));
const INDEX: Want = Want::Is(Shape::UINT);

pub(super) fn non_uniform(cx: &Context, inst: Inst) -> Check {
    use Want::Any;
    if matches!(
        inst.op,
        Op::GroupNonUniformQuadAllKHR
            | Op::GroupNonUniformQuadAnyKHR
            | Op::GroupNonUniformPartitionEXT
    ) {
        return Ok(());
    }
    let scope = scope::execution_value(cx, inst, inst.id(0))?;
    match inst.op {
        Op::GroupNonUniformElect | Op::GroupNonUniformAll | Op::GroupNonUniformAny => {
            cx.signature(inst, BOOL, &[Any, BOOL])
        }
        Op::GroupNonUniformAllEqual => cx.signature(inst, BOOL, &[Any, Want::Is(VALUES)]),
        Op::GroupNonUniformBallot => cx.signature(inst, BALLOT, &[Any, BOOL]),
        Op::GroupNonUniformInverseBallot | Op::GroupNonUniformBallotBitExtract => {
            cx.signature(inst, BOOL, &[Any, BALLOT, INDEX])
        }
        Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB => {
            cx.signature(inst, INDEX, &[Any, BALLOT])
        }
        Op::GroupNonUniformBallotBitCount => bit_count(cx, inst),
        Op::GroupNonUniformFMax => reduce(cx, inst, Shape::FLOAT.or_vector()),
        Op::GroupNonUniformFAdd | Op::GroupNonUniformFMul | Op::GroupNonUniformFMin => {
            reduce(cx, inst, FLOATS)
        }
        Op::GroupNonUniformUMin | Op::GroupNonUniformUMax => reduce(cx, inst, UINTS),
        Op::GroupNonUniformLogicalAnd
        | Op::GroupNonUniformLogicalOr
        | Op::GroupNonUniformLogicalXor => reduce(cx, inst, BOOLS),
        Op::GroupNonUniformIAdd
        | Op::GroupNonUniformIMul
        | Op::GroupNonUniformSMin
        | Op::GroupNonUniformSMax
        | Op::GroupNonUniformBitwiseAnd
        | Op::GroupNonUniformBitwiseOr
        | Op::GroupNonUniformBitwiseXor => reduce(cx, inst, INTS),
        _ => exchange(cx, inst),
    }?;
    scope::execution_stages(cx, inst, scope)
}

/// Broadcasts, shuffles and rotations: a value, and maybe which invocation to take it from.
fn exchange(cx: &Context, inst: Inst) -> Check {
    cx.signature(
        inst,
        Want::Is(VALUES),
        &[Want::Any, Want::Any, INDEX, Want::Constant(Shape::UINT)],
    )?;
    cx.operand_is(inst, 1, inst.result_type)?;
    match inst.op {
        Op::GroupNonUniformQuadSwap => cx.constant_operand(inst, 2),
        Op::GroupNonUniformRotateKHR => {
            ensure!(
                cx.constant(inst.id(3)).is_none_or(u64::is_power_of_two),
                "{}'s ClusterSize must be a power of two",
                inst.op
            );
            Ok(())
        }
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast
            if cx.version < Version::V1_5 =>
        {
            cx.constant_operand(inst, 2)
        }
        _ => Ok(()),
    }
}

fn bit_count(cx: &Context, inst: Inst) -> Check {
    cx.signature(inst, INDEX, &[Want::Any, Want::Any, BALLOT])?;
    let operation = GroupOperation(inst.word(1));
    ensure!(
        !cx.is_vulkan() || matches!(operation, GroupOperation::Reduce | GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan),
        vuid "OpGroupNonUniformBallotBitCount-04685",
        "in Vulkan, {} can reduce or scan, but cannot do {operation}", inst.op
    );
    Ok(())
}

fn reduce(cx: &Context, inst: Inst, shape: Shape) -> Check {
    cx.operand_is(inst, 2, cx.result(inst, shape)?.id)?;
    let operation = GroupOperation(inst.word(1));
    let (last, is_needed) = match operation {
        GroupOperation::Reduce | GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan => {
            (Want::Constant(Shape::UINT), false)
        }
        GroupOperation::ClusteredReduce => (Want::Constant(Shape::UINT), true),
        _ => (Want::Is(Shape::INT.vector(4)), true),
    };
    ensure!(
        inst.has(3) || !is_needed,
        "for {operation}, {} needs a last operand that is {last}",
        inst.op
    );
    cx.operands_fit(inst, 3, &[last])
}

/// The instructions that all invocations of a group reach together.
pub(super) fn uniform(cx: &Context, inst: Inst) -> Check {
    let (shape, value) = match inst.op {
        Op::GroupAll | Op::GroupAny => return cx.signature(inst, BOOL, &[Want::Any, BOOL]),
        Op::GroupAsyncCopy => return async_copy(cx, inst),
        Op::GroupWaitEvents => {
            return cx.operands_fit(inst, 1, &[INT, Want::PointerTo(Op::TypeEvent)]);
        }
        Op::GroupBroadcast => (Shape::SCALAR.or_vector(), 1),
        Op::GroupFAdd | Op::GroupFMin | Op::GroupFMax => (Shape::FLOAT.or_vector(), 2),
        Op::GroupIAdd | Op::GroupUMin | Op::GroupSMin | Op::GroupUMax | Op::GroupSMax => (INTS, 2),
        _ => return Ok(()),
    };
    cx.operand_is(inst, value, cx.result(inst, shape)?.id)
}

fn async_copy(cx: &Context, inst: Inst) -> Check {
    const EVENT: Want = Want::Opaque(Op::TypeEvent);
    const NUMBERS: Shape = Shape::NUMBER.or_vector();
    cx.result_fits(inst, EVENT)?;
    let destination = cx.operand_fits(
        inst,
        1,
        Want::PointerIn(&[StorageClass::Workgroup, StorageClass::CrossWorkgroup]),
    )?;
    cx.operand_meets(
        inst,
        1,
        cx.ty(destination.element).is(NUMBERS),
        format_args!("a pointer to {NUMBERS}"),
    )?;
    let other: &[_] = if destination.storage == StorageClass::Workgroup {
        &[StorageClass::CrossWorkgroup]
    } else {
        &[StorageClass::Workgroup]
    };
    let source = cx.operand_fits(inst, 2, Want::PointerIn(other))?;
    cx.operand_meets(
        inst,
        2,
        source.element == destination.element,
        format_args!("a pointer to {}", destination.element),
    )?;
    let size = Want::Is(Shape::INT.bits(if cx.addressing == AddressingModel::Physical64 {
        64
    } else {
        32
    }));
    cx.operands_fit(inst, 3, &[size, size, EVENT])
}
