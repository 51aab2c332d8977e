//! Removes `unreachable` where it would be invalid or unsafe.
//!
//! In SPIR-V every path through a loop's continue construct leads to its back edge. And a bounded
//! loop can end where it could not before: if that led to `unreachable`, a driver could conclude
//! that the bound is never reached, and drop it.

use sinopia_ir_core::{Block, Body, Builder, Inst, Op, OpKind, OpSet, Step, Type, Walk};

use crate::support::{placeholder, placeholders};
use crate::{Pass, Safety};

/// Replaces `unreachable` with the ordinary end of its block: inside continuing blocks, and with
/// [`Safety::LOOP_BOUNDING`] throughout each function that has a loop.
pub const PASS: Pass = Pass::new("remove_unreachable", |module, options| {
    let everywhere = options.safety.contains(Safety::LOOP_BOUNDING);
    module.edit_each(OpSet::of(&[OpKind::Unreachable]), |b| {
        if !b.body.ops().contains_kind(OpKind::Loop) {
            return;
        }
        let (mut walk, mut depth) = (Walk::new(Body::ENTRY), 0);
        while let Some(step) = walk.next(&b.body) {
            match step {
                Step::Enter(block) if is_continuing(&b.body, block) => depth += 1,
                Step::Leave(block) if is_continuing(&b.body, block) => depth -= 1,
                Step::Inst(inst)
                    if (everywhere || depth > 0) && b.body.op(inst) == Op::Unreachable =>
                {
                    end_normally(b.before(inst), inst)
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

fn end_normally(b: &mut Builder<'_>, inst: Inst) {
    let block = b.body.block_at(b.position);
    let (op, operands) = match b.body.owner(block) {
        Some(control) if is_continuing(&b.body, block) => {
            (Op::Repeat, placeholders(b, |body| body.params(body.block_pair(control)[0])))
        }
        Some(control) => (Op::Exit(control), placeholders(b, |body| body.results(control))),
        None => match b.module.functions[b.function].result {
            Type::VOID => (Op::Return, Vec::new()),
            result => (Op::Return, vec![placeholder(b, result)]),
        },
    };
    b.body.rewrite(inst, op, Type::VOID, &operands);
}
