//! A WGSL front end for Sinopia's IR.
//!
//! [`parse`] checks a module against every rule that applies at shader creation, and turns it into
//! IR. Overrides stay symbolic, so one parsed module serves every entry point and every set of
//! override values.
//!
//! ```
//! use sinopia_wgsl_front::{Options, parse};
//!
//! let source = "@fragment fn main() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }";
//! let parsed = parse(source, &Options::default()).unwrap();
//! assert_eq!(parsed.module.entry_points().count(), 1);
//!
//! let source = "fn area(radius: f32) -> f32 {\n    return 3.14 * raduis;\n}";
//! let errors = parse(source, &Options::default()).unwrap_err();
//! assert_eq!(errors[0].location(source).line, 2);
//! assert_eq!(errors[0].help.as_deref(), Some("did you mean `radius`?"));
//! eprintln!("{}", errors.render("area.wgsl", source));
//! ```

#![forbid(unsafe_code)]

mod analysis;
mod diagnostic;
mod features;
pub mod limits;
mod resolve;
mod syntax;

use sinopia_ir_core::Module;
pub use sinopia_ir_core::{Location, Span};

use self::diagnostic::Sink;
pub use self::diagnostic::{Diagnostic, Diagnostics, Label, Severity, SourceFile};
pub use self::features::Features;

/// What [`parse`] accepts, and what it keeps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The extensions that a shader may enable, and the language features that it may use. The
    /// default is all of them.
    pub features: Features,
    /// The file name to put in debug information. With one, the module also keeps the names of
    /// locals and a map from spans to lines.
    pub debug_file: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { features: Features::all(), debug_file: None }
    }
}

/// A valid WGSL module.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// Its IR.
    pub module: Module,
    /// Its warnings and notices, in source order.
    pub warnings: Vec<Diagnostic>,
}

/// Checks the text of a WGSL module and turns it into IR.
///
/// # Errors
/// If the module has a shader-creation error, or is beyond one of the [`limits`].
pub fn parse(source: &str, options: &Options) -> Result<Parsed, Diagnostics> {
    let mut sink = Sink::default();
    let module = syntax::parse(source, options.features, &mut sink)
        .and_then(|ast| resolve::resolve(ast, options, &mut sink));
    match module {
        Ok(module) => Ok(Parsed { module, warnings: sink.into_sorted() }),
        Err(_) => Err(Diagnostics::new(sink)),
    }
}
