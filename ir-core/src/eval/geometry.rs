//! Linear algebra: the operations that mix the lanes of vectors and matrices.

use super::functions::{abs, like};
use super::scalar::{less, unary};
use super::{EvalError, Mode, Numeric, Result};
use crate::{Builtin, Literal, Type, UnaryOp};

pub(super) fn call(mode: Mode, builtin: Builtin, ty: Type, args: &[Numeric]) -> Result<Numeric> {
    use Builtin::*;
    match (builtin, args) {
        (Dot, [a, b]) => dot(mode, a, b).map(Numeric::from),
        (Length, [e]) => length(mode, e).map(Numeric::from),
        (Distance, [a, b]) => {
            let difference = Numeric::try_from_fn(a.ty(), |i| mode.sub(a.lane(i), b.lane(i)))?;
            length(mode, &difference).map(Numeric::from)
        }
        (Normalize, [e]) => {
            let value = length(mode, e)?;
            let needs = "a vector whose length is above 0";
            mode.forbid(!value.to_bool(), || EvalError::Domain { builtin, needs, value })?;
            Numeric::try_from_fn(ty, |i| mode.div(e.lane(i), value))
        }
        (Cross, [a, b]) => Numeric::try_from_fn(ty, |i| {
            let (j, k) = ((i + 1) % 3, (i + 2) % 3);
            mode.sub(mode.mul(a.lane(j), b.lane(k))?, mode.mul(a.lane(k), b.lane(j))?)
        }),
        (FaceForward, [e, incident, reference]) => {
            let cosine = dot(mode, incident, reference)?;
            if less(cosine, like(cosine, 0)) {
                return Ok(*e);
            }
            Numeric::try_from_fn(ty, |i| Ok(unary(UnaryOp::Negate, e.lane(i))))
        }
        (Reflect, [incident, normal]) => {
            let cosine = dot(mode, normal, incident)?;
            let twice = mode.mul(like(cosine, 2), cosine)?;
            Numeric::try_from_fn(ty, |i| {
                mode.sub(incident.lane(i), mode.mul(twice, normal.lane(i))?)
            })
        }
        (Refract, [incident, normal, ratio]) => refract(mode, incident, normal, ratio.lane(0)),
        (Determinant, [m]) => minor(mode, m, 0, (1 << m.ty().width()) - 1).map(Numeric::from),
        (Transpose, [m]) => {
            let rows = usize::from(ty.width());
            Numeric::try_from_fn(ty, |i| Ok(m.at(i % rows, i / rows)))
        }
        _ => Err(EvalError::NotConstant),
    }
}

/// A matrix times a matrix or a vector, or a vector times a matrix.
pub(super) fn product(mode: Mode, ty: Type, left: &Numeric, right: &Numeric) -> Result<Numeric> {
    let (rows, terms) = (usize::from(ty.width()), right.ty().width().into());
    Numeric::try_from_fn(ty, |i| match left.ty().is_vector() {
        true => dot(mode, left, &right.part(i)),
        false => sum(mode, terms, |k| mode.mul(left.at(k, i % rows), right.at(i / rows, k))),
    })
}

fn sum(mode: Mode, count: usize, term: impl Fn(usize) -> Result<Literal>) -> Result<Literal> {
    (1..count).try_fold(term(0)?, |total, index| mode.add(total, term(index)?))
}

fn dot(mode: Mode, a: &Numeric, b: &Numeric) -> Result<Literal> {
    sum(mode, a.lane_count(), |i| mode.mul(a.lane(i), b.lane(i)))
}

fn sqrt(value: Literal) -> Literal {
    Literal::from_float(value.scalar(), value.to_float().sqrt())
}

fn length(mode: Mode, e: &Numeric) -> Result<Literal> {
    if e.ty().is_scalar() { Ok(abs(e.lane(0))) } else { dot(mode, e, e).map(sqrt) }
}

fn refract(mode: Mode, incident: &Numeric, normal: &Numeric, ratio: Literal) -> Result<Numeric> {
    let (zero, one, cosine) = (like(ratio, 0), like(ratio, 1), dot(mode, normal, incident)?);
    let sine_squared = mode.sub(one, mode.mul(cosine, cosine)?)?;
    let k = mode.sub(one, mode.mul(mode.mul(ratio, ratio)?, sine_squared)?)?;
    if less(k, zero) {
        return Numeric::try_from_fn(incident.ty(), |_| Ok(zero));
    }
    let bend = mode.add(mode.mul(ratio, cosine)?, sqrt(k))?;
    Numeric::try_from_fn(incident.ty(), |i| {
        mode.sub(mode.mul(ratio, incident.lane(i))?, mode.mul(bend, normal.lane(i))?)
    })
}

/// The determinant of the rows from `row` on, and of the columns that have a bit in `columns`.
/// Expanding along rows makes the same matrices overflow on the way as in browsers.
fn minor(mode: Mode, m: &Numeric, row: usize, columns: u8) -> Result<Literal> {
    if columns.is_power_of_two() {
        return Ok(m.at(columns.trailing_zeros() as usize, row));
    }
    let mut total = like(m.lane(0), 0);
    for (position, column) in (0..4).filter(|column| columns >> column & 1 != 0).enumerate() {
        let rest = minor(mode, m, row + 1, columns & !(1 << column))?;
        let term = mode.mul(m.at(column, row), rest)?;
        total = if position % 2 == 0 { mode.add(total, term)? } else { mode.sub(total, term)? };
    }
    Ok(total)
}
