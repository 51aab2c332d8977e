//! Constants: interned values, and deferred ones that wait for overrides.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::id::Items;
use crate::{Id, Literal, Op, OverrideId, Scalar, Span, Type, TypeKind, Types};

/// A constant. Equal values have equal ids, except for [`ConstKind::Expr`].
pub type Const = Id<ConstData>;

/// The structure of a constant, one level deep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind<'a> {
    /// One number or truth value.
    Scalar(Literal),
    /// A vector, matrix, array or subgroup matrix whose elements are all the same.
    Splat(Const),
    /// A struct, or a vector, matrix or array whose elements differ.
    Composite(&'a [Const]),
    /// The value of an override.
    Override(OverrideId),
    /// An operation that is evaluated once the overrides have values.
    Expr {
        /// One of the operations that constant evaluation knows.
        op: Op,
        /// Its operands.
        operands: &'a [Const],
        /// Where to report an error in evaluating it.
        span: Span,
    },
}

/// What a module stores for a [`Const`]. Read it through [`Constants`].
#[derive(Clone, Copy, Debug)]
pub struct ConstData {
    ty: Type,
    stored: Stored,
    is_zero: bool,
    /// What [`Constants::as_index`] gives, which passes ask all the time.
    index: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
enum Stored {
    Scalar(Scalar, u64),
    Splat(Const),
    Composite { start: u32, end: u32 },
    Override(OverrideId),
    Expr(u32),
}

#[derive(Clone, Debug)]
struct Expr {
    op: Op,
    operands: smallvec::SmallVec<[Const; 4]>,
    span: Span,
}

/// The constants of a module. Each comes after those that it refers to.
#[derive(Clone, Debug, Default)]
pub struct Constants {
    store: Store,
    interned: HashTable<Const>,
    /// Without this, the zero of a struct that doubles at each level would take exponential time.
    zero_structs: FxHashMap<Type, Const>,
}

#[derive(Clone, Debug, Default)]
struct Store {
    data: Items<ConstData>,
    elements: Vec<Const>,
    exprs: Vec<Expr>,
}

impl Store {
    #[inline(always)]
    fn kind(&self, constant: Const) -> ConstKind<'_> {
        match self.data[constant].stored {
            Stored::Scalar(scalar, bits) => ConstKind::Scalar(Literal::from_bits(scalar, bits)),
            Stored::Splat(element) => ConstKind::Splat(element),
            Stored::Composite { start, end } => {
                ConstKind::Composite(&self.elements[start as usize..end as usize])
            }
            Stored::Override(id) => ConstKind::Override(id),
            Stored::Expr(index) => {
                let Expr { op, operands, span } = &self.exprs[index as usize];
                ConstKind::Expr { op: *op, operands, span: *span }
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, ty: Type, kind: ConstKind<'_>) -> Const {
        let (stored, is_zero) = match kind {
            ConstKind::Scalar(literal) => {
                (Stored::Scalar(literal.scalar(), literal.bits()), literal.bits() == 0)
            }
            ConstKind::Splat(element) => (Stored::Splat(element), self.data[element].is_zero),
            ConstKind::Composite(elements) => {
                let start = self.elements.len() as u32;
                self.elements.extend_from_slice(elements);
                let is_zero = elements.iter().all(|&element| self.data[element].is_zero);
                (Stored::Composite { start, end: self.elements.len() as u32 }, is_zero)
            }
            ConstKind::Override(id) => (Stored::Override(id), false),
            ConstKind::Expr { op, operands, span } => {
                self.exprs.push(Expr { op, operands: operands.into(), span });
                (Stored::Expr(self.exprs.len() as u32 - 1), false)
            }
        };
        let index = match kind {
            ConstKind::Scalar(literal) if literal.scalar().is_integer() => {
                literal.to_int().try_into().ok()
            }
            _ => None,
        };
        self.data.add(ConstData { ty, stored, is_zero, index }, 0)
    }
}

#[inline(always)]
fn hash(ty: Type, kind: ConstKind<'_>) -> u64 {
    match kind {
        ConstKind::Scalar(literal) => FxBuildHasher.hash_one((ty, literal.bits())),
        _ => FxBuildHasher.hash_one((ty, kind)),
    }
}

/// Making constants.
impl Constants {
    /// A scalar.
    pub fn scalar(&mut self, literal: impl Into<Literal>) -> Const {
        self.literal(literal.into())
    }

    fn literal(&mut self, literal: Literal) -> Const {
        let ty = literal.scalar().ty();
        self.find_scalar(literal).unwrap_or_else(|| {
            self.insert(ty, ConstKind::Scalar(literal), hash(ty, ConstKind::Scalar(literal)))
        })
    }

    /// A vector, matrix, array or subgroup matrix with `element` in every place. For a scalar type
    /// it is `element` itself.
    pub fn splat(&mut self, ty: Type, element: Const) -> Const {
        if ty.is_scalar() { element } else { self.intern(ty, ConstKind::Splat(element)) }
    }

    /// A vector, matrix, array or struct with one constant for each element. None is deferred.
    pub fn composite(&mut self, types: &Types, ty: Type, elements: &[Const]) -> Const {
        match elements {
            [first, rest @ ..]
                if rest.iter().all(|other| other == first) && types.as_struct(ty).is_none() =>
            {
                self.splat(ty, *first)
            }
            _ => self.intern(ty, ConstKind::Composite(elements)),
        }
    }

    /// The zero of a type, if the type has values that can be written down.
    pub fn zero(&mut self, types: &Types, ty: Type) -> Option<Const> {
        let element = match types.kind(ty) {
            TypeKind::Scalar(scalar) => return Some(self.literal(Literal::from_bits(scalar, 0))),
            TypeKind::Struct(_) => return self.zero_struct(types, ty),
            TypeKind::Vector { .. } | TypeKind::Matrix { .. } => ty.component(),
            TypeKind::Array(array) => array.length.fixed().map(|_| array.element)?,
            TypeKind::SubgroupMatrix(matrix) => matrix.scalar.ty(),
            _ => return None,
        };
        let element = self.zero(types, element)?;
        Some(self.splat(ty, element))
    }

    fn zero_struct(&mut self, types: &Types, ty: Type) -> Option<Const> {
        let is_costly = types.depth(ty) > 1 || types.members(ty).len() > 8;
        if is_costly && let Some(&zero) = self.zero_structs.get(&ty) {
            return Some(zero);
        }
        let mut members = smallvec::SmallVec::<[Const; 8]>::new();
        for member in types.members(ty) {
            members.push(self.zero(types, member.ty)?);
        }
        let zero = self.composite(types, ty, &members);
        if is_costly {
            self.zero_structs.insert(ty, zero);
        }
        Some(zero)
    }

    /// The value that the override `id`, of type `ty`, will have.
    pub fn of_override(&mut self, ty: Type, id: OverrideId) -> Const {
        self.intern(ty, ConstKind::Override(id))
    }

    /// An operation on constants, some of them deferred. Each call gives a new constant, since in
    /// WGSL two arrays whose lengths are separate override-expressions are different types.
    pub fn deferred(&mut self, op: Op, ty: Type, operands: &[Const], span: Span) -> Const {
        self.store.add(ty, ConstKind::Expr { op, operands, span })
    }

    #[inline(always)]
    fn intern(&mut self, ty: Type, kind: ConstKind<'_>) -> Const {
        let key = hash(ty, kind);
        let found = self.interned.find(key, |&c| self.ty(c) == ty && self.kind(c) == kind).copied();
        found.unwrap_or_else(|| self.insert(ty, kind, key))
    }

    #[inline(always)]
    fn insert(&mut self, ty: Type, kind: ConstKind<'_>, key: u64) -> Const {
        let Self { store, interned, .. } = self;
        if interned.capacity() == 0 {
            // Skips the first few rounds of growth, which small shaders would notice.
            *interned = HashTable::with_capacity(28);
        }
        let constant = store.add(ty, kind);
        interned.insert_unique(key, constant, |&c| hash(store.data[c].ty, store.kind(c)));
        constant
    }
}

/// Asking about constants. These panic on one that the module does not [contain](Self::contains).
impl Constants {
    /// Whether `constant` belongs to this module.
    pub fn contains(&self, constant: Const) -> bool {
        self.store.data.get(constant).is_some()
    }

    /// The constant for a scalar, if the module has made it.
    #[inline]
    pub fn find_scalar(&self, literal: Literal) -> Option<Const> {
        let is_it = |&c: &Const| matches!(self.store.data[c].stored, Stored::Scalar(scalar, bits) if bits == literal.bits() && scalar == literal.scalar());
        self.interned.find(hash(literal.scalar().ty(), ConstKind::Scalar(literal)), is_it).copied()
    }

    /// The type of a constant.
    #[inline(always)]
    pub fn ty(&self, constant: Const) -> Type {
        self.store.data[constant].ty
    }

    /// The structure of a constant.
    #[inline(always)]
    pub fn kind(&self, constant: Const) -> ConstKind<'_> {
        self.store.kind(constant)
    }

    /// The value of a scalar.
    #[inline]
    pub fn as_literal(&self, constant: Const) -> Option<Literal> {
        let Stored::Scalar(scalar, bits) = self.store.data[constant].stored else { return None };
        Some(Literal::from_bits(scalar, bits))
    }

    /// The value of an integer from 0 to `u32::MAX`.
    #[inline(always)]
    pub fn as_index(&self, constant: Const) -> Option<u32> {
        self.store.data[constant].index
    }

    /// An element of a composite. A splat gives its element for any index, and a scalar itself.
    #[inline]
    pub fn element(&self, constant: Const, index: u32) -> Option<Const> {
        match self.kind(constant) {
            ConstKind::Scalar(_) => Some(constant),
            ConstKind::Splat(element) => Some(element),
            ConstKind::Composite(elements) => elements.get(index as usize).copied(),
            ConstKind::Override(_) | ConstKind::Expr { .. } => None,
        }
    }

    /// Visits the constants that `constant` refers to itself.
    pub fn for_each_part(&self, constant: Const, mut visit: impl FnMut(Const)) {
        match self.kind(constant) {
            ConstKind::Scalar(_) | ConstKind::Override(_) => {}
            ConstKind::Splat(element) => visit(element),
            ConstKind::Composite(parts) | ConstKind::Expr { operands: parts, .. } => {
                parts.iter().copied().for_each(visit);
            }
        }
    }

    /// Whether every bit of the constant is zero.
    #[inline]
    pub fn is_zero(&self, constant: Const) -> bool {
        self.store.data[constant].is_zero
    }

    /// Whether the value depends on an override.
    #[inline]
    pub fn is_deferred(&self, constant: Const) -> bool {
        matches!(self.store.data[constant].stored, Stored::Override(_) | Stored::Expr(_))
    }

    /// Whether any constant is a [`ConstKind::Expr`].
    #[inline]
    pub fn has_operations(&self) -> bool {
        !self.store.exprs.is_empty()
    }

    /// Every constant, each after those that it refers to.
    pub fn iter(&self) -> impl Iterator<Item = Const> {
        self.store.data.iter().map(|(id, _)| id)
    }

    /// One more than the highest [`Id::index`]: the length for a side table.
    #[inline]
    pub fn bound(&self) -> usize {
        self.store.data.len()
    }
}
