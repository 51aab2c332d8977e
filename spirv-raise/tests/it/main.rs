//! Each pass alone: IR text in, snapshot out.

mod harness;

mod arithmetic;
mod builtins;
mod control_flow;
mod discard;
mod interface;
mod memory;
mod optimization;
mod pipeline;
mod resources;
mod safety;
mod textures;
mod workarounds;

/// Every pass under one name, whichever folder it is in.
mod passes {
    pub use sinopia_spirv_raise::passes::overrides::{specialize, substitute};
    pub use sinopia_spirv_raise::passes::safety::{
        bound_loops, clamp_indices, guard_division, mask_shifts, wrap_signed,
    };
    pub use sinopia_spirv_raise::passes::*;
}
