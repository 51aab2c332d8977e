//! Integer division and remainder as WGSL defines them.

use sinopia_ir_core::{BinaryOp, Builder, Inst, Op, OpSet};

use super::{Context, Guard, yields_integer};
use crate::{Pass, Safety};

/// Divides by 1 in place of 0, and in place of -1 where the quotient would overflow. A remainder
/// with a negative operand, which Vulkan leaves undefined, is worked out from the quotient.
pub const PASS: Pass =
    Pass::new("guard_division", |module, options| super::run(module, options, GUARD.switch));

pub(super) const GUARD: Guard = Guard {
    switch: Safety::DIVISION_GUARDS,
    ops: OpSet::binary(&[BinaryOp::Divide, BinaryOp::Remainder]),
    may_need: yields_integer,
    apply,
};

fn apply(b: &mut Builder<'_>, inst: Inst, &mut Context { ranges, .. }: &mut Context<'_>) {
    let ty = b.body.ty(inst);
    let Some(scalar) = ty.scalar() else { return };
    let [dividend, divisor] = b.args(inst);
    let least = i64::MIN >> (64 - scalar.bits());
    let may_be = |value, number| ranges.of(b, value).is_none_or(|range| range.contains(number));
    let may_be_negative =
        |value| scalar.is_signed() && ranges.of(b, value).is_none_or(|range| range.low < 0);
    let may_be_zero = may_be(divisor, 0);
    let may_overflow = scalar.is_signed() && may_be(dividend, least) && may_be(divisor, -1);
    let needs_quotient = b.body.op(inst) == Op::Binary(BinaryOp::Remainder)
        && (may_be_negative(dividend) || may_be_negative(divisor));

    let mut safe_divisor = divisor;
    if may_be_zero || may_overflow {
        let [dividend, divisor] = [dividend, divisor].map(|value| b.splat(ty.width(), value));
        let mut equals = |value, number| {
            let number = b.int(ty, number);
            b.eq(value, number)
        };
        let is_zero = may_be_zero.then(|| equals(divisor, 0));
        let overflows = may_overflow
            .then(|| (equals(dividend, least), equals(divisor, -1)))
            .map(|(x, y)| b.and(x, y));
        if let Some(is_undefined) = is_zero.into_iter().chain(overflows).reduce(|x, y| b.or(x, y)) {
            let one = b.int(ty, 1);
            safe_divisor = b.select(divisor, one, is_undefined);
        }
    }
    if needs_quotient {
        let quotient = b.div(dividend, safe_divisor);
        let whole = b.mul(quotient, safe_divisor);
        b.body.rewrite(inst, Op::Binary(BinaryOp::Subtract), ty, &[dividend, whole]);
    } else {
        b.body.operands_mut(inst)[1] = safe_divisor;
    }
}
