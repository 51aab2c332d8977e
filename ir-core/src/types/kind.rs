//! What a type is.

use sinopia_layout::{Layout, MemberLayout, Placement, Rules};

use super::{Image, Scalar, Texture, Type};
use crate::keyword::keyword_enum;
use crate::{Const, Id, Io, Name, Span};

/// The structure of a type, one level deep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// No value.
    Void,
    /// One number or truth value.
    Scalar(Scalar),
    /// Two to four scalars.
    Vector {
        /// The type of a component.
        scalar: Scalar,
        /// The number of components.
        width: u8,
    },
    /// Two to four column vectors.
    Matrix {
        /// The type of a component.
        scalar: Scalar,
        /// The number of columns.
        columns: u8,
        /// The components of a column.
        rows: u8,
    },
    /// A scalar, or a `vec2<u32>` that stands for 64 bits, reached only by atomic builtins.
    Atomic(Type),
    /// Elements of one type.
    Array(Array),
    /// Named members; see [`Types::as_struct`](super::Types::as_struct).
    Struct(Id<Struct>),
    /// The address of a value in memory.
    Pointer(Pointer),
    /// A sampler.
    Sampler {
        /// Whether it compares with a depth reference.
        comparison: bool,
    },
    /// A texture.
    Texture(Texture),
    /// A texture, or an image, together with its sampler.
    Combined(Type),
    /// An array of descriptors.
    BindingArray {
        /// The type of each descriptor.
        element: Type,
        /// How many there are.
        length: Length,
    },
    /// Untyped bytes, which are reached through views.
    Buffer(Length),
    /// A matrix that the invocations of a subgroup hold together.
    SubgroupMatrix(SubgroupMatrix),
    /// An image of the SPIR-V dialect.
    Image(Image),
}

/// The type of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    /// The type of each element.
    pub element: Type,
    /// How many elements there are.
    pub length: Length,
    /// The bytes from one element to the next.
    pub stride: u32,
    /// Whether SPIR-V is told the stride. Only the SPIR-V dialect sets this.
    pub explicit_layout: bool,
}

/// How many elements an array has, or how many bytes a buffer has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// A number that is known now.
    Fixed(u32),
    /// As many as fit in what is bound.
    Runtime,
    /// A deferred constant, known when a pipeline is created.
    Deferred(Const),
}

impl Length {
    /// The number, if it is known now.
    pub const fn fixed(self) -> Option<u32> {
        match self {
            Self::Fixed(count) => Some(count),
            Self::Runtime | Self::Deferred(_) => None,
        }
    }
}

impl From<u32> for Length {
    fn from(count: u32) -> Self {
        Self::Fixed(count)
    }
}

/// The type of a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    /// The memory that it points into.
    pub space: AddressSpace,
    /// The type of what it points at.
    pub pointee: Type,
    /// What may be done through it.
    pub access: Access,
}

keyword_enum! {
    /// A kind of memory.
    pub enum AddressSpace {
        /// Local to one call:
        Function = "function",
        /// Local to one invocation:
        Private = "private",
        /// Shared by a workgroup:
        Workgroup = "workgroup",
        /// A uniform buffer:
        Uniform = "uniform",
        /// A storage buffer:
        Storage = "storage",
        /// Push constants:
        Immediate = "immediate",
        /// Textures and samplers:
        Handle = "handle",
        /// Shared by the fragments of one pixel:
        PixelLocal = "pixel_local",
        /// A buffer reached by its device address:
        Device = "device",
        /// A stage's inputs, in the SPIR-V dialect:
        Input = "input",
        /// A stage's outputs, in the SPIR-V dialect:
        Output = "output",
    }
}

impl AddressSpace {
    /// The access that a pointer into this space has unless it says otherwise.
    pub const fn default_access(self) -> Access {
        match self {
            Self::Uniform | Self::Storage | Self::Immediate | Self::Handle | Self::Input => {
                Access::Read
            }
            _ => Access::ReadWrite,
        }
    }

    /// Whether the host sees this memory too, so that the layout of its types matters.
    pub const fn is_host_shared(self) -> bool {
        matches!(self, Self::Uniform | Self::Storage | Self::Immediate | Self::Device)
    }
}

keyword_enum! {
    /// What may be done with memory.
    pub enum Access {
        Read = "read",
        Write = "write",
        ReadWrite = "read_write",
    }
}

impl Access {
    /// Whether loads are allowed.
    pub const fn reads(self) -> bool {
        !matches!(self, Self::Write)
    }

    /// Whether stores are allowed.
    pub const fn writes(self) -> bool {
        !matches!(self, Self::Read)
    }
}

/// The type of a subgroup matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SubgroupMatrix {
    /// Its place in a multiplication.
    pub role: MatrixRole,
    /// The type of a component.
    pub scalar: Scalar,
    /// The number of columns.
    pub columns: u32,
    /// The number of rows.
    pub rows: u32,
}

keyword_enum! {
    /// The place of a subgroup matrix in a multiplication.
    pub enum MatrixRole {
        Left = "left",
        Right = "right",
        Result = "result",
    }
}

/// A struct. Two structs are different types even where they have the same members.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Struct {
    /// Its name, which need not be unique.
    pub name: Name,
    /// Its members, by rising offset.
    pub members: Vec<Member>,
    /// The rules that it was laid out by. They also give the column stride of its matrices.
    pub rules: Rules,
    /// Its size and alignment.
    pub layout: Layout,
    /// Whether SPIR-V is told the offsets. Only the SPIR-V dialect sets this.
    pub explicit_layout: bool,
    /// Whether it is the `Block` of a buffer. Only the SPIR-V dialect sets this.
    pub block: bool,
    /// Where it was declared.
    pub span: Span,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// What it asks for in place of its type's default layout.
    pub placement: Placement,
    /// Where it lies. [`Types::structure`](super::Types::structure) fills this in.
    pub layout: MemberLayout,
    /// What it connects to when an entry point takes or returns the struct.
    pub io: Io,
}

impl Member {
    /// A member with the default layout and no I/O attributes.
    pub fn new(name: impl Into<Name>, ty: Type) -> Self {
        Self {
            name: name.into(),
            ty,
            placement: Placement::default(),
            layout: MemberLayout::default(),
            io: Io::default(),
        }
    }
}
