//! Globals that compete for one slot, of which an entry point may use only one.

use sinopia_ir_core::{AddressSpace, BindingPoint, FunctionId, Global, GlobalId, Module};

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
    let slots =
        || module.globals.iter().filter_map(|(id, global)| Some((Slot::of(module, global)?, id)));
    if slots().is_sorted_by(|a, b| a.0 < b.0) {
        return;
    }
    let mut slots: Vec<_> = slots().collect();
    slots.sort_unstable();
    let contests: Vec<_> = slots.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1).collect();
    if contests.is_empty() {
        return;
    }
    let entries: Vec<_> = module.entry_points().map(|(id, ..)| id).collect();
    for entries in entries.chunks(Users::BITS as usize) {
        let users = users_of_globals(program, entries);
        for rivals in &contests {
            if let Some((entry, first, second)) = find_clash(rivals, &users) {
                sink.report(error(module, entries[entry], rivals[0].0, first, second));
            }
        }
    }
}

fn users_of_globals(program: &Program<'_>, entries: &[FunctionId]) -> Vec<Users> {
    let mut of_functions: Vec<Users> = program.per_function(0);
    let mut of_globals = vec![0; program.module.globals.bound()];
    for (bit, entry) in entries.iter().enumerate() {
        of_functions[entry.index()] = 1 << bit;
    }
    for function in program.callees_first().rev() {
        let users = of_functions[function.index()];
        for callee in program.graph.callees(function) {
            of_functions[callee.index()] |= users;
        }
        for global in program.graph.globals(function) {
            of_globals[global.index()] |= users;
        }
    }
    of_globals
}

/// The bit of an entry point that uses two of `rivals`, and those two.
fn find_clash(rivals: &[(Slot, GlobalId)], users: &[Users]) -> Option<(usize, GlobalId, GlobalId)> {
    let mut taken = 0;
    let (entry, second) = rivals.iter().find_map(|&(_, global)| {
        let again = taken & users[global.index()];
        taken |= users[global.index()];
        (again != 0).then_some((again.trailing_zeros() as usize, global))
    })?;
    let &(_, first) = rivals.iter().find(|(_, global)| users[global.index()] >> entry & 1 != 0)?;
    Some((entry, first, second))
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
