//! Instructions whose result follows from their operands' definitions.

use sinopia_ir_core::eval::{self, Mode};
use sinopia_ir_core::{BinaryOp, Body, Builder, Builtin, Const, Inst, Op, Swizzle, Type, Value};
use smallvec::SmallVec;

/// How far an access looks back through the instructions that built its composite.
const MAX_LOOK_BACK: usize = 8;

/// A value that `inst` equals. Where there is none, it may still make `inst` simpler in place.
#[inline(always)]
pub(super) fn fold(b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
    // Most instructions are of these two kinds, and plainly have nothing to fold.
    match (b.body.op(inst), b.body.operands(inst)) {
        (Op::Binary(_), &[left, right]) if left.as_inst().and(right.as_inst()).is_some() => None,
        (Op::Access, &[base, ..]) if base.as_const().is_none() && !is_built(&b.body, base) => None,
        _ => try_fold(b, inst),
    }
}

/// Whether a composite is put together in a way that [`extract`] sees through.
#[inline]
fn is_built(body: &Body, value: Value) -> bool {
    let builds = |inst| matches!(body.op(inst), Op::Construct | Op::Insert | Op::Swizzle(_));
    value.as_inst().is_some_and(builds)
}

#[inline(never)]
fn try_fold(b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
    let (op, operands) = (b.body.op(inst), b.body.operands(inst));
    if operands.iter().all(|operand| operand.as_const().is_some()) {
        return evaluate(b, inst);
    }
    match (op, operands) {
        (Op::Access, &[base, index]) => extract(b, inst, base, b.module.as_index(index)?),
        (Op::Swizzle(swizzle), &[vector]) => shuffle(b, inst, vector, swizzle),
        (Op::Construct, _) if b.body.ty(inst).is_vector() => regather(b, inst),
        (Op::Insert, &[_, _, _]) if b.body.ty(inst).is_vector() => overwrite(b, inst),
        (Op::Binary(op), &[left, right]) => identity(b, inst, op, left, right),
        (Op::Convert | Op::Bitcast, &[value]) => round_trip(b, inst, value),
        (Op::Builtin(Builtin::Select), &[if_false, if_true, condition]) => {
            Some(if b.module.as_literal(condition)?.to_bool() { if_true } else { if_false })
        }
        _ => None,
    }
}

/// Floats fold only where WGSL's own evaluation has an answer, so that no infinity or NaN is made.
#[inline(never)]
fn evaluate(b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
    let (op, ty) = (b.body.op(inst), b.body.ty(inst));
    if !eval::is_evaluable(op) {
        return None;
    }
    let operands: SmallVec<[Const; 8]> =
        b.body.operands(inst).iter().filter_map(|operand| operand.as_const()).collect();
    let is_exact = |ty: Type| ty.scalar().is_some_and(|scalar| !scalar.is_float());
    let mode = if is_exact(ty)
        && operands.iter().all(|&operand| is_exact(b.module.constants.ty(operand)))
    {
        Mode::Runtime
    } else {
        Mode::Const
    };
    eval::evaluate(&b.module.types, &mut b.module.constants, mode, op, ty, &operands)
        .ok()
        .map(Value::from)
}

/// Follows one part of a composite value back to where it came from.
fn extract(b: &mut Builder<'_>, inst: Inst, mut base: Value, mut index: u32) -> Option<Value> {
    let original = base;
    for _ in 0..MAX_LOOK_BACK {
        let Some(source) = base.as_inst() else {
            let is_in_range = b.module.types.length(b.ty(base))?.fixed()? > index;
            return b
                .module
                .constants
                .element(base.as_const().filter(|_| is_in_range)?, index)
                .map(Value::from);
        };
        let parts = b.body.operands(source);
        match (b.body.op(source), parts) {
            (Op::Construct, &[only]) if b.ty(only) == b.body.ty(inst) => return Some(only),
            (Op::Construct, _)
                if b.module.types.length(b.ty(base))?.fixed()? as usize == parts.len() =>
            {
                return parts.get(index as usize).copied();
            }
            (Op::Insert, &[before, part, at]) => match b.module.as_index(at)? == index {
                true => return Some(part),
                // An index out of range stands for the last, which may be the one inserted.
                false => {
                    base = b.module.types.element_within(b.ty(base), index).and(Some(before))?
                }
            },
            (Op::Swizzle(swizzle), &[vector]) => {
                (base, index) = (vector, swizzle.components().nth(index as usize)?.into())
            }
            _ => break,
        }
    }
    if base != original {
        let index = b.value(index);
        b.body.set_operands(inst, &[base, index]);
    }
    None
}

/// Makes `inst` a swizzle of `vector`, or of the vector that that is a swizzle of.
fn shuffle(
    b: &mut Builder<'_>,
    inst: Inst,
    mut vector: Value,
    mut swizzle: Swizzle,
) -> Option<Value> {
    if let Some(source) = vector.as_inst()
        && let Op::Swizzle(inner) = b.body.op(source)
    {
        (vector, swizzle) = (b.body.operand(source, 0), inner.then(swizzle));
    }
    if swizzle.components().eq(0..b.ty(vector).width()) {
        return Some(vector);
    }
    let op = Op::Swizzle(swizzle);
    if (op, &[vector][..]) != (b.body.op(inst), b.body.operands(inst)) {
        b.body.rewrite(inst, op, b.body.ty(inst), &[vector]);
    }
    None
}

/// A vector that is made only of components of one other vector is a swizzle of it.
fn regather(b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
    let (mut source, mut components) = (None, [0; 4]);
    for (at, &part) in b.body.operands(inst).iter().enumerate() {
        let access = b.body.defined_by(part, Op::Access)?;
        let &[vector, index] = b.body.operands(access) else { return None };
        let width = b.ty(vector).width();
        if !b.ty(vector).is_vector() || *source.get_or_insert(vector) != vector {
            return None;
        }
        // One scalar stands for every component.
        components[at..]
            .fill(b.module.as_index(index).filter(|&index| index < width.into())? as u8);
    }
    shuffle(b, inst, source?, Swizzle::new(&components[..b.body.ty(inst).width().into()]))
}

/// A vector whose components have all been inserted in turn is made from them.
#[inline(never)]
fn overwrite(b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
    let ty = b.body.ty(inst);
    let (mut parts, mut source) = ([None; 4], inst);
    for _ in 0..ty.width() {
        let &[before, part, index] = b.body.operands(source) else { return None };
        parts[b.module.as_index(index)? as usize].get_or_insert(part);
        match b.body.defined_by(before, Op::Insert) {
            Some(earlier) => source = earlier,
            None => break,
        }
    }
    let parts: SmallVec<[Value; 4]> =
        parts[..ty.width().into()].iter().copied().collect::<Option<_>>()?;
    b.body.rewrite(inst, Op::Construct, ty, &parts);
    try_fold(b, inst)
}

/// Integer operators with a neutral operand.
fn identity(b: &Builder<'_>, inst: Inst, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    use BinaryOp::*;
    let ty = b.body.ty(inst);
    ty.scalar().filter(|scalar| scalar.is_integer())?;
    let (neutral, commutes) = match op {
        Add | Or | Xor => (0, true),
        Subtract | ShiftLeft | ShiftRight => (0, false),
        Multiply => (1, true),
        Divide => (1, false),
        _ => return None,
    };
    let keeps = |kept: Value, other: Value| {
        (b.module.as_index(other) == Some(neutral) && b.ty(kept) == ty).then_some(kept)
    };
    keeps(left, right).or_else(|| keeps(right, left).filter(|_| commutes))
}

/// A cast to the same type, or a bitcast that undoes another.
fn round_trip(b: &Builder<'_>, inst: Inst, value: Value) -> Option<Value> {
    let inner = b
        .body
        .defined_by(value, Op::Bitcast)
        .filter(|_| b.body.op(inst) == Op::Bitcast && b.body.ty(inst).is_numeric());
    [Some(value), inner.map(|inner| b.body.operand(inner, 0))]
        .into_iter()
        .flatten()
        .find(|&same| b.ty(same) == b.body.ty(inst))
}
