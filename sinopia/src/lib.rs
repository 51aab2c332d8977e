//! A shader compiler from WGSL, or from its own IR, to SPIR-V for Vulkan.
//!
//! ```
//! # #[cfg(feature = "wgsl")] {
//! let source = "
//!     @group(0) @binding(0) var<storage, read_write> data: array<f32>;
//!
//!     @compute @workgroup_size(64)
//!     fn double(@builtin(global_invocation_id) id: vec3u) {
//!         data[id.x] *= 2.0;
//!     }";
//! let output = sinopia::compile_wgsl(source, &sinopia::Options::default())?;
//! assert_eq!(output.words[0], 0x0723_0203);
//! # }
//! # Ok::<(), sinopia::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | compile WGSL once | [`compile_wgsl`] |
//! | compile one module for many entry points or override values | [`Shader`] |
//! | compile IR that you have built | [`generate`] |
//! | learn what a pipeline must provide | [`Shader::reflect`] |
//! | ask whether a module suits a device | [`can_generate`] |
//!
//! Each phase is a crate of its own, re-exported here under a short name.

#![forbid(unsafe_code)]

mod can_generate;
mod error;
pub mod limits;
pub mod reflect;
mod shader;
#[cfg(feature = "wgsl")]
mod source;

pub use sinopia_ir_core as ir;
pub use sinopia_ir_validate as ir_validate;
pub use sinopia_layout as layout;
pub use sinopia_spirv_print as print;
pub use sinopia_spirv_raise as raise;
pub use sinopia_spirv_raise::{Features, Options, Safety, ShaderFeatures, Target, Workarounds};
#[cfg(feature = "val")]
pub use sinopia_spirv_val as val;
#[cfg(feature = "wgsl")]
pub use sinopia_wgsl_front as wgsl;

pub use self::can_generate::{DepthRangeFault, Refusal, can_generate};
pub use self::error::Error;
pub use self::shader::{Raised, Shader, generate};
#[cfg(feature = "wgsl")]
pub use self::source::{Output, compile_wgsl};
