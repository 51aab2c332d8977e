//! Runs an expression's steps on a stack of operands.

use sinopia_ir_core::{Const, Literal, Scalar, Type, Value};
use smallvec::SmallVec;

use super::Resolver;
use super::operand::{Meaning, Operand, Phase, Typed};
use super::operator::ShortCircuit;
use crate::diagnostic::{Reported, Result};
use crate::syntax::Number;
use crate::syntax::ast::{Expr, ExprKind, FullExpr, Role};
use crate::{Features, Span};

/// The state of the expression that is being resolved. Its buffers are reused.
#[derive(Default)]
pub(super) struct Evaluation {
    pub stack: Vec<Operand>,
    /// The indices of the references on the stack.
    pub path: SmallVec<[Value; 8]>,
    /// The `&&` and `||` operators whose right side is being resolved.
    pub short_circuits: SmallVec<[ShortCircuit; 2]>,
    /// The latest phase that the expression may have.
    pub deadline: Phase,
    /// How many template lists are around the current step.
    pub template_depth: u16,
}

pub(super) type Arguments = SmallVec<[Typed; 4]>;

impl Resolver<'_> {
    /// Resolves an expression of any kind whose parts must all be known by `deadline`.
    #[inline]
    pub(super) fn evaluate(&mut self, expr: FullExpr, deadline: Phase) -> Result<Operand> {
        self.run(expr, deadline)?;
        Ok(self.pop())
    }

    /// Leaves the result of an expression on the stack.
    fn run(&mut self, expr: FullExpr, deadline: Phase) -> Result {
        self.evaluation.deadline = deadline;
        let mut steps = &self.ast[expr.steps()];
        while let [step, rest @ ..] = steps {
            if self.step(step, rest).is_err() {
                return Err(self.abandon(rest));
            }
            steps = rest;
        }
        Ok(())
    }

    /// The two sides of a comparison, perhaps in parentheses, that has resolved without errors.
    #[cold]
    pub(super) fn compared_values(&mut self, expr: FullExpr) -> Option<[Typed; 2]> {
        let steps = &self.ast[expr.steps()];
        let root = steps.iter().rposition(|step| !matches!(step.kind, ExprKind::Paren))?;
        if !matches!(steps[root].kind, ExprKind::Binary(op) if op.is_comparison()) {
            return None;
        }
        steps[..root].iter().try_for_each(|step| self.step(step, &[])).ok()?;
        let (right, left) = (self.pop(), self.pop());
        Some([self.as_value(left).ok()?, self.as_value(right).ok()?])
    }

    /// Gives up on an expression, but still looks for unknown names in the rest of it.
    #[cold]
    fn abandon(&mut self, rest: &[Expr]) -> Reported {
        self.evaluation.deadline = Phase::Runtime;
        for step in rest {
            if let ExprKind::Global(symbol) = step.kind {
                _ = self.push_global(symbol, step.span);
            }
        }
        self.evaluation = Evaluation::default();
        Reported
    }

    /// Replaces the operands of `step` on the stack with its result. `rest` is the steps after it.
    #[inline(always)]
    fn step(&mut self, step: &Expr, rest: &[Expr]) -> Result {
        let span = step.span;
        self.evaluation.template_depth = step.template_depth;
        match step.kind {
            ExprKind::Bool(value) => {
                let value = self.literal(value.into(), span);
                self.push(value);
            }
            ExprKind::Number => self.number(span).map(|number| self.push(number))?,
            ExprKind::Local(local) => self.push_local(local, span)?,
            ExprKind::Global(symbol) => self.push_global(symbol, span)?,
            ExprKind::Template(count) => self.with_operands(count, span, Self::template)?,
            ExprKind::Call(count) => self.with_operands(count, span, Self::call)?,
            ExprKind::Paren => self.top().span = span,
            ExprKind::Unary(op) => self.unary(op, span).map(|result| self.push(result))?,
            ExprKind::AddressOf => self.address_of(span).map(|pointer| self.push(pointer))?,
            ExprKind::Deref => self.deref(span).map(|reference| self.push(reference))?,
            ExprKind::Binary(op) => {
                let (right, left) = (self.pop(), self.pop());
                let (left, right) = (self.as_value(left)?, self.as_value(right)?);
                self.binary(op, left, right, span).map(|result| self.push(result))?;
            }
            ExprKind::Index => self.index(step.role, span).map(|part| self.push(part))?,
            ExprKind::Member(name) => self.member(name, span).map(|part| self.push(part))?,
        }
        if step.role == Role::Place {
            return Ok(());
        }
        if let Operand { meaning: Meaning::Reference(reference), ty, .. } = *self.top() {
            *self.top() = self.load(reference, ty, span)?.into();
        }
        if step.role != Role::Value {
            self.begin_short_circuit(step.role == Role::OrLeft, rest)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn push(&mut self, operand: impl Into<Operand>) {
        self.evaluation.stack.push(operand.into());
    }

    #[inline]
    pub(super) fn top(&mut self) -> &mut Operand {
        self.evaluation.stack.last_mut().expect("the parser puts operands before their operator")
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Operand {
        self.evaluation.stack.pop().expect("the parser puts operands before their operator")
    }

    /// Replaces a name and the `count` arguments above it with what `apply` makes of them.
    #[inline]
    fn with_operands(
        &mut self,
        count: u32,
        span: Span,
        apply: impl FnOnce(&mut Self, Operand, &[Operand], Span) -> Result<Operand>,
    ) -> Result {
        let mut stack = std::mem::take(&mut self.evaluation.stack);
        let name = stack.len() - count as usize - 1;
        stack[name] = apply(self, stack[name], &stack[name + 1..], span)?;
        stack.truncate(name + 1);
        self.evaluation.stack = stack;
        Ok(())
    }

    #[inline]
    pub(super) fn as_value(&mut self, operand: Operand) -> Result<Typed> {
        let Operand { meaning, ty, span } = operand;
        match meaning {
            Meaning::Value(value, phase) => Ok(Typed { value, phase, ty, span }),
            _ => Err(self.wrong_kind("a value", operand)),
        }
    }

    /// Resolves an expression in a function to its value.
    pub(super) fn value(&mut self, expr: FullExpr) -> Result<Typed> {
        self.value_by(expr, Phase::Runtime)
    }

    #[inline]
    pub(super) fn value_by(&mut self, expr: FullExpr, deadline: Phase) -> Result<Typed> {
        let operand = self.evaluate(expr, deadline)?;
        self.as_value(operand)
    }

    pub(super) fn literal(&mut self, literal: Literal, span: Span) -> Typed {
        Typed::constant(self.module.constants.scalar(literal), literal.scalar().ty(), span)
    }

    fn number(&mut self, span: Span) -> Result<Typed> {
        let literal = match Number::parse(self.ast.text(span)) {
            Ok(Number::AbstractInt(value)) => Literal::from_int(Scalar::AbstractInt, value),
            Ok(Number::AbstractFloat(value)) => Literal::from_float(Scalar::AbstractFloat, value),
            Ok(Number::I32(value)) => value.into(),
            Ok(Number::U32(value)) => value.into(),
            Ok(Number::F32(value)) => value.into(),
            Ok(Number::F16(value)) => {
                self.require(Features::F16, span, "the `h` suffix")?;
                Literal::from_float(Scalar::F16, value)
            }
            Err(error) => {
                return Err(self.sink.error(span, format!("{} {error}", self.quote(span))));
            }
        };
        Ok(self.literal(literal, span))
    }

    /// Resolves the condition of a statement or of an assertion.
    pub(super) fn condition(&mut self, expr: FullExpr, deadline: Phase) -> Result<Typed> {
        let condition = self.value_by(expr, deadline)?;
        self.expect_bool(condition)
    }

    pub(super) fn expect_bool(&mut self, condition: Typed) -> Result<Typed> {
        if condition.ty == Type::BOOL {
            return Ok(condition);
        }
        let error = self.mismatch(condition, Type::BOOL);
        Err(self.sink.report(match condition.ty.scalar() {
            Some(Scalar::Bool) => error.with_help("reduce the vector with `all(..)` or `any(..)`"),
            _ if condition.ty.is_scalar() => error.with_help("compare it with zero: `.. != 0`"),
            _ => error,
        }))
    }
}

/// The constant of a value that was resolved with a deadline before run time.
pub(super) fn expect_early(value: Typed) -> Const {
    value.as_early().expect("every run-time name and call is checked against the deadline")
}
