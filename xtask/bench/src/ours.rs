//! Sinopia, with its default options.

use anyhow::Result;
use sinopia::ir::Module;
use sinopia::{Options, val};
use sinopia_harness::corpus::{Constants, Shader};

/// A shader that needs no overrides.
pub fn shader(wgsl: String) -> Shader {
    Shader { wgsl, constants: Constants::new() }
}

/// The defaults, with the shader's overrides.
pub fn options(shader: &Shader) -> Options {
    Options { overrides: shader.constants.clone(), ..Options::default() }
}

/// WGSL to SPIR-V.
pub fn compile(shader: &Shader) -> Result<Vec<u32>> {
    Ok(sinopia::compile_wgsl(&shader.wgsl, &options(shader))?.words)
}

/// WGSL to IR.
pub fn parse(shader: &Shader) -> Result<Module> {
    Ok(sinopia::wgsl::parse(&shader.wgsl, &Default::default())?.module)
}

/// The SPIR-V validator, for Vulkan 1.1.
pub fn validate(words: &[u32]) -> Result<()> {
    Ok(val::validate(words, &val::Options::new(val::Environment::Vulkan1_1))?)
}
