//! Execution and memory scopes (section 3.2.26, and Vulkan's limits on them).

use sinopia_spirv_grammar::{Capability, Class, MemoryModel, Op, Scope};

use crate::context::{Context, Id, Inst, Stages};
use crate::fault::{Check, bail, ensure, standalone};
use crate::shape::Shape;
use crate::{Environment, Rule};

/// The stages whose invocations can share a workgroup.
const IN_WORKGROUPS: Stages = Stages::any(&[Stages::WORKGROUP, Stages::TESS_CONTROL]);

/// The value of a scope or of memory semantics, unless it is only known later.
pub(super) fn known_value(cx: &Context, inst: Inst, id: Id, what: &str) -> Check<Option<u32>> {
    ensure!(
        cx.type_of(id).is(Shape::INT32),
        "{}'s {what} must be a 32-bit integer, but {id} is not",
        inst.op
    );
    let value = cx.constant_u32(id);
    if value.is_none() && cx.is_shader() {
        let specialises =
            cx.has_any(&[Capability::CooperativeMatrixNV, Capability::CooperativeMatrixKHR]);
        ensure!(
            specialises,
            "in a shader, {}'s {what} must be an OpConstant, but {id} is not",
            inst.op
        );
        ensure!(
            cx.is_constant(id),
            "in a shader, {}'s {what} must be a constant, but {id} is not",
            inst.op
        );
    }
    Ok(value)
}

/// Checks what holds for every scope, and returns it if it is known.
pub(crate) fn any(cx: &Context, inst: Inst, id: Id) -> Check<Option<Scope>> {
    let scope =
        known_value(cx, inst, id, "scope").map_err(|fault| fault.rule(Rule::Scope))?.map(Scope);
    match scope {
        Some(scope) if scope.info().is_none() => {
            bail!("{}'s scope is {scope}, which is no scope", inst.op)
        }
        _ => Ok(scope),
    }
}

/// Checks an execution scope.
pub(crate) fn execution(cx: &Context, inst: Inst, id: Id) -> Check {
    let scope = execution_value(cx, inst, id)?;
    execution_stages(cx, inst, scope)
}

/// Checks a memory scope.
pub(crate) fn memory(cx: &Context, inst: Inst, id: Id) -> Check {
    let scope = memory_value(cx, inst, id)?;
    memory_stages(cx, inst, scope)
}

/// The part of [`execution`] that does not depend on the entry point.
pub(super) fn execution_value(cx: &Context, inst: Inst, id: Id) -> Check<Option<Scope>> {
    let Some(scope) = any(cx, inst, id)? else { return Ok(None) };
    let rotates = inst.op == Op::GroupNonUniformRotateKHR;
    let is_non_uniform = rotates || inst.class() == Class::NonUniform;
    let is_group = matches!(scope, Scope::Subgroup | Scope::Workgroup);
    if cx.is_vulkan() && is_non_uniform && cx.options.environment != Environment::Vulkan1_0 {
        ensure!(scope == Scope::Subgroup, vuid "None-04642", "{}'s execution scope must be Subgroup, not {scope}", inst.op);
    }
    if cx.is_vulkan() || rotates {
        ensure!(is_group, vuid "None-04636", "{}'s execution scope must be Workgroup or Subgroup, not {scope}", inst.op);
    }
    ensure!(
        !is_non_uniform || rotates || scope == Scope::Subgroup,
        "{}'s execution scope must be Subgroup, not {scope}",
        inst.op
    );
    Ok(Some(scope))
}

pub(super) fn execution_stages(cx: &Context, inst: Inst, scope: Option<Scope>) -> Check {
    if !cx.is_vulkan() || scope != Some(Scope::Workgroup) {
        return Ok(());
    }
    let vuid = if inst.op == Op::ControlBarrier && !cx.stages(inst).contains(Stages::CALLABLE) {
        standalone!("OpControlBarrier-04682")
    } else {
        standalone!("None-04637")
    };
    cx.only_in(inst, IN_WORKGROUPS, "the Workgroup execution scope")
        .map_err(|fault| fault.vuid(vuid))
}

/// The part of [`memory`] that does not depend on the entry point.
pub(super) fn memory_value(cx: &Context, inst: Inst, id: Id) -> Check<Option<Scope>> {
    let Some(scope) = any(cx, inst, id)? else { return Ok(None) };
    match scope {
        Scope::QueueFamily => {
            ensure!(
                cx.has(Capability::VulkanMemoryModel),
                "the QueueFamily scope needs the VulkanMemoryModel capability"
            );
        }
        Scope::Device if cx.has(Capability::VulkanMemoryModel) => ensure!(
            cx.has(Capability::VulkanMemoryModelDeviceScope),
            "under the Vulkan memory model, the Device scope needs the VulkanMemoryModelDeviceScope capability"
        ),
        Scope::CrossDevice => {
            ensure!(!cx.is_vulkan(), vuid "None-04638", "Vulkan has no CrossDevice memory scope")
        }
        Scope::Subgroup if cx.options.environment == Environment::Vulkan1_0 => ensure!(
            cx.has_any(&[Capability::SubgroupBallotKHR, Capability::SubgroupVoteKHR, Capability::GroupNonUniformPartitionedEXT]),
            vuid "SubgroupVoteKHR-07951",
            "in Vulkan 1.0, the Subgroup memory scope needs the SubgroupBallotKHR or SubgroupVoteKHR capability"
        ),
        _ => {}
    }
    Ok(Some(scope))
}

pub(super) fn memory_stages(cx: &Context, inst: Inst, scope: Option<Scope>) -> Check {
    let limit =
        |stages, what, vuid| cx.only_in(inst, stages, what).map_err(|fault| fault.vuid(vuid));
    match scope.filter(|_| cx.is_vulkan()) {
        Some(Scope::ShaderCallKHR) => {
            limit(Stages::RAY_TRACING, "the ShaderCallKHR memory scope", standalone!("None-04640"))
        }
        Some(Scope::Workgroup) => {
            limit(IN_WORKGROUPS, "the Workgroup memory scope", standalone!("None-07321"))?;
            if cx.memory_model != MemoryModel::GLSL450 {
                return Ok(());
            }
            limit(
                !Stages::TESS_CONTROL,
                "under the GLSL450 memory model, the Workgroup memory scope",
                standalone!("ExecutionModel-07320"),
            )
        }
        _ => Ok(()),
    }
}
