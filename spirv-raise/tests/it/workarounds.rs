//! Ways around drivers' faults in built-in functions.

use sinopia_spirv_raise::{Options, Workarounds};

use crate::harness::snapshot;

fn with(workarounds: Workarounds) -> Options {
    Options { workarounds, ..Options::default() }
}

#[test]
fn normalised_bytes_by_arithmetic() {
    snapshot!(
        norm_packing,
        with(Workarounds::POLYFILL_4X8_NORM),
        "
fn f(%v: vec4<f32>) -> vec4<f32> {
  %word = pack4x8unorm %v
  %result = unpack4x8snorm %word
  return %result
}"
    );
}

#[test]
fn signs_by_their_bits() {
    snapshot!(
        float_sign,
        with(Workarounds::POLYFILL_FLOAT_SIGN),
        "
fn f(%v: vec2<f32>, %h: f16, %d: vec2<f64>, %i: i32) {
  %negated = neg %v
  %half = abs %h
  %double = neg %d
  %integer = abs %i
  return
}"
    );
}

#[test]
fn extremes_by_components() {
    snapshot!(
        scalar_min_max_clamp,
        with(Workarounds::SCALAR_MIN_MAX_CLAMP),
        "
fn f(%v: vec2<f32>, %i: i32) {
  %clamped = clamp %v, vec2<f32>(0.0), vec2<f32>(1.0, 2.0)
  %scalar = min %i, 1i
  return
}"
    );
}

#[test]
fn workgroup_atomics_are_exchanged() {
    snapshot!(
        atomic_store_as_exchange,
        with(Workarounds::ATOMIC_STORE_AS_EXCHANGE),
        "
var<workgroup> $local: atomic<i32>
@group(0) @binding(0) var<storage, read_write> $global: atomic<i32>

fn f() {
  atomicStore $local, 1i
  atomicStore $global, 2i
  return
}"
    );
}
