//! Operators and conversions on one scalar.

use std::cmp::Ordering;

use super::{EvalError, Result};
use crate::{BinaryOp, Literal, Scalar, UnaryOp};

/// When an expression is evaluated, which decides what becomes of an overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// As a const-expression or an override-expression. An infinity, a NaN, a division by zero or
    /// an argument out of range is an error.
    Const,
    /// As a running shader, which never fails: integers wrap, division, shifts and conversions are
    /// as WGSL defines them, floats follow IEEE 754, and an index is clamped.
    Runtime,
}

impl Mode {
    /// Fails with `error` in a constant expression if `condition` holds.
    #[inline]
    pub(super) fn forbid(self, condition: bool, error: impl FnOnce() -> EvalError) -> Result<()> {
        if condition && self == Self::Const { Err(error()) } else { Ok(()) }
    }

    /// `left op right`, for two scalars of one type, or a `u32` on the right of a shift.
    pub fn binary(self, op: BinaryOp, left: Literal, right: Literal) -> Result<Literal> {
        use BinaryOp::*;
        let bitwise = |bits| Literal::from_bits(left.scalar(), bits);
        let holds = |test: fn(Ordering) -> bool| compare(left, right).is_some_and(test);
        Ok(match op {
            And | LogicalAnd => bitwise(left.bits() & right.bits()),
            Or | LogicalOr => bitwise(left.bits() | right.bits()),
            Xor => bitwise(left.bits() ^ right.bits()),
            Equal => holds(Ordering::is_eq).into(),
            NotEqual => (!holds(Ordering::is_eq)).into(),
            Less => holds(Ordering::is_lt).into(),
            LessEqual => holds(Ordering::is_le).into(),
            Greater => holds(Ordering::is_gt).into(),
            GreaterEqual => holds(Ordering::is_ge).into(),
            ShiftLeft | ShiftRight => self.shift(op, left, right)?,
            _ if left.scalar().is_float() => self.float_arithmetic(op, left, right)?,
            _ => self.integer_arithmetic(op, left, right)?,
        })
    }

    pub(super) fn add(self, left: Literal, right: Literal) -> Result<Literal> {
        self.binary(BinaryOp::Add, left, right)
    }

    pub(super) fn sub(self, left: Literal, right: Literal) -> Result<Literal> {
        self.binary(BinaryOp::Subtract, left, right)
    }

    pub(super) fn mul(self, left: Literal, right: Literal) -> Result<Literal> {
        self.binary(BinaryOp::Multiply, left, right)
    }

    pub(super) fn div(self, left: Literal, right: Literal) -> Result<Literal> {
        self.binary(BinaryOp::Divide, left, right)
    }

    fn integer_arithmetic(self, op: BinaryOp, left: Literal, right: Literal) -> Result<Literal> {
        let (scalar, a, b) = (left.scalar(), left.to_int(), right.to_int());
        let overflow = || EvalError::Overflow { op, left, right };
        let exact = match op {
            BinaryOp::Add => a.wrapping_add(b),
            BinaryOp::Subtract => a.wrapping_sub(b),
            BinaryOp::Multiply => a.wrapping_mul(b),
            _ => {
                self.forbid(b == 0, || EvalError::DivisionByZero)?;
                let divisor = if b == 0 { 1 } else { b };
                let quotient = a.wrapping_div(divisor);
                self.forbid(!fits(scalar, quotient), overflow)?;
                if op == BinaryOp::Divide { quotient } else { a.wrapping_rem(divisor) }
            }
        };
        // Concrete integers wrap even in a constant expression.
        self.forbid(scalar.is_abstract() && !fits(scalar, exact), overflow)?;
        Ok(wrap(scalar, exact))
    }

    fn float_arithmetic(self, op: BinaryOp, left: Literal, right: Literal) -> Result<Literal> {
        let (a, b) = (left.to_float(), right.to_float());
        // An f64 has over twice the digits of an f32, so rounding twice changes nothing here.
        let exact = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide => {
                self.forbid(b == 0.0, || EvalError::DivisionByZero)?;
                a / b
            }
            // As in browsers, the quotient of two halves may be too large for one.
            _ if left.scalar() == Scalar::F16 => {
                self.float_arithmetic(op, (a as f32).into(), (b as f32).into())?.to_float()
            }
            _ => {
                let whole =
                    Literal::from_float(left.scalar(), self.div(left, right)?.to_float().trunc());
                return self.sub(left, self.mul(right, whole)?);
            }
        };
        self.round(left.scalar(), exact, || EvalError::Overflow { op, left, right })
    }

    /// Rounds the result of an operation. Just past the largest finite value WGSL may round either
    /// way; like browsers, this rounds an `f16` up there, and the other types to the nearest.
    pub(super) fn round(
        self,
        scalar: Scalar,
        exact: f64,
        error: impl FnOnce() -> EvalError,
    ) -> Result<Literal> {
        let rounded = Literal::from_float(scalar, exact);
        let judged =
            if scalar == Scalar::F16 { f64::from(exact as f32) } else { rounded.to_float() };
        self.forbid(!in_finite_range(scalar, judged), error)?;
        Ok(rounded)
    }

    fn shift(self, op: BinaryOp, left: Literal, right: Literal) -> Result<Literal> {
        let (scalar, amount) = (left.scalar(), right.bits() as u32);
        let by = if scalar.is_abstract() {
            amount.min(scalar.bits())
        } else {
            self.check_shift(scalar, amount)?;
            amount % scalar.bits()
        };
        if op == BinaryOp::ShiftRight {
            return Ok(wrap(scalar, left.to_int() >> by));
        }
        let exact = left.to_int() << by;
        self.forbid(!fits(scalar, exact), || EvalError::Overflow { op, left, right })?;
        Ok(wrap(scalar, exact))
    }

    pub(super) fn check_shift(self, scalar: Scalar, amount: u32) -> Result<()> {
        self.forbid(amount >= scalar.bits(), || EvalError::ShiftTooFar { amount, scalar })
    }

    /// The same number as a `to`. A float is truncated and clamped on its way to an integer.
    #[inline]
    pub fn convert(self, value: Literal, to: Scalar) -> Result<Literal> {
        let from = value.scalar();
        let too_large = || EvalError::DoesNotFit { value, to };
        if from == to {
            Ok(value)
        } else if to == Scalar::Bool {
            Ok(value.to_bool().into())
        } else if to.is_float() {
            let number = value.to_float();
            self.forbid(!in_finite_range(to, number), too_large)?;
            let exact = if from.is_float() { None } else { i64::try_from(value.to_int()).ok() };
            Ok(exact
                .map_or_else(|| Literal::from_float(to, number), |int| Literal::from_int(to, int)))
        } else if from.is_float() {
            Ok(wrap(to, saturate(value, to)))
        } else {
            self.forbid(from.is_abstract() && !fits(to, value.to_int()), too_large)?;
            Ok(wrap(to, value.to_int()))
        }
    }

    /// The value with the given bits.
    pub(super) fn reinterpret(self, scalar: Scalar, bits: u64) -> Result<Literal> {
        let value = Literal::from_bits(scalar, bits);
        let special = scalar.is_float() && !value.to_float().is_finite();
        self.forbid(special, || EvalError::NotFinite { value })?;
        Ok(value)
    }
}

/// The most negative integer is its own negation, even in a constant expression.
pub(super) fn unary(op: UnaryOp, value: Literal) -> Literal {
    let (scalar, bits) = (value.scalar(), value.bits());
    let bits = match op {
        UnaryOp::Negate if scalar.is_float() => bits ^ 1 << (scalar.bits() - 1),
        UnaryOp::Negate => bits.wrapping_neg(),
        UnaryOp::Not | UnaryOp::Complement => !bits,
    };
    Literal::from_bits(scalar, bits)
}

pub(super) fn compare(left: Literal, right: Literal) -> Option<Ordering> {
    if left.scalar().is_float() {
        left.to_float().partial_cmp(&right.to_float())
    } else {
        Some(left.to_int().cmp(&right.to_int()))
    }
}

pub(super) fn less(left: Literal, right: Literal) -> bool {
    compare(left, right) == Some(Ordering::Less)
}

pub(super) fn wrap(scalar: Scalar, value: i128) -> Literal {
    Literal::from_bits(scalar, value as u64)
}

fn fits(scalar: Scalar, value: i128) -> bool {
    wrap(scalar, value).to_int() == value
}

/// The digits of a float's significand, its exponent bias, and its largest finite value.
pub(super) fn float_format(scalar: Scalar) -> (u32, i32, f64) {
    match scalar {
        Scalar::F16 => (11, 15, 65504.0),
        Scalar::F32 => (24, 127, f32::MAX.into()),
        _ => (53, 1023, f64::MAX),
    }
}

fn in_finite_range(scalar: Scalar, value: f64) -> bool {
    value.abs() <= float_format(scalar).2
}

/// The integer nearest to the truncated float that both types can hold. A NaN gives zero.
fn saturate(value: Literal, to: Scalar) -> i128 {
    let (low, high) = shared_range(value.scalar(), to);
    value.to_float().clamp(low, high) as i128
}

/// The least and the greatest integer that both types hold, to which a conversion clamps a float.
#[inline]
pub fn shared_range(float: Scalar, integer: Scalar) -> (f64, f64) {
    let (digits, _, greatest) = float_format(float);
    let bits = integer.bits() - u32::from(integer.is_signed());
    let (bound, step) = (1u128 << bits, 1u128 << bits.saturating_sub(digits));
    let low = if integer.is_signed() { -f64::min(bound as f64, greatest) } else { 0.0 };
    (low, f64::min((bound - step) as f64, greatest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bounds_are_exact_in_both_types() {
        assert_eq!(shared_range(Scalar::F32, Scalar::U32), (0.0, 4294967040.0));
        assert_eq!(shared_range(Scalar::F32, Scalar::I32), (-2147483648.0, 2147483520.0));
        assert_eq!(shared_range(Scalar::F16, Scalar::I32), (-65504.0, 65504.0));
        assert_eq!(shared_range(Scalar::F16, Scalar::I16), (-32768.0, 32752.0));
        assert_eq!(shared_range(Scalar::F16, Scalar::U8), (0.0, 255.0));
        assert_eq!(shared_range(Scalar::F64, Scalar::I32), (-2147483648.0, 2147483647.0));
        assert_eq!(shared_range(Scalar::F64, Scalar::U64), (0.0, 18446744073709549568.0));
    }
}
