//! Counting zeros, and bit fields.

use sinopia_ir_core::{Builder, Builtin, Inst, Scalar, Value};

use crate::support::values::{apply, cast, least, scalar_of};

const WIDTH: u32 = 32;

/// The first leading bit of zero is -1, which makes its count 32.
pub fn leading_zeros(b: &mut Builder<'_>, value: Value) -> Value {
    let bits = cast(b, Scalar::U32, value);
    let (last, found) = (b.int(b.ty(bits), 31), apply(b, Builtin::FirstLeadingBit, &[bits]));
    let count = b.sub(last, found);
    cast(b, scalar_of(b, value), count)
}

/// The first trailing bit of zero is the greatest `u32`.
pub fn trailing_zeros(b: &mut Builder<'_>, value: Value) -> Value {
    let bits = cast(b, Scalar::U32, value);
    let (all, found) =
        (b.int(b.ty(bits), WIDTH.into()), apply(b, Builtin::FirstTrailingBit, &[bits]));
    let count = b.min(found, all);
    cast(b, scalar_of(b, value), count)
}

/// Keeps the field that the last two arguments give inside the word.
pub fn clamp_field(b: &mut Builder<'_>, inst: Inst) {
    let [.., offset, count] = b.operands(inst)[..] else { return };
    let width = b.value(WIDTH);
    let offset = least(b, offset, width);
    let room = match b.module.as_index(offset) {
        Some(offset) => b.value(WIDTH - offset),
        None => b.sub(width, offset),
    };
    let count = least(b, count, room);
    if let Some(field) = b.body.operands_mut(inst).last_chunk_mut() {
        *field = [offset, count];
    }
}
