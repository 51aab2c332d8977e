//! Taking composites apart, and putting them together, in code that is linear in their types.

use sinopia_ir_core::{
    Body, Builder, Builtin, Inst, Length, Module, Op, Scalar, Type, Types, Value,
};

/// The longest array that is handled element by element, and not in a loop.
const MAX_UNROLLED: u32 = 4;

/// The most members that a struct has for each use of it to be taken apart in place.
const MAX_INLINE_MEMBERS: usize = 16;

/// Whether taking a `ty` apart is work for a function, so that it is not repeated at every use.
pub(crate) fn is_large(types: &Types, ty: Type) -> bool {
    types.members(types.innermost_element(ty)).len() > MAX_INLINE_MEMBERS
}

/// Builds `each` for every index into a composite of a fixed size, in a loop if there are many.
pub(crate) fn for_each_part(
    b: &mut Builder<'_>,
    ty: Type,
    each: &mut dyn FnMut(&mut Builder<'_>, Value),
) {
    let count = b.module.types.length(ty).and_then(Length::fixed).unwrap_or(0);
    if needs_loop(b, ty) {
        return b.for_range(0u32, count, 1u32, each);
    }
    for index in 0..count {
        let index = b.value(index);
        each(b, index);
    }
}

/// Builds a composite of a fixed size from what `part` gives for each index.
pub(crate) fn compose(
    b: &mut Builder<'_>,
    ty: Type,
    part: &mut dyn FnMut(&mut Builder<'_>, Value) -> Value,
) -> Value {
    if needs_loop(b, ty) {
        let whole = b.zeroed_var(ty);
        for_each_part(b, ty, &mut |b, index| {
            let (value, place) = (part(b, index), b.index(whole, index));
            b.store(place, value);
        });
        return b.load(whole);
    }
    let mut parts = Vec::new();
    for_each_part(b, ty, &mut |b, index| parts.push(part(b, index)));
    b.construct(ty, &parts)
}

/// Unrolling only arrays of numbers keeps nested arrays from multiplying the code.
fn needs_loop(b: &Builder<'_>, ty: Type) -> bool {
    b.module.types.as_array(ty).is_some_and(|array| {
        !array.element.is_numeric() || array.length.fixed() > Some(MAX_UNROLLED)
    })
}

/// The type of part `index` of a `ty`.
#[inline]
pub(crate) fn part_type(b: &Builder<'_>, ty: Type, index: Value) -> Type {
    b.module.types.element(ty, b.module.as_index(index).unwrap_or(0)).unwrap_or(ty)
}

/// Part `index` of a composite value, straight from where it was put together if that is known.
pub(crate) fn part_of(b: &mut Builder<'_>, whole: Value, index: Value) -> Value {
    let Some(at) = b.module.as_index(index) else { return b.index(whole, index) };
    let count = b.module.types.length(b.ty(whole)).and_then(Length::fixed);
    match b.body.defined_by(whole, Op::Construct) {
        Some(made)
            if count == Some(b.body.operands(made).len() as u32)
                && b.ty(b.body.operand(made, at as usize)) == part_type(b, b.ty(whole), index) =>
        {
            b.body.operand(made, at as usize)
        }
        _ => super::values::part(b, whole, at),
    }
}

/// The number of elements in the array that `pointer` points at.
pub(crate) fn length_of(b: &mut Builder<'_>, pointer: Value) -> Value {
    match b.module.types.length(b.pointee(pointer)) {
        Some(Length::Fixed(count)) => b.value(count),
        Some(Length::Deferred(count)) => super::values::cast(b, Scalar::U32, count.into()),
        _ => b.builtin_as(Builtin::ArrayLength, Type::U32, &[pointer]),
    }
}

/// Whether every index of an access is a constant that is known to be in range.
#[inline(always)]
pub(crate) fn has_indices_in_range(module: &Module, body: &Body, access: Inst) -> bool {
    has_indices_in_range_that(module, body, access, |_| true)
}

/// Like [`has_indices_in_range`], and each also passes `test`.
#[inline(always)]
pub(crate) fn has_indices_in_range_that(
    module: &Module,
    body: &Body,
    access: Inst,
    test: impl Fn(&u32) -> bool,
) -> bool {
    let (types, operands) = (&module.types, body.operands(access));
    let mut ty = types.pointee(module.type_of(body, operands[0]));
    for &index in &operands[1..] {
        match module.as_index(index).filter(&test).and_then(|index| types.element_within(ty, index))
        {
            Some(part) => ty = part,
            None => return false,
        }
    }
    true
}
