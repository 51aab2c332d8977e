//! Types: interned, with their flags and layout computed once.

mod display;
mod flags;
mod kind;
mod make;
mod numeric;
mod query;
mod size;
mod summary;
mod texture;

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use sinopia_layout::Layout;

pub use self::flags::TypeFlags;
pub use self::kind::*;
pub use self::make::TypeError;
use self::numeric::FIXED;
pub use self::numeric::Scalar;
pub use self::texture::*;
use crate::Id;
use crate::id::Items;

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
    data: Items<TypeData, TypeData, FIXED>,
    structs: Items<Struct>,
    interned: HashTable<Type>,
    any: TypeFlags,
    /// The kind, operand type and id of each struct that a built-in function returns.
    pub(crate) result_structs: Vec<(crate::builtin::ResultStruct, Type, Type)>,
}

/// Interning.
impl Types {
    /// The type of the given structure. Prefer [`Self::array`], [`Self::structure`] and their
    /// kin, which check what they are given.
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
            self.interned = HashTable::with_capacity(56);
        }
        let data = self.summarise(kind);
        self.any |= data.flags;
        let ty = Type(self.data.add(data, 0).bits());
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
}
