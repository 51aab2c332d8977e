//! Errors, with the line of IR that shows each.

use std::fmt::{self, Display};
use std::ops::Range;

use sinopia_ir_core::text::{Listing, Site};
use sinopia_ir_core::{Location, Module, Name, SourceMap, Span};

use crate::ErrorKind;

/// How many bytes of a long line are shown on either side of the start of a site.
const CONTEXT: usize = 120;

/// Everything that is wrong with a module: at least one [`Error`].
#[derive(Clone, PartialEq, Eq)]
pub struct Errors {
    errors: Vec<Error>,
    listing: String,
}

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Which rule.
    pub kind: ErrorKind,
    /// Where in the module.
    pub site: Site,
    /// The span that was attached there, or [`Span::NONE`].
    pub span: Span,
    /// The file and place of that span, if the module has a [source](Module::source).
    pub origin: Option<(Name, Location)>,
    function: Option<Name>,
    excerpt: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    line: u32,
    text: String,
    /// The characters of `text` to point at.
    carets: Range<usize>,
}

impl Errors {
    #[cold]
    pub(crate) fn new(module: &Module, found: Vec<(Site, ErrorKind)>) -> Self {
        let sites = found.iter().flat_map(|&(site, _)| [site, fallback(site)]);
        let listing = Listing::new(module, sites);
        let lines = SourceMap::new("", listing.text());
        let errors = found.into_iter().map(|(site, kind)| {
            let (function, span) = describe(module, site);
            let source = module.source.as_ref().filter(|_| span != Span::NONE);
            let origin = source.map(|source| (source.name.clone(), source.locate(span.start)));
            let range = listing.range(site).or_else(|| listing.range(fallback(site)));
            let excerpt = range.map(|range| Excerpt::new(listing.text(), &lines, range));
            Error { kind, site, span, origin, function, excerpt }
        });
        Self { errors: errors.collect(), listing: listing.text().into() }
    }

    /// The text of the whole module, which the errors' line numbers refer to.
    pub fn listing(&self) -> &str {
        &self.listing
    }
}

/// What to show for a site that the text leaves out.
fn fallback(site: Site) -> Site {
    match site {
        Site::Inst(function, _) | Site::Operand(function, ..) | Site::End(function, _) => {
            Site::Function(function)
        }
        declaration => declaration,
    }
}

/// The function that a site is in, and its span.
fn describe(module: &Module, site: Site) -> (Option<Name>, Span) {
    let (function, inst) = match site {
        Site::Override(id) => return (None, module.overrides[id].span),
        Site::Global(id) => return (None, module.globals[id].span),
        Site::Function(id) => return (None, module.functions[id].span),
        Site::Inst(id, inst) | Site::Operand(id, inst, _) => (&module.functions[id], Some(inst)),
        Site::End(id, block) => (&module.functions[id], module.functions[id].body.last(block)),
    };
    let span = inst.map(|inst| function.body.span(inst)).filter(|&span| span != Span::NONE);
    (Some(function.name.clone()), span.unwrap_or(function.span))
}

impl Excerpt {
    fn new(text: &str, lines: &SourceMap, site: Range<usize>) -> Self {
        let before = &text[text.ceil_char_boundary(site.start.saturating_sub(CONTEXT))..site.start];
        let before = before.rsplit('\n').next().unwrap_or_default().trim_start();
        let after = &text[site.start..text.floor_char_boundary(site.start + CONTEXT)];
        let after = after.lines().next().unwrap_or_default();
        let start = before.chars().count();
        let width = after[..site.len().min(after.len())].chars().count();
        let line = lines.locate(site.start as u32).line;
        Self { line, text: [before, after].concat(), carets: start..start + width }
    }
}

impl std::ops::Deref for Errors {
    type Target = [Error];

    fn deref(&self) -> &[Error] {
        &self.errors
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error: {}", self.kind)?;
        match &self.origin {
            Some((file, Location { line, column })) => write!(f, "\n  at {file}:{line}:{column}")?,
            None if self.span == Span::NONE => {}
            None => write!(f, "\n  at bytes {:?} of the source", self.span.range())?,
        }
        let Some(Excerpt { line, text, carets }) = &self.excerpt else { return Ok(()) };
        match &self.function {
            Some(function) => {
                let name = &function[..function.floor_char_boundary(CONTEXT)];
                write!(f, "\n  in `{}`, ", name.escape_debug())?;
            }
            None => f.write_str("\n  on ")?,
        }
        let (lead, carets) = (" ".repeat(carets.start), "^".repeat(carets.len()));
        write!(f, "line {line} of the IR:\n    {text}\n    {lead}{carets}")
    }
}

impl Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, error) in self.errors.iter().enumerate() {
            write!(f, "{}{error}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

/// The errors and then the whole module, which is what a failed `unwrap` should show.
impl fmt::Debug for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}\n\n{}", self.listing)
    }
}

impl std::error::Error for Error {}

impl std::error::Error for Errors {}
