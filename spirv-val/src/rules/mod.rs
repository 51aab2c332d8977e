//! The second pass. Each file has the rules of one family, in the order of the specification.

use sinopia_spirv_grammar::{Capability, Op, StorageClass};

use crate::Rule;
use crate::context::{Context, Inst};
use crate::fault::{Check, ensure};

pub(crate) fn check(cx: &Context) {
    for inst in cx.instructions() {
        let (rule, check) = instruction(cx, inst);
        cx.reject(inst, rule, check);
    }
    crate::operations::finish(cx);
}

/// Applies the rules of an instruction's opcode, and names their family.
#[inline(always)]
fn instruction(cx: &Context, inst: Inst) -> (Rule, Check) {
    match inst.op {
        Op::Nop => (Rule::Miscellaneous, Ok(())),
        _ => crate::operations::check(cx, inst),
    }
}

pub(crate) fn ensure_variable_pointers(cx: &Context, inst: Inst, storage: StorageClass) -> Check {
    let capability = match storage {
        StorageClass::StorageBuffer => Capability::VariablePointersStorageBuffer,
        _ => Capability::VariablePointers,
    };
    ensure!(cx.has(capability), "{} needs the {capability} capability for this pointer", inst.op);
    Ok(())
}
