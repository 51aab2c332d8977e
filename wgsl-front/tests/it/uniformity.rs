//! Uniformity analysis and diagnostic filters.

use sinopia_wgsl_front::{Features, Options, Severity};

use crate::support::{accept, compile, compile_with, on_a_small_stack, reject, verdicts};

/// `u` is uniform and `n` is not. `need(x)` demands that control flow and `x` be uniform.
const PRELUDE: &str = "enable subgroups;
    @group(0) @binding(0) var<uniform> u: i32;
    var<private> n: i32;
    var<workgroup> w: array<i32, 4>;
    fn need(x: i32) { if x == 0 { workgroupBarrier(); } }
    fn sync() { workgroupBarrier(); }";

/// Each line starts with `+` if it is uniform enough and `-` if not. What follows a `%%`, or else
/// the whole line, is the body of a function.
#[track_caller]
fn table(lines: &str) {
    for line in lines.lines().map(str::trim) {
        let (verdict, text) = line.split_at(1);
        let (module, body) = text.split_once("%%").unwrap_or(("", text));
        let source = format!("{PRELUDE} {module} fn test() {{ {body} }}");
        match verdict {
            "+" => _ = accept(&source),
            _ => reject(&source, "uniform"),
        }
    }
}

#[test]
fn control_flow_comes_together_unless_some_can_jump_away() {
    table(
        "+ if u == 0 { sync(); }
        - if n == 0 { sync(); }
        - if n == 0 {} else if u == 0 { sync(); }
        + if u == 0 { sync(); } else if n == 0 {}
        + if n == 0 {} sync();
        + if n == 0 { discard; } sync();
        - if n == 0 { return; } sync();
        - if u == 0 {} else if n == 0 { return; } sync();
        - switch n { default { sync(); } }
        + switch n { case 0 { break; } default {} } sync();
        - switch u { default { if n == 0 { break; } sync(); } }
        + switch u { case 0 { if n == 0 { break; } } default { sync(); } }
        - fn f() -> bool { sync(); return true; } %% _ = n == 0 && f();
        + fn f() -> bool { sync(); return true; } %% _ = f() || n == 0; sync();
        - if false && n == 0 { sync(); }
        + return; if n == 0 { sync(); }
        + if u == 0 { return; } else { return; } need(n);",
    );
}

#[test]
fn loops_carry_divergence_into_the_next_iteration() {
    table(
        "+ for (var i = 0; i < u; i++) { sync(); }
        - for (var i = 0; i < n; i++) { sync(); }
        - for (var i = 0; i < u; i += n) { sync(); }
        + while n == 0 {} sync();
        - loop { sync(); if n == 0 { break; } }
        - loop { sync(); continuing { break if n == 0; } }
        - loop { sync(); if n == 0 { continue; } break; }
        - loop { if u == 0 { break; } switch n { case 0 { continue; } default {} } sync(); }
        + loop { sync(); if n == 0 { break; } else { return; } }
        + loop { if n == 0 { break; } break; continuing { sync(); } }
        - loop { if u == 0 { return; } continuing { break if n == 0; } } sync();
        + loop { sync(); if u == 0 { break; } while n == 0 {} }",
    );
}

#[test]
fn variables_hold_the_assignments_that_reach_them() {
    table(
        "+ var a = n; a = 1; need(a);
        - var a = 1; a += n; need(a);
        - var a = 1; if n == 0 { a = 1; } need(a);
        - var a = n; if u == 0 { a = 1; } need(a);
        - var a = n; if u == 0 {} else { a = 1; } need(a);
        + var a = n; if u == 0 { a = 1; } else { a = 2; } need(a);
        + var a = n; if u == 0 { a = 1; } else if u == 1 { return; } else { a = 2; } need(a);
        - var a = n; if u == 0 { a = 1; } else if u == 1 {} else { a = 2; } need(a);
        + var a = 1; if u == 0 { a = n; } else { need(a); }
        + var a = 1; if u == 0 { a = n; return; } need(a);
        - var a = 1; switch u { default { a = n; if u == 0 { break; } a = 1; } } need(a);
        + var a = n; switch u { case 0 { a = 1; break; } default { a = 2; } } need(a);
        - var a = 1; var b = 1; while u == 0 { need(a); a = b; b = n; }
        - var a = 1; while u == 0 { while u == 1 { a = n; } } need(a);
        + var a = n; loop { a = 1; if u == 0 { break; } a = n; } need(a);
        - var a = 1; loop { if u == 0 { break; } a = n; } need(a);
        - var a = 1; while u == 0 { a = n; if u == 1 { continue; } a = 1; } need(a);
        + var a = 1; loop { need(a); a = n; continuing { a = 1; break if u == 0; } }
        + while u == 0 { var a: i32; need(a); a = n; }
        - var a = 1; while n == 0 { a = 2; } need(a);",
    );
}

#[test]
fn only_a_full_assignment_forgets_the_old_value() {
    table(
        "- var a = array(n); a[0] = 1; need(a[0]);
        + var a = array(n); a = array(1); need(a[0]);
        - var a = array(1, 2); a[n] = 1; need(a[0]);
        - var a = array(1, 2); need(a[n]);
        - var v = vec2(n); v.x = 1; v.y = 1; need(v.x);
        + var v = vec2(n); v.yx = vec2(1); need(v.x);
        + var a = n; let p = &a; *&*p = 1; need(a);
        - var a = array(1, 2); var i = n; let p = &a[i]; i = 0; need(*p);
        + var a = array(1, 2); var i = 0; let p = &a[i]; i = n; need(*p);",
    );
}

#[test]
fn calls_pass_uniformity_both_ways() {
    table(
        "+ fn f(a: i32, b: i32) -> i32 { return a; } %% need(f(u, n));
        - fn f(a: i32, b: i32) -> i32 { return a; } %% need(f(n, u));
        - fn f(a: i32) -> i32 { if a == 0 { return 1; } return 1; } %% need(f(n));
        - fn f() -> i32 { return n; } %% need(f());
        + fn f() { if n == 0 { return; } } %% f(); sync();
        + fn f(p: ptr<function, i32>) { *p = 1; } %% var a = n; f(&a); need(a);
        - fn f(p: ptr<function, i32>) { *p = 1; } %% var a = array(n); f(&a[0]); need(a[0]);
        - fn f(p: ptr<function, i32>) { *p = n; } %% var a = 1; f(&a); need(a);
        - fn f(p: ptr<function, i32>) { if u == 0 { return; } *p = 1; } %% var a = n; f(&a); need(a);
        - fn f(p: ptr<function, i32>) { need(*p); } %% var a = n; f(&a);
        - fn f(p: ptr<function, i32>) { need(*p); } %% var a = array(1, 2); f(&a[n]);
        - fn f(p: ptr<function, i32>) { *p = n; } %% var a = 1; while u == 0 { need(a); f(&a); }
        + fn f(p: ptr<function, i32>, q: ptr<function, i32>) { let t = *p; *p = *q; *q = t; } %% var a = n; var b = 1; f(&a, &b); need(a);
        - fn f(p: ptr<function, i32>, q: ptr<function, i32>) { let t = *p; *p = *q; *q = t; } %% var a = n; var b = 1; f(&a, &b); need(b);
        - fn f(p: ptr<function, i32>, q: ptr<function, i32>) { let t = n; *p = t; *q = t; } %% var a = 1; var b = 1; f(&a, &b); need(b);
        - fn f(p: ptr<private, i32>) { need(*p); } %%",
    );
}

#[test]
fn sources() {
    table(
        "- need(w[0]);
        + need(workgroupUniformLoad(&w[u]));
        - _ = workgroupUniformLoad(&w[n]);
        + @group(1) @binding(0) var<storage> s: i32; %% need(s);
        - @group(1) @binding(0) var<storage, read_write> s: i32; %% need(s);
        + @group(1) @binding(0) var<storage, read_write> s: array<i32>; %% need(i32(arrayLength(&s)));
        - var<workgroup> a: atomic<i32>; %% need(atomicLoad(&a));
        + @group(1) @binding(0) var t: texture_storage_1d<r32sint, read>; %% need(textureLoad(t, 0).x);
        - @group(1) @binding(0) var t: texture_storage_1d<r32sint, read_write>; %% need(textureLoad(t, 0).x);
        - if dpdx(1.0) > 0 { _ = dpdx(1.0); }
        + override o = 1; %% need(o);
        + @compute @workgroup_size(1) fn m(@builtin(workgroup_id) i: vec3u) { need(i32(i.x)); } %%
        - @compute @workgroup_size(1) fn m(@builtin(local_invocation_id) i: vec3u) { need(i32(i.x)); } %%
        - struct S { @builtin(workgroup_id) a: vec3u, @builtin(local_invocation_id) b: vec3u } @compute @workgroup_size(1) fn m(s: S) { need(i32(s.a.x)); } %%
        - @fragment fn m(@builtin(subgroup_size) i: u32) { if i == 4 { _ = subgroupElect(); } } %%",
    );
}

#[test]
fn subgroup_operations_need_only_their_subgroup_to_agree() {
    table(
        "+ if subgroupAdd(u) == 0 { _ = subgroupElect(); }
        - need(subgroupAdd(u));
        - if subgroupElect() { _ = subgroupAdd(1); }
        - _ = subgroupShuffleUp(1, u32(n));
        + _ = subgroupShuffleUp(n, u32(u));
        + _ = subgroupShuffle(1, n);
        + @compute @workgroup_size(1) fn m(@builtin(subgroup_id) i: u32) { if i == 0 { _ = subgroupElect(); } } %%
        - @compute @workgroup_size(1) fn m(@builtin(subgroup_id) i: u32) { if i == 0 { sync(); } } %%",
    );
    let source = format!("{PRELUDE} fn f() {{ if subgroupAll(true) {{ _ = subgroupElect(); }} }}");
    let features = Features::all() - Features::SUBGROUP_UNIFORMITY;
    assert!(compile_with(&source, &Options { features, ..Options::default() }).is_err());
}

#[test]
fn subgroup_matrices() {
    let prelude = "enable chromium_experimental_subgroup_matrix; var<private> n: u32;
        var<workgroup> w: array<f32, 64>; alias M = subgroup_matrix_left<f32, 8, 8>;";
    for (body, error) in [
        ("if n == 0 { var m: array<M, 2>; }", "must be declared in subgroup-uniform"),
        ("if n == 0 { _ = M(); }", "must be called in subgroup-uniform"),
        ("_ = M(f32(n));", "argument 1"),
        ("_ = subgroupMatrixLoad<M, row_major>(&w, n, 8);", "argument 2"),
    ] {
        let source = format!("{prelude} fn f() {{ {body} }}");
        reject(&source, error);
        accept(&format!("diagnostic(off, chromium.subgroup_matrix_uniformity); {source}"));
    }
    accept(&format!("{prelude} fn f() {{ let m = M(); if n == 0 {{ var copy = m; }} }}"));
}

/// The severities of a module's diagnostics. `$` stands for a derivative in a non-uniform branch,
/// and `(off)` for a filter on derivatives.
fn severities(source: &str) -> Vec<Severity> {
    let mut source = source.replace('$', "if n == 0 { _ = dpdx(1.0); }") + "var<private> n: i32;";
    for level in ["off", "info", "warning", "error"] {
        source = source
            .replace(&format!("({level})"), &format!("diagnostic({level}, derivative_uniformity)"));
    }
    let diagnostics = compile(&source).map_or_else(|errors| errors.to_vec(), |it| it.warnings);
    diagnostics.iter().map(|diagnostic| diagnostic.severity).collect()
}

#[test]
fn the_nearest_filter_around_the_builtin_decides() {
    use Severity::*;
    assert_eq!(severities("fn f() { $ }"), [Error]);
    assert_eq!(severities("(off); fn f() { $ }"), []);
    assert_eq!(
        severities("(off); @(warning) fn f() { $ @(info) { $ } $ } fn g() { $ }"),
        [Warning, Info, Warning]
    );
    assert_eq!(severities("(off); fn f() @(error) { $ }"), [Error]);
    assert_eq!(severities("fn f() { @(off) $ $ }"), [Error]);
    assert_eq!(
        severities("fn f() { @(off) loop @(info) { $ continuing { break if true; } } }"),
        [Info]
    );
    assert_eq!(
        severities("fn g() { _ = dpdx(1.0); } @(off) fn f() { if n == 0 { g(); } }"),
        [Error]
    );
    assert_eq!(
        severities("@(info) fn g() { _ = dpdx(1.0); } fn f() { if n == 0 { g(); } }"),
        [Info]
    );
    assert_eq!(
        severities("fn f() { if n == 0 { @(info) { _ = dpdx(1.0); } _ = dpdy(1.0); } }"),
        [Error]
    );
    assert_eq!(severities("(off); fn f() { if n == 0 { workgroupBarrier(); } }"), [Error]);
    assert_eq!(severities("enable chromium_disable_uniformity_analysis; fn f() { $ }"), []);
    assert_eq!(severities("diagnostic(off, unheard_of); diagnostic(off, other.tool);"), [Warning]);
}

#[test]
fn filters_must_agree() {
    verdicts(
        "diagnostic(off, a.b); diagnostic(off, a.b); diagnostic(info, a.c);
        diagnostic(off, a.b); diagnostic(info, a.b); => two filters
        @diagnostic(off, a.b) @diagnostic(off, a.b) fn f() {} => two filters
        %% @diagnostic(off, a.b) if true @diagnostic(info, a.b) {}
        diagnostic(loud, a.b); => unknown severity
        %% @must_use {} => cannot be applied to a statement
        @diagnostic(off, a.b) var<private> a: i32; => cannot be applied",
    );
}

/// Each shape moves a value through 10,000 variables or calls, to a use that must be uniform.
#[test]
fn long_functions_and_deep_calls() {
    const COUNT: usize = 10_000;
    fn each(text: &str) -> String {
        let line = |i: usize| text.replace('#', &i.to_string()).replace('$', &(i + 1).to_string());
        (0..COUNT).map(line).collect()
    }
    on_a_small_stack(|| {
        let variables = each("var v$ = 0;");
        let in_function = |body: String| {
            format!("fn f() {{ var v0 = FIRST; {variables} {body} need(v{COUNT}); }}")
        };
        for shape in [
            in_function(each("if u == # { v$ = v#; }")),
            in_function(each("while u == # { v$ = v#; }")),
            in_function(format!("loop {{ {} }}", each("if u == # { break; } v$ = v#;"))),
            in_function(format!(
                "while u == 0 {{ {} {{}} }}",
                each("if u == # { v$ = v#; } else ")
            )),
            in_function(format!(
                "while u == 0 {{ switch u {{ {} default {{}} }} }}",
                each("case # { v$ = v#; }")
            )),
            each("fn g#(x: i32) { g$(x); }")
                + &format!("fn g{COUNT}(x: i32) {{ need(x); }} fn f() {{ g0(FIRST); }}"),
        ] {
            let with = |first| {
                sinopia_wgsl_front::parse(
                    &(PRELUDE.to_owned() + &shape.replace("FIRST", first)),
                    &Options::default(),
                )
            };
            assert!(with("u").is_ok());
            let errors = with("n").unwrap_err();
            assert!(errors.len() == 1 && errors[0].related.len() < 20, "{errors}");
        }
    });
}
