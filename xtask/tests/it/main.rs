//! End-to-end tests: the whole compiler, and its output on a Vulkan device.

mod layouts;
mod reflection;
mod shaders;
mod specialization;
mod wider_ir;
