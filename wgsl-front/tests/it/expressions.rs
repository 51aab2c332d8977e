//! Typing and constant evaluation.

use crate::support::verdicts;

#[test]
fn abstract_values_convert_only_where_they_must() {
    verdicts(
        "const a = array(1, 2); const b: u32 = a[1i]; const c: f32 = a[0]; const_assert b == 2;
        const a = array(vec2(1), vec2(2.5)); const b: array<vec2f, 2> = a;
        %% const a = frexp(8.0); let b = a; let c: f32 = b.fract; const_assert a.exp == 4;
        %% _ = 1 << 40; _ = 1e100; let a: u32 = 1 << 31u;
        %% const a = array(1, 2); var i = 0; let b: u32 = a[i]; => expected `u32`, found `i32`
        %% var n = 1u; let a: u32 = 1 << n; => expected `u32`, found `i32`
        const a: i32 = 1.0; => expected `i32`
        const a = (1 - 2) + 1u; => does not fit",
    );
}

#[test]
fn constructors() {
    verdicts(
        "const_assert all(vec4(vec2(1), 2, 3u) == vec4u(1, 1, 2, 3)) && all(vec2u(vec2(1.5)) == vec2(1u));
        const_assert mat2x2(1, 2, 3, 4)[1].x == 3.0 && all(vec3() == vec3(0)) && bool(2) && !bool();
        struct S { a: u32, b: array<f32, 2> } const_assert S(1, array(2, 3)).b[1] == 3 && S().a == 0;
        const a = vec3(1, 2); => needs 3 components, found 2
        const a = vec2(1i, 2u); => no type in common
        const a = vec2<u32>(1.5); => expected `u32`
        const a = vec2(array(1)); => cannot make
        const a = mat2x2(1i, 2, 3, 4); => holds floats
        const a = mat2x2f(vec2f(), 1, 2); => needs 2 columns
        const a = mat2x2(); => needs the template list
        const a = array<i32, 2>(1); => needs 2 elements
        const a = array<i32>(); => cannot be made by a constructor
        const a = array<array<i32, 70000>, 1>(); => at most 65535
        const a = i32(vec2(1)); => cannot convert
        const a = i32(1, 2); => needs 1 argument
        struct S { a: i32 } const a = S(1, 2); => needs 1 member",
    );
}

#[test]
fn bitcasts_and_builtins() {
    verdicts(
        "const_assert bitcast<u32>(1.0f) == 0x3f800000 && bitcast<u32>(4000000000) == 4000000000;
        const a = bitcast<vec2u>(1u); => cannot bitcast
        const a = bitcast(1u); => needs the template list
        const a = abs<i32>(1); => takes no template list
        const a = dot(1, 2); => no overload of `dot`
        enable subgroups; %% let id = 1; _ = subgroupBroadcast(1, id); => must be a const-expression
        var<workgroup> b: buffer<16>; %% _ = bufferView<bool>(&b, 0); => cannot view a buffer
        var<workgroup> b: buffer<16>; %% _ = bufferArrayView<u32>(&b, 0, 4); => cannot view a buffer
        enable chromium_experimental_subgroup_matrix; %% _ = subgroup_matrix_left<i8, 8, 8>(1000);",
    );
}

#[test]
fn one_constant_operand_can_be_an_error() {
    verdicts(
        "%% var a = 1; let zero = 0; let far = 9; a = a / zero + vec2(a)[far];
        %% var a = 1; a /= 0; => divisor is zero
        %% var a = 1; _ = a << 32; => 32
        override a = 1; override b = a % 0; => divisor is zero
        %% var a = vec2(1); _ = a[2]; => out of bounds
        @group(0) @binding(0) var<storage> a: array<i32>; %% _ = a[-1]; => out of bounds",
    );
}

#[test]
fn short_circuits_skip_evaluation_but_not_typing() {
    verdicts(
        "const_assert !(false && 1 / 0 == 0) && (true || sqrt(-1.0) > 0);
        const_assert true || (true && array(1, 2)[2] == 5000000000u - 1); => too large
        const_assert true || (true && array(1u, 2)[2] == 5000000000);
        %% var a = 1; _ = false && a / 0 == 0;
        const a = true && 1 / 0 == 0; => divisor is zero
        const a = false && 1; => expected `bool`
        const a = false && array<bool, 1 / 0>()[0]; => divisor is zero
        const a = array(5000000000); const b = false && array<i32, 1>(a[0])[0] == 1; %% let c = a; => does not fit
        %% var a = true; const b = false && a; => cannot be used in a const-expression",
    );
}

#[test]
fn references_and_pointers() {
    verdicts(
        "struct S { a: array<vec3f, 2> } %% var s: S; let p = &s.a[1]; p.x = (*p).zy.x + p[0];
        %% let a = 1; _ = &a; => cannot take the address
        %% var a = vec2(1); _ = &a.x; => part of a vector
        %% var a = vec2(1); _ = &(a[0]); => part of a vector
        @group(0) @binding(0) var s: sampler; %% _ = &s; => texture or a sampler
        %% var a = 1; _ = *a; => needs a pointer
        %% var a = 1; _ = a[0]; => cannot index
        %% var a = vec2(1); _ = a[0.0]; => an index must be
        %% _ = vec2(1).z; => no member `z`
        %% _ = vec2(1).xg; => no member `xg`
        %% _ = vec2(1).xxxxx; => no member
        var<workgroup> a: atomic<i32>; %% let b = a; => cannot read a whole",
    );
}
