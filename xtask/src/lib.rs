//! The tasks behind `cargo xtask`, one module each, with an `Args` and a `run`.
//!
//! What tests share with the tasks (the Vulkan runner, the Khronos tools, the corpus) is in
//! [`sinopia_harness`], which does not depend on the compiler.

pub mod bench;
pub mod cargo;
pub mod codegen;
pub mod conformance;
pub mod diff_tint;
pub mod diff_val;
pub mod examples;
pub mod fuzz;
pub mod package;
pub mod random;
pub mod snapshots;
pub mod test;
pub mod testing;

pub use sinopia_harness::{corpus, khronos, repository_root, tools};

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/validator.md")]
#[doc = include_str!("../../docs/wgsl.md")]
mod manual {}
