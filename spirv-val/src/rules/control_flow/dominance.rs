//! Static single assignment (section 2.5.1): definitions dominate uses, and `OpPhi` joins values.

use sinopia_spirv_grammar::{Capability, Op};

use super::Flow;
use crate::Rule;
use crate::context::{Contains, Id, Inst};
use crate::fault::{Check, ensure, fault};
use crate::graph::NONE;

impl Flow<'_> {
    pub(super) fn check_dominance(&mut self) {
        let cx = self.cx;
        // If each block can be entered from an earlier one, its dominators are earlier too.
        let is_ordered = (1..self.successors.len()).all(|block| {
            self.predecessors.neighbours(block).first().is_some_and(|&first| first < block)
        });
        if is_ordered && self.function.cross_uses.is_empty() && self.function.phis.is_empty() {
            return;
        }
        self.dominators.compute(&self.successors, &self.predecessors);
        for block in 1..self.successors.len() {
            let dominator = self.dominators.parent(block);
            if dominator != NONE && dominator > block {
                let fault = fault!(
                    "block {} must come after {}, which dominates it",
                    self.id(block),
                    self.id(dominator)
                );
                cx.report(self.label(block), Rule::Dominance, Err(fault));
            }
        }
        for used in &cx.cross_uses[self.function.cross_uses.clone()] {
            let block = self.local(used.block);
            if !self.reaches(used.id, block) {
                let (id, home) = (used.id, self.id(self.local(cx.ids.get(used.id).block)));
                let fault = fault!(
                    "{id} is used in block {}, which its own block, {home}, does not dominate",
                    self.id(block)
                );
                cx.report(
                    cx.inst_at(used.offset),
                    Rule::Dominance,
                    Err(fault.at(self.label(block))),
                );
            }
        }
        for phi in cx.phis[self.function.phis.clone()].iter().map(|&offset| cx.inst_at(offset)) {
            cx.reject(phi, Rule::ControlFlow, self.phi(phi));
        }
    }

    /// Converts a `Def::block` of this function.
    fn local(&self, block: u32) -> u32 {
        block.wrapping_sub(self.function.blocks.start as u32 + 1)
    }

    /// Whether a value is defined on every path to the end of `block`.
    #[inline]
    fn reaches(&self, id: Id, block: u32) -> bool {
        let home = self.cx.ids.get(id).block;
        let is_local = self.local(home) < self.successors.len();
        home == 0
            || is_local
                && (!self.dominators.is_reachable(block)
                    || self.dominators.dominates(self.local(home), block))
    }

    fn phi(&mut self, inst: Inst) -> Check {
        let cx = self.cx;
        let ty = cx.ty(inst.result_type);
        ensure!(ty.op != Op::TypeVoid, "OpPhi cannot be void");
        if ty.holds(Contains::TEXTURE)
            && !cx.options.before_hlsl_legalization
            && !cx.has(Capability::BindlessTextureNV)
        {
            ensure!(
                ty.is_array() || ty.op == Op::TypeStruct,
                "OpPhi cannot choose between images or samplers"
            );
        }
        let block = self.local(cx.ids.get(inst.result).block);
        let (pairs, count) = (inst.args.len() / 2, self.predecessors.neighbours(block).len());
        ensure!(
            pairs == count,
            "OpPhi needs one value for each of the {count} blocks that lead here, but has {pairs}"
        );
        for index in (0..pairs).map(|pair| 2 * pair) {
            let (value, label) = (inst.id(index), inst.id(index + 1));
            cx.operand_is(inst, index, ty.id)?;
            let parent = self
                .block(label)
                .filter(|parent| self.predecessors.neighbours(block).binary_search(parent).is_ok());
            let parent = parent
                .ok_or_else(|| fault!("{label} is not a block that leads to {}", self.id(block)))?;
            ensure!(self.stamp(parent, inst), "OpPhi names {label} twice");
            if !self.reaches(value, parent) {
                return Err(fault!(
                    "{value} comes from block {label}, which its definition does not dominate"
                )
                .rule(Rule::Dominance));
            }
        }
        Ok(())
    }
}
