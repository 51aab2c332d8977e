//! The guards, where they are needed and where ranges show that they are not.

use sinopia_spirv_raise::passes::safety::{bound_loops, clamp_indices};
use sinopia_spirv_raise::{Features, Options};

use crate::harness::{apply, snapshot};

#[test]
fn a_constant_index_out_of_range_is_clamped() {
    let text = "
        var<private> $data: array<u32, 3>
        fn f() -> u32 {
          %p = access $data, 7u
          %x = load %p
          return %x
        }";
    let mut module = text.parse().unwrap();
    clamp_indices::PASS.apply(&mut module, &Options::default()).unwrap();
    assert!(module.to_string().contains("access $data, 2u"), "{module}");
}

const INDEXING: &str = "
    @group(0) @binding(0) var<storage, read_write> $data: array<vec4<u32>>
    var<workgroup> $tile: array<u32, 64>
    @compute @workgroup_size(64u, 1u, 1u)
    fn main(@builtin(local_invocation_index) %i: u32, @builtin(global_invocation_id) %id: vec3<u32>) {
      %x = access %id, 0u
      %signed: i32 = convert %x
      %in_range = access $tile, %i
      %masked = and %x, 63u
      %also_in_range = access $tile, %masked
      %clamped = access $tile, %signed
      %twice_clamped = access $data, %x, %x
      %length = arrayLength $data
      %is_past = ge %x, %length
      if %is_past { return }
      %compared = access $data, %x
      return
    }";

#[test]
fn indices_are_clamped_unless_proved_in_range() {
    snapshot!(clamp_indices, INDEXING);
}

#[test]
fn a_robust_device_clamps_buffers_itself() {
    snapshot!(
        clamp_indices,
        Options { features: Features::ROBUST_BUFFER_ACCESS, ..Options::default() },
        INDEXING
    );
}

/// A loop over `%i`, which starts as `initial`, runs while `test` holds, and steps to `step`.
fn counting(ty: &str, initial: &str, test: &str, step: &str) -> String {
    format!(
        "
        fn f(%n: {ty}) {{
          loop (%i = {initial}) {{
            %more = {test}
            if %more {{ exit_if }} else {{ exit_loop }}
            continue
          }} continuing {{
            %next = {step}
            repeat %next
          }}
          return
        }}"
    )
}

#[test]
fn a_loop_that_may_not_end_is_bounded() {
    snapshot!(bound_loops, &counting("u32", "0u", "le %i, %n", "add %i, 1u"));
}

#[test]
fn only_loops_that_provably_end_go_without_a_bound() {
    for (ends, ty, initial, test, step) in [
        (true, "u32", "0u", "lt %i, %n", "add %i, 1u"),
        (true, "i32", "%n", "gt %i, 0i", "sub %i, 1i"),
        (true, "u32", "%n", "ne %i, 0u", "shr %i, 1u"),
        (true, "u32", "1u", "lt %i, 256u", "mul %i, 2u"),
        (true, "u32", "%n", "lt %i, 1000u", "add %i, 64u"),
        (false, "u32", "0u", "lt %i, %n", "add %i, 2u"),
        (false, "u32", "%n", "ge %i, 0u", "sub %i, 1u"),
        (false, "u32", "%n", "ne %i, 0u", "sub %i, 2u"),
        (false, "u32", "0u", "lt %i, 256u", "mul %i, 2u"),
        (false, "u32", "0u", "lt %i, 8u", "add %i, %n"),
        (false, "i32", "%n", "ne %i, 0i", "shr %i, 1u"),
        (false, "f32", "0.0f", "lt %i, %n", "add %i, 1.0f"),
    ] {
        let module =
            apply(&bound_loops::PASS, Options::default(), &counting(ty, initial, test, step))
                .unwrap();
        assert_eq!(
            module.to_string().contains("break_if"),
            !ends,
            "from {initial}, while {test}, by {step}"
        );
    }
}

#[test]
fn division_is_guarded_as_far_as_it_must_be() {
    snapshot!(
        guard_division,
        "
        fn f(%a: i32, %b: i32, %x: vec2<u32>, %y: u32) {
          %both_guards = div %a, %b
          %from_quotient = rem %a, 3i
          %by_zero = div %x, %y
          %odd = or %y, 1u
          %positive = gt %y, 0u
          if %positive { %plain = rem %x, %y; exit_if }
          return
        }"
    );
}

#[test]
fn shift_counts_are_masked_unless_small() {
    snapshot!(
        mask_shifts,
        "
        fn f(%x: u32, %n: u32) {
          %masked = shl %x, %n
          %small = rem %n, 32u
          %plain = shr %x, %small
          return
        }"
    );
}

#[test]
fn signed_arithmetic_that_may_overflow_is_done_unsigned() {
    snapshot!(
        wrap_signed,
        "
        fn f(%x: i32) {
          %sum = add %x, 1i
          %negated = neg %sum
          %byte = and %x, 255i
          %plain = mul %byte, -4i
          return
        }"
    );
}

#[test]
fn the_last_index_of_a_buffer_is_reused_only_where_it_is_in_scope() {
    snapshot!(
        clamp_indices,
        "
        @group(0) @binding(0) var<storage> $a: array<u32>
        @group(0) @binding(1) var<storage> $b: array<u32>
        fn f(%c: bool, %i: u32) {
          if %c { %then = access $a, %i; exit_if } else { %else = access $a, %i; exit_if }
          %after = access $a, %i
          %other = access $b, %i
          if %c { %reused = access $a, %i; exit_if }
          return
        }
        fn g(%i: u32) {
          %elsewhere = access $a, %i
          return
        }"
    );
}
