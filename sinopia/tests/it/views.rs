//! What reflection says of untyped buffers.

use sinopia::Shader;
use sinopia::reflect::Resource;

#[test]
fn the_least_size_of_a_buffer_covers_the_views_of_each_entry_point() {
    let source = "
        struct List { head: vec4u, rest: array<u32> }
        @group(0) @binding(0) var<storage, read_write> bytes: buffer;
        fn clear(p: ptr<storage, buffer, read_write>) { bufferView<List>(p, 32).rest[0] = 0; }
        @compute @workgroup_size(1) fn list() { clear(&bytes); }
        @compute @workgroup_size(1) fn pair() { *bufferView<vec2u>(&bytes, 0) = vec2u(); }";
    let (shader, _) = Shader::from_wgsl(source, &Default::default()).unwrap();
    let (_, reflection) = shader.reflect(&Default::default()).unwrap();
    let sizes = reflection.entry_points.iter().map(|entry| match entry.bindings[0].resource {
        Resource::StorageBuffer { min_size, .. } => min_size,
        ref other => panic!("{other:?}"),
    });
    assert_eq!(sizes.collect::<Vec<_>>(), [52, 8]);
}

#[test]
fn each_of_many_entry_points_needs_only_what_its_own_calls_view() {
    let mut source = "@group(0) @binding(0) var<storage, read_write> bytes: buffer;
        fn f0() { *bufferView<u32>(&bytes, 0) = 0; }"
        .to_owned();
    for n in 1..=100 {
        let (offset, callee) = (4 * n, n - 1);
        source += &format!(
            "fn f{n}() {{ *bufferView<u32>(&bytes, {offset}) = 0; f{callee}(); }}
            @compute @workgroup_size(1) fn e{n}() {{ f{n}(); }}"
        );
    }
    let (shader, _) = Shader::from_wgsl(&source, &Default::default()).unwrap();
    for entry in shader.reflect(&Default::default()).unwrap().1.entry_points {
        let size = 4 * entry.name[1..].parse::<u32>().unwrap() + 4;
        let resource = &entry.bindings[0].resource;
        assert!(matches!(*resource, Resource::StorageBuffer { min_size, .. } if min_size == size));
    }
}

#[test]
fn an_override_sizes_a_buffer_in_words_unless_f16_is_enabled() {
    let compiles = |(directive, bytes)| {
        let source = format!(
            "{directive} override size = {bytes}; var<workgroup> bytes: buffer<size>;
            @compute @workgroup_size(1) fn main() {{ *bufferView<u32>(&bytes, 0) = 1; }}"
        );
        let (shader, _) = sinopia::Shader::from_wgsl(&source, &Default::default()).unwrap();
        let through_text = shader.module().to_string().parse().unwrap();
        sinopia::generate(through_text, &Default::default()).is_ok()
    };
    let cases = [("", 8), ("", 6), ("enable f16;", 6), ("enable f16;", 7)];
    assert_eq!(cases.map(compiles), [true, false, true, false]);
}
