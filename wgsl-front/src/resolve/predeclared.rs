//! The names that WGSL declares: types, type generators, enumerants and built-in functions.

use sinopia_ir_core::builtin::BuiltinExtension;
use sinopia_ir_core::{
    Access, AddressSpace, Builtin, Dimension, MatrixRole, Scalar, TexelFormat, Texture,
    TextureClass, Type, TypeKind,
};

use crate::Features;

#[derive(Clone, Copy)]
pub(super) enum Predeclared {
    /// A scalar, or an alias of a vector or a matrix.
    Numeric(Type),
    /// A texture or a sampler that takes no template list.
    Handle(TypeKind),
    Generator(Generator),
    Enumerant(Enumerant),
    Builtin(Builtin),
    Bitcast,
}

/// A name that makes a type from a template list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Generator {
    Vector(u8),
    Matrix {
        columns: u8,
        rows: u8,
    },
    Array,
    Atomic,
    Pointer,
    SampledTexture(Dimension),
    MultisampledTexture,
    StorageTexture(Dimension),
    TexelBuffer,
    InputAttachment,
    BindingArray,
    /// Without a template list, this is the runtime-sized buffer type.
    Buffer,
    SubgroupMatrix(MatrixRole),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Enumerant {
    AddressSpace(AddressSpace),
    Access(Access),
    TexelFormat(TexelFormat),
    Majorness { column_major: bool },
}

/// Declares the look-up of the names that follow no pattern, and the list of them.
macro_rules! plain_names {
    ($($name:literal => $meaning:expr,)*) => {
        const PLAIN_NAMES: &[&str] = &[$($name),*];

        fn plain_name(name: &str) -> Option<Predeclared> {
            use {Dimension as D, Generator as G, Predeclared as P};
            Some(match name {
                $($name => $meaning,)*
                _ => return None,
            })
        }
    };
}

plain_names! {
    "f32" => P::Numeric(Type::F32),
    "u32" => P::Numeric(Type::U32),
    "i32" => P::Numeric(Type::I32),
    "f16" => P::Numeric(Type::F16),
    "bool" => P::Numeric(Type::BOOL),
    "i8" => P::Numeric(Scalar::I8.ty()),
    "u8" => P::Numeric(Scalar::U8.ty()),
    "array" => P::Generator(G::Array),
    "atomic" => P::Generator(G::Atomic),
    "ptr" => P::Generator(G::Pointer),
    "buffer" => P::Generator(G::Buffer),
    "binding_array" => P::Generator(G::BindingArray),
    "bitcast" => P::Bitcast,

    "function" => space(AddressSpace::Function),
    "private" => space(AddressSpace::Private),
    "workgroup" => space(AddressSpace::Workgroup),
    "uniform" => space(AddressSpace::Uniform),
    "storage" => space(AddressSpace::Storage),
    "immediate" => space(AddressSpace::Immediate),
    "pixel_local" => space(AddressSpace::PixelLocal),
    "read" => P::Enumerant(Enumerant::Access(Access::Read)),
    "write" => P::Enumerant(Enumerant::Access(Access::Write)),
    "read_write" => P::Enumerant(Enumerant::Access(Access::ReadWrite)),
    "row_major" => P::Enumerant(Enumerant::Majorness { column_major: false }),
    "col_major" => P::Enumerant(Enumerant::Majorness { column_major: true }),

    "sampler" => P::Handle(TypeKind::Sampler { comparison: false }),
    "sampler_comparison" => P::Handle(TypeKind::Sampler { comparison: true }),
    "texture_1d" => P::Generator(G::SampledTexture(D::D1)),
    "texture_2d" => P::Generator(G::SampledTexture(D::D2)),
    "texture_2d_array" => P::Generator(G::SampledTexture(D::D2Array)),
    "texture_3d" => P::Generator(G::SampledTexture(D::D3)),
    "texture_cube" => P::Generator(G::SampledTexture(D::Cube)),
    "texture_cube_array" => P::Generator(G::SampledTexture(D::CubeArray)),
    "texture_multisampled_2d" => P::Generator(G::MultisampledTexture),
    "texture_storage_1d" => P::Generator(G::StorageTexture(D::D1)),
    "texture_storage_2d" => P::Generator(G::StorageTexture(D::D2)),
    "texture_storage_2d_array" => P::Generator(G::StorageTexture(D::D2Array)),
    "texture_storage_3d" => P::Generator(G::StorageTexture(D::D3)),
    "texture_depth_2d" => texture(D::D2, TextureClass::Depth),
    "texture_depth_2d_array" => texture(D::D2Array, TextureClass::Depth),
    "texture_depth_cube" => texture(D::Cube, TextureClass::Depth),
    "texture_depth_cube_array" => texture(D::CubeArray, TextureClass::Depth),
    "texture_depth_multisampled_2d" => texture(D::D2, TextureClass::DepthMultisampled),
    "texture_external" => texture(D::D2, TextureClass::External),
    "texel_buffer" => P::Generator(G::TexelBuffer),
    "input_attachment" => P::Generator(G::InputAttachment),

    "subgroup_matrix_left" => P::Generator(G::SubgroupMatrix(MatrixRole::Left)),
    "subgroup_matrix_right" => P::Generator(G::SubgroupMatrix(MatrixRole::Right)),
    "subgroup_matrix_result" => P::Generator(G::SubgroupMatrix(MatrixRole::Result)),
}

fn space(space: AddressSpace) -> Predeclared {
    Predeclared::Enumerant(Enumerant::AddressSpace(space))
}

fn texture(dimension: Dimension, class: TextureClass) -> Predeclared {
    Predeclared::Handle(TypeKind::Texture(Texture { dimension, class }))
}

/// `vec3`, `vec3f`, `mat2x4`, `mat2x4h` and their kin.
fn vector_or_matrix(name: &[u8]) -> Option<Predeclared> {
    let (columns, rows, suffix) = match name {
        [b'v', b'e', b'c', rows @ b'2'..=b'4', suffix @ ..] => (1, rows - b'0', suffix),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', suffix @ ..] => {
            (columns - b'0', rows - b'0', suffix)
        }
        _ => return None,
    };
    let scalar = match (suffix, columns) {
        ([], 1) => return Some(Predeclared::Generator(Generator::Vector(rows))),
        ([], _) => return Some(Predeclared::Generator(Generator::Matrix { columns, rows })),
        (b"f", _) => Scalar::F32,
        (b"h", _) => Scalar::F16,
        (b"i", 1) => Scalar::I32,
        (b"u", 1) => Scalar::U32,
        _ => return None,
    };
    Some(Predeclared::Numeric(Type::matrix(scalar, columns, rows)))
}

impl Predeclared {
    pub fn named(name: &str) -> Option<Self> {
        vector_or_matrix(name.as_bytes())
            .or_else(|| plain_name(name))
            .or_else(|| Builtin::from_name(name).map(Self::Builtin))
            .or_else(|| {
                Some(Self::Enumerant(Enumerant::TexelFormat(TexelFormat::from_name(name)?)))
            })
    }

    /// Every predeclared name, for suggestions.
    pub fn names() -> impl Iterator<Item = String> {
        let vectors = (2..=4).map(|width| format!("vec{width}"));
        let matrices = (2..=4).flat_map(|c| (2..=4).map(move |r| format!("mat{c}x{r}")));
        let numeric = vectors
            .chain(matrices)
            .flat_map(|stem| ["", "f", "i", "u", "h"].map(|suffix| format!("{stem}{suffix}")))
            .filter(|name| Self::named(name).is_some());
        let builtins = Builtin::ALL.iter().map(|builtin| builtin.name());
        let formats = TexelFormat::ALL.iter().map(|format| format.name());
        PLAIN_NAMES.iter().copied().chain(builtins).chain(formats).map(str::to_owned).chain(numeric)
    }

    /// The feature without which the name cannot be used, or the empty set.
    pub fn feature(self) -> Features {
        const MATRIX: Features = Features::CHROMIUM_EXPERIMENTAL_SUBGROUP_MATRIX;
        match self {
            Self::Numeric(ty) => match ty.scalar() {
                Some(Scalar::F16) => Features::F16,
                Some(Scalar::I8 | Scalar::U8) => MATRIX,
                _ => Features::empty(),
            },
            Self::Generator(Generator::Buffer) => Features::BUFFER_VIEW,
            Self::Generator(Generator::BindingArray) => Features::SIZED_BINDING_ARRAY,
            Self::Generator(Generator::TexelBuffer) => Features::TEXEL_BUFFERS,
            Self::Generator(Generator::InputAttachment) => {
                Features::CHROMIUM_INTERNAL_INPUT_ATTACHMENTS
            }
            Self::Generator(Generator::SubgroupMatrix(_))
            | Self::Enumerant(Enumerant::Majorness { .. }) => MATRIX,
            Self::Enumerant(Enumerant::AddressSpace(AddressSpace::Immediate)) => {
                Features::IMMEDIATE_ADDRESS_SPACE
            }
            Self::Enumerant(Enumerant::AddressSpace(AddressSpace::PixelLocal)) => {
                Features::CHROMIUM_EXPERIMENTAL_PIXEL_LOCAL
            }
            Self::Enumerant(Enumerant::TexelFormat(format)) if !is_core_format(format) => {
                Features::TEXTURE_FORMATS_TIER1
            }
            Self::Builtin(builtin) => builtin.extension().map_or(Features::empty(), feature_of),
            _ => Features::empty(),
        }
    }
}

fn feature_of(extension: BuiltinExtension) -> Features {
    match extension {
        BuiltinExtension::AtomicVec2uMinMax => Features::ATOMIC_VEC2U_MIN_MAX,
        BuiltinExtension::BufferView => Features::BUFFER_VIEW,
        BuiltinExtension::InputAttachments => Features::CHROMIUM_INTERNAL_INPUT_ATTACHMENTS,
        BuiltinExtension::Packed4x8IntegerDotProduct => Features::PACKED_4X8_INTEGER_DOT_PRODUCT,
        BuiltinExtension::ReadonlyAndReadwriteStorageTextures => {
            Features::READONLY_AND_READWRITE_STORAGE_TEXTURES
        }
        BuiltinExtension::SubgroupMatrix => Features::CHROMIUM_EXPERIMENTAL_SUBGROUP_MATRIX,
        BuiltinExtension::Subgroups => Features::SUBGROUPS,
    }
}

#[rustfmt::skip]
fn is_core_format(format: TexelFormat) -> bool {
    use TexelFormat::*;
    matches!(
        format,
        Rgba8Unorm | Rgba8Snorm | Rgba8Uint | Rgba8Sint | Bgra8Unorm
        | Rgba16Uint | Rgba16Sint | Rgba16Float
        | R32Uint | R32Sint | R32Float | Rg32Uint | Rg32Sint | Rg32Float
        | Rgba32Uint | Rgba32Sint | Rgba32Float
    )
}
