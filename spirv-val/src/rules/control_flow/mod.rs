//! Control flow: its instructions (section 3.3.17), and each function's graph of blocks.

mod dominance;
mod structured;

use sinopia_spirv_grammar::{ExecutionMode, LoopControl as L, Op, Version, mask_bits};

use crate::Rule;
use crate::context::{Block, Context, Demand, Function, Id, Inst, List};
use crate::fault::{Check, ensure, ensure_within, fault};
use crate::graph::{Dominators, Graph};
use crate::shape::Shape;

/// The labels that a terminator can lead to, with a switch's default first.
#[inline]
fn targets<'a>(cx: &Context, inst: Inst<'a>) -> impl Iterator<Item = Id> + Clone + use<'a> {
    let (words, step) = match inst.op {
        Op::Branch => (inst.args, 1),
        Op::BranchConditional => (&inst.args[1..3], 1),
        Op::Switch => (inst.rest(1), 1 + cx.type_of(inst.id(0)).width.div_ceil(32).max(1) as usize),
        _ => (&[][..], 1),
    };
    words.iter().step_by(step).map(|&label| Id(label))
}

pub(super) fn branch(cx: &Context, inst: Inst) -> Check {
    if inst.op == Op::Switch {
        cx.operand(inst, 0, Shape::INT)?;
        let cases = targets(cx, inst).count() - 1;
        return ensure_within(
            cases,
            cx.options.limits.switch_branches,
            "cases",
            "--max-switch-branches",
        );
    }
    ensure!(matches!(inst.args.len(), 3 | 5), "a conditional branch has two weights or none");
    cx.operand(inst, 0, Shape::BOOL)?;
    if inst.id(1) == inst.id(2) {
        ensure!(
            cx.version < Version::V1_6,
            "from SPIR-V 1.6 a conditional branch needs two different targets"
        );
        cx.demand(inst, &NO_MAXIMAL_RECONVERGENCE)?;
    }
    Ok(())
}

static NO_MAXIMAL_RECONVERGENCE: Demand = Demand {
    is_met: |cx, entry| !cx.has_mode(entry, &[ExecutionMode::MaximallyReconvergesKHR]),
    needs: "an entry point without MaximallyReconvergesKHR, since paths join here outside any merge",
    vuid: None,
};

pub(super) fn merge(cx: &Context, inst: Inst) -> Check {
    let (other, next) =
        (if inst.op == Op::LoopMerge { Op::Branch } else { Op::Switch }, cx.after(inst).op);
    ensure!(
        next == Op::BranchConditional || next == other,
        "{} must come right before OpBranchConditional or {other}",
        inst.op
    );
    if inst.op == Op::SelectionMerge {
        return Ok(());
    }
    ensure!(inst.id(0) != inst.id(1), "a loop's merge block cannot be its continue target");
    let control = L(inst.word(2));
    for unrolling in [L::Unroll, L::PeelCount, L::PartialCount] {
        ensure!(
            !(control.intersects(L::DontUnroll) && control.intersects(unrolling)),
            "a loop cannot have both DontUnroll and {unrolling}"
        );
    }
    if control.intersects(L::IterationMultiple) {
        let earlier =
            mask_bits(control.0 & (L::DependencyLength | L::MinIterations | L::MaxIterations).0)
                .count();
        ensure!(inst.word(3 + earlier) > 0, "IterationMultiple must be above 0");
    }
    Ok(())
}

/// One function's blocks, numbered from 0, with buffers that the next function reuses.
struct Flow<'a> {
    cx: &'a Context<'a>,
    function: &'a Function,
    blocks: &'a [Block],
    successors: Graph<'a>,
    predecessors: Graph<'a>,
    dominators: Dominators<'a>,
    /// For each block, the position of the last instruction to name it.
    stamps: List<'a, u32>,
}

pub(super) fn check_functions(cx: &Context) {
    let Some(first) = cx.functions.first() else { return };
    let mut flow = Flow {
        cx,
        function: first,
        blocks: &[],
        successors: Graph::new(cx.arena),
        predecessors: Graph::new(cx.arena),
        dominators: Dominators::new(cx.arena),
        stamps: List::new_in(cx.arena),
    };
    let mut structure = structured::Structure::new(cx.arena);
    let reconverges =
        cx.modes.iter().any(|mode| mode.kind == ExecutionMode::MaximallyReconvergesKHR);
    for function in &cx.functions {
        (flow.function, flow.blocks) = (function, &cx.blocks[function.blocks.clone()]);
        let is_straight = flow.check_returns() && function.phis.is_empty();
        if !is_straight && flow.connect() {
            flow.check_dominance();
            let check = structure.check(&flow);
            let is_structured = check.is_ok();
            cx.report(Inst::NONE, Rule::StructuredControlFlow, check);
            if reconverges && is_structured {
                structure.check_reconvergence(&flow);
            }
        }
    }
}

impl<'a> Flow<'a> {
    fn label(&self, block: u32) -> Inst<'a> {
        self.cx.inst_at(self.blocks[block as usize].label)
    }

    fn id(&self, block: u32) -> Id {
        self.label(block).result
    }

    fn terminator(&self, block: u32) -> Inst<'a> {
        self.cx.inst_at(self.blocks[block as usize].terminator)
    }

    /// The block of this function that `label` starts.
    #[inline]
    fn block(&self, label: Id) -> Option<u32> {
        let def = self.cx.ids.get(label);
        let is_own = def.op == Op::Label && self.function.blocks.contains(&(def.index as usize));
        is_own.then(|| def.index - self.function.blocks.start as u32)
    }

    /// Checks what the function returns, and says whether it has no branch at all.
    fn check_returns(&self) -> bool {
        let (cx, function) = (self.cx, self.function.id);
        let expected = cx.type_of(function);
        let mut is_straight = self.blocks.len() <= 1;
        for block in self.blocks {
            let inst = cx.inst_at(block.terminator);
            let check = match (inst.op, expected.op) {
                (_, Op::Nop) | (Op::Return, Op::TypeVoid) => Ok(()),
                (Op::Return, _) => {
                    Err(fault!("{function} must return a value of type {}", expected.id))
                }
                (Op::ReturnValue, Op::TypeVoid) => {
                    Err(fault!("{function} is void, so it cannot return a value"))
                }
                (Op::ReturnValue, _) => cx.operand_is(inst, 0, expected.id),
                _ => Ok(()),
            };
            cx.report(inst, Rule::ControlFlow, check);
            is_straight &= block.merge == 0
                && !matches!(inst.op, Op::Branch | Op::BranchConditional | Op::Switch);
        }
        is_straight
    }

    /// Builds the graph of branches, and says whether all of them, and all merges, name its blocks.
    fn connect(&mut self) -> bool {
        let cx = self.cx;
        let mut is_whole = true;
        self.successors.clear(self.blocks.len());
        self.stamps.clear();
        self.stamps.resize(self.blocks.len(), 0);
        for block in self.blocks {
            let (merge, terminator) = (cx.inst_at(block.merge), cx.inst_at(block.terminator));
            for label in merge.ids(0).take(if merge.op == Op::LoopMerge { 2 } else { 1 }) {
                is_whole &= self.resolve(merge, label).is_some();
            }
            for label in targets(cx, terminator) {
                match self.resolve(terminator, label) {
                    Some(target) if self.stamp(target, terminator) => {
                        self.successors.push_edge(target)
                    }
                    Some(_) => {}
                    None => is_whole = false,
                }
            }
            self.successors.end_node();
            // A merge instruction that is out of place was reported, and makes no sense of the
            // graph.
            is_whole &= block.merge == 0 || cx.after(merge).offset == block.terminator;
        }
        self.predecessors.reverse(&self.successors);
        is_whole
    }

    /// Whether this is the first time that `user` names `block`.
    fn stamp(&mut self, block: u32, user: Inst) -> bool {
        std::mem::replace(&mut self.stamps[block as usize], user.offset) != user.offset
    }

    #[inline]
    fn resolve(&self, user: Inst, label: Id) -> Option<u32> {
        let (cx, block) = (self.cx, self.block(label));
        let function = self.function.id;
        let fault = match block {
            Some(0) if user.op != Op::LoopMerge && user.op != Op::SelectionMerge => {
                fault!("{label} is the first block of {function}, so nothing can branch to it")
                    .at(cx.def(function))
            }
            Some(_) => return block,
            None if cx.op(label) == Op::Label => {
                fault!("{label} is not a block of {function}").at(cx.def(function))
            }
            None => fault!("{} needs a label, but {label} is none", user.op),
        };
        cx.report(user, Rule::ControlFlow, Err(fault));
        None
    }
}
