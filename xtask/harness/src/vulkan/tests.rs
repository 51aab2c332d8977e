//! The runner, checked with modules that glslang builds, so that its faults are not the compiler's.

use super::vk::Format;
use super::*;
use crate::{or_skip, tools};

const FULL_SCREEN: &str = "layout(push_constant) uniform P { float depth; };
    void main() {
        gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, depth, 1);
    }";

fn set_up() -> anyhow::Result<(&'static Device, impl Fn(&str, &str) -> Vec<u32>)> {
    let glslang = tools::find("glslang")?;
    let compile = move |stage: &str, body: &str| {
        let source = format!(
            "#version 460
            #extension GL_EXT_buffer_reference : require
            #extension GL_EXT_samplerless_texture_functions : require
            {body}"
        );
        tools::compile_glsl(&glslang, stage, &source).unwrap()
    };
    Ok((Device::get()?, compile))
}

fn main_of(words: &[u32]) -> Shader<'_> {
    Shader::new(words, "main")
}

#[test]
fn buffers_push_constants_and_specialization_reach_a_kernel() {
    let (device, glsl) = or_skip!(set_up());
    let words = glsl(
        "comp",
        "layout(constant_id = 7) const uint scale = 1;
        layout(push_constant) uniform P { layout(offset = 8) uint bias; };
        layout(set = 0, binding = 3) uniform U { uint step; };
        layout(set = 2, binding = 0) buffer S { uint data[]; };
        void main() {
            uint i = gl_WorkGroupID.x;
            data[i] = data[i] * scale + bias + step * data.length();
        }",
    );
    let (step, data) = (device.buffer(&[1000u32]), device.buffer(&[1u32, 2, 3]));
    let dispatch = device.dispatch(main_of(&words).specialize(7, 10u32), [3, 1, 1]);
    let dispatch = dispatch.bind(0, 3, step.uniform()).bind(2, 0, data.storage());
    dispatch.push_constants(8, &[5u32]).run().unwrap();
    assert_eq!(data.read::<u32>(), [3015, 3025, 3035]);
}

#[test]
fn a_write_past_a_buffer_is_caught() {
    let (device, glsl) = or_skip!(set_up());
    or_skip!(device.require("bufferDeviceAddress", device.features.vulkan12.buffer_device_address));
    let words = glsl(
        "comp",
        "layout(buffer_reference, buffer_reference_align = 4) buffer R { uint data[]; };
        layout(push_constant) uniform P { R target; int index; };
        void main() { target.data[index] = 9; }",
    );
    let buffer = device.buffer(&[0u32; 2]);
    let write_at = |index: i32| {
        let dispatch = device.dispatch(main_of(&words), [1; 3]).bind(0, 0, buffer.storage());
        dispatch.push_constants(0, &[buffer.address()]).push_constants(8, &[index]).run()
    };
    write_at(1).unwrap();
    assert_eq!(buffer.read::<u32>(), [0, 9]);
    assert!(format!("{:#}", write_at(2).unwrap_err()).contains("guard after"));
}

#[test]
fn workgroup_memory_starts_dirty_on_a_software_driver() {
    let (device, glsl) = or_skip!(set_up());
    let words = glsl(
        "comp",
        "shared uint memory[2048];
        layout(binding = 0) buffer S { uint data[]; };
        void main() {
            uint seen = memory[data[0]];
            memory[data[1]] = 0;
            barrier();
            data[2] = seen;
            data[3] = memory[data[0]];
        }",
    );
    // Another thread, or a GPU, may hand out other memory.
    let is_software = device.properties.device_type == vk::PhysicalDeviceType::CPU;
    let is_certain = is_software && std::env::var("LP_NUM_THREADS").is_ok_and(|count| count == "1");
    for _ in 0..50 {
        let data = device.buffer(&[2000u32, 2000, 0, 1]);
        device.dispatch(main_of(&words), [1; 3]).bind(0, 0, data.storage()).run().unwrap();
        let [.., seen, cleared] = data.read::<[u32; 4]>()[0];
        assert!(seen != 0 || !is_certain);
        assert_eq!(cleared, 0);
    }
}

#[test]
fn textures_hold_their_texels_in_order() {
    let (device, glsl) = or_skip!(set_up());
    let words = glsl(
        "comp",
        "layout(binding = 0) uniform texture2DArray layered;
        layout(binding = 1) uniform textureCube cubes[2];
        layout(binding = 2) uniform sampler nearest;
        layout(binding = 3) uniform sampler2DShadow shadow;
        layout(binding = 4) uniform textureBuffer texels;
        layout(binding = 5, r32f) uniform image3D result;
        void main() {
            imageStore(result, ivec3(0, 0, 0), texelFetch(layered, ivec3(1, 0, 2), 1));
            imageStore(result, ivec3(1, 0, 0), texture(samplerCube(cubes[1], nearest), vec3(0, -1, 0)));
            imageStore(result, ivec3(0, 0, 1), vec4(textureLod(shadow, vec3(0.5, 0.5, 0.25), 0)));
            imageStore(result, ivec3(1, 0, 1), texelFetch(texels, 1));
        }",
    );
    let labelled = |shape: TextureShape| {
        let label = |(level, layer, [x, y, _]): (u32, u32, [u32; 3])| {
            (level * 1000 + layer * 100 + y * 10 + x) as f32
        };
        device.texture_with(shape, &shape.texels().map(label).collect::<Vec<_>>())
    };
    let format = Format::R32_SFLOAT;
    let layered = labelled(TextureShape::d2(format, 4, 4).array(3).levels(2));
    let cubes =
        [device.texture(TextureShape::cube(format, 1)), labelled(TextureShape::cube(format, 1))];
    let nearest = device.sampler(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT);
    let depth = device.texture(TextureShape::d2(Format::D32_SFLOAT, 1, 1)).cleared([0.5; 4]);
    let less = device.comparison_sampler(vk::Filter::NEAREST, vk::CompareOp::LESS);
    let texels = device.buffer(&[6.0f32, 7.0]);
    let result = device.texture(TextureShape::d3(format, [2, 1, 2]));
    device
        .dispatch(main_of(&words), [1; 3])
        .bind(0, 0, layered.sampled())
        .bind_array(0, 1, cubes.iter().map(Texture::sampled))
        .bind(0, 2, nearest.resource())
        .bind(0, 3, Resource::Combined(&depth, &less))
        .bind(0, 4, Resource::UniformTexels(&texels, format))
        .bind(0, 5, result.storage())
        .run()
        .unwrap();
    assert_eq!(result.read::<f32>(), [1201.0, 300.0, 1.0, 7.0]);
}

#[test]
fn a_draw_tests_depth_blends_and_reads_an_input_attachment() {
    let (device, glsl) = or_skip!(set_up());
    let vertex = glsl("vert", FULL_SCREEN);
    let fragment = glsl(
        "frag",
        "layout(input_attachment_index = 1, binding = 0) uniform subpassInput before;
        layout(location = 0) out vec4 first;
        layout(location = 1) out vec4 second;
        void main() { first = subpassLoad(before); second = vec4(2); }",
    );
    let shape = TextureShape::d2(Format::R32_SFLOAT, 2, 1);
    let (input, first) = (device.texture_with(shape, &[3.0f32, 4.0]), device.texture(shape));
    let second = device.texture(shape).cleared([10.0; 4]);
    let depth = TextureShape { format: Format::D32_SFLOAT, ..shape };
    let depth = device.texture_with(depth, &[0.25f32, 0.75]);
    device
        .draw(main_of(&vertex), main_of(&fragment))
        .push_constants(0, &[0.5f32])
        .bind(0, 0, Resource::InputAttachment(&input, 1))
        .target(&first)
        .blended_target(&second, vk::BlendFactor::ONE, vk::BlendFactor::ONE)
        .depth(&depth, vk::CompareOp::LESS)
        .run()
        .unwrap();
    assert_eq!(first.read::<f32>(), [0.0, 4.0]);
    assert_eq!(second.read::<f32>(), [10.0, 12.0]);
    assert_eq!(depth.read::<f32>(), [0.25, 0.5]);
}

#[test]
fn indexed_vertices_cover_only_the_unmasked_samples() {
    let (device, glsl) = or_skip!(set_up());
    let vertex = glsl("vert", "layout(location = 2) in vec4 at; void main() { gl_Position = at; }");
    let fragment = glsl("frag", "layout(location = 0) out vec4 c; void main() { c = vec4(8); }");
    let corners = device.buffer(&[[9.0f32, 9.0], [-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]]);
    let indices = device.buffer(&[2u32, 1, 0]);
    let target = device.texture(TextureShape::d2(Format::R32_SFLOAT, 1, 2).samples(4));
    device
        .draw(main_of(&vertex), main_of(&fragment))
        .vertex_buffer(VertexBuffer {
            buffer: &corners,
            stride: 8,
            rate: vk::VertexInputRate::VERTEX,
            attributes: &[(2, Format::R32G32_SFLOAT, 0)],
        })
        .indices(&indices, 1)
        .sample_mask(0b1011)
        .target(&target)
        .run()
        .unwrap();
    assert_eq!(target.resolve().read::<f32>(), [6.0, 6.0]);
}
