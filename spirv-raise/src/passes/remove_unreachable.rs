//! Removes `unreachable` where it would be invalid or unsafe.
//!
//! In SPIR-V every path through a loop's continue construct leads to its back edge. And a bounded
//! loop can end where it could not before: if that led to `unreachable`, a driver could conclude
//! that the bound is never reached, and drop it.

use sinopia_ir_core::{Builder, Inst, Op, OpKind, OpSet, Type};

use crate::support::{is_continuing, placeholder, placeholders, rewrite_noting_continuing};
use crate::{Pass, Safety};

/// Replaces `unreachable` with the ordinary end of its block: inside continuing blocks, and with
/// [`Safety::LOOP_BOUNDING`] throughout each function that has a loop.
pub const PASS: Pass = Pass::new("remove_unreachable", |module, options| {
    let everywhere = options.safety.contains(Safety::LOOP_BOUNDING);
    module.edit_each(OpSet::of(&[OpKind::Unreachable]), |b| {
        if b.body.ops().contains_kind(OpKind::Loop) {
            rewrite_noting_continuing(b, Op::Unreachable, |b, inst, is_in_continuing| {
                if everywhere || is_in_continuing {
                    end_normally(b, inst);
                }
            });
        }
    });
    Ok(())
});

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
