//! Scalars, vectors and matrices. Their ids are fixed, so they need no module.

use super::{Type, TypeKind};
use crate::keyword::keyword_enum;

keyword_enum! {
    /// The type of one number or truth value. The abstract ones exist only while a front end
    /// evaluates constants; valid IR has none.
    pub enum Scalar {
        Bool = "bool",
        I8 = "i8",
        U8 = "u8",
        I16 = "i16",
        U16 = "u16",
        I32 = "i32",
        U32 = "u32",
        I64 = "i64",
        U64 = "u64",
        AbstractInt = "AbstractInt",
        F16 = "f16",
        F32 = "f32",
        F64 = "f64",
        AbstractFloat = "AbstractFloat",
    }
}

impl Scalar {
    /// Whether it is an integer, signed, unsigned or abstract.
    #[inline]
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// Whether it is a signed or abstract integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::AbstractInt)
    }

    /// Whether it is an unsigned integer.
    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    /// Whether it is a floating-point number, concrete or abstract.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::AbstractFloat)
    }

    /// Whether it is one of WGSL's abstract numbers.
    pub const fn is_abstract(self) -> bool {
        matches!(self, Self::AbstractInt | Self::AbstractFloat)
    }

    /// The size in bytes. A `bool` takes four, as in WGSL.
    #[inline]
    pub const fn bytes(self) -> u8 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::AbstractInt | Self::AbstractFloat => 8,
        }
    }

    /// The size in bits.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.bytes() as u32 * 8
    }

    /// The unsigned integer of the same size.
    pub const fn unsigned(self) -> Self {
        match self.bytes() {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            _ => Self::U64,
        }
    }

    /// The scalar as a type.
    #[inline]
    pub const fn ty(self) -> Type {
        Type::matrix(self, 1, 1)
    }
}

/// A fixed id is `scalar << 4 | (columns - 1) << 2 | (rows - 1)`, and `void` comes after them all.
const VOID: u32 = (Scalar::ALL.len() as u32) << 4;

/// The number of fixed ids.
pub(super) const FIXED: usize = VOID as usize + 1;

impl Type {
    /// The type of an instruction or function that yields nothing.
    pub const VOID: Self = Self(VOID);
    /// `bool`
    pub const BOOL: Self = Scalar::Bool.ty();
    /// `i32`
    pub const I32: Self = Scalar::I32.ty();
    /// `u32`
    pub const U32: Self = Scalar::U32.ty();
    /// `i64`
    pub const I64: Self = Scalar::I64.ty();
    /// `u64`
    pub const U64: Self = Scalar::U64.ty();
    /// `f16`
    pub const F16: Self = Scalar::F16.ty();
    /// `f32`
    pub const F32: Self = Scalar::F32.ty();
    /// `f64`
    pub const F64: Self = Scalar::F64.ty();
    /// WGSL's abstract integer.
    pub const ABSTRACT_INT: Self = Scalar::AbstractInt.ty();
    /// WGSL's abstract float.
    pub const ABSTRACT_FLOAT: Self = Scalar::AbstractFloat.ty();

    /// A vector, or the scalar itself for a `width` of 1.
    ///
    /// # Panics
    /// If `width` is not from 1 to 4.
    #[inline]
    pub const fn vector(scalar: Scalar, width: u8) -> Self {
        Self::matrix(scalar, 1, width)
    }

    /// A matrix, or a vector if there is one column.
    ///
    /// # Panics
    /// If `columns` or `rows` is not from 1 to 4.
    #[inline]
    pub const fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Self {
        assert!(matches!((columns, rows), (1..=4, 1..=4)), "a dimension is from 1 to 4");
        Self((scalar as u32) << 4 | (columns as u32 - 1) << 2 | (rows as u32 - 1))
    }

    /// The scalar that a scalar, vector or matrix is made of.
    #[inline]
    pub const fn scalar(self) -> Option<Scalar> {
        if self.is_numeric() { Some(Scalar::ALL[self.0 as usize >> 4]) } else { None }
    }

    /// Whether it is a scalar, a vector or a matrix, of `bool` too.
    pub const fn is_numeric(self) -> bool {
        self.0 < VOID
    }

    /// Whether it is a scalar.
    pub const fn is_scalar(self) -> bool {
        self.is_numeric() && self.0 & 0xf == 0
    }

    /// Whether it is a vector.
    pub const fn is_vector(self) -> bool {
        self.columns() == 1 && self.width() > 1
    }

    /// Whether it is a matrix.
    pub const fn is_matrix(self) -> bool {
        self.columns() > 1
    }

    /// The components of a vector or the rows of a matrix: 1 for a scalar, 0 if not numeric.
    pub const fn width(self) -> u8 {
        if self.is_numeric() { (self.0 & 3) as u8 + 1 } else { 0 }
    }

    /// The columns of a matrix: 1 for a scalar or a vector, 0 if not numeric.
    pub const fn columns(self) -> u8 {
        if self.is_numeric() { (self.0 >> 2 & 3) as u8 + 1 } else { 0 }
    }

    /// The same shape, made of `scalar`. A type that is not numeric stays as it is.
    #[inline]
    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        if self.is_numeric() { Self((scalar as u32) << 4 | self.0 & 0xf) } else { self }
    }

    /// The column of a matrix or the scalar of a vector. Any other type stays as it is.
    #[inline]
    pub const fn component(self) -> Self {
        match self.columns() {
            0 => self,
            1 => Self(self.0 & !0xf),
            _ => Self(self.0 & !0xc),
        }
    }

    #[inline]
    pub(super) const fn fixed_kind(self) -> TypeKind {
        match (self.scalar(), self.columns(), self.width()) {
            (None, ..) => TypeKind::Void,
            (Some(scalar), 1, 1) => TypeKind::Scalar(scalar),
            (Some(scalar), 1, width) => TypeKind::Vector { scalar, width },
            (Some(scalar), columns, rows) => TypeKind::Matrix { scalar, columns, rows },
        }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        scalar.ty()
    }
}
