//! Turns function variables into values.
//!
//! With structured control flow this needs no dominator tree: a variable that is stored inside an
//! `if`, `loop` or `switch` is carried through that instruction's parameters and results. One walk
//! finds those pairs and a second rewrites.

mod rewrite;
mod survey;

use std::ops::Range;

use sinopia_ir_core::{Body, Control, Inst, OpKind, OpSet, Value};
use smallvec::SmallVec;

use crate::Pass;

/// Replaces each variable that is only loaded and stored, whole or at constant indices.
pub const PASS: Pass = Pass::new("promote_locals", |module, _| {
    let mut promotion = Promotion::default();
    module.edit_each(OpSet::of(&[OpKind::Var]), |b| {
        if promotion.survey(b) {
            promotion.rewrite(b);
        }
    });
    Ok(())
})
.when(|options| options.optimize);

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

/// The promotion of one function's variables. The buffers serve every function in turn.
#[derive(Default)]
pub(super) struct Promotion {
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
