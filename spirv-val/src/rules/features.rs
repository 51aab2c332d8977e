//! Capabilities, extensions and the memory model, and what each environment takes of them.

use sinopia_spirv_grammar::{
    AddressingModel, Capability as C, Extension as E, MemoryModel, Version,
};

use crate::context::{Context, Inst};
use crate::fault::{Check, OneOf, bail, ensure};
use crate::{Api, Environment};

/// Capabilities that a release of an API has without an extension, as do its later releases.
type Releases = &'static [(u8, &'static [C])];

#[rustfmt::skip]
const VULKAN: Releases = &[
    (10, &[
        C::Shader, C::Matrix, C::Geometry, C::Tessellation, C::Float16, C::Float64, C::Int8, C::Int16, C::Int64,
        C::Int64Atomics, C::TessellationPointSize, C::GeometryPointSize, C::ImageGatherExtended,
        C::StorageImageMultisample, C::UniformBufferArrayDynamicIndexing, C::SampledImageArrayDynamicIndexing,
        C::StorageBufferArrayDynamicIndexing, C::StorageImageArrayDynamicIndexing, C::ClipDistance, C::CullDistance,
        C::ImageCubeArray, C::SampleRateShading, C::InputAttachment, C::SparseResidency, C::MinLod, C::Sampled1D,
        C::Image1D, C::SampledCubeArray, C::SampledBuffer, C::ImageBuffer, C::ImageMSArray,
        C::StorageImageExtendedFormats, C::ImageQuery, C::DerivativeControl, C::InterpolationFunction,
        C::TransformFeedback, C::GeometryStreams, C::StorageImageReadWithoutFormat,
        C::StorageImageWriteWithoutFormat, C::MultiViewport,
    ]),
    (11, &[
        C::GroupNonUniform, C::GroupNonUniformVote, C::GroupNonUniformArithmetic, C::GroupNonUniformBallot,
        C::GroupNonUniformShuffle, C::GroupNonUniformShuffleRelative, C::GroupNonUniformClustered,
        C::GroupNonUniformQuad, C::DrawParameters, C::StorageBuffer16BitAccess, C::UniformAndStorageBuffer16BitAccess,
        C::StoragePushConstant16, C::StorageInputOutput16, C::DeviceGroup, C::MultiView,
        C::VariablePointersStorageBuffer, C::VariablePointers,
    ]),
    (12, &[
        C::ShaderLayer, C::ShaderViewportIndex, C::StorageBuffer8BitAccess, C::UniformAndStorageBuffer8BitAccess,
        C::StoragePushConstant8, C::DenormPreserve, C::DenormFlushToZero, C::SignedZeroInfNanPreserve,
        C::RoundingModeRTE, C::RoundingModeRTZ, C::ShaderNonUniform, C::RuntimeDescriptorArray,
        C::InputAttachmentArrayDynamicIndexing, C::UniformTexelBufferArrayDynamicIndexing,
        C::StorageTexelBufferArrayDynamicIndexing, C::UniformBufferArrayNonUniformIndexing,
        C::SampledImageArrayNonUniformIndexing, C::StorageBufferArrayNonUniformIndexing,
        C::StorageImageArrayNonUniformIndexing, C::InputAttachmentArrayNonUniformIndexing,
        C::UniformTexelBufferArrayNonUniformIndexing, C::StorageTexelBufferArrayNonUniformIndexing,
        C::VulkanMemoryModel, C::VulkanMemoryModelDeviceScope, C::PhysicalStorageBufferAddresses,
    ]),
    (13, &[
        C::DemoteToHelperInvocation, C::DotProduct, C::DotProductInputAll, C::DotProductInput4x8Bit,
        C::DotProductInput4x8BitPacked,
    ]),
    (14, &[C::FloatControls2]),
];

#[rustfmt::skip]
const OPENCL: Releases = &[
    (12, &[
        C::Addresses, C::Linkage, C::Kernel, C::Vector16, C::Float16Buffer, C::Float16, C::Float64, C::Int8, C::Int16,
        C::ImageBasic,
    ]),
    (20, &[C::Pipes, C::Groups, C::DeviceEnqueue, C::GenericPointer]),
    (22, &[C::SubgroupDispatch, C::PipeStorage]),
];

/// What OpenCL devices have if they have images at all.
const OPENCL_IMAGES: Releases = &[
    (12, &[C::LiteralSampler, C::Sampled1D, C::Image1D, C::SampledBuffer, C::ImageBuffer]),
    (20, &[C::ImageReadWrite]),
];

/// Extensions that are written against a later version than 1.0.
const EXTENSION_VERSIONS: &[(Version, &[E])] = &[
    (Version::V1_3, &[E::SPV_KHR_vulkan_memory_model, E::SPV_QCOM_cooperative_matrix_conversion]),
    (
        Version::V1_4,
        &[
            E::SPV_EXT_mesh_shader,
            E::SPV_EXT_shader_invocation_reorder,
            E::SPV_KHR_opacity_micromap,
            E::SPV_KHR_workgroup_memory_explicit_layout,
            E::SPV_NV_cluster_acceleration_structure,
            E::SPV_NV_linear_swept_spheres,
            E::SPV_NV_shader_invocation_reorder,
            E::SPV_QCOM_image_processing,
            E::SPV_QCOM_image_processing2,
        ],
    ),
];

pub(super) fn capability(cx: &Context, inst: Inst) -> Check {
    let (capability, environment) = (C(inst.word(0)), cx.options.environment);
    let extensions = capability.info().map_or(&[][..], |info| info.requires.extensions);
    if !is_offered(cx, environment, capability) && !cx.extensions.contains_any(extensions) {
        ensure!(
            extensions.is_empty(),
            "{environment} has {capability} only with {}",
            OneOf(extensions)
        );
        bail!("{environment} does not have the {capability} capability");
    }
    if capability == C::CooperativeMatrixKHR && cx.is_shader() {
        ensure!(
            cx.has(C::VulkanMemoryModel),
            "a shader with {capability} also needs the VulkanMemoryModel capability"
        );
    }
    Ok(())
}

fn is_offered(cx: &Context, environment: Environment, capability: C) -> bool {
    let lists = |releases: Releases| {
        releases.iter().any(|(release, added)| {
            *release <= environment.release() && added.contains(&capability)
        })
    };
    match environment.api() {
        // This names no release of Vulkan, but 1.1 with whatever extensions SPIR-V 1.4 needs.
        Api::Vulkan if environment == Environment::Vulkan1_1Spirv1_4 => true,
        Api::Vulkan => lists(VULKAN),
        Api::OpenCl if capability == C::Int64 => !environment.is_embedded(),
        Api::OpenCl => lists(OPENCL) || cx.has(C::ImageBasic) && lists(OPENCL_IMAGES),
        Api::Universal | Api::OpenGl => true,
    }
}

pub(super) fn extension(cx: &Context, inst: Inst) -> Check {
    let Some(extension) = E::from_name(&inst.string(0)) else { return Ok(()) };
    for (first, extensions) in EXTENSION_VERSIONS {
        let is_early = cx.version < *first && extensions.contains(&extension);
        ensure!(!is_early, "{extension} needs SPIR-V {first}, but the module is {}", cx.version);
    }
    Ok(())
}

pub(super) fn memory_model(cx: &Context, inst: Inst) -> Check {
    let (addressing, model) = (AddressingModel(inst.word(0)), MemoryModel(inst.word(1)));
    ensure!(
        model == MemoryModel::Vulkan || !cx.has(C::VulkanMemoryModel),
        "with the VulkanMemoryModel capability the memory model must be Vulkan, not {model}"
    );
    let is_physical =
        matches!(addressing, AddressingModel::Physical32 | AddressingModel::Physical64);
    if cx.is_opencl() {
        ensure!(is_physical, "OpenCL needs Physical32 or Physical64 addressing, not {addressing}");
        ensure!(model == MemoryModel::OpenCL, "OpenCL needs the OpenCL memory model, not {model}");
    }
    ensure!(
        !(cx.is_vulkan() && is_physical),
        vuid "None-04635",
        "Vulkan needs Logical or PhysicalStorageBuffer64 addressing, not {addressing}"
    );
    ensure!(
        !cx.has(C::BindlessTextureNV) || cx.handle_bytes.is_some(),
        "with the BindlessTextureNV capability, OpSamplerImageAddressingModeNV must follow OpMemoryModel"
    );
    Ok(())
}

pub(super) fn sampler_addressing(inst: Inst) -> Check {
    ensure!(
        matches!(inst.word(0), 32 | 64),
        "a sampler or image handle has 32 or 64 bits, not {}",
        inst.word(0)
    );
    Ok(())
}
