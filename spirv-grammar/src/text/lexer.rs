//! Splits assembly into tokens: quoted strings, and runs of anything but space and `;`.

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// Empty at the end of the text. A string keeps its quotes.
    pub text: &'a str,
    pub offset: usize,
}

/// A cursor that sees two tokens ahead, which tells `%result =` from an operand.
pub(super) struct Lexer<'a> {
    source: &'a str,
    ahead: [Token<'a>; 2],
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Self {
        let first = token_from(source, 0);
        Lexer { source, ahead: [first, token_from(source, first.offset + first.text.len())] }
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead[0]
    }

    pub fn bump(&mut self) -> Token<'a> {
        let [first, second] = self.ahead;
        self.ahead = [second, token_from(self.source, second.offset + second.text.len())];
        first
    }

    /// Whether an operand is next, rather than another instruction or the end. Line breaks mean
    /// nothing.
    pub fn at_operand(&self) -> bool {
        match self.ahead[0].text.as_bytes() {
            [] | [b'O', b'p', b'A'..=b'Z', ..] => false,
            _ => self.ahead[1].text != "=",
        }
    }
}

fn token_from(source: &str, mut offset: usize) -> Token<'_> {
    let bytes = source.as_bytes();
    let skip = |from: usize, stop: fn(&u8) -> bool| {
        bytes[from..].iter().position(stop).map_or(bytes.len(), |n| from + n)
    };
    loop {
        offset = skip(offset, |byte| !byte.is_ascii_whitespace());
        let end = match bytes.get(offset) {
            Some(b';') => {
                offset = skip(offset, |byte| matches!(byte, b'\n' | b'\r'));
                continue;
            }
            Some(b'"') => string_end(bytes, offset).unwrap_or(bytes.len()),
            _ => skip(offset, |&byte| byte.is_ascii_whitespace() || byte == b';'),
        };
        return Token { text: &source[offset..end], offset };
    }
}

/// The position after the quote that closes the string at `start`.
fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut position = start + 1;
    loop {
        match bytes.get(position)? {
            b'"' => return Some(position + 1),
            b'\\' => position += 2,
            _ => position += 1,
        }
    }
}

/// The bytes that a string token stands for, if it is closed. A backslash makes the next character
/// plain.
pub(super) fn unquote(token: &str, crlf: bool) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(token.len() + 4);
    let mut rest = &token.as_bytes()[1..];
    loop {
        rest = match rest {
            [] => return None,
            [b'"', ..] => return Some(bytes),
            [b'\r', b'\n', ..] if crlf => &rest[1..],
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => {
                bytes.push(*byte);
                rest
            }
        };
    }
}

/// The line and column of a byte offset, both from 1. Columns count characters.
pub(super) fn line_and_column(source: &str, offset: usize) -> (usize, usize) {
    let before = &source[..offset];
    let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    (breaks + 1, before.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count() + 1)
}
