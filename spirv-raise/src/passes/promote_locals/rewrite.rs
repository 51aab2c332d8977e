//! Rewriting, in steps that another walk can share. That one may replace any value meanwhile.

use sinopia_ir_core::{Block, Body, Builder, Control, Inst, LocalIndex, Op, Operands, Step, Walk};

use super::{Carried, Promotion};
use crate::support::path_of;

impl Promotion {
    pub(super) fn rewrite(&mut self, b: &mut Builder<'_>) {
        let mut walk = Walk::new(Body::ENTRY);
        while let Some(step) = walk.next(&b.body) {
            match step {
                Step::Inst(inst) => {
                    b.body.resolve_operands(inst);
                    self.absorb(b, inst);
                }
                Step::Enter(block) => self.enter(b, block),
                Step::End(control) => self.end(b, control),
                Step::Leave(_) => {}
            }
        }
        b.body.mark_resolved();
        self.finish(&mut b.body);
    }

    /// Adds the results that a control instruction needs.
    pub fn end(&mut self, b: &mut Builder<'_>, control: Control) {
        let start = self.constructs[control.index()].active.start;
        for carried in &self.active[start..] {
            let result = b.body.add_result(control, b.ty(carried.at_start));
            self.variables[carried.variable as usize].assign(&mut b.body, result);
        }
        self.active.truncate(start);
    }

    /// Removes the promoted variables, and the pointers into them.
    pub fn finish(&self, body: &mut Body) {
        for &pointer in &self.pointers {
            if self.promoted_owner(pointer.into()).is_some() {
                body.remove(pointer);
            }
        }
    }

    /// Rewrites an instruction whose operands are resolved, and says whether nothing is left of it.
    #[inline(always)]
    pub fn absorb(&mut self, b: &mut Builder<'_>, inst: Inst) -> bool {
        match b.body.op(inst) {
            Op::Access => self.promoted_owner(inst.into()).is_some(),
            Op::Load | Op::Store => (self.promoted_owner(b.body.operands(inst)[0]))
                .is_some_and(|owner| self.rewrite_memory(b, inst, owner)),
            Op::Var => self.promoted_owner(inst.into()).is_some_and(|owner| {
                let initial = b.body.operands(inst).first().copied();
                let initial = initial.unwrap_or_else(|| b.zero(b.pointee(inst.into())));
                self.variables[owner].assign(&mut b.body, initial);
                true
            }),
            op => {
                if op.is_terminator() || op.control().is_some() {
                    self.rewrite_flow(b, inst);
                }
                false
            }
        }
    }

    #[inline(never)]
    fn rewrite_flow(&mut self, b: &mut Builder<'_>, inst: Inst) {
        match b.body.op(inst) {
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
                    let (values, mut operands) =
                        (self.values(&b.body, control, |_| true), b.operands(inst));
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
    fn rewrite_memory(&mut self, b: &mut Builder<'_>, inst: Inst, owner: usize) -> bool {
        let whole = self.variables[owner].value;
        match *b.body.operands(inst) {
            [pointer, ..] if pointer != self.variables[owner].inst.into() => {
                self.rewrite_part(b, inst, owner);
                return false;
            }
            [_, stored] => {
                self.variables[owner].assign(&mut b.body, stored);
                b.body.remove(inst);
            }
            _ => b.replace(inst, whole),
        }
        true
    }

    #[inline(never)]
    fn rewrite_part(&mut self, b: &mut Builder<'_>, inst: Inst, owner: usize) {
        let whole = b.body.resolve(self.variables[owner].value);
        let operands = b.body.operands(inst);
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

    /// Begins a block, and adds the parameters that it needs.
    pub fn enter(&mut self, b: &mut Builder<'_>, block: Block) {
        let Some(control) = b.body.owner(block) else { return };
        let is_loop = b.body.is_loop(control);
        let is_first = block == b.body.blocks(control).start();
        for carried in &mut self.active[self.constructs[control.index()].active.clone()] {
            if is_loop && (is_first || carried.by_body) {
                carried.at_start = b.body.add_param(block, b.ty(carried.at_start));
            }
            self.variables[carried.variable as usize].assign(&mut b.body, carried.at_start);
        }
    }

    fn values(&self, body: &Body, control: Control, wanted: impl Fn(&Carried) -> bool) -> Operands {
        let active = &self.active[self.constructs[control.index()].active.clone()];
        let mut values = Operands::new();
        for carried in active.iter().filter(|carried| wanted(carried)) {
            values.push(body.resolve(self.variables[carried.variable as usize].value));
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
            let values = self.values(body, control, wanted);
            body.push_operands(inst, &values);
        }
    }
}
