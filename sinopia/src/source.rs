//! From WGSL.

use crate::ir::Span;
use crate::wgsl::{self, Diagnostic};
use crate::{Error, Options, Shader};

/// A compiled shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// The SPIR-V, as Vulkan takes it.
    pub words: Vec<u32>,
    /// What is doubtful about the source.
    pub warnings: Vec<Diagnostic>,
}

/// Compiles WGSL to SPIR-V, with every extension allowed. To restrict those, or to name the file
/// in debug information, use [`Shader::from_wgsl`].
pub fn compile_wgsl(source: &str, options: &Options) -> Result<Output, Error> {
    let debug_file = options.debug_info.then(|| "shader.wgsl".to_owned());
    let front = wgsl::Options { debug_file, ..Default::default() };
    let (shader, warnings) = Shader::from_wgsl(source, &front)?;
    Ok(Output { words: shader.raise(options)?.print()?.words, warnings })
}

impl Shader {
    /// Checks WGSL as WebGPU does when it creates a shader module. Any warnings come with it.
    pub fn from_wgsl(
        source: &str,
        options: &wgsl::Options,
    ) -> Result<(Self, Vec<Diagnostic>), Error> {
        let parsed = wgsl::parse(source, options)?;
        Ok((Self { module: parsed.module }, parsed.warnings))
    }
}

impl Error {
    /// The error as diagnostics on the WGSL source. One with no place there has [`Span::NONE`].
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        match self {
            Self::Wgsl(diagnostics) => diagnostics.to_vec(),
            other => vec![Diagnostic::error(other.span().unwrap_or(Span::NONE), other.to_string())],
        }
    }

    /// Formats the error as rustc would, quoting `source` and calling it `path`.
    pub fn render(&self, path: &str, source: &str) -> String {
        match self {
            Self::Wgsl(diagnostics) => diagnostics.render(path, source),
            Self::InvalidIr(errors) => format!("{errors}\n"),
            other => match other.span() {
                Some(span) => Diagnostic::error(span, other.to_string()).render(path, source),
                None => format!("error: {other}\n --> {path}\n"),
            },
        }
    }
}
