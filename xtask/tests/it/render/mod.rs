//! Vertex and fragment shaders. Expected values come from the WGSL specification.

mod discard;
mod fragment;
mod interpolation;
mod pipeline;
mod vertex;

use sinopia::Options;
use sinopia_harness::vulkan::vk::Format;
use sinopia_harness::vulkan::{Device, Draw, Shader, Texture, TextureShape};
use xtask::testing::compile;

/// A vertex shader whose one triangle covers the target, at a depth of 0.5.
pub const COVER: &str = "
    @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[i % 3], 0.5, 1);
    }";

/// A module with the entry points `vs` and `fs`.
pub struct Program(Vec<u32>);

impl Program {
    #[track_caller]
    pub fn new(wgsl: &str) -> Self {
        Self::with(wgsl, &Options::default())
    }

    #[track_caller]
    pub fn with(wgsl: &str, options: &Options) -> Self {
        Self(compile(wgsl, options))
    }

    /// A fragment shader, with [`COVER`].
    #[track_caller]
    pub fn covering(fragment: &str) -> Self {
        Self::new(&format!("{fragment}{COVER}"))
    }

    pub fn draw(&self, device: &'static Device) -> Draw<'_> {
        device.draw(Shader::new(&self.0, "vs"), Shader::new(&self.0, "fs"))
    }
}

/// A target of `vec4f`s, all zero.
pub fn canvas(device: &'static Device, width: u32, height: u32) -> Texture {
    device.texture(TextureShape::d2(Format::R32G32B32A32_SFLOAT, width, height))
}

/// A target of `f32`s, all zero.
fn numbers(device: &'static Device, width: u32, height: u32) -> Texture {
    device.texture(TextureShape::d2(Format::R32_SFLOAT, width, height))
}

/// Allows for what interpolation and filtering may lose.
#[track_caller]
pub fn assert_near(actual: &[f32], expected: &[f32]) {
    let is_near = |(actual, expected): (&f32, &f32)| (actual - expected).abs() < 2e-3;
    let agree = actual.len() == expected.len() && actual.iter().zip(expected).all(is_near);
    assert!(agree, "found {actual:?}\nexpected {expected:?}");
}
