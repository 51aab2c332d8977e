//! Ways to state what the front end must accept and reject.

use sinopia_ir_validate::{Capabilities, validate};
use sinopia_wgsl_front::{Diagnostics, Options, Parsed, Severity, parse};

/// Parses a module, and checks that any IR is valid.
#[track_caller]
pub fn compile_with(source: &str, options: &Options) -> Result<Parsed, Diagnostics> {
    let parsed = parse(source, options)?;
    if let Err(errors) = validate(&parsed.module, Capabilities::ALLOW_OVERRIDES) {
        panic!("{source}\ngave invalid IR:\n{errors}");
    }
    Ok(parsed)
}

#[track_caller]
pub fn compile(source: &str) -> Result<Parsed, Diagnostics> {
    compile_with(source, &Options::default())
}

#[track_caller]
pub fn accept(source: &str) -> Parsed {
    compile(source).unwrap_or_else(|errors| panic!("{}", errors.render("test.wgsl", source)))
}

/// Checks that the module has exactly one error, and that its message contains `expected`.
#[track_caller]
pub fn reject(source: &str, expected: &str) {
    let Err(diagnostics) = compile(source) else { panic!("accepted: {source}") };
    let errors: Vec<_> =
        diagnostics.iter().filter(|each| each.severity == Severity::Error).collect();
    assert!(
        matches!(errors[..], [only] if only.message.contains(expected)),
        "wanted one error with \"{expected}\", got:\n{}",
        diagnostics.render("test.wgsl", source),
    );
}

/// Checks a table with one case on each line: a module, and for an invalid one `=>` and part of its
/// error. The text after a `%%` goes in a function.
#[track_caller]
pub fn verdicts(table: &str) {
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (text, error) = line.split_once(" => ").map_or((line, None), |(a, b)| (a, Some(b)));
        let source = match text.split_once("%%") {
            Some((module, body)) => format!("{module} fn test() {{ {body} }}"),
            None => text.to_owned(),
        };
        match error {
            Some(error) => reject(&source, error),
            None => _ = accept(&source),
        }
    }
}

pub fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}
