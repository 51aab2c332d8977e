//! The shaders in `shaders/`: their snapshots, and their results on a Vulkan device.

use std::fs;

use sinopia::Options;
use sinopia::raise::Safety;
use sinopia_harness::kernels::{Kernel, source};
use sinopia_harness::vulkan::{Device, Shader, TextureShape, VertexBuffer, vk};
use sinopia_harness::{or_skip, repository_root};
use xtask::testing::compile;

fn compiled(name: &str) -> Vec<u32> {
    compile(&source(name), &Options::default())
}

#[test]
fn snapshots() {
    insta::glob!(repository_root().join("shaders"), "*.wgsl", |path| {
        let (wgsl, options) = (fs::read_to_string(path).unwrap(), Options::default());
        let named =
            sinopia::wgsl::Options { debug_file: Some(String::new()), ..Default::default() };
        let mut module = sinopia::wgsl::parse(&wgsl, &named).unwrap().module;
        insta::assert_snapshot!("ir", module);
        sinopia::raise::raise(&mut module, &options).unwrap();
        insta::assert_snapshot!("raised_ir", module);
        let assembly = sinopia_spirv_grammar::disassemble(&compile(&wgsl, &options)).unwrap();
        insta::assert_snapshot!("spirv", assembly);
    });
}

macro_rules! kernel_tests {
    ($($kernel:ident),*) => {$(
        #[test]
        fn $kernel() {
            let kernel = Kernel::$kernel();
            let words = compiled(kernel.name);
            kernel.check(or_skip!(Device::get()), &words).unwrap();
        }
    )*};
}

kernel_tests!(matmul, reduction, prefix_sum, histogram, blur, nbody, collatz);

#[test]
fn the_runner_notices_workgroup_memory_that_was_not_zeroed() {
    let device = or_skip!(Device::get());
    let options = Options { safety: !Safety::WORKGROUP_ZEROING, ..Options::default() };
    let result = Kernel::histogram().check(device, &compile(&source("histogram"), &options));
    // A GPU may scrub the memory by itself.
    assert!(result.is_err() || device.properties.device_type != vk::PhysicalDeviceType::CPU);
}

#[test]
fn a_uniform_buffer_keeps_its_tight_matrix_and_padded_vectors() {
    const PAD: f32 = -77.0;
    let (words, device) = (compiled("transform"), or_skip!(Device::get()));
    let transform = device.buffer(&[
        [2.0, PAD, 1.0, 2.0],   // gain, affine[0]
        [3.0, 4.0, 5.0, 6.0],   // affine[1], affine[2]
        [8.0, 16.0, 24.0, 0.5], // tint, alpha
        [1.0, 2.0, 3.0, PAD],   // shifts[0]
        [4.0, 5.0, 6.0, PAD],   // shifts[1]
    ]);
    let points = device.buffer(&[[10.0, 100.0, PAD, PAD, 2.0, 4.0, 6.0, PAD]; 3]);
    let dispatch = device.dispatch(Shader::new(&words, "main"), [3, 1, 1]);
    dispatch.bind(0, 0, transform.uniform()).bind(0, 1, points.storage()).run().unwrap();
    // The product is (315, 426), and the mixed colour times the gain is (10, 20, 30).
    let expected = [
        [316.0, 428.0, PAD, PAD, 11.0, 22.0, 33.0, PAD],
        [318.0, 430.0, PAD, PAD, 14.0, 25.0, 36.0, PAD],
        [320.0, 432.0, PAD, PAD, 11.0, 22.0, 33.0, PAD],
    ];
    assert_eq!(points.read::<[f32; 8]>(), expected);
}

#[test]
fn an_index_out_of_range_reaches_the_last_element() {
    let (words, device) = (compiled("out_of_range"), or_skip!(Device::get()));
    let run = |index: i32| {
        let (index, rows) =
            (device.buffer(&[index]), device.buffer(&[[61, 62, 63, 64], [65, 66, 67, 68]]));
        let (numbers, found) = (device.buffer(&[91, 92, 93]), device.buffer(&[0; 7]));
        let dispatch = device.dispatch(Shader::new(&words, "main"), [1; 3]);
        let dispatch = dispatch.bind(0, 0, index.uniform()).bind(0, 1, rows.uniform());
        dispatch.bind(0, 2, numbers.storage()).bind(0, 3, found.storage()).run().unwrap();
        (found.read::<i32>(), numbers.read::<i32>())
    };
    assert_eq!(run(0), (vec![91, 61, 2, 11, 40, 61, 1], vec![-1, 92, 93]));
    for index in [4, 5, 1000, i32::MAX, -1, i32::MIN] {
        assert_eq!(run(index), (vec![93, 65, 7, 31, 50, 64, 4], vec![91, 92, -1]), "at {index}");
    }
}

#[test]
fn a_discarded_texel_leaves_colour_and_depth_for_what_is_behind_it() {
    let (words, device) = (compiled("cutout"), or_skip!(Device::get()));
    let [red, green, blue, clear] =
        [[255u8, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [9, 9, 9, 0]];
    let shape = TextureShape::d2(vk::Format::R8G8B8A8_UNORM, 2, 2);
    let target = device.texture(shape);
    let depth =
        device.texture(TextureShape { format: vk::Format::D32_SFLOAT, ..shape }).cleared([1.0; 4]);
    let nearest = device.sampler(vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE);
    let draw = |z: f32, texels: [[u8; 4]; 4]| {
        let sprite = device.texture_with(shape, &texels);
        let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
        let vertices =
            device.buffer(&corners.map(|[u, v]| [2.0 * u - 1.0, 2.0 * v - 1.0, z, u, v]));
        let attributes =
            &[(0, vk::Format::R32G32B32_SFLOAT, 0), (1, vk::Format::R32G32_SFLOAT, 12)];
        let rate = vk::VertexInputRate::VERTEX;
        device
            .draw(Shader::new(&words, "vertex"), Shader::new(&words, "fragment"))
            .vertex_buffer(VertexBuffer { buffer: &vertices, stride: 20, rate, attributes })
            .topology(vk::PrimitiveTopology::TRIANGLE_STRIP)
            .vertices(0..4)
            .bind(0, 0, sprite.sampled())
            .bind(0, 1, nearest.resource())
            .target(&target)
            .depth(&depth, vk::CompareOp::LESS)
            .run()
            .unwrap();
    };
    draw(0.25, [red, clear, clear, green]);
    draw(0.75, [blue, blue, clear, blue]);
    assert_eq!(target.read::<[u8; 4]>(), [red, blue, [0; 4], green]);
    assert_eq!(depth.read::<f32>(), [0.25, 0.75, 1.0, 0.25]);
}

#[test]
fn the_triangle_blends_its_corners() {
    let (words, device) = (compiled("triangle"), or_skip!(Device::get()));
    let target = device.texture(TextureShape::d2(vk::Format::R32G32B32A32_SFLOAT, 3, 3));
    let draw = device.draw(Shader::new(&words, "vertex"), Shader::new(&words, "fragment"));
    draw.target(&target).run().unwrap();
    let mut pixels = target.read::<[f32; 4]>();
    // The centre is half way from the red corner to the middle of the opposite side.
    let centre = pixels.remove(4);
    assert!(
        centre.iter().zip([0.5, 0.25, 0.25, 1.0]).all(|(a, b)| (a - b).abs() < 1e-3),
        "{centre:?}"
    );
    assert_eq!(pixels, [[0.0; 4]; 8]);
}

#[test]
fn the_output_is_the_same_on_every_run_and_thread() {
    let first = compiled("matmul");
    compiled("cutout");
    assert_eq!(std::thread::spawn(|| compiled("matmul")).join().unwrap(), first);
}
