//! Integer and floating-point literals of every width, to and from text.

use std::fmt::{self, Write};

use crate::FPEncoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NumberType {
    Int { width: u32, signed: bool },
    Float { width: u32, encoding: Option<FPEncoding> },
}

impl NumberType {
    pub const U32: Self = Self::Int { width: 32, signed: false };
    pub const I32: Self = Self::Int { width: 32, signed: true };
    pub const F32: Self = Self::Float { width: 32, encoding: None };

    pub fn width(self) -> u32 {
        let (Self::Int { width, .. } | Self::Float { width, .. }) = self;
        width
    }

    /// Appends a literal. Returns `None`, and appends nothing, if no text would give back these
    /// words.
    pub fn write(self, words: &[u32], out: &mut String) -> Option<()> {
        let bits = match *words {
            [low] => u64::from(low),
            [low, high] => u64::from(high) << 32 | u64::from(low),
            _ => return None,
        };
        let width = Some(self.width()).filter(|width| (1..=64).contains(width))?;
        match self {
            Self::Int { signed: true, .. } => {
                let value = sign_extend(bits, width);
                (value as u64 & mask(32 * words.len() as u32) == bits)
                    .then(|| out.push_str(itoa::Buffer::new().format(value)))
            }
            _ if bits > mask(width) => None,
            Self::Int { .. } => {
                out.push_str(itoa::Buffer::new().format(bits));
                Some(())
            }
            Self::Float { encoding, .. } => FloatFormat::of(width, encoding)?.write(bits, out).ok(),
        }
    }

    /// The bits of a literal, extended to 64 as the specification extends narrow values to a word.
    pub fn parse(self, text: &str) -> Option<u64> {
        let width = Some(self.width()).filter(|width| (1..=64).contains(width))?;
        let (negative, digits) = match text.strip_prefix('-') {
            Some(digits) => (true, digits),
            None => (false, text.strip_prefix('+').unwrap_or(text)),
        };
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return None;
        }
        match self {
            Self::Int { signed, .. } => parse_integer(negative, digits, width, signed),
            Self::Float { encoding, .. } => {
                FloatFormat::of(width, encoding)?.parse(negative, digits)
            }
        }
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int { width, signed: true } => write!(f, "{width}-bit signed integer"),
            Self::Int { width, signed: false } => write!(f, "{width}-bit unsigned integer"),
            Self::Float { width, encoding: None } => write!(f, "{width}-bit float"),
            Self::Float { width, encoding: Some(encoding) } => {
                write!(f, "{width}-bit {encoding} float")
            }
        }
    }
}

fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits as i64) << (64 - width) >> (64 - width)
}

fn hex_digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// Integers are written as in C. Hexadecimal gives a bit pattern, so it may set a signed type's
/// sign.
fn parse_integer(negative: bool, text: &str, width: u32, signed: bool) -> Option<u64> {
    let (digits, radix) = hex_digits(text)
        .map_or((text, if text.starts_with('0') { 8 } else { 10 }), |hex| (hex, 16));
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    match (signed, negative) {
        (false, true) => None,
        (false, false) => (magnitude <= mask(width)).then_some(magnitude),
        (true, true) => (magnitude <= 1 << (width - 1)).then_some(magnitude.wrapping_neg()),
        (true, false) => (magnitude <= mask(width) >> u32::from(radix != 16))
            .then(|| sign_extend(magnitude, width) as u64),
    }
}

/// A number as `significand * 2^exponent`.
#[derive(Clone, Copy)]
struct Binary {
    negative: bool,
    significand: u64,
    exponent: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FloatFormat {
    /// A sign, an exponent and a fraction, with subnormals. `reserved` patterns at the top are not
    /// finite.
    Signed { exponent: u32, fraction: u32, reserved: u64 },
    /// Eight bits of exponent alone.
    PowerOfTwo,
    /// Eight bits of two's complement, in units of 1/64.
    Fixed,
}

impl FloatFormat {
    const F32: Self = Self::ieee(8, 23);
    const F64: Self = Self::ieee(11, 52);

    const fn ieee(exponent: u32, fraction: u32) -> Self {
        Self::Signed { exponent, fraction, reserved: 1 << fraction }
    }

    fn of(width: u32, encoding: Option<FPEncoding>) -> Option<Self> {
        Some(match (width, encoding) {
            (16, None) => Self::ieee(5, 10),
            (32, None) => Self::F32,
            (64, None) => Self::F64,
            (16, Some(FPEncoding::BFloat16KHR)) => Self::ieee(8, 7),
            (8, Some(FPEncoding::Float8E5M2EXT)) => Self::ieee(5, 2),
            (8, Some(FPEncoding::Float8E4M3EXT)) => {
                Self::Signed { exponent: 4, fraction: 3, reserved: 1 }
            }
            (6, Some(FPEncoding::Float6E2M3EXT)) => {
                Self::Signed { exponent: 2, fraction: 3, reserved: 0 }
            }
            (6, Some(FPEncoding::Float6E3M2EXT)) => {
                Self::Signed { exponent: 3, fraction: 2, reserved: 0 }
            }
            (4, Some(FPEncoding::Float4E2M1EXT)) => {
                Self::Signed { exponent: 2, fraction: 1, reserved: 0 }
            }
            (8, Some(FPEncoding::Float8UnsignedE8M0EXT)) => Self::PowerOfTwo,
            (8, Some(FPEncoding::MXInt8EXT)) => Self::Fixed,
            _ => return None,
        })
    }

    /// Ordinary 32- and 64-bit values get the shortest decimal that reads back the same. The rest
    /// are hexadecimal, where infinities and NaNs show as the exponent after the largest.
    fn write(self, bits: u64, out: &mut String) -> fmt::Result {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match self {
            Self::F32 if single.is_normal() || single == 0.0 => write!(out, "{single:?}")?,
            Self::F64 if double.is_normal() || double == 0.0 => write!(out, "{double:?}")?,
            _ => return write!(out, "{}", self.decode(bits)),
        }
        out.truncate(out.strip_suffix(".0").unwrap_or(out).len());
        Ok(())
    }

    /// Digits that the format cannot hold are dropped, except that decimals round to 32 or 64 bits
    /// first.
    fn parse(self, negative: bool, digits: &str) -> Option<u64> {
        if let Some(hex) = hex_digits(digits) {
            return self.encode(Binary::parse_hex(negative, hex)?, false);
        }
        let magnitude = match self {
            Self::F64 => digits.parse().ok()?,
            _ => f64::from(digits.parse::<f32>().ok()?),
        };
        self.encode(Binary { negative, ..Self::F64.decode(magnitude.to_bits()) }, true)
    }

    fn decode(self, bits: u64) -> Binary {
        match self {
            Self::Signed { exponent, fraction, .. } => {
                let biased = bits >> fraction & mask(exponent);
                Binary {
                    negative: bits >> (exponent + fraction) != 0,
                    significand: bits & mask(fraction) | u64::from(biased != 0) << fraction,
                    exponent: biased.max(1) as i64
                        - mask(exponent - 1) as i64
                        - i64::from(fraction),
                }
            }
            Self::PowerOfTwo => {
                Binary { negative: false, significand: 1, exponent: bits as i64 - 127 }
            }
            Self::Fixed => Binary {
                negative: bits >= 128,
                significand: (bits as i8).unsigned_abs().into(),
                exponent: -6,
            },
        }
    }

    fn encode(self, value: Binary, finite: bool) -> Option<u64> {
        match self {
            Self::Signed { exponent, fraction, reserved } => {
                let lowest = 1 - mask(exponent - 1) as i64;
                let scale = value.leading_exponent().unwrap_or(lowest).max(lowest);
                let steps =
                    u64::try_from(scale - lowest).ok().filter(|&steps| steps <= mask(exponent))?;
                // A normal number's leading one carries into the exponent field.
                let magnitude = (steps << fraction) + value.in_units(scale - i64::from(fraction));
                let largest = mask(exponent + fraction) - if finite { reserved } else { 0 };
                (magnitude <= largest)
                    .then_some(magnitude | u64::from(value.negative) << (exponent + fraction))
            }
            Self::PowerOfTwo => {
                let biased = u8::try_from(value.leading_exponent()? + 127).ok()?;
                (!value.negative).then_some(biased.into())
            }
            Self::Fixed => {
                let units = value
                    .leading_exponent()
                    .is_none_or(|leading| leading < 2)
                    .then(|| value.in_units(-6) as i64)?;
                i8::try_from(if value.negative { -units } else { units })
                    .ok()
                    .map(|units| u64::from(units as u8))
            }
        }
    }
}

impl Binary {
    /// The power of two of the leading one.
    fn leading_exponent(self) -> Option<i64> {
        self.significand.checked_ilog2().map(|top| self.exponent + i64::from(top))
    }

    /// The magnitude in whole multiples of `2^unit`. It must fit.
    fn in_units(self, unit: i64) -> u64 {
        let distance = u32::try_from((self.exponent - unit).unsigned_abs()).unwrap_or(u32::MAX);
        if self.exponent >= unit {
            self.significand.unbounded_shl(distance)
        } else {
            self.significand.unbounded_shr(distance)
        }
    }

    fn parse_hex(negative: bool, text: &str) -> Option<Binary> {
        let (digits, exponent) = text.split_once(['p', 'P'])?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
        let mut value = Binary { negative, significand: 0, exponent };
        for digit in whole.chars().chain(fraction.chars()) {
            let digit = digit.to_digit(16)?;
            if value.significand >> 60 == 0 {
                value.significand = value.significand << 4 | u64::from(digit);
            } else {
                value.exponent += 4;
            }
        }
        (whole.len() + fraction.len() > 0).then_some(value)
    }
}

impl fmt::Display for Binary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.negative { "-" } else { "" };
        let Some(exponent) = self.leading_exponent() else { return write!(f, "{sign}0x0p+0") };
        let fraction =
            format!(".{:016x}", self.significand << self.significand.leading_zeros() << 1);
        write!(f, "{sign}0x1{}p{exponent:+}", fraction.trim_end_matches(['0', '.']))
    }
}
