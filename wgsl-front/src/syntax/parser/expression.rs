//! Expressions and types.

use sinopia_ir_core::{BinaryOp, UnaryOp};
use smallvec::SmallVec;

use super::Parser;
use crate::Span;
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::limits::MAX_EXPRESSION_DEPTH;
use crate::syntax::ast::{Expr, ExprId, ExprKind, FullExpr, List, Role};
use crate::syntax::token::{Token, TokenKind, TokenKind as T};

/// The groups of binary operators, from the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    ShortCircuit,
    Bitwise,
    Relational,
    Shift,
    Additive,
    Multiplicative,
}

#[derive(Clone, Copy)]
struct Operator {
    group: Group,
    op: BinaryOp,
}

impl Operator {
    fn of(token: TokenKind) -> Option<Self> {
        let (group, op) = match token {
            T::AndAnd => (Group::ShortCircuit, BinaryOp::LogicalAnd),
            T::OrOr => (Group::ShortCircuit, BinaryOp::LogicalOr),
            T::And => (Group::Bitwise, BinaryOp::And),
            T::Or => (Group::Bitwise, BinaryOp::Or),
            T::Xor => (Group::Bitwise, BinaryOp::Xor),
            T::EqualEqual => (Group::Relational, BinaryOp::Equal),
            T::BangEqual => (Group::Relational, BinaryOp::NotEqual),
            T::Less => (Group::Relational, BinaryOp::Less),
            T::LessEqual => (Group::Relational, BinaryOp::LessEqual),
            T::Greater => (Group::Relational, BinaryOp::Greater),
            T::GreaterEqual => (Group::Relational, BinaryOp::GreaterEqual),
            T::ShiftLeft => (Group::Shift, BinaryOp::ShiftLeft),
            T::ShiftRight => (Group::Shift, BinaryOp::ShiftRight),
            T::Plus => (Group::Additive, BinaryOp::Add),
            T::Minus | T::MinusMinus => (Group::Additive, BinaryOp::Subtract),
            T::Star => (Group::Multiplicative, BinaryOp::Multiply),
            T::Slash => (Group::Multiplicative, BinaryOp::Divide),
            T::Percent => (Group::Multiplicative, BinaryOp::Remainder),
            _ => return None,
        };
        Some(Self { group, op })
    }

    /// Whether `next` may follow this operator's right operand without parentheses.
    fn mixes_with(self, next: Self) -> bool {
        use Group::{Additive, Bitwise, Multiplicative, Relational, Shift, ShortCircuit};
        match (self.group, next.group) {
            (Bitwise, Bitwise) | (ShortCircuit, ShortCircuit) => self.op == next.op,
            (Bitwise, _) | (_, Bitwise) | (Relational, Relational) => false,
            (Shift, Shift | Additive | Multiplicative) | (Additive | Multiplicative, Shift) => {
                false
            }
            _ => true,
        }
    }
}

/// An operator whose right operand is not yet complete.
#[derive(Clone, Copy)]
struct Pending {
    left: ExprId,
    operator: Operator,
    span: Span,
}

impl Parser<'_, '_> {
    pub(super) fn full_expression(&mut self) -> Result<FullExpr> {
        self.full(Self::expression)
    }

    pub(super) fn type_specifier(&mut self) -> Result<FullExpr> {
        if !self.at(T::Identifier) {
            return Err(self.unexpected("a type"));
        }
        self.full(Self::templated_name)
    }

    /// Parses what starts an assignment, an increment or a call statement.
    pub(super) fn target(&mut self) -> Result<FullExpr> {
        let target = self.full(Self::unary)?;
        self.ast.exprs[target.root()].role = Role::Place;
        Ok(target)
    }

    /// Parses the arguments of an attribute or of `var`, from their opening bracket.
    pub(super) fn full_expression_list(&mut self, closing: TokenKind) -> Result<List<FullExpr>> {
        let first = self.ast.pools.full_exprs.len();
        self.list(closing, |parser| {
            let argument = parser.full_expression()?;
            parser.ast.pools.full_exprs.push(argument);
            Ok(())
        })?;
        Ok(List::new(first, self.ast.pools.full_exprs.len()))
    }

    #[inline]
    fn full(&mut self, parse: impl FnOnce(&mut Self) -> Result<ExprId>) -> Result<FullExpr> {
        (self.expression_depth, self.template_depth) = (0, 0);
        let start = self.ast.exprs.len() as u32;
        Ok(FullExpr::new(start, parse(self)?))
    }

    /// Adds a node that runs from `start` to the last token consumed.
    #[inline]
    fn node(&mut self, kind: ExprKind, start: u32) -> ExprId {
        let (span, template_depth) = (self.span_from(start), self.template_depth);
        self.ast.exprs.alloc(Expr { kind, role: Role::Value, template_depth, span })
    }

    /// Parses an expression inside some kind of brackets.
    fn nested(&mut self) -> Result<ExprId> {
        if self.expression_depth == MAX_EXPRESSION_DEPTH {
            return Err(self.too_deep("expressions", MAX_EXPRESSION_DEPTH));
        }
        self.expression_depth += 1;
        let expr = self.expression()?;
        self.expression_depth -= 1;
        Ok(expr)
    }

    #[inline(always)]
    fn expression(&mut self) -> Result<ExprId> {
        let operand = self.unary()?;
        if Operator::of(self.token.kind).is_none() { Ok(operand) } else { self.binary(operand) }
    }

    /// Parses the operators that follow `operand`, with a stack in place of recursion.
    #[inline(never)]
    fn binary(&mut self, mut operand: ExprId) -> Result<ExprId> {
        let mut pending = SmallVec::<[Pending; 4]>::new();
        while let Some(operator) = Operator::of(self.token.kind) {
            while let Some(&top) = pending.last() {
                if !top.operator.mixes_with(operator) {
                    return Err(self.needs_parentheses(top));
                }
                if top.operator.group < operator.group {
                    break;
                }
                operand = self.complete(top);
                pending.pop();
            }
            match operator.op {
                BinaryOp::LogicalAnd => self.ast.exprs[operand].role = Role::AndLeft,
                BinaryOp::LogicalOr => self.ast.exprs[operand].role = Role::OrLeft,
                _ => {}
            }
            pending.push(Pending { left: operand, operator, span: self.bump_one_sign().span });
            operand = self.unary()?;
        }
        Ok(pending.iter().rev().fold(operand, |_, &top| self.complete(top)))
    }

    fn complete(&mut self, Pending { left, operator, .. }: Pending) -> ExprId {
        self.node(ExprKind::Binary(operator.op), self.ast[left].span.start)
    }

    /// Consumes an operator. In an expression `--` is two signs, so only the first goes.
    fn bump_one_sign(&mut self) -> Token {
        if !self.at(T::MinusMinus) {
            return self.bump();
        }
        self.token.kind = T::Minus;
        let mut first = self.token;
        self.token.span.start += 1;
        first.span.end -= 1;
        self.previous_end = first.span.end;
        first
    }

    #[cold]
    fn needs_parentheses(&mut self, earlier: Pending) -> Reported {
        let (first, second) = (self.ast.text(earlier.span), self.ast.text(self.token.span));
        let message = format!("`{second}` cannot follow `{first}` without parentheses");
        let error = Diagnostic::error(self.token.span, message)
            .with_related(earlier.span, "WGSL gives these operators no order")
            .with_help("add parentheses to say which comes first");
        self.sink.report(error)
    }

    #[inline]
    fn unary(&mut self) -> Result<ExprId> {
        if is_prefix(self.token.kind) { self.prefixed() } else { self.postfixed() }
    }

    #[inline(never)]
    fn prefixed(&mut self) -> Result<ExprId> {
        let mut prefixes = SmallVec::<[(TokenKind, u32); 2]>::new();
        while is_prefix(self.token.kind) {
            let token = self.bump_one_sign();
            prefixes.push((token.kind, token.span.start));
        }
        let mut operand = self.postfixed()?;
        for &(token, start) in prefixes.iter().rev() {
            let kind = match token {
                T::Minus => ExprKind::Unary(UnaryOp::Negate),
                T::Bang => ExprKind::Unary(UnaryOp::Not),
                T::Tilde => ExprKind::Unary(UnaryOp::Complement),
                T::Star => ExprKind::Deref,
                _ => self.on_place(operand, ExprKind::AddressOf),
            };
            operand = self.node(kind, start);
        }
        Ok(operand)
    }

    /// Notes that `parent` takes its `operand` as a reference, if it is one.
    fn on_place(&mut self, operand: ExprId, parent: ExprKind) -> ExprKind {
        self.ast.exprs[operand].role = Role::Place;
        parent
    }

    fn postfixed(&mut self) -> Result<ExprId> {
        let start = self.token.span.start;
        let mut expr = self.primary()?;
        loop {
            let kind = match self.token.kind {
                T::Dot => {
                    self.bump();
                    let member = self.ident("the name of a member")?.symbol;
                    self.on_place(expr, ExprKind::Member(member))
                }
                T::LeftBracket => {
                    self.bracketed(T::RightBracket)?;
                    self.on_place(expr, ExprKind::Index)
                }
                _ => return Ok(expr),
            };
            expr = self.node(kind, start);
        }
    }

    #[inline]
    fn primary(&mut self) -> Result<ExprId> {
        let start = self.token.span.start;
        let kind = match self.token.kind {
            T::Identifier => {
                let callee = self.templated_name()?;
                if !self.at(T::LeftParen) {
                    return Ok(callee);
                }
                ExprKind::Call(self.arguments(T::RightParen)?)
            }
            T::Number => {
                self.bump();
                ExprKind::Number
            }
            T::True | T::False => ExprKind::Bool(self.bump().kind == T::True),
            T::LeftParen => {
                let inner = self.bracketed(T::RightParen)?;
                self.on_place(inner, ExprKind::Paren)
            }
            _ => return Err(self.unexpected("an expression")),
        };
        Ok(self.node(kind, start))
    }

    fn bracketed(&mut self, closing: TokenKind) -> Result<ExprId> {
        let opening = self.bump().span;
        let inner = self.nested()?;
        self.close(closing, opening)?;
        Ok(inner)
    }

    /// Parses an identifier, which is the current token, and any template list.
    #[inline(always)]
    fn templated_name(&mut self) -> Result<ExprId> {
        let Token { symbol, span, .. } = self.bump();
        let kind = self.bind(symbol);
        let name = self.node(kind, span.start);
        if self.at(T::TemplateStart) { self.template_list(span.start) } else { Ok(name) }
    }

    #[inline(never)]
    fn template_list(&mut self, start: u32) -> Result<ExprId> {
        self.template_depth += 1;
        let arguments = self.arguments(T::TemplateEnd)?;
        self.template_depth -= 1;
        self.require_template_arguments(arguments as usize)?;
        Ok(self.node(ExprKind::Template(arguments), start))
    }

    pub(super) fn require_template_arguments(&mut self, count: usize) -> Result {
        if count > 0 {
            return Ok(());
        }
        let closing = self.span_from(self.previous_end - 1);
        Err(self.sink.error(closing, "a template list cannot be empty"))
    }

    /// Parses a list of expressions, and counts them.
    fn arguments(&mut self, closing: TokenKind) -> Result<u32> {
        let mut count = 0;
        self.list(closing, |parser| parser.nested().map(|_| count += 1))?;
        Ok(count)
    }
}

fn is_prefix(token: TokenKind) -> bool {
    matches!(token, T::Minus | T::MinusMinus | T::Bang | T::Tilde | T::Star | T::And)
}
