//! Size, alignment, offset and stride of shader types under WGSL, std140, std430 and scalar rules.
//!
//! The crate has no type system of its own. Walk your types from the leaves up, and ask [`Rules`]
//! for the layout of each.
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

#![no_std]
#![forbid(unsafe_code)]

mod error;
mod rules;
mod structure;

pub use error::LayoutError;
pub use rules::{ArrayLayout, Layout, Rules};
pub use structure::{MemberLayout, Placement, StructLayouter};
