//! Replacing an instruction without knowing its uses.
//!
//! An alias is a removed instruction that keeps one operand: the value that has replaced it.

use super::{Body, Inst, List};
use crate::{Op, Value};

impl Body {
    /// Removes an instruction, and makes it an alias: its uses will use `value`. This takes
    /// constant time, and [`Self::resolve_aliases`] then updates all uses in one sweep.
    #[inline]
    pub fn replace(&mut self, inst: Inst, value: Value) {
        self.has_aliases = true;
        let value = self.resolve(value);
        if value == inst.into() {
            return;
        }
        let mut list = self.insts[inst].operands;
        self.retire(inst);
        if list.len == 0 {
            list = self.pooled(&[value]);
        }
        self.pool[list.start as usize] = value;
        self.insts[inst].operands = List { len: 1, ..list };
    }

    /// What has replaced `value`, or `value` itself.
    #[inline(always)]
    pub fn resolve(&self, mut value: Value) -> Value {
        if self.has_aliases {
            while let Some(target) = self.alias_slot(value) {
                value = self.pool[target];
            }
        }
        value
    }

    /// Updates the uses of replaced instructions among the operands of `inst`.
    #[inline(always)]
    pub fn resolve_operands(&mut self, inst: Inst) {
        if self.has_aliases {
            for index in self.insts[inst].operands.range() {
                self.resolve_slot(index);
            }
        }
    }

    /// Spares [`Self::resolve_aliases`] its sweep. It is for a walk in program order that has
    /// called [`Self::resolve_operands`] on every instruction, and has replaced only what it had
    /// reached.
    pub fn mark_resolved(&mut self) {
        self.has_aliases = false;
    }

    /// Updates every use of a replaced instruction.
    /// [`Module::edit`](crate::Module::edit) ends with this.
    #[inline]
    pub fn resolve_aliases(&mut self) {
        if self.has_aliases {
            self.sweep_aliases();
        }
    }

    fn sweep_aliases(&mut self) {
        (0..self.pool.len()).for_each(|index| self.resolve_slot(index));
        self.has_aliases = false;
    }

    #[inline(always)]
    fn resolve_slot(&mut self, index: usize) {
        if let Some(target) = self.alias_slot(self.pool[index]) {
            if self.alias_slot(self.pool[target]).is_some() {
                self.shorten_chain(target);
            }
            self.pool[index] = self.pool[target];
        }
    }

    /// Points each alias in a chain at the chain's end, which keeps resolving linear.
    #[cold]
    fn shorten_chain(&mut self, first: usize) {
        let (end, mut next) = (self.resolve(self.pool[first]), Some(first));
        while let Some(slot) = next {
            let skipped = std::mem::replace(&mut self.pool[slot], end);
            next = self.alias_slot(skipped);
        }
    }

    /// Where the pool holds the replacement for `value`.
    #[inline(always)]
    fn alias_slot(&self, value: Value) -> Option<usize> {
        let data = &self.insts[self.own_inst(value)?];
        (matches!(data.op, Op::Removed) && data.operands.len == 1)
            .then_some(data.operands.start as usize)
    }
}
