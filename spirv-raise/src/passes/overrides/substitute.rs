//! Gives every override its value.

use sinopia_ir_core::eval::{self, Resolver};
use sinopia_ir_core::{Builder, Const, Inst, Length, Module, Type, TypeFlags, Value};
use sinopia_ir_validate::Capabilities;
use smallvec::SmallVec;

use super::extents::{check_buffer_size, check_workgroup, positive};
use super::{given, map_lengths};
use crate::{Options, Pass, RaiseError};

/// Evaluates each deferred constant that the module uses, with the values in the options or else
/// the defaults, and reports WGSL's pipeline-creation errors.
pub const PASS: Pass = Pass::new("substitute_overrides", run)
    .removing(Capabilities::ALLOW_OVERRIDES)
    .when(|options| !options.specialization_constants);

fn run(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
    let is_settled = module.overrides.is_empty() && !module.constants.has_operations();
    if is_settled && options.overrides.is_empty() {
        return (module.entry_points())
            .try_for_each(|(_, function, &entry)| check_workgroup(module, entry, function.span));
    }
    let mut resolver = Resolver::new(given::values(module, options)?);
    for index in 0..module.functions.bound() {
        if let Some(id) = module.functions.id_at(index)
            && let Some(mut entry) = module.functions[id].entry_point
        {
            for extent in entry.workgroup_size.iter_mut().flatten().chain(&mut entry.subgroup_size)
            {
                *extent = resolver.resolve(module, *extent)?;
            }
            check_workgroup(module, entry, module.functions[id].span)?;
            module.functions[id].entry_point = Some(entry);
        }
    }
    let had_deferred_sizes = module.types.any(TypeFlags::DEFERRED_SIZED);
    map_lengths(module, |module, count, span| {
        let count = resolver.resolve(module, count)?;
        Ok(positive(module, count, "a length", span)?
            .map_or(Length::Deferred(count), Length::Fixed))
    })?;
    for index in 0..module.globals.bound() {
        let Some(id) = module.globals.id_at(index) else { continue };
        if let Some(initializer) = module.globals[id].initializer {
            module.globals[id].initializer = Some(resolver.resolve(module, initializer)?);
        }
        check_buffer_size(
            module,
            module.pointer_of(&module.globals[id]).pointee,
            module.globals[id].span,
        )?;
    }
    for index in 0..module.functions.bound() {
        let Some(id) = module.functions.id_at(index) else { continue };
        module.edit(id, |b| {
            let insts: Vec<Inst> = b.body.unordered().collect();
            insts.into_iter().try_for_each(|inst| {
                substitute_operands(b, &mut resolver, inst, had_deferred_sizes)
            })
        })?;
    }
    module.overrides.retain(|_, _| false);
    Ok(())
}

/// Evaluates an instruction's deferred operands, and applies the rules for constant operands. Those
/// also depend on the length of an array or buffer, where that has only now become known.
fn substitute_operands(
    b: &mut Builder<'_>,
    resolver: &mut Resolver,
    inst: Inst,
    had_deferred_sizes: bool,
) -> Result<(), RaiseError> {
    let is_deferred = |b: &Builder<'_>, value: Value| {
        value.as_const().filter(|&constant| b.module.constants.is_deferred(constant))
    };
    let mut needs_check = had_deferred_sizes
        && b.body.operands(inst).first().is_some_and(|&first| is_workgroup_pointer(b, first));
    for at in 0..b.body.operands(inst).len() {
        if let Some(constant) = is_deferred(b, b.body.operands(inst)[at]) {
            b.body.operands_mut(inst)[at] = resolver.resolve(b.module, constant)?.into();
            needs_check = true;
        }
    }
    if !needs_check {
        return Ok(());
    }
    let operands = b.body.operands(inst);
    let types: SmallVec<[Type; 8]> = operands.iter().map(|&value| b.ty(value)).collect();
    let values: SmallVec<[Option<Const>; 8]> =
        operands.iter().map(|value| value.as_const()).collect();
    eval::check_operands(
        &b.module.types,
        &b.module.constants,
        b.body.op(inst),
        b.body.ty(inst),
        &types,
        &values,
    )
    .map_err(|error| RaiseError::Evaluation { error, span: b.body.span(inst) })
}

fn is_workgroup_pointer(b: &Builder<'_>, value: Value) -> bool {
    b.module
        .types
        .as_pointer(b.ty(value))
        .is_some_and(|pointer| pointer.space == sinopia_ir_core::AddressSpace::Workgroup)
}
