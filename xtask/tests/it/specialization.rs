//! Overrides that stay specialization constants: one module serves every pipeline.

use sinopia::reflect::{Extent, Reflection};
use sinopia::{Options, Shader, Target};
use sinopia_harness::vulkan::{self, Device};
use sinopia_harness::{assert_valid, or_skip};

fn compile(source: &str, options: Options) -> (Vec<u32>, Reflection) {
    let options = Options { specialization_constants: true, ..options };
    let (shader, _) = Shader::from_wgsl(source, &Default::default()).unwrap();
    let compiled = shader.reflect(&options).unwrap_or_else(|error| panic!("{error}"));
    assert_valid(&compiled.0, options.target.name(), &[]);
    compiled
}

fn id_of(reflection: &Reflection, name: &str) -> u32 {
    let item = reflection.overrides.iter().find(|item| item.name == name).unwrap();
    item.specialization_id.unwrap().into()
}

#[test]
fn workgroups_and_their_arrays_take_their_size_from_the_pipeline() {
    let source = "
        @id(5) override width = 4;
        var<workgroup> tile: array<u32, width * 2>;
        @group(0) @binding(0) var<storage, read_write> out: array<u32, 3>;

        @compute @workgroup_size(width)
        fn main(@builtin(local_invocation_index) i: u32) {
            tile[2 * i] = i + 1;
            workgroupBarrier();
            if i == 0 {
                for (var j = 0; j < 2 * width; j++) { out[0] += tile[j]; }
                out[1] = u32(width);
                tile[out[0] + 1000] = 7;
                out[2] = tile[2 * width - 1 + i32(i)];
            }
        }";
    for target in Target::ALL {
        let (words, reflection) = compile(source, Options { target, ..Options::default() });
        let size =
            [Extent::Specialized { specialization_id: 5 }, Extent::Fixed(1), Extent::Fixed(1)];
        assert_eq!(reflection.entry_points[0].workgroup_size, Some(size));
        assert_eq!(reflection.entry_points[0].workgroup_memory, None);

        let device = or_skip!(Device::get());
        for width in [None, Some(1), Some(50u32)] {
            let shader = vulkan::Shader::new(&words, "main");
            let shader = if let Some(width) = width { shader.specialize(5, width) } else { shader };
            let out = device.buffer(&[0u32; 3]);
            device.dispatch(shader, [1; 3]).bind(0, 0, out.storage()).run().unwrap();
            // The odd elements were zeroed, and the index past the end was clamped.
            let width = width.unwrap_or(4);
            assert_eq!(out.read::<u32>(), [width * (width + 1) / 2, width, 7], "{target:?}");
        }
    }
}

#[test]
fn values_and_dependent_defaults_follow_the_pipeline() {
    let source = "
        override gain = 2f;
        override fixed: f32;
        override doubled = sqrt(gain) * 2;
        override negate = false;
        var<private> start = doubled + fixed;
        @group(0) @binding(0) var<storage, read_write> out: f32;

        @compute @workgroup_size(1)
        fn main() { out = select(start, -start, negate); }";
    let overrides = [("fixed".to_owned(), 100.0)].into();
    let (words, reflection) = compile(source, Options { overrides, ..Options::default() });
    assert_eq!(reflection.overrides[1].specialization_id, None);

    let device = or_skip!(Device::get());
    let run = |values: &[(&str, u32)]| {
        let set = |shader: vulkan::Shader<'static>, &(name, bits): &(&str, u32)| {
            shader.specialize(id_of(&reflection, name), bits)
        };
        let shader = values.iter().fold(vulkan::Shader::new(words.clone().leak(), "main"), set);
        let out = device.buffer(&[0f32]);
        device.dispatch(shader, [1; 3]).bind(0, 0, out.storage()).run().unwrap();
        out.read::<f32>()[0]
    };
    assert_eq!(run(&[("gain", 16f32.to_bits())]), 108.0);
    assert_eq!(run(&[("gain", 4f32.to_bits()), ("negate", 1)]), -104.0);
    assert_eq!(run(&[("doubled", 1f32.to_bits()), ("doubled.given", 1)]), 101.0);
}

#[test]
fn two_kernels_keep_their_own_sizes() {
    let source = "
        override width = 2u;
        @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
        @compute @workgroup_size(width, 3) fn wide() { atomicAdd(&count, 1); }
        @compute @workgroup_size(1) fn single() { atomicAdd(&count, 1000); }";
    let options = Options { target: Target::Vulkan1_3, ..Options::default() };
    let (words, reflection) = compile(source, options.clone());
    assert_eq!(reflection.vulkan.features, ["maintenance4"]);
    let (shader, _) = Shader::from_wgsl(source, &Default::default()).unwrap();
    let binary = shader
        .raise(&Options { specialization_constants: true, ..options })
        .unwrap()
        .print()
        .unwrap();
    assert_eq!(binary.to_rspirv().unwrap().execution_modes.len(), 2);

    let device = or_skip!(Device::get());
    let count = device.buffer(&[0u32]);
    for name in ["wide", "single"] {
        let shader = vulkan::Shader::new(&words, name).specialize(0, 5u32);
        device.dispatch(shader, [1; 3]).bind(0, 0, count.storage()).run().unwrap();
    }
    assert_eq!(count.read::<u32>(), [1015]);

    // Before Vulkan 1.3 a module has one specialized size, so this must be refused.
    let options = Options { specialization_constants: true, ..Options::default() };
    let error = sinopia::compile_wgsl(source, &options).unwrap_err();
    assert!(!error.is_internal(), "{error}");
}

#[test]
fn sizes_that_are_known_are_checked_as_they_would_be_without_specialization() {
    let wgsl = "override width = 1; override length = 1; var<workgroup> cells: array<u32, length>;
        @compute @workgroup_size(width, 65536) fn main() { cells[0] = 1; }";
    for (name, value) in [("width", 0.0), ("width", -1.0), ("width", 65536.0), ("length", 0.0)] {
        let [substituted, specialized] = [false, true].map(|specialization_constants| {
            let overrides = [(name.to_owned(), value)].into();
            let options =
                sinopia::Options { overrides, specialization_constants, ..Default::default() };
            sinopia::compile_wgsl(wgsl, &options).unwrap_err().to_string()
        });
        assert_eq!(specialized, substituted);
    }
}
