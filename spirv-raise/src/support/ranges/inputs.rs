//! The ranges of built-in inputs.

use sinopia_ir_core::{Body, Builder, BuiltinValue, Inst, Op};

use super::Range;

/// The range of an access into a built-in input, which may be a member of a struct parameter.
#[inline]
pub(super) fn input_range(b: &Builder<'_>, access: Inst) -> Option<Range> {
    let (&base, indices) = b.body.operands(access).split_first()?;
    b.body.defined_by(base, Op::Param)?;
    let function = &b.module.functions[b.function];
    function.entry_point?.workgroup_size?;
    let param =
        &function.params[b.body.params(Body::ENTRY).iter().position(|&param| param == base)?];
    let mut indices = indices.iter().map(|&index| b.module.as_index(index));
    let io = match b.module.types.as_struct(param.ty) {
        Some(structure) => structure.members[indices.next()?? as usize].io,
        None => param.io,
    };
    builtin_range(b, io.builtin?, indices.next().flatten())
}

/// The range of a built-in input, or of one of its components.
#[inline]
pub(super) fn builtin_range(
    b: &Builder<'_>,
    builtin: BuiltinValue,
    component: Option<u32>,
) -> Option<Range> {
    if !matches!(builtin, BuiltinValue::LocalInvocationIndex | BuiltinValue::LocalInvocationId) {
        return None;
    }
    let size = b.module.functions[b.function].entry_point?.workgroup_size?;
    let [Some(x), Some(y), Some(z)] = size.map(|extent| b.module.constants.as_index(extent)) else {
        return None;
    };
    let count = match (builtin, component) {
        (BuiltinValue::LocalInvocationIndex, _) => x.checked_mul(y)?.checked_mul(z)?,
        (_, Some(axis @ 0..3)) => [x, y, z][axis as usize],
        _ => x.max(y).max(z),
    };
    Some(Range::new(0, i64::from(count) - 1))
}
