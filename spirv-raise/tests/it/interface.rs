//! The inputs and outputs of entry points.

use sinopia_ir_core::BindingPoint;
use sinopia_spirv_raise::passes::depth_clamping;
use sinopia_spirv_raise::{Bindings, ColorInput, DepthRangeOffsets, Features, Options, RaiseError};

use crate::harness::{apply, snapshot};

const PIPELINE: &str = "
struct Varyings {
  @builtin(position) @invariant position: vec4<f32>,
  @location(0) @interpolate(linear, centroid) uv: vec2<f16>,
  @location(1) @interpolate(flat) id: u32,
}

@vertex
fn vertex(@location(0) %at: vec4<f32>, @builtin(vertex_index) %i: u32, @location(1) %unused: f32) -> Varyings {
  %first = eq %i, 0u
  if %first { return Varyings() }
  %out: Varyings = construct %at, vec2<f16>(0.5), %i
  return %out
}

@fragment
fn fragment(%in: Varyings) -> @location(0) f16 {
  %v = access %in, 1, 1
  return %v
}";

#[test]
fn parameters_and_results_become_variables() {
    snapshot!(shader_io, PIPELINE);
}

#[test]
fn options_flip_y_drop_the_point_size_and_keep_halves() {
    let options = Options {
        flip_y: true,
        point_size: false,
        features: Features::IO_16BIT,
        ..Options::default()
    };
    snapshot!(shader_io, options, PIPELINE);
}

#[test]
fn a_struct_that_is_used_whole_is_rebuilt() {
    snapshot!(
        shader_io,
        "
struct Masked {
  @builtin(sample_mask) mask: u32,
  @location(0) @interpolate(flat) n: i32,
}

@fragment
fn main(%in: Masked) -> Masked {
  return %in
}"
    );
}

#[test]
fn a_member_is_loaded_once_wherever_it_is_picked() {
    snapshot!(
        shader_io,
        "
struct Varyings {
  @location(0) a: f32,
  @location(1) b: f16,
  @builtin(front_facing) front: bool,
}

@fragment
fn main(%in: Varyings) -> @location(0) f32 {
  %front = access %in, 2
  if %front {
    %a = access %in, 0
    return %a
  }
  %again = access %in, 0
  %b = access %in, 1
  %wide: f32 = convert %b
  %sum = add %again, %wide
  return %sum
}"
    );
}

#[test]
fn shading_each_sample_keeps_the_pixel_centre() {
    snapshot!(shader_io, "
@fragment
fn main(@builtin(position) %at: vec4<f32>, @builtin(sample_index) %unused: u32) -> @location(0) vec4<f32> {
  return %at
}");
}

#[test]
fn linear_indices_are_computed() {
    snapshot!(shader_io, "
@compute @workgroup_size(8i, 4i, 2i)
fn main(@builtin(global_invocation_index) %i: u32, @builtin(workgroup_index) %w: u32, @builtin(workgroup_id) %id: vec3<u32>) {
  %sum = add %i, %w
  %all = add %id, %sum
  return
}");
}

#[test]
fn colours_are_read_from_input_attachments() {
    let color_inputs =
        vec![ColorInput { color: 2, binding: BindingPoint::new(1, 7), multisampled: false }];
    let options = Options {
        bindings: Bindings { color_inputs, ..Bindings::default() },
        ..Options::default()
    };
    snapshot!(
        shader_io,
        options,
        "
@group(0) @binding(3) var<uniform> $taken: f32

@fragment
fn main(@color(0) %below: vec2<f16>, @color(2) %ids: vec4<u32>) {
  %0 = add %below, %below
  %1 = add %ids, %ids
  return
}"
    );
}

#[test]
fn a_multisampled_colour_is_read_at_the_current_sample() {
    let color_inputs =
        vec![ColorInput { color: 1, binding: BindingPoint::new(0, 1), multisampled: true }];
    let options = Options {
        bindings: Bindings { color_inputs, ..Bindings::default() },
        ..Options::default()
    };
    snapshot!(
        multisampled_colors,
        options,
        "
@group(0) @binding(0) @input_attachment_index(0) var $single: image<f32, subpass_data>
@group(0) @binding(1) @input_attachment_index(1) var $several: image<f32, subpass_data>

@fragment
fn main() {
  %single = load $single
  %0: vec4<f32> = spirv.ImageRead %single, vec2<i32>(0)
  %several = load $several
  %1: vec4<f32> = spirv.ImageRead %several, vec2<i32>(0)
  return
}"
    );
}

const DEPTHS: &str = "
struct Output {
  @location(0) color: f32,
  @builtin(frag_depth) depth: f32,
}

var<immediate> $user: vec2<f32>

fn read() -> f32 {
  %pointer = access $user, 1
  %value = load %pointer
  return %value
}

@fragment
fn with_constants() -> Output {
  %depth = call read()
  %out: Output = construct 1.0f, %depth
  return %out
}

@fragment
fn without() -> @builtin(frag_depth) f32 {
  return 2.0f
}";

fn depth_range(min: u32, max: u32) -> Options {
    Options { depth_range_offsets: Some(DepthRangeOffsets { min, max }), ..Options::default() }
}

#[test]
fn depth_is_clamped_to_push_constants() {
    snapshot!(depth_clamping, depth_range(20, 8), DEPTHS);
}

#[test]
fn a_depth_range_inside_the_users_constants_is_refused() {
    let error = apply(&depth_clamping::PASS, depth_range(4, 8), DEPTHS).unwrap_err();
    assert!(matches!(error, RaiseError::DepthRangeLayout(_)), "{error}");
}

#[test]
fn outputs_come_straight_from_the_last_insert_of_each_member() {
    snapshot!(
        shader_io,
        "
        struct Out { @location(0) a: f32, @location(1) b: vec2<f32>, @location(2) c: f32 }
        @fragment fn main(@location(0) %x: f32) -> Out {
          %stale = insert Out(), 1.0f, 0u
          %deep = insert %stale, %x, 1u, 1u
          %last = insert %deep, %x, 0u
          return %last
        }"
    );
}
