//! Checks that a SPIR-V module is valid for Vulkan, OpenGL, OpenCL or the specification alone.
//!
//! ```
//! use sinopia_spirv_val::{Environment, Options, Rule, validate};
//!
//! let words = sinopia_spirv_grammar::assemble(
//!     r#"     OpCapability Shader
//!             OpMemoryModel Logical GLSL450
//!             OpEntryPoint GLCompute %main "main"
//!     %void = OpTypeVoid
//!       %fn = OpTypeFunction %void
//!     %main = OpFunction %void None %fn
//!    %entry = OpLabel
//!             OpReturn
//!             OpFunctionEnd"#,
//! )?;
//! assert!(validate(&words, &Options::default()).is_ok());
//!
//! // Vulkan also wants a workgroup size.
//! let errors = validate(&words, &Options::new(Environment::Vulkan1_3)).unwrap_err();
//! assert_eq!(errors[0].rule, Rule::EntryPoint);
//! assert_eq!(errors[0].vuid.as_deref(), Some("VUID-StandaloneSpirv-None-10685"));
//! assert_eq!(errors[0].instruction, Some(2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The functions keep no state, so any number of threads can call them with the same [`Options`].
//!
//! A module is read twice. `scan` decodes it into a `Context`: one table indexed by id, a summary
//! of each type, the decorations, blocks and calls. `rules` then sends each instruction to the
//! rules of its opcode, and ends with those that span a function or the module. Names, assembly
//! and source lines are looked up only to explain an error.

#![forbid(unsafe_code)]

mod context;
mod environment;
mod error;
mod explain;
mod fault;
mod flags;
mod graph;
mod limits;
mod operations;
mod options;
mod rules;
mod scan;
mod shape;

pub use environment::{Api, Environment, UnknownEnvironment};
pub use error::{Error, Errors, Remedy, Rule, SourceLocation};
pub use flags::{Flag, FlagError};
pub use limits::Limits;
pub use options::{DescriptorLayout, Options};
pub use sinopia_spirv_grammar::Version;

use sinopia_spirv_grammar::{native_order, words_from_bytes};

/// Validates a module's words, in either byte order.
pub fn validate(words: &[u32], options: &Options) -> Result<(), Errors> {
    let words = native_order(words);
    let arena = context::arena_for(&words);
    let mut cx = context::Context::new(&words, options, &arena);
    if scan::scan(&mut cx) {
        rules::check(&cx);
    }
    explain::verdict(&cx)
}

/// Validates the content of a `.spv` file, in either byte order.
pub fn validate_bytes(bytes: &[u8], options: &Options) -> Result<(), Errors> {
    match words_from_bytes(bytes) {
        Ok(words) => validate(&words, options),
        Err(error) => Err(Errors::new(vec![Error::new(Rule::Binary, error.to_string())], false)),
    }
}

/// Validates a module that was built or loaded with `rspirv`.
#[cfg(feature = "rspirv")]
pub fn validate_module(module: &rspirv::dr::Module, options: &Options) -> Result<(), Errors> {
    validate(&rspirv::binary::Assemble::assemble(module), options)
}
