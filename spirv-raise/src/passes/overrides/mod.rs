//! Overrides get their values, or become specialization constants.

mod extents;
mod given;
pub mod specialize;
pub mod substitute;

use sinopia_ir_core::{Const, Length, Module, Span, Type, TypeFlags, TypeKind};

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
    let mut rebuilt = rustc_hash::FxHashMap::default();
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
