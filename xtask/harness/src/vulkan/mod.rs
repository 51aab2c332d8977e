//! Runs SPIR-V on a Vulkan device.
//!
//! Make [`Buffer`]s and [`Texture`]s, bind them to a [`Dispatch`] or a [`Draw`], run it, and read
//! them back. Every call waits for the device, and images stay in the general layout, so the
//! results of one run can be bound to the next.
//!
//! ```no_run
//! use sinopia_harness::vulkan::{Device, Shader};
//!
//! # let words = Vec::new();
//! let device = Device::get()?;
//! let numbers = device.buffer(&[1u32, 2, 3, 4]);
//! device.dispatch(Shader::new(&words, "main"), [4, 1, 1]).bind(0, 0, numbers.storage()).run()?;
//! assert_eq!(numbers.read::<u32>(), [2, 4, 6, 8]);
//! # anyhow::Ok(())
//! ```
//!
//! The device does nothing to hide a compiler's mistakes: robust access is off, each buffer lies
//! between guard bytes that are checked after a run, and workgroup memory starts dirty. Drivers may
//! crash on an invalid module, so validate first.
#![allow(unsafe_code)]

mod bindings;
mod buffer;
mod device;
mod dirty;
mod dispatch;
mod draw;
mod driver;
mod features;
mod sampler;
mod shader;
#[cfg(test)]
mod tests;
mod texture;

pub use ash::vk;

pub use self::bindings::Resource;
pub use self::buffer::Buffer;
pub use self::device::Device;
pub use self::dispatch::{Dispatch, Prepared};
pub use self::draw::{Draw, VertexBuffer};
pub(crate) use self::driver::probe;
pub use self::features::Features;
pub use self::sampler::Sampler;
pub use self::shader::Shader;
pub use self::texture::{Texture, TextureShape};
