//! What a vertex shader takes and gives.

use sinopia::Options;
use sinopia_harness::or_skip;
use sinopia_harness::vulkan::vk::{Format, PrimitiveTopology, VertexInputRate};
use sinopia_harness::vulkan::{Device, VertexBuffer};

use super::{Program, canvas, numbers};

/// Draws each vertex of each instance as one point of an 8 by 4 target.
const POINTS: &str = "
    struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat) label: u32 }

    @vertex fn vs(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32) -> Point {
        let pixel = vec2f(vec2(v, i)) + 0.5;
        return Point(vec4f(pixel / vec2f(4, 2) - 1, 0, 1), 10 * i + v);
    }

    @fragment fn fs(point: Point) -> @location(0) f32 { return f32(point.label); }";

/// The `(x, y, value)` of each pixel that is not zero.
fn lit(pixels: &[f32]) -> Vec<(usize, usize, f32)> {
    let all = pixels.iter().enumerate().map(|(index, &value)| (index % 8, index / 8, value));
    all.filter(|&(.., value)| value != 0.0).collect()
}

#[test]
fn indices_count_from_the_first_vertex_and_instance() {
    let device = or_skip!(Device::get());
    let (program, target) = (Program::new(POINTS), numbers(device, 8, 4));
    let draw = program.draw(device).topology(PrimitiveTopology::POINT_LIST).target(&target);
    draw.vertices(5..7).instances(1..3).run().unwrap();
    assert_eq!(lit(&target.read()), [(5, 1, 15.0), (6, 1, 16.0), (5, 2, 25.0), (6, 2, 26.0)]);
}

#[test]
fn an_indexed_draw_adds_its_base_vertex() {
    let device = or_skip!(Device::get());
    let (program, target) = (Program::new(POINTS), numbers(device, 8, 4));
    let indices = device.buffer(&[4u32, 0]);
    let draw = program.draw(device).topology(PrimitiveTopology::POINT_LIST).target(&target);
    draw.indices(&indices, 3).vertices(0..2).run().unwrap();
    assert_eq!(lit(&target.read()), [(3, 0, 3.0), (7, 0, 7.0)]);
}

#[test]
fn flipping_y_mirrors_the_picture() {
    let device = or_skip!(Device::get());
    let program = Program::with(POINTS, &Options { flip_y: true, ..Options::default() });
    let target = numbers(device, 8, 4);
    let draw = program.draw(device).topology(PrimitiveTopology::POINT_LIST).target(&target);
    draw.vertices(2..3).run().unwrap();
    assert_eq!(lit(&target.read()), [(2, 3, 2.0)]);
}

#[test]
fn attributes_of_each_type_arrive() {
    let device = or_skip!(Device::get());
    or_skip!(device.require("shaderFloat16", device.features.vulkan12.shader_float16));
    let program = Program::new(
        "enable f16;
        struct Attributes { @location(3) half: f16, @location(0) signed: vec2i }
        struct Point { @builtin(position) @invariant at: vec4f, @location(5) sum: vec4h }

        @vertex fn vs(a: Attributes, @location(1) unsigned: u32) -> Point {
            return Point(vec4f(0, 0, 0, 1), vec4h(a.half, vec2h(a.signed), f16(unsigned)));
        }

        @fragment fn fs(@location(5) sum: vec4h) -> @location(0) vec4h { return sum * 2; }",
    );
    let (data, target) =
        (device.buffer(&[0.25f32.to_bits(), -3i32 as u32, 4, 9]), canvas(device, 1, 1));
    let attributes =
        &[(3, Format::R32_SFLOAT, 0), (0, Format::R32G32_SINT, 4), (1, Format::R32_UINT, 12)];
    let buffer =
        VertexBuffer { buffer: &data, stride: 16, rate: VertexInputRate::VERTEX, attributes };
    let draw = program.draw(device).topology(PrimitiveTopology::POINT_LIST).vertex_buffer(buffer);
    draw.vertices(0..1).target(&target).run().unwrap();
    assert_eq!(target.read::<f32>(), [0.5, -6.0, 8.0, 18.0]);
}

#[test]
fn each_clip_distance_cuts_where_it_is_negative() {
    let device = or_skip!(Device::get());
    or_skip!(device.require("shaderClipDistance", device.features.core.shader_clip_distance));
    let program = Program::new(
        "enable clip_distances;
        struct Vertex { @builtin(position) at: vec4f, @builtin(clip_distances) clip: array<f32, 2> }

        @vertex fn vs(@builtin(vertex_index) i: u32) -> Vertex {
            let at = array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[i];
            return Vertex(vec4f(at, 0, 1), array(at.x + 0.5, -at.y));
        }

        @fragment fn fs() -> @location(0) f32 { return 1; }",
    );
    let target = numbers(device, 4, 2);
    program.draw(device).target(&target).run().unwrap();
    assert_eq!(target.read::<[f32; 4]>(), [[0.0, 1.0, 1.0, 1.0], [0.0; 4]]);
}
