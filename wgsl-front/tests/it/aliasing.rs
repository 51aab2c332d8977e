//! Alias analysis.

use crate::support::{accept, reject, verdicts};

#[test]
fn two_arguments_may_share_a_variable_only_to_read_it() {
    verdicts(
        "alias P = ptr<function, i32>; fn f(p: P, q: P) { _ = *p + *q; } %% var a = 1; f(&a, &a);
        alias P = ptr<function, i32>; fn f(p: P, q: P) { *p = 1; _ = q; } %% var a = 1; f(&a, &a);
        alias P = ptr<function, i32>; fn f(p: P, q: P) { *p = *q; } %% var a = 1; var b = 1; f(&a, &b);
        alias P = ptr<function, i32>; fn f(p: P, q: P) { *p = *q; } %% var a = array(1, 2); let r = &a[1]; f(&a[0], r); => point into `a`
        alias P = ptr<function, i32>; fn f(p: P, q: P) { (*p)++; (*q)++; } fn g(r: P) { f(r, r); } => point into `r`
        alias P = ptr<function, i32>; fn put(p: P) { *p = 1; } fn f(p: P, q: P) { put(q); _ = *p; } %% var a = 1; f(&a, &a); => point into `a`
        alias P = ptr<function, i32>; fn f(p: P, q: P) { return; *p = *q; } %% var a = 1; return; f(&a, &a); => point into `a`
        alias P = ptr<workgroup, atomic<i32>>; var<workgroup> a: atomic<i32>; fn f(p: P, q: P) { _ = atomicLoad(p) + atomicLoad(q); } %% f(&a, &a);
        alias P = ptr<workgroup, atomic<i32>>; var<workgroup> a: atomic<i32>; fn f(p: P, q: P) { atomicAdd(p, atomicLoad(q)); } %% f(&a, &a); => point into `a`
        alias P = ptr<workgroup, i32>; var<workgroup> b: buffer<8>; fn f(p: P, q: P) { *p = *q; } %% f(bufferView<i32>(&b, 0), bufferView<i32>(&b, 4)); => point into `b`",
    );
}

#[test]
fn an_argument_may_share_a_global_that_the_callee_names_only_to_read_it() {
    verdicts(
        "var<private> a: i32; fn f(p: ptr<private, i32>) { _ = *p + a; } %% f(&a);
        var<private> a: i32; fn f(p: ptr<private, i32>) { *p = 1; _ = &a; } %% f(&a); a = 2;
        var<private> a: i32; fn f(p: ptr<private, i32>) { *p = a; } %% f(&a); => also uses by name
        var<private> a: i32; fn g() { a = 1; } fn f(p: ptr<private, i32>) { _ = *p; g(); } %% f(&a); => also uses by name
        var<private> a: i32; fn g(p: ptr<private, i32>) { *p = 1; } fn f(p: ptr<private, i32>) { _ = *p; g(&a); } %% f(&a); => also uses by name",
    );
}

#[test]
fn many_globals_are_kept_apart() {
    let module = |last_reads: usize| -> String {
        let line = |i: usize| {
            let read = if i == 199 { last_reads } else { i + 1 };
            format!(
                "var<private> a{i}: i32; fn f{i}(p: ptr<private, i32>) {{ *p = a{read}; }}
                fn g{i}() {{ f{i}(&a{i}); }}"
            )
        };
        (0..200).map(line).collect()
    };
    accept(&module(199 - 64));
    reject(&module(199), "`f199` gets a pointer into `a199`");
}
