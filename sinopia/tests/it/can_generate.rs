//! Each refusal, and the nearest thing that is allowed.

use sinopia::ir::{BindingPoint, Module};
use sinopia::raise::{Bindings, DepthRangeOffsets, ExternalTexture, Remap, StaticSampler};
use sinopia::{DepthRangeFault, Features, Options, Refusal, ShaderFeatures, Target, can_generate};

fn check(text: &str, change: impl FnOnce(&mut Options)) -> Result<(), Refusal> {
    let module: Module = text.parse().unwrap();
    sinopia::Shader::new(module.clone()).unwrap();
    let mut options = Options::default();
    change(&mut options);
    let verdict = can_generate(&module, &options);
    if verdict.is_ok() {
        sinopia::generate(module, &options).unwrap();
    }
    verdict
}

const TWO: &str = "@fragment fn a() { return }\n@fragment fn b() { return }";

#[test]
fn entry_points_must_exist_and_be_renamed_one_at_a_time() {
    let with = |entry: Option<&str>, name: &str| {
        check(TWO, |options| {
            (options.entry_point, options.rename_entry_point) =
                (entry.map(Into::into), Some(name.into()))
        })
    };
    assert_eq!(with(Some("a"), "main"), Ok(()));
    assert_eq!(with(Some("a"), "ma\0in"), Err(Refusal::NulInEntryPointName));
    assert_eq!(with(None, "main"), Err(Refusal::AmbiguousRename { count: 2 }));
    assert_eq!(
        with(Some("c"), "main").unwrap_err().to_string(),
        "there is no entry point named `c`; the module has `a`, `b`"
    );
}

#[test]
fn pixel_local_memory_is_refused_where_it_is_used() {
    let text = "
        struct Pixel { depth: f32 }
        var<pixel_local> $pixel: Pixel
        @fragment fn uses() { mention $pixel; return }
        @fragment fn does_not() { return }";
    assert!(matches!(check(text, |_| {}), Err(Refusal::PixelLocal { .. })));
    assert_eq!(check(text, |options| options.entry_point = Some("does_not".into())), Ok(()));
}

#[test]
fn an_entry_point_has_one_block_of_push_constants() {
    let globals = "var<immediate> $x: u32\nvar<immediate> $y: u32\n";
    let both = format!("{globals}@fragment fn a() {{ mention $x; mention $y; return }}");
    let one_each = format!(
        "{globals}@fragment fn a() {{ mention $x; return }}\n@fragment fn b() {{ mention $y; return }}"
    );
    assert!(matches!(check(&both, |_| {}), Err(Refusal::SeveralPushConstants { .. })));
    assert_eq!(check(&one_each, |_| {}), Ok(()));
}

#[test]
fn the_depth_range_needs_two_free_words() {
    let text = "
        var<immediate> $own: vec3<f16>
        @fragment fn main() -> @builtin(frag_depth) f32 { mention $own; return 0.5f }";
    let fault = |min, max| match check(text, |options| {
        options.depth_range_offsets = Some(DepthRangeOffsets { min, max })
    }) {
        Ok(()) => None,
        Err(Refusal::DepthRangeOffset { offset, fault, .. }) => Some((offset, fault)),
        Err(other) => panic!("{other}"),
    };
    assert_eq!(fault(0x1000, 8), None);
    assert_eq!(fault(8, 0x1004), Some((0x1004, DepthRangeFault::TooLarge)));
    assert_eq!(fault(10, 16), Some((10, DepthRangeFault::Unaligned)));
    assert_eq!(fault(8, 8), Some((8, DepthRangeFault::Shared)));
    assert_eq!(fault(8, 4), Some((4, DepthRangeFault::InsidePushConstants { size: 8 })));
}

#[test]
fn bindings_map_one_to_one_except_for_static_samplers() {
    let [a, b, slot] = [0, 1, 9].map(|binding| BindingPoint::new(0, binding));
    let with = |bindings: Bindings| check(TWO, |options| options.bindings = bindings);
    let moving = |moves: &[(BindingPoint, BindingPoint)]| Bindings {
        remap: moves.iter().map(|&(from, to)| Remap { from, to }).collect(),
        ..Bindings::default()
    };
    let shared = Err(Refusal::SlotMappedTwice { first: a, second: b, slot });

    assert_eq!(with(moving(&[(a, b), (b, a)])), Ok(()));
    assert_eq!(with(moving(&[(a, b), (a, slot)])), Err(Refusal::BindingMappedTwice { from: a }));
    assert_eq!(with(moving(&[(a, slot), (b, slot)])), shared);
    let static_samplers = vec![StaticSampler { texture: a, sampler: b }];
    assert_eq!(with(Bindings { static_samplers, ..moving(&[(a, slot), (b, slot)]) }), Ok(()));
    let external_textures = vec![ExternalTexture { texture: b, plane1: slot, parameters: a }];
    assert_eq!(with(Bindings { external_textures, ..moving(&[(a, slot)]) }), shared);
}

#[test]
fn a_feature_that_the_device_lacks_is_refused() {
    let text = "
        struct Counter { hits: atomic<u64> }
        @group(0) @binding(0) var<storage, read_write> $counter: Counter
        @fragment fn main() { %sum = subgroupAdd 1.0h; mention $counter; return }";
    use ShaderFeatures as F;
    let used = F::FLOAT16 | F::SUBGROUPS | F::INT64 | F::INT64_ATOMICS;
    assert_eq!(check(text, |options| options.unsupported = !used), Ok(()));
    for lacking in used {
        let verdict = check(text, |options| options.unsupported = lacking);
        assert!(
            matches!(verdict, Err(Refusal::UnsupportedFeature { feature, .. }) if feature == lacking)
        );
    }
}

#[test]
fn scalar_layout_needs_its_feature() {
    let text = "
        @rules(scalar) struct Packed { a: vec3<f32>, b: vec3<f32> }
        @group(0) @binding(0) var<storage> $packed: Packed
        @fragment fn main() -> @location(0) vec3<f32> { %b = access $packed, 1u; %v = load %b; return %v }";
    assert!(matches!(
        check(text, |_| {}),
        Err(Refusal::BufferLayout { needs_scalar_layout: true, .. })
    ));
    assert_eq!(check(text, |options| options.features = Features::SCALAR_BLOCK_LAYOUT), Ok(()));
}

#[test]
fn several_kernels_with_a_specialized_size_need_vulkan_1_3() {
    let text = "
        override $size: u32 = 8u
        @compute @workgroup_size($size, 1u, 1u) fn a() { return }
        @compute @workgroup_size(1u, 1u, 1u) fn b() { return }";
    let with = |target| {
        check(text, |options| (options.specialization_constants, options.target) = (true, target))
    };
    assert!(matches!(with(Target::Vulkan1_2), Err(Refusal::SharedWorkgroupSize { .. })));
    assert_eq!(with(Target::Vulkan1_3), Ok(()));
}

#[test]
fn a_struct_with_an_address_has_no_zero() {
    let text = "struct S { m: subgroup_matrix_left<f32, 8, 8>, p: ptr<device, u32> }
        var<private> $own: S
        @compute @workgroup_size(64) fn main() { %s: S = construct; store $own, %s; return }";
    let generated = sinopia::generate(text.parse().unwrap(), &Default::default());
    assert!(matches!(generated, Err(sinopia::Error::InvalidIr(_))));
}
