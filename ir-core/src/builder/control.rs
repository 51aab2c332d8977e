//! Structured control flow, from closures.

use super::{Builder, Operand};
use crate::{Block, Control, Op, Position, Type, Value};

impl Builder<'_> {
    /// Runs `then` if the condition holds.
    pub fn if_(&mut self, condition: impl Operand, then: impl FnOnce(&mut Self)) {
        self.if_else(condition, then, |_| {});
    }

    /// Runs `then` if the condition holds, and `otherwise` if not.
    pub fn if_else(
        &mut self,
        condition: impl Operand,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (control, [first, second]) = self.open_if(condition);
        self.fill(first, Op::Exit(control), then);
        self.fill(second, Op::Exit(control), otherwise);
    }

    /// The value of `then` if the condition holds, and that of `otherwise` if not. Only one runs.
    pub fn choose(
        &mut self,
        condition: impl Operand,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (control, [first, second]) = self.open_if(condition);
        let ty = self.fill_yielding(first, control, then);
        self.fill_yielding(second, control, otherwise);
        self.body.add_result(control, ty)
    }

    /// Runs `body` for `start`, `start + step` and so on, while the counter is below `end`.
    pub fn for_range(
        &mut self,
        start: impl Operand,
        end: impl Operand,
        step: impl Operand,
        body: impl FnOnce(&mut Self, Value),
    ) {
        let start = self.value(start);
        let control = self.body.insert_loop(self.position, &[start], self.span);
        let [head, continuing] = self.body.block_pair(control);
        let counter = self.body.add_param(head, self.ty(start));
        self.fill(head, Op::Continue(control), |b| {
            let more = b.lt(counter, end);
            b.if_else(more, |_| {}, |b| b.terminate(Op::Exit(control), &[]));
            body(b, counter);
        });
        self.at(Position::End(continuing), |b| {
            let next = b.add(counter, step);
            b.terminate(Op::Repeat, &[next]);
        });
    }

    /// Returns a value from the function.
    pub fn ret(&mut self, value: impl Operand) {
        let value = self.value(value);
        self.terminate(Op::Return, &[value]);
    }

    /// Ends the current block with a terminator.
    pub fn terminate(&mut self, op: Op, operands: &[Value]) {
        self.emit(op, Type::VOID, operands);
    }

    /// Builds a block, and ends it with `terminator` unless `build` has ended it.
    pub fn fill(&mut self, block: Block, terminator: Op, build: impl FnOnce(&mut Self)) {
        self.at(Position::End(block), |b| {
            build(b);
            if !b.body.is_terminated(block) {
                b.terminate(terminator, &[]);
            }
        });
    }

    fn fill_yielding(
        &mut self,
        block: Block,
        control: Control,
        build: impl FnOnce(&mut Self) -> Value,
    ) -> Type {
        self.at(Position::End(block), |b| {
            let value = build(b);
            b.terminate(Op::Exit(control), &[value]);
            b.ty(value)
        })
    }

    fn open_if(&mut self, condition: impl Operand) -> (Control, [Block; 2]) {
        let condition = self.value(condition);
        let control = self.body.insert_if(self.position, condition, self.span);
        (control, self.body.block_pair(control))
    }
}
