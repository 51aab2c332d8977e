//! From valid IR to SPIR-V.

use crate::ir::Module;
use crate::ir_validate::{Capabilities, validate};
use crate::print::Binary;
use crate::{Error, Features, Options, can_generate, print, raise};

/// Compiles core IR to SPIR-V: validates it, runs [`can_generate`], raises and prints.
pub fn generate(module: Module, options: &Options) -> Result<Vec<u32>, Error> {
    Ok(Shader::new(module)?.raise(options)?.print()?.words)
}

/// A module that is known to be valid, ready to be compiled any number of times.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) module: Module,
}

impl Shader {
    /// Validates core IR, which may have overrides.
    pub fn new(module: Module) -> Result<Self, Error> {
        validate(&module, Capabilities::ALLOW_OVERRIDES)?;
        Ok(Self { module })
    }

    /// The module.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Compiles a copy of the module to SPIR-V.
    pub fn generate(&self, options: &Options) -> Result<Vec<u32>, Error> {
        Ok(self.clone().raise(options)?.print()?.words)
    }

    /// Runs [`can_generate`] and every pass.
    pub fn raise(mut self, options: &Options) -> Result<Raised<'_>, Error> {
        can_generate(&self.module, options)?;
        raise::raise(&mut self.module, options)?;
        Ok(Raised { module: self.module, options })
    }
}

/// A module in the SPIR-V dialect, and the options that it was raised with.
#[derive(Clone, Debug)]
pub struct Raised<'o> {
    pub(crate) module: Module,
    pub(crate) options: &'o Options,
}

impl Raised<'_> {
    /// The module.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Prints the module. With [`Options::validate`] and the `val` feature, it validates the
    /// result.
    pub fn print(&self) -> Result<Binary, Error> {
        let Options { target, features, debug_info, validate, .. } = *self.options;
        let maximal_reconvergence = features.contains(Features::MAXIMAL_RECONVERGENCE);
        let binary = print::print(
            &self.module,
            &print::Options {
                version: target.spirv_version(),
                debug_info,
                maximal_reconvergence,
                validate,
            },
        )?;
        #[cfg(feature = "val")]
        if validate {
            crate::val::validate(&binary.words, &validator_options(self.options))
                .map_err(Error::InvalidOutput)?;
        }
        Ok(binary)
    }
}

/// The validator's options for the device that `options` describe.
#[cfg(feature = "val")]
fn validator_options(options: &Options) -> crate::val::Options {
    let environment =
        options.target.name().parse().expect("each target is named as its environment is");
    let mut validator = crate::val::Options::new(environment);
    validator.uniform_buffer_standard_layout =
        options.features.contains(Features::UNIFORM_STANDARD_LAYOUT);
    validator.scalar_block_layout = options.features.contains(Features::SCALAR_BLOCK_LAYOUT);
    validator
}
