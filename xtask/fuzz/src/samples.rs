//! Inputs that get far, made from a valid shader, from IR or from a SPIR-V module.

use sinopia::Options;
use sinopia_spirv_grammar::{DisassembleOptions, disassemble_with};

use crate::properties::SEED_BYTES;

/// What a sample is made from.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A valid shader.
    Wgsl(String),
    /// A valid module as IR text.
    Ir(String),
    /// A module, valid or not.
    Spirv(Vec<u32>),
}

impl Origin {
    fn wgsl(&self) -> Option<&str> {
        match self {
            Self::Wgsl(text) => Some(text),
            Self::Ir(_) | Self::Spirv(_) => None,
        }
    }

    fn words(&self) -> Option<Vec<u32>> {
        let options =
            Options { specialization_constants: true, validate: false, ..Options::default() };
        match self {
            Self::Wgsl(text) => Some(sinopia::compile_wgsl(text, &options).ok()?.words),
            Self::Ir(text) => sinopia::generate(text.parse().ok()?, &options).ok(),
            Self::Spirv(words) => Some(words.clone()),
        }
    }
}

pub fn wgsl(origin: &Origin) -> Option<Vec<u8>> {
    Some(origin.wgsl()?.into())
}

pub fn ir_text(origin: &Origin) -> Option<Vec<u8>> {
    if let Origin::Ir(text) = origin {
        return Some(text.clone().into());
    }
    Some(sinopia::wgsl::parse(origin.wgsl()?, &Default::default()).ok()?.module.to_string().into())
}

pub fn ir_module(origin: &Origin) -> Option<Vec<u8>> {
    Some([vec![0; SEED_BYTES], ir_text(origin)?].concat())
}

pub fn spirv_assembly(origin: &Origin) -> Option<Vec<u8>> {
    let options = DisassembleOptions { indent: false, ..Default::default() };
    Some(disassemble_with(&origin.words()?, options).ok()?.into())
}

pub fn spirv_words(origin: &Origin) -> Option<Vec<u8>> {
    Some(origin.words()?.into_iter().flat_map(u32::to_le_bytes).collect())
}
