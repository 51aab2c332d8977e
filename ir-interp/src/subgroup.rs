//! Subgroup and quad operations.

use sinopia_ir_core::eval::Numeric;
use sinopia_ir_core::{Builtin, Literal, Type};

use crate::builtins::combine;
use crate::{Error, Result};

/// An active invocation of a subgroup, and what it passed.
pub(crate) struct Lane {
    /// Its `subgroup_invocation_id`.
    pub id: u32,
    pub operands: Vec<Numeric>,
}

/// What `lanes[own]` gets. Asking an invocation that is not active gives zero.
pub(crate) fn result(builtin: Builtin, ty: Type, lanes: &[Lane], own: usize) -> Result<Numeric> {
    use Builtin::*;
    let (id, operands) = (lanes[own].id, &lanes[own].operands);
    let value = |lane: &Lane| lane.operands.first().copied().ok_or(Error::Invalid);
    let argument = operands.get(1).map_or(0, |argument| argument.lane(0).bits() as u32);
    let reduce = |lanes: &[Lane]| {
        lanes[1..].iter().try_fold(value(&lanes[0])?, |a, b| combine(builtin, a, value(b)?))
    };
    let filled = |number| {
        let scalar = ty.scalar().ok_or(Error::Invalid)?;
        Ok(Numeric::try_from_fn(ty, |_| Ok(Literal::from_int(scalar, number)))?)
    };
    let from = |id| lanes.iter().find(|lane| lane.id == id).map_or_else(|| filled(0), value);
    match builtin {
        SubgroupElect => Ok(Literal::from(own == 0).into()),
        SubgroupBallot => {
            let voted =
                lanes.iter().filter(|lane| value(lane).is_ok_and(|vote| vote.lane(0).to_bool()));
            let mask: u128 = voted.map(|lane| 1 << lane.id).sum();
            Ok(Numeric::try_from_fn(ty, |word| Ok(((mask >> (32 * (word % 4))) as u32).into()))?)
        }
        SubgroupBroadcastFirst => value(&lanes[0]),
        SubgroupBroadcast | SubgroupShuffle => from(argument),
        SubgroupShuffleDown => from(id.saturating_add(argument)),
        SubgroupShuffleUp => from(id.checked_sub(argument).unwrap_or(u32::MAX)),
        SubgroupShuffleXor => from(id ^ argument),
        QuadBroadcast => from(id & !3 | argument),
        QuadSwapX => from(id ^ 1),
        QuadSwapY => from(id ^ 2),
        QuadSwapDiagonal => from(id ^ 3),
        SubgroupExclusiveAdd if own == 0 => filled(0),
        SubgroupExclusiveMul if own == 0 => filled(1),
        SubgroupExclusiveAdd | SubgroupExclusiveMul => reduce(&lanes[..own]),
        SubgroupInclusiveAdd | SubgroupInclusiveMul => reduce(&lanes[..=own]),
        _ => reduce(lanes),
    }
}
