//! Makes every loop end.
//!
//! A driver may assume that loops end, and so delete the checks around one that does not.

use sinopia_ir_core::{Builder, Inst, Op, OpKind, OpSet, Operands, Scalar, Type};

use super::{Context, Guard};
use crate::support::placeholders;
use crate::{Pass, Safety};

/// Gives each loop that may not end a 64-bit countdown.
/// [`remove_unreachable`](crate::passes::remove_unreachable) has to follow.
pub const PASS: Pass =
    Pass::new("bound_loops", |module, options| super::run(module, options, GUARD.switch));

pub(super) const GUARD: Guard = Guard {
    switch: Safety::LOOP_BOUNDING,
    ops: OpSet::of(&[OpKind::Loop]),
    may_need: |_, _, _| true,
    apply,
};

fn apply(b: &mut Builder<'_>, inst: Inst, &mut Context { ranges, .. }: &mut Context<'_>) {
    let Op::Loop(control) = b.body.op(inst) else { return };
    let [head, continuing] = b.body.block_pair(control);
    let back_edge =
        b.body.last(continuing).filter(|&last| matches!(b.body.op(last), Op::Repeat | Op::BreakIf));
    let Some(back_edge) = back_edge.filter(|_| !ranges.is_finite_loop()) else { return };

    let carried = b.body.params(head).len();
    let full = b.value(u32::MAX);
    b.body.push_operands(inst, &[full, full]);
    let [low, high] = [(); 2].map(|()| b.body.add_param(head, Type::U32));

    // The walk has yet to reach the continuing block. It finds nothing there to guard, as all this
    // is unsigned.
    b.before(back_edge);
    let borrows = b.eq(low, 0u32);
    let borrow = b.convert(Scalar::U32, borrows);
    let next = [b.sub(low, 1u32), b.sub(high, borrow)];
    let is_spent = b.eq(high, 0u32);

    let mut operands = b.operands(back_edge);
    if b.body.op(back_edge) == Op::BreakIf {
        operands[0] = b.or(operands[0], is_spent);
    } else {
        operands.insert(0, is_spent);
        operands.extend(Operands::from_vec(placeholders(b, |body| body.results(control))));
    }
    operands.insert_from_slice(1 + carried, &next);
    b.body.rewrite(back_edge, Op::BreakIf, Type::VOID, &operands);
}
