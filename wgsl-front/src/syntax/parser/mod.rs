//! A recursive-descent parser that also binds local names.
//!
//! After an error it skips to the next statement or declaration and goes on, so one run reports
//! several errors. It recurses only into nesting, which has limits.

mod attribute;
mod declaration;
mod expression;
mod recovery;
mod scope;
mod statement;

use la_arena::Arena;
use smallvec::SmallVec;

use super::Symbol;
use super::ast::{Ast, Ident, LocalId, Pools};
use super::lexer::{BATCH, Lexer};
use super::symbols::Symbols;
use super::token::{Token, TokenKind};
use crate::diagnostic::{Reported, Result, Sink};
use crate::limits::{MAX_SOURCE_BYTES, MAX_TOKENS};
use crate::{Features, Span};

const TOO_LARGE: &str = "the module is too large";

/// Parses a module that may use the `allowed` features.
pub(crate) fn parse<'a>(source: &'a str, allowed: Features, sink: &mut Sink) -> Result<Ast<'a>> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(sink.give_up(Span::NONE, TOO_LARGE, MAX_SOURCE_BYTES, "bytes"));
    }
    let mut parser = Parser::new(source, allowed, sink);
    parser.refill();
    parser.module();
    if parser.sink.has_errors() { Err(Reported) } else { Ok(parser.ast) }
}

struct Parser<'a, 's> {
    ast: Ast<'a>,
    sink: &'s mut Sink,
    allowed: Features,
    lexer: Lexer<'a>,
    batch: Vec<Token>,
    /// Where in the batch the token after the current one is.
    next: usize,
    /// How many more tokens the module may have after the batch.
    tokens_left: usize,
    /// The current token, which is not yet consumed.
    token: Token,
    /// The end of the last token that was consumed.
    previous_end: u32,
    /// The locals in scope, each with the local that it hides.
    visible: SmallVec<[(LocalId, Option<LocalId>); 16]>,
    /// Where in `visible` the innermost scope starts.
    scope_start: usize,
    expression_depth: u16,
    template_depth: u16,
    statement_depth: u16,
}

impl<'a, 's> Parser<'a, 's> {
    fn new(source: &'a str, allowed: Features, sink: &'s mut Sink) -> Self {
        // Typical densities, so that few arrays have to grow.
        let one_per = |bytes: usize| source.len() / bytes + 4;
        let ast = Ast {
            source,
            symbols: Symbols::with_capacity(one_per(64).min(1024) + 16),
            features: allowed & Features::LANGUAGE,
            global_filters: Vec::new(),
            statement_attributes: Vec::new(),
            decls: Arena::with_capacity(8),
            has_forward_uses: false,
            locals: Arena::with_capacity(one_per(160)),
            exprs: Arena::with_capacity(one_per(12)),
            statements: Vec::with_capacity(one_per(96)),
            pools: Pools {
                attributes: Vec::with_capacity(16),
                full_exprs: Vec::with_capacity(16),
                ..Pools::default()
            },
        };
        Self {
            ast,
            sink,
            allowed,
            lexer: Lexer::new(source),
            batch: Vec::with_capacity(BATCH + 8),
            next: 0,
            tokens_left: MAX_TOKENS,
            token: Token { kind: TokenKind::End, span: Span::NONE, symbol: Symbol::default() },
            previous_end: 0,
            visible: SmallVec::new(),
            scope_start: 0,
            expression_depth: 0,
            template_depth: 0,
            statement_depth: 0,
        }
    }

    /// Consumes the current token.
    #[inline]
    fn bump(&mut self) -> Token {
        let token = self.token;
        self.previous_end = token.span.end;
        match self.batch.get(self.next) {
            Some(&next) => (self.token, self.next) = (next, self.next + 1),
            None => self.refill(),
        }
        token
    }

    #[inline(never)]
    fn refill(&mut self) {
        self.lexer.next_batch(&mut self.batch, &mut self.ast.symbols);
        match self.batch.get(self.tokens_left) {
            Some(&extra) if extra.kind != TokenKind::End => self.stop_at(extra.span),
            _ => self.tokens_left = self.tokens_left.saturating_sub(self.batch.len()),
        }
        (self.token, self.next) = (self.batch[0], 1);
    }

    /// Reports the first token too many, and ends the text.
    #[cold]
    fn stop_at(&mut self, span: Span) {
        self.sink.give_up(span, TOO_LARGE, MAX_TOKENS, "tokens");
        self.lexer.skip_to_end();
        self.lexer.next_batch(&mut self.batch, &mut self.ast.symbols);
    }

    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    /// Consumes the current token if it is a `kind`.
    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Result {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    /// Consumes the bracket that matches the one at `opening`.
    #[inline]
    fn close(&mut self, kind: TokenKind, opening: Span) -> Result {
        if self.eat(kind) { Ok(()) } else { Err(self.unclosed(kind, opening)) }
    }

    /// Consumes an identifier, which an error would call `what`.
    #[inline]
    fn ident(&mut self, what: &str) -> Result<Ident> {
        if !self.at(TokenKind::Identifier) {
            return Err(self.not_a_name(what));
        }
        let Token { symbol, span, .. } = self.bump();
        Ok(Ident { symbol, span })
    }

    /// From `start` to the end of the last token that was consumed.
    fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.previous_end }
    }

    /// Parses the rest of a list whose opening bracket is the current token: items between commas,
    /// perhaps a last comma, and `closing`.
    #[inline]
    fn list(&mut self, closing: TokenKind, mut item: impl FnMut(&mut Self) -> Result) -> Result {
        let opening = self.bump().span;
        while !self.at(closing) {
            item(self)?;
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        if self.eat(closing) { Ok(()) } else { Err(self.unclosed_list(closing, opening)) }
    }
}
