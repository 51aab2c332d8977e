//! Statements.

use sinopia_ir_core::BinaryOp;
use smallvec::SmallVec;

use super::Parser;
use crate::Span;
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::limits::MAX_STATEMENT_DEPTH;
use crate::syntax::Behaviors;
use crate::syntax::ast::{
    Block, CaseSelector, ExprKind, IfClause, List, Stmt, StmtKind, SwitchClause, VariableKind,
};
use crate::syntax::token::{TokenKind, TokenKind as T};

impl Parser<'_, '_> {
    fn block(&mut self) -> Result<Block> {
        self.scoped(Self::block_in_this_scope)
    }

    pub(super) fn block_in_this_scope(&mut self) -> Result<Block> {
        self.braced(|parser| parser.statements(false))
    }

    /// Parses attributes, `{`, the `contents` and `}`.
    fn braced<R>(&mut self, contents: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let attributes = self.attributes()?;
        let opening = self.token.span;
        if !self.at(T::LeftBrace) {
            return Err(self.unexpected_with_help("`{`", "WGSL needs braces around every body"));
        }
        if self.statement_depth == MAX_STATEMENT_DEPTH {
            return Err(self.too_deep("statements", MAX_STATEMENT_DEPTH));
        }
        self.bump();
        self.statement_depth += 1;
        let contents = contents(self);
        self.statement_depth -= 1;
        let closed = contents.and_then(|contents| self.close_brace(opening).map(|()| contents));
        if closed.is_err() {
            self.skip_rest_of_block();
        }
        self.attach(attributes, opening.start);
        closed
    }

    fn close_brace(&mut self, opening: Span) -> Result {
        if self.at(T::Continuing) {
            let message = "`continuing` can only be the last statement of a `loop`";
            return Err(self.sink.error(self.token.span, message));
        }
        self.close(T::RightBrace, opening)
    }

    /// Parses up to the end of a block. A `continuing` block may end in `break if`.
    fn statements(&mut self, in_continuing: bool) -> Result<Block> {
        let (mut block, mut last) = (Block::EMPTY, Block::EMPTY);
        while !matches!(self.token.kind, T::RightBrace | T::Continuing | T::End | T::Fn | T::Struct)
        {
            if self.eat(T::Semicolon) {
                continue;
            }
            let start = self.token.span.start;
            match self.statement() {
                Ok(kind) => {
                    if matches!(kind, StmtKind::BreakIf(_)) {
                        self.check_break_if(self.span_from(start), in_continuing);
                    }
                    let added = self.add_statement(kind, start);
                    match std::mem::replace(&mut last, added).first() {
                        Some(previous) => self.ast.statements[previous].rest = added,
                        None => block = added,
                    }
                }
                Err(Reported) => {
                    self.skip_statement(start);
                    // Whatever left this block open has been reported.
                    if self.sink.is_full() || matches!(self.token.kind, T::End | T::Fn | T::Struct)
                    {
                        return Err(Reported);
                    }
                }
            }
        }
        Ok(block)
    }

    fn check_break_if(&mut self, span: Span, in_continuing: bool) {
        if !in_continuing || !self.at(T::RightBrace) {
            let message = "`break if` can only be the last statement of a `continuing` block";
            let help = "elsewhere, write `if condition { break; }`";
            self.sink.report(Diagnostic::error(span, message).with_help(help));
        }
    }

    /// Adds a statement that has just ended, as a block of its own.
    #[inline]
    fn add_statement(&mut self, kind: StmtKind, start: u32) -> Block {
        let (behaviors, span) = (Behaviors::of(kind, &self.ast), self.span_from(start));
        self.ast.statements.push(Stmt { kind, rest: Block::EMPTY, behaviors, span });
        Block::starting_at(self.ast.statements.len() - 1)
    }

    fn statement(&mut self) -> Result<StmtKind> {
        let attributes = self.attributes()?;
        let start = self.token.span.start;
        let kind = match self.token.kind {
            T::LeftBrace => StmtKind::Block(self.block()?),
            T::If => self.if_statement()?,
            T::Switch => self.switch_statement()?,
            T::Loop => self.scoped(Self::loop_statement)?,
            T::For => self.scoped(Self::for_statement)?,
            T::While => self.while_statement()?,
            _ => {
                self.forbid(attributes, "this statement");
                let kind = self.simple_statement()?;
                return self.expect(T::Semicolon).map(|()| kind);
            }
        };
        self.attach(attributes, start);
        Ok(kind)
    }

    /// Parses a statement that ends in a semicolon, up to that semicolon.
    fn simple_statement(&mut self) -> Result<StmtKind> {
        use T::{Break, ConstAssert, Continue, Discard, Return};
        if !matches!(self.token.kind, Break | ConstAssert | Continue | Discard | Return) {
            return self.declaration_or_update();
        }
        Ok(match self.bump().kind {
            Break if self.eat(T::If) => StmtKind::BreakIf(self.full_expression()?),
            Break => StmtKind::Break,
            Continue => StmtKind::Continue,
            Discard => StmtKind::Discard,
            ConstAssert => StmtKind::ConstAssert(self.full_expression()?),
            _ if matches!(self.token.kind, T::Semicolon | T::RightBrace) => StmtKind::Return(None),
            _ => StmtKind::Return(Some(self.full_expression()?)),
        })
    }

    fn declaration_or_update(&mut self) -> Result<StmtKind> {
        let kind = match self.token.kind {
            T::Var => VariableKind::Var,
            T::Let => VariableKind::Let,
            T::Const => VariableKind::Const,
            _ => return self.update(),
        };
        let variable = self.variable(kind, List::EMPTY)?;
        let local = self.ast.locals.alloc(variable);
        self.declare_local(local);
        Ok(StmtKind::Declare(local))
    }

    /// Parses an assignment, an increment, a decrement or a call.
    fn update(&mut self) -> Result<StmtKind> {
        if self.eat(T::Underscore) {
            self.expect(T::Equal)?;
            return Ok(StmtKind::Phony(self.full_expression()?));
        }
        if !matches!(self.token.kind, T::Identifier | T::LeftParen | T::Star | T::And) {
            return Err(self.not_a_statement());
        }
        let target = self.target()?;
        let op = match self.token.kind {
            T::Equal => None,
            T::PlusPlus | T::MinusMinus => {
                let op = if self.bump().kind == T::PlusPlus {
                    BinaryOp::Add
                } else {
                    BinaryOp::Subtract
                };
                return Ok(StmtKind::Increment { target, op });
            }
            kind => match compound_assignment(kind) {
                Some(op) => Some(op),
                None if matches!(self.ast[target].kind, ExprKind::Call(_)) => {
                    return Ok(StmtKind::Call(target));
                }
                None => return Err(self.not_an_assignment()),
            },
        };
        self.bump();
        Ok(StmtKind::Assign { target, op, value: self.full_expression()? })
    }

    #[cold]
    fn not_a_statement(&mut self) -> Reported {
        let help = match self.token.kind {
            T::Alias | T::Override => "this kind of declaration belongs at module scope",
            T::Case | T::Default => "a clause belongs directly inside a `switch`",
            T::Else => "`else` must come right after the `}` of an `if`",
            _ => return self.unexpected("a statement"),
        };
        self.unexpected_with_help("a statement", help)
    }

    #[cold]
    fn not_an_assignment(&mut self) -> Reported {
        let help = if self.at(T::Identifier) {
            format!("to declare a variable, write `var {}: Type`", self.ast.text(self.token.span))
        } else {
            "to evaluate an expression and drop its value, write `_ = expression;`".to_owned()
        };
        self.unexpected_with_help("an assignment or a call", &help)
    }

    fn if_statement(&mut self) -> Result<StmtKind> {
        let mut clauses = SmallVec::<[IfClause; 2]>::new();
        let otherwise = loop {
            self.bump();
            clauses.push(IfClause { condition: self.full_expression()?, body: self.block()? });
            if !self.eat(T::Else) {
                break Block::EMPTY;
            }
            if !self.at(T::If) {
                break self.block()?;
            }
        };
        Ok(StmtKind::If { clauses: self.ast.pools.add(clauses), otherwise })
    }

    fn switch_statement(&mut self) -> Result<StmtKind> {
        self.bump();
        let selector = self.full_expression()?;
        let clauses = self.braced(|parser| {
            let mut clauses = SmallVec::<[SwitchClause; 4]>::new();
            // The clauses' own braces are the ones that count as nesting.
            parser.statement_depth -= 1;
            let mut outcome = Ok(());
            while outcome.is_ok() && !parser.at(T::RightBrace) {
                outcome = parser.switch_clause().map(|clause| clauses.push(clause));
            }
            parser.statement_depth += 1;
            outcome.map(|()| parser.ast.pools.add(clauses))
        })?;
        Ok(StmtKind::Switch { selector, clauses })
    }

    fn switch_clause(&mut self) -> Result<SwitchClause> {
        let first = self.ast.pools.case_selectors.len();
        if self.at(T::Default) {
            self.case_selector()?;
        } else if self.eat(T::Case) {
            self.case_selector()?;
            while self.eat(T::Comma) && !matches!(self.token.kind, T::Colon | T::LeftBrace | T::At)
            {
                self.case_selector()?;
            }
        } else {
            return Err(self.unexpected("`case` or `default`"));
        }
        let selectors = List::new(first, self.ast.pools.case_selectors.len());
        self.eat(T::Colon);
        Ok(SwitchClause { selectors, body: self.block()? })
    }

    fn case_selector(&mut self) -> Result {
        let selector = match self.token.kind {
            T::Default => CaseSelector::Default(self.bump().span),
            _ => CaseSelector::Value(self.full_expression()?),
        };
        self.ast.pools.case_selectors.push(selector);
        Ok(())
    }

    fn loop_statement(&mut self) -> Result<StmtKind> {
        self.bump();
        self.braced(|parser| {
            let body = parser.statements(false)?;
            let mut continuing = Block::EMPTY;
            if parser.eat(T::Continuing) {
                continuing =
                    parser.scoped(|parser| parser.braced(|parser| parser.statements(true)))?;
            }
            Ok(StmtKind::Loop { body, continuing })
        })
    }

    fn for_statement(&mut self) -> Result<StmtKind> {
        self.bump();
        let opening = self.token.span;
        self.expect(T::LeftParen)?;
        let init = self.header_statement(T::Semicolon, Self::declaration_or_update)?;
        self.expect(T::Semicolon)?;
        let condition = if self.at(T::Semicolon) { None } else { Some(self.full_expression()?) };
        self.expect(T::Semicolon)?;
        let update = self.header_statement(T::RightParen, Self::update)?;
        self.close(T::RightParen, opening)?;
        Ok(StmtKind::For { init, condition, update, body: self.block()? })
    }

    /// Parses the optional statement before `end` in the header of a `for`.
    fn header_statement(
        &mut self,
        end: TokenKind,
        parse: fn(&mut Self) -> Result<StmtKind>,
    ) -> Result<Block> {
        if self.at(end) {
            return Ok(Block::EMPTY);
        }
        let start = self.token.span.start;
        let kind = parse(self)?;
        Ok(self.add_statement(kind, start))
    }

    fn while_statement(&mut self) -> Result<StmtKind> {
        self.bump();
        let condition = Some(self.full_expression()?);
        let body = self.block()?;
        Ok(StmtKind::For { init: Block::EMPTY, condition, update: Block::EMPTY, body })
    }
}

fn compound_assignment(token: TokenKind) -> Option<BinaryOp> {
    Some(match token {
        T::PlusEqual => BinaryOp::Add,
        T::MinusEqual => BinaryOp::Subtract,
        T::StarEqual => BinaryOp::Multiply,
        T::SlashEqual => BinaryOp::Divide,
        T::PercentEqual => BinaryOp::Remainder,
        T::AndEqual => BinaryOp::And,
        T::OrEqual => BinaryOp::Or,
        T::XorEqual => BinaryOp::Xor,
        T::ShiftLeftEqual => BinaryOp::ShiftLeft,
        T::ShiftRightEqual => BinaryOp::ShiftRight,
        _ => return None,
    })
}
