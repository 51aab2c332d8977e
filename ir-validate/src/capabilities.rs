//! What a module may hold beyond strict core IR.

bitflags::bitflags! {
    /// Each bit lets through one thing that strict validation refuses. Combine them in constants
    /// with [`Capabilities::union`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Capabilities: u32 {
        /// Overrides, and the deferred constants and lengths that depend on them.
        const ALLOW_OVERRIDES = 1 << 0;
        /// `Op::Spirv` and `Op::Glsl`, with their immediate operands. Only that their operands
        /// exist and dominate them is checked.
        const ALLOW_SPIRV_INSTRUCTIONS = 1 << 1;
        /// SPIR-V image types.
        const ALLOW_IMAGE_TYPES = 1 << 2;
        /// Variables in the `input` and `output` address spaces, which take the place of the
        /// parameters and results of entry points.
        const ALLOW_IO_VARIABLES = 1 << 3;
        /// Arrays and structs marked `explicit_layout`, and structs marked `block`.
        const ALLOW_EXPLICIT_LAYOUT = 1 << 4;
        /// `@input_attachment_index` on a handle of any type, as it is once input attachments have
        /// become images.
        const ALLOW_ANY_INPUT_ATTACHMENT_INDEX_TYPE = 1 << 5;
        /// A zero initializer on a workgroup variable.
        const ALLOW_WORKGROUP_INITIALIZERS = 1 << 6;
        /// Several resources of one entry point at one binding, such as a texture and its static
        /// sampler.
        const ALLOW_DUPLICATE_BINDINGS = 1 << 7;
    }
}

impl Capabilities {
    pub(crate) fn require(self, needed: Self) -> crate::Verdict {
        crate::ensure(self.contains(needed), || crate::ErrorKind::MissingCapability(needed))
    }
}

impl std::fmt::Display for Capabilities {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        bitflags::parser::to_writer(self, f)
    }
}
