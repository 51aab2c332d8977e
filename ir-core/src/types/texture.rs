//! Textures, and the SPIR-V images that they become.

use super::{Access, Scalar};
use crate::keyword::keyword_enum;

/// The type of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    /// Its shape. Texel buffers are `D1`; external textures and input attachments are `D2`.
    pub dimension: Dimension,
    /// What it holds and how it is used.
    pub class: TextureClass,
}

keyword_enum! {
    /// The shape of a texture.
    pub enum Dimension {
        D1 = "1d",
        D2 = "2d",
        D2Array = "2d_array",
        D3 = "3d",
        Cube = "cube",
        CubeArray = "cube_array",
    }
}

impl Dimension {
    /// Whether the texture has layers.
    pub const fn is_arrayed(self) -> bool {
        matches!(self, Self::D2Array | Self::CubeArray)
    }

    /// The components of a coordinate, without the layer.
    pub const fn coordinates(self) -> u8 {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::D2Array => 2,
            Self::D3 | Self::Cube | Self::CubeArray => 3,
        }
    }

    /// The components of the texture's size, without the layers.
    pub const fn extents(self) -> u8 {
        if matches!(self, Self::Cube | Self::CubeArray) { 2 } else { self.coordinates() }
    }
}

/// What a texture holds and how it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureClass {
    /// `texture_2d<f32>` and its kin.
    Sampled(Scalar),
    /// `texture_multisampled_2d<f32>`
    Multisampled(Scalar),
    /// `texture_depth_2d` and its kin.
    Depth,
    /// `texture_depth_multisampled_2d`
    DepthMultisampled,
    /// `texture_storage_2d<rgba8unorm, write>` and its kin.
    Storage(TexelFormat, Access),
    /// `texture_external`
    External,
    /// `texel_buffer<rgba8unorm, read>`
    TexelBuffer(TexelFormat, Access),
    /// `input_attachment<f32>`
    InputAttachment(Scalar),
}

impl TextureClass {
    /// The scalar that a shader reads from or writes to a texel.
    pub const fn texel_scalar(self) -> Scalar {
        match self {
            Self::Sampled(scalar) | Self::Multisampled(scalar) | Self::InputAttachment(scalar) => {
                scalar
            }
            Self::Storage(format, _) | Self::TexelBuffer(format, _) => format.scalar(),
            Self::Depth | Self::DepthMultisampled | Self::External => Scalar::F32,
        }
    }
}

keyword_enum! {
    /// The format of a storage texture or a texel buffer.
    pub enum TexelFormat {
        R8Unorm = "r8unorm",
        R8Snorm = "r8snorm",
        R8Uint = "r8uint",
        R8Sint = "r8sint",
        Rg8Unorm = "rg8unorm",
        Rg8Snorm = "rg8snorm",
        Rg8Uint = "rg8uint",
        Rg8Sint = "rg8sint",
        Rgba8Unorm = "rgba8unorm",
        Rgba8Snorm = "rgba8snorm",
        Rgba8Uint = "rgba8uint",
        Rgba8Sint = "rgba8sint",
        Bgra8Unorm = "bgra8unorm",
        R16Unorm = "r16unorm",
        R16Snorm = "r16snorm",
        R16Uint = "r16uint",
        R16Sint = "r16sint",
        R16Float = "r16float",
        Rg16Unorm = "rg16unorm",
        Rg16Snorm = "rg16snorm",
        Rg16Uint = "rg16uint",
        Rg16Sint = "rg16sint",
        Rg16Float = "rg16float",
        Rgba16Unorm = "rgba16unorm",
        Rgba16Snorm = "rgba16snorm",
        Rgba16Uint = "rgba16uint",
        Rgba16Sint = "rgba16sint",
        Rgba16Float = "rgba16float",
        R32Uint = "r32uint",
        R32Sint = "r32sint",
        R32Float = "r32float",
        Rg32Uint = "rg32uint",
        Rg32Sint = "rg32sint",
        Rg32Float = "rg32float",
        Rgba32Uint = "rgba32uint",
        Rgba32Sint = "rgba32sint",
        Rgba32Float = "rgba32float",
        Rgb10a2Uint = "rgb10a2uint",
        Rgb10a2Unorm = "rgb10a2unorm",
        Rg11b10Ufloat = "rg11b10ufloat",
    }
}

impl TexelFormat {
    /// The scalar that a shader sees in each channel.
    pub const fn scalar(self) -> Scalar {
        match self.name().as_bytes() {
            [.., b'u', b'i', b'n', b't'] => Scalar::U32,
            [.., b's', b'i', b'n', b't'] => Scalar::I32,
            _ => Scalar::F32,
        }
    }
}

/// An `OpTypeImage`. Only the SPIR-V dialect has these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    /// The sampled type.
    pub scalar: Scalar,
    /// The shape, without layers.
    pub dim: ImageDim,
    /// Whether it holds depth.
    pub depth: bool,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether a texel has several samples.
    pub multisampled: bool,
    /// The format of a storage image. A sampled image or a subpass input has none.
    pub format: Option<TexelFormat>,
}

keyword_enum! {
    /// SPIR-V's `Dim`.
    pub enum ImageDim {
        D1 = "1d",
        D2 = "2d",
        D3 = "3d",
        Cube = "cube",
        Buffer = "buffer",
        SubpassData = "subpass_data",
    }
}
