//! Branches, loops and the jumps out of them.

use rustc_hash::FxHashMap;
use sinopia_ir_core::{self as ir, Case, Control, LocalIndex, Op, Position, Type, Value};
use smallvec::SmallVec;

use super::Resolver;
use super::operand::{Meaning, Phase, Typed};
use crate::Span;
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::limits::MAX_CASE_SELECTORS;
use crate::syntax::Behaviors;
use crate::syntax::ast::{
    Block, CaseSelector, FullExpr, IfClause, List, Stmt, StmtKind, SwitchClause,
};

/// Where jumps lead from the current statement.
#[derive(Clone, Copy, Default)]
pub(super) struct Jumps {
    break_target: Option<Control>,
    continue_target: Option<Control>,
    /// Whether a `continuing` block is around the statement, at any distance.
    in_continuing: bool,
    /// The first `continue` so far in the innermost loop.
    first_continue: Option<Span>,
}

impl Resolver<'_> {
    /// Ends the current block with `terminator`, unless it has already ended.
    pub(super) fn end_block(&mut self, terminator: Op, span: Span) {
        if self.function.terminator.is_none() {
            self.jump(terminator, &[], span);
        }
    }

    /// Emits a terminator even where it cannot be reached, as its operands still count as used.
    fn jump(&mut self, op: Op, operands: &[Value], span: Span) {
        let inst = self.emit(op, Type::VOID, operands, span);
        self.function.terminator.get_or_insert(inst);
    }

    /// Makes `block` current while `lower` runs.
    #[inline]
    fn in_block(&mut self, block: ir::Block, lower: impl FnOnce(&mut Self)) {
        let outer = (self.function.block, self.function.terminator.take());
        self.function.block = block;
        lower(self);
        (self.function.block, self.function.terminator) = outer;
    }

    fn branch(&mut self, block: ir::Block, statements: Block, control: Control, span: Span) {
        self.in_block(block, |resolver| {
            resolver.statements(statements);
            resolver.end_block(Op::Exit(control), span);
        });
    }

    /// Resolves a condition. After an error it gives a stand-in, so that the rest is still checked.
    fn branch_condition(&mut self, expr: FullExpr) -> Typed {
        let condition = self.condition(expr, Phase::Runtime);
        condition.unwrap_or_else(|_| self.literal(false.into(), Span::NONE))
    }

    fn begin_if(&mut self, condition: FullExpr) -> Control {
        let (condition, position) = (self.branch_condition(condition), self.position());
        self.function.body.insert_if(position, condition.value, condition.span)
    }

    /// Each `else if` goes in the `else` block of the clause before it.
    pub(super) fn if_statement(&mut self, clauses: List<IfClause>, otherwise: Block, span: Span) {
        let clauses = &self.ast[clauses];
        self.in_block(self.function.block, |resolver| {
            let mut controls = SmallVec::<[Control; 4]>::new();
            for clause in clauses {
                let control = resolver.begin_if(clause.condition);
                let [then, next] = resolver.function.body.block_pair(control);
                resolver.branch(then, clause.body, control, span);
                resolver.function.block = next;
                controls.push(control);
            }
            resolver.statements(otherwise);
            resolver.end_else_blocks(clauses, &controls, span);
        });
    }

    /// Ends the `else` blocks of a chain, from the current and innermost one outwards.
    fn end_else_blocks(&mut self, clauses: &[IfClause], controls: &[Control], span: Span) {
        let mut reaches_end = self.function.terminator.is_none();
        for (clause, &control) in clauses.iter().zip(controls).rev() {
            self.function.block = self.function.body.block_pair(control)[1];
            self.end_block(if reaches_end { Op::Exit(control) } else { Op::Unreachable }, span);
            self.function.terminator = None;
            reaches_end = reaches_end || self.ast.behaviors(clause.body).contains(Behaviors::NEXT);
        }
    }

    pub(super) fn switch_statement(
        &mut self,
        selector: FullExpr,
        clauses: List<SwitchClause>,
        span: Span,
    ) {
        let clauses = &self.ast[clauses];
        let control = self.begin_switch(selector, clauses).unwrap_or_else(|_| {
            let (stand_in, position) = (self.literal(0u32.into(), span), self.position());
            self.function.body.insert_switch(position, stand_in.value, clauses.len(), span)
        });
        let outer_target = self.function.jumps.break_target.replace(control);
        for (block, clause) in self.function.body.blocks(control).zip(clauses) {
            self.branch(block, clause.body, control, span);
        }
        self.function.jumps.break_target = outer_target;
    }

    /// Checks the selectors, and emits a `switch` whose blocks are still empty.
    fn begin_switch(&mut self, selector: FullExpr, clauses: &[SwitchClause]) -> Result<Control> {
        let selector = self.value(selector)?;
        let values = self.case_values(clauses, selector.span)?;
        let ty = self.selector_type(selector, &values)?;
        let (selector, position) = (self.convert(selector, ty)?, self.position());
        let control = self.function.body.insert_switch(
            position,
            selector.value,
            clauses.len(),
            selector.span,
        );
        let (mut values, mut seen) = (values.iter(), FxHashMap::default());
        for (block, clause) in self.function.body.blocks(control).zip(clauses) {
            let is_default =
                self.ast[clause.selectors].iter().any(|s| matches!(s, CaseSelector::Default(_)));
            let mut selectors = SmallVec::<[Value; 4]>::new();
            for &value in values.by_ref().take(clause.selectors.len() - usize::from(is_default)) {
                let value = self.convert(value, ty)?;
                if let Some(first) = seen.insert(value.value, value.span) {
                    return Err(self.repeated_case(value.span, first));
                }
                selectors.push(value.value);
            }
            self.function.body.set_case(block, Case { selectors: &selectors, is_default });
        }
        Ok(control)
    }

    /// The values of all case selectors in order, after checking that there is one `default`.
    fn case_values(&mut self, clauses: &[SwitchClause], span: Span) -> Result<Vec<Typed>> {
        let (mut values, mut default) = (Vec::new(), None);
        for case in clauses.iter().flat_map(|clause| &self.ast[clause.selectors]) {
            match *case {
                CaseSelector::Value(expr) => values.push(self.value_by(expr, Phase::Const)?),
                CaseSelector::Default(span) => {
                    if let Some(first) = default.replace(span) {
                        return Err(self.repeated_case(span, first));
                    }
                }
            }
        }
        if values.len() >= MAX_CASE_SELECTORS {
            let message = format!("a `switch` can have at most {MAX_CASE_SELECTORS} selectors");
            return Err(self.sink.error(span, message));
        }
        if default.is_none() {
            let error = Diagnostic::error(span, "this `switch` has no `default` clause");
            return Err(self.sink.report(error.with_help("add `default {}`")));
        }
        Ok(values)
    }

    /// The type of the first selector that is not abstract, or else `i32`.
    fn selector_type(&mut self, selector: Typed, values: &[Typed]) -> Result<Type> {
        match [selector].iter().chain(values).find(|value| value.ty != Type::ABSTRACT_INT) {
            None => Ok(Type::I32),
            Some(value) if matches!(value.ty, Type::I32 | Type::U32) => Ok(value.ty),
            Some(value) => {
                let message =
                    format!("a `switch` needs `i32` or `u32`, found `{}`", self.show(value.ty));
                Err(self.sink.error(value.span, message))
            }
        }
    }

    #[cold]
    fn repeated_case(&mut self, span: Span, first: Span) -> Reported {
        let error = Diagnostic::error(span, "this case is already covered");
        self.sink.report(error.with_related(first, "by this selector"))
    }

    /// Lowers a `loop`, or a `for` or `while` after its initializer.
    pub(super) fn loop_statement(
        &mut self,
        statement: &Stmt,
        condition: Option<FullExpr>,
        body: Block,
        continuing: Block,
    ) {
        let (span, position, outer) = (statement.span, self.position(), self.function.jumps);
        if statement.behaviors.is_empty() {
            self.endless_loop(span);
        }
        let control = self.function.body.insert_loop(position, &[], span);
        let [body_block, continuing_block] = self.function.body.block_pair(control);
        let (break_target, continue_target) = (Some(control), Some(control));
        self.function.jumps =
            Jumps { break_target, continue_target, first_continue: None, ..outer };
        let repeats = self.ast.behaviors(body).intersects(Behaviors::NEXT | Behaviors::CONTINUE);
        self.in_block(body_block, |resolver| {
            if let Some(condition) = condition {
                resolver.exit_unless(condition, control);
            }
            resolver.statements(body);
            resolver.end_block(Op::Continue(control), span);
            if !repeats {
                // It may use values that only the body's own unreachable statements define.
                resolver.continuing(body, continuing);
            }
        });
        self.in_block(continuing_block, |resolver| {
            if repeats {
                resolver.continuing(body, continuing);
            }
            resolver.end_block(Op::Repeat, span);
        });
        self.function.jumps = outer;
    }

    #[cold]
    fn endless_loop(&mut self, span: Span) {
        let keyword =
            self.ast.text(span).bytes().take_while(u8::is_ascii_alphabetic).count().max(1) as u32;
        let error =
            Diagnostic::error(Span::new(span.start, span.start + keyword), "this loop never ends");
        self.sink.report(error.with_help("give it a `break`, a `break if` or a `return`"));
    }

    fn exit_unless(&mut self, condition: FullExpr, loop_control: Control) {
        let (control, span) = (self.begin_if(condition), self.ast[condition].span);
        let body = &mut self.function.body;
        for (block, target) in body.block_pair(control).into_iter().zip([control, loop_control]) {
            body.insert(Position::End(block), Op::Exit(target), Type::VOID, &[], span);
        }
    }

    fn continuing(&mut self, body: Block, continuing: Block) {
        if let Some(jump) = self.function.jumps.first_continue {
            for skipped in
                self.ast.statements(body).filter(|statement| statement.span.start > jump.start)
            {
                if let StmtKind::Declare(local) = skipped.kind {
                    self.locals[local.index()].meaning = Meaning::Skipped(jump);
                }
            }
        }
        self.function.jumps = Jumps { in_continuing: true, ..Jumps::default() };
        self.statements(continuing);
    }

    pub(super) fn break_if(&mut self, condition: FullExpr) {
        let condition = self.branch_condition(condition);
        self.jump(Op::BreakIf, &[condition.value], condition.span);
    }

    pub(super) fn break_statement(&mut self, span: Span) -> Result {
        let Jumps { break_target, in_continuing, .. } = self.function.jumps;
        let error = match break_target {
            Some(control) => {
                self.jump(Op::Exit(control), &[], span);
                return Ok(());
            }
            None if in_continuing => {
                Diagnostic::error(span, "`break` cannot leave a `continuing` block")
                    .with_help("end the block with `break if condition;`")
            }
            None => Diagnostic::error(span, "`break` must be in a loop or a `switch`"),
        };
        Err(self.sink.report(error))
    }

    pub(super) fn continue_statement(&mut self, span: Span) -> Result {
        let jumps = &mut self.function.jumps;
        let Some(control) = jumps.continue_target else {
            let place = if jumps.in_continuing {
                "cannot be in a `continuing` block"
            } else {
                "must be in a loop"
            };
            return Err(self.sink.error(span, format!("`continue` {place}")));
        };
        jumps.first_continue.get_or_insert(span);
        self.jump(Op::Continue(control), &[], span);
        Ok(())
    }

    pub(super) fn return_statement(&mut self, value: Option<FullExpr>, span: Span) -> Result {
        if self.function.jumps.in_continuing {
            return Err(self.sink.error(span, "`return` cannot be in a `continuing` block"));
        }
        let value = value.map(|value| self.value(value)).transpose()?;
        let because = |error: Diagnostic, declared| {
            error.with_related(declared, "because of this return type")
        };
        let value = match (value, self.function.result) {
            (None, None) => None,
            (Some(value), Some((ty, declared))) => {
                Some(self.convert_for(value, ty, |error| because(error, declared))?.value)
            }
            (None, Some((ty, declared))) => {
                let error = Diagnostic::error(
                    span,
                    format!("`return` needs a value of type `{}`", self.show(ty)),
                );
                return Err(self.sink.report(because(error, declared)));
            }
            (Some(value), None) => {
                let ty = self.concrete_type(value.ty, value.span)?;
                let error = Diagnostic::error(value.span, "this function returns nothing");
                let help =
                    format!("to return this, add `-> {}` after the parameters", self.show(ty));
                return Err(self.sink.report(error.with_help(help)));
            }
        };
        self.jump(Op::Return, value.as_slice(), span);
        Ok(())
    }
}
