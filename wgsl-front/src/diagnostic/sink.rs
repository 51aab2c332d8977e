//! Collects diagnostics while a module is processed.

use super::{Diagnostic, Severity};
use crate::Span;
use crate::limits::MAX_DIAGNOSTICS;

/// The failure of a step whose error is already in the [`Sink`]. It has no size, so results stay
/// small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reported;

pub(crate) type Result<T = ()> = std::result::Result<T, Reported>;

#[derive(Default)]
pub(crate) struct Sink {
    diagnostics: Vec<Diagnostic>,
    errors: usize,
}

impl Sink {
    /// Records an error, a warning or a piece of information.
    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        let is_error = diagnostic.severity == Severity::Error;
        let of_its_kind = if is_error { self.errors } else { self.diagnostics.len() - self.errors };
        if of_its_kind < MAX_DIAGNOSTICS {
            self.errors += usize::from(is_error);
            self.diagnostics.push(diagnostic);
        }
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
        self.errors >= MAX_DIAGNOSTICS
    }

    /// Everything that was reported, in source order.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        self.diagnostics
    }
}
