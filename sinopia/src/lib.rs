//! A shader compiler from WGSL or its own IR to SPIR-V for Vulkan.

#![forbid(unsafe_code)]
