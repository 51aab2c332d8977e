//! The IR as text, for people to read and write. All of a module but its spans survives the trip.
//!
//! ```
//! let module = sinopia_ir_core::text::parse(
//!     "@group(0) @binding(0) var<storage, read_write> $data: array<f32>
//!
//!     @compute @workgroup_size(64)
//!     fn double(@builtin(local_invocation_index) %i: u32) {
//!       %element = access $data, %i
//!       %old = load %element
//!       %new = mul %old, 2.0f
//!       store %element, %new
//!       return
//!     }",
//! )?;
//! assert!(module.to_string().contains("%new: f32 = mul %old, 2.0f"));
//! # Ok::<(), sinopia_ir_core::text::ParseError>(())
//! ```

mod parse;
mod print;
mod words;

pub use self::parse::{ParseError, ParseErrorKind, parse};
pub use self::print::{Listing, Site, print};
