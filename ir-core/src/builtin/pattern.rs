//! The vocabulary that the overload table is written in.

use crate::keyword::keyword_enum;
use crate::{Access, Dimension, Scalar, Texture, TextureClass};

use super::ResultStruct;

/// A family of overloads: one for each `T` and each choice of dimensions.
#[derive(Debug)]
pub(super) struct Overload {
    /// What `T` may be.
    pub scalars: Scalars,
    pub params: &'static [Param],
    pub result: Pattern,
}

#[derive(Debug)]
pub(super) struct Param {
    pub role: Role,
    pub pattern: Pattern,
    pub limit: Option<Limit>,
}

/// The values that a constant argument may have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub must_be_const: bool,
    pub min: i32,
    pub max: u32,
}

keyword_enum! {
    /// What an argument is for. The names are those of WGSL's parameters.
    pub enum Role {
        E = "e",
        E1 = "e1",
        E2 = "e2",
        E3 = "e3",
        X = "x",
        Y = "y",
        IfFalse = "f",
        IfTrue = "t",
        Condition = "cond",
        Low = "low",
        High = "high",
        Edge = "edge",
        Edge0 = "edge0",
        Edge1 = "edge1",
        NewBits = "newbits",
        Offset = "offset",
        Count = "count",
        Size = "size",
        Stride = "stride",
        Pointer = "p",
        Value = "value",
        Comparand = "cmp",
        Texture = "texture",
        Sampler = "sampler",
        Component = "component",
        Coords = "coords",
        ArrayIndex = "array_index",
        Level = "level",
        Bias = "bias",
        Ddx = "ddx",
        Ddy = "ddy",
        DepthRef = "depth_ref",
        SampleIndex = "sample_index",
        Id = "id",
        Delta = "delta",
        Mask = "mask",
        Left = "left",
        Right = "right",
        Accumulator = "acc",
        Matrix = "matrix",
        /// The last operand of a subgroup matrix load or store, which WGSL writes as a template
        /// argument:
        ColumnMajor = "col_major",
    }
}

/// A set of types.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pattern {
    Void,
    /// A scalar, vector or matrix.
    Numeric {
        element: Element,
        columns: Dim,
        rows: Dim,
    },
    /// A texture whose texels are made of `T`.
    Texture(Textures),
    /// Left out when the texture comes with its sampler.
    Sampler {
        comparison: bool,
    },
    /// A layer. Only an arrayed texture takes one.
    Layer,
    /// A texel offset. It is optional, and 1D textures and cubes take none.
    TexelOffset,
    Pointer(Pointee),
    /// What the pointer argument points at, without `atomic`.
    Loaded,
    /// A pointer like the pointer argument, to the template argument.
    View {
        runtime_sized: bool,
    },
    /// A result struct for `T` or `vecN<T>`.
    Struct(ResultStruct),
    SubgroupMatrix(MatrixPattern),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Element {
    T,
    OneOf(Scalars),
}

/// A count of components or columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dim {
    Is(u8),
    /// `N`, or 1 for a scalar.
    NOrOne,
    N,
    C,
    R,
    /// That of the texture's coordinates.
    Coords,
    /// That of the texture's size.
    Extents,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Pointee {
    /// `atomic<T>`
    Atomic,
    AtomicVec2u,
    RuntimeArray,
    Buffer,
    /// Anything in a workgroup that can be loaded whole.
    Shared,
    /// An array of numbers that backs a subgroup matrix.
    MatrixMemory(Access),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum MatrixPattern {
    /// Any matrix, which binds `T` to the scalar that a shader sees in it.
    Any,
    Template,
    Left,
    /// A right matrix that can follow the left one.
    Right,
    /// A matrix that can hold the product of the left and the right one.
    Product,
}

/// A set of [`Scalar`]s, in which the lowest bit is what an abstract number prefers to become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scalars(u16);

impl Scalars {
    /// By WGSL's conversion rank, then those that only the IR has.
    const BY_RANK: [Scalar; 14] = {
        use Scalar::*;
        [AbstractInt, I32, U32, AbstractFloat, F32, F16, Bool, I64, U64, I16, U16, I8, U8, F64]
    };

    const BIT: [u16; 14] = {
        let (mut bits, mut rank) = ([0; 14], 0);
        while rank < bits.len() {
            bits[Self::BY_RANK[rank] as usize] = 1 << rank;
            rank += 1;
        }
        bits
    };

    pub const fn one(scalar: Scalar) -> Self {
        Self(Self::BIT[scalar as usize])
    }

    pub const fn of(scalars: &[Scalar]) -> Self {
        match scalars {
            [] => Self(0),
            [first, rest @ ..] => Self::one(*first).or(Self::of(rest)),
        }
    }

    /// What a value of type `scalar` converts to by itself.
    #[inline]
    pub const fn reachable_from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::AbstractInt => NUMBER,
            Scalar::AbstractFloat => FLOAT,
            _ => Self::one(scalar),
        }
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn contains(self, scalar: Scalar) -> bool {
        !self.and(Self::one(scalar)).is_empty()
    }

    /// The member with the lowest conversion rank.
    #[inline]
    pub fn best(self) -> Option<Scalar> {
        Self::BY_RANK.get(self.0.trailing_zeros() as usize).copied()
    }

    pub fn iter(self) -> impl Iterator<Item = Scalar> {
        Self::BY_RANK.into_iter().filter(move |&scalar| self.contains(scalar))
    }
}

use Scalar as S;

pub(super) const ABSTRACT: Scalars = Scalars::of(&[S::AbstractInt, S::AbstractFloat]);
pub(super) const WIDE: Scalars =
    Scalars::of(&[S::I8, S::U8, S::I16, S::U16, S::I64, S::U64, S::F64]);
pub(super) const FLOAT: Scalars = Scalars::of(&[S::AbstractFloat, S::F16, S::F32, S::F64]);
pub(super) const SIGNED: Scalars = Scalars::of(&[S::AbstractInt, S::I8, S::I16, S::I32, S::I64]);
pub(super) const INTEGER: Scalars = SIGNED.or(Scalars::of(&[S::U8, S::U16, S::U32, S::U64]));
pub(super) const INT32: Scalars = Scalars::of(&[S::I32, S::U32]);
pub(super) const NUMBER: Scalars = INTEGER.or(FLOAT);
pub(super) const SCALAR: Scalars = NUMBER.or(Scalars::one(S::Bool));

bitflags::bitflags! {
    /// A set of textures: those that have one of its classes and one of its dimensions, and allow
    /// the access that it asks for.
    #[derive(Clone, Copy, Debug)]
    pub(super) struct Textures: u16 {
        const D1 = 1 << Dimension::D1 as u16;
        const D2 = 1 << Dimension::D2 as u16;
        const D2_ARRAY = 1 << Dimension::D2Array as u16;
        const D3 = 1 << Dimension::D3 as u16;
        const CUBE = 1 << Dimension::Cube as u16;
        const CUBE_ARRAY = 1 << Dimension::CubeArray as u16;

        const SAMPLED = 1 << 6;
        const MULTISAMPLED = 1 << 7;
        const DEPTH = 1 << 8;
        const DEPTH_MULTISAMPLED = 1 << 9;
        const STORAGE = 1 << 10;
        const EXTERNAL = 1 << 11;
        const TEXEL_BUFFER = 1 << 12;
        const ATTACHMENT = 1 << 13;

        const READ = 1 << 14;
        const WRITE = 1 << 15;
    }
}

impl Textures {
    pub fn admits(self, texture: Texture) -> bool {
        let (class, access) = match texture.class {
            TextureClass::Sampled(_) => (Self::SAMPLED, Access::Read),
            TextureClass::Multisampled(_) => (Self::MULTISAMPLED, Access::Read),
            TextureClass::Depth => (Self::DEPTH, Access::Read),
            TextureClass::DepthMultisampled => (Self::DEPTH_MULTISAMPLED, Access::Read),
            TextureClass::Storage(_, access) => (Self::STORAGE, access),
            TextureClass::External => (Self::EXTERNAL, Access::Read),
            TextureClass::TexelBuffer(_, access) => (Self::TEXEL_BUFFER, access),
            TextureClass::InputAttachment(_) => (Self::ATTACHMENT, Access::Read),
        };
        self.contains(class | Self::from_bits_retain(1 << texture.dimension as u16))
            && (access.reads() || !self.contains(Self::READ))
            && (access.writes() || !self.contains(Self::WRITE))
    }
}
