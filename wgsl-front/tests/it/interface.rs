//! Attributes, address spaces, entry points, stages and bindings.

use sinopia_ir_core::{BindingPoint, BuiltinValue, DepthMode, Interpolation, Io, Sampling};
use sinopia_wgsl_front::{Features, Options};

use crate::support::{accept, compile_with, reject, verdicts};

#[test]
fn attributes_have_their_places_and_their_ranges() {
    verdicts(
        "const n = 1; @group(n - 1) @binding(4294967295u) var s: sampler;
        @group(0) @group(0) @binding(0) var s: sampler; => repeated
        @group(0) var s: sampler; => needs `@binding`
        @group(-1) @binding(0) var s: sampler; => negative
        @group(0.0) @binding(0) var s: sampler; => needs `i32` or `u32`
        @group(2147483648) @binding(0) var s: sampler; => i32
        override o = 0; @group(o) @binding(0) var s: sampler; => const-expression
        @group(0) @binding(0) var<private> a: i32; => not a resource
        @id(65535) override a = 1; @id(0) override b = 1;
        @id(65536) override a = 1; => at most 65535
        @id(1) override a = 1; @id(1) override b = 1; => two overrides
        @id(1) var<private> a: i32; => cannot be applied
        @must_use fn f() {} => returns a value
        fn f(@location(0) a: f32) {} => not an entry point
        struct S { @align(32) @size(5) a: u32, @align(16) b: array<u32> }
        struct S { @align(12) a: u32 } => power of two
        struct S { @align(8) a: vec3f } => at least 16
        struct S { @size(11) a: vec3f } => at least 12
        struct S { @size(16) a: array<u32> } => not fixed
        enable chromium_internal_input_attachments; @group(0) @binding(0) var a: input_attachment<f32>; => needs `@input_attachment_index`
        enable chromium_internal_input_attachments; @group(0) @binding(0) @input_attachment_index(0) var a: sampler; => only an `input_attachment`",
    );
}

#[test]
fn address_spaces_limit_their_types() {
    verdicts(
        "var<workgroup> a: array<atomic<u32>, 2>; var<private> b: bool; var<immediate> c: mat2x2f;
        struct S { a: vec2<bool> } @group(0) @binding(0) var<storage> s: S; => cannot be in the `storage`
        @group(0) @binding(0) var<storage> a: atomic<u32>; => read-only `storage`
        @group(0) @binding(0) var<uniform> a: array<u32>; => cannot be in the `uniform`
        @group(0) @binding(0) var<uniform> a: sampler; => cannot be in the `uniform`
        var<workgroup> a: buffer; => cannot be in the `workgroup`
        var<private> a: buffer<4>; => cannot be in the `private`
        struct S { a: array<u32, 1> } var<immediate> s: S; => cannot be in the `immediate`
        %% var a: atomic<u32>; => cannot be in the `function`
        alias A = ptr<workgroup, array<u32>>; alias B = ptr<uniform, buffer>;
        alias P = ptr<private, array<u32>>; => cannot be in the `private`
        alias P = ptr<function, ptr<function, u32>>; => cannot be in the `function`
        @group(0) @binding(0) var<storage> a: array<u32, 65536>; var<private> b: array<u32, 65535>;
        struct S { a: array<u32, 65536> } var<private> s: S; => cannot be in the `private`
        enable atomic_vec2u_min_max; var<workgroup> a: array<atomic<vec2u>, 2>; => cannot be in the `workgroup`
        enable chromium_experimental_subgroup_matrix; override k: i8; => must be a scalar
        enable chromium_experimental_subgroup_matrix; struct S { @size(1) a: array<subgroup_matrix_left<f32, 8, 8>, 2> }
        enable chromium_experimental_subgroup_matrix; struct S { @size(0) a: subgroup_matrix_left<f32, 8, 8> } => needs a size
        enable chromium_experimental_subgroup_matrix; struct S { @align(2) a: subgroup_matrix_left<f32, 8, 8> } => needs an alignment
        enable chromium_experimental_subgroup_matrix; var<private> a: subgroup_matrix_left<f32, 8, 8>; => cannot be in the `private`
        enable chromium_experimental_pixel_local; struct S { a: u32 } var<pixel_local> s: S;
        enable chromium_experimental_pixel_local; var<pixel_local> s: u32; => cannot be in the `pixel_local`",
    );
}

#[test]
fn uniform_buffers_are_padded_without_the_standard_layout() {
    let features = Features::all() - Features::UNIFORM_BUFFER_STANDARD_LAYOUT;
    let options = Options { features, ..Options::default() };
    for (members, is_valid) in [
        ("a: array<vec4f, 2>, b: f32, c: mat2x2f", true),
        ("a: array<f32, 2>", false),
        ("a: f32, b: Inner", false),
        ("a: Inner, b: f32", false),
        ("a: f32, @align(16) b: Inner, @align(16) c: f32", true),
    ] {
        let source = format!(
            "struct Inner {{ x: f32 }} struct S {{ {members} }} @group(0) @binding(0) var<uniform> s: S;"
        );
        accept(&source);
        assert_eq!(compile_with(&source, &options).is_ok(), is_valid, "{members}");
    }
}

#[test]
fn structures_are_checked_even_if_no_entry_point_uses_them() {
    verdicts(
        "struct S { @builtin(position) a: vec4f, @builtin(vertex_index) b: u32, @location(0) c: u32 }
        struct S { @builtin(position) a: vec3f } => must be `vec4<f32>`
        struct S { @builtin(point_size) a: f32 } => unknown built-in value
        struct S { @builtin(position, less) a: vec4f } => no second argument
        enable clip_distances; struct S { @builtin(clip_distances) a: array<f32, 9> } => at most 8
        struct S { @location(0) a: bool } => cannot be applied to `bool`
        struct S { @location(1) a: f32, @location(0) b: f32, @location(1) c: f32 } => two members
        struct S { @invariant @location(0) a: vec4f } => only with `@builtin(position)`
        struct S { @interpolate(flat) a: f32 } => only with `@location`
        struct S { @location(0) @interpolate(linear) a: u32 } => cannot be interpolated
        struct S { @location(0) @interpolate(flat, center) a: f32 } => does not go with
        struct S { @location(0) @interpolate(linear, first) a: f32 } => does not go with",
    );
}

#[test]
fn dual_source_blending_takes_one_pair() {
    let source = |first: &str, second: &str| {
        format!("enable dual_source_blending; struct S {{ @location(0) {first}, {second} }}")
    };
    let pair = source("@blend_src(1) a: f32", "@location(0) @blend_src(0) b: f32");
    accept(&format!("{pair} @fragment fn f() -> S {{ return S(); }}"));
    reject(&format!("{pair} @fragment fn f(s: S) {{}}"), "cannot be on an input");
    for (second, error) in [
        ("b: f32", "lacks one of each"),
        ("@location(0) @blend_src(0) b: f32", "lacks one of each"),
        ("@location(0) @blend_src(2) b: f32", "at most 1"),
        ("@location(1) @blend_src(1) b: f32", "not a source"),
        ("@location(0) @blend_src(1) b: u32", "differ in type"),
    ] {
        reject(&source("@blend_src(0) a: f32", second), error);
    }
}

#[test]
fn entry_points() {
    verdicts(
        "@vertex fn f(@location(0) a: u32) -> @invariant @builtin(position) vec4f { return vec4f(); }
        @vertex fn f() {} => must return `@builtin(position)`
        @vertex @fragment fn f() {} => only one stage
        @fragment fn f(a: f32) {} => needs `@location` or `@builtin`
        @fragment fn f() -> f32 { return 1; } => needs `@location` or `@builtin`
        @fragment fn f(@location(0) a: u32) {} => needs `@interpolate(flat)`
        @fragment fn f(@location(0) @builtin(position) a: vec4f) {} => only one of
        @fragment fn f(@builtin(frag_depth) a: f32) {} => cannot be an input of a fragment shader
        struct S { @location(0) a: f32 } @fragment fn f(s: S, @location(0) b: f32) {} => two inputs
        struct S { @location(0) a: f32 } struct T { s: S } @fragment fn f(t: T) {} => nested
        @fragment fn f(@builtin(sample_mask) a: u32) -> @builtin(sample_mask) u32 { return a; }
        enable chromium_experimental_framebuffer_fetch; @fragment fn f(@color(0) a: vec4u, @location(0) b: f32) {}
        enable chromium_experimental_framebuffer_fetch; @fragment fn f() -> @color(0) f32 { return 1; } => cannot be an output
        @compute @workgroup_size(1) fn f(@location(0) a: f32) {} => cannot be an input of a compute shader
        @compute @workgroup_size(1) fn f() -> u32 { return 1; } => cannot return
        @compute fn f() {} => needs a workgroup size
        @fragment @workgroup_size(1) fn f() {} => only with `@compute`
        override o = 0u; @compute @workgroup_size(2, o) fn f() {}
        @compute @workgroup_size(1i, 1u) fn f() {} => all `i32` or all `u32`
        @compute @workgroup_size(1, 0) fn f() {} => at least 1
        @compute @workgroup_size(65536, 65536) fn f() {} => too large
        enable subgroup_size_control; @compute @workgroup_size(12) @subgroup_size(12) fn f() {} => power of two",
    );
    let members: String = (0..1024).map(|i| format!("@location({i}) m{i}: f32,")).collect();
    reject(&format!("struct S {{ {members} }} @fragment fn f(s: S) {{}}"), "at most 1023 inputs");
}

#[test]
fn attributes_reach_the_ir() {
    let module = accept(
        "@group(1) @binding(2) var s: sampler;
        @fragment fn f(@location(3) @interpolate(linear, sample) a: f32) -> @builtin(frag_depth, less) f32 { return a; }
        @compute @workgroup_size(4, 5u) fn c() {}",
    )
    .module;
    assert_eq!(module.globals.values().next().unwrap().binding, Some(BindingPoint::new(1, 2)));
    let [(_, fragment, _), (_, _, compute)] = module.entry_points().collect::<Vec<_>>()[..] else {
        panic!("expected two entry points");
    };
    let (interpolation, sampling) = (Some(Interpolation::Linear), Some(Sampling::Sample));
    assert_eq!(fragment.params[0].io, Io { interpolation, sampling, ..Io::location(3) });
    let depth_mode = Some(DepthMode::Less);
    assert_eq!(fragment.result_io, Io { depth_mode, ..Io::builtin(BuiltinValue::FragDepth) });
    let size = compute.workgroup_size.unwrap().map(|size| module.constants.as_index(size));
    assert_eq!(size, [4, 5, 1].map(Some));
}

#[test]
fn stages_limit_all_that_they_reach() {
    for (declaration, statement, stages) in [
        ("", "discard;", "fragment"),
        ("", "return; _ = false && dpdx(1.0) > 0;", "fragment"),
        ("", "storageBarrier();", "compute"),
        ("enable subgroups;", "_ = subgroupElect();", "fragment compute"),
        ("var<workgroup> a: i32;", "let p = &a;", "compute"),
        ("@group(0) @binding(0) var<storage> a: i32;", "_ = a;", "vertex fragment compute"),
        ("@group(0) @binding(0) var<storage, read_write> a: i32;", "_ = a;", "fragment compute"),
        (
            "@group(0) @binding(0) var a: texture_storage_1d<r32uint, write>;",
            "_ = a;",
            "fragment compute",
        ),
        (
            "enable chromium_internal_input_attachments;
             @group(0) @binding(0) @input_attachment_index(0) var a: input_attachment<f32>;",
            "_ = a;",
            "fragment",
        ),
        (
            "enable chromium_experimental_subgroup_matrix;",
            "var m: subgroup_matrix_left<f32, 8, 8>;",
            "compute",
        ),
    ] {
        let module =
            format!("{declaration} fn inner() {{ {statement} }} fn outer() {{ inner(); }}");
        for (stage, entry_point) in [
            ("vertex", "fn f() -> @builtin(position) vec4f { outer(); return vec4f(); }"),
            ("fragment", "fn f() { outer(); }"),
            ("compute", "@workgroup_size(1) fn f() { outer(); }"),
        ] {
            let source = format!("{module} @{stage} {entry_point}");
            if stages.contains(stage) {
                accept(&source);
            } else {
                reject(&source, &format!("cannot be used in a {stage} shader"));
            }
        }
    }
}

#[test]
fn an_entry_point_uses_one_global_in_each_slot() {
    let others: String = (0..70).map(|i| format!("@fragment fn e{i}() {{ use_a(); }}")).collect();
    for (prefix, error) in [
        ("@group(0) @binding(0) var<uniform>", "two resources"),
        ("var<immediate>", "two `immediate` variables"),
    ] {
        let module = format!("{prefix} a: u32; {prefix} b: u32; fn use_a() {{ _ = a; }} {others}");
        accept(&format!("{module} @fragment fn f() {{ _ = b; }} fn g() {{ _ = a + b; }}"));
        reject(&format!("{module} @fragment fn f() {{ _ = b; use_a(); }}"), error);
    }
}
