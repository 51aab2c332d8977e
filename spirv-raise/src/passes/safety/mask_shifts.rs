//! Shifts as WGSL defines them.

use sinopia_ir_core::{BinaryOp, Body, Builder, Inst, Module, Op, OpSet};

use super::{Context, Guard};
use crate::support::ranges::Range;
use crate::{Pass, Safety};

/// Takes each shift count modulo the width of the shifted type.
pub const PASS: Pass =
    Pass::new("mask_shifts", |module, options| super::run(module, options, GUARD.switch));

pub(super) const GUARD: Guard = Guard {
    switch: Safety::SHIFT_MASKING,
    ops: OpSet::binary(&[BinaryOp::ShiftLeft, BinaryOp::ShiftRight]),
    may_need,
    apply,
};

fn highest_count(body: &Body, shift: Inst) -> u32 {
    body.ty(shift).scalar().map_or(0, |scalar| scalar.bits() - 1)
}

#[inline]
fn may_need(module: &Module, body: &Body, shift: Inst) -> bool {
    module.as_index(body.operand(shift, 1)).is_none_or(|count| count > highest_count(body, shift))
}

fn apply(b: &mut Builder<'_>, shift: Inst, &mut Context { ranges, .. }: &mut Context<'_>) {
    let (count, highest) = (b.body.operand(shift, 1), highest_count(&b.body, shift).into());
    if !ranges.of(b, count).is_some_and(|range| range.within(Range::new(0, highest))) {
        let mask = b.int(b.ty(count), highest);
        b.body.operands_mut(shift)[1] =
            b.emit(Op::Binary(BinaryOp::And), b.ty(count), &[count, mask]);
    }
}
