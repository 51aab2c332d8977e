//! Keeps every index inside its array, matrix or vector.

use sinopia_ir_core::{
    AddressSpace, BinaryOp, Body, Builder, Inst, Length, Module, Op, OpKind, OpSet, Scalar, Type,
    Value,
};

use super::{Context, Guard};
use crate::support::ranges::{Range, Scope};
use crate::support::values::{cast, least, map_index};
use crate::support::{has_indices_in_range, length_of, part_type, path_of};
use crate::{Features, Pass, Safety};

/// Clamps each index that may be out of range to the last element.
pub const PASS: Pass =
    Pass::new("clamp_indices", |module, options| super::run(module, options, GUARD.switch));

pub(super) const GUARD: Guard =
    Guard { switch: Safety::INDEX_CLAMPING, ops: OpSet::of(&[OpKind::Access]), may_need, apply };

/// A constant out of range is clamped too, since later passes may make it an argument or an offset.
#[inline]
fn may_need(module: &Module, body: &Body, access: Inst) -> bool {
    !has_indices_in_range(module, body, access)
}

/// For each buffer, the last index into its runtime-sized array, where that was last worked out.
#[derive(Default)]
pub(super) struct LastIndices(Vec<Option<(Scope, Value)>>);

fn apply(b: &mut Builder<'_>, access: Inst, context: &mut Context<'_>) {
    let mut operands = b.operands(access);
    let space = b.module.types.as_pointer(b.ty(operands[0])).map(|pointer| pointer.space);
    let is_checked_by_device = context.options.features.contains(Features::ROBUST_BUFFER_ACCESS)
        && matches!(space, Some(AddressSpace::Uniform | AddressSpace::Storage));
    let mut ty = b.pointee(operands[0]);
    for at in 1..operands.len() {
        let (index, is_descriptor) = (operands[at], b.module.types.descriptors(ty).1.is_some());
        let last = match b.module.types.length(ty) {
            _ if is_checked_by_device && !is_descriptor => None,
            // Nothing tells the shader how long these are.
            Some(Length::Runtime) if is_descriptor || space == Some(AddressSpace::Device) => None,
            Some(length) => last_index(b, context, length, &operands[..at], index),
            None => None,
        };
        if let Some(last) = last {
            operands[at] = map_index(b, index, |b, index| clamp(b, index, last));
            b.body.operands_mut(access)[at] = operands[at];
        }
        ty = part_type(b, ty, index);
    }
}

/// The highest index into what `path` leads to, unless `index` is known not to pass it.
fn last_index(
    b: &mut Builder<'_>,
    context: &mut Context<'_>,
    length: Length,
    path: &[Value],
    index: Value,
) -> Option<Value> {
    // Every array has at least one element.
    let surely_held = Range::new(0, i64::from(length.fixed().unwrap_or(1)) - 1);
    if context.ranges.of(b, index).is_some_and(|range| range.within(surely_held)) {
        return None;
    }
    if let Length::Fixed(count) = length {
        return Some(b.value(count - 1));
    }
    let above = context.ranges.array_above(&b.body, index);
    if above.is_some_and(|array| path_of(&b.body, &[array]) == path_of(&b.body, path)) {
        return None;
    }
    let work_out = |b: &mut Builder<'_>| {
        let array = if let [array] = *path { array } else { b.access(path[0], &path[1..]) };
        let operands = [length_of(b, array), b.value(1u32)];
        b.emit(Op::Binary(BinaryOp::Subtract), Type::U32, &operands)
    };
    // A variable has one such array, unless it is an array of buffers.
    let is_one_buffer = |_: &_| b.module.types.descriptors(b.pointee(path[0])).1.is_none();
    let Some(global) = path[0].as_global().filter(is_one_buffer) else { return Some(work_out(b)) };
    context.last_indices.0.resize(b.module.globals.bound(), None);
    let known = &mut context.last_indices.0[global.index()];
    known.take_if(|(scope, _)| !context.ranges.is_inside(*scope));
    Some(known.get_or_insert_with(|| (context.ranges.scope(), work_out(b))).1)
}

/// As an unsigned number, a negative index is a very large one.
fn clamp(b: &mut Builder<'_>, index: Value, last: Value) -> Value {
    if b.ty(index) == Type::U32 {
        return least(b, index, last);
    }
    let is_wide = b.ty(index).scalar().is_some_and(|scalar| scalar.bytes() == 8);
    let scalar = if is_wide { Scalar::U64 } else { Scalar::U32 };
    let (index, last) = (cast(b, scalar, index), cast(b, scalar, last));
    least(b, index, last)
}
