//! Text to tokens, and the cursor over them.

use std::str::FromStr;

use super::{ParseError, ParseErrorKind as Kind, Parsed};
use crate::limits::MAX_TEXT_TOKENS;
use crate::text::words::is_name_char;
use crate::{Name, SourceMap, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// A keyword, a name without a sigil, or text in quotes.
    Word,
    /// `%name`
    Local,
    /// `$name`
    Global,
    Number,
    /// `->`, or any one other character.
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) kind: TokenKind,
    pub(super) span: Span,
    pub(super) starts_line: bool,
}

pub(super) struct Tokens<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    pub(super) position: usize,
}

/// Where the run of a name's characters that starts at `from` ends.
#[inline]
fn run_end(text: &str, from: usize) -> usize {
    let is_plain = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let end = from + text.as_bytes()[from..].iter().take_while(is_plain).count();
    if text.as_bytes().get(end).is_none_or(u8::is_ascii) {
        return end;
    }
    text[end..].find(|c| !is_name_char(c)).map_or(text.len(), |more| end + more)
}

/// The length of the name at the start of `text`, with its quotes and any `.suffix`.
#[inline]
fn name_length(text: &str) -> Option<usize> {
    let mut end = run_end(text, 0);
    if text.starts_with('"') {
        let mut escaped = false;
        end = 2 + text.bytes().skip(1).take_while(|&byte| byte != b'\n').position(|byte| {
            let closes = byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        })?;
    }
    Some(if text.as_bytes().get(end) == Some(&b'.') { run_end(text, end + 1) } else { end })
}

fn number_length(text: &str) -> usize {
    let continues = |pair: &[u8]| {
        pair[1].is_ascii_alphanumeric() || matches!(pair, [_, b'.' | b'_'] | [b'e', b'+' | b'-'])
    };
    1 + text.as_bytes().windows(2).take_while(|pair| continues(pair)).count()
}

/// The kind and length of the token at the start of `rest`, unless it has an unclosed quote.
fn scan(rest: &str, first: char) -> Option<(TokenKind, usize)> {
    Some(match rest.as_bytes() {
        [b'%', ..] => (TokenKind::Local, 1 + name_length(&rest[1..])?),
        [b'$', ..] => (TokenKind::Global, 1 + name_length(&rest[1..])?),
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => (TokenKind::Number, number_length(rest)),
        [b'-', b'>', ..] => (TokenKind::Symbol, 2),
        _ if first == '"' || is_name_char(first) => (TokenKind::Word, name_length(rest)?),
        _ => (TokenKind::Symbol, first.len_utf8()),
    })
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Parsed<Self> {
        let mut this = Self { text, tokens: Vec::with_capacity(text.len() / 4), position: 0 };
        let (mut at, mut starts_line) = (0, true);
        loop {
            at += text.as_bytes()[at..].iter().take_while(|&&byte| byte == b' ').count();
            let rest = &text[at..];
            let Some(first) = rest.chars().next() else { break };
            let span = move |length: usize| Span::new(at as u32, (at + length) as u32);
            at += if first.is_whitespace() || first == ';' {
                starts_line |= matches!(first, '\n' | '\r' | ';');
                first.len_utf8()
            } else if rest.starts_with("//") {
                rest.find(['\n', '\r']).unwrap_or(rest.len())
            } else {
                let (kind, length) =
                    scan(rest, first).ok_or_else(|| this.error(span(1), Kind::UnclosedQuote))?;
                if this.tokens.len() == MAX_TEXT_TOKENS {
                    return Err(this.error(span(length), Kind::TooLong));
                }
                this.tokens.push(Token { kind, span: span(length), starts_line });
                starts_line = false;
                length
            };
        }
        let span = Span::new(at as u32, at as u32);
        this.tokens.push(Token { kind: TokenKind::End, span, starts_line: true });
        Ok(this)
    }

    #[cold]
    pub(super) fn error(&self, span: Span, kind: Kind) -> Box<ParseError> {
        Box::new(ParseError {
            kind,
            span,
            location: SourceMap::new("", self.text).locate(span.start),
        })
    }

    /// The error for finding the next token in place of `expected`.
    #[cold]
    pub(super) fn unexpected(&self, expected: impl Into<String>) -> Box<ParseError> {
        let token = self.peek();
        let found = match self.text(token) {
            "" => "the end of the text".into(),
            "\u{feff}" => "a byte order mark".into(),
            text => format!("`{text}`"),
        };
        self.error(token.span, Kind::Unexpected { expected: expected.into(), found })
    }

    pub(super) fn text(&self, token: Token) -> &'a str {
        &self.text[token.span.range()]
    }

    pub(super) fn peek(&self) -> Token {
        self.tokens[self.position]
    }

    pub(super) fn peek_text(&self) -> &'a str {
        self.text(self.peek())
    }

    pub(super) fn advance(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != TokenKind::End);
        token
    }

    /// From the start of `first` to the end of the last token that was taken.
    pub(super) fn span_from(&self, first: Token) -> Span {
        first.span.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    #[inline(always)]
    pub(super) fn is_at(&self, text: &str) -> bool {
        let Span { start, end } = self.peek().span;
        (end - start) as usize == text.len()
            && self.text.as_bytes()[start as usize..].starts_with(text.as_bytes())
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let matches = self.is_at(text);
        self.position += usize::from(matches);
        matches
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(format!("`{text}`"))) }
    }

    pub(super) fn expect_kind(&mut self, kind: TokenKind, expected: &str) -> Parsed<Token> {
        if self.peek().kind == kind { Ok(self.advance()) } else { Err(self.unexpected(expected)) }
    }

    /// Takes the next token if `read` knows it.
    pub(super) fn accept<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let value = read(self.peek_text())?;
        self.advance();
        Some(value)
    }

    pub(super) fn keyword<T>(
        &mut self,
        read: impl FnOnce(&'a str) -> Option<T>,
        expected: &str,
    ) -> Parsed<T> {
        self.accept(read).ok_or_else(|| self.unexpected(expected))
    }

    pub(super) fn number<T: FromStr>(&mut self) -> Parsed<T> {
        let expected = || format!("a number that fits in {}", std::any::type_name::<T>());
        self.accept(|text| text.parse().ok()).ok_or_else(|| self.unexpected(expected()))
    }

    /// Whether a list that ends in `close` has another item. Takes the comma or the `close`.
    #[inline]
    pub(super) fn has_item(&mut self, close: &str, is_first: bool) -> Parsed<bool> {
        if !is_first && !self.eat(",") && !self.is_at(close) {
            return Err(self.unexpected(format!("`,` or `{close}`")));
        }
        Ok(!self.eat(close))
    }

    /// The name that a label stands for. A numbered label stands for the empty name.
    pub(super) fn name(&self, token: Token) -> Parsed<Name> {
        let label = &self.text(token)[usize::from(token.kind != TokenKind::Word)..];
        if let Some((quoted, _)) = label.strip_prefix('"').and_then(|rest| rest.rsplit_once('"')) {
            return unescape(quoted).ok_or_else(|| self.error(token.span, Kind::BadEscape));
        }
        let name = &label[..run_end(label, 0)];
        Ok(if name.bytes().all(|byte| byte.is_ascii_digit()) { "" } else { name }.into())
    }
}

/// Undoes Rust's escapes.
fn unescape(mut rest: &str) -> Option<Name> {
    let mut text = String::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        text += plain;
        let (letter, tail) = escape.split_at_checked(1)?;
        rest = tail;
        text.push(match letter {
            "0" => '\0',
            "t" => '\t',
            "n" => '\n',
            "r" => '\r',
            "\\" | "\"" | "'" => letter.parse().ok()?,
            "u" => {
                let (digits, tail) = tail.strip_prefix('{')?.split_once('}')?;
                rest = tail;
                char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
            }
            _ => return None,
        });
    }
    Some((text + rest).into())
}
