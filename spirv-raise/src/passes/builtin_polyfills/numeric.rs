//! Clamping, smoothing and integer dot products.

use sinopia_ir_core::{BinaryOp, Builder, Builtin, Literal, Value};

use crate::support::values::{self, apply, cast, literals, scalar_of};

/// `GLSL.std.450` leaves the result undefined if `low > high`.
pub fn clamp(b: &mut Builder<'_>, [value, low, high]: [Value; 3]) -> Option<Value> {
    if all_pairs(b, low, high, |low, high| is_below(low, high) || low == high) {
        return None;
    }
    let raised = apply(b, Builtin::Max, &[value, low]);
    Some(b.min(raised, high))
}

/// `GLSL.std.450` leaves the result undefined if `edge0 >= edge1`.
pub fn smoothstep(b: &mut Builder<'_>, [edge0, edge1, x]: [Value; 3]) -> Option<Value> {
    if all_pairs(b, edge0, edge1, is_below) {
        return None;
    }
    let (distance, width) = (b.sub(x, edge0), b.sub(edge1, edge0));
    let ratio = b.div(distance, width);
    let t = values::clamp(b, ratio, 0.0, 1.0);
    let (square, double, three) = (b.mul(t, t), b.add(t, t), b.float(b.ty(t), 3.0));
    let rest = b.sub(three, double);
    Some(b.mul(square, rest))
}

/// Works on unsigned numbers, which no driver assumes to be free of overflow.
pub fn integer_dot(b: &mut Builder<'_>, vectors: [Value; 2]) -> Value {
    let scalar = scalar_of(b, vectors[0]);
    let [left, right] = vectors.map(|vector| cast(b, scalar.unsigned(), vector));
    let products = b.mul(left, right);
    let sum = reduce(b, BinaryOp::Add, products);
    cast(b, scalar, sum)
}

/// Joins the components of a vector with `op`.
pub fn reduce(b: &mut Builder<'_>, op: BinaryOp, vector: Value) -> Value {
    let first = b.index(vector, 0u32);
    (1..b.ty(vector).width()).fold(first, |so_far, index| {
        let component = b.index(vector, u32::from(index));
        b.binary(op, so_far, component)
    })
}

/// Whether both values are known, and each pair of their components passes `test`.
fn all_pairs(
    b: &Builder<'_>,
    left: Value,
    right: Value,
    test: fn(Literal, Literal) -> bool,
) -> bool {
    let known = literals(b, left).zip(literals(b, right));
    known.is_some_and(|(left, right)| std::iter::zip(left, right).all(|(l, r)| test(l, r)))
}

fn is_below(left: Literal, right: Literal) -> bool {
    if left.scalar().is_float() {
        left.to_float() < right.to_float()
    } else {
        left.to_int() < right.to_int()
    }
}
