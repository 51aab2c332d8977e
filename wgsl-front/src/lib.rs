//! A WGSL front end for Sinopia's IR.

#![forbid(unsafe_code)]
#![allow(dead_code, unused_imports)]

mod analysis;
mod diagnostic;
mod features;
pub mod limits;
mod syntax;

pub use sinopia_ir_core::{Location, Span};

pub use self::diagnostic::{Diagnostic, Diagnostics, Label, Severity};
pub use self::features::Features;
