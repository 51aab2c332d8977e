//! Scopes, types and declarations.

use crate::support::verdicts;

#[test]
fn scopes() {
    verdicts(
        "const a = b; const b = 1; fn f() { g(S(a)); } fn g(s: S) {} struct S { m: T } alias T = i32;
        const n = 2; fn f(n: f32, a: array<i32, n>) {}
        const a = 1; %% const a = a + 1; { const a = a + 1; const_assert a == 3; }
        alias f32 = bool; const a: f32 = true; const b = vec2f(1.5);
        fn f() { let f = 1; _ = f; }
        %% for (var i = 0; i < 2; i++) { var i = 1.0; }
        %% loop { let a = 1; continuing { let a = a; break if a == 1; } }
        const a = 1; fn a() {} => declared twice
        fn f(a: i32) { let a = 1; } => declared twice
        %% let a = 1; {} let a = 2; => declared twice
        %% { let a = 1; } _ = a; => cannot find `a`
        %% for (var i = 0; i < 2; i += step_size) { let step_size = 1; } => cannot find `step_size`
        fn f() { g(); } fn g() { f(); } => is recursive
        struct S { a: array<S, 2> } => in terms of itself
        const i32 = 1; var<private> a: i32; => expected a type",
    );
}

#[test]
fn one_fault_gives_one_error() {
    verdicts(
        "const a = nothing; const b = a; fn f(p: array<i32, b>) {} %% f(); _ = nothing; => cannot find
        fn f() -> i32 { return true; } %% let a: i32 = f(); => expected `i32`
        %% var a: vec2h; var b: f16; _ = 1h; => needs the `f16` extension",
    );
}

#[test]
fn types() {
    verdicts(
        "alias A = array<array<atomic<u32>, 2u>>; struct S { a: i32, b: A }
        const n = 2; fn f(a: array<i32, 2u>) {} %% f(array<i32, n>());
        alias A = vec2<vec2f>; => found `vec2<f32>`
        alias A = mat2x2<i32>; => `f32` or `f16`
        alias A = atomic<f32>; => `i32` or `u32`
        alias A = vec3; => needs the template list
        alias A = i32<i32>; => takes no template list
        alias A = array<i32, 0>; => must be from 1
        alias A = array<i32, 1.0>; => must be an integer
        alias A = array<i32, 0x40000000>; => larger than
        alias A = array<sampler, 1>; => cannot be an element
        alias A = array<array<i32>, 1>; => cannot be an element
        struct S { a: array<i32>, b: i32 } => cannot be this member
        struct S { a: array<i32> } struct T { s: S } => cannot be a member
        struct S { a: i32, a: u32 } => two members
        struct S { a: i32, b: i32, c: i32, d: i32, e: i32, f: i32, g: i32, h: i32, a: i32 } => two members
        alias P = ptr<function, i32, read>; => takes no access mode
        alias P = ptr<storage, i32, write>; => cannot be write-only
        alias P = ptr<i32, function>; => expected an address space
        alias T = texture_storage_2d<read, r32uint>; => expected a texel format
        alias T = texel_buffer<r32uint, write>; => cannot be write-only
        alias B = binding_array<sampler, 2>; => expected a sampled texture
        alias B = buffer<6>; => multiple of 4
        enable f16; alias B = buffer<6>;",
    );
}

#[test]
fn arrays_sized_by_overrides() {
    verdicts(
        "override n = 1; var<workgroup> a: array<i32, n>; fn f(p: ptr<workgroup, array<i32, n>>) {} %% f(&a);
        override n = 1; var<workgroup> a: array<i32, n * 2>; %% let p: ptr<workgroup, array<i32, n * 2>> = &a; => expected `ptr
        override n = 1; alias A = array<array<i32, n>, 2>; => cannot be an element
        override n = 1; var<workgroup> a: array<i32, n>; %% _ = a; => cannot read a whole
        %% let n = 1; _ = array<i32, n>(); => must be a const- or override-expression",
    );
}

#[test]
fn variables_and_values() {
    verdicts(
        "override a: f32; override b = a * 2; var<private> c = vec2(b, 1); const d: array<f32, 1> = array(1);
        var<private> a; => needs a type or an initializer
        var a: i32; => needs an address space
        var<function> a: i32; => cannot be in the `function`
        var<workgroup> a = 1; => cannot have an initializer
        %% var<private> a: i32; => cannot be declared in a function
        override a = vec2(1); => must be a scalar
        override a = 1; const b = a; => cannot be used in a const-expression
        var<private> a = 1; override b = a; => cannot be used in a const- or override-expression
        fn f() -> i32 { return 1; } const a = f(); => cannot be used in a const-expression
        const a = dpdx(1.0); => cannot be used in a const-expression
        %% let a = 1; const_assert a == 1; => cannot be used in a const-expression
        %% let a = 2147483648; => does not fit
        const_assert 1 > 2; => assertion failed",
    );
}

#[test]
fn functions() {
    verdicts(
        "fn f(t: texture_2d<f32>, s: sampler, p: ptr<storage, array<i32>>) {}
        fn f(a: atomic<i32>) {} => cannot be the type of a parameter
        fn f(p: ptr<function, i32>) -> ptr<function, i32> { return p; } => cannot be returned
        fn f(a: i32) {} %% f(); => takes 1 argument, found 0
        fn f(a: i32) {} %% f(1.0); => expected `i32`
        fn f() {} %% _ = f(); => returns nothing
        @compute @workgroup_size(1) fn f() {} %% f(); => is an entry point
        fn f() -> i32 { return 1; } %% f();
        @must_use fn f() -> i32 { return 1; } %% f(); => must be used
        %% abs(1); => must be used
        %% vec2f(); => must be used
        var<workgroup> b: buffer<16>; fn f(p: ptr<workgroup, buffer<8>>, q: ptr<workgroup, buffer>) {} %% f(&b, &b);
        var<workgroup> b: buffer<16>; fn f(p: ptr<workgroup, buffer<32>>) {} %% f(&b); => expected `ptr
        var<workgroup> b: buffer<12>; fn f(p: ptr<workgroup, buffer>) { _ = bufferView<u32>(p, 8); } %% f(&b);
        fn f(p: ptr<workgroup, buffer>) { _ = bufferView<u32>(p, 8); } fn g(p: ptr<workgroup, buffer>) { f(p); } fn h(p: ptr<workgroup, buffer<8>>) { g(p); } => too small for `g`",
    );
}
