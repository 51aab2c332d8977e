//! Loop counters: parameters that move one way, towards a bound that ends the loop.

use sinopia_ir_core::{BinaryOp, Block, Body, Builder, Control, Op, Value};

use super::condition::{Relation, Relations, relations, truth_after};
use super::{Range, Ranges};

/// A parameter that proves its loop to end.
pub(super) struct Counter {
    pub param: Value,
    /// Its values at the top of the loop's body.
    pub range: Range,
}

/// What holds whenever a loop's continuing block runs: the conditions of the `if`s at the start of
/// its body that leave the loop otherwise.
pub(super) fn entry_relations(body: &Body, control: Control) -> Relations {
    let is_lone = |block: Block| {
        body.first(block).is_some_and(|only| matches!(body.op(only), Op::Exit(_) | Op::Return))
    };
    let mut found = Relations::new();
    for inst in
        body.insts(body.block_pair(control)[0]).filter(|&inst| body.op(inst).control().is_some())
    {
        match body.op(inst) {
            Op::If(guard) if body.block_pair(guard).into_iter().all(is_lone) => {
                found.extend(
                    truth_after(body, guard)
                        .into_iter()
                        .flat_map(|truth| relations(body, body.operand(inst, 0), truth)),
                );
            }
            // Any other may hold a `continue`, which would skip the guards after it.
            _ => break,
        }
    }
    found
}

/// The counters of a loop. `ranges` holds what is known just before it.
pub(super) fn counters(b: &Builder<'_>, ranges: &Ranges, control: Control) -> Vec<Counter> {
    let body = &b.body;
    let [head, continuing] = body.block_pair(control);
    let Some(back_edge) = body.last(continuing) else { return Vec::new() };
    let mut holding = entry_relations(body, control);
    let first_argument = match body.op(back_edge) {
        Op::Repeat => 0,
        Op::BreakIf => {
            holding.extend(relations(body, body.operand(back_edge, 0), false));
            1
        }
        _ => return Vec::new(),
    };
    // Many guards and many parameters would multiply.
    holding.truncate(8);
    let counter = |(index, &param): (usize, &Value)| {
        let initial = ranges.of(b, body.operand(body.control_inst(control), index))?;
        let step = Step::of(b, ranges, param, body.operand(back_edge, first_argument + index))?;
        let range =
            holding.iter().find_map(|&relation| step.bounded(b, ranges, initial, relation))?;
        Some(Counter { param, range })
    };
    body.params(head).iter().enumerate().filter_map(counter).collect()
}

/// `next = param op amount`
struct Step {
    param: Value,
    next: Value,
    op: BinaryOp,
    amount: Range,
}

impl Step {
    fn of(b: &Builder<'_>, ranges: &Ranges, param: Value, next: Value) -> Option<Self> {
        let inst = next.as_inst().filter(|_| b.ty(param).is_scalar())?;
        let Op::Binary(op) = b.body.op(inst) else { return None };
        let amount = match b.args(inst) {
            [left, right] if left == param => right,
            [left, right] if right == param && matches!(op, BinaryOp::Add | BinaryOp::Multiply) => {
                left
            }
            _ => return None,
        };
        Some(Self { param, next, op, amount: ranges.of(b, amount)? })
    }

    /// The parameter's range, if `relation`, which holds on every back edge, makes the loop end.
    fn bounded(
        &self,
        b: &Builder<'_>,
        ranges: &Ranges,
        initial: Range,
        relation: Relation,
    ) -> Option<Range> {
        let scalar = b.ty(self.param).scalar()?;
        let is_ours = |value| value == self.param || value == self.next;
        // The values that the step is applied to, if the parameter has moved one way so far.
        let (stepped, rises) = match relation {
            Relation::Ordered { small, large, gap } if is_ours(small) => {
                let limit = ranges.of(b, large)?.high - gap;
                let high = if small == self.param { limit } else { limit.max(initial.high) };
                (Range::new(initial.low, high.max(initial.low)), true)
            }
            Relation::Ordered { small, large, gap } if is_ours(large) => {
                let limit = ranges.of(b, small)?.low + gap;
                let low = if large == self.param { limit } else { limit.min(initial.low) };
                (Range::new(low.min(initial.high), initial.high), false)
            }
            Relation::Unequal(value, zero)
                if value == self.param
                    && initial.low >= 0
                    && ranges.of(b, zero)? == Range::exactly(0) =>
            {
                (Range::new(1, initial.high.max(1)), false)
            }
            _ => return None,
        };
        let after = Range::apply(self.op, stepped, self.amount, scalar.bits())?;
        // Past zero, an unequal counter would go on falling unchecked.
        let floor = if let Relation::Unequal(..) = relation { 0 } else { i64::MIN };
        let is_sound = self.moves(stepped, rises)
            && after.within(Range::of_type(scalar)?)
            && after.low >= floor;
        is_sound.then(|| initial.hull(after))
    }

    /// Whether the step takes every value in `from` strictly up, or strictly down.
    fn moves(&self, from: Range, rises: bool) -> bool {
        let Range { low, high } = self.amount;
        match (self.op, rises) {
            (BinaryOp::Add, true) | (BinaryOp::Subtract, false) => low >= 1,
            (BinaryOp::Add, false) | (BinaryOp::Subtract, true) => high <= -1,
            (BinaryOp::Multiply, true) | (BinaryOp::Divide, false) => low >= 2 && from.low >= 1,
            (BinaryOp::ShiftLeft, true) | (BinaryOp::ShiftRight, false) => {
                low >= 1 && from.low >= 1
            }
            _ => false,
        }
    }
}
