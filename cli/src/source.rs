//! A shader's text, as WGSL or as IR, and diagnostics on it.

use std::path::Path;

use sinopia::ir::{SourceMap, Span, text};
use sinopia::wgsl::{self, Diagnostic, Features, SourceFile};
use sinopia::{Error, Shader};

use crate::input;
use crate::limits::MOST_SHOWN;
use crate::options::flag;
use crate::report::{self, Report, Severity, Status};

const HEADING: &str = "Input";

// How `compile`, `check` and `layout` read their inputs.
#[derive(Debug, clap::Args)]
pub struct SourceFlags {
    /// The inputs' language [default: by the extension .wgsl or .ir, or else by the text]
    #[arg(long, value_enum, help_heading = HEADING)]
    language: Option<Language>,

    /// Allow only these WGSL extensions and language features [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = flag::<Features>('_'))]
    #[arg(hide_possible_values = true, help_heading = HEADING)]
    allow: Option<Vec<Features>>,

    /// Forbid these WGSL extensions and language features
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = flag::<Features>('_'))]
    #[arg(hide_possible_values = true, help_heading = HEADING)]
    deny: Vec<Features>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Language {
    Wgsl,
    Ir,
}

/// One input.
pub struct Source {
    name: String,
    text: String,
    malformed_at: Option<u32>,
    language: Option<Language>,
    allowed: Features,
}

impl SourceFlags {
    pub fn read(&self, path: &Path) -> Result<Source, Report> {
        let input::Text { text, malformed_at } = input::read_text(path)?;
        if input::is_spirv_assembly(&text) {
            return Err(Report::rejected(path, input::ASSEMBLY_ADVICE));
        }
        let by_extension = || clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok();
        let union = |flags: &[Features]| flags.iter().copied().collect::<Features>();
        let allowed = self.allow.as_deref().map_or(Features::all(), union) - union(&self.deny);
        Ok(Source {
            name: report::name(path),
            text,
            malformed_at,
            language: self.language.or_else(by_extension),
            allowed,
        })
    }
}

type Parsed = Result<(Shader, Vec<Diagnostic>), Vec<Diagnostic>>;

impl Source {
    /// Gives the valid shader with any warnings, or else what is wrong with it.
    pub fn parse(&self, debug_info: bool) -> Parsed {
        match self.language {
            Some(Language::Wgsl) => self.parse_wgsl(debug_info),
            Some(Language::Ir) => self.parse_ir(debug_info),
            None => self.parse_wgsl(debug_info).or_else(|errors| match self.parse_ir(debug_info) {
                parsed if declares_ir_name(&self.text) => parsed,
                // Faulty WGSL can be valid IR, as `struct S { a: f16 }` is.
                Ok(parsed) if !self.text.contains(';') && self.text.contains("return") => {
                    Ok(parsed)
                }
                _ => Err(errors),
            }),
        }
    }

    fn parse_wgsl(&self, debug_info: bool) -> Parsed {
        let options = wgsl::Options {
            features: self.allowed,
            debug_file: debug_info.then(|| self.name.clone()),
        };
        Shader::from_wgsl(&self.text, &options).map_err(|error| error.diagnostics())
    }

    fn parse_ir(&self, debug_info: bool) -> Parsed {
        if let Some(at) = self.malformed_at {
            let end = at + char::REPLACEMENT_CHARACTER.len_utf8() as u32;
            return Err(vec![Diagnostic::error(Span::new(at, end), input::MALFORMED)]);
        }
        let parsed = text::parse(&self.text);
        let mut module =
            parsed.map_err(|it| vec![Diagnostic::error(it.span, it.kind.to_string())])?;
        module.source = debug_info.then(|| SourceMap::new(self.name.as_str(), &self.text).into());
        match Shader::new(module) {
            Ok(shader) => Ok((shader, Vec::new())),
            Err(Error::InvalidIr(errors)) => Err(errors
                .iter()
                .map(|it| Diagnostic::error(it.span, it.kind.to_string()))
                .collect()),
            Err(error) => Err(error.diagnostics()),
        }
    }

    /// The input is rejected if any of these is an error.
    pub fn report(&self, diagnostics: &[Diagnostic]) -> Report {
        if diagnostics.is_empty() {
            return Report::ACCEPTED;
        }
        let file = SourceFile::new(&self.name, &self.text);
        let is_rejected = diagnostics.iter().any(|it| it.severity == wgsl::Severity::Error);
        let (shown, more) = diagnostics.split_at(diagnostics.len().min(MOST_SHOWN));
        let mut text: Vec<_> = shown.iter().map(|it| self.render(it, &file)).collect();
        if !more.is_empty() {
            text.push(format!("note: {}: `--format json` has {} more", self.name, more.len()));
        }
        Report {
            status: if is_rejected { Status::Rejected } else { Status::Accepted },
            diagnostics: diagnostics.iter().map(|it| as_data(it, &file)).collect(),
            text: text.join("\n"),
        }
    }

    fn render(&self, diagnostic: &Diagnostic, file: &SourceFile) -> String {
        if diagnostic.span == Span::NONE {
            return format!("{}: {}: {}\n", diagnostic.severity, self.name, diagnostic.message);
        }
        file.render_colored(diagnostic)
    }
}

/// Whether the text has the likes of `%x =` or `$x:`, which WGSL has only in comments.
fn declares_ir_name(text: &str) -> bool {
    let code = text.split(['\n', '\r']).filter_map(|line| line.split("//").next());
    code.flat_map(|line| line.split(['%', '$']).skip(1)).any(|named| {
        let rest = named.trim_start_matches(|c: char| c.is_alphanumeric() || "_.".contains(c));
        rest.len() < named.len() && (rest.starts_with(':') || rest.starts_with(" = "))
    })
}

fn as_data(diagnostic: &Diagnostic, file: &SourceFile) -> report::Diagnostic {
    let place = (diagnostic.span != Span::NONE).then(|| file.lines().locate(diagnostic.span.start));
    let related = diagnostic.related.iter().map(|label| {
        let place = file.lines().locate(label.span.start);
        format!("{}:{}: {}", place.line, place.column, label.message)
    });
    let notes = diagnostic.notes.iter().chain(&diagnostic.help).cloned();
    report::Diagnostic {
        severity: match diagnostic.severity {
            wgsl::Severity::Error => Severity::Error,
            wgsl::Severity::Warning => Severity::Warning,
            wgsl::Severity::Info => Severity::Info,
        },
        message: diagnostic.message.clone(),
        line: place.map(|place| place.line as usize),
        column: place.map(|place| place.column as usize),
        notes: diagnostic.label.iter().cloned().chain(related).chain(notes).collect(),
        ..Default::default()
    }
}
