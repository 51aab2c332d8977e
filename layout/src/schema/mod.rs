//! Whole types with their layouts, to check, to draw and to mirror in Rust.

mod check;
mod draw;
mod rust;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display};

pub use self::check::{Fault, Violation};
use crate::limits::MAX_ARRAY_DEPTH;
use crate::{Layout, LayoutError, MemberLayout, Placement, Rules};

/// A list of structs, each after those that it holds, and the rules for making more.
///
/// ```
/// use sinopia_layout::{Field, Rules, Scalar, Schema};
///
/// // As the host packs it..
/// let mut schema = Schema::new(Rules::Scalar);
/// let range = Field::new("range", schema.scalar(Scalar::F32));
/// let color = Field::new("color", schema.vector(Scalar::F32, 3));
/// let light = schema.structure("Light", [range, color])?;
/// assert_eq!(light.layout.size, 16);
///
/// // ..it is no uniform block.
/// assert_eq!(
///     schema.check(&light, Rules::Std140)[0].to_string(),
///     "`Light.color` is at offset 4, which is not a multiple of 16: \
///      put 12 bytes of padding before it, or give it @align(16)",
/// );
/// # Ok::<(), sinopia_layout::SchemaError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    /// The rules that the next type is laid out by.
    pub rules: Rules,
    structs: Vec<Struct>,
}

/// A type and its layout.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Type {
    /// What it is.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub kind: Kind,
    /// Its size and alignment. A runtime-sized array counts one element.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub layout: Layout,
}

/// What a [`Type`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(tag = "kind", rename_all = "lowercase")
)]
pub enum Kind {
    /// One number.
    Scalar {
        /// Its type.
        scalar: Scalar,
    },
    /// Two to four numbers.
    Vector {
        /// The type of a component.
        scalar: Scalar,
        /// The number of components.
        width: u8,
    },
    /// Column vectors.
    Matrix {
        /// The type of a component.
        scalar: Scalar,
        /// The number of columns.
        columns: u8,
        /// The components of a column.
        rows: u8,
        /// The bytes from one column to the next.
        stride: u32,
    },
    /// Elements of one type.
    Array {
        /// Their type.
        element: Box<Type>,
        /// How many there are, unless that is left to run time.
        count: Option<u32>,
        /// The bytes from one to the next.
        stride: u32,
    },
    /// Named members.
    Struct {
        /// Its position in [`Schema::structs`].
        index: usize,
    },
    /// Bytes with no type.
    Bytes,
}

/// The type of one number. An atomic is laid out as its scalar, and a device address as a `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum Scalar {
    /// Four bytes.
    Bool,
    /// `i8`
    I8,
    /// `u8`
    U8,
    /// `i16`
    I16,
    /// `u16`
    U16,
    /// `f16`
    F16,
    /// `i32`
    I32,
    /// `u32`
    U32,
    /// `f32`
    F32,
    /// `i64`
    I64,
    /// `u64`
    U64,
    /// `f64`
    F64,
}

impl Scalar {
    /// Every scalar.
    pub const ALL: [Self; 12] = {
        use Scalar::*;
        [Bool, I8, U8, I16, U16, F16, I32, U32, F32, I64, U64, F64]
    };

    /// Its name in WGSL's style.
    pub const fn name(self) -> &'static str {
        ["bool", "i8", "u8", "i16", "u16", "f16", "i32", "u32", "f32", "i64", "u64", "f64"]
            [self as usize]
    }

    /// Its size.
    pub const fn bytes(self) -> u8 {
        [4, 1, 1, 2, 2, 2, 4, 4, 4, 8, 8, 8][self as usize]
    }
}

/// A struct that has been laid out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Struct {
    /// Its name.
    pub name: String,
    /// Its size and alignment.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub layout: Layout,
    /// Its members, by rising offset.
    pub members: Vec<Member>,
}

/// A member of a [`Struct`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Where it lies.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub layout: MemberLayout,
    /// Its type.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub ty: Type,
}

/// A member that is yet to be placed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// What it asks for in place of its type's defaults.
    pub placement: Placement,
}

impl Field {
    /// A field that lies where the rules put it.
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, placement: Placement::default() }
    }

    /// The same field, at the given offset.
    pub fn at(self, offset: u32) -> Self {
        Self { placement: Placement { offset: Some(offset), ..self.placement }, ..self }
    }
}

/// Why a type has no layout, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{path}`: {error}")]
pub struct SchemaError {
    /// `Struct.member`, `Struct` or `array`.
    pub path: String,
    /// What is wrong there.
    pub error: LayoutError,
}

impl Schema {
    /// A schema with no structs.
    pub const fn new(rules: Rules) -> Self {
        Self { rules, structs: Vec::new() }
    }

    /// The structs, in the order in which they were added.
    pub fn structs(&self) -> &[Struct] {
        &self.structs
    }

    /// A scalar.
    pub fn scalar(&self, scalar: Scalar) -> Type {
        Type { kind: Kind::Scalar { scalar }, layout: self.rules.scalar(scalar.bytes()) }
    }

    /// A vector.
    pub fn vector(&self, scalar: Scalar, width: u8) -> Type {
        Type {
            kind: Kind::Vector { scalar, width },
            layout: self.rules.vector(scalar.bytes(), width),
        }
    }

    /// A column-major matrix.
    pub fn matrix(&self, scalar: Scalar, columns: u8, rows: u8) -> Type {
        let matrix = self.rules.matrix(scalar.bytes(), columns, rows);
        Type {
            kind: Kind::Matrix { scalar, columns, rows, stride: matrix.stride },
            layout: matrix.layout,
        }
    }

    /// An array, runtime-sized if it has no `count`, with the stride of the rules unless one is
    /// given.
    pub fn array(
        &self,
        element: Type,
        count: Option<u32>,
        stride: Option<u32>,
    ) -> Result<Type, SchemaError> {
        let array = match stride {
            _ if element.nested().count() > MAX_ARRAY_DEPTH => Err(LayoutError::TooDeep),
            Some(stride) => self.rules.strided_array(element.layout, count, stride),
            None => self.rules.array(element.layout, count),
        };
        let array = array.map_err(|error| SchemaError { path: "array".into(), error })?;
        let kind = Kind::Array { element: element.into(), count, stride: array.stride };
        Ok(Type { kind, layout: array.layout })
    }

    /// Lays out a struct and adds it. Given offsets are used as they are; [`Self::check`] says
    /// whether they follow the rules.
    pub fn structure(
        &mut self,
        name: impl Into<String>,
        fields: impl IntoIterator<Item = Field>,
    ) -> Result<Type, SchemaError> {
        let (name, mut layouter, mut members) = (name.into(), self.rules.structure(), Vec::new());
        for field in fields {
            let at_field =
                |error| SchemaError { path: alloc::format!("{name}.{}", field.name), error };
            let layout = layouter.add(field.ty.layout, field.placement).map_err(at_field)?;
            members.push(Member { name: field.name, layout, ty: field.ty });
        }
        let layout =
            layouter.finish().map_err(|error| SchemaError { path: name.clone(), error })?;
        Ok(self.add(Struct { name, layout, members }))
    }

    /// Adds a struct whose layout is known.
    ///
    /// # Panics
    /// If a member has a struct type from another schema that this one has no place for.
    pub fn add(&mut self, structure: Struct) -> Type {
        let (index, layout) = (self.structs.len(), structure.layout);
        let mut held = structure.members.iter().filter_map(|member| member.ty.innermost_struct());
        assert!(held.all(|inner| inner < index), "a struct holds only earlier ones of its schema");
        self.structs.push(structure);
        Type { kind: Kind::Struct { index }, layout }
    }

    /// A type as WGSL spells it.
    pub fn display<'a>(&'a self, ty: &'a Type) -> impl Display + 'a {
        Spelling(self, ty)
    }
}

impl Type {
    /// The type, its elements if it is an array, their elements, and so on.
    fn nested(&self) -> impl Iterator<Item = &Self> {
        core::iter::successors(Some(self), |ty| match &ty.kind {
            Kind::Array { element, .. } => Some(element),
            _ => None,
        })
    }

    fn innermost_struct(&self) -> Option<usize> {
        self.nested()
            .find_map(|ty| if let Kind::Struct { index } = ty.kind { Some(index) } else { None })
    }

    /// Whether it is an array whose length is left to run time.
    pub const fn is_runtime_sized(&self) -> bool {
        matches!(self.kind, Kind::Array { count: None, .. })
    }
}

struct Spelling<'a>(&'a Schema, &'a Type);

impl Display for Spelling<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(schema, ty) = *self;
        match &ty.kind {
            Kind::Scalar { scalar } => f.write_str(scalar.name()),
            Kind::Vector { scalar, width } => write!(f, "vec{width}<{}>", scalar.name()),
            Kind::Matrix { scalar, columns, rows, .. } => {
                write!(f, "mat{columns}x{rows}<{}>", scalar.name())
            }
            Kind::Array { element, count: None, .. } => {
                write!(f, "array<{}>", Self(schema, element))
            }
            Kind::Array { element, count: Some(count), .. } => {
                write!(f, "array<{}, {count}>", Self(schema, element))
            }
            Kind::Struct { index } => f.write_str(&schema.structs[*index].name),
            Kind::Bytes => write!(f, "{} bytes", ty.layout.size),
        }
    }
}
