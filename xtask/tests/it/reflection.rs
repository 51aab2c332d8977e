//! Reflection describes the SPIR-V that comes with it.

use sinopia::ir::BindingPoint;
use sinopia::raise::{DepthRangeOffsets, Remap};
use sinopia::reflect::{Reflection, Resource};
use sinopia::{Options, Shader, Target};

fn reflect(source: &str, options: &Options) -> Reflection {
    let (shader, _) = Shader::from_wgsl(source, &Default::default()).unwrap();
    let (words, reflection) = shader.clone().reflect(options).unwrap();
    assert_eq!(words, shader.generate(options).unwrap());
    reflection
}

#[test]
fn the_json_has_everything_that_a_pipeline_needs() {
    let source = "
        enable f16;
        struct Light { color: vec3f, turn: mat2x2h }
        struct Scene { count: u32, lights: array<Light> }
        struct Varyings { @builtin(position) at: vec4f, @location(1) @interpolate(flat) id: vec2u }
        @id(3) override scale = 0.1;
        override width: u32;
        @group(0) @binding(0) var<storage, read_write> scene: Scene;
        @group(0) @binding(1) var shadow: texture_depth_cube_array;
        @group(1) @binding(0) var canvas: texture_storage_2d<bgra8unorm, write>;
        var<immediate> bias: f32;
        var<workgroup> tile: array<f32, width>;

        @compute @workgroup_size(width, 2)
        fn update() { scene.lights[0].color.x = tile[0] * scale; _ = canvas; }

        @fragment
        fn shade(in: Varyings) -> @builtin(frag_depth) f32 {
            return bias + f32(textureNumLayers(shadow));
        }";
    let mut options = Options::default();
    options.overrides.insert("width".into(), 5.0);
    options.depth_range_offsets = Some(DepthRangeOffsets { min: 8, max: 12 });
    options
        .bindings
        .remap
        .push(Remap { from: BindingPoint::new(0, 0), to: BindingPoint::new(2, 7) });
    insta::assert_snapshot!(serde_json::to_string_pretty(&reflect(source, &options)).unwrap());
}

#[test]
fn bindings_that_passes_add_are_listed() {
    let source = "
        enable chromium_experimental_framebuffer_fetch;
        @group(0) @binding(0) var video: texture_external;
        @fragment
        fn main(@color(1) below: vec4f) -> @location(0) vec4f {
            return below + textureLoad(video, vec2(0));
        }";
    let reflection = reflect(source, &Options::default());
    let bindings = &reflection.entry_points[0].bindings;
    assert!(bindings.iter().map(|it| (it.group, it.binding)).eq([(0, 0), (0, 1), (0, 2), (0, 3)]));
    let resources: Vec<_> = bindings.iter().map(|binding| &binding.resource).collect();
    use Resource::{InputAttachment, Texture, UniformBuffer};
    assert!(matches!(
        resources[..],
        [Texture(_), Texture(_), UniformBuffer { .. }, InputAttachment { index: 1, .. }]
    ));
}

#[test]
fn extensions_that_the_version_includes_are_left_out() {
    let source = "
        enable f16, subgroups;
        @fragment fn main(@location(0) x: f32) -> @location(0) f32 { return f32(subgroupAdd(f16(x))); }";
    let needs = |target| reflect(source, &Options { target, ..Options::default() }).vulkan;
    let (old, new) = (needs(Target::Vulkan1_1), needs(Target::Vulkan1_2));
    assert_eq!(old.features, ["shaderFloat16", "shaderSubgroupExtendedTypes"]);
    assert!(old.subgroup_operations.contains(&"VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"));
    assert_eq!(
        old.extensions,
        ["VK_KHR_shader_float16_int8", "VK_KHR_shader_subgroup_extended_types"]
    );
    assert_eq!((new.version, new.features, new.extensions), ((1, 2), old.features, vec![]));
}

#[test]
fn the_deepest_structs_are_described_on_a_small_stack() {
    let nested = (1..250).map(|depth| format!("struct S{depth} {{ inner: S{} }}\n", depth - 1));
    let source = nested.collect::<String>()
        + "struct S0 { x: f32 }
        @group(0) @binding(0) var<storage> deep: S249;
        @compute @workgroup_size(1) fn main() { _ = &deep; }";
    let describe = move || {
        let reflection = reflect(&source, &Options::default());
        (reflection.schema.rust().to_string(), serde_json::to_string(&reflection).unwrap())
    };
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    let (rust, json) = thread.spawn(describe).unwrap().join().unwrap();
    assert!(rust.contains("pub struct S249") && json.contains("\"S249\""));
}
