//! Turns built-in functions and `discard` into SPIR-V instructions.
//!
//! It takes those that SPIR-V has. Before it, [`builtin_polyfills`](super::builtin_polyfills)
//! writes the others in terms of these, and [`lower_textures`](super::lower_textures) takes those
//! of textures.

mod memory;
mod numeric;
mod subgroup_matrices;
mod subgroups;

use rspirv::spirv::Op as Spirv;
use sinopia_ir_core::builtin::Uniformity;
use sinopia_ir_core::{Builder, Inst, Op, OpKind, OpSet, Scalar};
use sinopia_ir_validate::Capabilities;

use crate::Pass;
use crate::support::dialect::{LOWERED, spirv};

/// The pass.
pub const PASS: Pass = Pass::new("lower_builtins", |module, _| {
    module.rewrite(const { OpSet::ALL_BUILTINS.union(OpSet::of(&[OpKind::Discard])) }, lower);
    Ok(())
})
.accepting(LOWERED)
.adding(Capabilities::ALLOW_SPIRV_INSTRUCTIONS);

fn lower(b: &mut Builder<'_>, inst: Inst) {
    let Op::Builtin(builtin) = b.body.op(inst) else {
        return b.body.set_op(inst, spirv(Spirv::DemoteToHelperInvocation));
    };
    match builtin.uniformity() {
        Some(Uniformity::Barrier) => memory::barrier(b, inst, builtin),
        Some(Uniformity::Subgroup) => subgroups::lower(b, inst, builtin),
        Some(Uniformity::SubgroupMatrix) => subgroup_matrices::lower(b, inst, builtin),
        _ if builtin.is_atomic() => memory::atomic(b, inst, builtin),
        _ => numeric::lower(b, inst, builtin),
    }
}

/// The one of three that suits a float, a signed integer or an unsigned one.
fn by_kind<T>(scalar: Scalar, [float, signed, unsigned]: [T; 3]) -> T {
    match (scalar.is_float(), scalar.is_signed()) {
        (true, _) => float,
        (_, true) => signed,
        _ => unsigned,
    }
}
