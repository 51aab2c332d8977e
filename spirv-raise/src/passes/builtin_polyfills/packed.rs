//! Four 8-bit integers in one word, the first in its low byte.

use sinopia_ir_core::{BinaryOp, Builder, Scalar, Type, Value};

use super::numeric::reduce;
use crate::support::values::{cast, clamp, constant, scalar_of};

const SHIFTS: [u32; 4] = [0, 8, 16, 24];

/// The low byte of each component.
pub fn pack(b: &mut Builder<'_>, vector: Value) -> Value {
    let bits = cast(b, Scalar::U32, vector);
    let mask = b.int(b.ty(bits), 0xff);
    let bytes = b.and(bits, mask);
    join(b, bytes)
}

/// Each component, clamped to what a byte of its signedness holds.
pub fn pack_clamped(b: &mut Builder<'_>, vector: Value) -> Value {
    if scalar_of(b, vector).is_signed() {
        let clamped = clamp(b, vector, i8::MIN.into(), i8::MAX.into());
        pack(b, clamped)
    } else {
        let greatest = b.int(b.ty(vector), u8::MAX.into());
        let bytes = b.min(vector, greatest);
        join(b, bytes)
    }
}

fn join(b: &mut Builder<'_>, bytes: Value) -> Value {
    let shifts = constant(b, SHIFTS);
    let placed = b.shl(bytes, shifts);
    reduce(b, BinaryOp::Or, placed)
}

/// Moves each byte to the top and then down, so that a signed `ty` extends its sign.
pub fn unpack(b: &mut Builder<'_>, ty: Type, word: Value) -> Value {
    let (words, up) = (b.splat(4, word), constant(b, SHIFTS.map(|shift| 24 - shift)));
    let raised = b.shl(words, up);
    let (raised, down) = (b.bitcast(ty, raised), b.int(b.ty(up), 24));
    b.shr(raised, down)
}

/// The dot product as a `ty`. It is far too small to overflow.
pub fn dot(b: &mut Builder<'_>, ty: Type, words: [Value; 2]) -> Value {
    let vector = Type::vector(ty.scalar().expect("a dot product is a scalar"), 4);
    let [left, right] = words.map(|word| unpack(b, vector, word));
    let products = b.mul(left, right);
    reduce(b, BinaryOp::Add, products)
}
