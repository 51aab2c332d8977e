//! `discard` as the end of the invocation.

use sinopia_ir_core::{
    Block, Body, Builder, Function, FunctionId, Inst, Module, Op, Step, Type, Walk,
};

use super::DISCARD;

pub fn run(module: &mut Module) {
    let mut helper = None;
    module.edit_each(DISCARD, |b| {
        let (mut walk, mut continuing_depth) = (Walk::new(Body::ENTRY), 0usize);
        while let Some(step) = walk.next(&b.body) {
            match step {
                Step::Enter(block) if is_continuing(&b.body, block) => continuing_depth += 1,
                Step::Leave(block) if is_continuing(&b.body, block) => continuing_depth -= 1,
                Step::Inst(inst) if b.body.op(inst) == Op::Discard => {
                    // SPIR-V lets nothing leave a continuing block but its last instruction.
                    match replaceable_terminator(&b.body, inst).filter(|_| continuing_depth == 0) {
                        Some(terminator) => {
                            b.body.rewrite(terminator, Op::Terminate, Type::VOID, &[]);
                            b.body.remove(inst);
                        }
                        None => {
                            let helper = *helper.get_or_insert_with(|| add_helper(b));
                            b.body.set_op(inst, Op::Call(helper));
                        }
                    }
                }
                _ => {}
            }
        }
    });
}

fn is_continuing(body: &Body, block: Block) -> bool {
    body.owner(block).is_some_and(|control| {
        matches!(body.op(body.control_inst(control)), Op::Loop(_))
            && body.block_pair(control)[1] == block
    })
}

/// The terminator straight after a `discard`, if no value depends on its being reached.
fn replaceable_terminator(body: &Body, discard: Inst) -> Option<Inst> {
    body.next(discard).filter(|&next| match body.op(next) {
        Op::Exit(_) => body.operands(next).is_empty(),
        op => matches!(op, Op::Return | Op::Terminate | Op::Unreachable),
    })
}

/// A function that ends the invocation, for places where a block cannot end.
fn add_helper(b: &mut Builder<'_>) -> FunctionId {
    let helper = b.module.functions.add(Function::new("terminate", Type::VOID));
    b.module.edit(helper, |b| b.terminate(Op::Terminate, &[]));
    helper
}
