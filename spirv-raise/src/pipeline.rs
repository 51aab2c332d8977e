//! The passes, in order.

use sinopia_ir_core::Module;

use crate::passes::*;
use crate::{Options, Pass, RaiseError};

/// Makes the list, and a function that runs it with direct calls, which small shaders notice.
macro_rules! pipeline {
    ($($pass:expr,)*) => {
        /// Every pass, in the order in which [`raise`] runs those that are enabled.
        pub const PIPELINE: &[Pass] = &[$($pass),*];

        /// Takes valid core IR to the SPIR-V dialect.
        pub fn raise(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
            $($pass.apply_if_enabled(module, options)?;)*
            Ok(())
        }
    };
}

pipeline! {
    // What the pipeline asks for: entry point, overrides, bindings. Overrides come after the entry
    // point, since only those that it uses need values.
    select_entry_point::PASS,
    overrides::substitute::PASS,
    overrides::specialize::PASS,
    drop_mentions::PASS,
    remap_bindings::PASS,
    // Resources that expand. They come after remapping, since their options name final bindings.
    external_textures::PASS,
    bgra_storage::PASS,
    depth_clamping::PASS,
    // Optimisation comes before the safety passes, which need values to reason about ranges.
    // Merging returns adds variables for it to promote.
    merge_returns::PASS,
    optimize::PASS,
    // Safety. What later passes add is safe as it is built. A write is masked for `discard` before
    // other passes split it into several.
    safety::PASS,
    demote_to_helper::PASS,
    texture_clamping::PASS,
    subgroup_lanes::PASS,
    // Polyfills that stay in core IR. They come before the memory passes, which see their loads.
    norm_packing::PASS,
    float_sign::PASS,
    builtin_polyfills::PASS,
    // Memory: every pointer is traced to its variable, and buffers get their final types.
    // Decomposing needs that done, and zeroing needs the types that it gives untyped buffers.
    preserve_padding::PASS,
    direct_variable_access::PASS,
    matrices_by_pointer::PASS,
    decompose_buffers::PASS,
    zero_workgroup::PASS,
    // Only now is the array behind a view the real one.
    subgroup_matrix_bounds::PASS,
    // The interface. Workgroup zeroing may have added a parameter by now.
    shader_io::PASS,
    // The last resource has been added.
    check_slots::PASS,
    // Control flow. The regions that the first makes are `switch`es too.
    switch_as_if::PASS,
    relay_continues::PASS,
    remove_unreachable::PASS,
    // Accesses and blocks. The four after the first rely on each access starting at its variable,
    // and copies between layouts index values dynamically.
    combine_access::PASS,
    wrap_buffers::PASS,
    wrap_matrix_addresses::PASS,
    lower_array_length::PASS,
    explicit_layout::PASS,
    spill_indexed_values::PASS,
    // The last moment at which it is known which instructions have effects.
    dead_code::PASS,
    // Lowering. Any pass above may use builtins, mixed operands and matrix arithmetic.
    // Each of these may also use what those after it lower.
    memory_model::PASS,
    lower_textures::PASS,
    multisampled_colors::PASS,
    matrix_arithmetic::PASS,
    conversions::PASS,
    expand_splats::PASS,
    scalar_min_max_clamp::PASS,
    atomic_store_as_exchange::PASS,
    lower_builtins::PASS,
}

/// Runs those of `passes` that `options` enable. To run a pass of your own among ours, put it in a
/// copy of [`PIPELINE`].
pub fn run_passes(
    module: &mut Module,
    options: &Options,
    passes: &[Pass],
) -> Result<(), RaiseError> {
    passes.iter().try_for_each(|pass| pass.apply_if_enabled(module, options))
}
