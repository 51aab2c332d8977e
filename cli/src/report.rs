//! What a verb says about one input, as text or as JSON.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use serde::Serialize;

/// How a run ended. That of a batch is the greatest of its inputs'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Accepted = 0,
    Rejected = 1,
    /// Bad usage, or a file that could not be read or written.
    Failed = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One line of JSON per input, on standard output
    Json,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    #[default]
    Error,
    Warning,
    Info,
}

/// One finding, as `--format json` prints it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// In characters, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    /// From 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instruction: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vuid: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// Everything that is said about one input.
#[derive(Clone, Debug)]
pub struct Report {
    pub status: Status,
    /// The findings for `--format json`.
    pub diagnostics: Vec<Diagnostic>,
    /// The findings for people. Colours in it are dropped unless a terminal shows them.
    pub text: String,
}

impl Report {
    pub const ACCEPTED: Self =
        Self { status: Status::Accepted, diagnostics: Vec::new(), text: String::new() };

    /// The input as a whole is refused.
    pub fn rejected(file: &Path, message: impl Display) -> Self {
        Self::error(Status::Rejected, format!("{}: ", name(file)), message)
    }

    /// Bad usage or I/O. The message names the file, if there is one.
    pub fn failed(message: impl Display) -> Self {
        Self::error(Status::Failed, String::new(), message)
    }

    fn error(status: Status, place: String, message: impl Display) -> Self {
        let message = message.to_string();
        let text = format!("error: {place}{message}\n");
        Self { status, diagnostics: vec![Diagnostic { message, ..Diagnostic::default() }], text }
    }

    /// Prints the text form, and gives the status.
    pub fn finish(self) -> Status {
        if !self.text.is_empty() {
            // With standard error gone, the status is the only way left to say anything.
            let _ = writeln!(anstream::stderr().lock(), "{}", self.text.trim_end());
        }
        self.status
    }

    /// Prints the report in the given form. Fails only if standard output cannot be written.
    pub fn print(self, file: &Path, format: Format) -> io::Result<Status> {
        #[derive(Serialize)]
        struct Line<'a> {
            file: &'a str,
            ok: bool,
            diagnostics: &'a [Diagnostic],
        }
        if format == Format::Text {
            return Ok(self.finish());
        }
        let (file, ok) = (&file.to_string_lossy(), self.status == Status::Accepted);
        let mut line = serde_json::to_vec(&Line { file, ok, diagnostics: &self.diagnostics })?;
        line.push(b'\n');
        io::stdout().write_all(&line)?;
        Ok(self.status)
    }
}

/// What messages call an input.
pub fn name(file: &Path) -> String {
    if crate::input::is_standard_stream(file) {
        "<stdin>".to_owned()
    } else {
        file.display().to_string()
    }
}
