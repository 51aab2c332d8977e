//! The checks that compile WGSL without running it.

use anyhow::{Context, Result, bail, ensure};
use sinopia::Options;
use sinopia::wgsl::Severity;

use super::sets::Remark;
use crate::corpus::{Shader, Verdict, WgslValidation};
use crate::testing::{try_compile, validate};

/// All entry points compile into one valid module.
pub fn whole_module(case: &Shader, options: &Options) -> Result<Remark> {
    try_compile(&case.wgsl, &Options { overrides: case.constants.clone(), ..options.clone() })?;
    Ok(None)
}

/// Each entry point compiles alone, and all compile together.
pub fn each_entry_point(case: &Shader) -> Result<Remark> {
    let module = sinopia::wgsl::parse(&case.wgsl, &Default::default())?.module;
    let mut options = Options { overrides: case.constants.clone(), ..Options::default() };
    let entry_points = module.functions.values().filter(|function| function.entry_point.is_some());
    let mut choices: Vec<_> =
        entry_points.map(|function| Some(function.name.to_string())).collect();
    if choices.len() != 1 {
        choices.push(None);
    }
    for choice in choices {
        options.entry_point = choice;
        validate(&sinopia::generate(module.clone(), &options)?, &options)?;
    }
    Ok(None)
}

/// The shader is refused when the case says, and otherwise compiles to a valid module.
pub fn verdict(case: &WgslValidation) -> Result<Remark> {
    let parsed = match sinopia::wgsl::parse(&case.wgsl, &Default::default()) {
        Ok(parsed) => parsed,
        Err(errors) if case.expect == Verdict::ShaderError => {
            ensure!(errors.render("case", &case.wgsl).contains("case:"), "the error has no place");
            return Ok(None);
        }
        Err(errors) => return Err(errors).context("refused"),
    };
    ensure!(case.expect != Verdict::ShaderError, "accepted");
    let warns = parsed.warnings.iter().any(|warning| warning.severity == Severity::Warning);
    ensure!(warns || !case.warning, "no warning");
    if case.entry.is_none() {
        return Ok(None);
    }
    let (entry_point, overrides) = (case.entry.clone(), case.constants.clone());
    let options = Options { entry_point, overrides, ..Options::default() };
    match (sinopia::generate(parsed.module, &options), case.expect) {
        (Ok(words), Verdict::Accept) => validate(&words, &options)?,
        (Ok(_), _) => bail!("the pipeline was accepted"),
        (Err(error), Verdict::PipelineError) if !error.is_internal() => {}
        (Err(error), _) => return Err(error).context("the pipeline was refused"),
    }
    Ok(None)
}
