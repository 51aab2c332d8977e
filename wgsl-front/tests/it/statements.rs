//! Assignments and control flow.

use crate::support::{accept, verdicts};

#[test]
fn assignments() {
    verdicts(
        "%% var a = vec2f(); a *= mat2x2f(); a += 1; a.yx = a; (a.xy).x = 1; a.xx[1] = 2;
        %% var a = 1.0; a *= vec2f(); => expected `f32`
        %% var a = 1.0; a++; => needs `i32` or `u32`
        %% let a = 1; a = 2; => cannot assign to `a`
        %% var a = 1; let p = &a; p = 2; => cannot assign to `p`
        %% var a = vec2f(); a.xx = a; => same component twice
        @group(0) @binding(0) var<storage> a: i32; %% a = 1; => cannot assign to `a`
        var<workgroup> a: atomic<i32>; %% a += 1; => cannot assign to an atomic",
    );
}

#[test]
fn switches() {
    verdicts(
        "%% switch 1 { case 4000000000, 1u, default {} }
        %% switch 1 {} => no `default`
        %% switch 1 { default {} case default {} } => already covered
        %% switch 1 { case 2, 1 + 1i, default {} } => already covered
        %% switch 1i { case 1u, default {} } => expected `i32`
        %% switch 1.0 { default {} } => needs `i32` or `u32`
        %% let a = 1; switch a { case a, default {} } => cannot be used in a const-expression",
    );
}

#[test]
fn jumps() {
    verdicts(
        "%% loop { continuing { loop { continue; continuing { break if true; } } break if true; } }
        %% loop { continuing { switch 1 { default { break; } } break if true; } }
        %% break; => must be in a loop or a `switch`
        %% switch 1 { default { continue; } } => must be in a loop
        %% loop { continuing { if true { break; } } } => cannot leave a `continuing`
        %% loop { break; continuing { continue; } } => cannot be in a `continuing`
        %% loop { break; continuing { loop { return; } } } => cannot be in a `continuing`
        %% loop { let a = true; if a { continue; } let b = a; continuing { break if a; } }
        %% loop { if true { continue; } let b = true; continuing { break if b; } } => `continue` skips",
    );
}

#[test]
fn behaviours() {
    verdicts(
        "fn f(c: bool) -> i32 { if c { return 1; } else if !c { return 2; } else { return 3; } }
        fn f() -> i32 { loop { return 1; continuing { break if true; } } }
        fn f() -> i32 { switch 1 { default { return 1; } } }
        fn f() -> i32 { switch 1 { default { break; return 1; } } } => without returning
        fn f() -> i32 { while true { return 1; } } => without returning
        fn f() -> i32 { discard; } => without returning
        fn f() -> i32 { return; } => needs a value
        %% return 1; => returns nothing
        %% loop { continue; break; } => never ends
        %% return; for (;;) {} => never ends",
    );
}

#[test]
fn unreachable_statements_are_checked_and_give_valid_ir() {
    verdicts(
        "fn f(a: i32) -> i32 { return 1; let b = a + 1; if b > 1 { return b; _ = b + 1; } return b; }
        fn f(a: i32) { loop { break; let b = a + 1; continuing { break if b > 1; } } }
        fn f(a: i32) { for (var i = 0; ; i++) { if a > 0 { break; } else { return; } i += a; continue; } }
        %% return; _ = 1 / 0; => divisor is zero",
    );
    let source = "fn f() { return; _ = 1; _ = 2; }";
    assert_eq!(accept(source).warnings.len(), 1);
    assert_eq!(
        accept(&format!("diagnostic(off, chromium.unreachable_code); {source}")).warnings,
        []
    );
}
