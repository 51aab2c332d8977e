//! `discard` without the device's help.

use sinopia_spirv_raise::Options;
use sinopia_spirv_raise::passes::demote_to_helper;

use crate::harness::{apply, snapshot};

#[test]
fn it_terminates_where_no_neighbour_can_tell() {
    snapshot!(
        demote_to_helper,
        "
@fragment
fn main(@location(0) %x: f32) -> @location(0) f32 {
  %slope = dpdx %x
  %c = lt %slope, 0.0f
  if %c { discard; exit_if }
  %y: f32 = if %c { discard; exit_if 1.0f } else { exit_if 2.0f }
  loop { continue } continuing {
    if %c { discard; exit_if }
    break_if true
  }
  return %y
}"
    );
}

#[test]
fn it_masks_writes_where_a_derivative_follows() {
    snapshot!(
        demote_to_helper,
        "
@group(0) @binding(0) var<storage, read_write> $number: f32
@group(0) @binding(1) var<storage, read_write> $counter: atomic<u32>
@group(0) @binding(2) var $canvas: texture_storage_1d<r32float, write>
var<private> $own: f32

fn effects(%x: f32) -> u32 {
  store $number, %x
  store $own, %x
  %seen = atomicLoad $counter
  %old = atomicAdd $counter, %seen
  %swap = atomicCompareExchangeWeak $counter, %old, 1u
  %canvas = load $canvas
  textureStore %canvas, 0u, vec4<f32>(1.0)
  return %old
}

@fragment
fn main(@location(0) %x: f32) -> @location(0) u32 {
  %c = lt %x, 0.0f
  if %c { discard; exit_if }
  %slope = dpdx %x
  %n = call effects(%slope)
  return %n
}

@compute @workgroup_size(1u, 1u, 1u)
fn untouched() {
  store $number, 1.0f
  return
}"
    );
}

#[test]
fn a_derivative_follows_through_calls_and_around_loops() {
    let needs_helpers = |body: &str| {
        let text = format!(
            "fn slope() {{ %0 = dpdx 1.0f; return }}
            fn drop() {{ discard; return }}
            fn both() {{ call slope(); call drop(); return }}
            @fragment fn main() {{ {body}; return }}"
        );
        let module = apply(&demote_to_helper::PASS, Options::default(), &text).unwrap();
        !module.globals.is_empty()
    };
    assert!(!needs_helpers("call both()"));
    assert!(!needs_helpers("loop { call slope(); exit_loop }; loop { call drop(); exit_loop }"));
    assert!(needs_helpers("call drop(); call slope()"));
    assert!(needs_helpers("call both(); call both()"));
    assert!(needs_helpers("discard; %0 = subgroupElect"));
    assert!(needs_helpers("loop { call both(); exit_loop }"));
    assert!(needs_helpers("loop { loop { call slope(); exit_loop }; discard; exit_loop }"));
}
