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

use self::clamp_indices::LastIndices;
use crate::support::ranges::Ranges;
use crate::support::{Budget, reset};
use crate::{Options, Pass, RaiseError, Safety};

/// Applies each guard that [`Options::safety`] asks for.
pub const PASS: Pass = Pass::new("safety", |module, options| run(module, options, options.safety));

const GUARDS: [Guard; 5] = [
    clamp_indices::GUARD,
    bound_loops::GUARD,
    guard_division::GUARD,
    mask_shifts::GUARD,
    wrap_signed::GUARD,
];

/// A check that some instructions need. No two guards share an operation.
#[derive(Clone, Copy)]
struct Guard {
    switch: Safety,
    ops: OpSet,
    /// Whether an instruction may need the check, as far as its own operands tell.
    may_need: fn(&Module, &Body, Inst) -> bool,
    /// Adds the check, unless the ranges show that it cannot fire.
    apply: fn(&mut Builder<'_>, Inst, &mut Context<'_>),
}

/// What a guard has at hand.
struct Context<'a> {
    ranges: &'a Ranges,
    options: &'a Options,
    last_indices: &'a mut LastIndices,
}

/// The instructions of a function that may need a guard.
#[derive(Default)]
struct Chosen {
    /// For each instruction, the position of its guard plus one.
    guards: Vec<u8>,
    count: usize,
}

impl Chosen {
    /// Each guard gets a loop of its own, with its test inlined.
    #[inline(always)]
    fn add<const GUARD: usize>(&mut self, module: &Module, body: &Body, switches: Safety) {
        let Guard { switch, ops, may_need, .. } = const { GUARDS[GUARD] };
        if !switches.contains(switch) {
            return;
        }
        for inst in body.matching(ops) {
            if may_need(module, body, inst) {
                if self.count == 0 {
                    reset(&mut self.guards, body.inst_bound());
                }
                self.guards[inst.index()] = GUARD as u8 + 1;
                self.count += 1;
            }
        }
    }

    fn find(&mut self, module: &Module, body: &Body, switches: Safety) {
        const { assert!(GUARDS.len() == 5) };
        self.count = 0;
        self.add::<0>(module, body, switches);
        self.add::<1>(module, body, switches);
        self.add::<2>(module, body, switches);
        self.add::<3>(module, body, switches);
        self.add::<4>(module, body, switches);
    }

    #[inline]
    fn take(&mut self, inst: Inst) -> Option<&'static Guard> {
        let guard = GUARDS.get(usize::from(*self.guards.get(inst.index())?).wrapping_sub(1))?;
        self.count -= 1;
        Some(guard)
    }
}

fn run(module: &mut Module, options: &Options, switches: Safety) -> Result<(), RaiseError> {
    let (mut chosen, mut shared, mut budget) = (Chosen::default(), None, Budget::default());
    for index in 0..module.functions.bound() {
        let Some(id) = module.functions.id_at(index) else { continue };
        chosen.find(module, &module.functions[id].body, switches);
        if chosen.count == 0 {
            continue;
        }
        let (ranges, last_indices): &mut (Ranges, _) = shared.get_or_insert_default();
        module.edit(id, |b| {
            ranges.walk(b, |b, inst, ranges| {
                let Some(guard) = chosen.take(inst) else { return true };
                let context = &mut Context { ranges, options, last_indices };
                budget.build(b.before(inst), |b| (guard.apply)(b, inst, context))
                    && chosen.count > 0
            });
        });
    }
    budget.finish("guarding against undefined behaviour")
}

#[inline]
fn yields_integer(_: &Module, body: &Body, inst: Inst) -> bool {
    body.ty(inst).scalar().is_some_and(|scalar| scalar.is_integer())
}
