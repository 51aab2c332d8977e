//! Writes the built-in functions that SPIR-V lacks, or defines for fewer arguments than WGSL does,
//! in terms of those that it has. The result is still core IR.
//!
//! After it, every `clamp` and `smoothstep` has its bounds in order, and every bit field lies
//! inside its word. Later passes keep to that in the calls that they add.

mod bits;
mod numeric;
mod packed;

use sinopia_ir_core::{Builder, Builtin, Inst, Op, OpSet, Type, TypeKind, Value};

pub(super) use self::packed::{pack, unpack};
use crate::support::dialect::LOWERED;
use crate::support::expand;
use crate::support::values::builtin_of;
use crate::{Features, Options, Pass};

/// The pass.
pub const PASS: Pass = Pass::new("builtin_polyfills", |module, options| {
    expand(module, POLYFILLED, "writing out built-in functions", |b, inst| {
        if let Some(value) = polyfill(b, inst, options) {
            b.replace(inst, value);
        }
    })
})
.accepting(LOWERED);

const POLYFILLED: OpSet = {
    use Builtin::*;
    OpSet::builtins(&[Abs, All, Any, Clamp, Dot, Saturate, Smoothstep, WorkgroupUniformLoad])
        .union(OpSet::builtins(&[CountLeadingZeros, CountTrailingZeros, ExtractBits, InsertBits]))
        .union(OpSet::builtins(&[Dot4I8Packed, Dot4U8Packed, Unpack4xI8, Unpack4xU8]))
        .union(OpSet::builtins(&[Pack4xI8, Pack4xI8Clamp, Pack4xU8, Pack4xU8Clamp]))
};

/// What replaces the call, unless it stays or has been changed in place.
fn polyfill(b: &mut Builder<'_>, inst: Inst, options: &Options) -> Option<Value> {
    use Builtin::*;
    let (builtin, [first]) = (builtin_of(b, inst), b.args(inst));
    let ty = b.body.ty(inst);
    match builtin {
        Abs => ty.scalar()?.is_unsigned().then_some(first),
        All | Any => b.ty(first).is_scalar().then_some(first),
        Clamp => numeric::clamp(b, b.args(inst)),
        Dot => ty.scalar()?.is_integer().then(|| numeric::integer_dot(b, b.args(inst))),
        Saturate => {
            let operands = [first, b.float(ty, 0.0), b.float(ty, 1.0)];
            b.body.rewrite(inst, Op::Builtin(Clamp), ty, &operands);
            None
        }
        Smoothstep => numeric::smoothstep(b, b.args(inst)),
        WorkgroupUniformLoad => Some(uniform_load(b, first, ty)),
        CountLeadingZeros => Some(bits::leading_zeros(b, first)),
        CountTrailingZeros => Some(bits::trailing_zeros(b, first)),
        ExtractBits | InsertBits => {
            bits::clamp_field(b, inst);
            None
        }
        Dot4I8Packed | Dot4U8Packed => {
            let is_native = options.features.contains(Features::INTEGER_DOT_PRODUCT);
            (!is_native).then(|| packed::dot(b, ty, b.args(inst)))
        }
        Pack4xI8 | Pack4xU8 => Some(packed::pack(b, first)),
        Pack4xI8Clamp | Pack4xU8Clamp => Some(packed::pack_clamped(b, first)),
        Unpack4xI8 | Unpack4xU8 => Some(packed::unpack(b, ty, first)),
        _ => None,
    }
}

/// The second barrier keeps later writes away until every invocation has read the value.
fn uniform_load(b: &mut Builder<'_>, pointer: Value, ty: Type) -> Value {
    b.builtin_as(Builtin::WorkgroupBarrier, Type::VOID, &[]);
    let value = match b.module.types.kind(b.pointee(pointer)) {
        TypeKind::Atomic(_) => b.builtin_as(Builtin::AtomicLoad, ty, &[pointer]),
        _ => b.load(pointer),
    };
    b.builtin_as(Builtin::WorkgroupBarrier, Type::VOID, &[]);
    value
}
