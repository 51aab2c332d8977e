//! A valid input for each target, made by compiling a shader part of the way.

use sinopia::Options;

use crate::properties::SEED_BYTES;

pub fn wgsl(shader: &str) -> Option<Vec<u8>> {
    Some(shader.into())
}

pub fn ir_text(shader: &str) -> Option<Vec<u8>> {
    Some(sinopia::wgsl::parse(shader, &Default::default()).ok()?.module.to_string().into())
}

pub fn ir_module(shader: &str) -> Option<Vec<u8>> {
    Some([vec![0; SEED_BYTES], ir_text(shader)?].concat())
}

pub fn spirv_assembly(shader: &str) -> Option<Vec<u8>> {
    Some(sinopia_spirv_grammar::disassemble(&compile(shader)?).ok()?.into())
}

pub fn spirv_words(shader: &str) -> Option<Vec<u8>> {
    Some(compile(shader)?.into_iter().flat_map(u32::to_le_bytes).collect())
}

fn compile(shader: &str) -> Option<Vec<u32>> {
    let options = Options { specialization_constants: true, validate: false, ..Options::default() };
    Some(sinopia::compile_wgsl(shader, &options).ok()?.words)
}
