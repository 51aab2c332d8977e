//! Structured control flow, from closures.

use super::{Argument, Builder, Operand, Operands};
use crate::{Block, Case, Control, Literal, LocalIndex, Op, Position, Scalar, Step, Type, Value};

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
    /// `end` is evaluated once, and `step` after each round.
    pub fn for_range(
        &mut self,
        start: impl Operand,
        end: impl Operand,
        step: impl Operand,
        body: impl FnOnce(&mut Self, Value),
    ) {
        let start = start.into_argument(self);
        let bound = end.into_argument(self);
        let like_bound =
            if let Argument::Value(bound) = bound { self.pointee(bound).scalar() } else { None };
        let start = self.settle(start, like_bound);
        let end = self.settle(bound, self.ty(start).scalar());
        let control = self.body.insert_loop(self.position, &[start], self.span);
        let [head, continuing] = self.body.block_pair(control);
        let counter = self.body.add_param(head, self.ty(start));
        self.fill(head, Op::Continue(control), |b| {
            let more = b.lt(counter, end);
            b.if_else(more, |_| {}, |b| b.terminate(Op::Exit(control), &[]));
            body(b, counter);
        });
        self.at(Position::End(continuing), |b| {
            let next = b.value(counter + step);
            b.terminate(Op::Repeat, &[next]);
        });
    }

    /// Runs `body` again and again, until it [breaks](Self::break_) or returns.
    pub fn loop_(&mut self, body: impl FnOnce(&mut Self)) {
        let control = self.body.insert_loop(self.position, &[], self.span);
        let [head, continuing] = self.body.block_pair(control);
        self.fill(head, Op::Continue(control), body);
        self.fill(continuing, Op::Repeat, |_| {});
    }

    /// Runs `body` while the condition holds. An [`Expr`](crate::Expr) or a pointer is evaluated
    /// before each round.
    pub fn while_(&mut self, condition: impl Operand, body: impl FnOnce(&mut Self)) {
        self.loop_(|b| {
            b.if_else(condition, |_| {}, Self::break_);
            body(b);
        });
    }

    /// Runs the case that holds the selector. `case` builds each one, given its position in
    /// `cases`, and then the default, given `None`.
    pub fn switch(
        &mut self,
        selector: impl Operand,
        cases: &[&[i64]],
        mut case: impl FnMut(&mut Self, Option<usize>),
    ) {
        let selector = self.read(selector);
        let scalar = self.ty(selector).scalar().unwrap_or(Scalar::I32);
        let control = self.body.insert_switch(self.position, selector, cases.len() + 1, self.span);
        for (index, block) in self.body.blocks(control).enumerate() {
            let numbers = cases.get(index).copied();
            let selectors = numbers.unwrap_or_default().iter();
            let selectors: Operands =
                selectors.map(|&number| self.value(Literal::from_int(scalar, number))).collect();
            self.body
                .set_case(block, Case { selectors: &selectors, is_default: numbers.is_none() });
            self.fill(block, Op::Exit(control), |b| case(b, numbers.map(|_| index)));
        }
    }

    /// Leaves the innermost loop or `switch`.
    pub fn break_(&mut self) {
        let target = self.enclosing(|op| matches!(op, Op::Loop(_) | Op::Switch(_)));
        self.terminate(Op::Exit(target), &[]);
    }

    /// Goes on to the next round of the innermost loop.
    pub fn continue_(&mut self) {
        let target = self.enclosing(|op| matches!(op, Op::Loop(_)));
        self.terminate(Op::Continue(target), &[]);
    }

    /// Returns a value from the function.
    pub fn ret(&mut self, value: impl Operand) {
        let result = self.module.functions[self.function].result;
        let value = value.into_argument(self);
        let value = self.settle(value, result.scalar());
        self.terminate(Op::Return, &[value]);
    }

    /// Makes the fragment a helper invocation. The block goes on.
    pub fn discard(&mut self) {
        self.emit(Op::Discard, Type::VOID, &[]);
    }

    /// Runs `body` as the critical section of an entry point that has an interlock.
    pub fn interlocked(&mut self, body: impl FnOnce(&mut Self)) {
        self.emit(Op::BeginInterlock, Type::VOID, &[]);
        body(self);
        self.emit(Op::EndInterlock, Type::VOID, &[]);
    }

    /// Returns from a function that has no result.
    pub fn ret_void(&mut self) {
        self.terminate(Op::Return, &[]);
    }

    /// The innermost control instruction that is `wanted`, or else one that does not exist, for
    /// the validator to report.
    fn enclosing(&self, wanted: fn(Op) -> bool) -> Control {
        let body = &self.body;
        let outer = |&control: &Control| body.owner(body.block_of(body.control_inst(control))?);
        std::iter::successors(body.owner(body.block_at(self.position)), outer)
            .find(|&control| wanted(body.op(body.control_inst(control))))
            .unwrap_or(Control::from_raw(u32::MAX.into()))
    }

    /// Whether no path reaches the end of the entry block.
    pub(super) fn ends_in_dead_end(&self) -> bool {
        let body = &self.body;
        let mut is_left = vec![false; body.control_bound()];
        let mut is_live = true;
        let mut live_before = Vec::new();
        for step in body.walk() {
            match step {
                Step::Enter(_) => is_live = live_before.last().copied().unwrap_or(true),
                Step::Inst(inst) if body.op(inst).control().is_some() => live_before.push(is_live),
                Step::Inst(inst) => {
                    let target = match body.op(inst) {
                        Op::Exit(target) => Some(target),
                        Op::BreakIf => body.block_of(inst).and_then(|block| body.owner(block)),
                        _ => None,
                    };
                    if let Some(is_left) = target.and_then(|target| is_left.get_mut(target.index()))
                    {
                        *is_left |= is_live;
                    }
                }
                Step::Leave(_) => {}
                Step::End(control) => {
                    live_before.pop();
                    is_live = is_left[control.index()];
                }
            }
        }
        !is_live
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
        let condition = self.read(condition);
        let control = self.body.insert_if(self.position, condition, self.span);
        (control, self.body.block_pair(control))
    }
}
