//! Conversions as WGSL defines them, each in steps that are one SPIR-V instruction.
//!
//! A float is clamped on its way to an integer, unless [`Safety::CONVERSION_CLAMPING`] is off.

use sinopia_ir_core::eval::shared_range;
use sinopia_ir_core::{BinaryOp, Builder, Builtin, Inst, Op, OpKind, OpSet, Scalar};

use crate::support::dialect::LOWERED;
use crate::support::values::clamp;
use crate::{Pass, Safety};

/// The pass. Matrices are left to [`matrix_arithmetic`](super::matrix_arithmetic).
pub const PASS: Pass = Pass::new("conversions", |module, options| {
    let clamps = options.safety.contains(Safety::CONVERSION_CLAMPING);
    module.rewrite(OpSet::of(&[OpKind::Convert]), |b, inst| legalise(b, inst, clamps));
    Ok(())
})
.accepting(LOWERED);

fn legalise(b: &mut Builder<'_>, inst: Inst, clamps: bool) {
    let [value] = b.args(inst);
    let (source, target) = (b.ty(value), b.body.ty(inst));
    if source == target {
        return b.replace(inst, value);
    }
    let Some((from, to)) = source.scalar().zip(target.scalar()) else { return };
    if to == Scalar::Bool {
        let operands = [value, b.zero(source)];
        b.body.rewrite(inst, Op::Binary(BinaryOp::NotEqual), target, &operands);
    } else if from == Scalar::Bool {
        let operands = [b.zero(target), b.int(target, 1), value];
        b.body.rewrite(inst, Op::Builtin(Builtin::Select), target, &operands);
    } else if to.is_float() {
        // SPIR-V converts any number to any float.
    } else if from.is_float() {
        if clamps {
            let (low, high) = shared_range(from, to);
            let clamped = clamp(b, value, low, high);
            b.body.operands_mut(inst)[0] = clamped;
        }
    } else if from.bits() == to.bits() {
        b.body.set_op(inst, Op::Bitcast);
    } else if from.is_unsigned() && to.is_signed() {
        let resized = b.convert(to.unsigned(), value);
        b.body.rewrite(inst, Op::Bitcast, target, &[resized]);
    }
}
