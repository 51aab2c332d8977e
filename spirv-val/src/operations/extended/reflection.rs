//! `NonSemantic.ClspvReflection` and `NonSemantic.Graph.DebugInfo`.

use sinopia_spirv_grammar::{
    ClspvReflectionOp as R, ExecutionModel, ExtInstSet, GraphDebugInfoOp as G, Op,
};

use super::{FIRST, known_end, sibling, version_of};
use crate::Rule;
use crate::context::{Context, Id, Inst};
use crate::fault::{Check, ensure};
use crate::operations::signature::Want;
use crate::shape::Shape;

/// The last instruction of each early version of `NonSemantic.ClspvReflection`.
const LAST_OF_VERSION: [R; 4] = [
    R::PropertyRequiredWorkgroupSize,
    R::SpecConstantSubgroupMaxSize,
    R::ImageArgumentInfoChannelDataTypeUniform,
    R::ArgumentUniformTexelBuffer,
];
pub(super) const CLSPV_VERSION: u32 = 7;

/// The grammar names operands so regularly that each name decides what its operand must be.
pub(super) fn clspv(cx: &Context, inst: Inst) -> Check {
    let Some(info) = ExtInstSet::ClspvReflection.instruction(inst.word(1)) else { return Ok(()) };
    cx.result_fits(inst, Want::Opaque(Op::TypeVoid))?;
    if inst.word(1) > R::PrintfBufferPointerPushConstant.0 {
        return Ok(());
    }
    let version = version_of(cx, inst.id(0)).unwrap_or(CLSPV_VERSION);
    let is_kernel = R(inst.word(1)) == R::Kernel;
    let since = match is_kernel && inst.has(FIRST + 2) {
        true => 5,

        false => 1 + LAST_OF_VERSION.partition_point(|last| last.0 < inst.word(1)) as u32,
    };
    ensure!(
        version >= since,
        "this {} needs version {since} of its instruction set, not {version}",
        info.name
    );
    if is_kernel {
        kernel(cx, inst)?;
    }
    let repeated = info
        .operands
        .last()
        .filter(|last| last.quantifier == sinopia_spirv_grammar::Quantifier::Any);
    for (index, operand) in
        (FIRST..known_end(inst, info)).zip(info.operands.iter().chain(repeated.into_iter().cycle()))
    {
        let def = cx.def(inst.id(index));
        let is = |op: R| def.is_ext_inst() && def.id(0) == inst.id(0) && R(def.word(1)) == op;
        match operand.name {
            "Kernel" if is_kernel => {}

            "Kernel" | "Decl" => ensure!(
                is(R::Kernel),
                "{} must be a Kernel of the same import",
                cx.label(inst, index)
            ),
            "ArgInfo" => ensure!(
                is(R::ArgumentInfo),
                "{} must be an ArgumentInfo of the same import",
                cx.label(inst, index)
            ),
            "Name" | "Type Name" | "Attributes" | "Data" | "FormatString" => text(cx, inst, index)?,
            _ => number(cx, inst, index)?,
        }
    }
    Ok(())
}

fn kernel(cx: &Context, inst: Inst) -> Check {
    let (function, name) = (inst.id(FIRST), cx.def(inst.id(FIRST + 1)).args);
    let mut entry_points =
        cx.entry_points.iter().filter(|entry_point| entry_point.function == function);
    let is_compute =
        entry_points.clone().all(|entry_point| entry_point.model == ExecutionModel::GLCompute);
    ensure!(
        is_compute,
        "Kernel must refer to a function that is only a GLCompute entry point, but {function} is not"
    );
    ensure!(
        entry_points.any(|entry_point| entry_point.name == name),
        "Kernel's function and name must be those of an entry point"
    );
    Ok(())
}

fn text(cx: &Context, inst: Inst, index: usize) -> Check {
    ensure!(cx.op(inst.id(index)) == Op::String, "{} must be an OpString", cx.label(inst, index));
    Ok(())
}

fn number(cx: &Context, inst: Inst, index: usize) -> Check {
    let id = inst.id(index);
    ensure!(
        cx.op(id) == Op::Constant && cx.type_of(id).is(Shape::UINT32),
        "{} must be a 32-bit unsigned OpConstant",
        cx.label(inst, index)
    );
    Ok(())
}

pub fn check_graph_debug_info(cx: &Context) {
    let graphs: Vec<_> = cx
        .instructions()
        .filter(|inst| matches!(inst.op, Op::GraphARM | Op::GraphEndARM))
        .collect();
    // `OpGraphEndARM` has no result, which is what an instruction between graphs gets.
    let graph_of = |id| {
        let before = graphs.partition_point(|graph| graph.offset < cx.def(id).offset);
        graphs[..before].last().map_or(Id::NONE, |graph| graph.result)
    };
    for inst in
        cx.instructions().filter(|&inst| cx.ext_inst_set(inst) == Some(ExtInstSet::GraphDebugInfo))
    {
        cx.report(inst, Rule::DebugInfo, graph_debug_info(cx, inst, &graph_of));
    }
}

fn graph_debug_info(cx: &Context, inst: Inst, graph_of: &dyn Fn(Id) -> Id) -> Check {
    cx.result_fits(inst, Want::Opaque(Op::TypeVoid))?;
    let subject = inst.id(FIRST);
    match G(inst.word(1)) {
        G::DebugGraph => ensure!(
            cx.op(subject) == Op::GraphARM,
            "DebugGraph describes a graph, but {subject} is not one"
        ),
        G::DebugOperation => {
            let graph = sibling(cx, inst, subject)
                .filter(|def| G(def.word(1)) == G::DebugGraph)
                .map(|def| def.id(FIRST));
            ensure!(graph.is_some(), "DebugOperation needs a DebugGraph, but {subject} is not one");
            ensure!(inst.has(FIRST + 2), "DebugOperation must list at least one instruction");
            let stray = inst.ids(FIRST + 2).find(|&id| Some(graph_of(id)) != graph);
            ensure!(
                stray.is_none(),
                "{} is not in the graph that {subject} describes",
                stray.unwrap_or_default()
            );
        }
        G::DebugTensor => {
            let (ty, is_indexed) = (cx.type_of(subject), inst.has(FIRST + 2));
            let is_composite = ty.is_array() || ty.op == Op::TypeStruct;
            cx.operand_meets(
                inst,
                FIRST,
                is_composite || ty.op == Op::TypeTensorARM,
                "a tensor or a composite of tensors",
            )?;
            ensure!(
                is_composite == is_indexed,
                "DebugTensor takes an index for a composite, and only then"
            );
            if is_indexed {
                number(cx, inst, FIRST + 2)?;
            }
        }
        _ => return Ok(()),
    }
    text(cx, inst, FIRST + 1)
}
