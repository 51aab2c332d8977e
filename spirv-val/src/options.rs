//! What a caller can choose.

use crate::{Environment, Limits, limits};

/// The environment to validate for, and the rules to relax.
///
/// ```
/// # use sinopia_spirv_val::{Environment, Options};
/// let mut options = Options::new(Environment::Vulkan1_2);
/// options.scalar_block_layout = true;
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// What will consume the module. The default is SPIR-V 1.6 with no client API.
    pub environment: Environment,
    /// The universal limits.
    pub limits: Limits,
    /// Validation stops after this many errors (50 by default, and at least one).
    pub max_errors: usize,
    /// Lets variables hold, and functions take and return, any logical pointer.
    pub relax_logical_pointer: bool,
    /// Lets `OpStore` write a structure of another type that has the same layout.
    pub relax_struct_store: bool,
    /// `VK_KHR_relaxed_block_layout`, which Vulkan 1.1 and later always have.
    pub relax_block_layout: bool,
    /// Vulkan's `uniformBufferStandardLayout` feature.
    pub uniform_buffer_standard_layout: bool,
    /// Vulkan's `scalarBlockLayout` feature.
    pub scalar_block_layout: bool,
    /// Vulkan's `workgroupMemoryExplicitLayoutScalarBlockLayout` feature.
    pub workgroup_scalar_block_layout: bool,
    /// Leaves offsets and strides unchecked.
    pub skip_block_layout: bool,
    /// Allows `LocalSizeId` before Vulkan 1.3, as the `maintenance4` feature does.
    pub allow_local_size_id: bool,
    /// Allows the `Offset` image operand beyond gathers, as the `maintenance8` feature does.
    pub allow_offset_texture_operand: bool,
    /// Allows bit instructions on any integer width, as the `maintenance9` feature does.
    pub allow_vulkan_32_bit_bitwise: bool,
    /// Allows what HLSL compilers emit before they legalise it. Implies `relax_logical_pointer`.
    pub before_hlsl_legalization: bool,
    /// Also holds vendors' built-ins to Vulkan's rules where the Khronos validator does not.
    pub strict_built_ins: bool,
    /// Buffers and acceleration structures in a descriptor heap.
    pub buffer_descriptor_layout: Option<DescriptorLayout>,
    /// Images and sampled images in a descriptor heap.
    pub image_descriptor_layout: Option<DescriptorLayout>,
    /// Samplers in a descriptor heap.
    pub sampler_descriptor_layout: Option<DescriptorLayout>,
    /// Tensors in a descriptor heap.
    pub tensor_descriptor_layout: Option<DescriptorLayout>,
}

/// How a device stores one kind of descriptor, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescriptorLayout {
    /// The descriptor's size.
    pub size: u32,
    /// Its alignment.
    pub alignment: u32,
}

impl Options {
    /// Every rule of `environment`, with nothing relaxed.
    pub fn new(environment: Environment) -> Self {
        Options {
            environment,
            limits: Limits::default(),
            max_errors: limits::ERRORS,
            relax_logical_pointer: false,
            relax_struct_store: false,
            relax_block_layout: false,
            uniform_buffer_standard_layout: false,
            scalar_block_layout: false,
            workgroup_scalar_block_layout: false,
            skip_block_layout: false,
            allow_local_size_id: false,
            allow_offset_texture_operand: false,
            allow_vulkan_32_bit_bitwise: false,
            before_hlsl_legalization: false,
            strict_built_ins: false,
            buffer_descriptor_layout: None,
            image_descriptor_layout: None,
            sampler_descriptor_layout: None,
            tensor_descriptor_layout: None,
        }
    }

    pub(crate) fn relaxes_pointers(&self) -> bool {
        self.relax_logical_pointer || self.before_hlsl_legalization
    }
}

impl Default for Options {
    fn default() -> Self {
        Options::new(Environment::Spirv1_6)
    }
}
