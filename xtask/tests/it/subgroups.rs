//! Votes, ballots and matrices, which no corpus runs.

use sinopia::Options;
use sinopia::ir::{Literal, Scalar};
use sinopia_harness::or_skip;
use sinopia_harness::vulkan::vk::{ComponentTypeKHR, CooperativeMatrixPropertiesKHR, ScopeKHR};
use sinopia_harness::vulkan::{Device, Shader};
use xtask::testing::compile;

/// Runs `body` in two full subgroups, and gives the `vec4u` that each invocation of each returns.
fn in_two_subgroups(device: &'static Device, body: &str) -> Vec<[u32; 4]> {
    let size = device.subgroup_size;
    let wgsl = format!(
        "enable subgroups;
        diagnostic(off, subgroup_uniformity);
        @group(0) @binding(0) var<storage, read_write> results: array<vec4u>;

        fn run(lane: u32, size: u32, group: u32, groups: u32) -> vec4u {{ {body} }}

        @compute @workgroup_size({}) fn main(
            @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32,
            @builtin(subgroup_id) group: u32, @builtin(num_subgroups) groups: u32,
        ) {{
            results[group * size + lane] = run(lane, size, group, groups);
        }}",
        2 * size
    );
    let (words, results) =
        (compile(&wgsl, &Options::default()), device.buffer(&vec![[99u32; 4]; 2 * size as usize]));
    let dispatch = device.dispatch(Shader::new(&words, "main"), [1; 3]).subgroup_size(size);
    dispatch.bind(0, 0, results.storage()).run().unwrap();
    results.read()
}

/// What `expected` gives for each lane of each of the two subgroups.
fn for_each_lane(device: &Device, expected: impl Fn(u32, u32) -> [u32; 4]) -> Vec<[u32; 4]> {
    let size = device.subgroup_size;
    (0..2 * size).map(|index| expected(index / size, index % size)).collect()
}

#[test]
fn built_in_values_number_lanes_and_subgroups() {
    let device = or_skip!(Device::get());
    let found = in_two_subgroups(device, "return vec4(lane, size, group, groups);");
    assert_eq!(found, for_each_lane(device, |group, lane| [lane, device.subgroup_size, group, 2]));
}

#[test]
fn votes_count_only_their_own_subgroup() {
    let device = or_skip!(Device::get());
    let body = "let odd_one = group == 1 && lane == 2;
        return vec4u(vec4(subgroupAny(odd_one), subgroupAll(!odd_one), subgroupAll(lane < size), subgroupElect()));";
    let expected = |group, lane| [group == 1, group == 0, true, lane == 0].map(u32::from);
    assert_eq!(in_two_subgroups(device, body), for_each_lane(device, expected));
}

#[test]
fn votes_count_only_active_invocations() {
    let device = or_skip!(Device::get());
    let body = "if lane < 2 { return vec4u(); }
        return vec4(u32(subgroupAny(lane == 0)), u32(subgroupAll(lane > 1)), u32(subgroupElect()), subgroupBroadcastFirst(lane));";
    let expected = |_, lane| if lane < 2 { [0; 4] } else { [0, 1, u32::from(lane == 2), 2] };
    assert_eq!(in_two_subgroups(device, body), for_each_lane(device, expected));
}

#[test]
fn a_ballot_has_a_bit_for_each_active_invocation_that_agrees() {
    let device = or_skip!(Device::get());
    let body = "if lane == 3 { return vec4u(); } return subgroupBallot(lane % 3 == group);";
    let expected = |group, lane| {
        let voters = (0..device.subgroup_size)
            .filter(|&other| other != 3 && other % 3 == group && lane != 3);
        let bits: u128 = voters.map(|other| 1 << other).sum();
        [0, 32, 64, 96].map(|shift| (bits >> shift) as u32)
    };
    assert_eq!(in_two_subgroups(device, body), for_each_lane(device, expected));
}

#[test]
fn a_shuffle_from_past_the_subgroup_stays_inside_it() {
    let device = or_skip!(Device::get());
    let body = "let own = 1000 * group + lane;
        return vec4(subgroupShuffle(own, lane + size + 1), subgroupShuffle(own, -1 - i32(lane)), subgroupShuffleXor(own, size + 2), 0);";
    let size = device.subgroup_size;
    let expected = |group, lane| {
        let [next, opposite, swapped] =
            [(lane + 1) % size, size - 1 - lane, lane ^ 2].map(|from| 1000 * group + from);
        [next, opposite, swapped, 0]
    };
    assert_eq!(in_two_subgroups(device, body), for_each_lane(device, expected));
}

/// How numbers of one component type lie in an array.
#[derive(Clone, Copy)]
struct Component {
    name: &'static str,
    bytes: usize,
    encode: fn(i32) -> u32,
}

impl Component {
    fn of(ty: ComponentTypeKHR) -> Option<Self> {
        let integer: fn(i32) -> u32 = i32::cast_unsigned;
        let (name, bytes, encode): (_, _, fn(i32) -> u32) = match ty {
            ComponentTypeKHR::FLOAT32 => ("f32", 4, |n| (n as f32).to_bits()),
            ComponentTypeKHR::FLOAT16 => {
                ("f16", 2, |n| Literal::from_int(Scalar::F16, n.into()).bits() as u32)
            }
            ComponentTypeKHR::SINT32 => ("i32", 4, integer),
            ComponentTypeKHR::UINT32 => ("u32", 4, integer),
            ComponentTypeKHR::SINT8 => ("i8", 1, integer),
            ComponentTypeKHR::UINT8 => ("u8", 1, integer),
            _ => return None,
        };
        Some(Self { name, bytes, encode })
    }

    fn pack(self, numbers: impl Iterator<Item = i32>) -> Vec<u8> {
        numbers
            .flat_map(|number| (self.encode)(number).to_le_bytes().into_iter().take(self.bytes))
            .collect()
    }
}

/// Checks `(left * 2) * right + left * right + 3 - 1`, with a left matrix by rows and a right one
/// by columns, and that a store past the end of the array is skipped.
fn multiply(device: &'static Device, [m, n, k]: [usize; 3], input: Component, output: Component) {
    let (a, c, size) = (input.name, output.name, device.subgroup_size);
    let (input_stride, output_stride) = (k * input.bytes / 4, n * output.bytes / 4);
    let right_offset = m * input_stride;
    let wgsl = format!(
        "enable f16, chromium_experimental_subgroup_matrix;
        @group(0) @binding(0) var<storage> inputs: array<u32>;
        @group(0) @binding(1) var<storage, read_write> results: array<u32>;

        @compute @workgroup_size({size}) fn main(@builtin(num_workgroups) one: vec3u) {{
            let left = subgroupMatrixLoad<subgroup_matrix_left<{a}, {k}, {m}>, row_major>(&inputs, 0, {input_stride});
            let right = subgroupMatrixLoad<subgroup_matrix_right<{a}, {n}, {k}>, col_major>(
                &inputs, one.x * {right_offset}, one.x * {input_stride});
            var sum = subgroupMatrixMultiply<{c}>(subgroupMatrixScalarMultiply(left, 2), right);
            sum = subgroupMatrixMultiplyAccumulate(left, right, sum);
            sum = subgroupMatrixScalarSubtract(subgroupMatrixScalarAdd(sum, 3), 1);
            subgroupMatrixStore<row_major>(&results, 0, sum, {output_stride});
            subgroupMatrixStore<row_major>(&results, 4 * one.x, subgroup_matrix_result<{c}, {n}, {m}>(7), {output_stride});
        }}"
    );
    let least = if a.starts_with('u') { 0 } else { -2 };
    let left = |row: usize, inner: usize| least + ((row + 2 * inner) % 5) as i32;
    let right = |inner: usize, column: usize| least + ((inner * column + column) % 3) as i32;
    let lefts = (0..m * k).map(|index| left(index / k, index % k));
    let inputs = device
        .buffer(&input.pack(lefts.chain((0..k * n).map(|index| right(index % k, index / k)))));
    let product = |index: usize| {
        (0..k).map(|inner| left(index / n, inner) * right(inner, index % n)).sum::<i32>()
    };
    let expected = output.pack((0..m * n).map(|index| 3 * product(index) + 2));
    let (words, results) =
        (compile(&wgsl, &Options::default()), device.buffer(&vec![0u8; expected.len()]));
    let dispatch = device.dispatch(Shader::new(&words, "main"), [1; 3]).subgroup_size(size);
    dispatch.bind(0, 0, inputs.storage()).bind(0, 1, results.storage()).run().unwrap();
    assert_eq!(results.read::<u8>(), expected, "{m}x{n}x{k} of {a} into {c}");
}

#[test]
fn matrices_of_each_shape_that_the_device_has_are_multiplied() {
    let device = or_skip!(Device::get());
    or_skip!(
        device.require("cooperativeMatrix", device.features.cooperative_matrix.cooperative_matrix)
    );
    let mut count = 0;
    for shape in &device.matrix_shapes {
        let is_plain = shape.scope == ScopeKHR::SUBGROUP && shape.saturating_accumulation == 0;
        if is_plain
            && (shape.a_type, shape.c_type) == (shape.b_type, shape.result_type)
            && let Some((input, output)) =
                Component::of(shape.a_type).zip(Component::of(shape.c_type))
        {
            multiply(
                device,
                [shape.m_size, shape.n_size, shape.k_size].map(|n| n as usize),
                input,
                output,
            );
            count += 1;
        }
    }
    assert_ne!(count, 0, "the device has no shape that WGSL can use");
}

#[test]
fn a_matrixs_offset_and_stride_count_elements_of_its_array() {
    let device = or_skip!(Device::get());
    let is_f32 = |shape: &&_| {
        matches!(
            shape,
            CooperativeMatrixPropertiesKHR {
                c_type: ComponentTypeKHR::FLOAT32,
                scope: ScopeKHR::SUBGROUP,
                ..
            }
        )
    };
    let shape = or_skip!(device.matrix_shapes.iter().find(is_f32).ok_or("no matrices of f32"));
    let (rows, columns, size) = (shape.m_size, shape.n_size, device.subgroup_size);
    let elements = [("f32", 1), ("vec2u", 2), ("vec3f", 4), ("vec4i", 4)];
    for ((element, words), is_view) in elements.into_iter().flat_map(|e| [(e, false), (e, true)]) {
        let (stored, pointer) = if is_view {
            ("buffer".into(), format!("bufferView<array<{element}>>(&inputs, 0)"))
        } else {
            (format!("array<{element}>"), "&inputs".into())
        };
        let (offset, stride) = (4, columns + 4);
        let wgsl = format!(
            "enable chromium_experimental_subgroup_matrix;
            @group(0) @binding(0) var<storage> inputs: {stored};
            @group(0) @binding(1) var<storage, read_write> results: array<f32>;

            @compute @workgroup_size({size}) fn main() {{
                let matrix = subgroupMatrixLoad<subgroup_matrix_result<f32, {columns}, {rows}>, row_major>({pointer}, {offset}, {stride});
                subgroupMatrixStore<row_major>(&results, 0, matrix, {columns});
            }}"
        );
        let inputs =
            device.buffer(&Vec::from_iter((0..(offset + rows * stride) * words).map(|n| n as f32)));
        let expected = (0..rows * columns)
            .map(|i| ((offset + i / columns * stride) * words + i % columns) as f32);
        let (code, results) =
            (compile(&wgsl, &Options::default()), device.buffer(&vec![0f32; expected.len()]));
        let dispatch = device.dispatch(Shader::new(&code, "main"), [1; 3]).subgroup_size(size);
        dispatch.bind(0, 0, inputs.storage()).bind(0, 1, results.storage()).run().unwrap();
        assert_eq!(results.read::<f32>(), Vec::from_iter(expected), "{pointer} of {element}");
    }
}
