//! Globals that compete for one slot, of which an entry point may use only one.

use sinopia_ir_core::{AddressSpace, BindingPoint, Clash, Global, Module};

use super::Program;
use crate::diagnostic::{Diagnostic, Sink};
use crate::limits::MAX_DIAGNOSTICS;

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

pub(super) fn check(program: &Program<'_>, sink: &mut Sink) {
    let module = program.module;
    let clashes = Clash::find(module, |global| Slot::of(module, global), MAX_DIAGNOSTICS);
    for clash in clashes {
        sink.report(error(module, clash));
    }
}

#[cold]
fn error(module: &Module, Clash { entry_point, slot, first, second }: Clash<Slot>) -> Diagnostic {
    let (entry, first, second) =
        (&module.functions[entry_point], &module.globals[first], &module.globals[second]);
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
