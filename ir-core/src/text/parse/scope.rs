//! What labels stand for.

use rustc_hash::FxHashMap;

use super::lex::{Token, Tokens};
use super::{ParseErrorKind as Kind, Parsed};

/// The labels of one kind.
pub(super) struct Scope<'a, T> {
    /// Labels such as `%0`, as far as they count up from zero, which they do in printed text.
    numbered: Vec<T>,
    named: FxHashMap<&'a str, T>,
}

impl<T> Default for Scope<'_, T> {
    fn default() -> Self {
        Self { numbered: Vec::new(), named: FxHashMap::default() }
    }
}

impl<'a, T: Copy> Scope<'a, T> {
    pub(super) fn define(&mut self, tokens: &Tokens<'a>, label: Token, item: T) -> Parsed<()> {
        let text = tokens.text(label);
        let is_new = match number(text) {
            Some(number) if number < self.numbered.len() => false,
            Some(number) if number == self.numbered.len() => {
                self.numbered.push(item);
                !self.named.contains_key(text)
            }
            _ => self.named.insert(text, item).is_none(),
        };
        if is_new { Ok(()) } else { Err(tokens.error(label.span, Kind::Redefined(text.into()))) }
    }

    pub(super) fn find(&self, tokens: &Tokens<'a>, label: Token) -> Parsed<T> {
        let text = tokens.text(label);
        let numbered = number(text).and_then(|number| self.numbered.get(number));
        let found = numbered.or_else(|| self.named.get(text)).copied();
        found.ok_or_else(|| tokens.error(label.span, Kind::Undefined(text.into())))
    }
}

fn number(label: &str) -> Option<usize> {
    match label.as_bytes() {
        [b'%' | b'$', b'0'] | [b'%' | b'$', b'1'..=b'9', ..] => label[1..].parse().ok(),
        _ => None,
    }
}
