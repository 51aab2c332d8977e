//! Colours for a terminal.

use super::lexer::Lexer;

const RED: &str = "\x1b[31m";
const GREEN: &str = "\x1b[32m";
const YELLOW: &str = "\x1b[33m";
const BLUE: &str = "\x1b[34m";
const GREY: &str = "\x1b[90m";
const RESET: &str = "\x1b[0m";

/// Adds ANSI colours to the results, ids, numbers, strings and comments of assembly.
pub(super) fn paint(text: &str) -> String {
    let mut out = String::with_capacity(2 * text.len());
    let mut push = |piece: &str, color: Option<&str>| match color {
        Some(color) => out.extend([color, piece, RESET]),
        None => out.push_str(piece),
    };
    let (mut lexer, mut end) = (Lexer::new(text), 0);
    while end < text.len() {
        let token = lexer.bump();
        for line in text[end..token.offset].split_inclusive('\n') {
            let comment = line.find(';').map_or(0..0, |start| start..line.trim_end().len());
            push(&line[..comment.start], None);
            push(&line[comment.clone()], (!comment.is_empty()).then_some(GREY));
            push(&line[comment.end..], None);
        }
        let color = match token.text.as_bytes() {
            [b'%', ..] if lexer.peek().text == "=" => Some(BLUE),
            [b'%', ..] => Some(YELLOW),
            [b'"', ..] => Some(GREEN),
            // A dimensionality, such as `2D`.
            [_, b'D'] => None,
            [b'0'..=b'9' | b'-' | b'!', ..] => Some(RED),
            _ => None,
        };
        push(token.text, color);
        end = token.offset + token.text.len();
    }
    out
}
