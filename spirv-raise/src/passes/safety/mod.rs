//! The guards against undefined behaviour that range analysis can prove needless.
//!
//! Each guard is a pass of its own. The pipeline runs [`PASS`], which applies all that are switched
//! on in one walk.

pub mod bound_loops;
pub mod clamp_indices;
pub mod guard_division;
pub mod mask_shifts;
pub mod wrap_signed;

use sinopia_ir_core::{Body, Builder, Inst, LocalIndex, Module, OpSet};
use smallvec::SmallVec;

use crate::support::ranges::Ranges;
use crate::{Options, Pass, RaiseError, Safety};

/// Applies each guard that [`Options::safety`] asks for.
pub const PASS: Pass = Pass::new("safety", |module, options| {
    let guards = GUARDS.iter().filter(|guard| options.safety.contains(guard.switch));
    run(module, options, &guards.collect::<SmallVec<[_; GUARDS.len()]>>())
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
    may_need: fn(&Module, &Body, Inst) -> bool,
    /// Adds the check, unless the ranges show that it cannot fire.
    apply: fn(&mut Builder<'_>, Inst, &Ranges, &Options),
}

fn run(module: &mut Module, options: &Options, guards: &[&Guard]) -> Result<(), RaiseError> {
    let ops = guards.iter().fold(OpSet::EMPTY, |ops, guard| ops.union(guard.ops));
    let mut ranges = Ranges::default();
    for index in 0..module.functions.bound() {
        let Some(id) = module.functions.id_at(index) else { continue };
        let body = &module.functions[id].body;
        // For each instruction, the position of its guard plus one.
        let mut chosen = SmallVec::<[u8; 256]>::new();
        let mut remaining = 0;
        for inst in body.matching(ops) {
            if let Some(at) = guards.iter().position(|guard| guard.ops.contains(body.op(inst)))
                && (guards[at].may_need)(module, body, inst)
            {
                if chosen.is_empty() {
                    chosen = SmallVec::from_elem(0, body.inst_bound());
                }
                chosen[inst.index()] = at as u8 + 1;
                remaining += 1;
            }
        }
        if remaining == 0 {
            continue;
        }
        module.edit(id, |b| {
            ranges.walk(b, |b, inst, ranges| {
                if let Some(at) = chosen.get(inst.index()).and_then(|at| at.checked_sub(1)) {
                    (guards[usize::from(at)].apply)(b.before(inst), inst, ranges, options);
                    remaining -= 1;
                }
                remaining > 0
            });
        });
    }
    Ok(())
}

fn yields_integer(_: &Module, body: &Body, inst: Inst) -> bool {
    body.ty(inst).scalar().is_some_and(|scalar| scalar.is_integer())
}
