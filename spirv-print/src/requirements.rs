//! The capabilities and extensions that a module needs.

use rspirv::spirv::Capability;
use smallvec::SmallVec;

/// The capabilities and extensions that a module declares.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirements {
    capabilities: SmallVec<[Capability; 8]>,
    extensions: Vec<&'static str>,
}

/// A SPIR-V extension, and the minor version of SPIR-V that made it core.
#[derive(Clone, Copy)]
pub(crate) struct Extension(&'static str, Option<u8>);

pub(crate) const NON_SEMANTIC_INFO: Extension = Extension("SPV_KHR_non_semantic_info", Some(6));
pub(crate) const TERMINATE_INVOCATION: Extension =
    Extension("SPV_KHR_terminate_invocation", Some(6));
pub(crate) const MAXIMAL_RECONVERGENCE: Extension =
    Extension("SPV_KHR_maximal_reconvergence", None);

/// The extension that brings each capability that SPIR-V 1.3 lacks.
fn extension_of(capability: Capability) -> Option<Extension> {
    use Capability::*;
    let (name, core_since) = match capability {
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => {
            ("SPV_KHR_8bit_storage", Some(5))
        }
        VulkanMemoryModel | VulkanMemoryModelDeviceScope => {
            ("SPV_KHR_vulkan_memory_model", Some(5))
        }
        PhysicalStorageBufferAddresses => ("SPV_KHR_physical_storage_buffer", Some(5)),
        ShaderNonUniform
        | RuntimeDescriptorArray
        | InputAttachmentArrayDynamicIndexing
        | StorageTexelBufferArrayDynamicIndexing
        | UniformBufferArrayNonUniformIndexing
        | SampledImageArrayNonUniformIndexing
        | StorageBufferArrayNonUniformIndexing
        | StorageImageArrayNonUniformIndexing
        | InputAttachmentArrayNonUniformIndexing
        | StorageTexelBufferArrayNonUniformIndexing => ("SPV_EXT_descriptor_indexing", Some(5)),
        DemoteToHelperInvocation => ("SPV_EXT_demote_to_helper_invocation", Some(6)),
        DotProduct | DotProductInput4x8BitPacked => ("SPV_KHR_integer_dot_product", Some(6)),
        CooperativeMatrixKHR => ("SPV_KHR_cooperative_matrix", None),
        FragmentBarycentricKHR => ("SPV_KHR_fragment_shader_barycentric", None),
        FragmentShaderPixelInterlockEXT
        | FragmentShaderSampleInterlockEXT
        | FragmentShaderShadingRateInterlockEXT => ("SPV_EXT_fragment_shader_interlock", None),
        AtomicFloat16AddEXT => ("SPV_EXT_shader_atomic_float16_add", None),
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => ("SPV_EXT_shader_atomic_float_add", None),
        AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
            ("SPV_EXT_shader_atomic_float_min_max", None)
        }
        _ => return None,
    };
    Some(Extension(name, core_since))
}

impl Requirements {
    /// The capabilities, in the order in which they are declared.
    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    /// The names of the SPIR-V extensions.
    pub fn extensions(&self) -> &[&'static str] {
        &self.extensions
    }

    /// What every module needs.
    pub(crate) fn of_any_shader() -> Self {
        let capabilities = SmallVec::from_buf_and_len([Capability::Shader; 8], 1);
        Self { capabilities, extensions: Vec::new() }
    }

    pub(crate) fn add_capability(&mut self, capability: Capability, version: (u8, u8)) {
        if self.capabilities.contains(&capability) {
            return;
        }
        self.capabilities.push(capability);
        if let Some(extension) = extension_of(capability) {
            self.add_extension(extension, version);
        }
        if capability == Capability::AtomicFloat16AddEXT {
            // Its own extension only adds a type to an instruction from this one.
            self.add_extension(Extension("SPV_EXT_shader_atomic_float_add", None), version);
        }
    }

    pub(crate) fn add_extension(
        &mut self,
        Extension(name, core_since): Extension,
        version: (u8, u8),
    ) {
        if core_since.is_none_or(|minor| version < (1, minor)) && !self.extensions.contains(&name) {
            self.extensions.push(name);
        }
    }
}
