//! Why a module could not be raised.

/// Why a module could not be raised.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RaiseError {
    /// A pass was given a module that is invalid, or that holds something it does not accept.
    #[error("the input of `{pass}` is not valid:\n{errors}")]
    InvalidInput {
        /// The name of the pass.
        pass: &'static str,
        /// What is wrong.
        errors: sinopia_ir_validate::Errors,
    },
    /// An external texture is reached other than by loading its variable or through a parameter.
    #[error("`{name}` has an external texture that is not a plain variable or parameter")]
    IndirectExternalTexture {
        /// The name of the global or the function.
        name: sinopia_ir_core::Name,
    },
    /// The depth range cannot lie at its offsets in the push constants.
    #[error("the depth range does not fit the push constants: {0}")]
    DepthRangeLayout(sinopia_ir_core::TypeError),
}
