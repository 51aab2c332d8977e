//! Passes that take Sinopia's core IR to its SPIR-V dialect.
//!
//! [`raise`] runs the whole [`PIPELINE`]. Each [`Pass`] in [`passes`] also works alone.
//!
//! ```
//! let mut module = "
//!     @fragment fn main(@location(0) %x: f32) -> @location(0) f32 {
//!       %y = sqrt %x
//!       return %y
//!     }"
//! .parse()?;
//! sinopia_spirv_raise::raise(&mut module, &Default::default())?;
//! assert!(module.to_string().contains("glsl.Sqrt"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod error;
pub mod limits;
mod options;
mod pass;
pub mod passes;
mod pipeline;
mod support;

pub use self::error::{RaiseError, UnknownEntryPoint};
pub use self::options::*;
pub use self::pass::Pass;
pub use self::pipeline::{PIPELINE, raise, run_passes};
pub use self::support::buffer_layout::LayoutCheck;
