//! Overrides get their values, or become specialization constants.

mod constant_operations;
mod extents;
mod given;
pub mod specialize;
pub mod substitute;

use rustc_hash::{FxHashMap, FxHashSet};
use sinopia_ir_core::{
    Const, ConstKind, Constants, Length, Module, Op, Span, Type, TypeFlags, TypeKind,
};

use crate::RaiseError;

/// Rebuilds each type that has a deferred length, with what `resolve` makes of that length.
fn map_lengths(
    module: &mut Module,
    mut resolve: impl FnMut(&mut Module, Const, Span) -> Result<Length, RaiseError>,
) -> Result<(), RaiseError> {
    if !module.types.any(TypeFlags::DEFERRED_SIZED) {
        return Ok(());
    }
    // Only a workgroup variable, or a pointer to one, has such a type.
    let mut pointers: Vec<(Type, Span)> =
        module.globals.values().map(|global| (global.ty, global.span)).collect();
    for function in module.functions.values() {
        pointers.extend(function.params.iter().map(|param| (param.ty, function.span)));
    }
    let mut rebuilt = FxHashMap::default();
    for (ty, span) in pointers {
        let pointee = module.types.pointee(ty);
        let new = match module.types.kind(pointee) {
            TypeKind::Array(array) if let Length::Deferred(count) = array.length => {
                let length = resolve(module, count, span)?;
                module
                    .types
                    .strided_array(array.element, length, array.stride)
                    .map_err(|error| RaiseError::BadType { error, span })?
            }
            TypeKind::Buffer(Length::Deferred(bytes)) => {
                let length = resolve(module, bytes, span)?;
                module.types.intern(TypeKind::Buffer(length))
            }
            _ => continue,
        };
        rebuilt.insert(pointee, new);
    }
    module.map_types(|types, ty| match types.as_pointer(ty) {
        Some(pointer) => {
            rebuilt.get(&pointer.pointee).map_or(ty, |&new| types.repoint(pointer, new))
        }
        None => ty,
    });
    Ok(())
}

/// The operations under `root` that `is_done` does not know, each after its operands.
fn operations_under(
    constants: &Constants,
    root: Const,
    is_done: impl Fn(Const) -> bool,
) -> Vec<(Const, Op, Vec<Const>, Span)> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![root]);
    while let Some(constant) = pending.pop() {
        if let ConstKind::Expr { op, operands, span } = constants.kind(constant)
            && !is_done(constant)
            && seen.insert(constant)
        {
            pending.extend(operands);
            found.push((constant, op, operands.to_vec(), span));
        }
    }
    found.sort_by_key(|&(constant, ..)| constant);
    found
}
