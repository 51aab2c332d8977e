//! The limits of the interpreter.

/// The steps after which a dispatch stops, unless it is
/// [told otherwise](crate::Dispatch::max_steps). An instruction is one step, and so is each element
/// that it loads or stores.
pub const DEFAULT_MAX_STEPS: u64 = 1_000_000_000;

/// The most bytes for the variables and values of one workgroup, and all that has been printed.
pub const MAX_MEMORY: u64 = 512 << 20;

/// The most invocations in a workgroup.
pub const MAX_INVOCATIONS: u64 = 1 << 16;
