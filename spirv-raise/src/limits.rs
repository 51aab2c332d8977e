//! The limits of raising.

/// The most instructions that one pass adds by specialising functions on their pointer arguments,
/// by taking values apart, by writing out what SPIR-V lacks, or as safety guards.
pub const MAX_GROWTH: usize = 1_000_000;

/// The most branches that a pass makes carry a value to one place, since an `OpPhi` has room for
/// little more. Past it the value goes through a variable.
pub const MAX_JOINED_BRANCHES: usize = 32_000;
