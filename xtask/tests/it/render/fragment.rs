//! The built-in values of a fragment shader, its derivatives, and its outputs.

use sinopia::{Features, Options};
use sinopia_harness::or_skip;
use sinopia_harness::vulkan::vk::{BlendFactor, CompareOp, CullModeFlags, Format, FrontFace};
use sinopia_harness::vulkan::{Device, TextureShape};

use super::{COVER, Program, assert_near, canvas, numbers};

#[test]
fn position_has_the_pixel_centre_the_depth_and_the_perspective_divisor() {
    let device = or_skip!(Device::get());
    let program = Program::new(
        "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return 4 * vec4f(array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[i], 0.5, 1);
        }

        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { return at; }",
    );
    let target = canvas(device, 2, 2);
    program.draw(device).flip_viewport().depth_range(0.5..1.0).target(&target).run().unwrap();
    let centres = [[0.5, 0.5], [1.5, 0.5], [0.5, 1.5], [1.5, 1.5]];
    assert_near(&target.read(), centres.map(|[x, y]| [x, y, 0.75, 0.25]).as_flattened());
}

#[test]
fn front_facing_follows_the_winding() {
    let device = or_skip!(Device::get());
    let program = Program::covering(
        "@fragment fn fs(@builtin(front_facing) front: bool) -> @location(0) f32 {
            return select(-1.0, 1.0, front);
        }",
    );
    // With Y up, as in WebGPU, the triangle is counter-clockwise.
    for (front, expected) in [(FrontFace::COUNTER_CLOCKWISE, 1.0), (FrontFace::CLOCKWISE, -1.0)] {
        let target = numbers(device, 1, 1);
        let draw = program.draw(device).flip_viewport().faces(front, CullModeFlags::NONE);
        draw.target(&target).run().unwrap();
        assert_eq!(target.read::<f32>(), [expected]);
    }
}

#[test]
fn primitive_index_starts_again_for_each_instance() {
    let device = or_skip!(Device::get());
    or_skip!(device.require("geometryShader", device.features.core.geometry_shader));
    let program = Program::covering(
        "enable primitive_index;
        @fragment fn fs(@builtin(primitive_index) i: u32) -> @location(0) vec4f {
            return vec4f(vec4u(i) == vec4u(0, 1, 2, 3));
        }",
    );
    let target = canvas(device, 1, 1);
    let draw = program.draw(device).vertices(3..12).instances(0..2);
    draw.blended_target(&target, BlendFactor::ONE, BlendFactor::ONE).run().unwrap();
    assert_eq!(target.read::<f32>(), [2.0, 2.0, 2.0, 0.0]);
}

#[test]
fn each_sample_has_its_index_and_its_bit_but_the_pixels_position() {
    let device = or_skip!(Device::get());
    let program = Program::covering(
        "@group(0) @binding(0) var<storage, read_write> seen: array<vec4f, 4>;

        @fragment fn fs(
            @builtin(sample_index) i: u32, @builtin(sample_mask) mask: u32, @builtin(position) at: vec4f,
        ) {
            seen[i] = vec4f(at.xy, f32((mask >> i) & 1), f32(mask >> 4));
        }",
    );
    let seen = device.buffer(&[[9f32; 4]; 4]);
    let target = device.texture(TextureShape::d2(Format::R32_SFLOAT, 1, 1).samples(4));
    program.draw(device).bind(0, 0, seen.storage()).target(&target).run().unwrap();
    assert_eq!(seen.read::<[f32; 4]>(), [[0.5, 0.5, 1.0, 0.0]; 4]);
}

#[test]
fn the_sample_mask_drops_samples() {
    let device = or_skip!(Device::get());
    let program = Program::covering(
        "struct Fragment { @location(0) value: f32, @builtin(sample_mask) mask: u32 }

        @fragment fn fs(@builtin(position) at: vec4f) -> Fragment {
            return Fragment(4, array(15u, 11, 5, 2, 16)[u32(at.x)]);
        }",
    );
    let target = device.texture(TextureShape::d2(Format::R32_SFLOAT, 5, 1).samples(4));
    program.draw(device).target(&target).run().unwrap();
    assert_eq!(target.resolve().read::<f32>(), [4.0, 3.0, 2.0, 1.0, 0.0]);
}

#[test]
fn frag_depth_replaces_the_depth_that_is_tested() {
    let device = or_skip!(Device::get());
    let modes = [("", [0.125, 0.75]), (", less", [0.125, 0.375]), (", greater", [0.5625, 0.75])];
    for (mode, [left, right]) in modes {
        let program = Program::covering(&format!(
            "@fragment fn fs(@builtin(position) at: vec4f) -> @builtin(frag_depth{mode}) f32 {{
                return select({left}, {right}, at.x > 1);
            }}"
        ));
        let depth = device.texture(TextureShape::d2(Format::D32_SFLOAT, 2, 1)).cleared([0.625; 4]);
        program.draw(device).depth(&depth, CompareOp::LESS).run().unwrap();
        assert_eq!(depth.read::<f32>(), [left, f32::min(right, 0.625)], "frag_depth{mode}");
    }
}

const BARYCENTRIC: &str = "enable chromium_experimental_barycentric_coord;
    @fragment fn fs(@builtin(barycentric_coord) weights: vec3f) -> @location(0) vec4f {
        return vec4f(weights, 0);
    }";

/// Making a program puts it through both validators.
#[test]
fn barycentric_coordinates_give_valid_spirv() {
    Program::covering(BARYCENTRIC);
}

#[test]
fn barycentric_coordinates_weigh_the_corners() {
    let device = or_skip!(Device::get());
    let feature = device.features.barycentric.fragment_shader_barycentric;
    if let Err(reason) = device.require("fragmentShaderBarycentric", feature) {
        return sinopia_harness::skip::record_even_in_ci(reason);
    }
    let target = canvas(device, 1, 1);
    Program::covering(BARYCENTRIC).draw(device).target(&target).run().unwrap();
    assert_near(&target.read(), &[0.5, 0.25, 0.25, 0.0]);
}

#[test]
fn subgroup_values_reach_fragments() {
    let device = or_skip!(Device::get());
    let program = Program::covering(
        "enable subgroups;
        @fragment fn fs(
            @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32,
            @builtin(position) at: vec4f,
        ) -> @location(0) vec4f {
            let is_sane = lane < size && size >= 4 && countOneBits(size) == 1;
            return vec4f(f32(is_sane), subgroupShuffle(at.x, lane), quadSwapX(at.x), quadSwapY(at.y));
        }",
    );
    let target = canvas(device, 2, 2);
    program.draw(device).target(&target).run().unwrap();
    let centres = [[0.5, 0.5], [1.5, 0.5], [0.5, 1.5], [1.5, 1.5]];
    assert_eq!(target.read::<[f32; 4]>(), centres.map(|[x, y]| [1.0, x, 2.0 - x, 2.0 - y]));
}

/// For `f = -3xy` on one quad, a fine derivative is that of the pixel's own row or column, and a
/// coarse one may be that of either.
#[test]
fn derivatives_are_differences_across_a_quad() {
    let device = or_skip!(Device::get());
    for precision in ["Fine", "Coarse", ""] {
        let program = Program::covering(&format!(
            "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
                let f = -3 * at.x * at.y;
                let pair = dpdx{precision}(vec2f(f, 7 * at.x));
                return vec4f(pair.x, dpdy{precision}(f), fwidth{precision}(f), pair.y);
            }}"
        ));
        let target = canvas(device, 2, 2);
        program.draw(device).target(&target).run().unwrap();
        for (index, [dx, dy, width, linear]) in target.read::<[f32; 4]>().into_iter().enumerate() {
            let slopes = [-1.5, -4.5];
            if precision == "Fine" {
                assert_eq!([dx, dy], [slopes[index / 2], slopes[index % 2]]);
            }
            assert!(slopes.contains(&dx) && slopes.contains(&dy), "{precision}: {dx}, {dy}");
            assert_eq!([width, linear], [-dx - dy, 7.0], "{precision}");
        }
    }
}

#[test]
fn a_second_source_weighs_the_blend() {
    let device = or_skip!(Device::get());
    or_skip!(device.require("dualSrcBlend", device.features.core.dual_src_blend));
    let program = Program::covering(
        "enable dual_source_blending;
        struct Sources {
            @location(0) @blend_src(1) weight: vec4f,
            @location(0) @blend_src(0) color: vec4f,
        }

        @fragment fn fs() -> Sources { return Sources(vec4f(0, 0.25, 0.5, 1), vec4f(1, 2, 3, 4)); }",
    );
    let target = canvas(device, 1, 1).cleared([100.0; 4]);
    let draw =
        program.draw(device).blended_target(&target, BlendFactor::ONE, BlendFactor::SRC1_COLOR);
    draw.run().unwrap();
    assert_eq!(target.read::<f32>(), [1.0, 27.0, 53.0, 104.0]);
}

#[test]
fn each_location_goes_to_its_target() {
    let device = or_skip!(Device::get());
    let wgsl = format!(
        "enable f16;
        struct Targets {{ @location(2) half: f16, @location(0) signed: vec2i, @location(1) unsigned: u32 }}

        @fragment fn fs() -> Targets {{ return Targets(1.5, vec2i(-7, 8), 4000000000); }}
        {COVER}"
    );
    let narrow =
        Program::with(&wgsl, &Options { features: Features::IO_16BIT, ..Options::default() });
    let narrow = (device.features.vulkan11.storage_input_output16 != 0).then_some(narrow);
    for program in narrow.into_iter().chain([Program::new(&wgsl)]) {
        let [signed, unsigned, half] = [Format::R32G32_SINT, Format::R32_UINT, Format::R32_SFLOAT]
            .map(|format| device.texture(TextureShape::d2(format, 1, 1)));
        program.draw(device).target(&signed).target(&unsigned).target(&half).run().unwrap();
        assert_eq!(signed.read::<i32>(), [-7, 8]);
        assert_eq!(unsigned.read::<u32>(), [4_000_000_000]);
        assert_eq!(half.read::<f32>(), [1.5]);
    }
}
