//! End-to-end tests: the whole compiler, and its output on a Vulkan device.

mod shaders;
