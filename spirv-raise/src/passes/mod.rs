//! The passes. Each module has one [`Pass`](crate::Pass), named `PASS`.

pub mod atomic_store_as_exchange;
pub mod bgra_storage;
pub mod builtin_polyfills;
pub mod conversions;
pub mod demote_to_helper;
pub mod depth_clamping;
pub mod expand_splats;
pub mod external_textures;
pub mod float_sign;
pub mod lower_builtins;
pub mod lower_textures;
pub mod matrix_arithmetic;
pub mod memory_model;
pub mod norm_packing;
pub mod scalar_min_max_clamp;
pub mod shader_io;
pub mod subgroup_lanes;
pub mod subgroup_matrix_bounds;
pub mod texture_clamping;
