//! The limits of the IR.

/// How deep arrays, structs and pointers may nest. It is SPIR-V's limit for structs, and what makes
/// recursion over a type or a constant safe.
pub const MAX_TYPE_DEPTH: u16 = 255;

/// The most types, constants, globals, overrides or functions in one module.
pub const MAX_ITEMS: usize = crate::id::MAX_ITEMS;

/// The longest IR text. It is too short to hold more than [`MAX_ITEMS`] of anything.
pub const MAX_TEXT_BYTES: usize = 32 << 20;

/// The longest constant that an insertion is evaluated on, since it copies every element.
pub const MAX_FOLDED_ELEMENTS: u32 = 64;

/// The most clip distances that a vertex shader can write.
pub const MAX_CLIP_DISTANCES: u32 = 8;
