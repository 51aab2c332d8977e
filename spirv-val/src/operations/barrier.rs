//! Barrier instructions (section 3.3.20).

use sinopia_spirv_grammar::{Op, Scope, Version};

use super::signature::{INT, Want};
use super::{scope, semantics};
use crate::context::{Context, Inst, Stages};
use crate::fault::{Check, ensure};

const NAMED: Want = Want::Opaque(Op::TypeNamedBarrier);

/// `OpControlBarrier`, whole or split in two.
pub(super) fn control(cx: &Context, inst: Inst) -> Check {
    if inst.op != Op::ControlBarrier && cx.is_vulkan() {
        ensure!(
            matches!(scope::any(cx, inst, inst.id(0))?, None | Some(Scope::Workgroup | Scope::Subgroup)),
            vuid "OpControlBarrierArriveEXT-13553",
            "{}'s execution scope must be Workgroup or Subgroup", inst.op
        );
    }
    let execution = scope::execution_value(cx, inst, inst.id(0))?;
    let memory = ordering(cx, inst, 1)?;
    if inst.op != Op::ControlBarrier {
        cx.only_in(inst, Stages::COMPUTE | Stages::KERNEL, inst.op)
            .map_err(|fault| fault.vuid(crate::fault::standalone!("SplitBarrierEXT-13552")))?;
    }
    scope::execution_stages(cx, inst, execution)?;
    scope::memory_stages(cx, inst, memory)?;
    if cx.version < Version::V1_3 {
        let stages = Stages::TESS_CONTROL
            | Stages::COMPUTE
            | Stages::KERNEL
            | Stages::TASK_NV
            | Stages::MESH_NV;
        cx.only_in(inst, stages, format_args!("before SPIR-V 1.3, {}", inst.op))?;
    }
    Ok(())
}

pub(super) fn memory(cx: &Context, inst: Inst) -> Check {
    let is_named = inst.op == Op::MemoryNamedBarrier;
    if is_named {
        cx.operand_fits(inst, 0, NAMED)?;
    }
    scope::memory_stages(cx, inst, ordering(cx, inst, usize::from(is_named))?)
}

pub(super) fn initialize(cx: &Context, inst: Inst) -> Check {
    cx.signature(inst, NAMED, &[INT])
}

/// Checks a memory scope and the semantics after it.
fn ordering(cx: &Context, inst: Inst, index: usize) -> Check<Option<Scope>> {
    let scope = scope::memory_value(cx, inst, inst.id(index))?;
    semantics::check(cx, inst, index + 1, scope).map(|_| scope)
}
