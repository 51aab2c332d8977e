//! Prints raised IR as SPIR-V words.
//!
//! The printer legalises nothing: each instruction becomes the SPIR-V instruction that does the
//! same. `sinopia-spirv-raise` brings a module into that shape. Only what the entry points reach is
//! printed, with exactly the capabilities and extensions that it needs.
//!
//! ```
//! use sinopia_ir_core::{EntryPoint, Function, Module, Op, Stage, Type};
//!
//! let mut module = Module::new();
//! let entry_point = Some(EntryPoint::new(Stage::Fragment));
//! let main = module.functions.add(Function { entry_point, ..Function::new("main", Type::VOID) });
//! module.edit(main, |b| b.terminate(Op::Return, &[]));
//!
//! let binary = sinopia_spirv_print::print(&module, &Default::default())?;
//! assert_eq!(binary.words[..2], [0x0723_0203, 0x0001_0300]);
//! # Ok::<(), sinopia_spirv_print::PrintError>(())
//! ```

#![forbid(unsafe_code)]

mod constants;
mod control;
mod descriptors;
mod entry_points;
mod error;
mod function;
mod globals;
mod ids;
mod images;
mod instruction;
mod interop;
pub mod limits;
mod opcodes;
mod printer;
mod requirements;
mod section;
mod types;

pub use rspirv::spirv;
use sinopia_ir_core::Module;
use sinopia_ir_validate::{Capabilities, validate};

pub use self::error::PrintError;
pub use self::requirements::Requirements;

/// What the printer's input may hold beyond core IR. Overrides become specialization constants.
pub const ACCEPTS: Capabilities = Capabilities::all();

/// How to print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The major and minor version of SPIR-V, from 1.3 to 1.6.
    pub version: (u8, u8),
    /// Emits names, and lines if the module has a [source](Module::source).
    pub debug_info: bool,
    /// Makes every entry point ask for maximal reconvergence.
    pub maximal_reconvergence: bool,
    /// Validates the module against [`ACCEPTS`] first. On in debug builds.
    pub validate: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            version: (1, 3),
            debug_info: false,
            maximal_reconvergence: false,
            validate: cfg!(debug_assertions),
        }
    }
}

/// A SPIR-V module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binary {
    /// Its words, as Vulkan takes them.
    pub words: Vec<u32>,
    /// The capabilities and extensions that it declares.
    pub requirements: Requirements,
}

impl Binary {
    /// The module in rspirv's data representation.
    pub fn to_rspirv(&self) -> Result<rspirv::dr::Module, rspirv::binary::ParseState> {
        interop::load(&self.words)
    }
}

/// Prints a valid, raised module.
pub fn print(module: &Module, options: &Options) -> Result<Binary, PrintError> {
    if options.validate {
        validate(module, ACCEPTS)?;
    }
    ids::Ids::lend(module, |ids| printer::Printer::new(module, *options, ids).print())
}
