//! Shows diagnostics with the source lines that they point at.

use std::ops::Range;
use std::sync::OnceLock;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use sinopia_ir_core::{Location, SourceMap};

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

/// Labels further apart than this get an excerpt each, as the renderer lays out every line between.
const LONGEST_EXCERPT: usize = 1 << 14;

/// A text that diagnostics point into, indexed once for any number of them.
#[derive(Clone, Debug)]
pub struct SourceFile<'a> {
    path: &'a str,
    text: &'a str,
    lines: OnceLock<SourceMap>,
}

impl Diagnostic {
    /// Formats the diagnostic as rustc would, quoting `source` and calling it `path`. For several
    /// in one text, a [`SourceFile`] is quicker.
    pub fn render(&self, path: &str, source: &str) -> String {
        SourceFile::new(path, source).render(self)
    }

    /// Like [`render`](Self::render), with ANSI colours for a terminal.
    pub fn render_colored(&self, path: &str, source: &str) -> String {
        SourceFile::new(path, source).render_colored(self)
    }
}

impl Diagnostics {
    /// Formats every diagnostic as [`Diagnostic::render`] does, with blank lines between.
    pub fn render(&self, path: &str, source: &str) -> String {
        let file = SourceFile::new(path, source);
        self.iter().map(|each| file.render(each)).collect::<Vec<_>>().join("\n")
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

impl<'a> SourceFile<'a> {
    /// The file `path`, which holds `text`.
    pub fn new(path: &'a str, text: &'a str) -> Self {
        Self { path, text, lines: OnceLock::new() }
    }

    /// Its lines and columns.
    pub fn lines(&self) -> &SourceMap {
        self.lines.get_or_init(|| SourceMap::new(self.path, self.text))
    }

    /// Formats a diagnostic as rustc would.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        self.render_with(&Renderer::plain(), diagnostic)
    }

    /// Like [`render`](Self::render), with ANSI colours for a terminal.
    pub fn render_colored(&self, diagnostic: &Diagnostic) -> String {
        self.render_with(&Renderer::styled(), diagnostic)
    }

    fn render_with(&self, renderer: &Renderer, diagnostic: &Diagnostic) -> String {
        let Diagnostic { severity, message, span, label, related, notes, help } = diagnostic;
        let mark = |kind, span, label| Mark { kind, range: self.clamp(span), label };
        let mut marks = vec![mark(AnnotationKind::Primary, *span, label.as_deref())];
        marks.extend(
            related.iter().map(|it| mark(AnnotationKind::Context, it.span, Some(&it.message))),
        );
        let level = match severity {
            Severity::Info => Level::INFO,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let title = Group::with_title(level.primary_title(message));
        let placed = match *span {
            Span::NONE => title.element(Origin::path(self.path)),
            _ => self.quote(title, &marks),
        };
        let group = placed
            .elements(notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(help.iter().map(|help| Level::HELP.message(help)));
        renderer.render(&[group]) + "\n"
    }

    /// A span from some other text is clamped, not trusted.
    fn clamp(&self, span: Span) -> Range<usize> {
        let at = |offset: u32| self.text.floor_char_boundary(offset as usize);
        at(span.start)..at(span.end.max(span.start))
    }

    /// The line that holds an offset, without its break.
    fn line_around(&self, at: usize) -> Range<usize> {
        let line = self.lines().line_around(at as u32).range();
        let mut tail = line.end.saturating_sub(3).max(at)..line.end;
        let line_break = tail.find(|&end| line_break_len(&self.text.as_bytes()[end..]).is_some());
        line.start..line_break.unwrap_or(line.end)
    }

    /// Adds the source under `marks`, of which the first is the primary one.
    fn quote<'g>(&'g self, group: Group<'g>, marks: &[Mark<'g>]) -> Group<'g> {
        let ends = marks.iter().flat_map(|mark| [mark.range.start, mark.range.end]);
        let lines = ends.map(|at| self.line_around(at));
        let all = lines.clone().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        match all.filter(|all| all.len() <= LONGEST_EXCERPT) {
            Some(all) if lines.into_iter().all(|line| line.len() <= LONGEST_LINE) => {
                let annotations = marks.iter().map(|mark| mark.within(&all));
                group.element(self.snippet(&all).annotations(annotations))
            }
            _ => marks.iter().fold(group, |group, mark| self.quote_alone(group, mark)),
        }
    }

    /// Adds the first line of one mark. The renderer cuts off the left of a long line, but not the
    /// middle.
    fn quote_alone<'g>(&'g self, group: Group<'g>, mark: &Mark<'g>) -> Group<'g> {
        let at = mark.range.start;
        let mut shown = self.line_around(at);
        if shown.len() > LONGEST_LINE {
            shown.end = shown.end.min(self.text.floor_char_boundary(at + CONTEXT));
        }
        if shown.len() <= LAST_QUOTED_COLUMN {
            return group.element(self.snippet(&shown).annotation(mark.within(&shown)));
        }
        let Location { line, column } = self.lines().locate(at as u32);
        group
            .element(Origin::path(self.path).line(line as usize).char_column(column as usize))
            .elements(mark.label.map(|label| Level::NOTE.message(label)))
    }

    fn snippet(&self, excerpt: &Range<usize>) -> Snippet<'_, Annotation<'_>> {
        Snippet::source(with_plain_line_breaks(&self.text[excerpt.clone()]))
            .line_start(self.lines().locate(excerpt.start as u32).line as usize)
            .path(self.path)
    }
}

/// The text with the same byte offsets, but only line breaks that the renderer knows.
fn with_plain_line_breaks(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some(character) = rest.chars().next() {
        let piece = match line_break_len(rest.as_bytes()) {
            Some(len) => ["\n", "\r\n", " \r\n"][len - 1],
            None => &rest[..character.len_utf8()],
        };
        text += piece;
        rest = &rest[piece.len()..];
    }
    text
}
