//! What a condition says about integers.

use sinopia_ir_core::{BinaryOp, Body, Control, Op, UnaryOp, Value};
use smallvec::SmallVec;

/// How deep a condition is taken apart. It keeps the work for each branch constant.
const MAX_DEPTH: u32 = 4;

/// A relation between two values, known to hold.
#[derive(Clone, Copy, Debug)]
pub(super) enum Relation {
    /// `small + gap <= large`, with a gap of 0 or 1.
    Ordered {
        small: Value,
        large: Value,
        gap: i64,
    },
    Unequal(Value, Value),
}

pub(super) type Relations = SmallVec<[Relation; 4]>;

/// The relations that hold where `condition` is `truth`. Some may be about floats.
pub(super) fn relations(body: &Body, condition: Value, truth: bool) -> Relations {
    let mut found = Relations::new();
    collect(body, condition, truth, MAX_DEPTH, &mut found);
    found
}

fn collect(body: &Body, condition: Value, truth: bool, depth: u32, found: &mut Relations) {
    use BinaryOp::*;
    let Some(inst) = body.resolve(condition).as_inst().filter(|_| depth > 0) else { return };
    let operand = |index| body.operand(inst, index);
    let ordered =
        |small, large, gap| Relation::Ordered { small: operand(small), large: operand(large), gap };
    match (body.op(inst), truth) {
        (Op::Unary(UnaryOp::Not), _) => collect(body, operand(0), !truth, depth - 1, found),
        (Op::Binary(And | LogicalAnd), true) | (Op::Binary(Or | LogicalOr), false) => {
            collect(body, operand(0), truth, depth - 1, found);
            collect(body, operand(1), truth, depth - 1, found);
        }
        (Op::Binary(Less), true) | (Op::Binary(GreaterEqual), false) => {
            found.push(ordered(0, 1, 1))
        }
        (Op::Binary(LessEqual), true) | (Op::Binary(Greater), false) => {
            found.push(ordered(0, 1, 0))
        }
        (Op::Binary(Greater), true) | (Op::Binary(LessEqual), false) => {
            found.push(ordered(1, 0, 1))
        }
        (Op::Binary(GreaterEqual), true) | (Op::Binary(Less), false) => {
            found.push(ordered(1, 0, 0))
        }
        (Op::Binary(Equal), true) | (Op::Binary(NotEqual), false) => {
            found.extend([ordered(0, 1, 0), ordered(1, 0, 0)])
        }
        (Op::Binary(NotEqual), true) | (Op::Binary(Equal), false) => {
            found.push(Relation::Unequal(operand(0), operand(1)))
        }
        _ => {}
    }
}

/// What the condition of an `if` must have been for the code after it to run, if only one of its
/// blocks leads there.
pub(super) fn truth_after(body: &Body, control: Control) -> Option<bool> {
    let falls_through =
        |block| body.last(block).is_some_and(|last| body.op(last) == Op::Exit(control));
    let [then, otherwise] = body.block_pair(control).map(falls_through);
    (then != otherwise).then_some(then)
}
