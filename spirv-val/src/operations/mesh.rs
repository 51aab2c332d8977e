//! `SPV_EXT_mesh_shader`: its instructions, and what its outputs must be.

use sinopia_spirv_grammar::{Decoration, ExecutionMode, Op, StorageClass};

use super::signature::{UINT, Want};
use crate::Rule;
use crate::context::{Context, Id, Inst, Stages};
use crate::fault::{Check, ensure, fault, standalone};

pub(super) fn emit_mesh_tasks(cx: &Context, inst: Inst) -> Check {
    cx.operands_fit(
        inst,
        0,
        &[UINT, UINT, UINT, Want::VariableIn(&[StorageClass::TaskPayloadWorkgroupEXT])],
    )?;
    cx.only_in(inst, Stages::TASK_EXT, inst.op)
}

pub(super) fn set_mesh_outputs(cx: &Context, inst: Inst) -> Check {
    cx.operands_fit(inst, 0, &[UINT, UINT])?;
    cx.only_in(inst, Stages::MESH_EXT, inst.op)
}

pub(super) fn finish(cx: &Context) {
    for entry_point in &cx.entry_points {
        for variable in entry_point.interface.iter().map(|&id| cx.def(Id(id))) {
            cx.report(variable, Rule::Mesh, interface_variable(cx, entry_point.stage, variable));
        }
    }
    if !cx.all_stages.contains(Stages::MESH_EXT) {
        return;
    }
    check_counts(cx);
    let reads_output =
        |inst: &Inst| inst.op == Op::Load && cx.type_of(inst.id(0)).storage == StorageClass::Output;
    for load in cx.instructions().filter(|inst| cx.is_vulkan() && reads_output(inst)) {
        let checked = cx.only_in(load, !Stages::MESH_EXT, "reading an Output");
        cx.report(
            load,
            Rule::Mesh,
            checked.map_err(|fault| fault.vuid(standalone!("MeshEXT-07107"))),
        );
    }
}

fn interface_variable(cx: &Context, stage: Stages, variable: Inst) -> Check {
    let (id, storage) = (variable.result, cx.ty(variable.result_type).storage);
    let is_per_primitive = cx.is_decorated(id, Decoration::PerPrimitiveEXT);
    if stage == Stages::FRAGMENT {
        ensure!(
            !is_per_primitive || storage == StorageClass::Input,
            "in a fragment shader, the per-primitive {id} must be an Input"
        );
    } else if stage == Stages::MESH_EXT && storage == StorageClass::Output {
        let is_arrayed =
            cx.data_type(variable).op == Op::TypeArray || cx.is_decorated(id, Decoration::BuiltIn);
        ensure!(is_arrayed, "a mesh shader's output must be an array, but {id} is not");
    } else if stage == Stages::MESH_EXT && is_per_primitive {
        return Err(fault!("in a mesh shader, the per-primitive {id} must be an Output")
            .vuid("VUID-PrimitiveId-PrimitiveId-04336"));
    }
    Ok(())
}

/// A constant count in `OpSetMeshOutputsEXT` is within what each entry point that reaches it
/// declares.
fn check_counts(cx: &Context) {
    for (index, kind) in
        [ExecutionMode::OutputVertices, ExecutionMode::OutputPrimitivesEXT].into_iter().enumerate()
    {
        let limits = cx.least_mode_value(Stages::MESH_EXT, kind);
        for inst in cx.instructions().filter(|inst| inst.op == Op::SetMeshOutputsEXT) {
            if let Some((limit, entry_point)) =
                cx.function_at(inst.offset).and_then(|function| limits[function])
                && let Some(count) = cx.constant_u32(inst.id(index)).filter(|&count| count > limit)
            {
                let fault =
                    fault!("{} is {count}, but {kind} allows only {limit}", cx.label(inst, index));
                cx.report(inst, Rule::Mesh, Err(fault.reached_from(entry_point)));
            }
        }
    }
}

impl Context<'_> {
    /// For each function: the least value of a mode among the entry points that reach it, and whose
    /// it is.
    fn least_mode_value(&self, stage: Stages, kind: ExecutionMode) -> Vec<Option<(u32, u32)>> {
        let entry_points =
            self.entry_points.iter().zip(0..).filter(|(entry_point, _)| entry_point.stage == stage);
        let mut roots: Vec<_> = entry_points
            .filter_map(|(entry, index)| {
                Some((
                    self.mode(entry.function, kind)?.word(2),
                    index,
                    self.function_index(entry.function)?,
                ))
            })
            .collect();
        roots.sort_unstable();
        let mut least = vec![None; self.functions.len()];
        for (value, index, root) in roots {
            let mut pending = vec![root];
            while let Some(function) = pending.pop() {
                if least[function].is_none() {
                    least[function] = Some((value, index));
                    pending.extend(self.callees(function));
                }
            }
        }
        least
    }
}
