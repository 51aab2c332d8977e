//! A workaround that stores to workgroup atomics with an exchange.

use sinopia_ir_core::{AddressSpace, Builtin, Op, OpSet};

use crate::support::dialect::LOWERED;
use crate::{Pass, Workarounds};

/// The pass.
pub const PASS: Pass = Pass::new("atomic_store_as_exchange", |module, _| {
    module.rewrite(OpSet::builtins(&[Builtin::AtomicStore]), |b, inst| {
        let [pointer, value] = b.args(inst);
        let pointer = b.module.types.as_pointer(b.ty(pointer));
        if pointer.is_some_and(|pointer| pointer.space == AddressSpace::Workgroup) {
            b.body.set_op(inst, Op::Builtin(Builtin::AtomicExchange));
            b.body.set_type(inst, b.ty(value));
        }
    });
    Ok(())
})
.accepting(LOWERED)
.when(|options| options.workarounds.contains(Workarounds::ATOMIC_STORE_AS_EXCHANGE));
