//! Cuts a module down to what its chosen entry points reach.

use sinopia_ir_core::{EntryPoint, Function, FunctionId, Module, Op, Reach, Stage, Type};
use smallvec::SmallVec;

use crate::{Options, Pass, RaiseError, UnknownEntryPoint};

/// Keeps the entry points that the options choose, with the functions and globals that they use,
/// and renames the entry point if asked to. A module with no entry point gets an empty one, since
/// SPIR-V needs one.
pub const PASS: Pass = Pass::new("select_entry_point", run);

/// The entry points that `options` keep.
pub fn chosen(
    module: &Module,
    options: &Options,
) -> Result<SmallVec<[FunctionId; 4]>, UnknownEntryPoint> {
    let is_chosen = |function: &Function| {
        options.entry_point.as_ref().is_none_or(|name| function.name == *name)
    };
    let mut chosen = SmallVec::new();
    for (id, ..) in module.entry_points().filter(|(_, function, _)| is_chosen(function)) {
        chosen.push(id);
    }
    match &options.entry_point {
        Some(name) if chosen.is_empty() => {
            let available =
                module.entry_points().map(|(_, function, _)| function.name.clone()).collect();
            Err(UnknownEntryPoint { name: name.clone(), available })
        }
        _ => Ok(chosen),
    }
}

fn run(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
    let mut roots = chosen(module, options)?;
    if roots.is_empty() {
        roots.push(add_empty_entry_point(module));
    }
    if let (Some(name), &[only]) = (&options.rename_entry_point, &roots[..]) {
        module.functions[only].name = name.into();
    }
    let reach = Reach::new(module, roots.iter().copied());
    module.functions.retain(|id, _| reach.has_function(id));
    module.globals.retain(|id, _| reach.has_global(id));
    Ok(())
}

fn add_empty_entry_point(module: &mut Module) -> FunctionId {
    let workgroup_size = Some([module.constants.scalar(1u32); 3]);
    let entry_point = Some(EntryPoint { workgroup_size, ..EntryPoint::new(Stage::Compute) });
    let id = module
        .functions
        .add(Function { entry_point, ..Function::new("unused_entry_point", Type::VOID) });
    module.edit(id, |b| b.terminate(Op::Return, &[]));
    id
}
