//! Keeps the lane, mask or distance of a subgroup shuffle below the size of the subgroup.
//!
//! WGSL allows any number there, and then gives an indeterminate value.

use sinopia_ir_core::{Builtin, BuiltinValue, OpSet, Scalar, Type};
use sinopia_ir_validate::Capabilities;

use crate::support::builtin_inputs::BuiltinInputs;
use crate::support::values::cast;
use crate::{Pass, Safety};

/// The pass.
pub const PASS: Pass = Pass::new("subgroup_lanes", |module, _| {
    let mut inputs = None;
    module.rewrite(SHUFFLES, |b, inst| {
        let [_, lane] = b.args(inst);
        if b.module.as_index(lane).is_some_and(|lane| lane < LEAST_SUBGROUP_SIZE) {
            return;
        }
        let inputs = inputs.get_or_insert_with(|| BuiltinInputs::of(b.module));
        let size = inputs.load(b, BuiltinValue::SubgroupSize, Type::U32);
        // The size is a power of two.
        let (lane, mask) = (cast(b, Scalar::U32, lane), b.sub(size, 1u32));
        let masked = b.and(lane, mask);
        b.body.operands_mut(inst)[1] = masked;
    });
    Ok(())
})
.adding(Capabilities::ALLOW_IO_VARIABLES)
.when(|options| options.safety.contains(Safety::INDEX_CLAMPING));

/// The least that WGSL allows.
const LEAST_SUBGROUP_SIZE: u32 = 4;

const SHUFFLES: OpSet = OpSet::builtins(&[
    Builtin::SubgroupShuffle,
    Builtin::SubgroupShuffleDown,
    Builtin::SubgroupShuffleUp,
    Builtin::SubgroupShuffleXor,
]);
