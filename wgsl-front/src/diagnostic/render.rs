//! Shows diagnostics with the source lines that they point at.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Diagnostics, Severity};
use crate::Span;
use crate::syntax::line_break_len;

/// A longer line, as in minified text, is shown only around each label.
const LONGEST_LINE: usize = 400;

/// How many bytes of such a line are shown after a label's start.
const CONTEXT: usize = 40;

/// A label further right than this gets its position but no excerpt, which would be slow to lay
/// out.
const LAST_QUOTED_COLUMN: usize = 1 << 14;

impl Diagnostic {
    /// Formats the diagnostic as rustc would, quoting `source` and calling it `path`.
    pub fn render(&self, path: &str, source: &str) -> String {
        self.render_with(&Renderer::plain(), path, &Text::new(source))
    }

    /// Like [`render`](Self::render), with ANSI colours for a terminal.
    pub fn render_colored(&self, path: &str, source: &str) -> String {
        self.render_with(&Renderer::styled(), path, &Text::new(source))
    }

    fn render_with(&self, renderer: &Renderer, path: &str, text: &Text) -> String {
        let mark = |kind, span, label| Mark { kind, range: text.clamp(span), label };
        let mut marks = vec![mark(AnnotationKind::Primary, self.span, self.label.as_deref())];
        marks.extend(
            self.related
                .iter()
                .map(|label| mark(AnnotationKind::Context, label.span, Some(&label.message))),
        );
        let level = match self.severity {
            Severity::Info => Level::INFO,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let group = text
            .quote(Group::with_title(level.primary_title(&self.message)), path, &marks)
            .elements(self.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        renderer.render(&[group]) + "\n"
    }
}

impl Diagnostics {
    /// Formats every diagnostic as [`Diagnostic::render`] does, with blank lines between.
    pub fn render(&self, path: &str, source: &str) -> String {
        let (renderer, text) = (Renderer::plain(), Text::new(source));
        let rendered = self.iter().map(|each| each.render_with(&renderer, path, &text));
        rendered.collect::<Vec<_>>().join("\n")
    }
}

/// A label, ready to be placed in an excerpt.
struct Mark<'a> {
    kind: AnnotationKind,
    range: Range<usize>,
    label: Option<&'a str>,
}

impl<'a> Mark<'a> {
    fn within(&self, excerpt: &Range<usize>) -> Annotation<'a> {
        let end = self.range.end.min(excerpt.end);
        self.kind.span(self.range.start - excerpt.start..end - excerpt.start).label(self.label)
    }
}

/// The source with the same byte offsets, but only line breaks that the renderer knows.
struct Text(String);

impl Text {
    fn new(source: &str) -> Self {
        let mut text = String::with_capacity(source.len());
        let mut rest = source;
        while let Some(at) = rest.bytes().position(|byte| matches!(byte, 0x0B..=0x0D | 0xC2 | 0xE2))
        {
            let (len, replacement) = match line_break_len(&rest.as_bytes()[at..]) {
                Some(len) => (len, ["\n", "\r\n", " \r\n"][len - 1]),
                None => (
                    rest.ceil_char_boundary(at + 1) - at,
                    &rest[at..rest.ceil_char_boundary(at + 1)],
                ),
            };
            text.extend([&rest[..at], replacement]);
            rest = &rest[at + len..];
        }
        Self(text + rest)
    }

    /// A span from some other text is clamped, not trusted.
    fn clamp(&self, span: Span) -> Range<usize> {
        let at = |offset: u32| self.0.floor_char_boundary(offset as usize);
        at(span.start)..at(span.end.max(span.start))
    }

    /// The whole lines that `range` touches.
    fn lines_around(&self, range: &Range<usize>) -> Range<usize> {
        let start = self.0[..range.start].rfind('\n').map_or(0, |at| at + 1);
        start..self.0[range.end..].find(['\r', '\n']).map_or(self.0.len(), |len| range.end + len)
    }

    fn line_number(&self, offset: usize) -> usize {
        self.0[..offset].bytes().filter(|&byte| byte == b'\n').count() + 1
    }

    /// Adds the source under `marks`, of which the first is the primary one.
    fn quote<'a>(&'a self, group: Group<'a>, path: &'a str, marks: &[Mark<'a>]) -> Group<'a> {
        let ranges = marks.iter().map(|mark| mark.range.clone());
        let all = ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        let lines = self.lines_around(&all);
        let is_short = |at: usize| self.lines_around(&(at..at)).len() <= LONGEST_LINE;
        if marks.iter().all(|mark| is_short(mark.range.start) && is_short(mark.range.end)) {
            let annotations = marks.iter().map(|mark| mark.within(&lines));
            return group.element(self.snippet(&lines).path(path).annotations(annotations));
        }
        marks.iter().fold(group, |group, mark| self.quote_alone(group, path, mark))
    }

    /// Adds one mark on a long line. The renderer cuts off the left of it, but not the middle.
    fn quote_alone<'a>(&'a self, group: Group<'a>, path: &'a str, mark: &Mark<'a>) -> Group<'a> {
        let at = mark.range.start;
        let line = self.lines_around(&(at..at));
        let shown = line.start..self.0.floor_char_boundary(at + CONTEXT).min(line.end);
        if shown.len() <= LAST_QUOTED_COLUMN {
            return group.element(self.snippet(&shown).path(path).annotation(mark.within(&shown)));
        }
        let column = self.0[line.start..at].chars().count() + 1;
        group
            .element(Origin::path(path).line(self.line_number(at)).char_column(column))
            .elements(mark.label.map(|label| Level::NOTE.message(label)))
    }

    fn snippet(&self, excerpt: &Range<usize>) -> Snippet<'_, Annotation<'_>> {
        Snippet::source(&self.0[excerpt.clone()]).line_start(self.line_number(excerpt.start))
    }
}
