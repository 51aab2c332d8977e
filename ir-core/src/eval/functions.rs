//! The built-in functions that work lane by lane, and the way to the others.
//!
//! Transcendental functions come from `libm`, so that results are the same on every host. Where
//! WGSL defines a function by a formula, each step of it is rounded and checked for overflow.

use std::cmp::Ordering;

use super::scalar::{compare, float_format, less, unary};
use super::{EvalError, Mode, Numeric, Result, bits, geometry};
use crate::builtin::Role;
use crate::{Builtin, Literal, Scalar, Type, UnaryOp};

pub(super) fn call(mode: Mode, builtin: Builtin, ty: Type, args: &[Numeric]) -> Result<Numeric> {
    use Builtin::*;
    let each = |f: &dyn Fn(usize) -> Result<Literal>| Numeric::try_from_fn(ty, f);
    match (builtin, args) {
        (All, [e]) => Ok(Literal::from(e.lanes().all(Literal::to_bool)).into()),
        (Any, [e]) => Ok(Literal::from(e.lanes().any(Literal::to_bool)).into()),
        (Select, [f, t, cond]) => {
            each(&|i| Ok(if cond.lane(i).to_bool() { t.lane(i) } else { f.lane(i) }))
        }

        (Abs, [e]) => each(&|i| Ok(abs(e.lane(i)))),
        (Sign, [e]) => each(&|i| Ok(sign(e.lane(i)))),
        (Max, [a, b]) => each(&|i| Ok(max(a.lane(i), b.lane(i)))),
        (Min, [a, b]) => each(&|i| Ok(min(a.lane(i), b.lane(i)))),
        (Clamp, [e, low, high]) => each(&|i| {
            check_clamp(mode, low.lane(i), high.lane(i))?;
            Ok(min(max(e.lane(i), low.lane(i)), high.lane(i)))
        }),
        (Saturate, [e]) => each(&|i| Ok(saturate(e.lane(i)))),
        (Step, [edge, x]) => each(&|i| {
            let reached = compare(edge.lane(i), x.lane(i)).is_some_and(Ordering::is_le);
            Ok(Literal::from_int(x.scalar(), reached.into()))
        }),

        (Fma, [a, b, c]) => each(&|i| mode.add(mode.mul(a.lane(i), b.lane(i))?, c.lane(i))),
        (Mix, [a, b, t]) => each(&|i| mix(mode, a.lane(i), b.lane(i), t.lane(i))),
        (Smoothstep, [a, b, x]) => each(&|i| smoothstep(mode, a.lane(i), b.lane(i), x.lane(i))),
        (Atan2, [y, x]) => each(&|i| {
            let angle = libm::atan2(y.lane(i).to_float(), x.lane(i).to_float());
            rounded(mode, builtin, y.scalar(), angle)
        }),
        (Pow, [x, y]) => each(&|i| pow(mode, x.lane(i), y.lane(i))),
        (Ldexp, [x, exponent]) => each(&|i| {
            check_exponent(mode, x.scalar(), exponent.lane(i))?;
            let exponent = exponent.lane(i).to_int().clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            rounded(mode, builtin, x.scalar(), libm::scalbn(x.lane(i).to_float(), exponent))
        }),
        (QuantizeToF16, [e]) => {
            each(&|i| mode.convert(mode.convert(e.lane(i), Scalar::F16)?, Scalar::F32))
        }

        (_, [e]) if let Some((function, domain)) = real_function(builtin) => each(&|i| {
            let value = e.lane(i);
            let outside = !(domain.holds)(value.to_float());
            mode.forbid(outside, || EvalError::Domain { builtin, needs: domain.needs, value })?;
            rounded(mode, builtin, e.scalar(), function(value.to_float()))
        }),
        (
            Cross | Determinant | Distance | Dot | FaceForward | Length | Normalize | Reflect
            | Refract | Transpose,
            _,
        ) => geometry::call(mode, builtin, ty, args),
        _ => bits::call(mode, builtin, ty, args),
    }
}

/// The two members of the result of `frexp` or `modf`.
pub fn split(builtin: Builtin, value: &Numeric) -> Result<[Numeric; 2]> {
    let (ty, scalar) = (value.ty(), value.scalar());
    let floats = |f: fn(f64) -> f64| {
        Numeric::try_from_fn(ty, |i| Ok(Literal::from_float(scalar, f(value.lane(i).to_float()))))
    };
    match builtin {
        Builtin::Modf => Ok([floats(|x| x - x.trunc())?, floats(f64::trunc)?]),
        Builtin::Frexp => {
            let integer = if scalar.is_abstract() { Scalar::AbstractInt } else { Scalar::I32 };
            let exponent = Numeric::try_from_fn(ty.with_scalar(integer), |i| {
                Ok(Literal::from_int(integer, libm::frexp(value.lane(i).to_float()).1.into()))
            });
            Ok([floats(|x| libm::frexp(x).0)?, exponent?])
        }
        _ => Err(EvalError::NotConstant),
    }
}

struct Domain {
    needs: &'static str,
    holds: fn(f64) -> bool,
}

type RealFunction = fn(f64) -> f64;

fn real_function(builtin: Builtin) -> Option<(RealFunction, Domain)> {
    use Builtin::*;
    const ALL: Domain = Domain { needs: "a number", holds: |_| true };
    const UNIT: Domain = Domain { needs: "a number from -1 to 1", holds: |x| x.abs() <= 1.0 };
    const INSIDE_UNIT: Domain =
        Domain { needs: "a number strictly between -1 and 1", holds: |x| x.abs() < 1.0 };
    const FROM_ONE: Domain = Domain { needs: "a number that is at least 1", holds: |x| x >= 1.0 };
    const FROM_ZERO: Domain = Domain { needs: "a number that is at least 0", holds: |x| x >= 0.0 };
    const POSITIVE: Domain = Domain { needs: "a number above 0", holds: |x| x > 0.0 };
    Some(match builtin {
        Acos => (libm::acos, UNIT),
        Acosh => (libm::acosh, FROM_ONE),
        Asin => (libm::asin, UNIT),
        Asinh => (libm::asinh, ALL),
        Atan => (libm::atan, ALL),
        Atanh => (libm::atanh, INSIDE_UNIT),
        Ceil => (f64::ceil, ALL),
        Cos => (libm::cos, ALL),
        Cosh => (libm::cosh, ALL),
        Degrees => (f64::to_degrees, ALL),
        Exp => (libm::exp, ALL),
        Exp2 => (libm::exp2, ALL),
        Floor => (f64::floor, ALL),
        Fract => (|x| x - x.floor(), ALL),
        InverseSqrt => (|x| x.sqrt().recip(), POSITIVE),
        Log => (libm::log, POSITIVE),
        Log2 => (libm::log2, POSITIVE),
        Radians => (f64::to_radians, ALL),
        Round => (f64::round_ties_even, ALL),
        Sin => (libm::sin, ALL),
        Sinh => (libm::sinh, ALL),
        Sqrt => (f64::sqrt, FROM_ZERO),
        Tan => (libm::tan, ALL),
        Tanh => (libm::tanh, ALL),
        Trunc => (f64::trunc, ALL),
        _ => return None,
    })
}

fn rounded(mode: Mode, builtin: Builtin, scalar: Scalar, exact: f64) -> Result<Literal> {
    mode.round(scalar, exact, || EvalError::ResultOverflow { builtin, scalar })
}

/// A small whole number of the same type as `value`.
pub(super) fn like(value: Literal, number: i64) -> Literal {
    Literal::from_int(value.scalar(), number)
}

pub(super) fn abs(value: Literal) -> Literal {
    let scalar = value.scalar();
    let negative = !scalar.is_unsigned() && value.bits() >> (scalar.bits() - 1) != 0;
    if negative { unary(UnaryOp::Negate, value) } else { value }
}

fn sign(value: Literal) -> Literal {
    like(value, compare(value, like(value, 0)).map_or(0, |order| order as i64))
}

fn max(a: Literal, b: Literal) -> Literal {
    if less(a, b) { b } else { a }
}

fn min(a: Literal, b: Literal) -> Literal {
    if less(b, a) { b } else { a }
}

fn saturate(value: Literal) -> Literal {
    min(max(value, like(value, 0)), like(value, 1))
}

fn mix(mode: Mode, a: Literal, b: Literal, t: Literal) -> Result<Literal> {
    mode.add(mode.mul(a, mode.sub(like(t, 1), t)?)?, mode.mul(b, t)?)
}

fn smoothstep(mode: Mode, edge0: Literal, edge1: Literal, x: Literal) -> Result<Literal> {
    check_edges(mode, edge0, edge1)?;
    let t = saturate(mode.div(mode.sub(x, edge0)?, mode.sub(edge1, edge0)?)?);
    mode.mul(mode.mul(t, t)?, mode.sub(like(t, 3), mode.mul(like(t, 2), t)?)?)
}

/// Defined just where `exp2(y * log2(x))` is.
fn pow(mode: Mode, base: Literal, exponent: Literal) -> Result<Literal> {
    let (x, y) = (base.to_float(), exponent.to_float());
    let outside = |needs, value| EvalError::Domain { builtin: Builtin::Pow, needs, value };
    mode.forbid(x < 0.0, || outside("a base that is at least 0", base))?;
    mode.forbid(x == 0.0 && y <= 0.0, || outside("an exponent above 0 for a base of 0", exponent))?;
    rounded(mode, Builtin::Pow, base.scalar(), libm::pow(x, y))
}

pub(super) fn check_clamp(mode: Mode, low: Literal, high: Literal) -> Result<()> {
    mode.forbid(less(high, low), || EvalError::ClampBounds { low, high })
}

pub(super) fn check_edges(mode: Mode, edge: Literal, other: Literal) -> Result<()> {
    mode.forbid(compare(edge, other) == Some(Ordering::Equal), || EvalError::EqualEdges { edge })
}

pub(super) fn check_exponent(mode: Mode, scalar: Scalar, value: Literal) -> Result<()> {
    let max = i64::from(float_format(scalar).1) + 1;
    mode.forbid(value.to_int() > max.into(), || EvalError::ArgumentRange {
        role: Role::E2,
        value,
        min: None,
        max: Some(max),
    })
}
