//! Text to modules. The parser builds what it is told to, and leaves the rules to the validator.
//!
//! Overrides are found first and bodies are read last, so both may refer to what comes later.

mod attributes;
mod body;
mod constants;
mod declarations;
mod error;
mod lex;
mod scope;
mod types;

use std::str::FromStr;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::error::{ParseError, ParseErrorKind};
use self::lex::{Token, TokenKind, Tokens};
use self::scope::Scope;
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
    Tokens::new(text).and_then(|tokens| Parser::new(tokens).module(text)).map_err(|error| *error)
}

impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse(text)
    }
}

/// A function whose body has not been read yet.
struct PendingBody {
    function: FunctionId,
    params: SmallVec<[Token; 2]>,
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
            types: Scope::default(),
            values: Scope::default(),
            functions: Scope::default(),
            strings: FxHashMap::default(),
            bodies: Vec::new(),
            depth: 0,
        }
    }

    fn module(mut self, text: &str) -> Parsed<Module> {
        if text.contains("override") {
            self.find_overrides()?;
        }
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
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.tokens.has_item(close, items.is_empty())? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Skips from `open` past the `close` that matches it, and counts the lines that start inside.
    #[inline(always)]
    fn skip_bracketed(&mut self, open: &str, close: &str) -> Parsed<usize> {
        self.tokens.expect(open)?;
        let (mut depth, mut lines) = (1usize, 0);
        while depth > 0 {
            if self.tokens.peek().kind == TokenKind::End {
                self.tokens.expect(close)?;
            }
            depth = depth + usize::from(self.tokens.is_at(open))
                - usize::from(self.tokens.is_at(close));
            lines += usize::from(self.tokens.advance().starts_line);
        }
        Ok(lines)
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
