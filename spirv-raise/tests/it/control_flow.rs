//! The passes that reshape control flow.

use sinopia_spirv_raise::{Options, Safety, Workarounds};

use crate::harness::snapshot;

#[test]
fn early_returns_leave_a_region() {
    snapshot!(
        merge_returns,
        "
        fn f(%a: bool, %b: bool) -> u32 {
          if %a { return 1u }
          loop {
            if %b { return 2u }
            exit_loop
          }
          return 3u
        }"
    );
}

#[test]
fn a_continuing_block_always_reaches_its_back_edge() {
    snapshot!(
        remove_unreachable,
        Options { safety: Safety::empty(), ..Options::default() },
        "
        fn f(%c: bool) {
          loop (%i = 1u) {
            continue
          } continuing {
            %x = if %c { unreachable } else { exit_if 1u }
            unreachable
          }
          unreachable
        }"
    );
}

#[test]
fn a_bounded_loop_does_not_lead_to_unreachable() {
    snapshot!(
        remove_unreachable,
        "fn f() -> u32 { loop { continue } continuing { repeat }; unreachable }"
    );
}

#[test]
fn a_switch_becomes_a_row_of_ifs() {
    snapshot!(
        switch_as_if,
        Options { workarounds: Workarounds::SWITCH_AS_IF, ..Options::default() },
        "
        fn f(%x: i32) -> u32 {
          %y = switch %x {
            case 1, 2 { exit_switch 10u }
            case 3, default { exit_switch 20u }
            case 4 { return 0u }
          }
          return %y
        }"
    );
}

#[test]
fn a_continue_leaves_one_switch_at_a_time() {
    snapshot!(
        relay_continues,
        "fn f(%x: u32) {
          loop {
            switch %x {
              case 1u { continue 1u }
              default {
                switch %x { default {
                  %r = switch %x { case 2u { continue %x } default { exit_switch 5i } }
                  exit_switch
                } }
                exit_switch
              }
            }
            exit_loop
          } continuing (%carried: u32) { repeat }
          return
        }"
    );
}
