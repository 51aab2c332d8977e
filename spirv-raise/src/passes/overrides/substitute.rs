//! Gives every override its value.

use sinopia_ir_core::eval::{self, Resolver};
use sinopia_ir_core::{
    Builder, Const, EntryPoint, Inst, Length, Module, Span, Type, TypeFlags, TypeKind, Value,
};
use sinopia_ir_validate::Capabilities;
use smallvec::SmallVec;

use super::{given, map_lengths};
use crate::{Options, Pass, RaiseError};

/// Evaluates each deferred constant that the module uses, with the values in the options or else
/// the defaults, and reports WGSL's pipeline-creation errors.
pub const PASS: Pass = Pass::new("substitute_overrides", run)
    .removing(Capabilities::ALLOW_OVERRIDES)
    .when(|options| !options.specialization_constants);

fn run(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
    let mut resolver = Resolver::new(given::values(module, options)?);
    for index in 0..module.functions.bound() {
        if let Some(id) = module.functions.id_at(index)
            && let Some(entry) = module.functions[id].entry_point
        {
            module.functions[id].entry_point =
                Some(resolve_sizes(module, &mut resolver, entry, module.functions[id].span)?);
        }
    }
    if module.overrides.is_empty() {
        return Ok(());
    }
    let had_deferred_sizes = module.types.any(TypeFlags::DEFERRED_SIZED);
    map_lengths(module, |module, count, span| {
        Ok(Length::Fixed(positive(module, &mut resolver, count, "a length", span)?))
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

fn positive(
    module: &mut Module,
    resolver: &mut Resolver,
    constant: Const,
    what: &'static str,
    span: Span,
) -> Result<u32, RaiseError> {
    let resolved = resolver.resolve(module, constant)?;
    let value = module.constants.as_literal(resolved).map_or(0, |literal| literal.to_int());
    u32::try_from(value).ok().filter(|&value| value > 0).ok_or(RaiseError::BadExtent {
        what,
        value,
        expected: "greater than 0",
        span,
    })
}

fn resolve_sizes(
    module: &mut Module,
    resolver: &mut Resolver,
    mut entry: EntryPoint,
    span: Span,
) -> Result<EntryPoint, RaiseError> {
    let Some(extents) = &mut entry.workgroup_size else { return Ok(entry) };
    let bad = |what, value, expected| Err(RaiseError::BadExtent { what, value, expected, span });
    let mut size = [1; 3];
    for (extent, value) in extents.iter_mut().zip(&mut size) {
        *value = positive(module, resolver, *extent, "a workgroup size", span)?;
        *extent = resolver.resolve(module, *extent)?;
    }
    let invocations: i128 = size.into_iter().map(i128::from).product();
    if invocations > u32::MAX.into() {
        return bad("the number of invocations in a workgroup", invocations, "less than 2^32");
    }
    if let Some(subgroup) = &mut entry.subgroup_size {
        let lanes = positive(module, resolver, *subgroup, "the subgroup size", span)?;
        *subgroup = resolver.resolve(module, *subgroup)?;
        if !lanes.is_power_of_two() {
            return bad("the subgroup size", lanes.into(), "a power of two");
        }
        if !size[0].is_multiple_of(lanes) {
            return bad(
                "the width of a workgroup",
                size[0].into(),
                "a multiple of the subgroup size",
            );
        }
    }
    Ok(entry)
}

fn check_buffer_size(module: &Module, ty: Type, span: Span) -> Result<(), RaiseError> {
    match module.types.kind(ty) {
        TypeKind::Buffer(Length::Fixed(bytes)) if !bytes.is_multiple_of(2) => {
            Err(RaiseError::BadExtent {
                what: "a buffer's size",
                value: bytes.into(),
                expected: "a multiple of 2",
                span,
            })
        }
        _ => Ok(()),
    }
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
