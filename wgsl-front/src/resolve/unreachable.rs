//! Statements that cannot be reached.
//!
//! They are checked like any others, and what they name counts as statically used. They are lowered
//! into their block after its terminator, where the analyses can tell that they are dead. Then they
//! move under an `if false`, which makes the IR valid and keeps those uses until it is optimised.

use sinopia_ir_core::{Body, Inst, Module, Op, Position, Span, Type, Value};

use super::Resolver;
use crate::analysis::{Filters, Rule};
use crate::diagnostic::{Diagnostic, Sink};

/// The instructions that follow a terminator.
pub(super) struct DeadTail {
    /// The function's position in the module.
    function: usize,
    terminator: Inst,
    /// The first statement.
    start: Span,
}

impl Resolver<'_> {
    #[cold]
    pub(super) fn note_dead_tail(&mut self, terminator: Inst, start: Span) {
        let function = self.module.functions.bound();
        let is_noted = self.function.body.next(terminator).is_some()
            || self
                .dead_tails
                .last()
                .is_some_and(|last| (last.function, last.terminator) == (function, terminator));
        if !is_noted {
            self.dead_tails.push(DeadTail { function, terminator, start });
        }
    }
}

pub(super) fn warn(tails: &[DeadTail], filters: &Filters, sink: &mut Sink) {
    if tails.is_empty() {
        return;
    }
    let levels = filters.levels(Rule::UnreachableCode);
    for tail in tails {
        if let Some(severity) = levels.at(tail.start) {
            sink.report(Diagnostic::new(severity, tail.start, "this statement can never run"));
        }
    }
}

pub(super) fn fence_off(module: &mut Module, tails: &[DeadTail]) {
    for tail in tails {
        if let Some(function) = module.functions.id_at(tail.function) {
            let never = module.constants.scalar(false).into();
            move_under_if(&mut module.functions[function].body, tail.terminator, never);
        }
    }
}

fn move_under_if(body: &mut Body, terminator: Inst, condition: Value) {
    if body.next(terminator).is_none() {
        return;
    }
    let control = body.insert_if(Position::Before(terminator), condition, Span::NONE);
    let blocks = body.block_pair(control);
    while let Some(inst) = body.next(terminator) {
        body.move_to(inst, Position::End(blocks[0]));
        if body.op(inst).is_terminator() {
            match body.operands(inst) {
                [] => body.remove(inst),
                _ => body.set_op(inst, Op::Mention),
            }
        }
    }
    for block in blocks {
        body.insert(Position::End(block), Op::Exit(control), Type::VOID, &[], Span::NONE);
    }
}
