//! Collects diagnostics while a module is processed.

use super::{Diagnostic, Severity};
use crate::Span;
use crate::limits::{MAX_DIAGNOSTICS, MAX_MESSAGE_BYTES};

/// The failure of a step whose error is already in the [`Sink`]. It has no size, so results stay
/// small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reported;

pub(crate) type Result<T = ()> = std::result::Result<T, Reported>;

#[derive(Default)]
pub(crate) struct Sink {
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    has_given_up: bool,
}

impl Sink {
    /// Records an error, a warning or a piece of information.
    #[cold]
    pub fn report(&mut self, mut diagnostic: Diagnostic) -> Reported {
        if self.has_room_for(diagnostic.severity) {
            let Diagnostic { message, label, related, notes, help, .. } = &mut diagnostic;
            let remarks = related.iter_mut().map(|remark| &mut remark.message);
            remarks.chain([message]).chain(label).chain(notes).chain(help).for_each(abridge);
            self.errors += usize::from(diagnostic.severity == Severity::Error);
            self.diagnostics.push(diagnostic);
        }
        Reported
    }

    /// Records that the module is past a limit on its size, after which nothing else is reported.
    #[cold]
    pub fn give_up(&mut self, span: Span, message: &str, limit: usize, unit: &str) -> Reported {
        let note = format!("the limit is {limit} {unit}");
        self.report(Diagnostic::error(span, message).with_note(note));
        self.has_given_up = true;
        Reported
    }

    /// Records an error that has only a message.
    #[cold]
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(span, message))
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether further errors would be dropped, so that there is no point in looking for them.
    pub fn is_full(&self) -> bool {
        self.errors >= MAX_DIAGNOSTICS || self.has_given_up
    }

    /// Whether a diagnostic of this severity would be kept.
    pub fn has_room_for(&self, severity: Severity) -> bool {
        match severity {
            Severity::Error => !self.is_full(),
            _ => self.diagnostics.len() - self.errors < MAX_DIAGNOSTICS,
        }
    }

    /// Everything that was reported, in source order.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        self.diagnostics
    }
}

fn abridge(text: &mut String) {
    const KEPT: usize = MAX_MESSAGE_BYTES / 10;
    if text.len() > MAX_MESSAGE_BYTES {
        let (head, tail) =
            (text.floor_char_boundary(KEPT), text.ceil_char_boundary(text.len() - KEPT));
        *text = [&text[..head], "…", &text[tail..]].concat();
    }
}
