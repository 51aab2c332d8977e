//! What several passes share.

pub(crate) mod builtin_inputs;
pub(crate) mod dialect;
pub(crate) mod free_bindings;
pub(crate) mod textures;
pub(crate) mod values;
