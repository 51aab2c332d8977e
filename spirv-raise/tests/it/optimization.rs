//! Promotion, simplification and dead code.

use crate::harness::snapshot;

#[test]
fn variables_are_carried_through_branches_and_loops() {
    snapshot!(
        promote_locals,
        "
        fn f(%n: u32) -> vec2<u32> {
          %i = var 0u
          %pair = var vec2<u32>(0, 0)
          loop {
            %now = load %i
            %done = ge %now, %n
            if %done { exit_loop }
            %y = access %pair, 1u
            store %y, %now
            continue
          } continuing {
            %before = load %i
            %after = add %before, 1u
            store %i, %after
            repeat
          }
          %result = load %pair
          return %result
        }"
    );
}

#[test]
fn variables_that_escape_or_are_indexed_stay_in_memory() {
    snapshot!(
        promote_locals,
        "
        fn take(%p: ptr<function, u32>) { return }
        fn f(%i: u32) -> u32 {
          %passed = var 1u
          call take(%passed)
          %indexed = var vec2<u32>(1, 2)
          %part = access %indexed, %i
          %result = load %part
          return %result
        }"
    );
}

#[test]
fn a_variable_that_a_continuing_block_shares_with_its_body_stays_in_memory() {
    snapshot!(
        promote_locals,
        "
        fn f(%c: bool) {
          loop {
            %stop = var false
            if %c { store %stop, true; continue }
            continue
          } continuing {
            %value = load %stop
            break_if %value
          }
          return
        }"
    );
}

#[test]
fn constants_and_composites_fold() {
    snapshot!(
        simplify,
        "
        fn f(%v: vec4<f32>, %x: f32, %n: u32) -> vec4<f32> {
          %six = mul 2u, 3u
          %zero = sub %six, 6u
          %same = add %n, %zero
          %number: f32 = convert %same
          %made: vec2<f32> = construct %x, %number
          %second = access %made, 1u
          %w = access %v, 3u
          %y = access %v, 1u
          %picked: vec2<f32> = construct %w, %y
          %infinite = div 1.0f, 0.0f
          %result: vec4<f32> = construct %picked, %second, %infinite
          return %result
        }"
    );
}

#[test]
fn loads_are_reused_until_memory_may_have_changed() {
    snapshot!(
        simplify,
        "
        var<private> $a: u32
        var<private> $b: u32
        fn change() { store $a, 9u; return }
        fn f(%x: u32) -> vec3<u32> {
          store $a, %x
          store $b, 1u
          %forwarded = load $a
          call change()
          %first = load $a
          %second = load $a
          %result: vec3<u32> = construct %forwarded, %first, %second
          return %result
        }"
    );
}

#[test]
fn a_value_from_one_branch_is_not_reused_in_another() {
    snapshot!(
        simplify,
        "
        var<private> $out: u32
        fn f(%c: bool, %x: u32) {
          %outer = add %x, 1u
          if %c {
            %again = add %x, 1u
            %inner = mul %again, %x
            store $out, %inner
            exit_if
          }
          %later = mul %outer, %x
          store $out, %later
          return
        }"
    );
}

#[test]
fn constant_and_small_branches_go() {
    snapshot!(
        simplify,
        "
        fn f(%x: u32, %c: bool) -> u32 {
          %taken = if true { %sum = add %x, 2u; exit_if %sum } else { exit_if 0u }
          %both = if %c { %small = lt %taken, 9u; exit_if %small } else { exit_if false }
          %chosen = if %both { exit_if %x } else { exit_if %taken }
          return %chosen
        }"
    );
}

#[test]
fn unused_values_parameters_and_branches_go() {
    snapshot!(
        dead_code,
        "
        fn f(%n: u32, %c: bool) -> u32 {
          %unused = if %c { %sum = add %n, 1u; exit_if %sum } else { exit_if 0u }
          %count, %total = loop (%i = 0u, %t = 0u) {
            continue
          } continuing {
            %next = add %i, 1u
            %more = add %t, %next
            %done = ge %next, %n
            break_if %done, %next, %more, %next, %more
          }
          return %count
        }"
    );
}

#[test]
fn promotion_and_simplification_feed_each_other() {
    snapshot!(
        optimize,
        "
        fn f(%c: bool, %x: u32) -> vec2<u32> {
          %always = var true
          %same = var 0u
          %pair = var vec2<u32>(0, 0)
          %taken = load %always
          if %taken { store %same, %x; exit_if } else { store %same, 1u; exit_if }
          if %c { store %same, %x; exit_if }
          %value = load %same
          %first = access %pair, 0u
          %second = access %pair, 1u
          store %first, %value
          store %second, %value
          %result = load %pair
          return %result
        }"
    );
}

#[test]
fn an_index_out_of_range_is_not_followed_past_an_insert() {
    snapshot!(
        simplify,
        "fn f(%v: vec2<u32>, %x: u32) -> u32 {
          %w = insert %v, %x, 1u; %last = access %w, 5u
          return %last
        }"
    );
}
