//! `discard` as the end of the invocation.

use sinopia_ir_core::{Body, FunctionId, Inst, Module, Op, Type};

use super::DISCARD;
use crate::support::{helper, rewrite_noting_continuing};

pub fn run(module: &mut Module) {
    let mut ender = None;
    module.edit_each(DISCARD, |b| {
        rewrite_noting_continuing(b, Op::Discard, |b, inst, is_in_continuing| {
            // SPIR-V lets nothing leave a continuing block but its last instruction.
            match replaceable_terminator(&b.body, inst).filter(|_| !is_in_continuing) {
                Some(terminator) => {
                    b.body.rewrite(terminator, Op::Terminate, Type::VOID, &[]);
                    b.body.remove(inst);
                }
                None => {
                    let ender = *ender.get_or_insert_with(|| add_ender(b.module));
                    b.body.set_op(inst, Op::Call(ender));
                }
            }
        });
    });
}

/// The terminator straight after a `discard`, if no value depends on its being reached.
fn replaceable_terminator(body: &Body, discard: Inst) -> Option<Inst> {
    body.next(discard).filter(|&next| match body.op(next) {
        Op::Exit(_) => body.operands(next).is_empty(),
        op => matches!(op, Op::Return | Op::Terminate | Op::Unreachable),
    })
}

/// A function that ends the invocation, for places where a block cannot end.
fn add_ender(module: &mut Module) -> FunctionId {
    helper(module, "terminate", [], Type::VOID, |b, []| b.terminate(Op::Terminate, &[]))
}
