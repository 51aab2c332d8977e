//! The passes, in order.

use sinopia_ir_core::Module;

use crate::{Options, Pass, RaiseError};

/// Every pass, in the order in which [`raise`] runs those that are enabled.
pub const PIPELINE: &[Pass] = &[
    // What the pipeline asks for: entry point, overrides, bindings.

    // Resources that expand. They come after remapping, since their options name final bindings.

    // Optimisation comes before the safety passes, which need values to reason about ranges.

    // Safety.

    // Polyfills that stay in core IR. They come before the memory passes, which see their loads.

    // Memory: every pointer is traced to its variable, and buffers get their final types.

    // The interface. Workgroup zeroing may have added a parameter by now.

    // Control flow.

    // Lowering. Any pass above may use builtins, mixed operands and matrix arithmetic.
];

/// Takes valid core IR to the SPIR-V dialect.
pub fn raise(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
    run_passes(module, options, PIPELINE)
}

/// Runs those of `passes` that `options` enable. To run a pass of your own among ours, put it in a
/// copy of [`PIPELINE`].
pub fn run_passes(
    module: &mut Module,
    options: &Options,
    passes: &[Pass],
) -> Result<(), RaiseError> {
    passes
        .iter()
        .filter(|pass| (pass.enabled)(options))
        .try_for_each(|pass| pass.apply(module, options))
}
