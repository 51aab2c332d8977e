//! A bound on how much a pass may grow a module.

use sinopia_ir_core::{Builder, Inst, Module, OpSet, Type, Types};

use crate::RaiseError;
use crate::limits::MAX_GROWTH;

/// [`Module::rewrite`] within a budget, for a `change` that makes many instructions of one.
#[inline(always)]
pub(crate) fn expand(
    module: &mut Module,
    ops: OpSet,
    work: &'static str,
    mut change: impl FnMut(&mut Builder<'_>, Inst),
) -> Result<(), RaiseError> {
    let mut budget = Budget::default();
    module.rewrite(ops, |b, inst| _ = budget.build(b, |b| change(b, inst)));
    budget.finish(work)
}

/// Counts the instructions that a pass adds where a small input can ask for very many.
#[derive(Default)]
pub(crate) struct Budget {
    spent: usize,
}

impl Budget {
    /// Takes `instructions` more, and says whether there was room. Once there is not, the pass
    /// only has to finish soon, as [`Self::finish`] fails.
    #[inline]
    pub fn spend(&mut self, instructions: usize) -> bool {
        self.spent += instructions;
        self.spent <= MAX_GROWTH
    }

    /// Takes what it costs to handle each part of a `ty`, one level deep.
    pub fn spend_on_parts(&mut self, types: &Types, ty: Type) -> bool {
        self.spend(3 * types.members(ty).len() + 12)
    }

    /// Runs `build` if there is room, takes what it adds, and says whether there is still room.
    #[inline]
    pub fn build(&mut self, b: &mut Builder<'_>, build: impl FnOnce(&mut Builder<'_>)) -> bool {
        let before = b.body.inst_bound();
        if self.spent <= MAX_GROWTH {
            build(b);
        }
        self.spend(b.body.inst_bound() - before)
    }

    /// Fails if the pass, which was doing `work`, ran out of room.
    #[inline]
    pub fn finish(self, work: &'static str) -> Result<(), RaiseError> {
        if self.spent <= MAX_GROWTH { Ok(()) } else { Err(RaiseError::TooLarge { work }) }
    }
}
