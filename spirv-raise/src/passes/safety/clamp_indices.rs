//! Keeps every index inside its array, matrix or vector.

use sinopia_ir_core::{
    AddressSpace, Body, Builder, Builtin, Inst, Length, Module, Op, OpKind, OpSet, Operands,
    Scalar, Type, TypeKind, Value,
};

use super::Guard;
use crate::support::ranges::{Range, Ranges};
use crate::support::values::{cast, least};
use crate::support::{has_indices_in_range, part_type};
use crate::{Features, Options, Pass, Safety};

/// Clamps each index that may be out of range to the last element.
pub const PASS: Pass =
    Pass::new("clamp_indices", |module, options| super::run(module, options, &[&GUARD]));

pub(super) const GUARD: Guard =
    Guard { switch: Safety::INDEX_CLAMPING, ops: OpSet::of(&[OpKind::Access]), may_need, apply };

/// A constant out of range is clamped too, since later passes may make it an argument or an offset.
fn may_need(module: &Module, body: &Body, access: Inst) -> bool {
    !has_indices_in_range(module, body, access)
}

fn apply(b: &mut Builder<'_>, access: Inst, ranges: &Ranges, options: &Options) {
    let mut operands = b.operands(access);
    let space = b.module.types.as_pointer(b.ty(operands[0])).map(|pointer| pointer.space);
    let is_checked_by_device = options.features.contains(Features::ROBUST_BUFFER_ACCESS)
        && matches!(space, Some(AddressSpace::Uniform | AddressSpace::Storage));
    let mut ty = b.pointee(operands[0]);
    for at in 1..operands.len() {
        let (index, kind) = (operands[at], b.module.types.kind(ty));
        let is_descriptor = matches!(kind, TypeKind::BindingArray { .. });
        let last = match b.module.types.length(ty) {
            _ if is_checked_by_device && !is_descriptor => None,
            // Nothing tells the shader how long these are.
            Some(Length::Runtime) if is_descriptor || space == Some(AddressSpace::Device) => None,
            Some(length) => last_index(b, ranges, length, &operands[..at], index),
            None => None,
        };
        if let Some(last) = last {
            operands[at] = clamp(b, index, last);
            b.body.operands_mut(access)[at] = operands[at];
        }
        ty = part_type(b, ty, index);
    }
}

/// The highest index into what `path` leads to, unless `index` is known not to pass it.
fn last_index(
    b: &mut Builder<'_>,
    ranges: &Ranges,
    length: Length,
    path: &[Value],
    index: Value,
) -> Option<Value> {
    let range = ranges.of(b, index);
    let is_below =
        |count: u32| range.is_some_and(|range| range.within(Range::new(0, i64::from(count) - 1)));
    let count = match length {
        Length::Fixed(count) if is_below(count) => return None,
        Length::Fixed(count) => return Some(b.value(count - 1)),
        // Every array has at least one element.
        _ if is_below(1) => return None,
        Length::Deferred(count) => b.convert(Scalar::U32, count),
        Length::Runtime
            if ranges
                .array_above(&b.body, index)
                .is_some_and(|array| flatten(&b.body, &[array]) == flatten(&b.body, path)) =>
        {
            return None;
        }
        Length::Runtime => {
            let array = b.access(path[0], &path[1..]);
            b.builtin_as(Builtin::ArrayLength, Type::U32, &[array])
        }
    };
    Some(b.sub(count, 1u32))
}

/// The root and all indices of a path whose base may itself be an access.
fn flatten(body: &Body, path: &[Value]) -> Operands {
    let mut flat = Operands::from_slice(path);
    while let Some(inner) = body.defined_by(flat[0], Op::Access) {
        flat.remove(0);
        flat.insert_from_slice(0, body.operands(inner));
    }
    flat
}

fn clamp(b: &mut Builder<'_>, index: Value, last: Value) -> Value {
    if let Some(marker) = b.body.defined_by(index, Op::NonUniform) {
        let clamped = clamp_plain(b, b.body.operand(marker, 0), last);
        return b.infer(Op::NonUniform, &[clamped]);
    }
    clamp_plain(b, index, last)
}

/// As an unsigned number, a negative index is a very large one.
fn clamp_plain(b: &mut Builder<'_>, index: Value, last: Value) -> Value {
    let is_wide = b.ty(index).scalar().is_some_and(|scalar| scalar.bytes() == 8);
    let scalar = if is_wide { Scalar::U64 } else { Scalar::U32 };
    let (index, last) = (cast(b, scalar, index), cast(b, scalar, last));
    least(b, index, last)
}
