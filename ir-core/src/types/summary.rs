//! Working out the flags, layout and depth of a new type.

use sinopia_layout::{Layout, Rules};

use super::{AddressSpace, Pointer, Struct, Type, TypeData, TypeFlags, TypeKind, Types};

impl Types {
    #[inline(always)]
    pub(super) fn summarise(&self, kind: TypeKind) -> TypeData {
        use TypeFlags as F;
        let around = |inner: Type| self.depth(inner).saturating_add(1);
        // In valid IR these wrappers hold no other wrapper, so they need not count.
        let within = |inner: Type| match self.made(inner) {
            Some(TypeKind::Atomic(_) | TypeKind::Combined(_)) => around(inner),
            Some(TypeKind::Pointer(pointer)) if pointer.space != AddressSpace::Device => {
                around(inner)
            }
            _ => self.depth(inner),
        };
        let sized = |size, align| Some(Layout { size, align });
        let (flags, layout, depth) = match kind {
            TypeKind::Atomic(inner) => {
                (self.flags(inner) | F::ATOMIC, self.layout(inner).ok(), within(inner))
            }
            TypeKind::Array(array) => {
                let mut flags = self.flags(array.element) | F::ARRAY | F::of_length(array.length);
                flags |= F::PADDING.when(self.size(array.element) != array.stride);
                flags |= F::EXPLICIT_LAYOUT.when(array.explicit_layout);
                flags |= F::TIGHT_LAYOUT.when(
                    self.layout(array.element)
                        .is_ok_and(|element| array.stride & (element.align - 1) != 0),
                );
                // A stride from other rules can be too small for WGSL's idea of the element.
                let layout = self
                    .array_layout(Rules::Wgsl, array)
                    .or_else(|_| self.array_layout(Rules::Scalar, array));
                (flags, layout.ok(), around(array.element))
            }
            TypeKind::Struct(id) => {
                let Struct { members, layout, explicit_layout, rules, .. } = &self.structs[id];
                let (mut flags, mut filled, mut depth) =
                    (F::STRUCT | F::TIGHT_LAYOUT.when(*rules == Rules::Scalar), 0, 1);
                for member in members {
                    let Layout { size, align } =
                        self.layout(member.ty).unwrap_or(Layout { size: 0, align: 1 });
                    let is_tight = member.layout.offset & (align - 1) != 0
                        || layout.align < align
                        || member.layout.size < size;
                    flags |= self.flags(member.ty) | F::TIGHT_LAYOUT.when(is_tight);
                    filled += u64::from(size);
                    depth = depth.max(around(member.ty));
                }
                flags |= F::PADDING.when(filled != u64::from(layout.size));
                (flags | F::EXPLICIT_LAYOUT.when(*explicit_layout), Some(*layout), depth)
            }
            TypeKind::Pointer(Pointer { space: AddressSpace::Device, pointee, .. }) => {
                (F::ADDRESS, sized(8, 8), around(pointee))
            }
            TypeKind::Pointer(pointer) => (F::POINTER, None, within(pointer.pointee)),
            TypeKind::Combined(inner) => (F::HANDLE, None, within(inner)),
            TypeKind::BindingArray { element, length } => {
                (F::HANDLE | F::of_length(length), None, around(element))
            }
            TypeKind::Buffer(length) => {
                (F::BUFFER | F::of_length(length), sized(length.fixed().unwrap_or(4), 4), 0)
            }
            TypeKind::SubgroupMatrix(_) => (F::SUBGROUP_MATRIX, sized(4, 4), 0),
            _ => (F::HANDLE, None, 0),
        };
        TypeData { kind, flags, layout, depth }
    }
}
