//! Changing control flow.

use sinopia_ir_core::{
    Block, Body, Builder, Case, Control, Inst, Op, Position, Step, Type, Value, Walk,
};

/// Some value of `ty`, for an operand that is never looked at.
pub(crate) fn placeholder(b: &mut Builder<'_>, ty: Type) -> Value {
    match b.module.zero(ty) {
        Some(zero) => zero.into(),
        None => {
            let var = b.zeroed_var(ty);
            b.load(var)
        }
    }
}

/// A [`placeholder`] for each of `values`.
pub(crate) fn placeholders(b: &mut Builder<'_>, values: impl Fn(&Body) -> &[Value]) -> Vec<Value> {
    let types: Vec<Type> = values(&b.body).iter().map(|&value| b.ty(value)).collect();
    types.into_iter().map(|ty| placeholder(b, ty)).collect()
}

/// Moves the instructions from `first` to the end of its block.
pub(crate) fn move_rest(body: &mut Body, first: Option<Inst>, to: Position) {
    let mut next = first;
    while let Some(inst) = next {
        next = body.next(inst);
        body.move_to(inst, to);
    }
}

/// Adds a `switch` with one block, which always runs: a region that an `exit` can leave early.
pub(crate) fn insert_region(b: &mut Builder<'_>) -> (Control, Block) {
    let selector = b.value(0u32);
    let control = b.body.insert_switch(b.position, selector, 1, b.span);
    let block = b.body.blocks(control).start();
    b.body.set_case(block, Case { selectors: &[], is_default: true });
    (control, block)
}

/// Whether a block is the continuing block of a loop.
pub(crate) fn is_continuing(body: &Body, block: Block) -> bool {
    body.owner(block).is_some_and(|it| body.is_loop(it) && body.block_pair(it)[1] == block)
}

/// Calls `change` on each instruction that does `op`, with the builder just before it, and says
/// whether it lies inside a continuing block, at any depth.
#[inline]
pub(crate) fn rewrite_noting_continuing(
    b: &mut Builder<'_>,
    op: Op,
    mut change: impl FnMut(&mut Builder<'_>, Inst, bool),
) {
    let (mut walk, mut depth) = (Walk::new(Body::ENTRY), 0);
    while let Some(step) = walk.next(&b.body) {
        match step {
            Step::Enter(block) if is_continuing(&b.body, block) => depth += 1,
            Step::Leave(block) if is_continuing(&b.body, block) => depth -= 1,
            Step::Inst(inst) if b.body.op(inst) == op => change(b.before(inst), inst, depth > 0),
            _ => {}
        }
    }
}
