//! The limits of the IR.

/// How deep arrays, structs and pointers may nest. It is SPIR-V's limit for structs, and what makes
/// recursion over a type or a constant safe.
pub const MAX_TYPE_DEPTH: u16 = 255;

/// The most types, constants, globals, overrides or functions in one module.
pub const MAX_ITEMS: usize = crate::id::MAX_ITEMS;
