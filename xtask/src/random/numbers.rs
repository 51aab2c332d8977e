//! Random numeric types, and random values of any type.

use sinopia::ir::{Const, Length, Literal, Module, Scalar, Type};

use super::recipe::Dice;

/// Every float that a program keeps is a whole number up to this size, so that a few operations on
/// them are exact in any order, even in `f16`.
pub(super) const TAME: i64 = 16;

pub(super) fn numeric_type(dice: &mut Dice, scalars: &[Scalar]) -> Type {
    let scalar = dice.pick(scalars);
    match dice.within(0..=4) {
        0 | 1 if scalar.is_float() => Type::matrix(scalar, dice.width(2..=4), dice.width(2..=4)),
        0 | 2 => Type::vector(scalar, dice.width(2..=4)),
        _ => scalar.ty(),
    }
}

/// Integers are mostly small, or at the edges of their type.
pub(super) fn literal(dice: &mut Dice, scalar: Scalar) -> Literal {
    let top = 1u64 << (scalar.bits() - 1);
    match dice.within(0..=7) {
        _ if scalar.is_float() => {
            Literal::from_int(scalar, i64::from(dice.within(0..=2 * TAME as u32)) - TAME)
        }
        0..=2 => Literal::from_bits(scalar, dice.within(0..=5).into()),
        3 | 4 => Literal::from_bits(
            scalar,
            dice.pick(&[0, 1, u64::MAX, u64::MAX - 2, top, top - 1, 31, 32, 33]),
        ),
        _ => Literal::from_bits(scalar, dice.bits()),
    }
}

pub(super) fn constant(module: &mut Module, dice: &mut Dice, ty: Type) -> Const {
    let Some(length) = module.types.length(ty).and_then(Length::fixed) else {
        return module.constants.scalar(literal(dice, ty.scalar().expect("the type has values")));
    };
    if dice.one_in(6) {
        return module.zero(ty).expect("the type has values");
    }
    let element = |index| {
        let ty = module.types.element(ty, index).expect("the index is in bounds");
        constant(module, dice, ty)
    };
    let elements: Vec<_> = (0..length).map(element).collect();
    module.constants.composite(&module.types, ty, &elements)
}
