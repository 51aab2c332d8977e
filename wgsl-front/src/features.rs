//! The optional parts of WGSL.

use std::fmt;

bitflags::bitflags! {
    /// A set of WGSL's optional parts: enable-extensions, which a shader turns on with `enable`,
    /// and language features, which need no directive but can be named in `requires`.
    ///
    /// Each flag's name is its WGSL name in capitals.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Features: u64 {
        /// The `f16` type.
        const F16 = 1 << 0;
        /// The `clip_distances` built-in value.
        const CLIP_DISTANCES = 1 << 1;
        /// The `@blend_src` attribute.
        const DUAL_SOURCE_BLENDING = 1 << 2;
        /// Subgroup and quad functions, and the subgroup built-in values.
        const SUBGROUPS = 1 << 3;
        /// The `primitive_index` built-in value.
        const PRIMITIVE_INDEX = 1 << 4;
        /// The `@subgroup_size` attribute. It turns on `subgroups` too.
        const SUBGROUP_SIZE_CONTROL = 1 << 5;
        /// `atomic<vec2u>`, with `atomicStoreMin` and `atomicStoreMax`.
        const ATOMIC_VEC2U_MIN_MAX = 1 << 6;
        /// Skips the uniformity analysis.
        const CHROMIUM_DISABLE_UNIFORMITY_ANALYSIS = 1 << 7;
        /// The `barycentric_coord` built-in value.
        const CHROMIUM_EXPERIMENTAL_BARYCENTRIC_COORD = 1 << 8;
        /// The `@color` attribute, which reads a colour attachment.
        const CHROMIUM_EXPERIMENTAL_FRAMEBUFFER_FETCH = 1 << 9;
        /// The `pixel_local` address space.
        const CHROMIUM_EXPERIMENTAL_PIXEL_LOCAL = 1 << 10;
        /// Subgroup matrix types and functions. It turns on `subgroups` too.
        const CHROMIUM_EXPERIMENTAL_SUBGROUP_MATRIX = 1 << 11;
        /// `input_attachment`, `@input_attachment_index` and `inputAttachmentLoad`.
        const CHROMIUM_INTERNAL_INPUT_ATTACHMENTS = 1 << 12;

        /// Storage textures that can be read, and `textureBarrier`.
        const READONLY_AND_READWRITE_STORAGE_TEXTURES = 1 << 32;
        /// Dot products, packing and unpacking of four 8-bit integers.
        const PACKED_4X8_INTEGER_DOT_PRODUCT = 1 << 33;
        /// Pointer parameters in any address space, and to part of a variable.
        const UNRESTRICTED_POINTER_PARAMETERS = 1 << 34;
        /// `p.member` and `p[index]` on a pointer.
        const POINTER_COMPOSITE_ACCESS = 1 << 35;
        /// Uniform buffers laid out like storage buffers.
        const UNIFORM_BUFFER_STANDARD_LAYOUT = 1 << 36;
        /// The `subgroup_id` and `num_subgroups` built-in values.
        const SUBGROUP_ID = 1 << 37;
        /// Subgroup functions need control flow that is uniform only within the subgroup.
        const SUBGROUP_UNIFORMITY = 1 << 38;
        /// `let` declarations of textures and samplers.
        const TEXTURE_AND_SAMPLER_LET = 1 << 39;
        /// More texel formats, such as `r8unorm` and `rgb10a2unorm`.
        const TEXTURE_FORMATS_TIER1 = 1 << 40;
        /// The `global_invocation_index` and `workgroup_index` built-in values.
        const LINEAR_INDEXING = 1 << 41;
        /// The `immediate` address space.
        const IMMEDIATE_ADDRESS_SPACE = 1 << 42;
        /// `@builtin(frag_depth, less)` and `@builtin(frag_depth, greater)`.
        const FRAGMENT_DEPTH = 1 << 43;
        /// The `buffer` type and the functions that view it.
        const BUFFER_VIEW = 1 << 44;
        /// Assignment to several components of a vector, as in `v.xy = e`.
        const SWIZZLE_ASSIGNMENT = 1 << 45;
        /// The `texel_buffer` type.
        const TEXEL_BUFFERS = 1 << 46;
        /// The `binding_array` type.
        const SIZED_BINDING_ARRAY = 1 << 47;
    }
}

impl Features {
    /// Every enable-extension.
    pub const EXTENSIONS: Self = Self::from_bits_truncate(u32::MAX as u64);

    /// Every language feature.
    pub const LANGUAGE: Self = Self::all().difference(Self::EXTENSIONS);

    /// The feature that WGSL spells `name`, such as `"f16"`.
    pub fn from_wgsl_name(name: &str) -> Option<Self> {
        if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return None;
        }
        let mut flags = <Self as bitflags::Flags>::FLAGS.iter();
        flags.find(|flag| flag.name().eq_ignore_ascii_case(name)).map(|flag| *flag.value())
    }

    /// How WGSL spells each feature in the set.
    pub fn wgsl_names(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase())
    }

    /// This set, with the extensions that enabling it turns on as well.
    pub(crate) fn with_implied(self) -> Self {
        let needs_subgroups =
            Self::SUBGROUP_SIZE_CONTROL | Self::CHROMIUM_EXPERIMENTAL_SUBGROUP_MATRIX;
        if self.intersects(needs_subgroups) { self | Self::SUBGROUPS } else { self }
    }
}

/// The WGSL names, separated by commas.
impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.wgsl_names().collect::<Vec<_>>().join(", "))
    }
}
