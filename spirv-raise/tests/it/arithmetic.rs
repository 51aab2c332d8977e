//! Splats, matrices and conversions.

use sinopia_spirv_raise::{Options, Safety, Target};

use crate::harness::snapshot;

const MIXED_OPERANDS: &str = "
fn f(%s: f32, %v: vec3<f32>, %n: i32, %w: vec2<i32>, %c: bool) {
  %sum = add %s, %v
  %kept = mul %v, %s
  %swapped = mul %s, %v
  %integers = mul %w, %n
  %constant = div %v, 2.0f
  %mixed = mix %v, %v, %s
  %chosen = select %v, %sum, %c
  %filled: vec4<i32> = construct %n
  return
}";

#[test]
fn scalars_become_vectors() {
    snapshot!(expand_splats, MIXED_OPERANDS);
}

#[test]
fn later_spirv_selects_vectors_by_a_scalar() {
    snapshot!(
        expand_splats,
        Options { target: Target::Vulkan1_2, ..Options::default() },
        MIXED_OPERANDS
    );
}

#[test]
fn matrices_go_by_columns() {
    snapshot!(
        matrix_arithmetic,
        "
fn f(%m: mat2x3<f32>, %s: f32, %v: vec2<f32>) {
  %sum = add %m, %m
  %less = sub %m, mat2x3<f32>(vec3<f32>(1.0), vec3<f32>(2.0))
  %scaled = mul %s, %m
  %kept = mul %m, %v
  %half: mat2x3<f16> = convert %m
  %scalars: mat2x2<f32> = construct %s, 0.0f, 1.0f, %s
  %columns: mat2x2<f32> = construct %v, %v
  %zero: subgroup_matrix_left<f32, 8, 8> = construct
  %used = subgroupMatrixScalarAdd %zero, %s
  return
}"
    );
}

const CONVERSIONS: &str = "
fn f(%f: vec2<f32>, %h: f16, %i: i32, %u: u32, %b: vec2<bool>) {
  %to_signed: vec2<i32> = convert %f
  %half_to_unsigned: u32 = convert %h
  %to_bool: bool = convert %i
  %from_bool: vec2<f32> = convert %b
  %same_size: u32 = convert %i
  %sign_extended: u64 = convert %i
  %zero_extended: i64 = convert %u
  %same: u32 = convert %u
  %to_float: f16 = convert %same
  return
}";

#[test]
fn conversions_take_single_steps() {
    snapshot!(conversions, CONVERSIONS);
}

#[test]
fn conversions_can_go_unclamped() {
    let safety = Safety::all() - Safety::CONVERSION_CLAMPING;
    snapshot!(conversions, Options { safety, ..Options::default() }, CONVERSIONS);
}
