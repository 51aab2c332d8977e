//! External textures, with parameters written at the offsets that `docs/passes.md` gives.

use sinopia::Options;
use sinopia::ir::BindingPoint;
use sinopia::raise::{Bindings, ExternalTexture};
use sinopia_harness::or_skip;
use sinopia_harness::vulkan::vk::{Filter, Format, SamplerAddressMode};
use sinopia_harness::vulkan::{Device, Shader, Texture, TextureShape};
use xtask::testing::compile;

use crate::render::assert_near;

/// The uniform buffer.
struct Parameters([u32; 72]);

impl Parameters {
    /// For a frame of 4 by 2 texels that is shown whole, with a second plane of 2 by 1.
    fn whole_frame(planes: u32) -> Self {
        let identity = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0];
        let parameters = Self([0; 72]).floats(160, &identity).floats(192, &identity);
        let parameters = parameters
            .floats(224, &[0.125, 0.25, 0.875, 0.75])
            .floats(240, &[0.25, 0.5, 0.75, 0.5]);
        parameters.words(256, &[4, 2]).floats(264, &[0.5, 0.5]).words(272, &[planes])
    }

    fn words(mut self, offset: usize, words: &[u32]) -> Self {
        self.0[offset / 4..][..words.len()].copy_from_slice(words);
        self
    }

    fn floats(self, offset: usize, floats: &[f32]) -> Self {
        self.words(offset, &floats.iter().map(|float| float.to_bits()).collect::<Vec<_>>())
    }
}

/// What a shader saw of the texture.
struct Seen {
    size: [f32; 2],
    /// At (1, 0), (2, 1), and far outside.
    loaded: [[f32; 4]; 3],
    /// At the centre of the frame's second eighth, and far outside.
    sampled: [[f32; 4]; 2],
}

fn look(device: &'static Device, planes: [&Texture; 2], parameters: &Parameters) -> Seen {
    let at = BindingPoint::new;
    let external_textures =
        vec![ExternalTexture { texture: at(0, 0), plane1: at(1, 7), parameters: at(1, 2) }];
    let words = compile(
        "@group(0) @binding(0) var video: texture_external;
        @group(0) @binding(1) var linear: sampler;
        @group(0) @binding(2) var<storage, read_write> seen: array<vec4f, 6>;

        fn sampled(t: texture_external, at: vec2f) -> vec4f {
            return textureSampleBaseClampToEdge(t, linear, at);
        }

        @compute @workgroup_size(1) fn main() {
            seen = array(
                vec4f(textureDimensions(video).xyxy),
                textureLoad(video, vec2i(1, 0)),
                textureLoad(video, vec2u(2, 1)),
                textureLoad(video, vec2i(100, -100)),
                sampled(video, vec2f(0.375, 0.25)),
                sampled(video, vec2f(9, 9)),
            );
        }",
        &Options {
            bindings: Bindings { external_textures, ..Bindings::default() },
            ..Options::default()
        },
    );
    let sampler = device.sampler(Filter::LINEAR, SamplerAddressMode::REPEAT);
    let (parameters, seen) = (device.buffer(&parameters.0), device.buffer(&[[0f32; 4]; 6]));
    device
        .dispatch(Shader::new(&words, "main"), [1; 3])
        .bind(0, 0, planes[0].sampled())
        .bind(0, 1, sampler.resource())
        .bind(0, 2, seen.storage())
        .bind(1, 7, planes[1].sampled())
        .bind(1, 2, parameters.uniform())
        .run()
        .unwrap();
    let seen = seen.read::<[f32; 4]>();
    Seen {
        size: [seen[0][0], seen[0][1]],
        loaded: [seen[1], seen[2], seen[3]],
        sampled: [seen[4], seen[5]],
    }
}

fn color(x: u32, y: u32) -> [f32; 4] {
    [0.02 + x as f32 / 4.0, 0.1 + y as f32 / 2.0, -0.3, 0.5]
}

fn rgba_frame(device: &'static Device) -> Texture {
    let shape = TextureShape::d2(Format::R32G32B32A32_SFLOAT, 4, 2);
    device
        .texture_with(shape, &shape.texels().map(|(.., [x, y, _])| color(x, y)).collect::<Vec<_>>())
}

#[test]
fn two_planes_are_luma_and_chroma() {
    // BT.709 at full range, with chroma centred on 0.5.
    const TO_RGB: [[f32; 4]; 3] =
        [[1.0, 0.0, 1.5748, -0.7874], [1.0, -0.1873, -0.4681, 0.3277], [1.0, 1.8556, 0.0, -0.9278]];
    let rgb = |y: f32, [u, v]: [f32; 2]| {
        let (u, v) = (u - 0.5, v - 0.5);
        [y + 1.5748 * v, y - 0.1873 * u - 0.4681 * v, y + 1.8556 * u, 1.0]
    };
    let device = or_skip!(Device::get());
    let (left, right) = ([0.4f32, 0.6], [0.8, 0.2]);
    let luma = [0.1f32, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8];
    let luma = device.texture_with(TextureShape::d2(Format::R32_SFLOAT, 4, 2), &luma);
    let chroma = device.texture_with(TextureShape::d2(Format::R32G32_SFLOAT, 2, 1), &[left, right]);
    let seen = look(
        device,
        [&luma, &chroma],
        &Parameters::whole_frame(2).floats(0, TO_RGB.as_flattened()),
    );
    assert_eq!(seen.size, [4.0, 2.0]);
    assert_near(
        seen.loaded.as_flattened(),
        [rgb(0.2, left), rgb(0.7, right), rgb(0.8, right)].as_flattened(),
    );
    // The first is a quarter of the way from one texel of chroma to the next.
    assert_near(
        seen.sampled.as_flattened(),
        [rgb(0.2, [0.5, 0.5]), rgb(0.8, right)].as_flattened(),
    );
}

#[test]
fn transforms_crop_and_mirror_the_frame() {
    let device = or_skip!(Device::get());
    let frame = rgba_frame(device);
    // Columns 2, 1 and 0, in that order.
    let parameters = Parameters::whole_frame(1)
        .floats(160, &[-0.75, 0.0, 0.75])
        .floats(192, &[-1.0, 0.0, 2.0])
        .floats(224, &[0.125, 0.25, 0.625, 0.75])
        .words(256, &[3, 2]);
    let seen = look(device, [&frame, &frame], &parameters);
    assert_eq!(seen.size, [3.0, 2.0]);
    assert_eq!(seen.loaded, [color(1, 0), color(0, 1), color(0, 1)]);
    let between = [0.02 + 1.375 / 4.0, 0.1, -0.3, 0.5];
    assert_near(seen.sampled.as_flattened(), [between, color(0, 1)].as_flattened());
}

#[test]
fn colours_are_decoded_mapped_and_encoded() {
    let device = or_skip!(Device::get());
    let frame = rgba_frame(device);
    // From sRGB, through a gamut that mixes red into green, to a pure gamma of 2.
    let parameters = Parameters::whole_frame(1)
        .floats(48, &[1.0, 0.5, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0])
        .floats(96, &[1.0 / 1.055, 0.055 / 1.055, 2.4, 0.0, 1.0 / 12.92, 0.0, 0.2])
        .floats(128, &[1.0, 0.0, 0.5, 0.125, 0.0, 0.0, 0.0])
        .words(276, &[1]);
    let converted = |[r, g, b, a]: [f32; 4]| {
        let decode = |v: f32| if v < 0.2 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) };
        let [r, g, b] = [r, g, b].map(|v| decode(v.abs()).copysign(v));
        let [r, g, b] = [r, (r + g) / 2.0, b].map(|v| (v.abs().sqrt() + 0.125).copysign(v));
        [r, g, b, a]
    };
    let seen = look(device, [&frame, &frame], &parameters);
    assert_near(
        seen.loaded.as_flattened(),
        [color(1, 0), color(2, 1), color(3, 1)].map(converted).as_flattened(),
    );
    assert_near(
        seen.sampled.as_flattened(),
        [color(1, 0), color(3, 1)].map(converted).as_flattened(),
    );
}
