//! Keeps overrides as specialization constants.
//!
//! SPIR-V's constant operations are few, and none is for floats. So a deferred constant that a
//! function uses becomes ordinary instructions, which the driver folds once it has the values. Only
//! lengths and workgroup sizes, which must be constants, are written as constant operations.

use rustc_hash::{FxHashMap, FxHashSet};
use sinopia_ir_core::{
    Body, Builder, Builtin, Const, ConstKind, EntryGlobals, EntryPoint, Global, Inst, Length,
    Literal, Module, Op, Operands, Override, OverrideId, Span, Type, Value, eval,
};
use sinopia_ir_validate::Capabilities;

use super::constant_operations::as_constant_operations;
use super::extents::{check_buffer_size, check_workgroup, positive};
use super::{given, map_lengths, operations_under};
use crate::support::Budget;
use crate::{Options, Pass, RaiseError};

/// Makes a specialization constant of each override that the options give no value.
///
/// One without an `@id` gets the lowest that is free. One whose default depends on other overrides
/// gets a `bool` companion, named with [`GIVEN_SUFFIX`]: its own value counts only where that is
/// set.
pub const PASS: Pass = Pass::new("specialize_overrides", run)
    .adding(Capabilities::ALLOW_SPIRV_INSTRUCTIONS)
    .when(|options| options.specialization_constants);

/// What follows an override's name in the name of its companion.
pub const GIVEN_SUFFIX: &str = ".given";

fn run(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
    let meanings = redefine(module, &given::values(module, options)?)?;
    assign_ids(module)?;
    let meaning = |constant: Const| meanings.get(&constant).copied().unwrap_or(constant);

    let (mut sizes, mut budget) = (FxHashMap::default(), Budget::default());
    let mut size = |module: &mut Module, count: Const, span: Span| {
        let unsigned = operation(module, Op::Convert, Type::U32, &[meaning(count)], span)?;
        as_constant_operations(&mut module.constants, unsigned, &mut sizes)
    };
    map_lengths(module, |module, count, span| {
        positive(module, meaning(count), "a length", span)?;
        let count = size(module, count, span)?;
        Ok(module.constants.as_index(count).map_or(Length::Deferred(count), Length::Fixed))
    })?;

    for global in module.globals.values() {
        check_buffer_size(module, module.pointer_of(global).pointee, global.span)?;
    }

    store_deferred_initializers(module);
    for index in 0..module.functions.bound() {
        let Some(id) = module.functions.id_at(index) else { continue };
        if let Some(mut entry) = module.functions[id].entry_point {
            let workgroup_size = entry.workgroup_size.map(|size| size.map(meaning));
            let known = EntryPoint {
                workgroup_size,
                subgroup_size: entry.subgroup_size.map(meaning),
                ..entry
            };
            check_workgroup(module, known, module.functions[id].span)?;
            for extent in entry.workgroup_size.iter_mut().flatten().chain(&mut entry.subgroup_size)
            {
                *extent = size(module, *extent, module.functions[id].span)?;
            }
            module.functions[id].entry_point = Some(entry);
        }
        module.edit(id, |b| as_instructions(b, meaning, &mut budget));
    }
    budget.finish("computing override-expressions in each function")
}

/// Makes each entry point begin by storing the deferred initializers of the variables that it uses.
fn store_deferred_initializers(module: &mut Module) {
    let Module { constants, globals, .. } = &*module;
    let deferred = |global: &Global| global.initializer.filter(|&it| constants.is_deferred(it));
    let values: FxHashMap<_, _> =
        globals.iter().filter_map(|(id, global)| Some((id, deferred(global)?))).collect();
    if values.is_empty() {
        return;
    }
    let used = EntryGlobals::new(module, |global| deferred(global).is_some());
    let used: Vec<_> = module.entry_points().map(|(id, ..)| (id, used.of(id))).collect();
    for (entry_point, globals) in used {
        module.edit(entry_point, |b| {
            b.position = b.body.start_of(Body::ENTRY);
            globals.into_iter().for_each(|global| b.store(global, values[&global]));
        });
    }
    values.into_keys().for_each(|global| module.globals[global].initializer = None);
}

/// What each deferred constant comes to once the given values are in, and no default is deferred.
fn redefine(
    module: &mut Module,
    given: &FxHashMap<OverrideId, Literal>,
) -> Result<FxHashMap<Const, Const>, RaiseError> {
    let deferred: Vec<Const> = module
        .constants
        .iter()
        .filter(|&constant| module.constants.is_deferred(constant))
        .collect();
    let mut meanings = FxHashMap::default();
    // A default is made before the constant for its override, so one pass in order sees it first.
    for constant in deferred {
        let ty = module.constants.ty(constant);
        let meaning_of = |constant: Const| meanings.get(&constant).copied().unwrap_or(constant);
        let meaning = match module.constants.kind(constant) {
            ConstKind::Expr { op, operands, span } => {
                let operands: Vec<Const> =
                    operands.iter().map(|&operand| meaning_of(operand)).collect();
                operation(module, op, ty, &operands, span)?
            }
            ConstKind::Override(id) if let Some(&value) = given.get(&id) => {
                module.constants.scalar(value)
            }
            ConstKind::Override(id) => match module.overrides[id].default.map(meaning_of) {
                Some(default) if module.constants.is_deferred(default) => {
                    let Override { name, span, .. } = module.overrides[id].clone();
                    let unset = Some(module.constants.scalar(false));
                    let flag = module.overrides.add(Override {
                        name: format!("{name}{GIVEN_SUFFIX}").into(),
                        ty: Type::BOOL,
                        id: None,
                        default: unset,
                        span,
                    });
                    let flag = module.constants.of_override(Type::BOOL, flag);
                    module.overrides[id].default = module.zero(ty);
                    module.constants.deferred(
                        Op::Builtin(Builtin::Select),
                        ty,
                        &[default, constant, flag],
                        span,
                    )
                }
                default => {
                    module.overrides[id].default = default;
                    constant
                }
            },
            _ => constant,
        };
        meanings.insert(constant, meaning);
    }
    // Nothing refers to one whose default is still deferred.
    module.overrides.retain(|id, declared| {
        !given.contains_key(&id)
            && declared.default.is_none_or(|default| !module.constants.is_deferred(default))
    });
    Ok(meanings)
}

/// An operation on constants, evaluated as a device would if none is deferred.
fn operation(
    module: &mut Module,
    op: Op,
    ty: Type,
    operands: &[Const],
    span: Span,
) -> Result<Const, RaiseError> {
    match *operands {
        [same] if op == Op::Convert && module.constants.ty(same) == ty => Ok(same),
        _ if operands.iter().any(|&operand| module.constants.is_deferred(operand)) => {
            Ok(module.constants.deferred(op, ty, operands, span))
        }
        _ => eval::evaluate(
            &module.types,
            &mut module.constants,
            eval::Mode::Runtime,
            op,
            ty,
            operands,
        )
        .map_err(|error| RaiseError::Evaluation { error, span }),
    }
}

fn assign_ids(module: &mut Module) -> Result<(), RaiseError> {
    let taken: FxHashSet<u16> =
        module.overrides.values().filter_map(|declared| declared.id).collect();
    let mut free = (0..=u16::MAX).filter(|id| !taken.contains(id));
    for (_, declared) in module.overrides.iter_mut().filter(|(_, declared)| declared.id.is_none()) {
        let too_many = || RaiseError::BadExtent {
            what: "the id of an override",
            value: 65_536,
            expected: "less",
            span: declared.span,
        };
        declared.id = Some(free.next().ok_or_else(too_many)?);
    }
    Ok(())
}

/// Computes each deferred operand at the start of the function.
fn as_instructions(b: &mut Builder<'_>, meaning: impl Fn(Const) -> Const, budget: &mut Budget) {
    let mut computed = FxHashMap::<Const, Value>::default();
    b.position = b.body.start_of(Body::ENTRY);
    for inst in b.body.unordered().collect::<Vec<Inst>>() {
        for at in 0..b.body.operands(inst).len() {
            let Some(root) = b.body.operands(inst)[at].as_const().map(&meaning) else { continue };
            if !budget.spend(0) {
                return;
            }
            let operations =
                operations_under(&b.module.constants, root, |done| computed.contains_key(&done));
            budget.spend(operations.len());
            for (constant, op, operands, span) in operations {
                let operands: Operands = operands
                    .iter()
                    .map(|operand| computed.get(operand).copied().unwrap_or((*operand).into()))
                    .collect();
                b.span = span;
                computed.insert(constant, b.emit(op, b.module.constants.ty(constant), &operands));
            }
            b.body.operands_mut(inst)[at] = computed.get(&root).copied().unwrap_or(root.into());
        }
    }
}
