//! Explains syntax errors, and finds a place to go on from.

use super::Parser;
use crate::Span;
use crate::diagnostic::{Diagnostic, Reported};
use crate::syntax::line_break_len;
use crate::syntax::token::{TokenKind, TokenKind as T};

impl Parser<'_, '_> {
    /// Reports that the current token is not `expected`.
    #[cold]
    pub(super) fn unexpected(&mut self, expected: &str) -> Reported {
        self.unexpected_with(expected, |error| error)
    }

    /// Like [`Self::unexpected`], with advice.
    #[cold]
    pub(super) fn unexpected_with_help(&mut self, expected: &str, help: &str) -> Reported {
        self.unexpected_with(expected, |error| error.with_help(help))
    }

    /// Reports a token that is never valid as just that, and any other with `explain`'s additions.
    fn unexpected_with(
        &mut self,
        expected: &str,
        explain: impl FnOnce(Diagnostic) -> Diagnostic,
    ) -> Reported {
        let (span, text) = (self.token.span, self.ast.text(self.token.span));
        let found = match self.token.kind {
            T::Invalid => return self.sink.report(invalid_character(span, text)),
            T::UnterminatedComment => {
                let error = Diagnostic::error(span, "this comment is never closed");
                let note = "block comments nest, so each `/*` inside needs its own `*/`";
                return self.sink.report(error.with_note(note));
            }
            T::End => "the end of the file".to_owned(),
            T::Reserved => format!("reserved word `{text}`"),
            kind if kind.is_keyword() && kind != T::Underscore => format!("keyword `{text}`"),
            _ => format!("`{text}`"),
        };
        let span = if self.at(T::End) { self.after_previous() } else { span };
        let error = Diagnostic::error(span, format!("expected {expected}, found {found}"));
        let error = explain(error.with_label(format!("expected {expected}")));
        self.sink.report(match foreign_syntax_help(text) {
            Some(help) => error.with_help(help),
            None => error,
        })
    }

    /// Reports a missing token. If the next one is on a later line, the gap is the better place.
    #[cold]
    pub(super) fn missing(&mut self, kind: TokenKind) -> Reported {
        let gap = self.starts_line().then(|| self.after_previous());
        self.unexpected_with(&format!("`{}`", kind.spelling()), |error| Diagnostic {
            span: gap.unwrap_or(error.span),
            ..error
        })
    }

    #[cold]
    pub(super) fn unclosed(&mut self, kind: TokenKind, opening: Span) -> Reported {
        self.unclosed_expecting(&format!("`{}`", kind.spelling()), opening)
    }

    #[cold]
    pub(super) fn unclosed_list(&mut self, kind: TokenKind, opening: Span) -> Reported {
        let expected = format!("`,` or `{}`", kind.spelling());
        if kind == T::RightBrace && self.at(T::Semicolon) {
            return self.unexpected_with_help(&expected, "separate members with commas");
        }
        self.unclosed_expecting(&expected, opening)
    }

    fn unclosed_expecting(&mut self, expected: &str, opening: Span) -> Reported {
        let remark = format!("this `{}` is still open", self.ast.text(opening));
        self.unexpected_with(expected, |error| error.with_related(opening, remark))
    }

    #[cold]
    pub(super) fn not_a_name(&mut self, what: &str) -> Reported {
        let text = self.ast.text(self.token.span);
        if text.starts_with("__") {
            let message = format!("`{text}` starts with two underscores, which WGSL reserves");
            self.sink.error(self.token.span, message)
        } else if self.at(T::Reserved) {
            self.unexpected_with_help(what, &format!("choose another name, such as `{text}_`"))
        } else {
            self.unexpected(what)
        }
    }

    #[cold]
    pub(super) fn too_deep(&mut self, what: &str, limit: u16) -> Reported {
        let error = Diagnostic::error(self.token.span, format!("{what} are nested too deeply"));
        self.sink.report(error.with_note(format!("the limit is {limit} levels")))
    }

    fn after_previous(&self) -> Span {
        Span { start: self.previous_end, end: self.previous_end }
    }

    /// Whether a line break lies between the last token and the current one. A long gap passes
    /// for one, since each open block asks again.
    fn starts_line(&self) -> bool {
        let gap = self.ast.text(Span { start: self.previous_end, end: self.token.span.start });
        gap.len() > 4096 || (0..gap.len()).any(|at| line_break_len(&gap.as_bytes()[at..]).is_some())
    }

    /// Skips what is left of a bad statement that began at `start`.
    #[cold]
    pub(super) fn skip_statement(&mut self, start: u32) {
        use T::{Break, Const, Continue, For, If, Let, Loop, Return, Switch, Var, While};
        // Only a `for` has semicolons of its own.
        let in_for_header = self.ast.source[start as usize..].starts_with("for")
            && self.ast.source[start as usize + 3..].trim_start().starts_with('(');
        loop {
            match self.token.kind {
                T::End | T::RightBrace => return,
                T::Fn | T::Struct if self.starts_line() => return,
                Break | Const | Continue | For | If | Let | Loop | Return | Switch | Var
                | While
                    if self.token.span.start > start && self.starts_line() =>
                {
                    return;
                }
                T::LeftBrace => {
                    self.skip_braces();
                    if !self.at(T::Else) {
                        return;
                    }
                }
                T::Semicolon if !in_for_header => {
                    self.bump();
                    return;
                }
                _ => _ = self.bump(),
            }
        }
    }

    /// Skips to the next thing that looks like the start of a module-scope declaration.
    #[cold]
    pub(super) fn skip_declaration(&mut self, start: u32) {
        use T::{Alias, Const, ConstAssert, Fn, Override, Struct, Var};
        loop {
            let passed = &self.ast.source[..self.previous_end as usize];
            if self.previous_end > start && passed.ends_with([';', '}']) {
                return;
            }
            match self.token.kind {
                T::End => return,
                Alias | Const | ConstAssert | Fn | Override | Struct | Var
                    if self.token.span.start > start && self.starts_line() =>
                {
                    return;
                }
                T::LeftBrace => return self.skip_braces(),
                _ => _ = self.bump(),
            }
        }
    }

    /// Skips from a `{` past its `}`.
    fn skip_braces(&mut self) {
        self.bump();
        self.skip_rest_of_block();
    }

    /// Skips past the `}` of the innermost open block, or to a function if that `}` is missing.
    #[cold]
    pub(super) fn skip_rest_of_block(&mut self) {
        let mut depth = 1u32;
        while depth > 0 && !(matches!(self.token.kind, T::Fn | T::Struct) && self.starts_line()) {
            match self.bump().kind {
                T::LeftBrace => depth += 1,
                T::RightBrace => depth -= 1,
                T::End => return,
                _ => {}
            }
        }
    }
}

fn invalid_character(span: Span, text: &str) -> Diagnostic {
    let character = text.chars().next().unwrap_or_default();
    let code = format!("U+{:04X}", u32::from(character));
    let error = match character {
        '\u{FEFF}' => Diagnostic::error(span, "WGSL text cannot contain a byte order mark")
            .with_help(format!("remove the {code} character when decoding the file")),
        '\0' => Diagnostic::error(span, "WGSL text cannot contain a null character"),
        '!'..='~' => Diagnostic::error(span, format!("unexpected character `{character}`")),
        _ => Diagnostic::error(span, format!("unexpected character {code}")),
    };
    match foreign_syntax_help(text) {
        Some(help) => error.with_help(help),
        None => error,
    }
}

/// Advice for a token that means something in other languages, or meant something in drafts of
/// WGSL.
fn foreign_syntax_help(token: &str) -> Option<&'static str> {
    Some(match token {
        "#" => "WGSL has no preprocessor; expand directives before compiling",
        "?" => "for `c ? a : b`, write `select(b, a, c)`",
        "\"" | "'" => "WGSL has no strings",
        "++" | "--" => "`++` and `--` are statements of their own, written after the variable",
        "as" => "to convert a value, call the type, as in `f32(x)`",
        "do" => "write `loop { ... continuing { break if !condition; } }`",
        "fallthrough" => "list several selectors in one clause, as in `case 1, 2:`",
        "mut" => "declare something mutable with `var`",
        "static_assert" => "write `const_assert`",
        _ => return None,
    })
}
