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
}
