//! End-to-end tests: the whole compiler, and its output on a Vulkan device.

mod accepted_ir;
mod layouts;
mod limits;
mod manual;
mod pass_table;
mod reflection;
mod render;
mod shaders;
mod specialization;
mod subgroups;
mod textures;
mod wider_ir;
