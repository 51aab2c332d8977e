//! Restricting the optional parts of the language.

use sinopia_wgsl_front::{Features, Options};

use crate::support::{accept, compile_with, reject};

const BINDING: &str = "@group(0) @binding(0) var";

/// Checks that `source` is valid, but not once `feature` is taken away.
#[track_caller]
fn needs(feature: Features, source: &str) {
    accept(source);
    let options = Options { features: Features::all() - feature, ..Options::default() };
    let errors = compile_with(source, &options).expect_err(source);
    assert!(errors.render("", source).contains(&feature.to_string()), "{errors}");
}

#[test]
fn every_feature_has_a_directive_that_can_be_refused() {
    for feature in Features::all() {
        let directive = if Features::EXTENSIONS.contains(feature) { "enable" } else { "requires" };
        needs(feature, &format!("{directive} {feature};"));
        assert_eq!(Features::from_wgsl_name(&feature.to_string()), Some(feature));
    }
    assert_eq!(Features::from_wgsl_name("F16"), None);
}

#[test]
fn language_features_gate_what_they_add() {
    use Features as F;
    let texture = |ty| format!("{BINDING} t: {ty};");
    needs(
        F::READONLY_AND_READWRITE_STORAGE_TEXTURES,
        &texture("texture_storage_2d<r32uint, read>"),
    );
    needs(F::READONLY_AND_READWRITE_STORAGE_TEXTURES, "fn f() { textureBarrier(); }");
    needs(F::TEXTURE_FORMATS_TIER1, &texture("texture_storage_2d<r8unorm, write>"));
    needs(F::TEXEL_BUFFERS, &texture("texel_buffer<r32uint, read>"));
    needs(F::SIZED_BINDING_ARRAY, &texture("binding_array<texture_2d<f32>, 2>"));
    needs(F::TEXTURE_AND_SAMPLER_LET, "fn f(s: sampler) { let t = s; }");
    needs(F::PACKED_4X8_INTEGER_DOT_PRODUCT, "const a = dot4U8Packed(1, 2);");
    needs(F::UNRESTRICTED_POINTER_PARAMETERS, "fn f(p: ptr<workgroup, i32>) {}");
    needs(
        F::UNRESTRICTED_POINTER_PARAMETERS,
        "fn f(p: ptr<function, i32>) {} fn g() { var a = array(1); let p = &a[0]; f(p); }",
    );
    needs(F::POINTER_COMPOSITE_ACCESS, "fn f(p: ptr<function, vec2f>) { p.x = 1; }");
    needs(F::SWIZZLE_ASSIGNMENT, "fn f() { var v = vec2f(); v.yx = v; }");
    needs(F::IMMEDIATE_ADDRESS_SPACE, "var<immediate> a: u32;");
    needs(F::BUFFER_VIEW, "var<workgroup> b: buffer<4>;");
}

#[test]
fn extensions_must_be_enabled() {
    for (extension, source) in [
        ("f16", "const a = 1h;"),
        ("f16", "alias A = mat2x2h;"),
        ("subgroups", "fn f() { _ = subgroupElect(); }"),
        ("atomic_vec2u_min_max", "alias A = atomic<vec2u>;"),
        ("chromium_experimental_subgroup_matrix", "alias A = subgroup_matrix_left<u8, 8, 8>;"),
        ("chromium_internal_input_attachments", "alias A = input_attachment<f32>;"),
        ("chromium_experimental_pixel_local", "struct S { a: u32 } var<pixel_local> s: S;"),
    ] {
        reject(source, &format!("needs the `{extension}` extension"));
        accept(&format!("enable {extension}; {source}"));
    }
    accept("enable subgroup_size_control; fn f() { _ = subgroupElect(); }");
}
