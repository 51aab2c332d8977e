//! Why a module could not be raised.

use sinopia_ir_core::eval::{DeferredError, EvalError};
use sinopia_ir_core::{BindingPoint, Name, Span, TypeError};

use crate::limits::MAX_GROWTH;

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
        name: Name,
    },
    /// The depth range cannot lie at its offsets in the push constants.
    #[error("the depth range does not fit the push constants: {0}")]
    DepthRangeLayout(TypeError),
    /// [`Options::entry_point`](crate::Options::entry_point) names no entry point.
    #[error(transparent)]
    UnknownEntryPoint(#[from] UnknownEntryPoint),
    /// A value was given for an override that the module does not have.
    #[error("there is no override with the name or id `{}`; {}", key.escape_debug(), choices(available))]
    UnknownOverride {
        /// The name or id given.
        key: String,
        /// The overrides that there are.
        available: Vec<Name>,
    },
    /// An override was given a value both by name and by id.
    #[error("the override `{name}` is given a value twice, by its name and by its id")]
    OverrideGivenTwice {
        /// The override.
        name: Name,
        /// Where it was declared.
        span: Span,
    },
    /// The value given for an override does not fit its type.
    #[error("the value {value:?} does not fit the override `{name}` of type `{ty}`")]
    OverrideOutOfRange {
        /// The override.
        name: Name,
        /// Its type.
        ty: sinopia_ir_core::Scalar,
        /// The value given.
        value: f64,
        /// Where it was declared.
        span: Span,
    },
    /// An expression is an error now that the overrides have values, or an override has none.
    #[error("{error}")]
    Evaluation {
        /// What is wrong.
        error: EvalError,
        /// The expression or the override.
        span: Span,
    },
    /// A length or a size has a value that it cannot have.
    #[error("{what} is {value}, but must be {expected}")]
    BadExtent {
        /// What has the value.
        what: &'static str,
        /// The value.
        value: i128,
        /// What it must be.
        expected: &'static str,
        /// The declaration.
        span: Span,
    },
    /// An array has no layout now that its length is known.
    #[error("{error}")]
    BadType {
        /// What is wrong.
        error: TypeError,
        /// The variable.
        span: Span,
    },
    /// A length or a workgroup size needs an operation that specialization constants do not have.
    #[error(
        "a specialization constant cannot do `{operation}`; give the overrides in this size values"
    )]
    NotSpecializable {
        /// The operation.
        operation: String,
        /// The expression.
        span: Span,
    },
    /// The binding options put two resources that one entry point uses in the same slot.
    #[error("`{first}` and `{second}` would both be bound at {binding}")]
    BindingCollision {
        /// One resource.
        first: Name,
        /// The other.
        second: Name,
        /// The slot.
        binding: BindingPoint,
        /// Where the second was declared.
        span: Span,
    },
    /// The device address of a matrix whose stride is not WGSL's is stored, passed on or cast.
    #[error(
        "this address would lose the stride of its matrix; use the address of the struct around it"
    )]
    MatrixAddressEscapes {
        /// The instruction that uses the address.
        span: Span,
    },
    /// A pass would add more than [`MAX_GROWTH`] instructions.
    #[error("{work} would take more than {MAX_GROWTH} instructions")]
    TooLarge {
        /// What the pass was doing.
        work: &'static str,
    },
}

/// An entry point was asked for that the module does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no entry point named `{}`; {}", name.escape_debug(), choices(available))]
pub struct UnknownEntryPoint {
    /// The name asked for.
    pub name: String,
    /// The entry points that there are.
    pub available: Vec<Name>,
}

impl RaiseError {
    /// The place in the source that the error is about, if it is known.
    pub fn span(&self) -> Option<Span> {
        use RaiseError::*;
        match *self {
            OverrideGivenTwice { span, .. }
            | OverrideOutOfRange { span, .. }
            | Evaluation { span, .. }
            | BadExtent { span, .. }
            | BadType { span, .. }
            | NotSpecializable { span, .. }
            | MatrixAddressEscapes { span }
            | BindingCollision { span, .. } => span.known(),
            _ => None,
        }
    }
}

impl From<DeferredError> for RaiseError {
    fn from(DeferredError { error, span }: DeferredError) -> Self {
        Self::Evaluation { error, span }
    }
}

fn choices(names: &[Name]) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| format!("`{name}`")).collect();
    match names.len() {
        0 => "the module has none".to_owned(),
        1..=SHOWN => format!("the module has {}", shown.join(", ")),
        count => format!("the module has {} and {} more", shown.join(", "), count - SHOWN),
    }
}
