//! Turns function variables into values.
//!
//! With structured control flow this needs no dominator tree: a variable that is stored inside an
//! `if`, `loop` or `switch` is carried through that instruction's parameters and results. One walk
//! finds those pairs and a second rewrites.

use std::ops::Range;

use sinopia_ir_core::{
    Block, Body, Builder, Control, Inst, LocalIndex, Op, OpKind, OpSet, Operands, Step, TypeFlags,
    Value, Walk,
};
use smallvec::SmallVec;

use crate::Pass;
use crate::support::{has_indices_in_range, path_of, reset};

/// Replaces each variable that is only loaded and stored, whole or at constant indices.
pub const PASS: Pass = Pass::new("promote_locals", |module, _| {
    let mut promotion = Promotion::default();
    module.edit_each(OpSet::of(&[OpKind::Var]), |b| {
        promotion.survey(b);
        if promotion.variables.iter().any(|variable| variable.is_promoted) {
            promotion.rewrite(b);
        }
    });
    Ok(())
})
.when(|options| options.optimize);

/// The operands that a variable may add to terminators, to begin with and for each load or store.
/// Past that it stays in memory, which is smaller, and keeps this pass linear.
const FIRST_CREDIT: i32 = 16;
const CREDIT_PER_USE: i32 = 6;

/// The largest variable, in bytes, that is worth changing as a value.
const MAX_STORED_SIZE: u32 = 128;

struct Variable {
    inst: Inst,
    /// The control instruction in whose first block it is declared.
    around: Option<Control>,
    is_promoted: bool,
    may_be_stored: bool,
    credit: i32,
    /// When the survey last saw it made or stored.
    written_at: u32,
    /// Its value at the current point of the rewrite.
    value: Value,
}

impl Variable {
    /// Gives it a new value, which takes its name unless it has one.
    #[inline]
    fn assign(&mut self, body: &mut Body, value: Value) {
        self.value = value;
        if let Some(name) = body.name(self.inst)
            && let Some(inst) = value.as_inst().filter(|&inst| body.name(inst).is_none())
        {
            body.set_name(inst, name.clone());
        }
    }
}

/// A variable that a control instruction stores to.
#[derive(Clone, Copy)]
struct Carried {
    variable: u32,
    /// Whether a loop stores it in its body, and not only in its continuing block.
    by_body: bool,
    /// Its value as each block of the control instruction begins.
    at_start: Value,
    previous: Option<u32>,
}

#[derive(Clone, Default)]
struct Construct {
    entered_at: u32,
    /// The branches that would carry each variable.
    edges: i32,
    is_in_continuing: bool,
    last_carried: Option<u32>,
    /// Its part of [`Promotion::active`].
    active: Range<usize>,
}

#[derive(Default)]
struct Promotion {
    variables: Vec<Variable>,
    /// For each `var`, and each access into one at constant indices: the variable, plus one.
    owners: Vec<u32>,
    /// Those same instructions.
    pointers: SmallVec<[Inst; 32]>,
    constructs: Vec<Construct>,
    carried: SmallVec<[Carried; 16]>,
    open: SmallVec<[Control; 8]>,
    /// The promoted variables that the open control instructions carry.
    active: SmallVec<[Carried; 16]>,
}

impl Promotion {
    #[inline]
    fn owner(&self, pointer: Value) -> Option<usize> {
        (*self.owners.get(pointer.local_index())? as usize).checked_sub(1)
    }

    #[inline]
    fn promoted_owner(&self, pointer: Value) -> Option<usize> {
        self.owner(pointer).filter(|&owner| self.variables[owner].is_promoted)
    }
}

/// Finding what can be promoted.
impl Promotion {
    fn survey(&mut self, b: &Builder<'_>) {
        let body = &b.body;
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
            variable.is_promoted = variable.credit >= 0;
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

/// Rewriting.
impl Promotion {
    fn rewrite(&mut self, b: &mut Builder<'_>) {
        let mut walk = Walk::new(Body::ENTRY);
        while let Some(step) = walk.next(&b.body) {
            match step {
                Step::Inst(inst) => {
                    b.body.resolve_operands(inst);
                    self.rewrite_inst(b, inst);
                }
                Step::Enter(block) => self.enter(b, block),
                Step::End(control) => {
                    let start = self.constructs[control.index()].active.start;
                    for carried in &self.active[start..] {
                        let result = b.body.add_result(control, b.ty(carried.at_start));
                        self.variables[carried.variable as usize].assign(&mut b.body, result);
                    }
                    self.active.truncate(start);
                }
                Step::Leave(_) => {}
            }
        }
        b.body.mark_resolved();
        for &pointer in &self.pointers {
            if self.promoted_owner(pointer.into()).is_some() {
                b.body.remove(pointer);
            }
        }
    }

    #[inline(always)]
    fn rewrite_inst(&mut self, b: &mut Builder<'_>, inst: Inst) {
        match b.body.op(inst) {
            Op::Var => {
                if let Some(owner) = self.promoted_owner(inst.into()) {
                    let initial = b.body.operands(inst).first().map(|&value| b.body.resolve(value));
                    let initial = initial.unwrap_or_else(|| b.zero(b.pointee(inst.into())));
                    self.variables[owner].assign(&mut b.body, initial);
                }
            }
            Op::Load | Op::Store => {
                if let Some(owner) = self.promoted_owner(b.body.operands(inst)[0]) {
                    self.rewrite_memory(b, inst, owner);
                }
            }
            Op::If(control) | Op::Switch(control) => self.open(control),
            Op::Loop(control) => {
                self.open(control);
                self.pass_values(&mut b.body, inst, control, |_| true);
            }
            Op::Exit(control) => self.pass_values(&mut b.body, inst, control, |_| true),
            Op::Continue(control) => {
                self.pass_values(&mut b.body, inst, control, |carried| carried.by_body)
            }
            op @ (Op::Repeat | Op::BreakIf) => {
                let Some(control) = b.body.block_of(inst).and_then(|block| b.body.owner(block))
                else {
                    return;
                };
                if op == Op::BreakIf {
                    // The arguments come before the results, which are in place so far.
                    let (values, mut operands) = (self.values(control, |_| true), b.operands(inst));
                    operands
                        .insert_from_slice(operands.len() - b.body.results(control).len(), &values);
                    b.body.set_operands(inst, &operands);
                }
                self.pass_values(&mut b.body, inst, control, |_| true);
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn rewrite_memory(&mut self, b: &mut Builder<'_>, inst: Inst, owner: usize) {
        let whole = self.variables[owner].value;
        match *b.body.operands(inst) {
            [pointer, ..] if pointer != self.variables[owner].inst.into() => {
                self.rewrite_part(b, inst, owner)
            }
            [_, stored] => {
                self.variables[owner].assign(&mut b.body, stored);
                b.body.remove(inst);
            }
            _ => b.replace(inst, whole),
        }
    }

    #[inline(never)]
    fn rewrite_part(&mut self, b: &mut Builder<'_>, inst: Inst, owner: usize) {
        let (whole, operands) = (self.variables[owner].value, b.body.operands(inst));
        let (mut path, stored) = (path_of(&b.body, &operands[..1]), operands.get(1).copied());
        path[0] = whole;
        if let Some(stored) = stored {
            path.insert(1, stored);
            b.body.rewrite(inst, Op::Insert, b.ty(whole), &path);
            self.variables[owner].assign(&mut b.body, inst.into());
        } else {
            b.body.rewrite(inst, Op::Access, b.body.ty(inst), &path);
        }
    }

    fn open(&mut self, control: Control) {
        let (start, mut next) = (self.active.len(), self.constructs[control.index()].last_carried);
        while let Some(carried) = next.map(|index| self.carried[index as usize]) {
            let variable = &self.variables[carried.variable as usize];
            if variable.is_promoted {
                self.active.push(Carried { at_start: variable.value, ..carried });
            }
            next = carried.previous;
        }
        self.constructs[control.index()].active = start..self.active.len();
    }

    fn enter(&mut self, b: &mut Builder<'_>, block: Block) {
        let Some(control) = b.body.owner(block) else { return };
        let is_loop = matches!(b.body.op(b.body.control_inst(control)), Op::Loop(_));
        let is_first = block == b.body.blocks(control).start();
        for carried in &mut self.active[self.constructs[control.index()].active.clone()] {
            if is_loop && (is_first || carried.by_body) {
                carried.at_start = b.body.add_param(block, b.ty(carried.at_start));
            }
            self.variables[carried.variable as usize].assign(&mut b.body, carried.at_start);
        }
    }

    fn values(&self, control: Control, wanted: impl Fn(&Carried) -> bool) -> Operands {
        let active = &self.active[self.constructs[control.index()].active.clone()];
        let mut values = Operands::new();
        for carried in active.iter().filter(|carried| wanted(carried)) {
            values.push(self.variables[carried.variable as usize].value);
        }
        values
    }

    fn pass_values(
        &self,
        body: &mut Body,
        inst: Inst,
        control: Control,
        wanted: impl Fn(&Carried) -> bool,
    ) {
        if !self.constructs[control.index()].active.is_empty() {
            body.push_operands(inst, &self.values(control, wanted));
        }
    }
}
