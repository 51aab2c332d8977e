//! Storage textures and texel buffers.

use sinopia::{Features, Options};
use sinopia_harness::or_skip;
use sinopia_harness::vulkan::vk::Format;
use sinopia_harness::vulkan::{Device, Resource, Shader, TextureShape};
use xtask::testing::compile;

use super::loads::{Address, INDEX_TYPES, address_arguments, size_queries};
use super::{Call, Case, Kind, Texel, check};

fn kinds() -> impl Iterator<Item = Kind> {
    let kinds = Texel::COLORS.into_iter().flat_map(Kind::all).filter(|kind| !kind.is_cube());
    kinds.map(|kind| Kind { shape: kind.shape.levels(1), ..kind })
}

fn format_name(texel: Texel) -> &'static str {
    ["rgba32float", "rgba32sint", "rgba32uint"][texel as usize]
}

fn storage_type(kind: Kind, access: &str) -> String {
    format!("texture_storage_{}<{}, {access}>", kind.dimension, format_name(kind.texel))
}

fn loads<'a>(kind: Kind) -> Vec<Call<'a, Address>> {
    let loads = INDEX_TYPES.map(|types| {
        Call::new(
            format!("textureLoad(t, {})", address_arguments(kind, types)),
            move |case: &Address| {
                let (_, layer, coords) = case.clamped(kind.shape);
                kind.texel.at(0, layer, coords)
            },
        )
    });
    size_queries(kind).into_iter().chain(loads).collect()
}

/// Stores its own number to each address, and gives the words that the texture then holds.
fn store(
    device: &'static Device,
    kind: Kind,
    ty: &str,
    resource: Resource<'_>,
    types: [&str; 2],
) -> Vec<u32> {
    let wgsl = format!(
        "@group(0) @binding(0) var t: {ty};
        struct Case {{ {} }}
        @group(0) @binding(1) var<storage> cases: array<Case>;

        @compute @workgroup_size(1) fn main() {{
            for (var i = 0u; i < arrayLength(&cases); i++) {{
                let c = cases[i];
                textureStore(t, {}, vec4<{}>(vec4(i + 1, 2, 3, 4)));
                textureBarrier();
            }}
        }}",
        Address::MEMBERS,
        address_arguments(kind, types),
        kind.texel.scalar(),
    );
    let (words, cases) = (compile(&wgsl, &Options::default()), Address::all());
    let inputs = device.buffer(&cases.iter().flat_map(Case::words).collect::<Vec<_>>());
    let dispatch = device.dispatch(Shader::new(&words, "main"), [1; 3]);
    dispatch.bind(0, 0, resource).bind(0, 1, inputs.storage()).run().unwrap();
    let texels = kind.shape.texels().map(|(_, layer, coords)| {
        let is_here = |case: &Address| {
            let axes = ..kind.components().len();
            case.coords.map(i32::cast_unsigned)[axes] == coords[axes]
                && (!kind.is_arrayed() || case.layer == layer as i32)
        };
        cases
            .iter()
            .rposition(is_here)
            .map_or([0.0; 4], |index| [index as f32 + 1.0, 2.0, 3.0, 4.0])
    });
    texels.flat_map(|texel| kind.texel.encode(texel)).collect()
}

#[test]
fn storage_textures_give_their_texels_and_sizes() {
    let device = or_skip!(Device::get());
    for (kind, access) in kinds().zip(["read", "read_write", "read"].into_iter().cycle()) {
        let (declaration, texture) =
            (format!("t: {}", storage_type(kind, access)), kind.create(device));
        check(device, &[(&declaration, texture.storage())], &Address::all(), &loads(kind));
    }
}

#[test]
fn stores_outside_a_texture_change_nothing() {
    let device = or_skip!(Device::get());
    for (index, kind) in kinds().enumerate() {
        let (ty, texture) = (
            storage_type(kind, ["write", "read_write"][index / 2 % 2]),
            device.texture(kind.shape),
        );
        let expected = store(device, kind, &ty, texture.storage(), INDEX_TYPES[index % 3]);
        assert_eq!(texture.read::<u32>(), expected, "{ty}");
    }
}

#[test]
fn texel_buffers_are_like_textures_of_one_dimension() {
    let device = or_skip!(Device::get());
    for (kind, types) in kinds().filter(|kind| kind.dimension == "1d").zip(INDEX_TYPES) {
        let ty = |access| format!("texel_buffer<{}, {access}>", format_name(kind.texel));
        let buffer = device.buffer(&kind.create(device).read::<u32>());
        let resource = Resource::StorageTexels(&buffer, kind.shape.format);
        check(device, &[(&format!("t: {}", ty("read")), resource)], &Address::all(), &loads(kind));
        buffer.write(&[0u32; 32]);
        let expected = store(device, kind, &ty("read_write"), resource, types);
        assert_eq!(buffer.read::<u32>(), expected);
    }
}

#[test]
fn bgra_texels_lie_in_memory_with_blue_first() {
    let device = or_skip!(Device::get());
    let words = compile(
        "@group(0) @binding(0) var bgra: texture_storage_2d<bgra8unorm, read_write>;
        @group(0) @binding(1) var<storage, read_write> loaded: vec4u;

        fn paint(t: texture_storage_2d<bgra8unorm, read_write>) {
            textureStore(t, vec2(1, 0), vec4f(10, 20, 30, 40) / 255);
        }

        @compute @workgroup_size(1) fn main() {
            loaded = vec4u(round(255 * textureLoad(bgra, vec2(0, 0))));
            paint(bgra);
        }",
        &Options::default(),
    );
    let texture = device
        .texture_with(TextureShape::d2(Format::R8G8B8A8_UNORM, 2, 1), &[[1u8, 2, 3, 4], [0; 4]]);
    let loaded = device.buffer(&[0u32; 4]);
    let dispatch = device.dispatch(Shader::new(&words, "main"), [1; 3]);
    dispatch.bind(0, 0, texture.storage()).bind(0, 1, loaded.storage()).run().unwrap();
    assert_eq!(loaded.read::<u32>(), [3, 2, 1, 4]);
    assert_eq!(texture.read::<[u8; 4]>()[1], [30, 20, 10, 40]);
}

#[test]
fn a_texture_barrier_shows_each_invocation_what_the_others_stored() {
    let device = or_skip!(Device::get());
    let wgsl = "@group(0) @binding(0) var t: texture_storage_1d<r32uint, read_write>;

        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
            textureStore(t, i, vec4(i));
            textureBarrier();
            let opposite = textureLoad(t, 63 - i);
            textureBarrier();
            textureStore(t, i, opposite);
        }";
    for features in [Features::empty(), Features::VULKAN_MEMORY_MODEL] {
        let words = compile(wgsl, &Options { features, ..Options::default() });
        let texture = device.texture(TextureShape::d1(Format::R32_UINT, 64));
        device
            .dispatch(Shader::new(&words, "main"), [1; 3])
            .bind(0, 0, texture.storage())
            .run()
            .unwrap();
        assert_eq!(texture.read::<u32>(), Vec::from_iter((0..64).rev()));
    }
}

#[test]
fn a_binding_array_gives_the_texture_at_a_clamped_index() {
    let device = or_skip!(Device::get());
    let words = compile(
        "@group(0) @binding(0) var textures: binding_array<texture_2d<f32>, 2>;
        @group(0) @binding(1) var<storage, read_write> results: array<f32>;

        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
            results[id.x] = textureLoad(textures[id.x], vec2(0), 0).x;
        }",
        &Options::default(),
    );
    let shape = TextureShape::d2(Format::R32_SFLOAT, 1, 1);
    let (textures, results) =
        ([5f32, 6.0].map(|n| device.texture_with(shape, &[n])), device.buffer(&[0f32; 3]));
    let dispatch =
        device.dispatch(Shader::new(&words, "main"), [3, 1, 1]).bind(0, 1, results.storage());
    dispatch.bind_array(0, 0, textures.iter().map(|texture| texture.sampled())).run().unwrap();
    assert_eq!(results.read::<f32>(), [5.0, 6.0, 6.0]);
}
