//! Runs compute shaders in Sinopia's IR on the CPU: a way to test kernels without a GPU, and the
//! oracle that the passes are tested against.
//!
//! ```
//! use sinopia_ir_interp::Dispatch;
//!
//! let module = "
//!     @group(0) @binding(0) var<storage, read_write> $numbers: array<u32>
//!     @compute @workgroup_size(2u, 1u, 1u)
//!     fn square(@builtin(global_invocation_index) %i: u32) {
//!       %p = access $numbers, %i
//!       %x = load %p
//!       %square = mul %x, %x
//!       store %p, %square
//!       return
//!     }"
//! .parse()?;
//! let mut numbers = [1u32, 2, 3, 4];
//! Dispatch::new(&module).workgroups([2, 1, 1]).buffer(0, 0, &mut numbers).run()?;
//! assert_eq!(numbers, [1, 4, 9, 16]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Arithmetic is that of [`sinopia_ir_core::eval`] at run time. Variables start as zero, stores
//! leave padding alone, and an index out of bounds selects the last element, all as in a shader
//! that is compiled with the default options. Workgroups run in order, and so do the invocations of
//! one, each until it reaches a barrier or a subgroup operation.
//!
//! Textures, subgroup matrices and the SPIR-V dialect are [not supported](Error::Unsupported).

#![forbid(unsafe_code)]

mod builtins;
mod data;
mod dispatch;
mod error;
mod instruction;
mod invocation;
pub mod limits;
mod memory;
mod program;
mod subgroup;
mod workgroup;

pub use self::dispatch::{Dispatch, Printed, Report};
pub use self::error::Error;

type Result<T, E = Error> = std::result::Result<T, E>;
