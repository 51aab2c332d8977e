//! Structured control flow (section 2.11).
//!
//! The specification defines a construct as a set of blocks, which takes quadratic time to list.
//! But a header's merge block, continue target and cases are all its children in the structural
//! dominator tree. So one walk down that tree gives each block its innermost construct, and each
//! construct the targets that may be broken to; then every branch is checked in constant time.

use bumpalo::Bump;
use sinopia_spirv_grammar::Op;

use super::{Flow, NO_MAXIMAL_RECONVERGENCE, targets};
use crate::Rule;
use crate::context::List;
use crate::fault::{Check, Fault, ensure_within, fault};
use crate::graph::{Dominators, Graph, NONE};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Function,
    Selection,
    Switch,
    Case,
    Loop,
    Continue,
}

/// A construct, and what it inherits from those around it.
#[derive(Clone, Copy)]
struct Construct {
    kind: Kind,
    /// The block that starts it.
    entry: u32,
    /// The header of the innermost loop, and of the innermost switch inside that loop.
    loop_header: u32,
    switch_header: u32,
    /// Whether it is in that loop's continue construct.
    is_continuing: bool,
    depth: u32,
}

const FUNCTION: Construct = Construct {
    kind: Kind::Function,
    entry: NONE,
    loop_header: NONE,
    switch_header: NONE,
    is_continuing: false,
    depth: 0,
};

#[derive(Clone, Copy)]
struct Node {
    /// What its merge instruction declares.
    merge: u32,
    continue_target: u32,
    /// For a loop header: the block that branches back to it.
    back_edge: u32,
    /// For a case: its switch, and the case that it falls into and is fallen into from.
    switch: u32,
    falls_to: u32,
    falls_from: u32,
    is_merge: bool,
    /// Whether a conditional branch to it needs no merge of its own.
    is_known_exit: bool,
    /// The innermost construct around it, before and after counting the one that its own merge
    /// instruction opens, as indices.
    outer: u32,
    inner: u32,
}

const PLAIN: Node = Node {
    merge: NONE,
    continue_target: NONE,
    back_edge: NONE,
    switch: NONE,
    falls_to: NONE,
    falls_from: NONE,
    is_merge: false,
    is_known_exit: false,
    outer: 0,
    inner: 0,
};

/// The graph with merge and continue edges added, and buffers that the next function reuses.
pub(super) struct Structure<'a> {
    nodes: List<'a, Node>,
    /// The function's own is the first.
    constructs: List<'a, Construct>,
    successors: Graph<'a>,
    predecessors: Graph<'a>,
    dominators: Dominators<'a>,
}

macro_rules! ensure_at {
    ($flow:ident, $block:expr, $condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(fault!($($message)+).at($flow.label($block)));
        }
    };
}

impl<'a> Structure<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Structure {
            nodes: List::new_in(arena),
            constructs: List::new_in(arena),
            successors: Graph::new(arena),
            predecessors: Graph::new(arena),
            dominators: Dominators::new(arena),
        }
    }

    /// Stops at the first fault, since a broken construct leaves those after it undefined.
    pub fn check(&mut self, flow: &Flow) -> Check {
        self.declare(flow)?;
        if !flow.cx.is_shader() {
            return Ok(());
        }
        self.predecessors.reverse(&self.successors);
        self.dominators.compute(&self.successors, &self.predecessors);
        for step in [Self::edges, Self::nest, Self::exits] {
            for index in (0..self.dominators.postorder().len()).rev() {
                step(self, flow, self.dominators.postorder()[index])?;
            }
        }
        for &block in self.dominators.postorder() {
            let opened = self.construct(self.node(block).inner);
            if opened.kind == Kind::Switch && opened.entry == block {
                self.case_order(flow, block)?;
            }
        }
        self.unreachable_cycles(flow)
    }

    fn node(&self, block: u32) -> &Node {
        &self.nodes[block as usize]
    }

    fn node_mut(&mut self, block: u32) -> &mut Node {
        &mut self.nodes[block as usize]
    }

    fn construct(&self, index: u32) -> Construct {
        self.constructs[index as usize]
    }

    fn add(&mut self, construct: Construct) -> u32 {
        self.constructs.push(construct);
        self.constructs.len() as u32 - 1
    }

    /// Reads the merge instructions.
    fn declare(&mut self, flow: &Flow) -> Check {
        self.nodes.clear();
        self.nodes.resize(flow.blocks.len(), PLAIN);
        self.constructs.clear();
        self.constructs.reserve(flow.blocks.len());
        self.add(FUNCTION);
        self.successors.clear(flow.blocks.len());
        for (block, offsets) in (0..).zip(flow.blocks) {
            let inst = flow.cx.inst_at(offsets.merge);
            if let Some(merge) = flow.block(inst.id(0)) {
                if std::mem::replace(&mut self.node_mut(merge).is_merge, true) {
                    let fault = fault!("{} is the merge block of two headers", flow.id(merge));
                    return Err(fault.at(flow.cx.def(flow.function.id)));
                }
                if merge == block && inst.op == Op::LoopMerge {
                    return Err(fault!("a loop header cannot be its own merge block").at(inst));
                }
                self.node_mut(block).merge = merge;
                self.successors.push_edge(merge);
            }
            if let Some(target) = flow.block(inst.id(1)).filter(|_| inst.op == Op::LoopMerge) {
                self.node_mut(block).continue_target = target;
                self.successors.push_edge(target);
            }
            flow.successors
                .neighbours(block)
                .iter()
                .for_each(|&target| self.successors.push_edge(target));
            self.successors.end_node();
        }
        Ok(())
    }

    /// Finds back edges, and checks that a block which chooses between paths declares where they
    /// meet.
    fn edges(&mut self, flow: &Flow, block: u32) -> Check {
        let Node { merge, continue_target, .. } = *self.node(block);
        for declared in [merge, continue_target].into_iter().filter(|&declared| declared != NONE) {
            self.node_mut(declared).is_known_exit = true;
        }
        let (terminator, successors) = (flow.terminator(block), flow.successors.neighbours(block));
        let mut new_paths = 0;
        for &target in successors {
            if self.is_back_edge(flow, block, target)? {
                let earlier = std::mem::replace(&mut self.node_mut(target).back_edge, block);
                ensure_at!(
                    flow,
                    target,
                    earlier == NONE || earlier == block,
                    "the loop {} has more than one back edge",
                    flow.id(target)
                );
            }
            if terminator.op != Op::Branch {
                new_paths +=
                    usize::from(!std::mem::replace(&mut self.node_mut(target).is_known_exit, true));
            }
        }
        let is_selection = merge != NONE && continue_target == NONE;
        if terminator.op == Op::Switch && merge == NONE || new_paths > 1 && !is_selection {
            return Err(fault!("this {} needs an OpSelectionMerge", terminator.op).at(terminator));
        }
        Ok(())
    }

    /// Places a block in its construct, and checks the one that it opens.
    fn nest(&mut self, flow: &Flow, block: u32) -> Check {
        let outer = match self.dominators.parent(block) {
            NONE => 0,
            parent => {
                let Node { merge, continue_target, outer, inner, .. } = *self.node(parent);
                let opened = Construct { entry: block, ..self.construct(inner) };
                if merge == block {
                    outer
                } else if continue_target == block {
                    self.add(Construct { kind: Kind::Continue, is_continuing: true, ..opened })
                } else if self.node(block).switch == parent {
                    self.add(Construct { kind: Kind::Case, ..opened })
                } else {
                    inner
                }
            }
        };
        let around = self.construct(outer);
        let limit = flow.cx.options.limits.control_flow_nesting_depth;
        ensure_within(
            around.depth as usize,
            limit,
            "levels of control flow",
            "--max-control-flow-nesting-depth",
        )
        .map_err(|fault| fault.at(flow.label(block)))?;
        let inner = if self.node(block).merge == NONE {
            outer
        } else {
            self.open(flow, block, around).map(|opened| self.add(opened))?
        };
        (self.node_mut(block).outer, self.node_mut(block).inner) = (outer, inner);
        Ok(())
    }

    fn open(&mut self, flow: &Flow, header: u32, outer: Construct) -> Check<Construct> {
        let Node { merge, continue_target: target, back_edge, .. } = *self.node(header);
        let id = |block| flow.id(block);
        let is_child = |block| self.dominators.parent(block) == header;
        ensure_at!(
            flow,
            merge,
            is_child(merge),
            "the header {} must strictly dominate its merge block, {}",
            id(header),
            id(merge)
        );
        let opened =
            Construct { kind: Kind::Selection, entry: header, depth: outer.depth + 1, ..outer };
        if target != NONE {
            ensure_at!(flow, header, back_edge != NONE, "the loop {} has no back edge", id(header));
            ensure_at!(
                flow,
                target,
                target == header || is_child(target),
                "the loop {} must dominate its continue target, {}",
                id(header),
                id(target)
            );
            let dominates = self.dominators.dominates(target, back_edge);
            ensure_at!(
                flow,
                back_edge,
                dominates,
                "the continue target {} must dominate the back edge from {}",
                id(target),
                id(back_edge)
            );
            ensure_at!(
                flow,
                back_edge,
                target != header || back_edge == header,
                "the loop {} is its own continue target, so it must be one block",
                id(header)
            );
            return Ok(Construct {
                kind: Kind::Loop,
                loop_header: header,
                switch_header: NONE,
                is_continuing: false,
                ..opened
            });
        }
        if flow.terminator(header).op != Op::Switch {
            return Ok(opened);
        }
        for &case in flow.successors.neighbours(header).iter().filter(|&&case| case != merge) {
            let is_own = self.dominators.parent(case) == header;
            ensure_at!(
                flow,
                header,
                is_own,
                "the switch {} must dominate its case {}",
                id(header),
                id(case)
            );
            self.node_mut(case).switch = header;
        }
        Ok(Construct { kind: Kind::Switch, switch_header: header, ..opened })
    }

    /// Checks that each branch from a block stays in its construct, or leaves it in a permitted
    /// way.
    fn exits(&mut self, flow: &Flow, block: u32) -> Check {
        let Node { outer, merge, .. } = *self.node(block);
        let outer = self.construct(outer);
        let id = |block| flow.id(block);
        let around = if outer.is_continuing { *self.node(outer.loop_header) } else { PLAIN };
        let successors = flow.successors.neighbours(block);
        if around.back_edge == block {
            let is_last = outer.kind == Kind::Continue && merge == NONE;
            ensure_at!(
                flow,
                block,
                is_last,
                "the back edge from {} cannot be inside a construct of its own",
                id(block)
            );
            let stray = successors
                .iter()
                .find(|&&target| target != outer.loop_header && target != around.merge);
            return stray.map_or(Ok(()), |&target| Err(self.bad_exit(flow, block, target)));
        }
        if outer.is_continuing && successors.is_empty() {
            return Err(self.unfinished_continue(flow, block, outer));
        }
        successors.iter().try_for_each(|&target| self.exit(flow, block, target))
    }

    fn exit(&mut self, flow: &Flow, block: u32, target: u32) -> Check {
        let (here, there) = (self.node(block).inner, *self.node(target));
        let within = self.construct(here);
        let declared = |header: u32| if header == NONE { &PLAIN } else { self.node(header) };
        let innermost_loop = declared(within.loop_header);
        let leaves_loop =
            target == innermost_loop.merge || target == innermost_loop.continue_target;
        if leaves_loop && within.is_continuing {
            return Err(self.unfinished_continue(flow, block, within));
        }
        let is_break = leaves_loop
            || target == declared(within.switch_header).merge
            || within.kind == Kind::Selection && target == declared(within.entry).merge;
        if is_break || there.outer == here || there.switch == block {
            return Ok(());
        }
        if within.kind != Kind::Case || there.switch != within.switch_header {
            return Err(self.bad_exit(flow, block, target));
        }
        let (case, id) = (within.entry, |block| flow.id(block));
        let other = std::mem::replace(&mut self.node_mut(case).falls_to, target);
        ensure_at!(
            flow,
            case,
            other == NONE || other == target,
            "the case {} falls into both {} and {}",
            id(case),
            id(other),
            id(target)
        );
        let other = std::mem::replace(&mut self.node_mut(target).falls_from, case);
        ensure_at!(
            flow,
            target,
            other == NONE || other == case,
            "the cases {} and {} both fall into {}",
            id(other),
            id(case),
            id(target)
        );
        Ok(())
    }

    #[cold]
    fn bad_exit(&self, flow: &Flow, block: u32, target: u32) -> Fault {
        let (within, from, to) =
            (self.construct(self.node(block).inner), flow.id(block), flow.id(target));
        let (what, ways) = match within.kind {
            Kind::Function => {
                return fault!("{from} branches to {to}, past the header of its construct")
                    .at(flow.label(block));
            }
            Kind::Selection => ("selection", "its merge block, a break or a continue"),
            Kind::Switch | Kind::Case => ("case", "another case, a break or a continue"),
            Kind::Loop => ("loop", "its merge block or continue target"),
            Kind::Continue => ("continue construct", "its loop's header or merge block"),
        };
        let blamed = if within.kind == Kind::Case { within.entry } else { block };
        fault!(
            "{from} branches to {to}, but the {what} {} can only be left by {ways}",
            flow.id(within.entry)
        )
        .at(flow.label(blamed))
    }

    #[cold]
    fn unfinished_continue(&self, flow: &Flow, block: u32, within: Construct) -> Fault {
        let back_edge = self.node(within.loop_header).back_edge;
        let fault = fault!(
            "{} leaves a continue construct, all of whose paths must reach {}",
            flow.id(block),
            flow.id(back_edge)
        );
        fault.at(flow.label(back_edge))
    }

    /// Even among blocks that cannot be reached, only a loop can be a cycle.
    fn unreachable_cycles(&mut self, flow: &Flow) -> Check {
        let reachable = self.dominators.postorder().len();
        if reachable == self.nodes.len() {
            return Ok(());
        }
        let sources = (0..self.successors.len())
            .filter(|&block| self.predecessors.neighbours(block).is_empty());
        sources
            .chain(0..self.successors.len())
            .for_each(|root| self.dominators.search_from(root, &self.successors));
        for &block in &self.dominators.postorder()[reachable..] {
            flow.successors
                .neighbours(block)
                .iter()
                .try_for_each(|&target| self.is_back_edge(flow, block, target).map(drop))?;
        }
        Ok(())
    }

    /// Whether a branch is a back edge, which must then lead to a loop header.
    fn is_back_edge(&self, flow: &Flow, block: u32, target: u32) -> Check<bool> {
        let is_back = self.dominators.is_back_edge(block, target);
        let is_allowed = !is_back || self.node(target).continue_target != NONE;
        ensure_at!(
            flow,
            block,
            is_allowed,
            "{} branches back to {}, which is no loop header",
            flow.id(block),
            flow.id(target)
        );
        Ok(is_back)
    }

    /// A case must be listed right before the one that it falls into.
    fn case_order(&self, flow: &Flow, header: u32) -> Check {
        let inst = flow.terminator(header);
        let mut listed = targets(flow.cx, inst).filter_map(|label| flow.block(label));
        let default = listed.next().unwrap_or(NONE);
        let is_default_listed = listed.clone().any(|case| case == default);
        let mut listed = listed.peekable();
        while let Some(case) = listed.next() {
            if listed.peek() == Some(&case) || self.node(case).switch != header {
                continue;
            }
            let mut next = self.node(case).falls_to;
            if next == default && !is_default_listed {
                next = self.node(default).falls_to;
            }
            if next != NONE && listed.peek() != Some(&next) {
                let fault = fault!(
                    "the case {} falls into {}, so it must be listed right before it",
                    flow.id(case),
                    flow.id(next)
                );
                return Err(fault.at(inst));
            }
        }
        Ok(())
    }

    /// With maximal reconvergence, paths can only join where the structure says that they do.
    pub fn check_reconvergence(&self, flow: &Flow) {
        let mut may_join: Vec<_> =
            self.nodes.iter().map(|node| node.is_merge || node.continue_target != NONE).collect();
        for (block, node) in (0..).zip(&self.nodes) {
            let cases = if flow.terminator(block).op == Op::Switch {
                flow.successors.neighbours(block)
            } else {
                &[]
            };
            for &target in
                cases.iter().chain([&node.continue_target]).filter(|&&target| target != NONE)
            {
                may_join[target as usize] = true;
            }
        }
        for block in (0..flow.successors.len()).filter(|&block| !may_join[block as usize]) {
            if flow.predecessors.neighbours(block).len() > 1 {
                let label = flow.label(block);
                flow.cx.report(
                    label,
                    Rule::StructuredControlFlow,
                    flow.cx.demand(label, &NO_MAXIMAL_RECONVERGENCE),
                );
            }
        }
    }
}
