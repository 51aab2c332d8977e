//! naga, doing the same job as our defaults: full validation, bounds checks, loop bounding and
//! workgroup zeroing, with no debug names.

use anyhow::Result;
use naga::back::{pipeline_constants, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use sinopia_harness::corpus::Shader;

/// A module that is ready for the writer.
pub struct Validated(naga::Module, ModuleInfo);

/// WGSL to SPIR-V.
pub fn compile(shader: &Shader) -> Result<Vec<u32>> {
    write(&parse(shader)?, shader)
}

/// The front end and the validator.
pub fn parse(shader: &Shader) -> Result<Validated> {
    let module = naga::front::wgsl::parse_str(&shader.wgsl)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    Ok(Validated(module, info))
}

/// Overrides and the SPIR-V writer.
pub fn write(Validated(module, info): &Validated, shader: &Shader) -> Result<Vec<u32>> {
    let restrict = BoundsCheckPolicy::Restrict;
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::FORCE_POINT_SIZE,
        bounds_check_policies: BoundsCheckPolicies {
            index: restrict,
            buffer: restrict,
            image_load: restrict,
            binding_array: restrict,
        },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
        force_loop_bounding: true,
        ..spv::Options::default()
    };
    if module.overrides.is_empty() {
        return Ok(spv::write_vec(module, info, &options, None)?);
    }
    let constants = shader.constants.clone().into_iter().collect();
    let (module, info) = pipeline_constants::process_overrides(module, info, None, &constants)?;
    Ok(spv::write_vec(&module, &info, &options, None)?)
}
