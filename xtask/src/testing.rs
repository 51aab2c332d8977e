//! Compiling for a test, where every module has to satisfy every validator.

use anyhow::{Context, Result};
use sinopia::{Features, Options};
use sinopia_fuzz::validator_flags;
use sinopia_harness::khronos::SpirvTools;
use sinopia_harness::vulkan::Device;

/// Compiles WGSL, and checks the output with our validator, the Khronos one and rspirv's parser.
///
/// # Panics
///
/// If any of them refuses.
#[track_caller]
pub fn compile(wgsl: &str, options: &Options) -> Vec<u32> {
    let options = &Options { validate: true, ..options.clone() };
    let words = match sinopia::compile_wgsl(wgsl, options) {
        Ok(output) => output.words,
        Err(error) => panic!("{}", error.render("shader.wgsl", wgsl)),
    };
    sinopia_harness::assert_valid(&words, options.target.name(), &validator_flags(options));
    words
}

/// Compiles WGSL, and fails unless [`validate`] accepts the output.
pub fn try_compile(wgsl: &str, options: &Options) -> Result<Vec<u32>> {
    let words = sinopia::compile_wgsl(wgsl, options)?.words;
    validate(&words, options)?;
    Ok(words)
}

/// Checks output with the Khronos validator. Ours has seen it if [`Options::validate`] is on.
pub fn validate(words: &[u32], options: &Options) -> Result<()> {
    anyhow::ensure!(options.validate, "our own validator was not run");
    let flags = validator_flags(options);
    let validator = SpirvTools::get()?.validator(options.target.name(), &flags)?;
    validator.validate(words).context("spirv-val")
}

/// A device that keeps the promises that the options make about it.
pub fn device_for(options: &Options) -> Result<&'static Device> {
    let robust = Features::ROBUST_BUFFER_ACCESS | Features::ROBUST_IMAGE_ACCESS;
    if options.features.intersects(robust) { Device::get_robust() } else { Device::get() }
}
