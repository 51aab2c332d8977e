//! Text to modules. The parser builds what it is told to, and leaves the rules to the validator.
//!
//! Overrides are found first and bodies are read last, so both may refer to what comes later.

mod attributes;
mod body;
mod constants;
mod declarations;
mod error;
mod lex;
mod types;

use std::str::FromStr;

use rustc_hash::FxHashMap;

pub use self::error::{ParseError, ParseErrorKind};
use self::lex::{Token, TokenKind, Tokens};
use crate::limits::{MAX_TEXT_BYTES, MAX_TYPE_DEPTH};
use crate::{FunctionId, Id, Location, Module, Name, Span, Type, Value};

/// The error is boxed to keep the frames of recursive calls small.
type Parsed<T> = Result<T, Box<ParseError>>;

/// Reads a module from its text. Spans point into `text`.
pub fn parse(text: &str) -> Result<Module, ParseError> {
    if text.len() > MAX_TEXT_BYTES {
        let location = Location { line: 1, column: 1 };
        return Err(ParseError { kind: ParseErrorKind::TooLong, span: Span::NONE, location });
    }
    Tokens::new(text).and_then(|tokens| Parser::new(tokens).module()).map_err(|error| *error)
}

impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse(text)
    }
}

/// What the labels of one kind stand for.
struct Scope<'a, T>(FxHashMap<&'a str, T>);

impl<'a, T: Copy> Scope<'a, T> {
    fn new() -> Self {
        Self(FxHashMap::default())
    }

    fn define(&mut self, tokens: &Tokens<'a>, label: Token, item: T) -> Parsed<()> {
        let text = tokens.text(label);
        match self.0.insert(text, item) {
            None => Ok(()),
            Some(_) => Err(tokens.error(label.span, ParseErrorKind::Redefined(text.into()))),
        }
    }

    fn find(&self, tokens: &Tokens<'a>, label: Token) -> Parsed<T> {
        let text = tokens.text(label);
        let undefined = || tokens.error(label.span, ParseErrorKind::Undefined(text.into()));
        self.0.get(text).copied().ok_or_else(undefined)
    }
}

/// A function whose body has not been read yet.
struct PendingBody {
    function: FunctionId,
    params: Vec<Token>,
    position: usize,
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    module: Module,
    types: Scope<'a, Type>,
    values: Scope<'a, Value>,
    functions: Scope<'a, FunctionId>,
    strings: FxHashMap<Name, Id<Name>>,
    bodies: Vec<PendingBody>,
    /// How many types and constants enclose the next token.
    depth: u16,
}

impl<'a> Parser<'a> {
    fn new(tokens: Tokens<'a>) -> Self {
        Self {
            tokens,
            module: Module::new(),
            types: Scope::new(),
            values: Scope::new(),
            functions: Scope::new(),
            strings: FxHashMap::default(),
            bodies: Vec::new(),
            depth: 0,
        }
    }

    fn module(mut self) -> Parsed<Module> {
        self.find_overrides()?;
        while self.tokens.peek().kind != TokenKind::End {
            self.declaration()?;
        }
        for pending in std::mem::take(&mut self.bodies) {
            self.body(pending)?;
        }
        Ok(self.module)
    }

    /// The items of a list whose opening bracket has been taken.
    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self, usize) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.tokens.has_item(close, items.is_empty())? {
            items.push(item(self, items.len())?);
        }
        Ok(items)
    }

    /// Skips from `open` past the `close` that matches it.
    #[inline(always)]
    fn skip_bracketed(&mut self, open: &str, close: &str) -> Parsed<()> {
        self.tokens.expect(open)?;
        let mut depth = 1usize;
        while depth > 0 {
            if self.tokens.peek().kind == TokenKind::End {
                return self.tokens.expect(close);
            }
            depth = depth + usize::from(self.tokens.is_at(open))
                - usize::from(self.tokens.is_at(close));
            self.tokens.advance();
        }
        Ok(())
    }

    /// Goes one level into a type or a constant. The caller counts `depth` down again.
    fn descend(&mut self) -> Parsed<()> {
        /// Pointers, atomics, vectors and scalars add nothing to the depth of a type.
        const UNCOUNTED: u16 = 5;
        self.depth += 1;
        if self.depth > MAX_TYPE_DEPTH + UNCOUNTED {
            return Err(self.tokens.error(self.tokens.peek().span, ParseErrorKind::TooDeep));
        }
        Ok(())
    }
}
