//! Carries out an operation in the earliest phase that its operands allow.

use sinopia_ir_core::eval::{self, EvalError, Mode};
use sinopia_ir_core::{BinaryOp, Const, Inst, Module, Op, Position, Type, Value};
use smallvec::SmallVec;

use super::Resolver;
use super::expression::expect_early;
use super::operand::{Phase, Typed};
use crate::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits::MAX_CONSTANTS;

impl Resolver<'_> {
    /// Adds an instruction to the current block.
    #[inline]
    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Value], span: Span) -> Inst {
        self.function.body.insert(self.position(), op, ty, operands, span)
    }

    #[inline]
    pub(super) fn position(&self) -> Position {
        Position::End(self.function.block)
    }

    /// Folds, defers or emits a pure operation whose operands already have the right types.
    #[inline]
    pub(super) fn apply(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Typed],
        span: Span,
    ) -> Result<Typed> {
        match operands.iter().map(|operand| operand.phase).max() {
            Some(Phase::Runtime) => self.apply_at_runtime(op, ty, operands, span),
            Some(Phase::Override) => self.defer(op, ty, operands, span),
            _ => self.fold(op, ty, operands, span),
        }
    }

    #[inline]
    pub(super) fn apply_at_runtime(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Typed],
        span: Span,
    ) -> Result<Typed> {
        self.check_known_operands(op, ty, operands, span)?;
        let inst = match operands {
            [a] => self.emit(op, ty, &[a.value], span),
            [a, b] => self.emit(op, ty, &[a.value, b.value], span),
            _ => {
                let values: SmallVec<[Value; 8]> = operands.iter().map(|each| each.value).collect();
                self.emit(op, ty, &values, span)
            }
        };
        Ok(Typed::runtime(inst.into(), ty, span))
    }

    fn defer(&mut self, op: Op, ty: Type, operands: &[Typed], span: Span) -> Result<Typed> {
        self.check_known_operands(op, ty, operands, span)?;
        let deferred = self.module.constants.deferred(op, ty, &early_values(operands), span);
        Ok(Typed { value: deferred.into(), phase: Phase::Override, ty, span })
    }

    pub(super) fn fold(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Typed],
        span: Span,
    ) -> Result<Typed> {
        let Module { types, constants, .. } = &mut self.module;
        let folded = match (op, operands) {
            (Op::Convert, &[value]) => {
                self.conversions.convert(types, constants, expect_early(value), ty)
            }
            _ => eval::evaluate(types, constants, Mode::Const, op, ty, &early_values(operands)),
        };
        match folded {
            _ if constants.bound() > MAX_CONSTANTS => {
                let message = "the module's const-expressions have too many values";
                Err(self.sink.give_up(span, message, MAX_CONSTANTS, "constants"))
            }
            Ok(constant) => Ok(Typed::constant(constant, ty, span)),
            Err(error) => {
                self.evaluation_failed(&error, span)?;
                self.zero(ty, span)
            }
        }
    }

    /// Checks what the const-expressions among the operands rule out, such as division by zero.
    #[inline]
    fn check_known_operands(&mut self, op: Op, ty: Type, operands: &[Typed], span: Span) -> Result {
        use BinaryOp::{Divide, Remainder, ShiftLeft, ShiftRight};
        match op {
            Op::Builtin(_) => self.check_with_evaluator(op, ty, operands, span),
            Op::Binary(Divide | Remainder | ShiftLeft | ShiftRight)
                if operands[1].phase == Phase::Const =>
            {
                self.check_with_evaluator(op, ty, operands, span)
            }
            _ => Ok(()),
        }
    }

    fn check_with_evaluator(&mut self, op: Op, ty: Type, operands: &[Typed], span: Span) -> Result {
        let types: SmallVec<[Type; 8]> = operands.iter().map(|operand| operand.ty).collect();
        let known: SmallVec<[_; 8]> = operands.iter().map(|operand| operand.as_const()).collect();
        eval::check_operands(&self.module.types, &self.module.constants, op, ty, &types, &known)
            .or_else(|error| self.evaluation_failed(&error, span))
    }

    #[cold]
    fn evaluation_failed(&mut self, error: &EvalError, span: Span) -> Result {
        self.fail_if_evaluated(Diagnostic::error(span, error.to_string()))
    }

    /// Reports an error in a constant's value, unless `&&` or `||` keeps it from being evaluated.
    #[cold]
    pub(super) fn fail_if_evaluated(&mut self, error: Diagnostic) -> Result {
        if self.is_short_circuited() { Ok(()) } else { Err(self.sink.report(error)) }
    }

    pub(super) fn zero(&mut self, ty: Type, span: Span) -> Result<Typed> {
        match self.module.zero(ty) {
            Some(zero) => Ok(Typed::constant(zero, ty, span)),
            None => Err(self.sink.error(span, format!("`{}` has no zero value", self.show(ty)))),
        }
    }

    /// Keeps a use of a global or of an override that no other instruction may record.
    pub(super) fn mention(&mut self, value: Typed) {
        if value.phase == Phase::Override || value.value.as_global().is_some() {
            self.emit(Op::Mention, Type::VOID, &[value.value], value.span);
        }
    }
}

#[inline]
fn early_values(operands: &[Typed]) -> SmallVec<[Const; 8]> {
    operands.iter().copied().map(expect_early).collect()
}
