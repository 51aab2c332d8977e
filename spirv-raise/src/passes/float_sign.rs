//! A workaround that negates floats, and takes their absolute value, through their sign bit.
//!
//! It uses only 32-bit integers, so that the module needs no further device feature.

use sinopia_ir_core::{
    BinaryOp, Builder, Builtin, Inst, Op, OpKind, OpSet, Operands, Scalar, Type, Value,
};

use crate::support::expand;
use crate::support::values::{constant, part, scalar_of};
use crate::{Pass, Workarounds};

/// The pass.
pub const PASS: Pass = Pass::new("float_sign", |module, _| {
    let ops = OpSet::of(&[OpKind::Unary]).union(OpSet::builtins(&[Builtin::Abs]));
    expand(module, ops, "changing signs through their bits", polyfill)
})
.when(|options| options.workarounds.contains(Workarounds::POLYFILL_FLOAT_SIGN));

const SIGN: u32 = 1 << 31;

fn polyfill(b: &mut Builder<'_>, inst: Inst) {
    if b.body.ty(inst).scalar().is_some_and(Scalar::is_float) {
        let result = match b.body.op(inst) {
            Op::Unary(_) => change_sign(b, b.body.operand(inst, 0), BinaryOp::Xor, [0, SIGN]),
            _ => change_sign(b, b.body.operand(inst, 0), BinaryOp::And, [!0, !SIGN]),
        };
        b.replace(inst, result);
    }
}

/// Joins each component with a mask. An `f64` takes both of its words, and the others the last.
fn change_sign(b: &mut Builder<'_>, value: Value, op: BinaryOp, mask: [u32; 2]) -> Value {
    let (ty, scalar) = (b.ty(value), scalar_of(b, value));
    if scalar == Scalar::F64 && ty.is_vector() {
        let components: Operands = (0..ty.width())
            .map(|index| {
                let component = part(b, value, index.into());
                change_sign(b, component, op, mask)
            })
            .collect();
        return b.construct(ty, &components);
    }
    let (value, mask) = match scalar {
        Scalar::F64 => (value, constant(b, mask)),
        _ => (
            b.convert(Scalar::F32, value),
            b.int(Type::vector(Scalar::U32, ty.width()), mask[1].into()),
        ),
    };
    let bits = b.bitcast(b.ty(mask), value);
    let changed = b.binary(op, bits, mask);
    let changed = b.bitcast(b.ty(value), changed);
    b.convert(scalar, changed)
}
