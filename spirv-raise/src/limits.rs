//! The limits of raising.

/// The most instructions that one pass adds by specialising functions on their pointer arguments,
/// or by taking values apart to store, load or zero them.
pub const MAX_GROWTH: usize = 1_000_000;
