//! The limits of this crate. Sizes and offsets also fit in 32 bits.

/// How deep arrays nest in one type of a schema. Structs nest to any depth.
pub const MAX_ARRAY_DEPTH: usize = 255;
