//! Does by columns what SPIR-V cannot do to a whole matrix: adding, subtracting, converting, and
//! constructing from scalars.

use sinopia_ir_core::{BinaryOp, Body, Builder, Inst, Op, OpKind, OpSet, Operands, Value};

use crate::Pass;
use crate::support::Budget;
use crate::support::dialect::LOWERED;
use crate::support::values::part;

/// The pass.
pub const PASS: Pass = Pass::new("matrix_arithmetic", |module, _| {
    let is_wanted = |_: &_, body: &Body, inst| {
        body.ty(inst).is_matrix() || !body.ty(inst).is_numeric() && body.operands(inst).is_empty()
    };
    let mut budget = Budget::default();
    module.rewrite_if(ON_MATRICES, is_wanted, |b, inst| {
        if b.body.ty(inst).is_matrix() {
            budget.build(b, |b| legalise(b, inst));
        } else {
            // A front end keeps the zero of a subgroup matrix as an instruction, to analyse it.
            let zero = b.zero(b.body.ty(inst));
            b.replace(inst, zero);
        }
    });
    budget.finish("doing matrix arithmetic by columns")
})
.accepting(LOWERED);

const ON_MATRICES: OpSet = OpSet::binary(&[BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply])
    .union(OpSet::of(&[OpKind::Construct, OpKind::Convert]));

fn legalise(b: &mut Builder<'_>, inst: Inst) {
    let (op, ty, operands) = (b.body.op(inst), b.body.ty(inst), b.operands(inst));
    let column = ty.component();
    let columns: Operands = match (op, &operands[..]) {
        (Op::Binary(BinaryOp::Multiply), &[left, right]) => {
            if b.ty(left).is_scalar() {
                b.body.set_operands(inst, &[right, left]);
            }
            return;
        }
        (_, &[only]) if b.ty(only) == ty => return b.replace(inst, only),
        (Op::Construct, parts) if parts.len() <= ty.columns().into() => return,
        (Op::Construct, scalars) => {
            scalars.chunks(ty.width().into()).map(|rows| b.construct(column, rows)).collect()
        }
        _ => (0..ty.columns()).map(|index| on_column(b, inst, &operands, index)).collect(),
    };
    b.body.rewrite(inst, Op::Construct, ty, &columns);
}

/// Does what `inst` does to one column of each matrix.
fn on_column(b: &mut Builder<'_>, inst: Inst, matrices: &[Value], index: u8) -> Value {
    let columns: Operands = matrices.iter().map(|&matrix| part(b, matrix, index.into())).collect();
    b.emit(b.body.op(inst), b.body.ty(inst).component(), &columns)
}
