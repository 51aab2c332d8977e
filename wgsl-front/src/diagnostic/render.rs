//! Shows diagnostics with the source lines that they point at.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::{Diagnostic, Diagnostics, Severity};
use crate::Span;
use crate::syntax::line_break_len;

impl Diagnostic {
    /// Formats the diagnostic as rustc would, quoting `source` and calling it `path`.
    pub fn render(&self, path: &str, source: &str) -> String {
        self.render_with(&Renderer::plain(), path, source)
    }

    /// Like [`render`](Self::render), with ANSI colours for a terminal.
    pub fn render_colored(&self, path: &str, source: &str) -> String {
        self.render_with(&Renderer::styled(), path, source)
    }

    fn render_with(&self, renderer: &Renderer, path: &str, source: &str) -> String {
        let spans = self.related.iter().map(|label| label.span);
        let excerpt = Excerpt::covering(source, self.span, spans);
        let primary = AnnotationKind::Primary.span(excerpt.range(self.span));
        let related = self.related.iter().map(|label| {
            AnnotationKind::Context.span(excerpt.range(label.span)).label(&label.message)
        });
        let snippet = Snippet::source(&excerpt.text)
            .path(path)
            .line_start(excerpt.first_line)
            .annotation(primary.label(self.label.as_deref()))
            .annotations(related);
        let level = match self.severity {
            Severity::Info => Level::INFO,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let group = level
            .primary_title(&self.message)
            .element(snippet)
            .elements(self.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        renderer.render(&[group]) + "\n"
    }
}

impl Diagnostics {
    /// Formats every diagnostic as [`Diagnostic::render`] does, with blank lines between.
    pub fn render(&self, path: &str, source: &str) -> String {
        self.iter().map(|each| each.render(path, source)).collect::<Vec<_>>().join("\n")
    }
}

/// Whole lines of the source, with line breaks that the renderer knows and the same byte offsets.
struct Excerpt {
    text: String,
    start: usize,
    first_line: usize,
}

impl Excerpt {
    fn covering(source: &str, span: Span, others: impl Iterator<Item = Span>) -> Self {
        let (low, high) = others.fold((span.start, span.end), |(low, high), span| {
            (low.min(span.start), high.max(span.end))
        });
        let (mut line_start, mut first_line, mut end) = (0, 1, source.len());
        let mut text = String::new();
        let mut at = 0;
        while at < end {
            match line_break_len(&source.as_bytes()[at..]) {
                None => at += 1,
                Some(_) if at >= high as usize => end = at,
                Some(len) => {
                    if at + len <= low as usize {
                        first_line += 1;
                    } else {
                        text.extend([&source[line_start..at], ["\n", "\r\n", " \r\n"][len - 1]]);
                    }
                    at += len;
                    line_start = at;
                }
            }
        }
        text.push_str(&source[line_start..end]);
        Self { start: end - text.len(), text, first_line }
    }

    /// Where `span` lies in the excerpt. A span from some other text is clamped, not trusted.
    fn range(&self, span: Span) -> Range<usize> {
        let at = |offset: u32| {
            self.text.floor_char_boundary((offset as usize).saturating_sub(self.start))
        };
        at(span.start)..at(span.end.max(span.start))
    }
}
