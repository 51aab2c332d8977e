//! The rules for lengths and workgroup sizes, applied to those whose values are known.

use sinopia_ir_core::{Const, EntryPoint, Length, Module, Span, Type, TypeKind};

use crate::RaiseError;

/// The value of a length or a size, unless it is still deferred.
pub(super) fn positive(
    module: &Module,
    extent: Const,
    what: &'static str,
    span: Span,
) -> Result<Option<u32>, RaiseError> {
    let Some(value) = module.constants.as_literal(extent).map(|literal| literal.to_int()) else {
        return Ok(None);
    };
    match u32::try_from(value) {
        Ok(value @ 1..) => Ok(Some(value)),
        _ => Err(RaiseError::BadExtent { what, value, expected: "greater than 0", span }),
    }
}

pub(super) fn check_workgroup(
    module: &Module,
    entry: EntryPoint,
    span: Span,
) -> Result<(), RaiseError> {
    let Some(extents) = entry.workgroup_size else { return Ok(()) };
    let bad = |what, value, expected| Err(RaiseError::BadExtent { what, value, expected, span });
    let [x, y, z] = extents.map(|extent| positive(module, extent, "a workgroup size", span));
    let size = [x?, y?, z?];
    let invocations: i128 = size.into_iter().flatten().map(i128::from).product();
    if invocations > u32::MAX.into() {
        return bad("the number of invocations in a workgroup", invocations, "less than 2^32");
    }
    let Some(subgroup) = entry.subgroup_size else { return Ok(()) };
    match (size[0], positive(module, subgroup, "the subgroup size", span)?) {
        (_, Some(lanes)) if !lanes.is_power_of_two() => {
            bad("the subgroup size", lanes.into(), "a power of two")
        }
        (Some(width), Some(lanes)) if !width.is_multiple_of(lanes) => {
            bad("the width of a workgroup", width.into(), "a multiple of the subgroup size")
        }
        _ => Ok(()),
    }
}

pub(super) fn check_buffer_size(module: &Module, ty: Type, span: Span) -> Result<(), RaiseError> {
    let (unit, expected) = match module.word_sized_buffers {
        true => (4, "a multiple of 4"),
        false => (2, "a multiple of 2"),
    };
    match module.types.kind(ty) {
        TypeKind::Buffer(Length::Fixed(bytes)) if !bytes.is_multiple_of(unit) => {
            let (what, value) = ("a buffer's size", bytes.into());
            Err(RaiseError::BadExtent { what, value, expected, span })
        }
        _ => Ok(()),
    }
}
