//! The operations that look at representations: bit fields, packing and `bitcast`.

use super::scalar::wrap;
use super::{EvalError, Mode, Numeric, Result};
use crate::{Builtin, Literal, Scalar, Type};

pub(super) fn call(mode: Mode, builtin: Builtin, ty: Type, args: &[Numeric]) -> Result<Numeric> {
    use Builtin::*;
    use Scalar::{F16, I8, I16, U8, U16};
    let each = |e: &Numeric, f: &dyn Fn(u32) -> u32| {
        Numeric::try_from_fn(ty, |i| {
            Ok(Literal::from_bits(e.scalar(), f(e.lane(i).bits() as u32).into()))
        })
    };
    match (builtin, args) {
        (CountLeadingZeros, [e]) => each(e, &u32::leading_zeros),
        (CountOneBits, [e]) => each(e, &u32::count_ones),
        (CountTrailingZeros, [e]) => each(e, &u32::trailing_zeros),
        (ReverseBits, [e]) => each(e, &u32::reverse_bits),
        (FirstTrailingBit, [e]) => each(e, &|x| if x == 0 { u32::MAX } else { x.trailing_zeros() }),
        (FirstLeadingBit, [e]) => each(e, &|x| {
            let negative = e.scalar().is_signed() && x.cast_signed() < 0;
            (if negative { !x } else { x }).checked_ilog2().unwrap_or(u32::MAX)
        }),
        (ExtractBits, [e, offset, count]) => {
            let (offset, count) = field(mode, e.scalar(), offset.lane(0), count.lane(0))?;
            Numeric::try_from_fn(ty, |i| {
                let bits = e.lane(i).to_int() >> offset & ((1 << count) - 1);
                let negative = e.scalar().is_signed() && count > 0 && bits >> (count - 1) != 0;
                Ok(wrap(e.scalar(), if negative { bits - (1 << count) } else { bits }))
            })
        }
        (InsertBits, [e, new, offset, count]) => {
            let (offset, count) = field(mode, e.scalar(), offset.lane(0), count.lane(0))?;
            let mask = ((1 << count) - 1) << offset;
            Numeric::try_from_fn(ty, |i| {
                Ok(wrap(
                    e.scalar(),
                    e.lane(i).to_int() & !mask | new.lane(i).to_int() << offset & mask,
                ))
            })
        }

        (Dot4I8Packed, [a, b]) => Ok(wrap(Scalar::I32, packed_dot(I8, a, b)).into()),
        (Dot4U8Packed, [a, b]) => Ok(wrap(Scalar::U32, packed_dot(U8, a, b)).into()),
        (Pack2x16float, [e]) => pack(e, |x| mode.convert(x, F16)),
        (Pack2x16snorm, [e]) => pack(e, |x| Ok(quantize(I16, x))),
        (Pack2x16unorm, [e]) => pack(e, |x| Ok(quantize(U16, x))),
        (Pack4x8snorm, [e]) => pack(e, |x| Ok(quantize(I8, x))),
        (Pack4x8unorm, [e]) => pack(e, |x| Ok(quantize(U8, x))),
        (Pack4xI8 | Pack4xU8, [e]) => pack(e, |x| Ok(wrap(U8, x.to_int()))),
        (Pack4xI8Clamp, [e]) => pack(e, |x| Ok(wrap(I8, x.to_int().clamp(-128, 127)))),
        (Pack4xU8Clamp, [e]) => pack(e, |x| Ok(wrap(U8, x.to_int().min(255)))),
        (Unpack2x16float, [e]) => Numeric::try_from_fn(ty, |i| {
            mode.convert(mode.reinterpret(F16, channel(F16, e, i).bits())?, Scalar::F32)
        }),
        (Unpack2x16snorm, [e]) => unpack_normalized(I16, ty, e),
        (Unpack2x16unorm, [e]) => unpack_normalized(U16, ty, e),
        (Unpack4x8snorm, [e]) => unpack_normalized(I8, ty, e),
        (Unpack4x8unorm, [e]) => unpack_normalized(U8, ty, e),
        (Unpack4xI8, [e]) => {
            Numeric::try_from_fn(ty, |i| mode.convert(channel(I8, e, i), Scalar::I32))
        }
        (Unpack4xU8, [e]) => {
            Numeric::try_from_fn(ty, |i| mode.convert(channel(U8, e, i), Scalar::U32))
        }
        _ => Err(EvalError::NotConstant),
    }
}

/// The offset and the width of a bit field, cut to fit in `scalar`.
pub(super) fn field(
    mode: Mode,
    scalar: Scalar,
    offset: Literal,
    count: Literal,
) -> Result<(u32, u32)> {
    let (offset, count, bits) = (offset.bits() as u32, count.bits() as u32, scalar.bits());
    mode.forbid(offset.saturating_add(count) > bits, || EvalError::BitRange {
        offset,
        count,
        scalar,
    })?;
    Ok((offset.min(bits), count.min(bits - offset.min(bits))))
}

pub(super) fn bitcast(mode: Mode, ty: Type, value: &Numeric) -> Result<Numeric> {
    let to = ty.scalar().ok_or(EvalError::NotConstant)?;
    if value.scalar() == Scalar::AbstractInt {
        // A negative number goes by way of `i32`, as it does in browsers.
        return Numeric::try_from_fn(ty, |i| {
            let through = if value.lane(i).to_int() < 0 { Scalar::I32 } else { to };
            mode.reinterpret(to, mode.convert(value.lane(i), through)?.bits())
        });
    }
    let size = value.scalar().bytes().into();
    let mut bytes = value.lanes().flat_map(|lane| lane.bits().to_le_bytes().into_iter().take(size));
    Numeric::try_from_fn(ty, |_| {
        let taken = (0..to.bytes()).zip(&mut bytes);
        mode.reinterpret(to, taken.map(|(index, byte)| u64::from(byte) << (8 * index)).sum())
    })
}

fn channel(scalar: Scalar, packed: &Numeric, index: usize) -> Literal {
    Literal::from_bits(scalar, packed.lane(0).bits().unbounded_shr(index as u32 * scalar.bits()))
}

fn pack(value: &Numeric, channel: impl Fn(Literal) -> Result<Literal>) -> Result<Numeric> {
    let mut packed = 0;
    for (index, lane) in (0..).zip(value.lanes()) {
        let channel = channel(lane)?;
        packed |= channel.bits().unbounded_shl(index * channel.scalar().bits());
    }
    Ok(Literal::from_bits(Scalar::U32, packed).into())
}

fn packed_dot(scalar: Scalar, a: &Numeric, b: &Numeric) -> i128 {
    (0..4).map(|i| channel(scalar, a, i).to_int() * channel(scalar, b, i).to_int()).sum()
}

/// The integer that stands for 1.0 in a normalized channel.
fn unit(scalar: Scalar) -> f64 {
    f64::from((1u32 << (scalar.bits() - u32::from(scalar.is_signed()))) - 1)
}

fn quantize(scalar: Scalar, value: Literal) -> Literal {
    let lowest = if scalar.is_signed() { -1.0 } else { 0.0 };
    Literal::from_float(scalar, (0.5 + unit(scalar) * value.to_float().clamp(lowest, 1.0)).floor())
}

fn unpack_normalized(scalar: Scalar, ty: Type, packed: &Numeric) -> Result<Numeric> {
    Numeric::try_from_fn(ty, |i| {
        let value = channel(scalar, packed, i).to_float() / unit(scalar);
        Ok(Literal::from_float(Scalar::F32, value.max(-1.0)))
    })
}
