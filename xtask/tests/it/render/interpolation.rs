//! How values vary across a triangle.

use sinopia_harness::or_skip;
use sinopia_harness::vulkan::vk::Format;
use sinopia_harness::vulkan::{Device, TextureShape};

use super::{Program, assert_near, canvas};

#[test]
fn perspective_divides_by_w_and_linear_and_flat_do_not() {
    let device = or_skip!(Device::get());
    let program = Program::new(
        "struct Varyings {
            @builtin(position) at: vec4f,
            @location(0) perspective: f32,
            @location(1) @interpolate(linear) linear: f32,
            @location(2) @interpolate(flat, first) first: f32,
            @location(3) @interpolate(flat, either) either: i32,
        }

        @vertex fn vs(@builtin(vertex_index) i: u32) -> Varyings {
            let at = vec4f(array(vec2f(-1, -1), vec2f(1, -1), vec2f(-1, 1))[i], 0, 1);
            let value = array(1.0, 5.0, 3.0)[i];
            return Varyings(at * array(1.0, 4.0, 2.0)[i], value, value, value, i32(i == 1) - 6);
        }

        @fragment fn fs(v: Varyings) -> @location(0) vec4f {
            return vec4f(v.perspective, v.linear, v.first, f32(v.either));
        }",
    );
    let target = canvas(device, 4, 4);
    program.draw(device).target(&target).run().unwrap();
    let expected = [[0.5, 0.5], [1.5, 0.5], [0.5, 1.5], [1.5, 1.5]].map(|[x, y]: [f32; 2]| {
        let mix = |[a, b, c]: [f32; 3]| a * (1.0 - x / 4.0 - y / 4.0) + b * x / 4.0 + c * y / 4.0;
        let perspective = mix([1.0, 5.0 / 4.0, 3.0 / 2.0]) / mix([1.0, 1.0 / 4.0, 1.0 / 2.0]);
        [perspective, mix([1.0, 5.0, 3.0]), 1.0, -6.0]
    });
    let pixels = target.read::<[f32; 4]>();
    assert_near([0, 1, 4, 5].map(|index| pixels[index]).as_flattened(), expected.as_flattened());
}

/// Draws a triangle that covers the pixel up to `right`, and gives what each sample saw of its
/// position in the pixel. One that did not run gives -1.
fn positions_seen(device: &'static Device, interpolate: &str, right: f32) -> Vec<[f32; 2]> {
    let program = Program::new(&format!(
        "struct Varyings {{
            @builtin(position) at: vec4f,
            @location(0) @interpolate({interpolate}) inside: vec2f,
        }}

        @group(0) @binding(0) var<storage, read_write> seen: array<vec2f, 4>;

        @vertex fn vs(@builtin(vertex_index) i: u32) -> Varyings {{
            let inside = array(vec2f({right}, -4), vec2f({right}, 4), vec2f(-8, 0))[i];
            return Varyings(vec4f(2 * inside - 1, 0, 1), inside);
        }}

        @fragment fn fs(v: Varyings, @builtin(sample_mask) mask: u32) {{
            seen[firstTrailingBit(mask)] = v.inside;
        }}"
    ));
    let seen = device.buffer(&[[-1f32; 2]; 4]);
    let target = device.texture(TextureShape::d2(Format::R32_SFLOAT, 1, 1).samples(4));
    program.draw(device).bind(0, 0, seen.storage()).target(&target).run().unwrap();
    seen.read()
}

#[test]
fn sampling_chooses_the_centre_a_covered_point_or_each_sample() {
    const STANDARD_SAMPLES: [[f32; 2]; 4] =
        [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];
    let device = or_skip!(Device::get());
    for kind in ["perspective", "linear"] {
        // Only sample 2 is left of 0.25.
        let centre = positions_seen(device, &format!("{kind}, center"), 0.25);
        assert_near(
            centre.as_flattened(),
            [[-1.0; 2], [-1.0; 2], [0.5; 2], [-1.0; 2]].as_flattened(),
        );
        let [x, y] = positions_seen(device, &format!("{kind}, centroid"), 0.25)[2];
        assert!((0.0..=0.25).contains(&x) && (0.0..=1.0).contains(&y), "{kind}: {x}, {y}");
        let samples = positions_seen(device, &format!("{kind}, sample"), 2.0);
        assert_near(samples.as_flattened(), STANDARD_SAMPLES.as_flattened());
    }
}
