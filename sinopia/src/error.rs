//! Why there is no SPIR-V.

use crate::Refusal;
use crate::ir::Span;
use crate::print::PrintError;
use crate::raise::RaiseError;

/// Why a shader could not be compiled, by the phase that found it.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The WGSL is not valid.
    #[cfg(feature = "wgsl")]
    #[error(transparent)]
    Wgsl(#[from] crate::wgsl::Diagnostics),
    /// The IR is not valid.
    #[error(transparent)]
    InvalidIr(#[from] crate::ir_validate::Errors),
    /// The module is valid, but not with these options.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// A pass failed, most often on the values of the overrides.
    #[error(transparent)]
    Raise(#[from] RaiseError),
    /// The output would be past one of SPIR-V's limits.
    #[error(transparent)]
    Print(#[from] PrintError),
    /// The SPIR-V that was generated is not valid.
    #[cfg(feature = "val")]
    #[error("the generated SPIR-V is not valid:\n{0}")]
    InvalidOutput(crate::val::Errors),
}

impl Error {
    /// Whether the fault is the compiler's own, and not that of the shader or the options.
    pub fn is_internal(&self) -> bool {
        match self {
            Self::Raise(error) => matches!(error, RaiseError::InvalidInput { .. }),
            Self::Print(error) => !matches!(error, PrintError::PastLimit { .. }),
            #[cfg(feature = "val")]
            Self::InvalidOutput(_) => true,
            _ => false,
        }
    }

    /// The place in the source that the error is about, if it is known.
    pub fn span(&self) -> Option<Span> {
        match self {
            #[cfg(feature = "wgsl")]
            Self::Wgsl(all) => all
                .iter()
                .find(|each| each.severity == crate::wgsl::Severity::Error)
                .map(|first| first.span),
            Self::Refused(refusal) => refusal.span(),
            Self::Raise(error) => error.span(),
            Self::Print(error) => error.span(),
            _ => None,
        }
    }
}
