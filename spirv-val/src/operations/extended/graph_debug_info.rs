//! `NonSemantic.Graph.DebugInfo`.

use sinopia_spirv_grammar::{ExtInstSet, GraphDebugInfoOp as G, Op};

use super::{FIRST, number, sibling, text};
use crate::Rule;
use crate::context::{Context, Id, Inst};
use crate::fault::{Check, ensure};
use crate::operations::signature::Want;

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
