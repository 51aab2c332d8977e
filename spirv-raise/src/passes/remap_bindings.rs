//! Moves resources to the slots that the pipeline's layout has for them.

use sinopia_ir_validate::Capabilities;

use crate::Pass;

/// Applies [`Bindings::remap`](crate::Bindings::remap).
pub const PASS: Pass = Pass::new("remap_bindings", |module, options| {
    let moved = options.bindings.remapping();
    for (_, global) in module.globals.iter_mut() {
        global.binding = global.binding.map(&moved);
    }
    Ok(())
})
.adding(Capabilities::ALLOW_DUPLICATE_BINDINGS)
.when(|options| !options.bindings.remap.is_empty());
