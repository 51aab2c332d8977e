//! Texture functions.

use sinopia_spirv_raise::{Features, Options};

use crate::harness::snapshot;

const TEXELS: &str = "
@group(0) @binding(0) var $layers: texture_2d_array<i32>
@group(0) @binding(1) var $samples: texture_depth_multisampled_2d
@group(0) @binding(2) var $canvas: texture_storage_2d_array<r32float, write>
@group(0) @binding(3) var $texels: texel_buffer<r32uint, read_write>

fn f(%at: vec2<i32>, %i: i32, %u: u32) {
  %layers = load $layers
  %anywhere = textureLoad %layers, %at, %u, %i
  %origin = textureLoad %layers, vec2<u32>(0), 0i, 0i
  %size = textureDimensions %layers, %u
  %samples = load $samples
  %depth = textureLoad %samples, %at, %i
  %canvas = load $canvas
  textureStore %canvas, %at, %u, vec4<f32>(1.0)
  %texels = load $texels
  %texel = textureLoad %texels, %u
  return
}";

#[test]
fn loads_are_clamped_and_stores_guarded() {
    snapshot!(texture_clamping, TEXELS);
}

#[test]
fn a_robust_device_checks_images_itself() {
    let features = Features::ROBUST_IMAGE_ACCESS;
    snapshot!(texture_clamping, Options { features, ..Options::default() }, TEXELS);
}

#[test]
fn texels_are_fetched_read_and_written() {
    snapshot!(lower_textures, TEXELS);
}

#[test]
fn shared_texels_say_so_under_the_vulkan_memory_model() {
    snapshot!(lower_textures, &format!("enable vulkan_memory_model\n{TEXELS}"));
}

#[test]
fn sampling() {
    snapshot!(lower_textures, "
fn f(%color: texture_2d<f32>, %shadows: texture_depth_2d_array, %s: sampler, %less: sampler_comparison, %uv: vec2<f32>, %x: f32, %i: i32) {
  %plain = textureSample %color, %s, %uv
  %offset = textureSample %color, %s, %uv, vec2<i32>(1, -2)
  %biased = textureSampleBias %color, %s, %uv, %x
  %very_biased = textureSampleBias %color, %s, %uv, 100.0f
  %graded = textureSampleGrad %color, %s, %uv, %uv, %uv, vec2<i32>(3)
  %edge = textureSampleBaseClampToEdge %color, %s, %uv
  %greens = textureGather 1i, %color, %s, %uv
  %depth = textureSampleLevel %shadows, %s, %uv, 2u, %i
  %lit = textureSampleCompareLevel %shadows, %less, %uv, %i, %x
  %four = textureGatherCompare %shadows, %less, %uv, 0i, %x
  return
}");
}

#[test]
fn combined_samplers_in_arrays() {
    snapshot!(
        lower_textures,
        "
@group(0) @binding(0) var $cubes: binding_array<combined<texture_cube_array<f32>>>

fn f(%i: u32, %direction: vec3<f32>) {
  %index = non_uniform %i
  %pointer = access $cubes, %index
  %cube = load %pointer
  %color = textureSample %cube, %direction, %i
  %size = textureDimensions %cube
  %layers = textureNumLayers %cube
  %levels = textureNumLevels %cube
  return
}"
    );
}

#[test]
fn an_input_attachment_keeps_its_index_as_an_image() {
    snapshot!(
        lower_textures,
        "
@group(0) @binding(0) @input_attachment_index(3) var $below: input_attachment<u32>

fn f() -> vec4<u32> {
  %below = load $below
  %texel = inputAttachmentLoad %below
  return %texel
}"
    );
}
