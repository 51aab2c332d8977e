//! What the target can do, and what the caller wants of the output.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sinopia_ir_core::BindingPoint;

/// Everything that steers code generation. The default gives safe code for plain Vulkan 1.1.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The version of Vulkan to generate for.
    pub target: Target,
    /// The one entry point to keep. Without it, all are kept.
    pub entry_point: Option<String>,
    /// A new name for the only entry point.
    pub rename_entry_point: Option<String>,
    /// Values for overrides, by name or by `@id` in decimal. Each is converted to the override's
    /// type.
    pub overrides: BTreeMap<String, f64>,
    /// Keeps the overrides that are given no value here as specialization constants.
    pub specialization_constants: bool,
    /// Where resources are bound.
    pub bindings: Bindings,
    /// Where the push constants hold the viewport's depth range. With it, `frag_depth` is clamped
    /// to that range.
    pub depth_range_offsets: Option<DepthRangeOffsets>,
    /// Optional device features that make the code simpler.
    pub features: Features,
    /// Shader features that the device lacks. A module that needs one is refused.
    pub unsupported: ShaderFeatures,
    /// The safety measures to take.
    pub safety: Safety,
    /// The driver faults to work around.
    pub workarounds: Workarounds,
    /// Negates the `y` of the position that a vertex shader returns.
    pub flip_y: bool,
    /// Makes vertex shaders write a point size of 1, which Vulkan needs to draw points.
    pub point_size: bool,
    /// Promotes variables to values, folds constants, and drops dead and repeated work.
    pub optimize: bool,
    /// Emits names and lines.
    pub debug_info: bool,
    /// Validates the IR before every pass and the SPIR-V at the end. On in debug builds.
    pub validate: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: Target::default(),
            entry_point: None,
            rename_entry_point: None,
            overrides: BTreeMap::new(),
            specialization_constants: false,
            bindings: Bindings::default(),
            depth_range_offsets: None,
            features: Features::empty(),
            unsupported: ShaderFeatures::empty(),
            safety: Safety::all(),
            workarounds: Workarounds::empty(),
            flip_y: false,
            point_size: true,
            optimize: true,
            debug_info: false,
            validate: cfg!(debug_assertions),
        }
    }
}

/// A version of Vulkan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// Vulkan 1.1, with SPIR-V 1.3.
    #[default]
    Vulkan1_1,
    /// Vulkan 1.2, with SPIR-V 1.5.
    Vulkan1_2,
    /// Vulkan 1.3, with SPIR-V 1.6.
    Vulkan1_3,
    /// Vulkan 1.4, with SPIR-V 1.6.
    Vulkan1_4,
    /// Vulkan 1.1 and `VK_KHR_spirv_1_4`, with SPIR-V 1.4.
    Vulkan1_1Spirv1_4,
}

impl Target {
    /// Every target.
    pub const ALL: [Self; 5] = [
        Self::Vulkan1_1,
        Self::Vulkan1_2,
        Self::Vulkan1_3,
        Self::Vulkan1_4,
        Self::Vulkan1_1Spirv1_4,
    ];

    /// The name that `--target-env` takes.
    pub const fn name(self) -> &'static str {
        ["vulkan1.1", "vulkan1.2", "vulkan1.3", "vulkan1.4", "vulkan1.1spv1.4"][self as usize]
    }

    /// The target that `--target-env` calls `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|target| target.name() == name)
    }

    /// The major and minor version of the SPIR-V that is generated.
    pub const fn spirv_version(self) -> (u8, u8) {
        (1, [3, 5, 6, 6, 4][self as usize])
    }
}

/// Where resources are bound.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bindings {
    /// Resources to move. The others stay where the module has them.
    pub remap: Vec<Remap>,
    /// Where the further parts of external textures go. One that is not listed gets the first free
    /// bindings of its group, after all the others.
    pub external_textures: Vec<ExternalTexture>,
    /// Textures and samplers that may share a slot, because the sampler is immutable.
    pub static_samplers: Vec<StaticSampler>,
    /// Where the input attachments for `@color` inputs go. One that is not listed gets the first
    /// free binding of group 0, after all the others.
    pub color_inputs: Vec<ColorInput>,
}

impl Bindings {
    /// A function from each binding of the module to its binding in the output.
    pub(crate) fn remapping(&self) -> impl Fn(BindingPoint) -> BindingPoint {
        let moves: FxHashMap<_, _> = self.remap.iter().map(|it| (it.from, it.to)).collect();
        move |from| moves.get(&from).copied().unwrap_or(from)
    }

    /// Whether the resources at two bindings of the module are a texture and its static sampler.
    pub fn may_share(&self, a: BindingPoint, b: BindingPoint) -> bool {
        self.static_samplers
            .iter()
            .any(|pair| [(a, b), (b, a)].contains(&(pair.texture, pair.sampler)))
    }
}

/// Moves one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remap {
    /// Its binding in the module.
    pub from: BindingPoint,
    /// Its binding in the output.
    pub to: BindingPoint,
}

/// The bindings that an external texture expands to. Its first plane takes the texture's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExternalTexture {
    /// The texture's binding in the module.
    pub texture: BindingPoint,
    /// The binding of its second plane in the output.
    pub plane1: BindingPoint,
    /// The binding of the uniform buffer with its conversion parameters in the output.
    pub parameters: BindingPoint,
}

/// A texture and the immutable sampler that goes with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StaticSampler {
    /// The texture's binding in the module.
    pub texture: BindingPoint,
    /// The sampler's binding in the module.
    pub sampler: BindingPoint,
}

/// The input attachment through which a fragment shader reads a colour attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColorInput {
    /// The number in `@color`, which is also the input attachment's index.
    pub color: u32,
    /// Its binding in the output.
    pub binding: BindingPoint,
    /// Whether the attachment has several samples. The shader then runs once for each.
    pub multisampled: bool,
}

/// The byte offsets in the push constants of two `f32`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DepthRangeOffsets {
    /// That of the least depth.
    pub min: u32,
    /// That of the greatest depth.
    pub max: u32,
}

bitflags::bitflags! {
    /// Optional device features that make the code simpler. The device must have them enabled.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Features: u32 {
        /// `shaderDemoteToHelperInvocation`: `discard` is one instruction.
        const DEMOTE_TO_HELPER = 1 << 0;
        /// `shaderZeroInitializeWorkgroupMemory`: the device zeroes workgroup memory.
        const NATIVE_WORKGROUP_ZEROING = 1 << 1;
        /// `vulkanMemoryModel`. Subgroup matrices switch it on by themselves.
        const VULKAN_MEMORY_MODEL = 1 << 2;
        /// `shaderIntegerDotProduct`: packed dot products are one instruction.
        const INTEGER_DOT_PRODUCT = 1 << 3;
        /// `storageInputOutput16`: `f16` inputs and outputs are not widened.
        const IO_16BIT = 1 << 4;
        /// `uniformBufferStandardLayout`: uniform buffers need not follow std140.
        const UNIFORM_STANDARD_LAYOUT = 1 << 5;
        /// `scalarBlockLayout`: buffers may be laid out by scalar rules.
        const SCALAR_BLOCK_LAYOUT = 1 << 6;
        /// `robustBufferAccess2`: indices into uniform and storage buffers are not clamped.
        const ROBUST_BUFFER_ACCESS = 1 << 7;
        /// `robustImageAccess2`: texel coordinates are not clamped.
        const ROBUST_IMAGE_ACCESS = 1 << 8;
        /// `shaderMaximalReconvergence`: entry points ask for it.
        const MAXIMAL_RECONVERGENCE = 1 << 9;
    }
}

bitflags::bitflags! {
    /// Things that a shader can use and that a device may lack.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ShaderFeatures: u32 {
        /// `f16`
        const FLOAT16 = 1 << 0;
        /// `f64`
        const FLOAT64 = 1 << 1;
        /// 8-bit integers.
        const INT8 = 1 << 2;
        /// 16-bit integers.
        const INT16 = 1 << 3;
        /// 64-bit integers.
        const INT64 = 1 << 4;
        /// Atomics of 64-bit integers.
        const INT64_ATOMICS = 1 << 5;
        /// Atomics of floats.
        const FLOAT_ATOMICS = 1 << 6;
        /// Subgroup and quad operations.
        const SUBGROUPS = 1 << 7;
        /// Subgroup matrices.
        const SUBGROUP_MATRICES = 1 << 8;
        /// Buffer device addresses.
        const DEVICE_ADDRESSES = 1 << 9;
        /// Runtime-sized binding arrays, and non-uniform indices into binding arrays.
        const DESCRIPTOR_INDEXING = 1 << 10;
        /// Fragment shader interlock.
        const INTERLOCK = 1 << 11;
    }
}

bitflags::bitflags! {
    /// The measures that keep an untrusted shader from undefined behaviour.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Safety: u32 {
        /// Clamps indices into arrays, matrices and vectors.
        const INDEX_CLAMPING = 1 << 0;
        /// Clamps texel coordinates, layers, levels and samples.
        const TEXTURE_CLAMPING = 1 << 1;
        /// Makes every loop end, so that a driver cannot assume that it does.
        const LOOP_BOUNDING = 1 << 2;
        /// Zeroes workgroup memory.
        const WORKGROUP_ZEROING = 1 << 3;
        /// Leaves the padding in storage buffers as it is.
        const PADDING_PRESERVATION = 1 << 4;
        /// Does signed arithmetic as unsigned, for drivers that assume it never overflows.
        const SIGNED_WRAPPING = 1 << 5;
        /// Defines integer division and remainder by zero, and of the least number by -1.
        const DIVISION_GUARDS = 1 << 6;
        /// Takes shift counts modulo the width.
        const SHIFT_MASKING = 1 << 7;
        /// Clamps floats that are converted to integers.
        const CONVERSION_CLAMPING = 1 << 8;
    }
}

bitflags::bitflags! {
    /// Ways around faults in some drivers.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Workarounds: u32 {
        /// Writes `switch` as a chain of `if`s.
        const SWITCH_AS_IF = 1 << 0;
        /// Does `min`, `max` and `clamp` one component at a time.
        const SCALAR_MIN_MAX_CLAMP = 1 << 1;
        /// Passes matrices to functions by pointer.
        const MATRICES_BY_POINTER = 1 << 2;
        /// Never passes textures or samplers to functions.
        const NO_HANDLE_PARAMETERS = 1 << 3;
        /// Packs and unpacks 4x8 normalised values with arithmetic.
        const POLYFILL_4X8_NORM = 1 << 4;
        /// Negates floats, and takes their absolute value, through their sign bit.
        const POLYFILL_FLOAT_SIGN = 1 << 5;
        /// Stores to workgroup atomics with an exchange.
        const ATOMIC_STORE_AS_EXCHANGE = 1 << 6;
    }
}
