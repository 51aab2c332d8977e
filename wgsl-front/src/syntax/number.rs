//! The values of numeric literals.

/// The value of a numeric literal, in the type that its suffix gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    AbstractInt(i64),
    I32(i32),
    U32(u32),
    AbstractFloat(f64),
    F32(f32),
    /// A value within the range of `f16`, not yet rounded.
    F16(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum NumberError {
    #[error("is not a valid number")]
    Malformed,
    #[error("has a leading zero, which WGSL forbids because it could be mistaken for octal")]
    LeadingZero,
    #[error("is too large for {0}")]
    TooLarge(&'static str),
    #[error("has more precision than {0} can hold")]
    Inexact(&'static str),
}

/// What a floating-point type can represent.
struct FloatFormat {
    name: &'static str,
    largest: f64,
    significant_bits: i64,
    /// The exponent of the smallest subnormal value.
    least_exponent: i64,
}

const ABSTRACT_FLOAT: FloatFormat = FloatFormat {
    name: "an abstract float",
    largest: f64::MAX,
    significant_bits: 53,
    least_exponent: -1074,
};
const F32: FloatFormat = FloatFormat {
    name: "`f32`",
    largest: f32::MAX as f64,
    significant_bits: 24,
    least_exponent: -149,
};
const F16: FloatFormat =
    FloatFormat { name: "`f16`", largest: 65504.0, significant_bits: 11, least_exponent: -24 };

impl Number {
    #[inline]
    pub fn parse(text: &str) -> Result<Self, NumberError> {
        match text.as_bytes() {
            &[digit @ b'0'..=b'9'] => Ok(Self::AbstractInt(i64::from(digit - b'0'))),
            [b'0', b'x' | b'X', ..] => Self::hexadecimal(&text[2..]),
            _ => Self::decimal(text),
        }
    }

    fn decimal(text: &str) -> Result<Self, NumberError> {
        let (body, suffix) = split_suffix(text, b"iufh");
        let is_whole = body.bytes().all(|byte| byte.is_ascii_digit());
        if is_whole && body.len() > 1 && body.starts_with('0') {
            return Err(NumberError::LeadingZero);
        }
        if is_whole && !matches!(suffix, Some(b'f' | b'h')) {
            return Self::integer(body, 10, suffix);
        }
        Self::float(body.parse().map_err(|_| NumberError::Malformed)?, suffix)
    }

    fn hexadecimal(text: &str) -> Result<Self, NumberError> {
        let (significand, exponent, suffix) = match text.split_once(['p', 'P']) {
            Some((significand, rest)) => {
                let (exponent, suffix) = split_suffix(rest, b"fh");
                (significand, parse_exponent(exponent)?, suffix)
            }
            None if text.contains('.') => (text, 0, None),
            None => {
                let (body, suffix) = split_suffix(text, b"iu");
                return Self::integer(body, 16, suffix);
            }
        };
        let value = BinaryFloat::parse(significand, exponent)?;
        let number = Self::float(value.to_f64(), suffix)?;
        let format = float_format(suffix);
        if suffix.is_some() && !value.is_exact_in(format) {
            return Err(NumberError::Inexact(format.name));
        }
        Ok(number)
    }

    fn integer(digits: &str, radix: u32, suffix: Option<u8>) -> Result<Self, NumberError> {
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return Err(NumberError::Malformed);
        }
        let (number, name) = match suffix {
            Some(b'i') => (i32::from_str_radix(digits, radix).map(Self::I32), "`i32`"),
            Some(_) => (u32::from_str_radix(digits, radix).map(Self::U32), "`u32`"),
            None => (i64::from_str_radix(digits, radix).map(Self::AbstractInt), "a 64-bit integer"),
        };
        number.map_err(|_| NumberError::TooLarge(name))
    }

    fn float(value: f64, suffix: Option<u8>) -> Result<Self, NumberError> {
        let format = float_format(suffix);
        match suffix {
            Some(b'i' | b'u') => Err(NumberError::Malformed),
            _ if value > format.largest => Err(NumberError::TooLarge(format.name)),
            Some(b'f') => Ok(Self::F32(value as f32)),
            Some(_) => Ok(Self::F16(value)),
            None => Ok(Self::AbstractFloat(value)),
        }
    }
}

fn float_format(suffix: Option<u8>) -> &'static FloatFormat {
    match suffix {
        Some(b'f') => &F32,
        Some(b'h') => &F16,
        _ => &ABSTRACT_FLOAT,
    }
}

fn split_suffix<'a>(text: &'a str, suffixes: &[u8]) -> (&'a str, Option<u8>) {
    match text.as_bytes().last() {
        Some(last) if suffixes.contains(last) => (&text[..text.len() - 1], Some(*last)),
        _ => (text, None),
    }
}

/// A decimal exponent. One beyond 32 bits is as good as infinite, so it saturates.
fn parse_exponent(text: &str) -> Result<i64, NumberError> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(NumberError::Malformed);
    }
    let magnitude = i64::from(digits.parse::<u32>().unwrap_or(u32::MAX));
    Ok(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// `significand * 2^exponent`. Digits that do not fit set the lowest bit, which keeps both
/// rounding and the test for exactness right.
struct BinaryFloat {
    significand: u64,
    exponent: i64,
}

impl BinaryFloat {
    fn parse(digits: &str, exponent: i64) -> Result<Self, NumberError> {
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        if whole.is_empty() && fraction.is_empty() {
            return Err(NumberError::Malformed);
        }
        let mut value = Self { significand: 0, exponent: exponent - 4 * fraction.len() as i64 };
        for digit in whole.chars().chain(fraction.chars()) {
            let digit = u64::from(digit.to_digit(16).ok_or(NumberError::Malformed)?);
            if value.significand.leading_zeros() >= 4 {
                value.significand = value.significand << 4 | digit;
            } else {
                value.significand |= u64::from(digit != 0);
                value.exponent += 4;
            }
        }
        Ok(value)
    }

    fn to_f64(&self) -> f64 {
        libm::scalbn(self.significand as f64, self.exponent.clamp(-4096, 4096) as i32)
    }

    fn is_exact_in(&self, format: &FloatFormat) -> bool {
        let trailing_zeros = i64::from(self.significand.trailing_zeros());
        let bits = 64 - i64::from(self.significand.leading_zeros()) - trailing_zeros;
        self.significand == 0
            || bits <= format.significant_bits
                && self.exponent + trailing_zeros >= format.least_exponent
    }
}

#[cfg(test)]
mod tests {
    use super::{Number, Number::*, NumberError::*};

    #[test]
    fn valid_literals_have_their_value() {
        for (text, value) in [
            ("0", AbstractInt(0)),
            ("9223372036854775807", AbstractInt(i64::MAX)),
            ("0x1f", AbstractInt(31)),
            ("0X7fffffffi", I32(i32::MAX)),
            ("4294967295u", U32(u32::MAX)),
            ("01.", AbstractFloat(1.0)),
            (".5e1", AbstractFloat(5.0)),
            ("0.e+4f", F32(0.0)),
            ("2h", F16(2.0)),
            ("0x.8", AbstractFloat(0.5)),
            ("0x1.f", AbstractFloat(1.9375)),
            ("0xa.fp+2", AbstractFloat(43.75)),
            ("0x1.fffffep+127f", F32(f32::MAX)),
            ("0x1p-149f", F32(f32::from_bits(1))),
            ("0x1p-1074", AbstractFloat(f64::from_bits(1))),
            ("0x10000000000000000000p-76h", F16(1.0)),
            ("0x0p99999999999f", F32(0.0)),
        ] {
            assert_eq!(Number::parse(text), Ok(value), "{text}");
        }
    }

    #[test]
    fn invalid_literals_say_why() {
        for (text, error) in [
            ("012", LeadingZero),
            ("00f", LeadingZero),
            ("0x", Malformed),
            ("0x.p1", Malformed),
            ("0x1.8h", Malformed),
            ("1e", Malformed),
            ("1.0u", Malformed),
            ("1.0lf", Malformed),
            ("2147483648i", TooLarge("`i32`")),
            ("0x8000000000000000", TooLarge("a 64-bit integer")),
            ("1e39f", TooLarge("`f32`")),
            ("0x1p16h", TooLarge("`f16`")),
            ("1e309", TooLarge("an abstract float")),
            ("0x1.00000001p0f", Inexact("`f32`")),
            ("0x1.00000000000000000001p0f", Inexact("`f32`")),
            ("0x1p-25h", Inexact("`f16`")),
        ] {
            assert_eq!(Number::parse(text), Err(error), "{text}");
        }
    }
}
