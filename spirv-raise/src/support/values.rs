//! Small computations that need no instruction when their operands are constants.

use sinopia_ir_core::{
    Body, Builder, Builtin, Const, Inst, Literal, Op, Operands, Scalar, Type, Value,
};
use smallvec::SmallVec;

/// The components of a scalar or a vector.
pub type Literals = SmallVec<[Literal; 4]>;

/// The components of a scalar or a vector that is known now.
pub fn literals(b: &Builder<'_>, value: Value) -> Option<Literals> {
    let (constants, constant) = (&b.module.constants, value.as_const()?);
    (0..constants.ty(constant).width())
        .map(|index| constants.as_literal(constants.element(constant, index.into())?))
        .collect()
}

/// The scalar or the vector with the given components.
pub fn constant<L: Into<Literal>>(
    b: &mut Builder<'_>,
    components: impl IntoIterator<Item = L>,
) -> Value {
    let module = &mut *b.module;
    let parts: SmallVec<[Const; 4]> =
        components.into_iter().map(|literal| module.constants.scalar(literal)).collect();
    let scalar = module.constants.ty(parts[0]).scalar().expect("a literal is a scalar");
    module
        .constants
        .composite(&module.types, Type::vector(scalar, parts.len() as u8), &parts)
        .into()
}

/// Whether a value is a constant with no bit set.
pub fn is_zero(b: &Builder<'_>, value: Value) -> bool {
    value.as_const().is_some_and(|constant| b.module.constants.is_zero(constant))
}

/// The scalar that a scalar, vector or matrix value is made of.
#[inline]
pub fn scalar_of(b: &Builder<'_>, value: Value) -> Scalar {
    b.ty(value).scalar().expect("the value is a scalar, a vector or a matrix")
}

/// A scalar or a vector of integers as one of `scalar`s.
pub fn cast(b: &mut Builder<'_>, scalar: Scalar, value: Value) -> Value {
    let from = scalar_of(b, value);
    if from == scalar {
        value
    } else if let Some(known) = literals(b, value) {
        constant(b, known.iter().map(|literal| Literal::from_int(scalar, literal.to_int() as i64)))
    } else if scalar.is_integer() && scalar.bits() == from.bits() {
        b.bitcast(b.ty(value).with_scalar(scalar), value)
    } else {
        b.convert(scalar, value)
    }
}

/// What `change` makes of an index, which stays marked if it is non-uniform.
#[inline]
pub fn map_index(
    b: &mut Builder<'_>,
    index: Value,
    change: impl FnOnce(&mut Builder<'_>, Value) -> Value,
) -> Value {
    let marker = b.body.defined_by(index, Op::NonUniform);
    let changed = change(b, marker.map_or(index, |marker| b.body.operand(marker, 0)));
    if marker.is_some() { b.infer(Op::NonUniform, &[changed]) } else { changed }
}

/// The lesser of two `u32`s.
#[inline]
pub fn least(b: &mut Builder<'_>, left: Value, right: Value) -> Value {
    match (b.module.as_index(left), b.module.as_index(right)) {
        (Some(left), Some(right)) => b.value(left.min(right)),
        _ => b.min(left, right),
    }
}

/// A call of a built-in function whose result has the type of its first argument.
#[inline]
pub fn apply(b: &mut Builder<'_>, builtin: Builtin, arguments: &[Value]) -> Value {
    b.builtin_as(builtin, b.ty(arguments[0]), arguments)
}

/// A scalar or a vector, clamped to two numbers that its type holds exactly.
pub fn clamp(b: &mut Builder<'_>, value: Value, low: f64, high: f64) -> Value {
    let ty = b.ty(value);
    let arguments = [value, b.float(ty, low), b.float(ty, high)];
    apply(b, Builtin::Clamp, &arguments)
}

/// One component, column, element or member of a composite value.
pub fn part(b: &mut Builder<'_>, composite: Value, index: u32) -> Value {
    let known = composite.as_const().and_then(|whole| b.module.constants.element(whole, index));
    known.map_or_else(|| b.index(composite, index), Value::from)
}

/// The members of the struct that `ret` returns. The instruction that makes the struct for it alone
/// is removed, so the caller must change what `ret` returns.
pub fn take_returned_members(b: &mut Builder<'_>, ret: Inst) -> Operands {
    let [value] = b.args(ret);
    let count = b.module.types.members(b.ty(value)).len();
    let made = b.body.defined_by(value, Op::Construct);
    let Some(construct) = made.filter(|&inst| b.body.operands(inst).len() == count) else {
        return inserted_members(b, value, count);
    };
    let members = b.operands(construct);
    if b.body.previous(ret) == Some(construct) && !is_in_loop_body(&b.body, ret) {
        b.body.remove(construct);
    }
    members
}

/// The `count` members of a struct, each from the `insert` that put it there if that is near.
fn inserted_members(b: &mut Builder<'_>, mut whole: Value, count: usize) -> Operands {
    let unknown = Value::immediate(0);
    let mut members = Operands::from_elem(unknown, count);
    for _ in 0..4 * count {
        let Some(insert) = b.body.defined_by(whole, Op::Insert) else { break };
        let ([before, inserted, index], depth) =
            (b.args(insert), b.body.operands(insert).len() - 2);
        let Some(index) = b.module.as_index(index) else { break };
        if members[index as usize] == unknown {
            members[index as usize] = if depth == 1 { inserted } else { part(b, whole, index) };
        }
        whole = before;
    }
    for (index, member) in (0..).zip(&mut members).filter(|(_, member)| **member == unknown) {
        *member = part(b, whole, index);
    }
    members
}

/// The continuing block sees the values of a loop's body, though it does not come after them.
fn is_in_loop_body(body: &Body, inst: Inst) -> bool {
    let owner = body.block_of(inst).and_then(|block| body.owner(block));
    owner.is_some_and(|control| body.is_loop(control))
}

/// The built-in function that an instruction calls.
///
/// # Panics
/// If it calls none.
#[inline]
pub fn builtin_of(b: &Builder<'_>, inst: Inst) -> Builtin {
    let Op::Builtin(builtin) = b.body.op(inst) else { panic!("the instruction is a builtin") };
    builtin
}

/// Runs `inst`, which the builder is just before, only where `condition` holds. Elsewhere its uses
/// get what `otherwise` makes.
pub fn only_if(
    b: &mut Builder<'_>,
    condition: Value,
    inst: Inst,
    otherwise: fn(&mut Builder<'_>, Inst) -> Value,
) {
    let (op, ty, operands) = (b.body.op(inst), b.body.ty(inst), b.operands(inst));
    if ty == Type::VOID {
        b.if_(condition, |b| _ = b.emit(op, ty, &operands));
        b.body.remove(inst);
    } else {
        let result = b.choose(condition, |b| b.emit(op, ty, &operands), |b| otherwise(b, inst));
        b.replace(inst, result);
    }
}
