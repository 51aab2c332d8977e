//! What the IR has and WGSL lacks, run on the interpreter and on a Vulkan device.

use sinopia::ir::Module;
use sinopia::reflect::Reflection;
use sinopia::{Features, Options, Target};
use sinopia_fuzz::validator_flags;
use sinopia_harness::vulkan::{Device, Resource, Shader, TextureShape, vk};
use sinopia_harness::{assert_valid, or_skip};
use sinopia_ir_interp::Dispatch;

struct Compiled {
    module: Module,
    words: Vec<u32>,
    reflection: Reflection,
}

impl Compiled {
    /// Compiles IR text, which must be valid for every target.
    fn new(text: &str, features: Features) -> Self {
        let module: Module = text.parse().unwrap_or_else(|error| panic!("{error}"));
        let shader = sinopia::Shader::new(module.clone()).unwrap();
        let [(words, reflection), ..] = Target::ALL.map(|target| {
            let options = Options { target, features, ..Options::default() };
            let compiled = shader.clone().reflect(&options).unwrap_or_else(|e| panic!("{e}"));
            assert_valid(&compiled.0, target.name(), &validator_flags(&options));
            compiled
        });
        Self { module, words, reflection }
    }

    #[track_caller]
    fn needs(self, features: &[&str]) -> Self {
        assert_eq!(self.reflection.vulkan.features, features);
        self
    }

    fn shader(&self, name: &str) -> Shader<'_> {
        Shader::new(&self.words, name)
    }

    /// Runs one workgroup on the buffer at binding 0, and checks what that holds afterwards.
    #[track_caller]
    fn turns(&self, before: &[u8], after: &[u8]) {
        let mut interpreted = before.to_vec();
        Dispatch::new(&self.module).buffer(0, 0, &mut interpreted).run().unwrap();
        assert_eq!(interpreted, after, "on the interpreter");

        let device = or_skip!(Device::get());
        let buffer = device.buffer(before);
        device.dispatch(self.shader("main"), [1; 3]).bind(0, 0, buffer.storage()).run().unwrap();
        assert_eq!(buffer.read::<u8>(), after, "on the device");
    }
}

/// The bytes of numbers of any types, one after another.
macro_rules! bytes {
    ($($number:expr),* $(,)?) => { [$(&$number.to_le_bytes()[..]),*].concat() };
}

#[test]
fn a_narrow_unsigned_index_is_not_taken_as_signed() {
    let text = "@group(0) @binding(0) var<storage, read_write> $data: array<u32, 256>
        @compute @workgroup_size(1) fn main() {
          %first = access $data, 0u; %number = load %first; %index: u8 = convert %number
          %dynamic = access $data, %index; store %dynamic, 1u
          %constant = access $data, 201u8; store %constant, 2u
          return
        }";
    let mut before = [0; 1024];
    before[0] = 200;
    let mut after = before;
    (after[4 * 200], after[4 * 201]) = (1, 2);
    Compiled::new(text, Features::empty()).turns(&before, &after);
}

#[test]
fn a_continue_leaves_nested_switches() {
    let text = "@group(0) @binding(0) var<storage, read_write> $data: u32
        @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) %zero: u32) {
          loop (%i = 0u) {
            %done = ge %i, 2u
            if %done { exit_loop }
            switch %zero {
              case 0u {
                switch %i {
                  case 0u, 1u {
                    switch %zero { case 0u { continue } default { exit_switch } }
                    exit_switch
                  }
                  default { exit_switch }
                }
                store $data, 1u
                exit_switch
              }
              default { exit_switch }
            }
            continue
          } continuing { %next = add %i, 1u; repeat %next }
          return
        }";
    Compiled::new(text, Features::empty()).turns(&bytes![7u32], &bytes![7u32]);
}

/// A kernel that replaces each triple `[a, b, _]` of `ty` with `[a, b, result]`.
fn on_triples(ty: &str, count: usize, body: &str) -> Compiled {
    let text = format!(
        "@group(0) @binding(0) var<storage, read_write> $data: array<array<{ty}, 3>>
        @compute @workgroup_size({count})
        fn main(@builtin(local_invocation_index) %i: u32) {{
          %pa = access $data, %i, 0; %pb = access $data, %i, 1; %out = access $data, %i, 2
          %a = load %pa; %b = load %pb
          {body}
          store %out, %result
          return
        }}"
    );
    Compiled::new(&text, Features::empty())
}

/// WGSL's rules for integers hold at every width: operations wrap, a division that has no answer
/// gives its left side, and a shift count is taken modulo the width.
macro_rules! integer_tests {
    ($($ty:ident needs $features:expr,)*) => {$(
        #[test]
        fn $ty() {
            let minus_one = !(0 as $ty);
            let pairs = [(<$ty>::MAX, 3), (<$ty>::MIN, minus_one), (100, 0), (minus_one - 6, 2)];
            let divides = |a: $ty, b: $ty| a.checked_div(b).is_some();
            let cases: [(&str, &dyn Fn($ty, $ty) -> $ty); 7] = [
                ("%c = mul %a, %b; %result = sub %c, %a", &|a, b| a.wrapping_mul(b).wrapping_sub(a)),
                ("%result = div %a, %b", &|a, b| if divides(a, b) { a / b } else { a }),
                ("%result = rem %a, %b", &|a, b| if divides(a, b) { a % b } else { 0 }),
                ("%n: u32 = convert %b; %result = shr %a, %n", &|a, b| a.wrapping_shr(b as u32)),
                ("%c = abs %b; %d = max %a, %b; %result = xor %c, %d", &|a, b| (b as i128).unsigned_abs() as $ty ^ a.max(b)),
                ("%f: f32 = convert %b; %g = mul %f, 1e30f; %result: TY = convert %g; ", &|_, b| saturated!($ty, b as f32 * 1e30)),
                ("%v: vec2<TY> = construct %a, %b; %result = dot %v, %v", &|a, b| a.wrapping_mul(a).wrapping_add(b.wrapping_mul(b))),
            ];
            for (body, expected) in cases {
                let name = stringify!($ty);
                let before = pairs.map(|(a, b): ($ty, $ty)| bytes![a, b, 0 as $ty]).concat();
                let after = pairs.map(|(a, b)| bytes![a, b, expected(a, b)]).concat();
                on_triples(name, pairs.len(), &body.replace("TY", name)).needs(&$features).turns(&before, &after);
            }
        }
    )*};
}

/// As in WGSL, the limit is the largest integer that the float can hold exactly.
macro_rules! saturated {
    ($ty:ident, $float:expr) => {{
        let spare = (<$ty>::MAX.count_ones()).saturating_sub(f32::MANTISSA_DIGITS);
        ($float as $ty).min(<$ty>::MAX >> spare << spare)
    }};
}

integer_tests! {
    i8 needs ["shaderInt8", "storageBuffer8BitAccess"],
    u8 needs ["shaderInt8", "storageBuffer8BitAccess"],
    i16 needs ["shaderInt16", "storageBuffer16BitAccess"],
    u16 needs ["shaderInt16", "storageBuffer16BitAccess"],
    i64 needs ["shaderInt64"],
    u64 needs ["shaderInt64"],
}

#[test]
fn f64_keeps_its_precision() {
    let tiny = 2f64.powi(-40);
    on_triples("f64", 1, "%sum = add %a, %b; %root = sqrt 16f64; %result = mul %sum, %root")
        .needs(&["shaderFloat64"])
        .turns(&bytes![1f64, tiny, 0f64], &bytes![1f64, tiny, 4.0 + 4.0 * tiny]);
}

#[test]
fn atomics_of_64_bits_and_of_floats() {
    let text = "
        struct Totals { sum: atomic<u64>, least: atomic<i64>, mass: atomic<f32>, most: atomic<f32> }
        @group(0) @binding(0) var<storage, read_write> $totals: Totals
        var<workgroup> $shared: atomic<u64>
        @compute @workgroup_size(16)
        fn main(@builtin(local_invocation_index) %i: u32) {
          atomicAdd $shared, 0x100000001u64
          workgroupBarrier
          %count = atomicLoad $shared
          %sum = access $totals, 0; atomicAdd %sum, %count
          %wide: i64 = convert %i; %low = mul %wide, -4294967296i64
          %least = access $totals, 1; atomicMin %least, %low
          %x: f32 = convert %i
          %mass = access $totals, 2; atomicAdd %mass, %x
          %most = access $totals, 3; atomicMax %most, %x
          return
        }";
    let needed = [
        "shaderBufferFloat32AtomicAdd",
        "shaderBufferFloat32AtomicMinMax",
        "shaderBufferInt64Atomics",
        "shaderInt64",
        "shaderSharedInt64Atomics",
    ];
    Compiled::new(text, Features::empty()).needs(&needed).turns(
        &bytes![0u64, 0i64, 0.5f32, 0f32],
        &bytes![256 * 0x1_0000_0001u64, -15i64 << 32, 120.5f32, 15f32],
    );
}

#[test]
fn device_addresses_are_stored_offset_and_followed() {
    let text = "
        struct Node { value: vec3<u32>, next: u64 }
        struct Roots { nodes: ptr<device, Node>, out: ptr<device, array<u32>> }
        var<immediate> $roots: Roots
        fn value_of(%node: ptr<device, Node>) -> u32 {
          %whole = load %node
          %y = access %whole, 0, 1
          return %y
        }
        @compute @workgroup_size(2)
        fn main(@builtin(local_invocation_index) %i: u32) {
          %roots = load $roots
          %nodes = access %roots, 0
          %own = offset %nodes, %i
          %cursor = var %own
          %sum = loop (%sum.1 = 0u) {
            %node = load %cursor
            %value = call value_of(%node)
            %link = access %node, 1; %bits = load %link
            %next: ptr<device, Node> = bitcast %bits
            store %cursor, %next
            continue
          } continuing {
            %more = add %sum.1, %value
            %done = eq %bits, 0u64
            break_if %done, %more, %more
          }
          %out = access %roots, 1
          %slot = access %out, %i
          store %slot, %sum
          return
        }";
    let compiled =
        Compiled::new(text, Features::empty()).needs(&["bufferDeviceAddress", "shaderInt64"]);
    // The first node leads to the third, and the second to the first.
    let nodes =
        |base: u64| [[1 << 32, 0, base + 64, 0], [20 << 32, 0, base, 0], [300 << 32, 0, 0, 0u64]];

    let (mut list, mut sums) = (nodes(0x1000), [0u32; 2]);
    let dispatch = Dispatch::new(&compiled.module).immediates(&[0x1000u64, 0x2000]);
    dispatch.device_buffer(0x1000, &mut list).device_buffer(0x2000, &mut sums).run().unwrap();
    assert_eq!(sums, [301, 321]);

    let device = or_skip!(Device::get());
    let (list, sums) = (device.buffer(&nodes(0)), device.buffer(&[0u32; 2]));
    list.write(&nodes(list.address()));
    let dispatch = device.dispatch(compiled.shader("main"), [1; 3]);
    dispatch.push_constants(0, &[list.address(), sums.address()]).run().unwrap();
    assert_eq!(sums.read::<u32>(), [301, 321]);
}

#[test]
fn each_block_layout_puts_members_where_its_rules_say() {
    // The words at which `v.z`, `m[1].x` and `list[1]` lie, and how many there are.
    let layouts = [
        ("std140", 16, Features::empty(), [6, 12, 20], 24),
        ("std430", 4, Features::empty(), [6, 10, 13], 16),
        ("scalar", 4, Features::SCALAR_BLOCK_LAYOUT, [3, 6, 9], 10),
    ];
    for (rules, stride, features, [v, m, list], count) in layouts {
        let text = format!(
            "@rules({rules}) struct S {{
              first: f32, v: vec3<f32>, m: mat2x2<f32>, list: array<f32, 2, stride({stride})>
            }}
            @group(0) @binding(0) var<storage, read_write> $s: S
            @compute @workgroup_size(1)
            fn main() {{
              %whole = load $s
              %z = access %whole, 1, 2; %m = access %whole, 2; %x = access %m, 1, 0
              %to_m = access $s, 2, 1, 0; store %to_m, %z
              %to_list = access $s, 3, 1; store %to_list, %x
              return
            }}"
        );
        let before: Vec<_> = (0..count).map(|word| word as f32).collect();
        let mut after = before.clone();
        (after[m], after[list]) = (before[v], before[m]);
        let bytes =
            |words: Vec<f32>| words.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<_>>();
        Compiled::new(&text, features).turns(&bytes(before), &bytes(after));
    }
}

#[test]
fn runtime_descriptor_arrays_take_non_uniform_indices() {
    let text = "
        @group(0) @binding(0) var<storage, read_write> $out: array<f32>
        @group(1) @binding(0) var $images: binding_array<combined<texture_2d<f32>>>
        @group(2) @binding(0) var<storage> $buffers: binding_array<array<f32>>
        @compute @workgroup_size(3)
        fn main(@builtin(local_invocation_index) %i: u32) {
          %index = non_uniform %i
          %pointer = access $images, %index; %image = load %pointer
          %sampled = textureSampleLevel %image, vec2<f32>(0.5), 0f
          %fetched = textureLoad %image, vec2<u32>(7, 0), 0u
          %texel = add %sampled, %fetched; %red = access %texel, 0
          %last = access $buffers, %index, 9u; %extra = load %last
          %sum = add %red, %extra
          %slot = access $out, %i; store %slot, %sum
          return
        }";
    let compiled = Compiled::new(text, Features::empty()).needs(&[
        "runtimeDescriptorArray",
        "shaderSampledImageArrayNonUniformIndexing",
        "shaderStorageBufferArrayNonUniformIndexing",
    ]);
    let device = or_skip!(Device::get());
    let shape = TextureShape::d2(vk::Format::R32_SFLOAT, 1, 1);
    let images = [1f32, 2.0, 3.0].map(|red| device.texture_with(shape, &[red]));
    // They are equally long, since lavapipe gives every invocation the length of the first one's.
    let buffers = [10f32, 20.0, 30.0].map(|last| device.buffer(&[0.0, last]));
    let sampler = device.sampler(vk::Filter::NEAREST, vk::SamplerAddressMode::REPEAT);
    let out = device.buffer(&[0f32; 3]);
    device
        .dispatch(compiled.shader("main"), [1; 3])
        .bind(0, 0, out.storage())
        .bind_array(1, 0, images.iter().map(|image| Resource::Combined(image, &sampler)))
        .bind_array(2, 0, buffers.iter().map(|buffer| buffer.storage()))
        .run()
        .unwrap();
    assert_eq!(out.read::<f32>(), [12.0, 24.0, 36.0]);
}

#[test]
fn an_interlock_orders_overlapping_fragments() {
    let text = "
        struct Out { @builtin(position) position: vec4<f32>, @location(0) @interpolate(flat) digit: u32 }
        @group(0) @binding(0) var<storage, read_write> $digits: u32
        @vertex
        fn vertex(@builtin(vertex_index) %i: u32, @builtin(instance_index) %instance: u32) -> Out {
          %xy = access array<vec2<f32>, 3>(vec2<f32>(-1), vec2<f32>(3, -1), vec2<f32>(-1, 3)), %i
          %position: vec4<f32> = construct %xy, 0f, 1f
          %out: Out = construct %position, %instance
          return %out
        }
        @fragment @interlock(MODE)
        fn fragment(%in: Out) -> @location(0) f32 {
          begin_interlock
          %old = load $digits; %shifted = mul %old, 10u; %digit = access %in, 1
          %new = add %shifted, %digit; store $digits, %new
          end_interlock
          return 1f
        }";
    let in_mode = |mode: &str| Compiled::new(&text.replace("MODE", mode), Features::empty());
    for (unit, feature) in
        [("pixel", "Pixel"), ("sample", "Sample"), ("shading_rate", "ShadingRate")]
    {
        for order in ["ordered", "unordered"] {
            let feature = format!("fragmentShader{feature}Interlock");
            in_mode(&format!("{unit}_{order}")).needs(&[&feature, "fragmentStoresAndAtomics"]);
        }
    }
    let (compiled, device) = (in_mode("pixel_ordered"), or_skip!(Device::get()));
    // The critical section orders only what is coherent.
    assert!(sinopia_spirv_grammar::disassemble(&compiled.words).unwrap().contains("Coherent"));
    or_skip!(device.require(
        "fragmentShaderPixelInterlock",
        device.features.interlock.fragment_shader_pixel_interlock
    ));
    let (digits, target) =
        (device.buffer(&[0u32]), device.texture(TextureShape::d2(vk::Format::R32_SFLOAT, 1, 1)));
    let draw = device.draw(compiled.shader("vertex"), compiled.shader("fragment"));
    draw.bind(0, 0, digits.storage()).instances(1..6).target(&target).run().unwrap();
    assert_eq!(digits.read::<u32>(), [12345]);
}

/// Only the validation layer prints. A driver has to run the shader as if it did not.
#[test]
fn printf_reaches_the_module_and_changes_nothing() {
    let compiled = on_triples("u32", 1, "%result = add %a, %b; printf \"%u is ✓\", %result");
    assert_eq!(compiled.reflection.vulkan.extensions, ["VK_KHR_shader_non_semantic_info"]);
    let assembly = sinopia_spirv_grammar::disassemble(&compiled.words).unwrap();
    assert!(
        assembly.contains("NonSemantic.DebugPrintf") && assembly.contains("%u is ✓"),
        "{assembly}"
    );
    compiled.turns(&bytes![1u32, 2u32, 0u32], &bytes![1u32, 2u32, 3u32]);
}

#[test]
fn spans_become_lines() {
    let text = "@group(0) @binding(0) var<storage, read_write> $n: u32
@compute @workgroup_size(1) fn main() {
  %old = load $n
    %new = add %old, 1u
  store $n, %new
  return
}";
    let mut compiled = Compiled::new(text, Features::empty());
    compiled.module.source = Some(sinopia::ir::SourceMap::new("count.ir", text).into());
    let options = Options { debug_info: true, ..Options::default() };
    compiled.words = sinopia::generate(compiled.module.clone(), &options).unwrap();
    assert_valid(&compiled.words, "vulkan1.1", &[]);
    let assembly = sinopia_spirv_grammar::disassemble(&compiled.words).unwrap();
    let before_add = assembly.lines().take_while(|line| !line.contains("OpIAdd")).last().unwrap();
    assert!(assembly.contains("\"count.ir\""), "{assembly}");
    assert!(before_add.contains("OpLine") && before_add.ends_with(" 4 5"), "{assembly}");
    compiled.turns(&bytes![1u32], &bytes![2u32]);
}

#[test]
fn the_example_in_the_manual_sums_its_numbers() {
    let page = include_str!("../../../docs/ir.md");
    let example = page.split("```").find_map(|block| block.strip_prefix("ir\n")).unwrap();
    let buffer = |total: u32| {
        [total].into_iter().chain(1..=100).flat_map(u32::to_le_bytes).collect::<Vec<_>>()
    };
    Compiled::new(example, Features::empty()).turns(&buffer(0), &buffer(5050));
}
