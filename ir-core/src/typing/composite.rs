//! The rules for making composites and taking them apart.

use std::iter::repeat_n;

use super::{Derived, Typed, Typer};
use crate::{Length, Pointer, Swizzle, Type, TypeFlags, TypeKind};

impl Typer<'_> {
    /// A constant index may be out of range, since folding can make one of any index.
    #[inline]
    pub(super) fn access(&self) -> Typed<Derived> {
        let types = &self.module.types;
        self.has_count(self.operands.len().max(2))?;
        let base = self.ty(0);
        let pointer = types.as_pointer(base);
        let mut part = pointer.map_or(base, |pointer| pointer.pointee);
        for index in 1..self.operands.len() {
            self.integer(index)?;
            let number = self.module.as_index(self.operands[index]).unwrap_or(u32::MAX);
            part = types.element(part, number).ok_or_else(|| {
                let expected = match types.members(part).len() {
                    0 => format!("no index into {}", self.name(part)),
                    count => format!("a constant below {count} to index {}", self.name(part)),
                };
                self.bad_operand(index, expected)
            })?;
        }
        Ok(match pointer {
            Some(pointer) => Derived::Pointer(Pointer { pointee: part, ..pointer }),
            None => Derived::Type(part),
        })
    }

    pub(super) fn insert(&self) -> Typed<Type> {
        let types = &self.module.types;
        self.has_count(self.operands.len().max(3))?;
        let mut part = self.ty(0);
        self.require(self.is_constructible(part), 0, "a composite value")?;
        for index in 2..self.operands.len() {
            let length = types.length(part).and_then(Length::fixed).unwrap_or(0);
            let number = self.module.as_index(self.operands[index]).filter(|&n| n < length);
            part = number.and_then(|number| types.element(part, number)).ok_or_else(|| {
                self.bad_operand(
                    index,
                    format!("a constant below {length} to index {}", self.name(part)),
                )
            })?;
        }
        self.expect(1, part).map(|()| self.ty(0))
    }

    pub(super) fn swizzle(&self, swizzle: Swizzle) -> Typed<Type> {
        let [vector] = self.count()?;
        let fits = vector.is_vector() && swizzle.components().all(|c| c < vector.width());
        let scalar = vector.scalar().filter(|_| fits && swizzle.width() >= 2).ok_or_else(|| {
            self.bad_operand(0, "a vector, and two to four of its components".into())
        })?;
        Ok(Type::vector(scalar, swizzle.width()))
    }

    pub(super) fn construct(&self, ty: Type) -> Typed<()> {
        let (types, count) = (&self.module.types, self.operands.len());
        match types.kind(ty) {
            _ if !self.is_constructible(ty) => Err(self.bad_result("a constructible type", ty)),
            _ if count == 0 && has_zero_instruction(types.flags(ty)) => Ok(()),
            TypeKind::Vector { scalar, .. } if count <= 1 => self.exactly(repeat_n(scalar.ty(), 1)),
            TypeKind::Vector { .. } => self.vector_parts(ty),
            TypeKind::Matrix { scalar, columns, rows } if count > 0 && self.ty(0).is_scalar() => {
                self.exactly(repeat_n(scalar.ty(), (columns * rows).into()))
            }
            TypeKind::Matrix { columns, .. } => {
                self.exactly(repeat_n(ty.component(), columns.into()))
            }
            TypeKind::Array(array) if let Length::Fixed(length) = array.length => {
                self.exactly(repeat_n(array.element, length as usize))
            }
            TypeKind::Struct(id) => self.exactly(types[id].members.iter().map(|member| member.ty)),
            TypeKind::SubgroupMatrix(matrix) => self.exactly(repeat_n(matrix.scalar.ty(), 1)),
            _ => Err(self.bad_result("a composite", ty)),
        }
    }

    fn vector_parts(&self, vector: Type) -> Typed<()> {
        let mut components = 0;
        for index in 0..self.operands.len() {
            let part = self.ty(index);
            let fits = part.columns() == 1 && part.scalar() == vector.scalar();
            self.require_with(fits, index, || {
                format!("{} or a vector of it", self.name(vector.component()))
            })?;
            components += usize::from(part.width());
        }
        if components == vector.width().into() {
            return Ok(());
        }
        Err(self.bad_result(format!("a vector of {components} components"), vector))
    }
}

/// Whether a type's zero may be an instruction with no operands. A device address has no zero.
fn has_zero_instruction(flags: TypeFlags) -> bool {
    flags.contains(TypeFlags::SUBGROUP_MATRIX) && !flags.contains(TypeFlags::ADDRESS)
}
