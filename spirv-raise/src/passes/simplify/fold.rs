//! Instructions whose result follows from their operands' definitions.

use sinopia_ir_core::eval::{self, Mode};
use sinopia_ir_core::{
    BinaryOp, Builder, Builtin, Const, Inst, Op, Swizzle, Type, TypeFlags, Value,
};
use smallvec::SmallVec;

/// How far an access looks back through the instructions that built its composite.
const MAX_LOOK_BACK: usize = 8;

/// A value that `inst` equals. Where there is none, it may still make `inst` simpler in place.
#[inline]
pub(super) fn fold(b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
    let (op, operands) = (b.body.op(inst), b.body.operands(inst));
    if operands.iter().all(|operand| operand.as_const().is_some()) {
        return evaluate(b, inst);
    }
    match (op, operands) {
        (Op::Access, &[base, index])
            if !b.module.types.flags(b.body.ty(inst)).contains(TypeFlags::POINTER) =>
        {
            extract(b, inst, base, b.module.as_index(index)?)
        }
        (Op::Swizzle(swizzle), &[vector]) => {
            shuffle(b, inst, vector, &swizzle.components().collect::<SmallVec<[u8; 4]>>())
        }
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
                false => base = before,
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

/// Makes `inst` take `components` of `vector`, or of the vector that that is a swizzle of.
fn shuffle(b: &mut Builder<'_>, inst: Inst, mut vector: Value, components: &[u8]) -> Option<Value> {
    let mut components = SmallVec::<[u8; 4]>::from_slice(components);
    if let Some(source) = vector.as_inst()
        && let Op::Swizzle(inner) = b.body.op(source)
    {
        let inner: SmallVec<[u8; 4]> = inner.components().collect();
        components.iter_mut().for_each(|component| *component = inner[usize::from(*component)]);
        vector = b.body.operand(source, 0);
    }
    if components.iter().copied().eq(0..b.ty(vector).width()) {
        return Some(vector);
    }
    let op = Op::Swizzle(Swizzle::new(&components));
    if (op, &[vector][..]) != (b.body.op(inst), b.body.operands(inst)) {
        b.body.rewrite(inst, op, b.body.ty(inst), &[vector]);
    }
    None
}

/// A vector that is made only of components of one other vector is a swizzle of it.
fn regather(b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
    let (mut source, mut components) = (None, SmallVec::<[u8; 4]>::new());
    for &part in b.body.operands(inst) {
        let access = b.body.defined_by(part, Op::Access)?;
        let &[vector, index] = b.body.operands(access) else { return None };
        let width = b.ty(vector).width();
        if !b.ty(vector).is_vector() || *source.get_or_insert(vector) != vector {
            return None;
        }
        components.push(b.module.as_index(index).filter(|&index| index < width.into())? as u8);
    }
    components.resize(b.body.ty(inst).width().into(), components[0]);
    shuffle(b, inst, source?, &components)
}

/// A vector whose components have all been inserted in turn is made from them.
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
    fold(b, inst)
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
