//! Signed overflow as WGSL defines it.
//!
//! SPIR-V's integer instructions wrap, but some drivers hand signed ones to a compiler that assumes
//! they never do.

use sinopia_ir_core::{BinaryOp, Builder, Inst, Op, OpKind, OpSet, Scalar, UnaryOp, Value};

use super::{Context, Guard};
use crate::support::ranges::Range;
use crate::support::values::cast;
use crate::{Pass, Safety};

/// Does signed addition, subtraction, multiplication and negation that may overflow as unsigned.
pub const PASS: Pass =
    Pass::new("wrap_signed", |module, options| super::run(module, options, GUARD.switch));

pub(super) const GUARD: Guard = Guard {
    switch: Safety::SIGNED_WRAPPING,
    ops: OpSet::binary(&[BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply])
        .union(OpSet::of(&[OpKind::Unary])),
    may_need: |_, body, inst| body.ty(inst).scalar().is_some_and(|scalar| scalar.is_signed()),
    apply,
};

fn apply(b: &mut Builder<'_>, inst: Inst, &mut Context { ranges, .. }: &mut Context<'_>) {
    let ty = b.body.ty(inst);
    let (op, [left, right]) = match b.body.op(inst) {
        Op::Binary(op) => (op, b.args(inst)),
        Op::Unary(UnaryOp::Negate) => (BinaryOp::Subtract, [b.zero(ty), b.body.operand(inst, 0)]),
        _ => return,
    };
    let Some(scalar) = ty.scalar() else { return };
    let fits = || {
        Some(
            Range::apply(op, ranges.of(b, left)?, ranges.of(b, right)?, scalar.bits())?
                .within(Range::of_type(scalar)?),
        )
    };
    if fits() != Some(true) {
        let (left, right) =
            (unsigned(b, scalar.unsigned(), left), unsigned(b, scalar.unsigned(), right));
        let result = b.emit(Op::Binary(op), ty.with_scalar(scalar.unsigned()), &[left, right]);
        b.body.rewrite(inst, Op::Bitcast, ty, &[result]);
    }
}

/// The same bits, unsigned. A chain of arithmetic stays unsigned throughout.
fn unsigned(b: &mut Builder<'_>, scalar: Scalar, value: Value) -> Value {
    let ty = b.ty(value).with_scalar(scalar);
    let earlier =
        value.as_inst().filter(|&inst| matches!(b.body.op(inst), Op::Bitcast | Op::Convert));
    match earlier.map(|earlier| b.body.operand(earlier, 0)) {
        Some(original) if b.ty(original) == ty => original,
        _ => cast(b, scalar, value),
    }
}
