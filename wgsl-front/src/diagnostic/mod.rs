//! Errors and warnings, as data.

mod render;
mod sink;
mod suggest;

use std::fmt;

pub use render::SourceFile;
pub(crate) use sink::{Reported, Result, Sink};
use sinopia_ir_core::{Location, SourceMap};
pub(crate) use suggest::{closest, one_of};

use crate::Span;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Worth knowing.
    Info,
    /// Probably a mistake, but the shader is valid.
    Warning,
    /// The shader is invalid.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// A remark on a stretch of source text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The text that the remark is about.
    pub span: Span,
    /// The remark.
    pub message: String,
}

/// One thing that is wrong with a shader, or doubtful about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{severity}: {message}")]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it makes the shader invalid.
    pub severity: Severity,
    /// What is wrong, in one line.
    pub message: String,
    /// Where it is wrong.
    pub span: Span,
    /// A few words to show under [`span`](Self::span).
    pub label: Option<String>,
    /// Other places that bear on it, in the order to read them.
    pub related: Vec<Label>,
    /// Background, such as the rule that was broken.
    pub notes: Vec<String>,
    /// How to mend it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// A diagnostic with only a message and a place.
    #[cold]
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        let (related, notes) = (Vec::new(), Vec::new());
        Self { severity, message, span, label: None, related, notes, help: None }
    }

    /// An error with only a message and a place.
    #[cold]
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    /// A warning with only a message and a place.
    #[cold]
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    /// Sets the words shown under the main span.
    #[must_use]
    pub fn with_label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    /// Adds a remark on another place.
    #[must_use]
    pub fn with_related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push(Label { span, message: message.into() });
        self
    }

    /// Adds a note.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Sets the advice on how to mend it.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers whichever of `candidates` looks like a misspelling of `name`, if any does.
    #[must_use]
    pub(crate) fn with_suggestion(
        self,
        name: &str,
        candidates: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        match closest(name, candidates) {
            Some(candidate) => self.with_help(format!("did you mean `{}`?", candidate.as_ref())),
            None => self,
        }
    }

    /// The line and column at which [`span`](Self::span) starts in `source`.
    pub fn location(&self, source: &str) -> Location {
        SourceMap::new("", source).locate(self.span.start)
    }
}

/// Why a shader was rejected: at least one error, and any warnings, in source order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub(crate) fn new(sink: Sink) -> Self {
        debug_assert!(sink.has_errors(), "a step failed without saying why");
        Self(sink.into_sorted())
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

/// One line for each diagnostic. [`Diagnostics::render`] shows the source as well.
impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Diagnostics {}
