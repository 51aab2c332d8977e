//! Why a module could not be printed.

use sinopia_ir_core::Span;

use crate::limits::Limit;

/// Why a module could not be printed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PrintError {
    /// The module is not valid IR.
    #[error("the printer's input is not valid:\n{0}")]
    Invalid(#[from] sinopia_ir_validate::Errors),
    /// The module holds something that raising would have replaced.
    #[error("SPIR-V has no {what}; raise the module before printing it")]
    NotRaised {
        /// The type or operation.
        what: String,
        /// The instruction that was being printed.
        span: Span,
    },
    /// The module has no entry point, which SPIR-V for Vulkan requires.
    #[error("the module has no entry point")]
    NoEntryPoint,
    /// The output would be past one of SPIR-V's limits.
    #[error("SPIR-V allows at most {} {}", limit.most, limit.what)]
    PastLimit {
        /// The limit.
        limit: Limit,
        /// The instruction that was being printed.
        span: Span,
    },
}

impl PrintError {
    /// The place in the source that the error is about, if it is known.
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::NotRaised { span, .. } | Self::PastLimit { span, .. } => span.known(),
            Self::Invalid(_) | Self::NoEntryPoint => None,
        }
    }
}
