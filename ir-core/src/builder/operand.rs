//! What the builder takes as an operand.

use super::{Argument, Builder};
use crate::{Const, GlobalId, Inst, Literal, Scalar, Value};

/// Something that can be an operand: a value, an id, a Rust number or `bool`, or an [`Expr`](super::Expr).
pub trait Operand: Copy {
    /// The operand as a value, which is built at the builder's position if it must be.
    fn into_value(self, builder: &mut Builder<'_>) -> Value;

    /// The operand as a part of an [`Expr`](super::Expr).
    fn into_argument(self, builder: &mut Builder<'_>) -> Argument {
        Argument::Value(self.into_value(builder))
    }
}

macro_rules! operands {
    (ids: $($id:ty),*; numbers: $($number:ty $(as $abstract:ident by $make:ident)?),*) => {
        $(impl Operand for $id {
            #[inline]
            fn into_value(self, _: &mut Builder<'_>) -> Value {
                self.into()
            }
        })*
        $(impl Operand for $number {
            #[inline]
            fn into_value(self, builder: &mut Builder<'_>) -> Value {
                builder.module.constants.scalar(self).into()
            }

            $(fn into_argument(self, _: &mut Builder<'_>) -> Argument {
                Argument::Number(Literal::$make(Scalar::$abstract, self.into()))
            })?
        })*
    };
}

operands! {
    ids: Value, Inst, Const, GlobalId;
    numbers: Literal, bool, i8, u8, i16, u16, u32, i64, u64, half::f16, f32,
        i32 as AbstractInt by from_int, f64 as AbstractFloat by from_float
}
