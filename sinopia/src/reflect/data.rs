//! The typed description of a module.

#[cfg(feature = "serde")]
use serde::Serialize;
use sinopia_ir_core::{
    Access, BuiltinValue, Dimension, Interpolation, Literal, Sampling, Scalar, Stage, TexelFormat,
};
use sinopia_layout::{Schema, Type};

#[cfg(feature = "serde")]
use super::json;

/// All that is known about a compiled module.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[non_exhaustive]
pub struct Reflection {
    /// The entry points that were kept.
    pub entry_points: Vec<EntryPoint>,
    /// The overrides that the source declares, and then any that compiling added.
    pub overrides: Vec<Override>,
    /// The structs that the types of buffers refer to by index.
    #[cfg_attr(feature = "serde", serde(rename = "structs", serialize_with = "json::structs"))]
    pub schema: Schema,
    /// What the module needs of a device.
    pub vulkan: Vulkan,
}

/// One entry point.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[non_exhaustive]
pub struct EntryPoint {
    /// Its name in the SPIR-V.
    pub name: String,
    /// Its stage.
    #[cfg_attr(feature = "serde", serde(serialize_with = "json::word"))]
    pub stage: Stage,
    /// The size of a compute shader's workgroups.
    pub workgroup_size: Option<[Extent; 3]>,
    /// The subgroup size that the pipeline must ask for.
    pub subgroup_size: Option<Extent>,
    /// The bytes of workgroup memory, with each variable rounded up to 16 as WebGPU counts them.
    /// It is unknown if a specialization constant sizes a variable.
    pub workgroup_memory: Option<u64>,
    /// Its resources, by group and binding, after remapping.
    pub bindings: Vec<Binding>,
    /// Its push constants, with any depth range that the options added.
    pub push_constants: Option<PushConstants>,
    /// Its inputs, in the order of their declaration.
    pub inputs: Vec<Varying>,
    /// Its outputs, in the order of their declaration.
    pub outputs: Vec<Varying>,
}

/// One dimension of a workgroup, or the size of a subgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize), serde(untagged))]
pub enum Extent {
    /// A number.
    Fixed(u32),
    /// The value of one specialization constant.
    Specialized {
        /// Its `constantID`.
        specialization_id: u16,
    },
    /// An expression of specialization constants.
    Computed,
}

/// One entry of a descriptor set layout.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[non_exhaustive]
pub struct Binding {
    /// The name of its variable.
    pub name: String,
    /// Its descriptor set.
    pub group: u32,
    /// Its number in that set.
    pub binding: u32,
    /// How many descriptors it has: 1 unless it is an array, and unknown if that is runtime-sized.
    pub count: Option<u32>,
    /// What each descriptor is.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub resource: Resource,
}

/// A kind of descriptor.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize), serde(tag = "kind", rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Resource {
    /// A uniform buffer.
    UniformBuffer {
        /// The fewest bytes to bind.
        min_size: u32,
        /// What it holds.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        ty: Type,
    },
    /// A storage buffer.
    StorageBuffer {
        /// What the shader may do with it.
        #[cfg_attr(feature = "serde", serde(serialize_with = "json::word"))]
        access: Access,
        /// The fewest bytes to bind, which have room for one element of a runtime-sized array.
        min_size: u32,
        /// What it holds.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        ty: Type,
    },
    /// A sampler.
    Sampler {
        /// Whether it compares with a depth reference.
        comparison: bool,
    },
    /// A sampled image.
    Texture(Texture),
    /// A sampled image and its sampler in one descriptor.
    CombinedImageSampler(Texture),
    /// A storage image.
    StorageTexture {
        /// The shape of its view.
        #[cfg_attr(feature = "serde", serde(serialize_with = "json::word"))]
        dimension: Dimension,
        /// The format of its view, which is `rgba8unorm` where the source says `bgra8unorm`.
        #[cfg_attr(feature = "serde", serde(serialize_with = "json::word"))]
        format: TexelFormat,
        /// What the shader may do with it.
        #[cfg_attr(feature = "serde", serde(serialize_with = "json::word"))]
        access: Access,
    },
    /// A storage texel buffer.
    TexelBuffer {
        /// The format of its view.
        #[cfg_attr(feature = "serde", serde(serialize_with = "json::word"))]
        format: TexelFormat,
        /// What the shader may do with it.
        #[cfg_attr(feature = "serde", serde(serialize_with = "json::word"))]
        access: Access,
    },
    /// An input attachment.
    InputAttachment {
        /// Its position among the subpass's input attachments.
        index: u32,
        /// What its texels are made of.
        #[cfg_attr(feature = "serde", serde(serialize_with = "json::word"))]
        scalar: Scalar,
    },
}

/// The view that a sampled image must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[non_exhaustive]
pub struct Texture {
    /// Its shape.
    #[cfg_attr(feature = "serde", serde(serialize_with = "json::word"))]
    pub dimension: Dimension,
    /// What its texels are made of.
    #[cfg_attr(feature = "serde", serde(serialize_with = "json::word"))]
    pub scalar: Scalar,
    /// Whether it holds depth.
    pub depth: bool,
    /// Whether a texel has several samples.
    pub multisampled: bool,
}

/// A `VkPushConstantRange`, and what it holds.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[non_exhaustive]
pub struct PushConstants {
    /// Its first byte, which is a multiple of 4.
    pub offset: u32,
    /// Its length, which is a multiple of 4.
    pub size: u32,
    /// The whole block, whose offsets count from byte 0.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub ty: Type,
}

/// An input or output of an entry point. It has a location, a built-in value or a colour.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[non_exhaustive]
pub struct Varying {
    /// The name of its parameter or member. A result that is no struct has none.
    pub name: String,
    /// Its `@location`.
    pub location: Option<u32>,
    /// Its `@builtin`.
    #[cfg_attr(feature = "serde", serde(serialize_with = "json::optional_word"))]
    pub builtin: Option<BuiltinValue>,
    /// Its `@color`.
    pub color: Option<u32>,
    /// Its `@blend_src`.
    pub blend_src: Option<u8>,
    /// What it is made of.
    #[cfg_attr(feature = "serde", serde(serialize_with = "json::word"))]
    pub scalar: Scalar,
    /// How many of those it has.
    pub components: u32,
    /// The first argument of its `@interpolate`.
    #[cfg_attr(feature = "serde", serde(serialize_with = "json::optional_word"))]
    pub interpolation: Option<Interpolation>,
    /// The second argument of its `@interpolate`.
    #[cfg_attr(feature = "serde", serde(serialize_with = "json::optional_word"))]
    pub sampling: Option<Sampling>,
}

/// A constant that a pipeline can set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[non_exhaustive]
pub struct Override {
    /// Its name.
    pub name: String,
    /// Its `@id`.
    pub id: Option<u16>,
    /// Its type.
    #[cfg_attr(feature = "serde", serde(rename = "type", serialize_with = "json::word"))]
    pub scalar: Scalar,
    /// Whether it has a default, which may depend on other overrides.
    pub has_default: bool,
    /// Its default, if that is a plain value.
    #[cfg_attr(feature = "serde", serde(serialize_with = "json::literal"))]
    pub default: Option<Literal>,
    /// Its `constantID`, if it was kept as a specialization constant.
    pub specialization_id: Option<u16>,
}

/// What a module needs of a device, in the words of the Vulkan specification. Lists are sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize))]
#[non_exhaustive]
pub struct Vulkan {
    /// The major and minor version of the API.
    pub version: (u8, u8),
    /// The major and minor version of SPIR-V.
    pub spirv_version: (u8, u8),
    /// The features to enable, such as `shaderFloat16`.
    pub features: Vec<&'static str>,
    /// The extensions to enable, without those that the version includes.
    pub extensions: Vec<&'static str>,
    /// The bits that `subgroupSupportedOperations` must have.
    pub subgroup_operations: Vec<&'static str>,
}
