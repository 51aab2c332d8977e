//! The structs that built-in functions return.

use crate::{Member, Scalar, Type, Types};

/// A kind of struct that a built-in function returns. There is one such struct for each type of
/// operand, and its first member has that type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResultStruct {
    /// `fract` and `exp`.
    Frexp,
    /// `fract` and `whole`.
    Modf,
    /// `old_value` and `exchanged`.
    CompareExchange,
}

impl ResultStruct {
    /// The module's struct of this kind for `operand`.
    ///
    /// # Panics
    /// If `operand` is not a scalar or a vector.
    pub fn intern(self, types: &mut Types, operand: Type) -> Type {
        let made = types.result_structs.iter().find(|made| (made.0, made.1) == (self, operand));
        if let Some(&(.., ty)) = made {
            return ty;
        }
        let members = self.members(operand).map(|(name, ty)| Member::new(name, ty));
        let ty =
            types.structure(self.name(operand), members.into()).expect("numbers have a layout");
        types.result_structs.push((self, operand, ty));
        ty
    }

    /// The kind and the operand type of a struct that [`Self::intern`] made.
    pub fn of(types: &Types, ty: Type) -> Option<(Self, Type)> {
        types.result_structs.iter().find(|made| made.2 == ty).map(|made| (made.0, made.1))
    }

    /// The result struct that is equal to `structure` in name and members, if one is.
    pub(crate) fn recognise(types: &mut Types, structure: &crate::Struct) -> Option<Type> {
        let operand = Some(structure.members.first()?.ty).filter(|ty| ty.columns() == 1)?;
        let kinds = [Self::Frexp, Self::Modf, Self::CompareExchange];
        let kind = kinds.into_iter().find(|kind| structure.name.starts_with(kind.prefix()))?;
        Some(kind.intern(types, operand)).filter(|&ty| types.as_struct(ty) == Some(structure))
    }

    /// Whether `ty` is a struct with the right types of members, whatever its name.
    pub(super) fn fits(self, types: &Types, operand: Type, ty: Type) -> bool {
        types.members(ty).iter().map(|member| member.ty).eq(self.members(operand).map(|m| m.1))
    }

    fn members(self, operand: Type) -> [(&'static str, Type); 2] {
        let is_abstract = operand.scalar().is_some_and(Scalar::is_abstract);
        let exponent = if is_abstract { Scalar::AbstractInt } else { Scalar::I32 };
        match self {
            Self::Frexp => [("fract", operand), ("exp", operand.with_scalar(exponent))],
            Self::Modf => [("fract", operand), ("whole", operand)],
            Self::CompareExchange => [("old_value", operand), ("exchanged", Type::BOOL)],
        }
    }

    pub(super) fn prefix(self) -> &'static str {
        match self {
            Self::Frexp => "__frexp_result",
            Self::Modf => "__modf_result",
            Self::CompareExchange => "__atomic_compare_exchange_result",
        }
    }

    fn name(self, operand: Type) -> String {
        let scalar = operand.scalar().filter(|scalar| !scalar.is_abstract());
        let (prefix, scalar) = (self.prefix(), scalar.map_or("abstract", Scalar::name));
        match operand.width() {
            1 => format!("{prefix}_{scalar}"),
            width => format!("{prefix}_vec{width}_{scalar}"),
        }
    }
}
