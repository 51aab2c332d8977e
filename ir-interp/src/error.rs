//! Why a dispatch did not finish.

use sinopia_ir_core::eval::{DeferredError, EvalError};
use sinopia_ir_core::{BindingPoint, Name, Span};

use crate::limits::{MAX_INVOCATIONS, MAX_MEMORY};

/// Why a dispatch did not finish. Buffers keep what was written to them until then.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No compute entry point has the name that was asked for.
    #[error("there is no compute entry point named `{0}`")]
    NoSuchEntryPoint(Name),
    /// No entry point was named, and the module has this many for compute.
    #[error("the module has {0} compute entry points, and none was chosen by name")]
    AmbiguousEntryPoint(usize),
    /// A value was given for an override that the module lacks.
    #[error("there is no override named `{0}`")]
    NoSuchOverride(Name),
    /// An override-expression has no value.
    #[error(transparent)]
    Override(#[from] DeferredError),
    /// The shader uses a buffer that was not given.
    #[error("no buffer was given for `{name}` at {binding}")]
    Unbound {
        /// The variable.
        name: Name,
        /// Its slot.
        binding: BindingPoint,
    },
    /// A buffer, or the immediate data, is smaller than its variable.
    #[error("`{name}` needs {needed} bytes, but was given {given}")]
    TooSmall {
        /// The variable.
        name: Name,
        /// Its least size.
        needed: u64,
        /// The size of the data.
        given: u64,
    },
    /// The shader wrote to a buffer that was given as an input.
    #[error("the shader writes to a buffer that was given as an input")]
    ReadOnly,
    /// A device address lies in none of the buffers that were given.
    #[error("no buffer holds the address {0:#x}")]
    BadAddress(u64),
    /// An index was out of bounds, and the dispatch was [strict](crate::Dispatch::strict_bounds).
    #[error("in `{function}`: {error}")]
    OutOfBounds {
        /// The function that did it.
        function: Name,
        /// Where.
        span: Span,
        /// The index and the length.
        error: EvalError,
    },
    /// Some invocations of a workgroup reached a barrier that others did not.
    #[error("in `{function}`: not every invocation of the workgroup reaches this barrier")]
    DivergentBarrier {
        /// The function with the barrier.
        function: Name,
        /// Where.
        span: Span,
    },
    /// The shader needs something that the interpreter lacks.
    #[error("the interpreter does not support {0}")]
    Unsupported(String),
    /// The shader reached an `unreachable`.
    #[error("`{0}` reached code that is marked as unreachable")]
    Unreachable(Name),
    /// The module is not valid.
    #[error("the module is not valid IR")]
    Invalid,
    /// The shader ran for longer than it was allowed to.
    #[error("the shader did not finish within its limit of steps")]
    TooManySteps,
    /// The shader needs more than [`MAX_MEMORY`].
    #[error("a workgroup needs more than {MAX_MEMORY} bytes")]
    TooMuchMemory,
    /// A workgroup is empty, or larger than [`MAX_INVOCATIONS`].
    #[error("a workgroup must have from 1 to {MAX_INVOCATIONS} invocations")]
    WorkgroupSize,
}

/// At run time, only operands of the wrong type make evaluation fail.
impl From<EvalError> for Error {
    fn from(_: EvalError) -> Self {
        Self::Invalid
    }
}
