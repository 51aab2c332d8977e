//! One number or truth value.

use half::f16;

use crate::Scalar;

/// A scalar value. Two are equal when their bits are, so `0.0` and `-0.0` differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    scalar: Scalar,
    bits: u64,
}

impl Literal {
    /// The value with the given representation. Bits that the type has no room for are dropped, so
    /// integers wrap.
    #[inline]
    pub const fn from_bits(scalar: Scalar, bits: u64) -> Self {
        let kept = if matches!(scalar, Scalar::Bool) { 1 } else { scalar.bits() };
        Self { scalar, bits: bits & (u64::MAX >> (64 - kept)) }
    }

    /// The value of type `scalar` for `value`: rounded if the type is a float, wrapped if it is an
    /// integer.
    #[inline]
    pub fn from_int(scalar: Scalar, value: i64) -> Self {
        match scalar {
            Scalar::Bool => (value != 0).into(),
            Scalar::F32 => (value as f32).into(),
            _ if scalar.is_float() => Self::from_float(scalar, value as f64),
            _ => Self::from_bits(scalar, value as u64),
        }
    }

    /// The value of type `scalar` for `value`: rounded if the type is a float, truncated and
    /// wrapped if it is an integer.
    pub fn from_float(scalar: Scalar, value: f64) -> Self {
        match scalar {
            Scalar::Bool => (value != 0.0).into(),
            Scalar::F16 => f16::from_f32(round_to_odd(value)).into(),
            Scalar::F32 => (value as f32).into(),
            Scalar::F64 | Scalar::AbstractFloat => Self::from_bits(scalar, value.to_bits()),
            _ => Self::from_bits(scalar, value as i128 as u64),
        }
    }

    /// The type.
    pub const fn scalar(self) -> Scalar {
        self.scalar
    }

    /// The representation, with zeros above the type's size.
    pub const fn bits(self) -> u64 {
        self.bits
    }

    /// The value of an integer, or 0 or 1 for a `bool`. A float is truncated.
    #[inline]
    pub fn to_int(self) -> i128 {
        if self.scalar.is_signed() {
            let spare = 64 - self.scalar.bits();
            ((self.bits << spare) as i64 >> spare).into()
        } else if self.scalar.is_float() {
            self.to_float() as i128
        } else {
            self.bits.into()
        }
    }

    /// The exact value of a float. An integer is rounded.
    pub fn to_float(self) -> f64 {
        match self.scalar {
            Scalar::F16 => f16::from_bits(self.bits as u16).to_f64(),
            Scalar::F32 => f32::from_bits(self.bits as u32).into(),
            Scalar::F64 | Scalar::AbstractFloat => f64::from_bits(self.bits),
            _ => self.to_int() as f64,
        }
    }

    /// Whether the value is other than zero.
    #[inline]
    pub fn to_bool(self) -> bool {
        if self.scalar.is_float() { self.to_float() != 0.0 } else { self.bits != 0 }
    }
}

/// Narrows so that rounding the result again, to `f16`, gives what rounding `value` once would.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || !nearest.is_finite() {
        return nearest;
    }
    let overshot = f64::from(nearest).abs() > value.abs();
    f32::from_bits((nearest.to_bits() - u32::from(overshot)) | 1)
}

macro_rules! literal_from {
    ($($ty:ty => $scalar:ident, $bits:expr;)*) => {$(
        impl From<$ty> for Literal {
            #[inline]
            fn from(value: $ty) -> Self {
                Self::from_bits(Scalar::$scalar, $bits(value) as u64)
            }
        }
    )*};
}

literal_from! {
    bool => Bool, u8::from;
    i8 => I8, i64::from;
    u8 => U8, u32::from;
    i16 => I16, i64::from;
    u16 => U16, u32::from;
    i32 => I32, i64::from;
    u32 => U32, u64::from;
    i64 => I64, i64::cast_unsigned;
    u64 => U64, u64::cast_signed;
    f16 => F16, f16::to_bits;
    f32 => F32, f32::to_bits;
    f64 => F64, f64::to_bits;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_keep_their_sign_and_wrap() {
        assert_eq!(Literal::from(-3i8).to_int(), -3);
        assert_eq!(Literal::from(u64::MAX).to_int(), u64::MAX.into());
        assert_eq!(Literal::from_int(Scalar::U16, -1), Literal::from(u16::MAX));
    }

    #[test]
    fn a_half_is_rounded_once() {
        let just_above_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
        assert_eq!(
            Literal::from_float(Scalar::F16, just_above_a_tie).to_float(),
            1.0 + 2f64.powi(-10)
        );
    }
}
