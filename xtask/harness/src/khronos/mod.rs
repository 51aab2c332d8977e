//! The Khronos validator, assembler and disassembler, as references to check against.
//!
//! They run in this process, from the shared library that is installed with `spirv-val`.

mod ffi;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{error, fmt};

use anyhow::{Result, anyhow, bail};

pub use self::ffi::Validator;
use crate::{or_skip, tools};

/// Earlier releases do not know extensions that the compiler emits.
const OLDEST_RELEASE_YEAR: u32 = 2025;

/// The loaded SPIRV-Tools library.
pub struct SpirvTools {
    library: libloading::Library,
}

/// Why the Khronos tools refused their input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// Their message.
    pub message: String,
    /// The instruction that the validator points at, from 0.
    pub instruction: Option<usize>,
}

impl Rejection {
    /// The Vulkan rule that the message names, such as `VUID-StandaloneSpirv-Location-06672`.
    pub fn vuid(&self) -> Option<&str> {
        let start = self.message.find("[VUID-")? + 1;
        self.message[start..].split(']').next()
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message.trim_end())
    }
}

impl error::Error for Rejection {}

impl SpirvTools {
    /// The library, loaded on first use.
    pub fn get() -> Result<&'static Self> {
        static LOADED: OnceLock<Result<SpirvTools>> = OnceLock::new();
        LOADED.get_or_init(Self::load).as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    pub(crate) fn load() -> Result<Self> {
        let paths = tools::candidates("spirv-val").flat_map(|program| library_paths(&program));
        let mut libraries = paths.filter_map(|path| Self::open(&path).ok());
        match libraries.find(|tools| tools.release_year() >= Some(OLDEST_RELEASE_YEAR)) {
            Some(tools) => Ok(tools),
            None => bail!("SPIRV-Tools {OLDEST_RELEASE_YEAR} or later is not installed"),
        }
    }

    fn release_year(&self) -> Option<u32> {
        self.version().trim_start_matches('v').split('.').next()?.parse().ok()
    }

    /// Validates one module for an environment such as `vulkan1.1`, with no other flag.
    pub fn validate(&self, words: &[u32], environment: &str) -> Result<()> {
        Ok(self.validator::<&str>(environment, &[])?.validate(words)?)
    }
}

/// Where the library may be, given where `spirv-val` is. The last is left to the system's search.
fn library_paths(program: &Path) -> [PathBuf; 3] {
    let name = format!("{DLL_PREFIX}SPIRV-Tools-shared{DLL_SUFFIX}");
    let program = program.canonicalize().unwrap_or_else(|_| program.to_owned());
    [program.with_file_name("../lib").join(&name), program.with_file_name(&name), name.into()]
}

/// Panics, showing the module, unless the Khronos validator accepts it under these `spirv-val`
/// flags. Records a skip where the validator is not installed.
#[track_caller]
pub fn assert_valid(words: &[u32], environment: &str, flags: &[&str]) {
    let tools = or_skip!(SpirvTools::get());
    let validator = tools.validator(environment, flags).expect("spirv-val takes these flags");
    if let Err(rejection) = validator.validate(words) {
        let text = tools.disassemble(words, false).unwrap_or_default();
        panic!("{text}\nspirv-val refuses the module above for {environment}:\n{rejection}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = r#"
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main"
        OpExecutionMode %main OriginLowerLeft
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %main = OpFunction %void None %signature
        %entry = OpLabel
        OpReturn
        OpFunctionEnd"#;

    #[test]
    fn a_rejection_names_its_rule_and_instruction() {
        let tools = or_skip!(SpirvTools::get());
        let words = tools.assemble(MODULE, "spv1.0").unwrap();
        tools.validate(&words, "spv1.0").unwrap();
        let validator = tools.validator::<&str>("vulkan1.0", &[]).unwrap();
        let rejection = validator.validate(&words).unwrap_err();
        assert_eq!(rejection.vuid(), Some("VUID-StandaloneSpirv-OriginLowerLeft-04653"));
        assert_eq!(rejection.instruction, Some(3));
    }

    #[test]
    fn flags_reach_the_validator() {
        let tools = or_skip!(SpirvTools::get());
        let words = tools.assemble(MODULE, "spv1.0").unwrap();
        let strict = tools.validator("spv1.0", &["--max-id-bound", "2"]).unwrap();
        assert!(strict.validate(&words).is_err());
        assert!(tools.validator("spv1.0", &["--no-such-flag"]).is_err());
    }

    #[test]
    fn disassembly_assembles_to_the_same_words() {
        let tools = or_skip!(SpirvTools::get());
        let words = tools.assemble(MODULE, "spv1.0").unwrap();
        let text = tools.disassemble(&words, false).unwrap();
        assert_eq!(tools.assemble(&text, "spv1.0").unwrap(), words);
    }
}
