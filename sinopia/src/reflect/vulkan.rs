//! The features and extensions that a module needs, from Vulkan's "Vulkan Environment for SPIR-V".

use sinopia_ir_core::builtin::Uniformity;
use sinopia_ir_core::{
    AddressSpace, Body, Builtin, Inst, Module, Op, OpSet, Scalar, Stage, TypeKind,
};
use sinopia_spirv_print::Requirements;
use sinopia_spirv_print::spirv::Capability;
use sinopia_spirv_raise::{Features, Target};

use super::{EntryPoint, Extent, Resource, Vulkan};
use crate::Options;

/// Where a feature comes from: an extension, and the minor version of Vulkan that includes it.
type Source = Option<(&'static str, u8)>;

const NEVER: u8 = u8::MAX;
const CORE: Source = None;
const FLOAT16_INT8: Source = Some(("VK_KHR_shader_float16_int8", 2));
const STORAGE_8BIT: Source = Some(("VK_KHR_8bit_storage", 2));
const MEMORY_MODEL: Source = Some(("VK_KHR_vulkan_memory_model", 2));
const INDEXING: Source = Some(("VK_EXT_descriptor_indexing", 2));
const INTERLOCK: Source = Some(("VK_EXT_fragment_shader_interlock", NEVER));
const ATOMIC_INT64: Source = Some(("VK_KHR_shader_atomic_int64", 2));
const ATOMIC_FLOAT: Source = Some(("VK_EXT_shader_atomic_float", NEVER));
const ATOMIC_FLOAT2: Source = Some(("VK_EXT_shader_atomic_float2", NEVER));
const ROBUSTNESS2: Source = Some(("VK_EXT_robustness2", NEVER));

/// The feature that a capability needs, unless every device has it, it is for subgroups, or the
/// feature depends on where an atomic is.
#[rustfmt::skip]
fn feature_of(capability: Capability) -> Option<(&'static str, Source)> {
    use Capability::*;
    Some(match capability {
        Geometry => ("geometryShader", CORE),
        ClipDistance => ("shaderClipDistance", CORE),
        SampleRateShading => ("sampleRateShading", CORE),
        ImageCubeArray | SampledCubeArray => ("imageCubeArray", CORE),
        Int8 => ("shaderInt8", FLOAT16_INT8),
        Int16 => ("shaderInt16", CORE),
        Int64 => ("shaderInt64", CORE),
        Float16 => ("shaderFloat16", FLOAT16_INT8),
        Float64 => ("shaderFloat64", CORE),
        StorageBuffer8BitAccess => ("storageBuffer8BitAccess", STORAGE_8BIT),
        UniformAndStorageBuffer8BitAccess => ("uniformAndStorageBuffer8BitAccess", STORAGE_8BIT),
        StoragePushConstant8 => ("storagePushConstant8", STORAGE_8BIT),
        StorageBuffer16BitAccess => ("storageBuffer16BitAccess", CORE),
        UniformAndStorageBuffer16BitAccess => ("uniformAndStorageBuffer16BitAccess", CORE),
        StoragePushConstant16 => ("storagePushConstant16", CORE),
        StorageInputOutput16 => ("storageInputOutput16", CORE),
        UniformBufferArrayDynamicIndexing => ("shaderUniformBufferArrayDynamicIndexing", CORE),
        SampledImageArrayDynamicIndexing => ("shaderSampledImageArrayDynamicIndexing", CORE),
        StorageBufferArrayDynamicIndexing => ("shaderStorageBufferArrayDynamicIndexing", CORE),
        StorageImageArrayDynamicIndexing => ("shaderStorageImageArrayDynamicIndexing", CORE),
        InputAttachmentArrayDynamicIndexing => ("shaderInputAttachmentArrayDynamicIndexing", INDEXING),
        StorageTexelBufferArrayDynamicIndexing => ("shaderStorageTexelBufferArrayDynamicIndexing", INDEXING),
        UniformBufferArrayNonUniformIndexing => ("shaderUniformBufferArrayNonUniformIndexing", INDEXING),
        SampledImageArrayNonUniformIndexing => ("shaderSampledImageArrayNonUniformIndexing", INDEXING),
        StorageBufferArrayNonUniformIndexing => ("shaderStorageBufferArrayNonUniformIndexing", INDEXING),
        StorageImageArrayNonUniformIndexing => ("shaderStorageImageArrayNonUniformIndexing", INDEXING),
        InputAttachmentArrayNonUniformIndexing => ("shaderInputAttachmentArrayNonUniformIndexing", INDEXING),
        StorageTexelBufferArrayNonUniformIndexing => ("shaderStorageTexelBufferArrayNonUniformIndexing", INDEXING),
        RuntimeDescriptorArray => ("runtimeDescriptorArray", INDEXING),
        VulkanMemoryModel => ("vulkanMemoryModel", MEMORY_MODEL),
        VulkanMemoryModelDeviceScope => ("vulkanMemoryModelDeviceScope", MEMORY_MODEL),
        PhysicalStorageBufferAddresses => ("bufferDeviceAddress", Some(("VK_KHR_buffer_device_address", 2))),
        FragmentShaderPixelInterlockEXT => ("fragmentShaderPixelInterlock", INTERLOCK),
        FragmentShaderSampleInterlockEXT => ("fragmentShaderSampleInterlock", INTERLOCK),
        FragmentShaderShadingRateInterlockEXT => ("fragmentShaderShadingRateInterlock", INTERLOCK),
        DemoteToHelperInvocation => ("shaderDemoteToHelperInvocation", Some(("VK_EXT_shader_demote_to_helper_invocation", 3))),
        DotProduct => ("shaderIntegerDotProduct", Some(("VK_KHR_shader_integer_dot_product", 3))),
        FragmentBarycentricKHR => ("fragmentShaderBarycentric", Some(("VK_KHR_fragment_shader_barycentric", NEVER))),
        CooperativeMatrixKHR => ("cooperativeMatrix", Some(("VK_KHR_cooperative_matrix", NEVER))),
        _ => return None,
    })
}

fn subgroup_operation_of(capability: Capability) -> Option<&'static str> {
    use Capability::*;
    Some(match capability {
        GroupNonUniform => "VK_SUBGROUP_FEATURE_BASIC_BIT",
        GroupNonUniformVote => "VK_SUBGROUP_FEATURE_VOTE_BIT",
        GroupNonUniformArithmetic => "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT",
        GroupNonUniformBallot => "VK_SUBGROUP_FEATURE_BALLOT_BIT",
        GroupNonUniformShuffle => "VK_SUBGROUP_FEATURE_SHUFFLE_BIT",
        GroupNonUniformShuffleRelative => "VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT",
        GroupNonUniformQuad => "VK_SUBGROUP_FEATURE_QUAD_BIT",
        _ => return None,
    })
}

/// The feature that an atomic operation needs in a buffer and in workgroup memory.
#[rustfmt::skip]
fn atomic_features(builtin: Builtin, scalar: Scalar) -> Option<([&'static str; 2], Source)> {
    use {Builtin::*, Scalar::*};
    Some(match (scalar, builtin) {
        (I64 | U64, _) => (["shaderBufferInt64Atomics", "shaderSharedInt64Atomics"], ATOMIC_INT64),
        (F32, AtomicAdd) => (["shaderBufferFloat32AtomicAdd", "shaderSharedFloat32AtomicAdd"], ATOMIC_FLOAT),
        (F64, AtomicAdd) => (["shaderBufferFloat64AtomicAdd", "shaderSharedFloat64AtomicAdd"], ATOMIC_FLOAT),
        (F32, AtomicMin | AtomicMax) => (["shaderBufferFloat32AtomicMinMax", "shaderSharedFloat32AtomicMinMax"], ATOMIC_FLOAT2),
        (F64, AtomicMin | AtomicMax) => (["shaderBufferFloat64AtomicMinMax", "shaderSharedFloat64AtomicMinMax"], ATOMIC_FLOAT2),
        (F32, _) => (["shaderBufferFloat32Atomics", "shaderSharedFloat32Atomics"], ATOMIC_FLOAT),
        (F64, _) => (["shaderBufferFloat64Atomics", "shaderSharedFloat64Atomics"], ATOMIC_FLOAT),
        _ => return None,
    })
}

/// The features of the options that leave no capability in the module, and what makes it rely on
/// each.
#[rustfmt::skip]
const PROMISED: [(Features, &[AddressSpace], &str, Source); 5] = {
    use AddressSpace::*;
    [
        (Features::NATIVE_WORKGROUP_ZEROING, &[Workgroup], "shaderZeroInitializeWorkgroupMemory", Some(("VK_KHR_zero_initialize_workgroup_memory", 3))),
        (Features::UNIFORM_STANDARD_LAYOUT, &[Uniform], "uniformBufferStandardLayout", Some(("VK_KHR_uniform_buffer_standard_layout", 2))),
        (Features::SCALAR_BLOCK_LAYOUT, &[Uniform, Storage, Immediate], "scalarBlockLayout", Some(("VK_EXT_scalar_block_layout", 2))),
        (Features::ROBUST_BUFFER_ACCESS, &[Uniform, Storage], "robustBufferAccess2", ROBUSTNESS2),
        (Features::ROBUST_IMAGE_ACCESS, &[Handle], "robustImageAccess2", ROBUSTNESS2),
    ]
};

pub(super) struct Needs(Vulkan);

impl Needs {
    /// What SPIR-V's capabilities do not tell, from a module that is still core IR.
    pub(super) fn of_core(module: &Module, options: &Options, entry_points: &[EntryPoint]) -> Self {
        let minor = match options.target {
            Target::Vulkan1_1 | Target::Vulkan1_1Spirv1_4 => 1,
            Target::Vulkan1_2 => 2,
            Target::Vulkan1_3 => 3,
            Target::Vulkan1_4 => 4,
        };
        let spirv_version = options.target.spirv_version();
        let mut needs = Self(Vulkan { version: (1, minor), spirv_version, ..Vulkan::default() });
        if options.target == Target::Vulkan1_1Spirv1_4 {
            needs.0.extensions.extend(["VK_KHR_spirv_1_4", "VK_KHR_shader_float_controls"]);
        }
        for (promise, spaces, feature, source) in PROMISED {
            let mut used = module.globals.values().map(|global| module.pointer_of(global).space);
            if options.features.contains(promise) && used.any(|space| spaces.contains(&space)) {
                needs.add(feature, source);
            }
        }
        for body in module.functions.values().map(|function| &function.body) {
            body.matching(OpSet::ALL_BUILTINS).for_each(|inst| needs.add_call(module, body, inst));
        }
        entry_points.iter().for_each(|entry_point| needs.add_entry_point(entry_point));
        needs
    }

    fn add(&mut self, feature: &'static str, source: Source) {
        if !self.0.features.contains(&feature) {
            self.0.features.push(feature);
            self.add_extension(source);
        }
    }

    fn add_extension(&mut self, source: Source) {
        let missing = source.filter(|&(_, included)| self.0.version.1 < included);
        self.0.extensions.extend(missing.map(|(extension, _)| extension));
        if source == ATOMIC_FLOAT2 {
            self.add_extension(ATOMIC_FLOAT);
        }
    }

    fn add_call(&mut self, module: &Module, body: &Body, inst: Inst) {
        let (Op::Builtin(builtin), Some(&first)) = (body.op(inst), body.operands(inst).first())
        else {
            return;
        };
        let ty = module.type_of(body, first);
        if builtin.uniformity() == Some(Uniformity::Subgroup)
            && ty.scalar().is_some_and(|scalar| scalar.bits() != 32 && scalar != Scalar::F64)
        {
            self.add(
                "shaderSubgroupExtendedTypes",
                Some(("VK_KHR_shader_subgroup_extended_types", 2)),
            );
        }
        if let Some(pointer) = module.types.as_pointer(ty)
            && let TypeKind::Atomic(inner) = module.types.kind(pointer.pointee)
            && let Some(scalar) = if inner.is_vector() { Some(Scalar::U64) } else { inner.scalar() }
            && let Some((features, source)) = atomic_features(builtin, scalar)
        {
            let is_shared = usize::from(pointer.space == AddressSpace::Workgroup);
            self.add(features[is_shared], source);
            // Zeroing workgroup memory stores to its atomics.
            if let Some((features, source)) =
                atomic_features(Builtin::AtomicStore, scalar).filter(|_| is_shared == 1)
            {
                self.add(features[is_shared], source);
            }
        }
    }

    fn add_entry_point(&mut self, entry_point: &EntryPoint) {
        let writes = entry_point.bindings.iter().any(|binding| match binding.resource {
            Resource::StorageBuffer { access, .. }
            | Resource::StorageTexture { access, .. }
            | Resource::TexelBuffer { access, .. } => access.writes(),
            _ => false,
        });
        match entry_point.stage {
            Stage::Vertex if writes => self.add("vertexPipelineStoresAndAtomics", CORE),
            Stage::Fragment if writes => self.add("fragmentStoresAndAtomics", CORE),
            _ => {}
        }
        if entry_point.outputs.iter().any(|output| output.blend_src.is_some()) {
            self.add("dualSrcBlend", CORE);
        }
        if entry_point.subgroup_size.is_some() {
            self.add("subgroupSizeControl", Some(("VK_EXT_subgroup_size_control", 3)));
        }
        let mut extents = entry_point.workgroup_size.iter().flatten();
        if self.0.spirv_version >= (1, 6)
            && extents.any(|extent| !matches!(extent, Extent::Fixed(_)))
        {
            self.add("maintenance4", CORE);
        }
    }

    pub(super) fn add_printed(&mut self, requirements: &Requirements) {
        for &capability in requirements.capabilities() {
            if let Some((feature, source)) = feature_of(capability) {
                self.add(feature, source);
            }
            self.0.subgroup_operations.extend(subgroup_operation_of(capability));
        }
        for &extension in requirements.extensions() {
            match extension {
                "SPV_EXT_descriptor_indexing" => self.add_extension(INDEXING),
                "SPV_KHR_non_semantic_info" => {
                    self.add_extension(Some(("VK_KHR_shader_non_semantic_info", 3)))
                }
                "SPV_KHR_terminate_invocation" => {
                    self.add(
                        "shaderTerminateInvocation",
                        Some(("VK_KHR_shader_terminate_invocation", 3)),
                    );
                }
                "SPV_KHR_maximal_reconvergence" => {
                    self.add(
                        "shaderMaximalReconvergence",
                        Some(("VK_KHR_shader_maximal_reconvergence", NEVER)),
                    );
                }
                _ => {}
            }
        }
    }

    pub(super) fn finish(self) -> Vulkan {
        let Self(mut vulkan) = self;
        if vulkan.features.contains(&"robustBufferAccess2") {
            vulkan.features.push("robustBufferAccess");
        }
        for list in [&mut vulkan.features, &mut vulkan.extensions, &mut vulkan.subgroup_operations]
        {
            list.sort_unstable();
            list.dedup();
        }
        vulkan
    }
}
