//! Asking what a type is and holds.

use super::{
    Array, FIXED, Length, Member, Pointer, Struct, Texture, Type, TypeFlags, TypeKind, Types,
};
use crate::{Const, Id};

/// Asking about types. These may panic on a type that the module does not [contain](Self::contains).
impl Types {
    /// Whether `ty` belongs to this module.
    pub fn contains(&self, ty: Type) -> bool {
        ty.is_fixed() || self.data.get(ty.id()).is_some()
    }

    /// The structure of a type.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        if ty.is_fixed() { ty.fixed_kind() } else { self.data[ty.id()].kind }
    }

    /// The structure of a type that is not a number, a vector, a matrix or `void`.
    #[inline(always)]
    pub(super) fn made(&self, ty: Type) -> Option<&TypeKind> {
        self.data.get(ty.id()).map(|data| &data.kind)
    }

    /// What a type is or holds.
    #[inline]
    pub fn flags(&self, ty: Type) -> TypeFlags {
        if ty.is_fixed() { TypeFlags::of_fixed(ty) } else { self.data[ty.id()].flags }
    }

    /// Whether any type that the module has made has one of `flags`.
    #[inline]
    pub fn any(&self, flags: TypeFlags) -> bool {
        self.any.intersects(flags)
    }

    /// How deep arrays and structs nest in a type: 0 for one that has neither.
    #[inline]
    pub fn depth(&self, ty: Type) -> u16 {
        if ty.is_fixed() { 0 } else { self.data[ty.id()].depth }
    }

    /// The type as a pointer, if it is one.
    #[inline(always)]
    pub fn as_pointer(&self, ty: Type) -> Option<Pointer> {
        if let TypeKind::Pointer(pointer) = *self.made(ty)? { Some(pointer) } else { None }
    }

    /// The type as an array, if it is one.
    #[inline]
    pub fn as_array(&self, ty: Type) -> Option<Array> {
        if let TypeKind::Array(array) = *self.made(ty)? { Some(array) } else { None }
    }

    /// The type as a struct, if it is one.
    #[inline(always)]
    pub fn as_struct(&self, ty: Type) -> Option<&Struct> {
        if let TypeKind::Struct(id) = *self.made(ty)? { Some(&self.structs[id]) } else { None }
    }

    /// The type as a texture, if it is one.
    #[inline]
    pub fn as_texture(&self, ty: Type) -> Option<Texture> {
        if let TypeKind::Texture(texture) = *self.made(ty)? { Some(texture) } else { None }
    }

    /// The element and the length of a binding array. Any other type is one descriptor.
    #[inline]
    pub fn descriptors(&self, ty: Type) -> (Type, Option<Length>) {
        match self.made(ty) {
            Some(&TypeKind::BindingArray { element, length }) => (element, Some(length)),
            _ => (ty, None),
        }
    }

    /// The members of a struct; none for any other type.
    #[inline]
    pub fn members(&self, ty: Type) -> &[Member] {
        self.as_struct(ty).map_or(&[], |structure| &structure.members)
    }

    /// What a pointer points at. Any other type stays as it is.
    #[inline(always)]
    pub fn pointee(&self, ty: Type) -> Type {
        self.as_pointer(ty).map_or(ty, |pointer| pointer.pointee)
    }

    /// The type that indexing gives. Only a struct looks at `index`, and only it checks the range.
    #[inline]
    pub fn element(&self, ty: Type, index: u32) -> Option<Type> {
        if ty.is_fixed() {
            return Some(ty.component()).filter(|&component| component != ty);
        }
        match self.data[ty.id()].kind {
            TypeKind::Array(Array { element, .. }) | TypeKind::BindingArray { element, .. } => {
                Some(element)
            }
            TypeKind::Struct(id) => {
                self.structs[id].members.get(index as usize).map(|member| member.ty)
            }
            _ => None,
        }
    }

    /// Like [`Self::element`], but only if `index` is known to be in range.
    #[inline(always)]
    pub fn element_within(&self, ty: Type, index: u32) -> Option<Type> {
        if ty.is_vector() {
            return (index < ty.width().into()).then(|| ty.component());
        }
        match self.made(ty) {
            Some(&TypeKind::Struct(id)) => {
                self.structs[id].members.get(index as usize).map(|it| it.ty)
            }
            _ => self
                .element(ty, index)
                .filter(|_| self.length(ty).and_then(Length::fixed) > Some(index)),
        }
    }

    /// What is left of a type once all arrays and binding arrays around it are taken off.
    #[inline]
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let Some(
            &(TypeKind::Array(Array { element, .. }) | TypeKind::BindingArray { element, .. }),
        ) = self.made(ty)
        {
            ty = element;
        }
        ty
    }

    /// How many components, columns, elements or members a type has, if it can be indexed.
    #[inline]
    pub fn length(&self, ty: Type) -> Option<Length> {
        if ty.is_fixed() {
            let count = if ty.is_matrix() { ty.columns() } else { ty.width() };
            return (count > 1).then_some(Length::Fixed(count.into()));
        }
        match *self.made(ty)? {
            TypeKind::Array(Array { length, .. }) | TypeKind::BindingArray { length, .. } => {
                Some(length)
            }
            TypeKind::Struct(id) => Some(Length::Fixed(self.structs[id].members.len() as u32)),
            _ => None,
        }
    }

    /// Visits the types that `ty` refers to itself.
    pub fn for_each_part(&self, ty: Type, mut visit: impl FnMut(Type)) {
        match self.kind(ty) {
            TypeKind::Struct(id) => self.structs[id].members.iter().for_each(|m| visit(m.ty)),
            TypeKind::Atomic(part)
            | TypeKind::Combined(part)
            | TypeKind::Array(Array { element: part, .. })
            | TypeKind::BindingArray { element: part, .. }
            | TypeKind::Pointer(Pointer { pointee: part, .. }) => visit(part),
            _ => {}
        }
    }

    /// The constant that is the length of an array, a binding array or a buffer, if it is deferred.
    pub fn deferred_length(&self, ty: Type) -> Option<Const> {
        match self.kind(ty) {
            TypeKind::Array(Array { length: Length::Deferred(count), .. })
            | TypeKind::BindingArray { length: Length::Deferred(count), .. }
            | TypeKind::Buffer(Length::Deferred(count)) => Some(count),
            _ => None,
        }
    }

    /// The types that the module has made, each after those that it refers to.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Type> {
        self.data.iter().map(|(id, _)| Type(id.bits()))
    }

    /// One more than the highest [`Type::index`]: the length for a side table.
    #[inline]
    pub fn bound(&self) -> usize {
        FIXED + self.data.len()
    }
}

impl std::ops::Index<Id<Struct>> for Types {
    type Output = Struct;

    #[inline]
    fn index(&self, id: Id<Struct>) -> &Struct {
        &self.structs[id]
    }
}
