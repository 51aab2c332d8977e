//! Scalars, vectors and matrices as plain values, and the operations on them.

use super::scalar::unary;
use super::{EvalError, Mode, Result, bits, functions, geometry};
use crate::{BinaryOp, Const, ConstKind, Constants, Literal, Op, Scalar, Type, Types};

/// The value of a scalar, a vector or a matrix. Its lanes run down each column in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numeric {
    ty: Type,
    scalar: Scalar,
    lanes: [u64; 16],
}

impl Numeric {
    /// The value whose lanes `lane` gives, in order. It is [`EvalError::NotConstant`] if `ty` is
    /// not numeric.
    #[inline]
    pub fn try_from_fn(ty: Type, mut lane: impl FnMut(usize) -> Result<Literal>) -> Result<Self> {
        let mut value =
            Self { ty, scalar: ty.scalar().ok_or(EvalError::NotConstant)?, lanes: [0; 16] };
        for index in 0..value.lane_count() {
            value.lanes[index] = lane(index)?.bits();
        }
        Ok(value)
    }

    /// The value of a constant.
    pub fn load(constants: &Constants, constant: Const) -> Result<Self> {
        if let ConstKind::Scalar(literal) = constants.kind(constant) {
            return Ok(literal.into());
        }
        let ty = constants.ty(constant);
        Self::try_from_fn(ty, |index| {
            let (column, row) =
                (index as u32 / u32::from(ty.width()), index as u32 % u32::from(ty.width()));
            let vector =
                if ty.is_matrix() { constants.element(constant, column) } else { Some(constant) };
            let lane = vector.and_then(|vector| constants.element(vector, row));
            lane.and_then(|lane| constants.as_literal(lane)).ok_or(EvalError::NotConstant)
        })
    }

    /// The value as a constant.
    pub fn intern(&self, types: &Types, constants: &mut Constants) -> Const {
        let count = if self.ty.is_matrix() { self.ty.columns() } else { self.ty.width() };
        let part = |constants: &mut Constants, index| match self.ty.is_matrix() {
            true => self.part(index).intern(types, constants),
            false => constants.scalar(self.lane(index)),
        };
        let mut parts = [part(constants, 0); 4];
        if count == 1 {
            return parts[0];
        }
        for (index, slot) in parts.iter_mut().enumerate().take(count.into()).skip(1) {
            *slot = part(constants, index);
        }
        constants.composite(types, self.ty, &parts[..count.into()])
    }

    /// The type.
    pub const fn ty(&self) -> Type {
        self.ty
    }

    /// The type of a lane.
    pub const fn scalar(&self) -> Scalar {
        self.scalar
    }

    /// One lane. A scalar gives itself for any index, as when it meets a vector.
    #[inline]
    pub fn lane(&self, index: usize) -> Literal {
        Literal::from_bits(
            self.scalar,
            self.lanes[if self.ty.is_scalar() { 0 } else { index % 16 }],
        )
    }

    /// Every lane.
    pub fn lanes(&self) -> impl Iterator<Item = Literal> {
        (0..self.lane_count()).map(|index| self.lane(index))
    }

    /// A column of a matrix, or a component of a vector.
    pub fn part(&self, index: usize) -> Self {
        let mut part = Self { ty: self.ty.component(), scalar: self.scalar, lanes: [0; 16] };
        let rows = part.lane_count();
        for row in 0..rows {
            part.lanes[row] = self.lane(index * rows + row).bits();
        }
        part
    }

    pub(super) fn lane_count(&self) -> usize {
        (self.ty.columns() * self.ty.width()).into()
    }

    pub(super) fn at(&self, column: usize, row: usize) -> Literal {
        self.lane(column * usize::from(self.ty.width()) + row)
    }
}

impl From<Literal> for Numeric {
    #[inline]
    fn from(literal: Literal) -> Self {
        let mut lanes = [0; 16];
        lanes[0] = literal.bits();
        Self { ty: literal.scalar().ty(), scalar: literal.scalar(), lanes }
    }
}

/// The result, of the numeric type `ty`, of an operation on numeric values. For `frexp` and `modf`
/// see [`split`](super::split).
pub fn apply(mode: Mode, op: Op, ty: Type, operands: &[Numeric]) -> Result<Numeric> {
    match (op, operands) {
        (Op::Binary(BinaryOp::Multiply), [a, b]) if is_matrix_product(a.ty, b.ty) => {
            geometry::product(mode, ty, a, b)
        }
        (Op::Binary(op), [a, b]) => {
            Numeric::try_from_fn(ty, |i| mode.binary(op, a.lane(i), b.lane(i)))
        }
        (Op::Unary(op), [a]) => Numeric::try_from_fn(ty, |i| Ok(unary(op, a.lane(i)))),
        (Op::Builtin(builtin), _) => functions::call(mode, builtin, ty, operands),
        (Op::Convert, [a]) => {
            let to = ty.scalar().ok_or(EvalError::NotConstant)?;
            Numeric::try_from_fn(ty, |i| mode.convert(a.lane(i), to))
        }
        (Op::Bitcast, [a]) => bits::bitcast(mode, ty, a),
        (Op::Swizzle(swizzle), [a]) => {
            from_lanes(ty, swizzle.components().map(|i| a.lane(i.into())))
        }
        (Op::Construct, [a]) if a.ty.is_scalar() => Numeric::try_from_fn(ty, |_| Ok(a.lane(0))),
        (Op::Construct, _) => from_lanes(ty, operands.iter().flat_map(Numeric::lanes)),
        _ => Err(EvalError::NotConstant),
    }
}

fn is_matrix_product(left: Type, right: Type) -> bool {
    (left.is_matrix() || right.is_matrix()) && !left.is_scalar() && !right.is_scalar()
}

fn from_lanes(ty: Type, mut lanes: impl Iterator<Item = Literal>) -> Result<Numeric> {
    Numeric::try_from_fn(ty, |_| lanes.next().ok_or(EvalError::NotConstant))
}
