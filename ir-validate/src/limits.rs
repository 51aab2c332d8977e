//! The limits of validation.

/// The errors reported for one module. Validation stops looking once it has this many.
pub const MAX_ERRORS: usize = 1_000;
