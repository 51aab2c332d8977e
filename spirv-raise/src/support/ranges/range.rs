//! Closed intervals of integers.

use sinopia_ir_core::{BinaryOp, Scalar};

/// The least and the greatest value that an integer, or any component of a vector, can have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub const fn exactly(value: i64) -> Self {
        Self::new(value, value)
    }

    /// Every value of an integer type. 64-bit types are not tracked.
    #[inline]
    pub fn of_type(scalar: Scalar) -> Option<Self> {
        let between = |low: i32, high: u32| Some(Self::new(low.into(), high.into()));
        match scalar {
            Scalar::U32 => between(0, u32::MAX),
            Scalar::I32 => between(i32::MIN, i32::MAX as u32),
            Scalar::U16 => between(0, u16::MAX.into()),
            Scalar::I16 => between(i16::MIN.into(), i16::MAX as u32),
            Scalar::U8 => between(0, u8::MAX.into()),
            Scalar::I8 => between(i8::MIN.into(), i8::MAX as u32),
            _ => None,
        }
    }

    pub const fn contains(self, value: i64) -> bool {
        self.low <= value && value <= self.high
    }

    pub const fn within(self, outer: Self) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn min(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.min(other.high))
    }

    pub fn max(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.max(other.high))
    }

    /// The exact results of an operator on numbers of `bits` bits, before any wrapping.
    pub fn apply(op: BinaryOp, a: Self, b: Self, bits: u32) -> Option<Self> {
        let counts = Self::new(0, i64::from(bits) - 1);
        let corners = |f: fn(i64, i64) -> i64| {
            let [w, x, y, z] =
                [f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)];
            Self::new(w.min(x).min(y).min(z), w.max(x).max(y).max(z))
        };
        Some(match op {
            BinaryOp::Add => Self::new(a.low + b.low, a.high + b.high),
            BinaryOp::Subtract => Self::new(a.low - b.high, a.high - b.low),
            BinaryOp::Multiply => corners(i64::saturating_mul),
            BinaryOp::Divide if b.low >= 1 => corners(|x, y| x / y),
            BinaryOp::Remainder if b.low >= 1 => {
                Self::new(a.low.max(1 - b.high).min(0), a.high.min(b.high - 1).max(0))
            }
            BinaryOp::ShiftLeft if b.within(counts) => corners(|x, y| x.saturating_mul(1 << y)),
            BinaryOp::ShiftRight if b.within(counts) => corners(|x, y| x >> y),
            BinaryOp::And => Self::new(
                0,
                [a, b].iter().filter(|side| side.low >= 0).map(|side| side.high).min()?,
            ),
            BinaryOp::Or | BinaryOp::Xor if a.low >= 0 && b.low >= 0 => {
                Self::new(0, (a.high.max(b.high) as u64 + 1).next_power_of_two() as i64 - 1)
            }
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_result_lies_in_the_range_of_its_operator() {
        type Exact = fn(i64, i64) -> i64;
        let operators: [(BinaryOp, Exact); 10] = [
            (BinaryOp::Add, |x, y| x + y),
            (BinaryOp::Subtract, |x, y| x - y),
            (BinaryOp::Multiply, |x, y| x * y),
            (BinaryOp::Divide, |x, y| x / y),
            (BinaryOp::Remainder, |x, y| x % y),
            (BinaryOp::ShiftLeft, |x, y| x << y),
            (BinaryOp::ShiftRight, |x, y| x >> y),
            (BinaryOp::And, |x, y| x & y),
            (BinaryOp::Or, |x, y| x | y),
            (BinaryOp::Xor, |x, y| x ^ y),
        ];
        let ranges = || (-5..=5).flat_map(|low| (low..=5).map(move |high| Range::new(low, high)));
        for (op, exact) in operators {
            for (a, b) in ranges().flat_map(|a| ranges().map(move |b| (a, b))) {
                let Some(range) = Range::apply(op, a, b, 4) else { continue };
                for (x, y) in (a.low..=a.high).flat_map(|x| (b.low..=b.high).map(move |y| (x, y))) {
                    assert!(range.contains(exact(x, y)), "{x} {op} {y} is outside {range:?}");
                }
            }
        }
    }
}
