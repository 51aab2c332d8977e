//! Makes vectors of the scalars that WGSL lets stand for them.
//!
//! SPIR-V mixes the two only in a float vector times a scalar, in that order.

use sinopia_ir_core::{BinaryOp, Builder, Builtin, Inst, Op, OpKind, OpSet, Scalar};

use crate::Pass;
use crate::support::dialect::LOWERED;

/// The pass.
pub const PASS: Pass = Pass::new("expand_splats", |module, options| {
    let selects_by_scalar = options.target.spirv_version() >= (1, 4);
    module.rewrite_if(
        MIXED,
        |_, body, inst| {
            body.ty(inst).is_vector()
                && (body.op(inst) != Op::Construct || body.operands(inst).len() == 1)
        },
        |b, inst| expand(b, inst, selects_by_scalar),
    );
    Ok(())
})
.accepting(LOWERED);

const MIXED: OpSet = {
    use BinaryOp::*;
    OpSet::binary(&[Add, Subtract, Multiply, Divide, Remainder])
        .union(OpSet::builtins(&[Builtin::Mix, Builtin::Select]))
        .union(OpSet::of(&[OpKind::Construct]))
};

fn expand(b: &mut Builder<'_>, inst: Inst, selects_by_scalar: bool) {
    let ty = b.body.ty(inst);
    match (b.body.op(inst), b.body.operands(inst)) {
        (Op::Construct, &[only]) => {
            b.body.set_operands(inst, &[only; 4][..ty.width().into()]);
        }
        (Op::Builtin(Builtin::Select), _) if selects_by_scalar => {}
        (Op::Binary(BinaryOp::Multiply), &[left, _])
            if ty.scalar().is_some_and(Scalar::is_float) =>
        {
            if b.ty(left).is_scalar() {
                b.body.operands_mut(inst).reverse();
            }
        }
        (_, operands) => {
            if let Some(index) = operands.iter().position(|&value| b.ty(value).is_scalar()) {
                let vector = b.splat(ty.width(), b.body.operand(inst, index));
                b.body.operands_mut(inst)[index] = vector;
            }
        }
    }
}
