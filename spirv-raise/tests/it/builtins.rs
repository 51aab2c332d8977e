//! Built-in functions other than those of textures.

use sinopia_spirv_raise::passes::memory_model;
use sinopia_spirv_raise::{Features, Options};

use crate::harness::{apply, snapshot};

#[test]
fn bounds_in_order_need_no_polyfill() {
    snapshot!(
        builtin_polyfills,
        "
fn f(%x: f32, %v: vec2<i32>, %u: u32) {
  %ordered = clamp %v, vec2<i32>(-1, 0), vec2<i32>(3, 0)
  %reversed = clamp %v, vec2<i32>(-1, 4), vec2<i32>(3, 0)
  %unknown = clamp %x, 0.0f, %x
  %rising = smoothstep 0.0f, 1.0f, %x
  %falling = smoothstep 1.0f, 0.0f, %x
  %saturated = saturate %x
  %inside = extractBits %u, 4u, 8u
  %past = extractBits %u, 30u, 8u
  %any_count = extractBits %u, 30u, %u
  %any_field = insertBits %u, 1u, %u, %u
  return
}"
    );
}

#[test]
fn functions_that_spirv_lacks() {
    snapshot!(
        builtin_polyfills,
        "
var<workgroup> $plain: vec2<f32>
var<workgroup> $counter: atomic<i32>

fn f(%i: vec2<i32>, %u: u32, %b: bool) -> u32 {
  %leading = countLeadingZeros %i
  %trailing = countTrailingZeros %u
  %product = dot %i, %i
  %shared = workgroupUniformLoad $plain
  %count = workgroupUniformLoad $counter
  %every = all %b
  %magnitude = abs %u
  %result = select 0u, %magnitude, %every
  return %result
}"
    );
}

const PACKED: &str = "
fn f(%i: vec4<i32>, %u: vec4<u32>, %w: u32) {
  %signed = pack4xI8Clamp %i
  %unsigned = pack4xU8Clamp %u
  %bytes = unpack4xI8 %w
  %product = dot4U8Packed %w, %unsigned
  return
}";

#[test]
fn packed_bytes() {
    snapshot!(builtin_polyfills, PACKED);
}

#[test]
fn packed_dot_products_stay_for_a_device_that_has_them() {
    let features = Features::INTEGER_DOT_PRODUCT;
    snapshot!(builtin_polyfills, Options { features, ..Options::default() }, PACKED);
}

#[test]
fn numeric_functions_follow_their_operands() {
    snapshot!(
        lower_builtins,
        "
fn f(%f: vec2<f32>, %i: i32, %u: u32, %c: bool) {
  %0 = min %f, %f
  %1 = min %i, %i
  %2 = min %u, %u
  %3 = select 1i, %i, %c
  %4 = round %f
  %5 = frexp %f
  %6 = dot %f, %f
  %7 = firstLeadingBit %i
  %8 = extractBits %u, 1u, 2u
  %9 = dot4I8Packed %u, %u
  %10 = fwidthFine %f
  discard
  return
}"
    );
}

const SYNCHRONISATION: &str = "
struct Counters {
  signed: atomic<i32>,
  float: atomic<f32>,
  wide: atomic<vec2<u32>>,
}

@group(0) @binding(0) var<storage, read_write> $counters: Counters
var<workgroup> $local: atomic<u32>

fn f(%halves: vec2<u32>) {
  %signed = access $counters, 0
  %float = access $counters, 1
  %wide = access $counters, 2
  %0 = atomicMax %signed, -1i
  %1 = atomicAdd %float, 1.0f
  atomicStoreMin %wide, %halves
  %2 = atomicCompareExchangeWeak $local, 1u, 7u
  %3 = atomicLoad $local
  atomicStore $local, 9u
  workgroupBarrier
  storageBarrier
  textureBarrier
  return
}";

#[test]
fn atomics_and_barriers() {
    snapshot!(lower_builtins, SYNCHRONISATION);
}

#[test]
fn atomics_and_barriers_under_the_vulkan_memory_model() {
    snapshot!(lower_builtins, &format!("enable vulkan_memory_model\n{SYNCHRONISATION}"));
}

const SUBGROUPS: &str = "
fn f(%x: f32, %i: i32, %c: bool) {
  %0 = subgroupExclusiveAdd %x
  %1 = subgroupMin %i
  %2 = subgroupBallot %c
  %3 = subgroupElect
  %4 = subgroupBroadcast %x, 2i
  %5 = subgroupShuffle %x, %i
  %6 = subgroupShuffleXor %x, 1u
  %7 = subgroupShuffleDown %x, 64u
  %8 = quadSwapDiagonal %x
  return
}";

#[test]
fn subgroup_operations() {
    snapshot!(lower_builtins, SUBGROUPS);
}

#[test]
fn shuffles_stay_inside_the_subgroup() {
    snapshot!(subgroup_lanes, SUBGROUPS);
}

const MATRICES: &str = "
@group(0) @binding(0) var<storage> $input: array<i32>
var<workgroup> $tile: array<i32, 64>

fn f(%offset: u32, %stride: u32, %n: i32) {
  %left: subgroup_matrix_left<i8, 8, 8> = subgroupMatrixLoad $input, 4u, 2u, false
  %right: subgroup_matrix_right<i8, 8, 8> = subgroupMatrixLoad $input, %offset, %stride, true
  %shifted = subgroupMatrixScalarSubtract %left, %n
  %product: subgroup_matrix_result<i32, 8, 8> = subgroupMatrixMultiply %shifted, %right
  %scaled = subgroupMatrixScalarMultiply %product, %n
  subgroupMatrixStore $tile, 0u, %scaled, 8u, false
  subgroupMatrixStore $tile, 1u, %scaled, 8u, true
  return
}";

#[test]
fn subgroup_matrices() {
    snapshot!(lower_builtins, MATRICES);
}

#[test]
fn subgroup_matrices_stay_inside_their_arrays() {
    snapshot!(subgroup_matrix_bounds, MATRICES);
}

#[test]
fn the_vulkan_memory_model_is_asked_for_or_needed() {
    let chosen = |features, text| {
        let options = Options { features, ..Options::default() };
        apply(&memory_model::PASS, options, text).unwrap().vulkan_memory_model
    };
    assert!(!chosen(Features::empty(), SUBGROUPS));
    assert!(chosen(Features::VULKAN_MEMORY_MODEL, SUBGROUPS));
    assert!(chosen(Features::empty(), MATRICES));
}
