//! Cuts a module down to what its chosen entry points reach.

use sinopia_ir_core::{EntryPoint, Function, FunctionId, Module, Op, Reach, Stage, Type};

use crate::{Options, Pass, RaiseError, UnknownEntryPoint};

/// Keeps the entry points that the options choose, with the functions and globals that they use,
/// and renames the entry point if asked to. A module with no entry point gets an empty one, since
/// SPIR-V needs one.
pub const PASS: Pass = Pass::new("select_entry_point", run);

/// The entry points that `options` keep.
#[inline]
pub fn chosen<'a>(
    module: &'a Module,
    options: &'a Options,
) -> Result<impl Iterator<Item = FunctionId> + Clone + use<'a>, UnknownEntryPoint> {
    let is_chosen = move |&id: &FunctionId| {
        let Function { name, entry_point, .. } = &module.functions[id];
        entry_point.is_some() && options.entry_point.as_ref().is_none_or(|wanted| name == wanted)
    };
    let functions = &module.functions;
    let chosen = (0..functions.bound()).filter_map(|at| functions.id_at(at)).filter(is_chosen);
    match &options.entry_point {
        Some(name) if chosen.clone().next().is_none() => Err(unknown(module, name)),
        _ => Ok(chosen),
    }
}

#[cold]
fn unknown(module: &Module, name: &str) -> UnknownEntryPoint {
    let available = module.entry_points().map(|(_, function, _)| function.name.clone()).collect();
    UnknownEntryPoint { name: name.into(), available }
}

fn run(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
    if options.entry_point.is_none() && module.entry_points().next().is_none() {
        add_empty_entry_point(module);
    }
    let reach = Reach::new(module, chosen(module, options)?);
    module.functions.retain(|id, _| reach.has_function(id));
    module.globals.retain(|id, _| reach.has_global(id));
    if let Some(name) = &options.rename_entry_point
        && let [only] = module.entry_points().map(|(id, ..)| id).collect::<Vec<_>>()[..]
    {
        module.functions[only].name = name.into();
    }
    Ok(())
}

#[cold]
fn add_empty_entry_point(module: &mut Module) {
    let workgroup_size = Some([module.constants.scalar(1u32); 3]);
    let entry_point = Some(EntryPoint { workgroup_size, ..EntryPoint::new(Stage::Compute) });
    let id = module
        .functions
        .add(Function { entry_point, ..Function::new("unused_entry_point", Type::VOID) });
    module.edit(id, |b| b.terminate(Op::Return, &[]));
}
