//! Globals that compete for one slot, of which an entry point may use only one.

use std::collections::BTreeMap;

use sinopia_ir_core::{
    AddressSpace, BindingPoint, CallGraph, FunctionId, Global, GlobalId, Module,
};

use super::Program;
use crate::diagnostic::{Diagnostic, Sink};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Binding(BindingPoint),
    /// All of an address space that has room for one variable.
    Space(AddressSpace),
}

impl Slot {
    fn of(module: &Module, global: &Global) -> Option<Self> {
        global.binding.map(Self::Binding).or_else(|| {
            let space = module.pointer_of(global).space;
            matches!(space, AddressSpace::Immediate | AddressSpace::PixelLocal)
                .then_some(Self::Space(space))
        })
    }
}

/// Some of up to 64 entry points, one bit each.
type Users = u64;

pub(super) fn check(program: &Program<'_>, sink: &mut Sink) {
    let module = program.module;
    let Some(contested) = contested_slots(module) else { return };
    let search = Search::new(program, contested);
    let entries: Vec<_> = module.entry_points().map(|(id, ..)| id).collect();
    for entries in entries.chunks(Users::BITS as usize) {
        for rivals in search.uses(entries).chunk_by(|a, b| a.slot == b.slot) {
            if let Some((entry, first, second)) = find_clash(rivals) {
                sink.report(error(module, entries[entry], rivals[0].slot, first, second));
            }
        }
    }
}

/// For each global, its slot if another global has the same. `None` if none has.
fn contested_slots(module: &Module) -> Option<Vec<Option<Slot>>> {
    let slots =
        || module.globals.iter().filter_map(|(id, global)| Some((Slot::of(module, global)?, id)));
    if slots().is_sorted_by(|a, b| a.0 < b.0) {
        return None;
    }
    let mut slots: Vec<_> = slots().collect();
    slots.sort_unstable();
    let mut contested = None;
    for &(slot, id) in slots.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1).flatten() {
        contested.get_or_insert_with(|| vec![None; module.globals.bound()])[id.index()] =
            Some(slot);
    }
    contested
}

/// A global in a contested slot, and the entry points that use it.
#[derive(Clone, Copy)]
struct Use {
    slot: Slot,
    global: GlobalId,
    users: Users,
}

/// Follows entry points down the call graph, but only towards contested slots.
struct Search<'a> {
    graph: &'a CallGraph,
    contested: Vec<Option<Slot>>,
    leads_to_contest: Vec<bool>,
}

impl<'a> Search<'a> {
    fn new(program: &'a Program<'_>, contested: Vec<Option<Slot>>) -> Self {
        let (graph, mut leads_to_contest) = (&program.graph, program.per_function(false));
        for id in program.callees_first() {
            leads_to_contest[id.index()] =
                graph.globals(id).iter().any(|global| contested[global.index()].is_some())
                    || graph.callees(id).iter().any(|callee| leads_to_contest[callee.index()]);
        }
        Self { graph, contested, leads_to_contest }
    }

    /// What `entries` use, in the order of the slots.
    fn uses(&self, entries: &[FunctionId]) -> Vec<Use> {
        let mut pending: BTreeMap<_, Users> =
            (0..).zip(entries).map(|(bit, &id)| (id, 1 << bit)).collect();
        let mut uses = BTreeMap::<_, Users>::new();
        // Callers come after their callees, so each function has all its users when it is taken.
        while let Some((function, users)) = pending.pop_last() {
            for &callee in self.graph.callees(function) {
                if self.leads_to_contest[callee.index()] {
                    *pending.entry(callee).or_default() |= users;
                }
            }
            for &global in self.graph.globals(function) {
                if let Some(slot) = self.contested[global.index()] {
                    *uses.entry((slot, global)).or_default() |= users;
                }
            }
        }
        uses.into_iter().map(|((slot, global), users)| Use { slot, global, users }).collect()
    }
}

/// The bit of an entry point that uses two of `rivals`, and those two.
fn find_clash(rivals: &[Use]) -> Option<(usize, GlobalId, GlobalId)> {
    let mut taken = 0;
    let (entry, second) = rivals.iter().find_map(|rival| {
        let again = taken & rival.users;
        taken |= rival.users;
        (again != 0).then_some((again.trailing_zeros() as usize, rival.global))
    })?;
    let first = rivals.iter().find(|rival| rival.users >> entry & 1 != 0)?;
    Some((entry, first.global, second))
}

#[cold]
fn error(
    module: &Module,
    entry: FunctionId,
    slot: Slot,
    first: GlobalId,
    second: GlobalId,
) -> Diagnostic {
    let (entry, first, second) =
        (&module.functions[entry], &module.globals[first], &module.globals[second]);
    let (what, help) = match slot {
        Slot::Binding(point) => {
            (format!("resources at `{point}`"), "give one of them another `@binding` or `@group`")
        }
        Slot::Space(space) => {
            (format!("`{space}` variables"), "put the values into one variable of a struct type")
        }
    };
    Diagnostic::error(second.span, format!("entry point `{}` uses two {what}", entry.name))
        .with_label(format!("`{}` is the second", second.name))
        .with_related(first.span, format!("`{}` is the first", first.name))
        .with_related(entry.span, "this function uses both, itself or through its calls")
        .with_help(help)
}
