//! A workaround that does `min`, `max` and `clamp` one component at a time.

use sinopia_ir_core::{Builder, Builtin, Inst, Op, OpSet, Operands};

use crate::support::dialect::LOWERED;
use crate::support::expand;
use crate::support::values::part;
use crate::{Pass, Workarounds};

/// The pass.
pub const PASS: Pass = Pass::new("scalar_min_max_clamp", |module, _| {
    let ops = OpSet::builtins(&[Builtin::Min, Builtin::Max, Builtin::Clamp]);
    expand(module, ops, "comparing one component at a time", scalarise)
})
.accepting(LOWERED)
.when(|options| options.workarounds.contains(Workarounds::SCALAR_MIN_MAX_CLAMP));

fn scalarise(b: &mut Builder<'_>, inst: Inst) {
    let (op, ty, vectors) = (b.body.op(inst), b.body.ty(inst), b.operands(inst));
    if ty.is_vector() {
        let components: Operands = (0..ty.width())
            .map(|index| {
                let scalars: Operands = vectors.iter().map(|&v| part(b, v, index.into())).collect();
                b.emit(op, ty.component(), &scalars)
            })
            .collect();
        b.body.rewrite(inst, Op::Construct, ty, &components);
    }
}
