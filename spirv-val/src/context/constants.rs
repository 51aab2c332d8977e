//! The values of constants.

use sinopia_spirv_grammar::{Class, Op};

use super::{Context, Id};
use crate::shape::Shape;

impl Context<'_> {
    /// Whether a constant instruction defines `id`; specialisation constants count.
    #[inline]
    pub fn is_constant(&self, id: Id) -> bool {
        is_constant_op(self.op(id))
    }

    pub fn is_spec_constant(&self, id: Id) -> bool {
        self.op(id) != Op::Constant
            && self.is_constant(id)
            && self.op(id).name().starts_with("OpSpec")
    }

    /// The bits of an integer `OpConstant` or `OpConstantNull`. A specialisation constant has no
    /// value yet.
    #[inline]
    pub fn constant(&self, id: Id) -> Option<u64> {
        let def = self.ids.get(id);
        let ty = &self.types[def.value_type as usize];
        let word = |index: usize| u64::from(self.words[def.offset as usize + index]);
        match (def.op, ty.op) {
            (Op::Constant, Op::TypeInt) if ty.width > 32 => Some(word(3) | word(4) << 32),
            (Op::Constant, Op::TypeInt) => Some(word(3)),
            (Op::ConstantNull, Op::TypeInt) => Some(0),
            _ => None,
        }
    }

    /// The value of a 32-bit integer constant.
    #[inline]
    pub fn constant_u32(&self, id: Id) -> Option<u32> {
        self.constant(id).filter(|_| self.type_of(id).width == 32).map(|bits| bits as u32)
    }

    /// The value of an integer constant, negative only if its type is signed.
    #[inline]
    pub fn constant_value(&self, id: Id) -> Option<i128> {
        let (bits, ty) = (self.constant(id)?, self.type_of(id));
        Some(match ty.is(Shape::SINT) {
            true if ty.width > 32 => (bits as i64).into(),
            true => (bits as i32).into(),
            false => bits.into(),
        })
    }
}

#[inline]
fn is_constant_op(op: Op) -> bool {
    matches!(
        op,
        Op::Constant
            | Op::ConstantStringAMDX
            | Op::SpecConstantStringAMDX
            | Op::ConstantFunctionPointerINTEL
    ) || op.info().is_some_and(|info| info.class == Class::Constant)
}
