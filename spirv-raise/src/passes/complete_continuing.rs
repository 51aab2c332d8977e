//! Removes `unreachable` from continuing blocks.
//!
//! In SPIR-V every path through a loop's continue construct leads to its back edge.

use sinopia_ir_core::{Block, Body, Builder, Inst, Op, OpKind, OpSet, Step, Type, Walk};

use crate::Pass;
use crate::support::placeholders;

/// Replaces each `unreachable` inside a continuing block with the ordinary end of its block.
pub const PASS: Pass = Pass::new("complete_continuing", |module, _| {
    module.edit_each(OpSet::of(&[OpKind::Unreachable]), |b| {
        if !b.body.ops().contains_kind(OpKind::Loop) {
            return;
        }
        let (mut walk, mut depth) = (Walk::new(Body::ENTRY), 0);
        while let Some(step) = walk.next(&b.body) {
            match step {
                Step::Enter(block) if is_continuing(&b.body, block) => depth += 1,
                Step::Leave(block) if is_continuing(&b.body, block) => depth -= 1,
                Step::Inst(inst) if depth > 0 && b.body.op(inst) == Op::Unreachable => {
                    complete(b.before(inst), inst)
                }
                _ => {}
            }
        }
    });
    Ok(())
});

fn is_continuing(body: &Body, block: Block) -> bool {
    body.owner(block).is_some_and(|control| {
        matches!(body.op(body.control_inst(control)), Op::Loop(_))
            && body.block_pair(control)[1] == block
    })
}

fn complete(b: &mut Builder<'_>, inst: Inst) {
    let block = b.body.block_at(b.position);
    let Some(control) = b.body.owner(block) else { return };
    let (op, operands) = if is_continuing(&b.body, block) {
        (Op::Repeat, placeholders(b, |body| body.params(body.block_pair(control)[0])))
    } else {
        (Op::Exit(control), placeholders(b, |body| body.results(control)))
    };
    b.body.rewrite(inst, op, Type::VOID, &operands);
}
