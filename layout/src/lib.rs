//! Size, alignment, offset and stride of shader types under WGSL, std140, std430 and scalar rules.
//!
//! Walk your own types from the leaves up, and ask [`Rules`] for the layout of each.
//!
//! ```
//! use sinopia_layout::{Placement, Rules};
//!
//! let rules = Rules::Wgsl;
//! let mut light = rules.structure();
//! light.add(rules.scalar(4), Placement::default())?;
//! let position = light.add(rules.vector(4, 3), Placement::default())?;
//! assert_eq!(position.offset, 16);
//! assert_eq!(light.finish()?.size, 32);
//! # Ok::<(), sinopia_layout::LayoutError>(())
//! ```
//!
//! That needs no allocator. The default feature `schema` does, and adds [`Schema`]: whole types
//! that can be checked against any rules, drawn, and written as Rust structs. The feature `serde`
//! makes them serializable.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "schema")]
extern crate alloc;

mod error;
pub mod limits;
mod rules;
#[cfg(feature = "schema")]
mod schema;
mod structure;

pub use error::LayoutError;
pub use rules::{ArrayLayout, Layout, Rules};
#[cfg(feature = "schema")]
pub use schema::{
    Fault, Field, Kind, Member, Scalar, Schema, SchemaError, Struct, Type, Violation,
};
pub use structure::{MemberLayout, Placement, StructLayouter};
