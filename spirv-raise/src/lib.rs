//! Passes that take Sinopia's core IR to its SPIR-V dialect.
//!
//! [`raise`] runs the whole [`PIPELINE`]. Each [`Pass`] in [`passes`] also works alone.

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
