//! The limits of the IR.

/// How deep arrays, structs and pointers may nest. It is SPIR-V's limit for structs, and what makes
/// recursion over a type or a constant safe.
pub const MAX_TYPE_DEPTH: u16 = 255;

/// The most types, constants, globals, overrides or functions in one module.
pub const MAX_ITEMS: usize = crate::id::MAX_ITEMS;

/// The longest IR text.
pub const MAX_TEXT_BYTES: usize = 32 << 20;

/// The most words, labels, numbers and marks in IR text: too few for [`MAX_ITEMS`] of anything.
pub const MAX_TEXT_TOKENS: usize = 1 << 22;

/// Nothing more is evaluated in a module with this many constants. One product of matrices can
/// make 21, so a short text could otherwise reach [`MAX_ITEMS`].
pub const MAX_CONSTANTS: usize = 2_500_000;

/// The longest constant that an insertion is evaluated on, since it copies every element.
pub const MAX_FOLDED_ELEMENTS: u32 = 64;

/// The most clip distances that a vertex shader can write.
pub const MAX_CLIP_DISTANCES: u32 = 8;

/// The most inputs and outputs of all of a module's entry points, which may share one struct.
pub const MAX_MODULE_STAGE_VALUES: usize = 1 << 18;
