//! Why a constant expression has no value.

use std::fmt::{self, Display};

use crate::builtin::Role;
use crate::limits::MAX_CONSTANTS;
use crate::{BinaryOp, Builtin, Literal, Name, Scalar};

/// Why an operation on constants has no value, or why a constant is not allowed as an operand.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message shows what its fields mean")]
pub enum EvalError {
    /// The operation needs a running shader, or an operand is deferred or of the wrong type.
    #[error("this cannot be evaluated before the shader runs")]
    NotConstant,
    /// The module is past [`MAX_CONSTANTS`].
    #[error("evaluation would make more than {MAX_CONSTANTS} constants")]
    TooManyConstants,
    /// An override with no default was given no value.
    #[error("the override `{name}` has no default, and was given no value")]
    MissingOverride { name: Name },
    /// A conversion to a type that is too small.
    #[error("{} does not fit in {to}", show(*value))]
    DoesNotFit { value: Literal, to: Scalar },
    /// An operator whose result is too large.
    #[error("{} {} {} overflows {}", show(*left), op.symbol(), show(*right), left.scalar())]
    Overflow { op: BinaryOp, left: Literal, right: Literal },
    /// A function whose result is too large.
    #[error("the result of `{builtin}` overflows {scalar}")]
    ResultOverflow { builtin: Builtin, scalar: Scalar },
    /// Bits that stand for an infinity or a NaN.
    #[error("the bits {:#x} are not a finite {}", value.bits(), value.scalar())]
    NotFinite { value: Literal },
    /// A division or a remainder.
    #[error("the divisor is zero")]
    DivisionByZero,
    /// An argument for which a function is not defined.
    #[error("`{builtin}` needs {needs}, but got {}", show(*value))]
    Domain { builtin: Builtin, needs: &'static str, value: Literal },
    /// A shift by the width of the type, or more.
    #[error("a shift of {scalar} must be by less than {} bits, but this one is by {amount}", scalar.bits())]
    ShiftTooFar { amount: u32, scalar: Scalar },
    /// `clamp` with its bounds the wrong way round.
    #[error("the low bound of `clamp`, {}, is above its high bound, {}", show(*low), show(*high))]
    ClampBounds { low: Literal, high: Literal },
    /// `smoothstep` with no room between its edges.
    #[error("the edges of `smoothstep` must differ, but both are {}", show(*edge))]
    EqualEdges { edge: Literal },
    /// `extractBits` or `insertBits` past the top bit.
    #[error("{count} bits from bit {offset} reach past the {} bits of {scalar}", scalar.bits())]
    BitRange { offset: u32, count: u32, scalar: Scalar },
    /// An index that is negative, or past the end.
    #[error("index {} is out of bounds{}", show(*index), length.map_or(String::new(), |n| format!(" for a length of {n}")))]
    Index { index: Literal, length: Option<u32> },
    /// An argument outside the range that the function allows.
    #[error("`{role}` must be {}, but is {}", bounds(*min, *max), show(*value))]
    ArgumentRange { role: Role, value: Literal, min: Option<i64>, max: Option<i64> },
    /// The offset of a buffer view that does not suit the type.
    #[error("the offset {offset} is not a multiple of the viewed type's alignment, {align}")]
    Misaligned { offset: u32, align: u32 },
    /// The size of a buffer view that does not end with a whole element.
    #[error("the size {size} is not {start} plus a whole number of {stride}-byte elements")]
    PartialElement { size: u32, start: u32, stride: u32 },
    /// A buffer view or a subgroup matrix that reaches past its memory.
    #[error("this needs {needed} bytes, but there are only {available}")]
    TooSmall { needed: u64, available: u64 },
    /// A subgroup matrix in an array of smaller elements.
    #[error("the array's elements, {stride} bytes apart, are smaller than the matrix's {scalar}")]
    NarrowElements { stride: u32, scalar: Scalar },
}

fn show(literal: Literal) -> impl Display {
    fmt::from_fn(move |f| match literal.scalar() {
        Scalar::F16 | Scalar::F32 => write!(f, "{:?}", literal.to_float() as f32),
        Scalar::F64 | Scalar::AbstractFloat => write!(f, "{:?}", literal.to_float()),
        _ => write!(f, "{}", literal.to_int()),
    })
}

fn bounds(min: Option<i64>, max: Option<i64>) -> String {
    match (min, max) {
        (Some(min), Some(max)) => format!("from {min} to {max}"),
        (None, Some(max)) => format!("at most {max}"),
        (min, None) => format!("at least {}", min.unwrap_or(0)),
    }
}
