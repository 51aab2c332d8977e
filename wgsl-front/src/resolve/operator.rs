//! Unary and binary operators.

use sinopia_ir_core::builtin;
use sinopia_ir_core::{
    AddressSpace, BinaryOp, Block, Control, LocalIndex, Op, Position, Type, TypeFlags, UnaryOp,
};

use super::Resolver;
use super::operand::{Meaning, Operand, Phase, Typed};
use super::predeclared::Predeclared;
use crate::Span;
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::syntax::ast::{Expr, ExprKind};

/// The most steps that the right side of `&&` or `||` may have and still run without a branch.
const SPECULATED_STEPS: usize = 16;

/// An `&&` or `||` whose right side is being resolved.
#[derive(Clone, Copy)]
pub(super) struct ShortCircuit {
    /// The `if` that guards the right side, and the block that holds that `if`.
    branch: Option<(Control, Block)>,
    /// The operator's template depth, if its left side is a constant that settles the result.
    /// Template arguments are evaluated even then, as types depend on them.
    skips_depth: Option<u16>,
}

impl Resolver<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, span: Span) -> Result<Typed> {
        let operand = self.pop();
        let operand = self.as_value(operand)?;
        let (types, is_const) = (&mut self.module.types, operand.phase == Phase::Const);
        if builtin::resolve(types, Op::Unary(op), None, &[operand.ty], is_const).is_none() {
            return Err(self.no_unary(op, operand, span));
        }
        self.apply(Op::Unary(op), operand.ty, &[operand], span)
    }

    #[cold]
    fn no_unary(&mut self, op: UnaryOp, operand: Typed, span: Span) -> Reported {
        let message = format!("cannot apply `{}` to `{}`", op.symbol(), self.show(operand.ty));
        let rule = match op {
            UnaryOp::Negate => "`-` takes signed integers, floats and vectors of them",
            UnaryOp::Not => "`!` takes `bool` and vectors of it; `~` inverts an integer's bits",
            UnaryOp::Complement => "`~` takes integers and vectors of them; `!` inverts a `bool`",
        };
        self.sink.report(Diagnostic::error(span, message).with_note(rule))
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: Typed,
        right: Typed,
        span: Span,
    ) -> Result<Typed> {
        if matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr) {
            return self.end_short_circuit(op, left, right, span);
        }
        let all_const = left.phase.max(right.phase) == Phase::Const;
        let (types, operands) = (&mut self.module.types, [left.ty, right.ty]);
        let Some(signature) = builtin::resolve(types, Op::Binary(op), None, &operands, all_const)
        else {
            return Err(self.no_binary(op, left, right, span));
        };
        let params = signature.params();
        let operands = [self.cast(left, params[0])?, self.cast(right, params[1])?];
        self.apply(Op::Binary(op), signature.result, &operands, span)
    }

    #[cold]
    fn no_binary(&mut self, op: BinaryOp, left: Typed, right: Typed, span: Span) -> Reported {
        let (symbol, first, second) = (op.symbol(), self.show(left.ty), self.show(right.ty));
        let error =
            Diagnostic::error(span, format!("cannot apply `{symbol}` to `{first}` and `{second}`"));
        let mut error = Diagnostic { span: self.operator_between(left, right, symbol), ..error }
            .with_related(left.span, format!("`{first}`"))
            .with_related(right.span, format!("`{second}`"));
        let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        let wanted = if is_shift { Type::U32 } else { left.ty }.scalar();
        let mended = wanted.filter(|s| !s.is_abstract()).map(|s| right.ty.with_scalar(s));
        let types = &mut self.module.types;
        match mended {
            Some(ty)
                if builtin::resolve(types, Op::Binary(op), None, &[left.ty, ty], false)
                    .is_some() =>
            {
                error =
                    error.with_help(format!("convert the right side with `{}(..)`", self.show(ty)));
            }
            _ => error = self.with_candidates(error, Op::Binary(op), &[left.ty, right.ty]),
        }
        self.sink.report(error)
    }

    /// The span of the operator between two operands, and of any comments beside it.
    fn operator_between(&self, left: Typed, right: Typed, symbol: &str) -> Span {
        let gap = Span::new(left.span.end, right.span.start.max(left.span.end));
        let text = self.ast.text(gap);
        let start = gap.start + text.find(symbol).unwrap_or(0) as u32;
        Span::new(start, gap.start + text.trim_end().len() as u32)
    }

    /// Called with the left side of `&&` or `||` on the stack, and the steps that come after it.
    pub(super) fn begin_short_circuit(&mut self, is_or: bool, rest: &[Expr]) -> Result {
        let left = *self.top();
        let left = self.as_value(left).and_then(|left| self.expect_bool(left))?;
        let known = left.as_const().map(|left| !self.module.constants.is_zero(left));
        let skips_depth = (known == Some(is_or)).then_some(self.evaluation.template_depth);
        let mut branch = None;
        if self.evaluation.deadline == Phase::Runtime
            && !(left.phase == Phase::Runtime && self.can_speculate(rest))
        {
            let position = self.position();
            let control = self.function.body.insert_if(position, left.value, left.span);
            branch = Some((control, self.function.block));
            self.function.block = self.function.body.block_pair(control)[usize::from(is_or)];
        }
        self.evaluation.short_circuits.push(ShortCircuit { branch, skips_depth });
        Ok(())
    }

    fn end_short_circuit(
        &mut self,
        op: BinaryOp,
        left: Typed,
        right: Typed,
        span: Span,
    ) -> Result<Typed> {
        let right = self.expect_bool(right)?;
        let is_or = op == BinaryOp::LogicalOr;
        let branch = self.evaluation.short_circuits.pop().and_then(|circuit| circuit.branch);
        let phase = left.phase.max(right.phase);
        if let Some((control, outer)) = branch {
            self.function.block = outer;
            if phase == Phase::Runtime {
                let settled = self.literal(is_or.into(), span);
                let values = if is_or { [settled, right] } else { [right, settled] };
                return Ok(self.yield_from(control, values, span));
            }
            let body = &mut self.function.body;
            body.remove(body.control_inst(control));
        }
        let op = match phase {
            Phase::Override => op,
            _ if is_or => BinaryOp::Or,
            _ => BinaryOp::And,
        };
        self.apply(Op::Binary(op), Type::BOOL, &[left, right], span)
    }

    /// Ends the two blocks of an `if` with one of `values` each, and gives its result.
    fn yield_from(&mut self, control: Control, values: [Typed; 2], span: Span) -> Typed {
        let body = &mut self.function.body;
        for (block, value) in body.block_pair(control).into_iter().zip(values) {
            body.insert(Position::End(block), Op::Exit(control), Type::VOID, &[value.value], span);
        }
        Typed::runtime(body.add_result(control, Type::BOOL), Type::BOOL, span)
    }

    /// Whether WGSL leaves the current step unevaluated.
    pub(super) fn is_short_circuited(&self) -> bool {
        let depth = Some(self.evaluation.template_depth);
        self.evaluation.short_circuits.iter().any(|circuit| circuit.skips_depth == depth)
    }

    /// Whether the operand that `steps` start with is so short and harmless that it is better to
    /// evaluate it always than to branch around it.
    fn can_speculate(&self, steps: &[Expr]) -> bool {
        let mut height = 0;
        for step in steps.iter().take(SPECULATED_STEPS) {
            let (taken, is_harmless) = match step.kind {
                ExprKind::Binary(_) if height == 1 => return true,
                ExprKind::Binary(op) => (2, !matches!(op, BinaryOp::Divide | BinaryOp::Remainder)),
                ExprKind::Bool(_) | ExprKind::Number => (0, true),
                ExprKind::Local(local) => (0, self.is_harmless(self.locals[local.index()])),
                ExprKind::Global(symbol) => match self.globals[symbol.index()] {
                    Operand { meaning: Meaning::Unresolved, .. } => {
                        let predeclared = Predeclared::named(&self.ast[symbol]);
                        (0, !matches!(predeclared, Some(Predeclared::Builtin(b)) if !b.is_const()))
                    }
                    operand => (0, self.is_harmless(operand)),
                },
                ExprKind::Template(count) | ExprKind::Call(count) => (count + 1, true),
                ExprKind::Paren | ExprKind::Unary(_) | ExprKind::Member(_) => (1, true),
                ExprKind::AddressOf | ExprKind::Deref | ExprKind::Index => return false,
            };
            if !is_harmless {
                return false;
            }
            height = height + 1 - taken;
        }
        false
    }

    /// Whether using a name cannot have an effect, race with another invocation or be out of
    /// bounds.
    fn is_harmless(&self, named: Operand) -> bool {
        use AddressSpace::{Function, Immediate, Private, Uniform};
        match named.meaning {
            Meaning::Value(..) => self.module.types.as_pointer(named.ty).is_none(),
            Meaning::Reference(place) => {
                matches!(place.space, Function | Private | Uniform | Immediate)
            }
            Meaning::Builtin(builtin, _) => builtin.is_const(),
            Meaning::Type | Meaning::Generator(_) | Meaning::Bitcast => {
                !self.module.types.any(TypeFlags::SUBGROUP_MATRIX)
            }
            _ => false,
        }
    }
}
