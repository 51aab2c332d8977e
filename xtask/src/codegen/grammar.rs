//! The Khronos grammar files, read into one model.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer};

/// Each extended instruction set: its file, its name in Rust, and the prefix of its own operand
/// kinds.
const SETS: &[(&str, &str, &str)] = &[
    ("glsl.std.450", "Glsl", ""),
    ("opencl.std.100", "OpenCl", ""),
    ("debuginfo", "DebugInfo", ""),
    ("opencl.debuginfo.100", "OpenClDebugInfo", "OpenCl"),
    ("nonsemantic.shader.debuginfo", "ShaderDebugInfo", "Shader"),
    ("nonsemantic.graph.debuginfo", "GraphDebugInfo", ""),
    ("nonsemantic.clspvreflection", "ClspvReflection", ""),
    ("nonsemantic.vkspreflection", "VkspReflection", ""),
    ("nonsemantic.debugprintf", "DebugPrintf", ""),
    ("nonsemantic.debugbreak", "DebugBreak", ""),
    ("spv-amd-gcn-shader", "AmdGcnShader", ""),
    ("spv-amd-shader-ballot", "AmdShaderBallot", ""),
    ("spv-amd-shader-explicit-vertex-parameter", "AmdExplicitVertexParameter", ""),
    ("spv-amd-shader-trinary-minmax", "AmdTrinaryMinMax", ""),
    ("tosa.001000.1", "Tosa", ""),
    ("arm.motion-engine.100", "ArmMotionEngine", ""),
    ("arm.experimental-ml-operations", "ArmExperimentalMl", ""),
];

/// Registered extensions that add no token, so that the grammar never names them.
const TOKENLESS_EXTENSIONS: &[&str] = &[
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_EXT_relaxed_printf_string_address_space",
    "SPV_KHR_non_semantic_info",
    "SPV_VALIDATOR_ignore_type_decl_unique",
];

pub struct Grammar {
    pub instructions: Vec<Instruction>,
    /// The core's operand kinds, then those of the extended sets.
    pub kinds: Vec<Kind>,
    pub sets: Vec<(&'static str, Vec<Instruction>)>,
}

#[derive(Deserialize)]
struct File {
    instructions: Vec<Instruction>,
    #[serde(default)]
    operand_kinds: Vec<Kind>,
}

#[derive(Deserialize)]
pub struct Instruction {
    pub opname: String,
    pub opcode: u32,
    #[serde(default)]
    pub class: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub operands: Vec<Operand>,
    #[serde(flatten)]
    pub requires: Requirements,
}

#[derive(Deserialize)]
pub struct Operand {
    pub kind: String,
    pub quantifier: Option<char>,
    #[serde(default)]
    pub name: String,
}

#[derive(Deserialize)]
pub struct Kind {
    pub category: String,
    pub kind: String,
    #[serde(default)]
    pub enumerants: Vec<Enumerant>,
}

#[derive(Deserialize)]
pub struct Enumerant {
    pub enumerant: String,
    #[serde(deserialize_with = "number_or_text")]
    pub value: u32,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub parameters: Vec<Operand>,
    #[serde(flatten)]
    pub requires: Requirements,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Requirements {
    pub version: Option<String>,
    pub last_version: Option<String>,
    #[serde(default)]
    pub capabilities: Vec<String>,
    #[serde(default)]
    pub extensions: Vec<String>,
}

impl Grammar {
    pub fn load(folder: &Path) -> Result<Self> {
        let core = read(&folder.join("spirv.core.grammar.json"))?;
        let mut grammar = Grammar {
            instructions: core.instructions,
            kinds: core.operand_kinds,
            sets: Vec::new(),
        };
        for instruction in &mut grammar.instructions {
            // What follows the number of an extended instruction is for its set to say.
            if let Some(number) = instruction
                .operands
                .iter()
                .position(|operand| operand.kind == "LiteralExtInstInteger")
            {
                instruction.operands.truncate(number + 1);
            }
        }
        for &(file, name, prefix) in SETS {
            let mut set = read(&folder.join(format!("extinst.{file}.grammar.json")))?;
            for mut kind in set.operand_kinds {
                let renamed = format!("{prefix}{}", kind.kind);
                let operands =
                    set.instructions.iter_mut().flat_map(|instruction| &mut instruction.operands);
                let uses = operands.filter(|operand| operand.kind == kind.kind);
                if uses.map(|operand| operand.kind.clone_from(&renamed)).count() > 0 {
                    kind.kind = renamed;
                    grammar.kinds.push(kind);
                }
            }
            set.instructions.sort_by_key(|instruction| instruction.opcode);
            grammar.sets.push((name, set.instructions));
        }
        Ok(grammar)
    }

    /// Every known extension, sorted by name.
    pub fn extensions(&self) -> BTreeSet<&str> {
        let instructions =
            self.instructions.iter().chain(self.sets.iter().flat_map(|(_, set)| set));
        let enumerants = self.kinds.iter().flat_map(|kind| &kind.enumerants);
        instructions
            .map(|instruction| &instruction.requires)
            .chain(enumerants.map(|enumerant| &enumerant.requires))
            .flat_map(|requires| requires.extensions.iter().map(String::as_str))
            .chain(TOKENLESS_EXTENSIONS.iter().copied())
            .collect()
    }
}

fn read(path: &Path) -> Result<File> {
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_str(&text)
        .with_context(|| format!("{} is not a SPIR-V grammar", path.display()))
}

/// The grammar gives values as numbers, decimal text or hexadecimal text.
fn number_or_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Value {
        Number(u32),
        Text(String),
    }
    match Value::deserialize(deserializer)? {
        Value::Number(value) => Ok(value),
        Value::Text(text) => match text.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => text.parse(),
        }
        .map_err(serde::de::Error::custom),
    }
}
