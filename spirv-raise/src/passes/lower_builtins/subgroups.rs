//! Subgroup and quad operations.

use rspirv::spirv::{GroupOperation, Op as S, Scope};
use sinopia_ir_core::{Builder, Builtin, Inst, Operands, Scalar};

use super::by_kind;
use crate::support::dialect::{spirv, word};
use crate::support::values::cast;

/// What an instruction takes besides its scope and the function's arguments.
enum Extra {
    None,
    /// Before the value.
    Operation(GroupOperation),
    /// After the value.
    Direction(u32),
}

pub fn lower(b: &mut Builder<'_>, inst: Inst, builtin: Builtin) {
    let (ty, mut arguments) = (b.body.ty(inst), b.operands(inst));
    let Some((op, extra)) = ty.scalar().and_then(|scalar| instruction(builtin, scalar)) else {
        return;
    };
    if let [_, lane] = &mut arguments[..] {
        *lane = cast(b, Scalar::U32, *lane);
    }
    let mut operands = Operands::from_slice(&[b.value(Scope::Subgroup as u32)]);
    operands.extend(arguments);
    match extra {
        Extra::None => {}
        Extra::Operation(operation) => operands.insert(1, word(operation as u32)),
        Extra::Direction(direction) => operands.push(b.value(direction)),
    }
    b.body.rewrite(inst, spirv(op), ty, &operands);
}

fn instruction(builtin: Builtin, scalar: Scalar) -> Option<(S, Extra)> {
    use Builtin::*;
    const REDUCE: Extra = Extra::Operation(GroupOperation::Reduce);
    const EXCLUSIVE: Extra = Extra::Operation(GroupOperation::ExclusiveScan);
    const INCLUSIVE: Extra = Extra::Operation(GroupOperation::InclusiveScan);
    let [add, mul, min, max] = [
        [S::GroupNonUniformFAdd, S::GroupNonUniformIAdd, S::GroupNonUniformIAdd],
        [S::GroupNonUniformFMul, S::GroupNonUniformIMul, S::GroupNonUniformIMul],
        [S::GroupNonUniformFMin, S::GroupNonUniformSMin, S::GroupNonUniformUMin],
        [S::GroupNonUniformFMax, S::GroupNonUniformSMax, S::GroupNonUniformUMax],
    ]
    .map(|ops| by_kind(scalar, ops));
    Some(match builtin {
        SubgroupAdd => (add, REDUCE),
        SubgroupExclusiveAdd => (add, EXCLUSIVE),
        SubgroupInclusiveAdd => (add, INCLUSIVE),
        SubgroupMul => (mul, REDUCE),
        SubgroupExclusiveMul => (mul, EXCLUSIVE),
        SubgroupInclusiveMul => (mul, INCLUSIVE),
        SubgroupMin => (min, REDUCE),
        SubgroupMax => (max, REDUCE),
        SubgroupAnd => (S::GroupNonUniformBitwiseAnd, REDUCE),
        SubgroupOr => (S::GroupNonUniformBitwiseOr, REDUCE),
        SubgroupXor => (S::GroupNonUniformBitwiseXor, REDUCE),
        SubgroupAll => (S::GroupNonUniformAll, Extra::None),
        SubgroupAny => (S::GroupNonUniformAny, Extra::None),
        SubgroupBallot => (S::GroupNonUniformBallot, Extra::None),
        SubgroupElect => (S::GroupNonUniformElect, Extra::None),
        SubgroupBroadcast => (S::GroupNonUniformBroadcast, Extra::None),
        SubgroupBroadcastFirst => (S::GroupNonUniformBroadcastFirst, Extra::None),
        SubgroupShuffle => (S::GroupNonUniformShuffle, Extra::None),
        SubgroupShuffleDown => (S::GroupNonUniformShuffleDown, Extra::None),
        SubgroupShuffleUp => (S::GroupNonUniformShuffleUp, Extra::None),
        SubgroupShuffleXor => (S::GroupNonUniformShuffleXor, Extra::None),
        QuadBroadcast => (S::GroupNonUniformQuadBroadcast, Extra::None),
        QuadSwapX => (S::GroupNonUniformQuadSwap, Extra::Direction(0)),
        QuadSwapY => (S::GroupNonUniformQuadSwap, Extra::Direction(1)),
        QuadSwapDiagonal => (S::GroupNonUniformQuadSwap, Extra::Direction(2)),
        _ => return None,
    })
}
