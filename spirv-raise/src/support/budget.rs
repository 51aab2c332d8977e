//! A bound on how much a pass may grow a module.

use sinopia_ir_core::{Type, Types};

use crate::RaiseError;
use crate::limits::MAX_GROWTH;

/// Counts the instructions that a pass adds where a small input can ask for very many.
#[derive(Default)]
pub(crate) struct Budget {
    spent: usize,
}

impl Budget {
    /// Takes `instructions` more, and says whether there was room. Once there is not, the pass
    /// only has to finish soon, as [`Self::finish`] fails.
    pub fn spend(&mut self, instructions: usize) -> bool {
        self.spent += instructions;
        self.spent <= MAX_GROWTH
    }

    /// Takes what it costs to handle each part of a `ty`, one level deep.
    pub fn spend_on_parts(&mut self, types: &Types, ty: Type) -> bool {
        self.spend(3 * types.members(ty).len() + 12)
    }

    /// Fails if the pass, which was doing `work`, ran out of room.
    pub fn finish(self, work: &'static str) -> Result<(), RaiseError> {
        if self.spent <= MAX_GROWTH { Ok(()) } else { Err(RaiseError::TooLarge { work }) }
    }
}
