//! The sizes and alignments of types.

use sinopia_layout::{Layout, LayoutError, Rules};

use super::{Array, Length, Type, TypeKind, Types};

/// Measuring types.
impl Types {
    /// The size and alignment of a type under WGSL's rules.
    #[inline]
    pub fn layout(&self, ty: Type) -> Result<Layout, LayoutError> {
        self.layout_under(Rules::Wgsl, ty)
    }

    /// The size and alignment of a type as a member of a struct with the given rules.
    #[inline]
    pub fn layout_under(&self, rules: Rules, ty: Type) -> Result<Layout, LayoutError> {
        if let Some(scalar) = ty.scalar() {
            return Ok(match (ty.columns(), ty.width()) {
                (1, 1) => rules.scalar(scalar.bytes()),
                (1, width) => rules.vector(scalar.bytes(), width),
                (columns, rows) => rules.matrix(scalar.bytes(), columns, rows).layout,
            });
        }
        let data = self.data.get(ty.id()).ok_or(LayoutError::NotStorable)?;
        match data.kind {
            TypeKind::Array(array) if rules != Rules::Wgsl => self.array_layout(rules, array),
            _ => data.layout.ok_or(LayoutError::NotStorable),
        }
    }

    pub(super) fn array_layout(&self, rules: Rules, array: Array) -> Result<Layout, LayoutError> {
        let element = self.layout_under(rules, array.element)?;
        Ok(rules.strided_array(element, array.length.fixed(), array.stride)?.layout)
    }

    /// The size of a type under WGSL's rules, or 0 if it cannot be stored.
    #[inline]
    pub fn size(&self, ty: Type) -> u32 {
        self.layout(ty).map_or(0, |layout| layout.size)
    }

    /// WGSL's `MinTypeSize`: a runtime-sized array has one element, and nothing comes after it.
    pub fn least_size(&self, ty: Type) -> u32 {
        let (start, last) =
            self.members(ty).last().map_or((0, ty), |last| (last.layout.offset, last.ty));
        match self.as_array(last) {
            Some(Array { length: Length::Runtime, stride, .. }) => start.saturating_add(stride),
            _ => self.size(ty),
        }
    }

    /// The fewest bytes that a buffer of this type can have. Under scalar rules that may be more
    /// than its size, since a device counts only the elements whose padding is there too.
    pub fn binding_size(&self, ty: Type) -> u32 {
        self.size(ty).max(self.least_size(ty))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Member;

    #[test]
    fn a_binding_holds_one_element_with_its_padding() {
        let mut types = Types::default();
        let members = vec![Member::new("a", Type::U64), Member::new("b", Type::U32)];
        let element = types.structure_under(Rules::Scalar, "Element", members).unwrap();
        let tail = types.array_under(Rules::Scalar, element, Length::Runtime).unwrap();
        let members = vec![Member::new("head", Type::U64), Member::new("tail", tail)];
        let buffer = types.structure_under(Rules::Scalar, "Buffer", members).unwrap();
        assert_eq!((types.size(buffer), types.binding_size(buffer)), (20, 24));
    }
}
