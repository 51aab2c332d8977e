//! The guards against undefined behaviour that range analysis can prove needless.
//!
//! Each guard is a pass of its own. The pipeline runs [`PASS`], which applies all that are switched
//! on in one walk.

pub mod bound_loops;
pub mod clamp_indices;
pub mod guard_division;
pub mod mask_shifts;
pub mod wrap_signed;

use sinopia_ir_core::{Builder, Inst, Module, OpSet};

use crate::support::ranges::Ranges;
use crate::{Options, Pass, RaiseError, Safety};

/// Applies each guard that [`Options::safety`] asks for.
pub const PASS: Pass = Pass::new("safety", |module, options| {
    let guards = GUARDS.iter().filter(|guard| options.safety.contains(guard.switch));
    run(module, options, &guards.collect::<smallvec::SmallVec<[_; GUARDS.len()]>>())
});

const GUARDS: &[Guard] = &[
    clamp_indices::GUARD,
    bound_loops::GUARD,
    guard_division::GUARD,
    mask_shifts::GUARD,
    wrap_signed::GUARD,
];

/// A check that some instructions need. No two guards share an operation.
struct Guard {
    switch: Safety,
    ops: OpSet,
    /// Whether an instruction may need the check, as far as its own operands tell.
    may_need: fn(&Builder<'_>, Inst) -> bool,
    /// Adds the check, unless the ranges show that it cannot fire.
    apply: fn(&mut Builder<'_>, Inst, &Ranges, &Options),
}

fn run(module: &mut Module, options: &Options, guards: &[&Guard]) -> Result<(), RaiseError> {
    let ops = guards.iter().fold(OpSet::EMPTY, |ops, guard| ops.union(guard.ops));
    let guard_for = |b: &Builder<'_>, inst| {
        let guard = guards.iter().find(|guard| guard.ops.contains(b.body.op(inst)))?;
        (guard.may_need)(b, inst).then_some(guard)
    };
    let mut ranges = Ranges::default();
    module.edit_each(ops, |b| {
        if b.body.matching(ops).any(|inst| guard_for(b, inst).is_some()) {
            ranges.walk(b, |b, inst, ranges| {
                if ops.contains(b.body.op(inst))
                    && let Some(guard) = guard_for(b, inst)
                {
                    (guard.apply)(b.before(inst), inst, ranges, options);
                }
            });
        }
    });
    Ok(())
}

fn yields_integer(b: &Builder<'_>, inst: Inst) -> bool {
    b.body.ty(inst).scalar().is_some_and(|scalar| scalar.is_integer())
}
