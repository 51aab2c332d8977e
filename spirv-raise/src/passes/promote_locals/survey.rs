//! Finding what can be promoted, and which control instructions have to carry it.

use sinopia_ir_core::{Body, Builder, Inst, LocalIndex, Op, OpKind, OpSet, Step, TypeFlags, Walk};

use super::{Carried, Promotion, Variable};
use crate::limits::MAX_JOINED_BRANCHES;
use crate::support::{has_indices_in_range, reset};

/// The operands that a variable may add to terminators, to begin with and for each load or store.
/// Past that it stays in memory, which is smaller, and keeps this pass linear.
const FIRST_CREDIT: i32 = 16;
const CREDIT_PER_USE: i32 = 6;

/// The largest variable, in bytes, that is worth changing as a value.
const MAX_STORED_SIZE: u32 = 128;

impl Promotion {
    /// Says whether any variable can be promoted.
    pub fn survey(&mut self, b: &Builder<'_>) -> bool {
        let body = &b.body;
        if !body.ops().contains_kind(OpKind::Var) {
            return false;
        }
        self.variables.clear();
        self.variables.reserve(16);
        self.carried.clear();
        self.pointers.clear();
        reset(&mut self.owners, body.inst_bound());
        reset(&mut self.constructs, body.control_bound());
        for jump in body.matching(const { OpSet::of(&[OpKind::Exit, OpKind::Continue]) }) {
            if let Op::Exit(control) | Op::Continue(control) = body.op(jump) {
                self.constructs[control.index()].edges += 1;
            }
        }
        let (mut walk, mut time) = (Walk::new(Body::ENTRY), 0);
        while let Some(step) = walk.next(body) {
            time += 1;
            match step {
                Step::Inst(inst) => self.survey_inst(b, inst, time),
                Step::Leave(block) => {
                    if let Some(control) = body.owner(block) {
                        self.constructs[control.index()].is_in_continuing = true;
                    }
                }
                Step::End(_) => drop(self.open.pop()),
                Step::Enter(_) => {}
            }
        }
        self.variables.iter().any(|variable| variable.is_promoted)
    }

    #[inline(always)]
    fn survey_inst(&mut self, b: &Builder<'_>, inst: Inst, time: u32) {
        let (body, op) = (&b.body, b.body.op(inst));
        match op {
            Op::If(control) | Op::Loop(control) | Op::Switch(control) => {
                let construct = &mut self.constructs[control.index()];
                construct.entered_at = time;
                construct.edges = construct.edges.max(body.blocks(control).len() as i32);
                self.open.push(control);
            }
            Op::Var => self.declare(b, inst, time),
            Op::Load | Op::Store => {
                let Some(owner) = self.promoted_owner(body.operands(inst)[0]) else { return };
                let variable = &mut self.variables[owner];
                variable.credit = variable.credit.saturating_add(CREDIT_PER_USE);
                // A continuing block sees the variables of the loop's body, but not their values.
                variable.is_promoted = variable
                    .around
                    .is_none_or(|control| !self.constructs[control.index()].is_in_continuing);
                if op == Op::Store {
                    self.note_store(owner, time);
                }
            }
            Op::Access => {
                let Some(owner) = self.owner(body.operands(inst)[0]) else { return };
                self.owners[inst.index()] = owner as u32 + 1;
                self.pointers.push(inst);
                self.variables[owner].is_promoted &= has_indices_in_range(b.module, body, inst);
            }
            _ if !body.does(inst, &OpSet::TAKE_POINTERS) => {}
            _ => {
                for &operand in body.operands(inst) {
                    if let Some(owner) = self.owner(operand) {
                        self.variables[owner].is_promoted = false;
                    }
                }
            }
        }
    }

    fn declare(&mut self, b: &Builder<'_>, inst: Inst, time: u32) {
        let (types, ty) = (&b.module.types, b.pointee(inst.into()));
        let flags = types.flags(ty);
        self.variables.push(Variable {
            inst,
            around: (self.open.last().copied())
                .filter(|control| !self.constructs[control.index()].is_in_continuing),
            is_promoted: !flags.intersects(TypeFlags::ADDRESS | TypeFlags::SUBGROUP_MATRIX),
            may_be_stored: ty.is_numeric()
                || !flags.contains(TypeFlags::ARRAY) && types.size(ty) <= MAX_STORED_SIZE,
            credit: FIRST_CREDIT,
            written_at: time,
            value: inst.into(),
        });
        self.owners[inst.index()] = self.variables.len() as u32;
        self.pointers.push(inst);
    }

    fn note_store(&mut self, owner: usize, time: u32) {
        let variable = &mut self.variables[owner];
        variable.is_promoted &= variable.may_be_stored;
        // Those entered before the last write either carry the variable already or hold all of it.
        for control in self.open.iter().rev() {
            let construct = &mut self.constructs[control.index()];
            if construct.entered_at < variable.written_at || !variable.is_promoted {
                break;
            }
            variable.credit -= construct.edges;
            variable.is_promoted =
                variable.credit >= 0 && construct.edges as usize <= MAX_JOINED_BRANCHES;
            let previous = construct.last_carried.replace(self.carried.len() as u32);
            self.carried.push(Carried {
                variable: owner as u32,
                by_body: !construct.is_in_continuing,
                at_start: variable.value,
                previous,
            });
        }
        variable.written_at = time;
    }
}
