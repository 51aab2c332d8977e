//! The rules for blocks, control instructions and terminators.

use rustc_hash::FxHashSet;
use sinopia_ir_core::text::Site;
use sinopia_ir_core::{Block, Control, Inst, LocalIndex, Op, Type, Value, typing};

use super::{BodyValidator, State};
use crate::types::is_integer;
use crate::{ErrorKind, Verdict, ensure};

/// A block that the walk is in, with what its terminator may do.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    /// How many values were in scope before it.
    outer_scope: usize,
    /// The `if` that it belongs to.
    branch_of: Option<Control>,
    /// The loop whose continuing block it is.
    continuing_of: Option<Control>,
    /// The loop or `switch` that it may leave.
    exits: Option<Control>,
    /// The loop that it may continue, and the position of the frame of that loop's body.
    continues: Option<(Control, usize)>,
    is_within_continuing: bool,
    /// In a loop's body, how many values were in scope of the body at its first `continue`.
    scope_at_continue: Option<usize>,
}

impl BodyValidator<'_, '_> {
    fn frame(&self) -> Frame {
        self.scratch.frames.last().copied().unwrap_or_default()
    }

    /// The instruction that owns a block, and whether the block is its first.
    fn owner(&self, block: Block) -> Option<(Op, bool)> {
        let control = self.body.owner(block)?;
        Some((
            self.body.op(self.body.control_inst(control)),
            self.body.blocks(control).start() == block,
        ))
    }

    pub(super) fn enter(&mut self, block: Block) {
        let (owner, params) = (self.owner(block), self.body.params(block));
        let Frame { exits, continues, is_within_continuing, .. } = self.frame();
        let outer_scope = self.scratch.scope.len();
        let mut frame =
            Frame { outer_scope, exits, continues, is_within_continuing, ..Frame::default() };
        match owner {
            Some((Op::If(control), _)) => frame.branch_of = Some(control),
            Some((Op::Switch(control), _)) => frame.exits = Some(control),
            Some((Op::Loop(control), true)) => {
                (frame.exits, frame.continues) =
                    (Some(control), Some((control, self.scratch.frames.len())));
            }
            Some((Op::Loop(control), false)) => {
                // The body's frame has stayed, with the values that are still in scope.
                let outer_scope = self.scratch.frames.pop().map_or(0, |body| body.outer_scope);
                let continuing_of = Some(control);
                frame = Frame {
                    outer_scope,
                    continuing_of,
                    is_within_continuing: true,
                    ..Frame::default()
                };
            }
            _ => {}
        }
        self.scratch.frames.push(frame);
        if !params.is_empty() && !matches!(owner, None | Some((Op::Loop(_), _))) {
            let kind = ErrorKind::MalformedBody("a block of an `if` or a `switch` has parameters");
            self.validator.report(Site::End(self.id, block), kind);
        }
        self.define_listed(params, Op::Param, owner.is_some());
    }

    pub(super) fn leave(&mut self, block: Block) {
        if !self.body.is_terminated(block) {
            self.validator.report(Site::End(self.id, block), ErrorKind::MissingTerminator);
        }
        let (frame, in_scope) = (self.frame(), self.scratch.scope.len());
        let kept = match self.owner(block) {
            Some((Op::Loop(control), true)) if self.body.blocks(control).len() > 1 => {
                frame.scope_at_continue.unwrap_or(in_scope)
            }
            _ => self.scratch.frames.pop().map_or(0, |frame| frame.outer_scope),
        };
        for inst in self.scratch.scope.drain(kept..) {
            self.scratch.states[inst.index()] = State::OutOfScope;
        }
    }

    /// Checks a control instruction or a terminator, and its operands if they are `sound`.
    pub(super) fn control_flow(&mut self, inst: Inst, op: Op, is_sound: bool) {
        let verdict = self.placement(op);
        if !self.check(inst, verdict) || !is_sound {
            return;
        }
        let body = self.body;
        let params = |control: Control, index: usize| {
            body.blocks(control).nth(index).map_or(&[][..], |block| body.params(block))
        };
        let result = Some(self.function.result).filter(|&ty| ty != Type::VOID);
        let none = &[][..];
        let (first, rest) = match (op, self.frame().continuing_of) {
            (Op::Switch(control), _) => return self.switch(inst, control),
            (Op::If(_), _) => (Some(Type::BOOL), [none, none]),
            (Op::Loop(control), _) | (Op::Repeat, Some(control)) => {
                (None, [params(control, 0), none])
            }
            (Op::BreakIf, Some(control)) => {
                (Some(Type::BOOL), [params(control, 0), body.results(control)])
            }
            (Op::Continue(control), _) => (None, [params(control, 1), none]),
            (Op::Exit(control), _) => (None, [body.results(control), none]),
            (Op::Return, _) => (result, [none, none]),
            _ => (None, [none, none]),
        };
        let type_of =
            |&value: &Value| body.own_inst(value).map_or(Type::VOID, |inst| body.ty(inst));
        let expected = first.into_iter().chain(rest.into_iter().flatten().map(type_of));
        let typed =
            typing::check_operands(self.validator.module, body, body.operands(inst), expected);
        self.check_typing(inst, typed);
    }

    fn placement(&mut self, op: Op) -> Verdict {
        let (frame, rule) =
            (self.frame(), |holds, text| ensure(holds, || ErrorKind::BadJump(text)));
        match op {
            Op::If(control) | Op::Loop(control) => {
                ensure(self.body.blocks(control).len() == 2, || {
                    ErrorKind::MalformedBody("an `if` or a `loop` has two blocks")
                })
            }
            Op::Exit(target) => rule(
                [frame.branch_of, frame.exits].contains(&Some(target)),
                "an exit leaves its own `if`, or passes only `if`s to a `switch` or out of a loop's body",
            ),
            Op::Continue(target) => match frame.continues {
                Some((control, position)) if control == target => {
                    let frames = &mut self.scratch.frames;
                    let inner = frames.get(position + 1).map(|inner| inner.outer_scope);
                    frames[position]
                        .scope_at_continue
                        .get_or_insert(inner.unwrap_or(self.scratch.scope.len()));
                    Ok(())
                }
                _ => rule(false, "`continue` is for the body of the innermost loop"),
            },
            Op::Repeat | Op::BreakIf => rule(
                frame.continuing_of.is_some(),
                "`repeat` and `break_if` end a continuing block",
            ),
            Op::Return | Op::Terminate => {
                rule(!frame.is_within_continuing, "only `break_if` leaves a continuing block")
            }
            _ => Ok(()),
        }
    }

    fn switch(&mut self, inst: Inst, control: Control) {
        let (module, body) = (self.validator.module, self.body);
        let rule = |holds, text| ensure(holds, || ErrorKind::BadSwitch(text));
        let ty = match *body.operands(inst) {
            [selector] => module.type_of(body, selector),
            _ => Type::VOID,
        };
        if !self.check(inst, rule(is_integer(ty), "it chooses by one integer")) {
            return;
        }
        let (mut seen, mut defaults) = (FxHashSet::default(), 0);
        for case in body.blocks(control).map(|block| body.case(block)) {
            defaults += usize::from(case.is_default);
            self.check(
                inst,
                rule(case.is_default || !case.selectors.is_empty(), "a case has no selector"),
            );
            for selector in case.selectors {
                let constant = selector.as_const().filter(|&c| module.constants.contains(c));
                let literal = constant.and_then(|constant| module.constants.as_literal(constant));
                let verdict = match literal.filter(|literal| literal.scalar().ty() == ty) {
                    Some(literal) => rule(seen.insert(literal), "two selectors are equal"),
                    None => rule(false, "selectors are constants of the type that it chooses by"),
                };
                self.check(inst, verdict);
            }
        }
        self.check(inst, rule(defaults == 1, "it needs exactly one default"));
    }
}
