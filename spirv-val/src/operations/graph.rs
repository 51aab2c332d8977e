//! `SPV_ARM_graph`: graph types, entry points and bodies.

use rustc_hash::{FxHashMap, FxHashSet};
use sinopia_spirv_grammar::{Op, StorageClass, string_words};

use super::signature::{INT, Want};
use crate::Rule;
use crate::context::{Context, Id, Inst};
use crate::fault::{Check, bail, ensure, fault, standalone};

pub(super) fn check_type(cx: &Context, inst: Inst) -> Check {
    let (inputs, all) = (inst.word(0), inst.rest(1).len());
    ensure!(
        all > inputs as usize,
        "a graph needs an output, but this type lists {all} types for its {inputs} inputs"
    );
    for ty in inst.ids(1).map(|id| cx.ty(id)) {
        let tensor = if ty.is_array() { cx.ty(ty.element) } else { ty };
        ensure!(
            tensor.op == Op::TypeTensorARM,
            "a graph's inputs and outputs are tensors or arrays of them, but {} is neither",
            ty.id
        );
    }
    Ok(())
}

/// The rules that span instructions, for a module that has the capability.
pub(super) fn check_module(cx: &Context) {
    let mut graphs = Graphs::default();
    for inst in cx.instructions() {
        cx.reject(inst, Rule::Graph, graphs.instruction(cx, inst));
    }
    if graphs.body.is_some() {
        cx.report(
            Inst::NONE,
            Rule::ModuleLayout,
            Err(fault!("the module ends inside a graph, without OpGraphEndARM")),
        );
    }
    if graphs.names.is_empty() {
        cx.report(
            Inst::NONE,
            Rule::Graph,
            Err(fault!("the module has the GraphARM capability, but no OpGraphEntryPointARM")),
        );
    }
}

#[derive(Default)]
struct Graphs<'a> {
    constants: FxHashSet<u32>,
    names: FxHashSet<&'a [u32]>,
    body: Option<Body<'a>>,
    /// Whether the section of graphs has begun.
    has_begun: bool,
}

struct Body<'a> {
    ty: Inst<'a>,
    previous: Op,
    /// The elements taken so far of each input and output; `None` is the whole of it.
    taken: FxHashMap<(Op, u64), FxHashSet<Option<u64>>>,
}

impl<'a> Graphs<'a> {
    fn instruction(&mut self, cx: &Context<'a>, inst: Inst<'a>) -> Check {
        if let Some(body) = &mut self.body {
            let checked = body.instruction(cx, inst);
            self.body.take_if(|_| inst.op == Op::GraphEndARM);
            return checked;
        }
        match inst.op {
            Op::GraphConstantARM => {
                cx.result_fits(inst, Want::Opaque(Op::TypeTensorARM))?;
                ensure!(
                    self.constants.insert(inst.word(0)),
                    "two graph constants have the number {}",
                    inst.word(0)
                );
            }
            Op::GraphEntryPointARM => {
                self.has_begun = true;
                self.entry_point(cx, inst)?;
            }
            Op::GraphARM => {
                self.has_begun = true;
                self.body = Some(Body {
                    ty: cx.def(inst.result_type),
                    previous: inst.op,
                    taken: FxHashMap::default(),
                });
                cx.result_fits(inst, Want::Opaque(Op::TypeGraphARM))?;
            }
            Op::GraphInputARM | Op::GraphSetOutputARM | Op::GraphEndARM => {
                bail!("{} must be in a graph", inst.op)
            }
            Op::CompositeExtract | Op::ExtInst => {
                ensure!(
                    !self.has_begun || cx.is_non_semantic(inst),
                    "{} must be in a graph or a function",
                    inst.op
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn entry_point(&mut self, cx: &Context, inst: Inst<'a>) -> Check {
        let (name, interface) = inst.rest(1).split_at(string_words(inst.rest(1)).unwrap_or(0));
        ensure!(self.names.insert(name), "two graph entry points are named {:?}", inst.string(1));
        let graph = cx.def(inst.id(0));
        ensure!(
            graph.op == Op::GraphARM,
            "{} needs a graph, but {} is not one",
            inst.op,
            inst.id(0)
        );
        let types = cx.def(graph.result_type).ids(1);
        ensure!(
            types.len() == interface.len(),
            "{} has {} inputs and outputs, but the interface lists {}",
            graph.result,
            types.len(),
            interface.len()
        );
        for (variable, ty) in interface.iter().map(|&id| cx.def(Id(id))).zip(types) {
            let pointer = cx.ty(variable.result_type);
            if variable.op != Op::Variable || pointer.storage != StorageClass::UniformConstant {
                return Err(fault!(
                    "{} is in a graph's interface, so it must be a UniformConstant variable",
                    variable.result
                )
                .at(variable));
            }
            ensure!(
                pointer.element == ty,
                "{} must hold a {ty}, as the graph's type says",
                variable.result
            );
        }
        Ok(())
    }
}

impl Body<'_> {
    fn instruction(&mut self, cx: &Context, inst: Inst) -> Check {
        if cx.is_non_semantic(inst) {
            return Ok(());
        }
        let previous = std::mem::replace(&mut self.previous, inst.op);
        match inst.op {
            Op::GraphInputARM => {
                ensure!(
                    matches!(previous, Op::GraphARM | Op::GraphInputARM),
                    "OpGraphInputARM must be at the start of its graph"
                );
                cx.result_is(inst, self.port(cx, inst, 0)?)
            }
            Op::GraphSetOutputARM => cx.operand_is(inst, 0, self.port(cx, inst, 1)?),
            Op::GraphEndARM if previous == Op::GraphSetOutputARM => Ok(()),
            Op::GraphEndARM => bail!("a graph must end by setting its outputs"),
            Op::ExtInst | Op::CompositeExtract if previous != Op::GraphSetOutputARM => Ok(()),
            Op::ExtInst | Op::CompositeExtract => {
                bail!("{} must come before its graph's outputs are set", inst.op)
            }
            _ => bail!("{} cannot be in a graph", inst.op),
        }
    }

    /// The type of the input or output, or of its element, that the operands from `first` on
    /// select.
    fn port(&mut self, cx: &Context, inst: Inst, first: usize) -> Check<Id> {
        let all = self.ty.rest(1);
        let (inputs, outputs) = all.split_at(all.len().min(self.ty.word(0) as usize));
        let (ports, what, vuid) = match inst.op {
            Op::GraphInputARM => (inputs, "input", standalone!("OpGraphInputARM-09931")),
            _ => (outputs, "output", standalone!("OpGraphSetOutputARM-09932")),
        };
        for index in (first..inst.args.len()).take(2) {
            cx.operand_fits(inst, index, INT)?;
            if cx.is_vulkan() {
                cx.constant_operand(inst, index).map_err(|fault| fault.vuid(vuid))?;
            }
        }
        let as_given = if first == 0 { inst.result_type } else { cx.type_of(inst.id(0)).id };
        let Some(index) = cx.constant(inst.id(first)) else { return Ok(as_given) };
        let Some(&port) = ports.get(index as usize) else {
            bail!("there is no {what} {index}: the graph has {}", ports.len())
        };
        let (port, element) = (cx.ty(Id(port)), cx.constant(inst.id(first + 1)));
        if inst.has(first + 1) {
            ensure!(port.is_array(), "{what} {index} is no array, so it has no element to select");
            let Some(element) = element else { return Ok(port.element) };
            ensure!(
                port.count == 0 || element < port.count.into(),
                "{what} {index} has {} elements, so it has no element {element}",
                port.count
            );
        }
        let taken = self.taken.entry((inst.op, index)).or_default();
        let is_free = if element.is_some() { !taken.contains(&None) } else { taken.is_empty() };
        ensure!(
            is_free && taken.insert(element),
            "the graph has a second {} for {what} {index}",
            inst.op
        );
        Ok(if element.is_some() { port.element } else { port.id })
    }
}
