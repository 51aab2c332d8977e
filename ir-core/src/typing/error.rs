//! Why an instruction's types do not fit.

use crate::Op;

/// Why an operation does not take its operands, or does not yield its type. Types are given as
/// WGSL spells them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TypingError {
    /// Too many or too few operands.
    #[error("the number of operands should be {expected}, but is {found}")]
    OperandCount {
        /// The nearest number that would do.
        expected: usize,
        /// How many there are.
        found: usize,
    },
    /// An operand of the wrong type.
    #[error("expected {expected}, but found {found}")]
    Operand {
        /// Which operand, from 0.
        index: usize,
        /// What it should be.
        expected: String,
        /// What it is.
        found: String,
    },
    /// A result of the wrong type.
    #[error("the result should be {expected}, but is {found}")]
    Result {
        /// What it should be.
        expected: String,
        /// What it is.
        found: String,
    },
    /// An operator or a built-in function with no overload for its operands.
    #[error("no `{op}` takes ({operands}); the nearest is {nearest}")]
    NoOverload {
        /// The operation.
        op: Op,
        /// The types of the operands.
        operands: String,
        /// The overload that is most like them.
        nearest: String,
    },
    /// A call of a function that the module does not have.
    #[error("the function was removed, or belongs to another module")]
    UnknownCallee,
}

impl TypingError {
    /// The operand at fault, if one is.
    pub fn operand(&self) -> Option<usize> {
        if let Self::Operand { index, .. } = self { Some(*index) } else { None }
    }
}
