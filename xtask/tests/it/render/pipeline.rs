//! What the options tell a shader about its pipeline.

use sinopia::Options;
use sinopia::ir::BindingPoint;
use sinopia::raise::{Bindings, ColorInput, DepthRangeOffsets, Remap};
use sinopia_harness::or_skip;
use sinopia_harness::vulkan::vk::{CompareOp, Filter, Format, SamplerAddressMode};
use sinopia_harness::vulkan::{Device, Resource, TextureShape};

use super::{COVER, Program, canvas, numbers};

#[test]
fn depth_is_clamped_to_the_range_in_the_push_constants() {
    let device = or_skip!(Device::get());
    let depth_range_offsets = Some(DepthRangeOffsets { min: 24, max: 16 });
    let options = Options { depth_range_offsets, ..Options::default() };
    let shaders = [
        "@fragment fn fs(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 { return at.x / 4; }",
        "struct Fragment { @builtin(sample_mask) mask: u32, @builtin(frag_depth) depth: f32 }
        var<immediate> own: vec3f;

        @fragment fn fs(@builtin(position) at: vec4f) -> Fragment {
            if at.x > 3 { return Fragment(1, own.x); }
            return Fragment(1, at.x / own.z);
        }",
    ];
    for fragment in shaders {
        let program = Program::with(&format!("{fragment}{COVER}"), &options);
        let depth = device.texture(TextureShape::d2(Format::D32_SFLOAT, 4, 1));
        let draw = program.draw(device).push_constants(0, &[1f32, 0.0, 4.0, 0.0, 0.75, 0.0, 0.25]);
        draw.depth(&depth, CompareOp::ALWAYS).run().unwrap();
        assert_eq!(depth.read::<f32>(), [0.25, 0.375, 0.625, 0.75]);
    }
}

#[test]
fn both_stages_read_push_constants() {
    let device = or_skip!(Device::get());
    let program = Program::new(
        "struct Constants { shift: f32, turn: mat2x2f, tint: vec3f, count: u32 }
        var<immediate> constants: Constants;

        @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            let at = array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[i];
            return vec4f(at.x + constants.shift, at.y, 0, 1);
        }

        @fragment fn fs() -> @location(0) vec4f {
            return vec4f(constants.turn * vec2f(1, 10), constants.tint.z, f32(constants.count));
        }",
    );
    let target = canvas(device, 2, 1);
    let draw =
        program.draw(device).push_constants(0, &[1f32]).push_constants(8, &[1f32, 2.0, 3.0, 4.0]);
    draw.push_constants(32, &[5f32, 6.0, 7.0])
        .push_constants(44, &[8u32])
        .target(&target)
        .run()
        .unwrap();
    assert_eq!(target.read::<[f32; 4]>(), [[0.0; 4], [31.0, 42.0, 7.0, 8.0]]);
}

#[test]
fn resources_are_read_where_they_were_moved() {
    let device = or_skip!(Device::get());
    let point = |(group, binding)| BindingPoint::new(group, binding);
    let moves = [((0, 0), (0, 1)), ((0, 1), (0, 0)), ((7, 100), (1, 4))];
    let remap = moves.map(|(from, to)| Remap { from: point(from), to: point(to) }).into();
    let options =
        Options { bindings: Bindings { remap, ..Bindings::default() }, ..Options::default() };
    let wgsl = "@group(0) @binding(0) var<uniform> first: f32;
        @group(0) @binding(1) var<uniform> second: f32;
        @group(7) @binding(100) var picture: texture_2d<f32>;
        @group(1) @binding(0) var unmoved: sampler;

        @fragment fn fs() -> @location(0) vec4f {
            return vec4f(first, second, textureSample(picture, unmoved, vec2f()).x, 0);
        }";
    let program = Program::with(&format!("{wgsl}{COVER}"), &options);
    let (first, second) = (device.buffer(&[1f32]), device.buffer(&[2f32]));
    let (picture, target) = (numbers(device, 1, 1).cleared([3.0; 4]), canvas(device, 1, 1));
    let sampler = device.sampler(Filter::NEAREST, SamplerAddressMode::REPEAT);
    let draw = program.draw(device).bind(0, 1, first.uniform()).bind(0, 0, second.uniform());
    draw.bind(1, 4, picture.sampled())
        .bind(1, 0, sampler.resource())
        .target(&target)
        .run()
        .unwrap();
    assert_eq!(target.read::<f32>(), [1.0, 2.0, 3.0, 0.0]);
}

#[test]
fn input_attachments_give_the_fragments_own_texel() {
    let device = or_skip!(Device::get());
    let program = Program::covering(
        "enable chromium_internal_input_attachments;
        @group(0) @binding(0) @input_attachment_index(2) var floats: input_attachment<f32>;
        @group(0) @binding(1) @input_attachment_index(0) var integers: input_attachment<i32>;

        @fragment fn fs() -> @location(0) f32 {
            return inputAttachmentLoad(floats).x * f32(inputAttachmentLoad(integers).x);
        }",
    );
    let floats = device.texture_with(TextureShape::d2(Format::R32_SFLOAT, 2, 1), &[0.5f32, 1.5]);
    let integers = device.texture_with(TextureShape::d2(Format::R32_SINT, 2, 1), &[-4i32, 10]);
    let target = numbers(device, 2, 1);
    let draw = program.draw(device).bind(0, 0, Resource::InputAttachment(&floats, 2));
    draw.bind(0, 1, Resource::InputAttachment(&integers, 0)).target(&target).run().unwrap();
    assert_eq!(target.read::<f32>(), [-2.0, 15.0]);
}

#[test]
fn a_fragment_fetches_what_its_targets_hold() {
    let device = or_skip!(Device::get());
    let color_inputs =
        vec![ColorInput { color: 1, binding: BindingPoint::new(1, 3), multisampled: false }];
    let options = Options {
        bindings: Bindings { color_inputs, ..Bindings::default() },
        ..Options::default()
    };
    let wgsl = "enable chromium_experimental_framebuffer_fetch;
        struct Targets { @location(0) value: f32, @location(1) count: vec2u }
        @group(0) @binding(4) var<uniform> step: f32;

        @fragment fn fs(@color(0) value: f32, @color(1) count: vec2u) -> Targets {
            return Targets(value + step, count.yx + 1);
        }";
    let program = Program::with(&format!("{wgsl}{COVER}"), &options);
    let values = device.texture_with(TextureShape::d2(Format::R32_SFLOAT, 2, 1), &[1f32, 2.0]);
    let counts =
        device.texture_with(TextureShape::d2(Format::R32G32_UINT, 2, 1), &[10u32, 20, 30, 40]);
    let step = device.buffer(&[0.5f32]);
    program
        .draw(device)
        .bind(0, 4, step.uniform())
        .bind(0, 5, Resource::InputAttachment(&values, 0))
        .bind(1, 3, Resource::InputAttachment(&counts, 1))
        .target(&values)
        .target(&counts)
        .run()
        .unwrap();
    assert_eq!(values.read::<f32>(), [1.5, 2.5]);
    assert_eq!(counts.read::<u32>(), [21, 11, 41, 31]);
}

#[test]
fn a_multisampled_target_is_fetched_one_sample_at_a_time() {
    let device = or_skip!(Device::get());
    let fill = Program::covering(
        "@fragment fn fs(@builtin(sample_index) i: u32) -> @location(0) f32 { return f32(i); }",
    );
    let color_inputs =
        vec![ColorInput { color: 0, binding: BindingPoint::new(0, 0), multisampled: true }];
    let options = Options {
        bindings: Bindings { color_inputs, ..Bindings::default() },
        ..Options::default()
    };
    let wgsl = "enable chromium_experimental_framebuffer_fetch;
        @fragment fn fs(@color(0) value: f32, @builtin(position) at: vec4f) -> @location(0) f32 {
            return value * value * at.x;
        }";
    let square = Program::with(&format!("{wgsl}{COVER}"), &options);
    let target = device.texture(TextureShape::d2(Format::R32_SFLOAT, 1, 1).samples(4));
    fill.draw(device).target(&target).run().unwrap();
    square
        .draw(device)
        .bind(0, 0, Resource::InputAttachment(&target, 0))
        .target(&target)
        .run()
        .unwrap();
    assert_eq!(target.resolve().read::<f32>(), [(1.0 + 4.0 + 9.0) * 0.5 / 4.0]);
}
