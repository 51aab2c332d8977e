//! What lowered code computes, and in what order.

use sinopia_ir_interp::Dispatch;

use crate::support::accept;

/// Runs `body`, and gives what it passed to `log`. `log` returns its argument, and `yes` and `no`
/// log theirs too.
#[track_caller]
fn logged(body: &str) -> Vec<i32> {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> output: array<i32>;
        var<private> shared_value = 1;
        fn log(x: i32) -> i32 {{ output[0]++; output[output[0]] = x; return x; }}
        fn yes(x: i32) -> bool {{ return log(x) == x; }}
        fn no(x: i32) -> bool {{ return log(x) != x; }}
        fn change() -> i32 {{ shared_value = 100; return 10; }}
        fn log_all(v: vec4i) {{ log(v.x); log(v.y); log(v.z); log(v.w); }}
        @compute @workgroup_size(1) fn main() {{ {body} }}"
    );
    let mut output = [0i32; 32];
    Dispatch::new(&accept(&source).module).buffer(0, 0, &mut output).run().unwrap();
    output[1..=output[0] as usize].to_vec()
}

#[test]
fn operands_are_read_from_left_to_right() {
    assert_eq!(logged("log(shared_value + change());"), [11]);
    assert_eq!(logged("log(change() + shared_value);"), [110]);
    assert_eq!(logged("log(vec2((shared_value), change()).x);"), [1]);
    assert_eq!(logged("shared_value += change(); log(shared_value);"), [11]);
    assert_eq!(
        logged("var a: array<vec2i, 2>; a[log(1)][log(0)] += log(5); log(a[1].x);"),
        [1, 0, 5, 5]
    );
}

#[test]
fn short_circuits_skip_calls() {
    assert_eq!(logged("_ = no(1) && yes(2); _ = yes(3) || yes(4); _ = false && yes(5);"), [1, 3]);
    assert_eq!(logged("log(i32((no(1) || yes(2)) && (yes(3) && no(4))));"), [1, 2, 3, 4, 0]);
    assert_eq!(logged("var a = 1; log(i32(a > 0 && (a > 5 || abs(a) == 1)));"), [1]);
}

#[test]
fn swizzles_write_the_components_that_they_name() {
    let after = |assignment| {
        logged(&format!("var v = vec4(1, 2, 3, 4); var i = 1; {assignment}; log_all(v);"))
    };
    assert_eq!(after("v.wy = vec2(7, 8)"), [1, 8, 3, 7]);
    assert_eq!(after("v.yzwx = v"), [4, 1, 2, 3]);
    assert_eq!(after("v.zyx.xz *= 10"), [10, 2, 30, 4]);
    assert_eq!(after("v.xw[i] = v.wzy[i]"), [1, 2, 3, 3]);
}

#[test]
fn branches_and_loops() {
    assert_eq!(
        logged("if no(1) {} else if yes(2) { log(3); } else if yes(4) {} else { log(5); }"),
        [1, 2, 3]
    );
    assert_eq!(
        logged(
            "for (var i = 0; i < 9; i += log(1)) { switch i { case 0 { continue; } case 1 { break; } default { return; } } log(7); }"
        ),
        [1, 7, 1],
    );
    assert_eq!(
        logged(
            "var i = 0; loop { var fresh: i32; fresh++; continuing { i += log(fresh); break if i == 2; } }"
        ),
        [1, 1]
    );
    assert_eq!(logged("loop { log(1); break; log(2); continuing { log(3); } } log(4);"), [1, 4]);
}
