//! `if`s that need not branch.

use sinopia_ir_core::{BinaryOp, Block, Builder, Control, Inst, Op, Position, Type, Value};

/// The most instructions, and results, that an `if` may have for both its blocks to run in its
/// place.
const MAX_SPECULATED: usize = 3;
const MAX_SELECTED: usize = 3;

/// The `exit` that ends a block of `control`, unless it ends some other way.
fn own_exit(b: &Builder<'_>, control: Control, block: Block) -> Option<Inst> {
    b.body.last(block).filter(|&last| b.body.op(last) == Op::Exit(control))
}

/// Moves all of a block but its terminator.
fn hoist(b: &mut Builder<'_>, block: Block, to: Position) {
    while let Some(first) = b.body.first(block).filter(|&first| !b.body.op(first).is_terminator()) {
        b.body.move_to(first, to);
    }
}

/// Moves the block that an `if` with a constant condition takes to just after it, and says whether
/// it did. The `if` is then to be removed.
pub(super) fn take_constant_branch(b: &mut Builder<'_>, control: Control) -> bool {
    let inst = b.body.control_inst(control);
    let Some(condition) = b.module.as_literal(b.body.operands(inst)[0]) else { return false };
    let taken = b.body.block_pair(control)[usize::from(!condition.to_bool())];
    let Some(exit) = own_exit(b, control, taken) else { return false };
    hoist(b, taken, b.body.after(inst));
    for index in 0..b.body.results(control).len() {
        replace_result(b, control, index, b.body.operand(exit, index));
    }
    true
}

/// Replaces a small `if` that only computes values with `select`s. The builder is just before it.
pub(super) fn flatten(b: &mut Builder<'_>, control: Control) {
    let blocks = b.body.block_pair(control);
    let results = b.body.results(control);
    let [Some(then), Some(otherwise)] = blocks.map(|block| own_exit(b, control, block)) else {
        return;
    };
    let is_selectable = |&result: &Value| b.ty(result).columns() == 1;
    if !(1..=MAX_SELECTED).contains(&results.len()) || !results.iter().all(is_selectable) {
        return;
    }
    let work = blocks
        .into_iter()
        .flat_map(|block| b.body.insts(block))
        .filter(|&inst| inst != then && inst != otherwise);
    if !work.enumerate().all(|(count, inst)| count < MAX_SPECULATED && is_cheap_and_safe(b, inst)) {
        return;
    }
    let inst = b.body.control_inst(control);
    blocks.into_iter().for_each(|block| hoist(b, block, Position::Before(inst)));
    for index in 0..b.body.results(control).len() {
        let chosen = select(
            b,
            b.body.operand(otherwise, index),
            b.body.operand(then, index),
            b.body.operand(inst, 0),
        );
        replace_result(b, control, index, chosen);
    }
    b.body.remove(inst);
}

fn replace_result(b: &mut Builder<'_>, control: Control, index: usize, value: Value) {
    if let Some(result) = b.body.results(control)[index].as_inst() {
        b.replace(result, value);
    }
}

/// Whether an instruction may run where it otherwise would not. One that needs a guard may not,
/// since the condition can be what makes the guard needless.
fn is_cheap_and_safe(b: &Builder<'_>, inst: Inst) -> bool {
    let operands = b.body.operands(inst);
    let rest_is_constant =
        || operands[1..].iter().all(|&operand| b.module.as_index(operand).is_some());
    b.body.ty(inst).columns() == 1
        && match b.body.op(inst) {
            Op::Binary(BinaryOp::Divide | BinaryOp::Remainder) => false,
            Op::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight) | Op::Access => {
                rest_is_constant()
            }
            Op::Binary(_)
            | Op::Unary(_)
            | Op::Bitcast
            | Op::Swizzle(_)
            | Op::Construct
            | Op::Insert => true,
            _ => false,
        }
}

fn select(b: &mut Builder<'_>, if_false: Value, if_true: Value, condition: Value) -> Value {
    let truth = |value| {
        b.module
            .as_literal(value)
            .filter(|_| b.ty(value) == Type::BOOL)
            .map(|literal| literal.to_bool())
    };
    match (truth(if_false), truth(if_true)) {
        (Some(false), Some(true)) => condition,
        _ if truth(if_false) == Some(false) || if_false == condition => b.and(condition, if_true),
        _ if truth(if_true) == Some(true) || if_true == condition => b.or(condition, if_false),
        _ => b.select(if_false, if_true, condition),
    }
}
