//! Splits text into tokens, and finds template lists on the way.
//!
//! Whether `<` opens a template list is settled by the end of its expression, so tokens come in
//! small batches that end where no `<` is in doubt. The whole module's tokens never exist at once.

use smallvec::SmallVec;

use super::Symbol;
use super::chunk::Chunk;
use super::symbols::Symbols;
use super::token::{Token, TokenKind, TokenKind as T};
use crate::Span;
use crate::limits::MAX_TOKENS;

/// The usual number of tokens in a batch: few enough to stay in the nearest cache.
pub(super) const BATCH: usize = 56;

pub(super) struct Lexer<'a> {
    source: &'a str,
    at: usize,
    /// How many `(` and `[` are open.
    depth: u32,
    candidates: SmallVec<[Candidate; 4]>,
}

/// A `<` that opens a template list if a `>` turns up at the same depth.
struct Candidate {
    token: u32,
    depth: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, at: 0, depth: 0, candidates: SmallVec::new() }
    }

    /// Replaces `tokens` with the next ones. At the end of the text that is [`TokenKind::End`].
    pub fn next_batch(&mut self, tokens: &mut Vec<Token>, symbols: &mut Symbols<'a>) {
        tokens.clear();
        let bytes = self.source.as_bytes();
        let mut at = self.at;
        loop {
            let (chunk, mut symbol) = (Chunk::at(bytes, at), Symbol::default());
            let (kind, end) = match (STARTS[usize::from(chunk.bytes()[0])], chunk.bytes()) {
                (Start::Blank, _) => {
                    at = Chunk::run_end(bytes, at + 1, Chunk::leading_spaces);
                    continue;
                }
                (Start::Word, _) => {
                    let end = word_end(self.source, at, chunk);
                    symbol = symbols.intern(self.source, at..end, chunk);
                    (symbols[symbol].kind, end)
                }
                (Start::Digit, _) | (Start::Dot, [_, b'0'..=b'9', ..]) => {
                    (T::Number, number_end(bytes, at))
                }
                (Start::Slash, [_, b'/', ..]) => {
                    at = line_comments_end(bytes, at);
                    continue;
                }
                (Start::Slash, [_, b'*', ..]) | (Start::Other, _) => {
                    let (token, end) = self.rare_token(at, symbols);
                    tokens.extend(token);
                    at = end;
                    match token {
                        Some(Token { kind: T::End, .. }) => break,
                        _ if tokens.len() > MAX_TOKENS => break,
                        _ => continue,
                    }
                }
                (Start::Dot, _) => (T::Dot, at + 1),
                (Start::Slash | Start::Mark, text) => {
                    let (kind, len) = self.punctuation(text, tokens);
                    (kind, at + len)
                }
            };
            tokens.push(Token { kind, span: span(at, end), symbol });
            at = end + usize::from(bytes.get(end).is_some_and(|&byte| byte == b' '));
            if tokens.len() >= BATCH {
                let is_settled = self.candidates.is_empty() && !precedes_template(kind);
                if is_settled || tokens.len() > MAX_TOKENS {
                    break;
                }
            }
        }
        self.at = at;
    }

    /// Makes the end of the text the next token.
    pub fn skip_to_end(&mut self) {
        self.at = self.source.len();
    }

    /// Reads a block comment, a character that is not plain ASCII, or the end of the text. Gives
    /// the token, if that is one, and the offset to go on from.
    #[cold]
    fn rare_token(&self, at: usize, symbols: &mut Symbols<'a>) -> (Option<Token>, usize) {
        let (bytes, mut symbol) = (self.source.as_bytes(), Symbol::default());
        let (kind, end) = match self.source[at..].chars().next() {
            None => (T::End, at),
            Some('/') => match block_comment_end(bytes, at) {
                Ok(end) => return (None, end),
                Err(fault) => return (Some(fault), bytes.len()),
            },
            Some(blank @ ('\u{85}' | '\u{200E}' | '\u{200F}' | '\u{2028}' | '\u{2029}')) => {
                return (None, at + blank.len_utf8());
            }
            Some(letter) if unicode_ident::is_xid_start(letter) => {
                let end = unicode_word_end(self.source, at);
                symbol = symbols.intern(self.source, at..end, Chunk::at(bytes, at));
                (T::Identifier, end)
            }
            Some(other) => (T::Invalid, at + other.len_utf8()),
        };
        (Some(Token { kind, span: span(at, end), symbol }), end)
    }

    /// The operator or bracket that `text` starts with, and its length. This also runs WGSL's
    /// template list discovery, which may turn an earlier `<` in `tokens` into a template start.
    #[inline(always)]
    fn punctuation(&mut self, text: [u8; Chunk::LEN], tokens: &mut [Token]) -> (TokenKind, usize) {
        match text {
            [b'(', ..] => self.open(T::LeftParen),
            [b'[', ..] => self.open(T::LeftBracket),
            [b')', ..] => self.close(T::RightParen),
            [b']', ..] => self.close(T::RightBracket),
            [b'{', ..] => self.end_expression(T::LeftBrace, 1),
            [b'}', ..] => (T::RightBrace, 1),
            [b';', ..] => self.end_expression(T::Semicolon, 1),
            [b':', ..] => self.end_expression(T::Colon, 1),
            [b',', ..] => (T::Comma, 1),
            [b'@', ..] => (T::At, 1),
            [b'~', ..] => (T::Tilde, 1),
            [b'=', b'=', ..] => (T::EqualEqual, 2),
            [b'=', ..] => self.end_expression(T::Equal, 1),
            [b'!', b'=', ..] => (T::BangEqual, 2),
            [b'!', ..] => (T::Bang, 1),
            [b'<', b'<', b'=', ..] => self.end_expression(T::ShiftLeftEqual, 3),
            [b'<', b'<', ..] => (T::ShiftLeft, 2),
            [b'<', b'=', ..] => (T::LessEqual, 2),
            [b'<', ..] => {
                if tokens.last().is_some_and(|last| precedes_template(last.kind)) {
                    let token = tokens.len() as u32;
                    self.candidates.push(Candidate { token, depth: self.depth });
                }
                (T::Less, 1)
            }
            [b'>', ..] if self.close_template(tokens) => (T::TemplateEnd, 1),
            [b'>', b'>', b'=', ..] => (T::ShiftRightEqual, 3),
            [b'>', b'>', ..] => (T::ShiftRight, 2),
            [b'>', b'=', ..] => (T::GreaterEqual, 2),
            [b'>', ..] => (T::Greater, 1),
            [b'+', b'+', ..] => (T::PlusPlus, 2),
            [b'+', b'=', ..] => self.end_expression(T::PlusEqual, 2),
            [b'+', ..] => (T::Plus, 1),
            [b'-', b'-', ..] => (T::MinusMinus, 2),
            [b'-', b'>', ..] => (T::Arrow, 2),
            [b'-', b'=', ..] => self.end_expression(T::MinusEqual, 2),
            [b'-', ..] => (T::Minus, 1),
            [b'*', b'=', ..] => self.end_expression(T::StarEqual, 2),
            [b'*', ..] => (T::Star, 1),
            [b'/', b'=', ..] => self.end_expression(T::SlashEqual, 2),
            [b'/', ..] => (T::Slash, 1),
            [b'%', b'=', ..] => self.end_expression(T::PercentEqual, 2),
            [b'%', ..] => (T::Percent, 1),
            [b'^', b'=', ..] => self.end_expression(T::XorEqual, 2),
            [b'^', ..] => (T::Xor, 1),
            [b'&', b'&', ..] => self.short_circuit(T::AndAnd),
            [b'&', b'=', ..] => self.end_expression(T::AndEqual, 2),
            [b'&', ..] => (T::And, 1),
            [b'|', b'|', ..] => self.short_circuit(T::OrOr),
            [b'|', b'=', ..] => self.end_expression(T::OrEqual, 2),
            [b'|', ..] => (T::Or, 1),
            _ => (T::Invalid, 1),
        }
    }

    fn open(&mut self, kind: TokenKind) -> (TokenKind, usize) {
        self.depth += 1;
        (kind, 1)
    }

    fn close(&mut self, kind: TokenKind) -> (TokenKind, usize) {
        self.drop_candidates_at_this_depth();
        self.depth = self.depth.saturating_sub(1);
        (kind, 1)
    }

    fn short_circuit(&mut self, kind: TokenKind) -> (TokenKind, usize) {
        self.drop_candidates_at_this_depth();
        (kind, 2)
    }

    fn end_expression(&mut self, kind: TokenKind, len: usize) -> (TokenKind, usize) {
        self.depth = 0;
        self.candidates.clear();
        (kind, len)
    }

    fn drop_candidates_at_this_depth(&mut self) {
        while self.candidates.last().is_some_and(|candidate| candidate.depth >= self.depth) {
            self.candidates.pop();
        }
    }

    /// Whether a `>` here ends a template list. If so, marks the list's start.
    fn close_template(&mut self, tokens: &mut [Token]) -> bool {
        match self.candidates.last() {
            Some(candidate) if candidate.depth == self.depth => {
                tokens[candidate.token as usize].kind = T::TemplateStart;
                self.candidates.pop();
                true
            }
            _ => false,
        }
    }
}

/// The length of the line break that `text` starts with, if it starts with one.
pub(crate) fn line_break_len(text: &[u8]) -> Option<usize> {
    match text {
        [b'\r', b'\n', ..] | [0xC2, 0x85, ..] => Some(2),
        [b'\n'..=b'\r', ..] => Some(1),
        [0xE2, 0x80, 0xA8 | 0xA9, ..] => Some(3),
        _ => None,
    }
}

fn span(start: usize, end: usize) -> Span {
    Span { start: start as u32, end: end as u32 }
}

/// Whether a `<` after this token may open a template list.
fn precedes_template(kind: TokenKind) -> bool {
    matches!(kind, T::Identifier | T::Var)
}

/// What a byte can be the start of.
#[derive(Clone, Copy)]
enum Start {
    Blank,
    Word,
    Digit,
    Dot,
    Slash,
    Mark,
    Other,
}

static STARTS: [Start; 256] = {
    let mut table = [Start::Other; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = match byte {
            b' ' | b'\t'..=b'\r' => Start::Blank,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Start::Word,
            b'0'..=b'9' => Start::Digit,
            b'.' => Start::Dot,
            b'/' => Start::Slash,
            _ if byte.is_ascii_punctuation() => Start::Mark,
            _ => Start::Other,
        };
        byte += 1;
    }
    table
};

/// The end of the word at `start`, whose first bytes are `head`.
#[inline(always)]
fn word_end(source: &str, start: usize, head: Chunk) -> usize {
    let bytes = source.as_bytes();
    let end = match head.leading_word_bytes() {
        Chunk::LEN => Chunk::run_end(bytes, start + Chunk::LEN, Chunk::leading_word_bytes),
        len => start + len,
    };
    if bytes.get(end).is_none_or(u8::is_ascii) { end } else { unicode_word_end(source, end) }
}

#[cold]
fn unicode_word_end(source: &str, from: usize) -> usize {
    let rest = &source[from..];
    from + rest.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(rest.len())
}

/// The end of the number that starts at `start`. Letters that touch it count as part of it: no
/// valid program has a word there, and `1.0lf` is best explained as one bad number.
fn number_end(bytes: &[u8], start: usize) -> usize {
    let mut end = start + 1;
    while let Some(&byte) = bytes.get(end) {
        match STARTS[usize::from(byte)] {
            Start::Digit | Start::Word | Start::Dot => {}
            _ if matches!(byte, b'+' | b'-') && follows_exponent_mark(&bytes[start..end]) => {}
            _ => break,
        }
        end += 1;
    }
    end
}

fn follows_exponent_mark(number: &[u8]) -> bool {
    match number {
        [b'0', b'x' | b'X', .., last] => matches!(last, b'p' | b'P'),
        _ => matches!(number.last(), Some(b'e' | b'E')),
    }
}

/// The offset of the line break that ends a run of line comments, or of a null character, which is
/// invalid even there.
#[inline(never)]
fn line_comments_end(bytes: &[u8], start: usize) -> usize {
    // As signed numbers, null and the first bytes of all line breaks are at most carriage return.
    let is_plain = |byte: u8| byte.cast_signed() > b'\r'.cast_signed();
    let mut rest = &bytes[start..];
    loop {
        while let Some((run, after)) = rest.split_first_chunk::<16>()
            && run.iter().fold(true, |all, &byte| all & is_plain(byte))
        {
            rest = after;
        }
        rest = &rest[Chunk::run_end(rest, 0, Chunk::leading_plain_bytes)..];
        rest = match rest {
            [b'\n', b'/', b'/', after @ ..] => after,
            [1..=u8::MAX, after @ ..] if line_break_len(rest).is_none() => after,
            _ => return bytes.len() - rest.len(),
        };
    }
}

/// The offset just past a block comment, or the token that says what is wrong with it.
fn block_comment_end(bytes: &[u8], start: usize) -> Result<usize, Token> {
    let fault = |kind, from, to| Token { kind, span: span(from, to), symbol: Symbol::default() };
    let (mut at, mut depth) = (start + 2, 1u32);
    while depth > 0 {
        match bytes[at..] {
            [] => return Err(fault(T::UnterminatedComment, start, start + 2)),
            [0, ..] => return Err(fault(T::Invalid, at, at + 1)),
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    Ok(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tokens of `source` between spaces, with template lists in guillemets.
    fn tokens(source: &str) -> String {
        let (mut lexer, mut symbols) = (Lexer::new(source), Symbols::with_capacity(0));
        let (mut batch, mut texts) = (Vec::new(), Vec::new());
        loop {
            lexer.next_batch(&mut batch, &mut symbols);
            for token in &batch {
                texts.push(match token.kind {
                    T::End => return texts.join(" "),
                    T::TemplateStart => "«",
                    T::TemplateEnd => "»",
                    _ => &source[token.span.start as usize..token.span.end as usize],
                });
            }
        }
    }

    #[test]
    fn template_lists_are_discovered() {
        for (source, expected) in [
            ("array<vec4<f32>>=", "array « vec4 « f32 » » ="),
            ("A(B<C,D>(E))", "A ( B « C , D » ( E ) )"),
            ("array<i32,select(2,3,a>b)>", "array « i32 , select ( 2 , 3 , a > b ) »"),
            ("a[b<d]>()", "a [ b < d ] > ( )"),
            ("A<B<<C>", "A « B << C »"),
            ("A<(B>=C)>", "A « ( B >= C ) »"),
            ("a<b||c>d", "a < b || c > d"),
            ("1f<b>c", "1f < b > c"),
            ("a<b;c>>=d", "a < b ; c >>= d"),
        ] {
            assert_eq!(tokens(source), expected);
        }
    }

    #[test]
    fn a_template_list_may_be_longer_than_a_batch() {
        let text = tokens(&format!("a<{}b>", "b,".repeat(BATCH * 2)));
        assert!(text.starts_with("a « b") && text.ends_with("b »"));
    }

    #[test]
    fn comments_and_blankspace_separate_tokens() {
        let source = "a/* /* b */ */c\u{200E}Δέλτα// a comment of some length, é\u{2028}e";
        assert_eq!(tokens(source), "a c Δέλτα e");
    }

    #[test]
    fn only_an_exponent_takes_a_sign() {
        assert_eq!(tokens("0x1e+2 1e+2 0x1p-2-1"), "0x1e + 2 1e+2 0x1p-2 - 1");
    }
}
