//! Moves resources to the slots that the pipeline's layout has for them.

use rustc_hash::FxHashMap;
use sinopia_ir_validate::Capabilities;

use crate::Pass;

/// Applies [`Bindings::remap`](crate::Bindings::remap).
pub const PASS: Pass = Pass::new("remap_bindings", |module, options| {
    let moves: FxHashMap<_, _> =
        options.bindings.remap.iter().map(|remap| (remap.from, remap.to)).collect();
    for (_, global) in module.globals.iter_mut() {
        global.binding = global.binding.map(|from| moves.get(&from).copied().unwrap_or(from));
    }
    Ok(())
})
.adding(Capabilities::ALLOW_DUPLICATE_BINDINGS)
.when(|options| !options.bindings.remap.is_empty());
