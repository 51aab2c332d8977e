//! Entry points: their functions, their call graphs, and the modes that their models call for.

use rustc_hash::FxHashSet;
use sinopia_spirv_grammar::{BuiltIn, Capability, Decoration, ExecutionMode as M, Op};

use crate::Rule;
use crate::context::{Applied, Context, EntryPoint, Inst, Stages};
use crate::fault::{Check, OneOf, ensure, fault};
use crate::operations::INTERLOCK_MODES;

/// Modes of which an entry point of some models has at most one, or exactly one.
struct Choice {
    stages: Stages,
    is_required: bool,
    modes: &'static [M],
}

const fn one_of(stages: Stages, modes: &'static [M]) -> Choice {
    Choice { stages, is_required: true, modes }
}

const fn at_most_one(stages: Stages, modes: &'static [M]) -> Choice {
    Choice { stages, is_required: false, modes }
}

#[rustfmt::skip]
const CHOICES: &[Choice] = &[
    one_of(Stages::FRAGMENT, &[M::OriginUpperLeft, M::OriginLowerLeft]),
    at_most_one(Stages::FRAGMENT, &[M::DepthGreater, M::DepthLess, M::DepthUnchanged]),
    at_most_one(Stages::FRAGMENT, INTERLOCK_MODES),
    at_most_one(Stages::FRAGMENT, &[M::StencilRefUnchangedFrontAMD, M::StencilRefLessFrontAMD, M::StencilRefGreaterFrontAMD]),
    at_most_one(Stages::FRAGMENT, &[M::StencilRefUnchangedBackAMD, M::StencilRefLessBackAMD, M::StencilRefGreaterBackAMD]),
    at_most_one(Stages::TESSELLATION, &[M::SpacingEqual, M::SpacingFractionalEven, M::SpacingFractionalOdd]),
    at_most_one(Stages::TESSELLATION, &[M::Triangles, M::Quads, M::Isolines]),
    at_most_one(Stages::TESSELLATION, &[M::VertexOrderCw, M::VertexOrderCcw]),
    one_of(Stages::GEOMETRY, &[M::InputPoints, M::InputLines, M::InputLinesAdjacency, M::Triangles, M::InputTrianglesAdjacency]),
    one_of(Stages::GEOMETRY, &[M::OutputPoints, M::OutputLineStrip, M::OutputTriangleStrip]),
    one_of(Stages::MESH_EXT, &[M::OutputPoints, M::OutputLinesEXT, M::OutputTrianglesEXT]),
    one_of(Stages::MESH_EXT, &[M::OutputVertices]),
    one_of(Stages::MESH_EXT, &[M::OutputPrimitivesEXT]),
];

pub(super) fn check_module(cx: &Context) {
    if cx.entry_points.is_empty() && !cx.has_any(&[Capability::Linkage, Capability::GraphARM]) {
        let fault = fault!(
            "the module has no entry point, which only a library with the Linkage capability may"
        );
        cx.report(Inst::NONE, Rule::EntryPoint, Err(fault));
    }
    let has_size = cx.all_stages.intersects(Stages::WORKGROUP)
        && workgroup_size_built_ins(cx).next().is_some();
    let mut names = FxHashSet::default();
    for entry in cx.entry_points.iter().filter(|entry| entry.inst.op == Op::EntryPoint) {
        cx.report(
            entry.inst,
            Rule::EntryPoint,
            signature(cx, entry).and_then(|()| choices(cx, entry)),
        );
        if cx.is_vulkan() {
            cx.report(entry.inst, Rule::EntryPoint, vulkan(cx, entry, has_size));
        }

        if cx.entry_points.len() > 1 && !names.insert((entry.model, entry.name())) {
            cx.report(entry.inst, Rule::EntryPoint, Err(fault!("there is already a {entry}")));
        }
    }
    let uses = |stages: [Stages; 2]| cx.all_stages.intersects(Stages::any(&stages));
    if cx.is_vulkan()
        && uses([Stages::TASK_NV, Stages::MESH_NV])
        && uses([Stages::TASK_EXT, Stages::MESH_EXT])
    {
        let fault = fault!(vuid "MeshEXT-07102", "a module cannot have both the NV and the EXT kind of task or mesh shader");
        cx.report(Inst::NONE, Rule::EntryPoint, Err(fault));
    }
    if !cx.calls.is_empty() {
        check_calls(cx);
    }
}

/// The `WorkgroupSize` decorations, which override the modes.
pub(super) fn workgroup_size_built_ins<'a>(
    cx: &'a Context,
) -> impl Iterator<Item = &'a Applied<'a>> {
    let is_size = |applied: &&Applied| {
        applied.kind == Decoration::BuiltIn && applied.value() == BuiltIn::WorkgroupSize.0
    };
    cx.decorations.iter().filter(is_size)
}

fn signature(cx: &Context, entry: &EntryPoint) -> Check {
    let (id, function) = (entry.function, cx.def(entry.function));
    ensure!(function.op == Op::Function, "the {entry} must be a function, but {id} is not");
    let has_parameters = cx.def(function.id(1)).has(1);
    ensure!(!has_parameters || entry.stage == Stages::KERNEL, vuid "None-04633", "the {entry} must have no parameters");
    ensure!(cx.op(function.result_type) == Op::TypeVoid, vuid "None-04633", "the {entry} must return void");
    ensure!(
        !cx.is_decorated(id, Decoration::LinkageAttributes),
        "the {entry} cannot have LinkageAttributes"
    );
    Ok(())
}

fn choices(cx: &Context, entry: &EntryPoint) -> Check {
    let (own, is_shader) = (cx.modes_of(entry.function), cx.is_shader());
    for choice in CHOICES.iter().filter(|choice| choice.stages.contains(entry.stage) && is_shader) {
        if own.len() < 2 && !choice.is_required {
            continue;
        }
        let mut chosen =
            choice.modes.iter().filter(|&&mode| cx.mode(entry.function, mode).is_some());
        match (chosen.next(), chosen.next()) {
            (Some(first), Some(second)) => {
                return Err(fault!("the {entry} cannot have both {first} and {second}"));
            }
            (first, _) => {
                ensure!(
                    first.is_some() || !choice.is_required,
                    "the {entry} needs the {} mode",
                    OneOf(choice.modes)
                );
            }
        }
    }
    Ok(())
}

fn vulkan(cx: &Context, entry: &EntryPoint, has_size_built_in: bool) -> Check {
    let has = |mode| cx.mode(entry.function, mode).is_some();
    if cx.has(Capability::TileShadingQCOM) {
        ensure!(
            (Stages::COMPUTE | Stages::FRAGMENT).contains(entry.stage),
            vuid "TileShadingQCOM-10686",
            "the TileShadingQCOM capability is only for compute and fragment shaders, but there is a {entry}"
        );
        ensure!(
            entry.stage == Stages::FRAGMENT || !has(M::NonCoherentTileAttachmentReadQCOM),
            vuid "Execution-10687",
            "NonCoherentTileAttachmentReadQCOM is only for fragment shaders, not the {entry}"
        );
        ensure!(
            entry.stage == Stages::COMPUTE || !has(M::TileShadingRateQCOM),
            vuid "Execution-10688",
            "TileShadingRateQCOM is only for compute shaders, not the {entry}"
        );
    }
    if Stages::WORKGROUP.contains(entry.stage) {
        let (has_size, has_rate) =
            (has(M::LocalSize) || has(M::LocalSizeId), has(M::TileShadingRateQCOM));
        ensure!(
            has_size || has_rate || has_size_built_in,
            vuid "None-10685",
            "the {entry} needs a workgroup size: the LocalSize or LocalSizeId mode, or a WorkgroupSize built-in"
        );
        ensure!(
            !(has_size && has_rate),
            vuid "TileShadingRateQCOM-10692",
            "the {entry} cannot have both TileShadingRateQCOM and a local size"
        );
    }
    Ok(())
}

fn check_calls(cx: &Context) {
    let mut callers = vec![0u32; cx.functions.len()];
    cx.calls
        .iter()
        .filter_map(|call| cx.function_index(call.callee))
        .for_each(|callee| callers[callee] += 1);
    for entry in &cx.entry_points {
        if cx.function_index(entry.function).is_some_and(|function| callers[function] > 0) {
            let fault =
                fault!("{} cannot be both an entry point and the target of a call", entry.function);
            cx.report(cx.def(entry.function), Rule::EntryPoint, Err(fault));
        }
    }
    if cx.is_vulkan() {
        check_recursion(cx);
    }
}

/// A depth-first search from each entry point, which finds a cycle by meeting a function on its own
/// path.
fn check_recursion(cx: &Context) {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        OnPath,
        Done,
    }
    let mut states = vec![State::New; cx.functions.len()];
    let mut path = Vec::new();
    for (entry, index) in cx.entry_points.iter().zip(0..) {
        let root = cx.function_index(entry.function).filter(|&root| states[root] == State::New);
        path.extend(root.map(|root| (root, cx.functions[root].calls.clone())));
        while let Some((function, calls)) = path.last_mut() {
            let next = calls.next().map(|call| cx.calls[call]);
            states[*function] = if next.is_some() { State::OnPath } else { State::Done };
            match next.map(|call| (call, cx.function_index(call.callee))) {
                None => drop(path.pop()),
                Some((_, Some(callee))) if states[callee] == State::New => {
                    path.push((callee, cx.functions[callee].calls.clone()));
                }
                Some((call, Some(callee))) if states[callee] == State::OnPath => {
                    let fault = fault!(vuid "None-04634", "the call to {} is recursive, which Vulkan forbids", call.callee);
                    cx.report(
                        cx.inst_at(call.offset),
                        Rule::EntryPoint,
                        Err(fault.reached_from(index)),
                    );
                }
                Some(_) => {}
            }
        }
    }
}
