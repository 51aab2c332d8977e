//! Types: interned, with their flags and layout computed once.

mod display;
mod flags;
mod kind;
mod numeric;
mod texture;

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::HashTable;
use id_arena::Arena;
use rustc_hash::FxBuildHasher;
use sinopia_layout::{Layout, LayoutError, Rules};

pub use self::flags::TypeFlags;
pub use self::kind::*;
use self::numeric::FIXED;
pub use self::numeric::Scalar;
pub use self::texture::*;
use crate::id::{FIRST_BYTES, Packed, alloc};
use crate::limits::MAX_TYPE_DEPTH;
use crate::{Const, Id, Name, Span};

/// A type. Equal types have equal ids.
///
/// Scalars, vectors and matrices have fixed ids that hold in every module, such as [`Type::F32`]
/// and [`Type::vector`]. The others come from a module's [`Types`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type(u32);

impl Type {
    /// A number below [`Types::bound`], for side tables.
    #[inline]
    pub const fn index(self) -> usize {
        self.id().index()
    }

    #[inline]
    const fn id(self) -> Id<TypeData> {
        Id::from_bits(self.0)
    }

    #[inline]
    const fn is_fixed(self) -> bool {
        (self.0 as usize) < FIXED
    }
}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_fixed() {
            write!(f, "{}", Types::default().display(*self))
        } else {
            self.id().fmt(f)
        }
    }
}

/// Why an array or a struct could not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TypeError {
    /// The type as a whole has no layout.
    #[error(transparent)]
    Layout(#[from] LayoutError),
    /// One member of a struct has no layout.
    #[error("member {index}: {error}")]
    Member {
        /// The position of the member, from 0.
        index: usize,
        /// What is wrong with it.
        error: LayoutError,
    },
    /// The type nests deeper than [`MAX_TYPE_DEPTH`].
    #[error("types nest more than {MAX_TYPE_DEPTH} deep")]
    TooDeep,
}

#[derive(Clone, Copy, Debug)]
struct TypeData {
    kind: TypeKind,
    flags: TypeFlags,
    layout: Option<Layout>,
    depth: u16,
}

#[inline(always)]
fn hash(kind: TypeKind) -> u64 {
    match kind {
        TypeKind::Pointer(Pointer { space, pointee, access }) => {
            FxBuildHasher.hash_one(pointee.index() << 8 | (space as usize) << 2 | access as usize)
        }
        _ => FxBuildHasher.hash_one(kind),
    }
}

/// The types of a module.
#[derive(Clone, Debug, Default)]
pub struct Types {
    data: Arena<TypeData, Packed<TypeData, FIXED>>,
    structs: Arena<Struct, Packed<Struct>>,
    interned: HashTable<Type>,
    any: TypeFlags,
    /// The kind, operand type and id of each struct that a built-in function returns.
    pub(crate) result_structs: Vec<(crate::builtin::ResultStruct, Type, Type)>,
}

/// Making types.
impl Types {
    /// The type of the given structure. Prefer the methods below, which check what they are given.
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        match kind {
            TypeKind::Void => return Type::VOID,
            TypeKind::Scalar(scalar) => return scalar.ty(),
            TypeKind::Vector { scalar, width } => return Type::vector(scalar, width),
            TypeKind::Matrix { scalar, columns, rows } => {
                return Type::matrix(scalar, columns, rows);
            }
            TypeKind::Pointer(pointer) => return self.intern_pointer(pointer),
            _ => {}
        }
        let found = self.interned.find(hash(kind), |ty| self.data[ty.id()].kind == kind).copied();
        found.unwrap_or_else(|| self.insert(kind))
    }

    #[inline(always)]
    fn insert(&mut self, kind: TypeKind) -> Type {
        if self.data.len() == 0 {
            self.data = Arena::with_capacity(FIRST_BYTES / size_of::<TypeData>());
            self.interned = HashTable::with_capacity(56);
        }
        let data = self.summarise(kind);
        self.any |= data.flags;
        let ty = Type(alloc(&mut self.data, data).bits());
        self.interned.insert_unique(hash(kind), ty, |ty| hash(self.data[ty.id()].kind));
        ty
    }

    /// A pointer.
    #[inline]
    pub fn pointer(&mut self, space: AddressSpace, pointee: Type, access: Access) -> Type {
        self.intern_pointer(Pointer { space, pointee, access })
    }

    /// A pointer like `pointer`, to another type.
    #[inline]
    pub fn repoint(&mut self, pointer: Pointer, pointee: Type) -> Type {
        self.intern_pointer(Pointer { pointee, ..pointer })
    }

    /// Most types that are asked for are pointers, so they have a path of their own.
    fn intern_pointer(&mut self, pointer: Pointer) -> Type {
        let kind = TypeKind::Pointer(pointer);
        let is_it = |ty: &Type| matches!(self.data[ty.id()].kind, TypeKind::Pointer(other) if other == pointer);
        self.interned.find(hash(kind), is_it).copied().unwrap_or_else(|| self.insert(kind))
    }

    /// An array with WGSL's stride.
    pub fn array(&mut self, element: Type, length: impl Into<Length>) -> Result<Type, TypeError> {
        self.array_under(Rules::Wgsl, element, length)
    }

    /// An array with the stride that `rules` give it.
    pub fn array_under(
        &mut self,
        rules: Rules,
        element: Type,
        length: impl Into<Length>,
    ) -> Result<Type, TypeError> {
        self.strided_array(element, length, self.default_stride(rules, element)?)
    }

    /// The stride that `rules` give an array of `element`.
    pub fn default_stride(&self, rules: Rules, element: Type) -> Result<u32, TypeError> {
        Ok(rules.array(self.layout_under(rules, element)?, None)?.stride)
    }

    /// An array with the given stride.
    pub fn strided_array(
        &mut self,
        element: Type,
        length: impl Into<Length>,
        stride: u32,
    ) -> Result<Type, TypeError> {
        let array = Array { element, length: length.into(), stride, explicit_layout: false };
        Ok(self.intern(TypeKind::Array(self.check_array(array)?)))
    }

    /// Gives `array` back if it has a layout and is not too deep.
    pub fn check_array(&self, array: Array) -> Result<Array, TypeError> {
        self.check_depth(array.element)?;
        // Scalar rules give the least room that an element can need.
        self.array_layout(Rules::Scalar, array)?;
        Ok(array)
    }

    /// An atomic.
    pub fn atomic(&mut self, scalar: Scalar) -> Type {
        self.intern(TypeKind::Atomic(scalar.ty()))
    }

    /// A texture.
    pub fn texture(&mut self, dimension: Dimension, class: TextureClass) -> Type {
        self.intern(TypeKind::Texture(Texture { dimension, class }))
    }

    /// A sampler, which may compare with a depth reference.
    pub fn sampler(&mut self, comparison: bool) -> Type {
        self.intern(TypeKind::Sampler { comparison })
    }

    /// A texture together with its sampler.
    pub fn combined(&mut self, texture: Type) -> Type {
        self.intern(TypeKind::Combined(texture))
    }

    /// The buffer device address of a `pointee` that can be read and written.
    pub fn address(&mut self, pointee: Type) -> Type {
        self.pointer(AddressSpace::Device, pointee, Access::ReadWrite)
    }

    /// An array of descriptors.
    pub fn binding_array(&mut self, element: Type, length: impl Into<Length>) -> Type {
        self.intern(TypeKind::BindingArray { element, length: length.into() })
    }

    /// A new struct, laid out by WGSL's rules and each member's [`Member::placement`].
    pub fn structure(
        &mut self,
        name: impl Into<Name>,
        members: Vec<Member>,
    ) -> Result<Type, TypeError> {
        self.structure_under(Rules::Wgsl, name, members)
    }

    /// A new struct, laid out by `rules`. The arrays and structs in it keep their own strides and
    /// offsets, so make them under the same rules.
    pub fn structure_under(
        &mut self,
        rules: Rules,
        name: impl Into<Name>,
        members: Vec<Member>,
    ) -> Result<Type, TypeError> {
        Ok(self.add_struct(self.lay_out(rules, name, members)?))
    }

    /// Works out the layout of a struct, for [`Self::add_struct`].
    pub fn lay_out(
        &self,
        rules: Rules,
        name: impl Into<Name>,
        mut members: Vec<Member>,
    ) -> Result<Struct, TypeError> {
        let mut layouter = rules.structure();
        for (index, member) in members.iter_mut().enumerate() {
            self.check_depth(member.ty)?;
            member.layout = self
                .layout_under(rules, member.ty)
                .and_then(|layout| layouter.add(layout, member.placement))
                .map_err(|error| TypeError::Member { index, error })?;
        }
        let (name, layout) = (name.into(), layouter.finish()?);
        Ok(Struct {
            name,
            members,
            rules,
            layout,
            explicit_layout: false,
            block: false,
            span: Span::NONE,
        })
    }

    /// A new struct whose layout is already worked out.
    pub fn add_struct(&mut self, structure: Struct) -> Type {
        if self.structs.len() == 0 {
            self.structs = Arena::with_capacity(FIRST_BYTES / size_of::<Struct>());
        }
        let id = alloc(&mut self.structs, structure);
        self.insert(TypeKind::Struct(id))
    }

    fn check_depth(&self, inner: Type) -> Result<(), TypeError> {
        if self.depth(inner) < MAX_TYPE_DEPTH { Ok(()) } else { Err(TypeError::TooDeep) }
    }

    #[inline(always)]
    fn summarise(&self, kind: TypeKind) -> TypeData {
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
    fn made(&self, ty: Type) -> Option<&TypeKind> {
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

    fn array_layout(&self, rules: Rules, array: Array) -> Result<Layout, LayoutError> {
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

#[cfg(test)]
mod tests {
    use super::*;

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
