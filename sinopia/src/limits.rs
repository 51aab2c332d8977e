//! The limits of generating SPIR-V, beyond those of the passes and the printer.

/// The most globals that the chosen entry points use, counted once for each that does. SPIR-V's
/// interfaces and reflection list every one, so a small module could ask for gigabytes.
pub const MAX_GLOBAL_USES: usize = 1 << 20;
