//! Inputs for the compute shaders in `shaders/`, with results worked out on the CPU.
//!
//! Tests run them to check the compiler, and benchmarks to time its output.

use std::{array, fs};

use anyhow::{Result, ensure};
use bytemuck::Pod;

use crate::repository_root;
use crate::vulkan::{Buffer, Device, Dispatch, Shader};

/// One dispatch of a shader's `main`. Its buffers are the bindings of group 0, in order.
pub struct Kernel {
    /// The shader's file name, without `.wgsl`.
    pub name: &'static str,
    workgroups: [u32; 3],
    uniform: Option<Vec<u8>>,
    /// The last one holds the result.
    storage: Vec<Vec<u8>>,
    expected: Expected,
}

enum Expected {
    Integers(Vec<u32>),
    Floats { values: Vec<f32>, tolerance: f32 },
}

/// The text of a shader in `shaders/`, named without `.wgsl`.
pub fn source(name: &str) -> String {
    let path = repository_root().join("shaders").join(name).with_extension("wgsl");
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The text of every shader in `shaders/`, in the order of their names.
pub fn all_sources() -> Vec<String> {
    let entries = fs::read_dir(repository_root().join("shaders")).expect("the folder is there");
    let mut names: Vec<_> = entries.flatten().map(|entry| entry.file_name()).collect();
    names.sort();
    names.iter().filter_map(|name| name.to_str()?.strip_suffix(".wgsl")).map(source).collect()
}

impl Kernel {
    /// Uploads the inputs.
    pub fn buffers(&self, device: &'static Device) -> Vec<Buffer> {
        self.uniform.iter().chain(&self.storage).map(|bytes| device.buffer(bytes)).collect()
    }

    /// The dispatch of the compiled shader on those buffers.
    pub fn dispatch<'a>(
        &self,
        device: &'static Device,
        words: &'a [u32],
        buffers: &'a [Buffer],
    ) -> Dispatch<'a> {
        let dispatch = device.dispatch(Shader::new(words, "main"), self.workgroups);
        (0..).zip(buffers).fold(dispatch, |dispatch, (binding, buffer)| {
            let is_uniform = binding == 0 && self.uniform.is_some();
            dispatch.bind(0, binding, if is_uniform { buffer.uniform() } else { buffer.storage() })
        })
    }

    /// Runs the compiled shader once, and compares its result with the CPU's.
    pub fn check(&self, device: &'static Device, words: &[u32]) -> Result<()> {
        let buffers = self.buffers(device);
        self.dispatch(device, words, &buffers).run()?;
        let result = buffers.last().expect("every kernel has a result");
        match &self.expected {
            Expected::Integers(values) => compare(&result.read(), values, |a, b| a == b),
            Expected::Floats { values, tolerance } => {
                compare(&result.read(), values, |a, b| (a - b).abs() <= *tolerance)
            }
        }
    }

    /// A product of matrices whose sides are no multiples of the tile.
    pub fn matmul() -> Self {
        let (rows, inner, columns) = (124, 131, 117);
        let (left, right) = (small_floats(rows * inner, 1), small_floats(inner * columns, 2));
        let cell = |at: usize| {
            let (row, column) = (at / columns, at % columns);
            (0..inner).map(|k| left[row * inner + k] * right[k * columns + column]).sum()
        };
        Self {
            name: "matmul",
            workgroups: [groups(columns, 8), groups(rows, 8), 1],
            uniform: Some(bytes(&[rows as u32, inner as u32, columns as u32, 0])),
            storage: vec![bytes(&left), bytes(&right), zeros(rows * columns)],
            expected: Expected::Floats {
                values: (0..rows * columns).map(cell).collect(),
                tolerance: 0.0,
            },
        }
    }

    /// Block sums, where the last block is partly filled and so relies on zeroed workgroup memory.
    pub fn reduction() -> Self {
        let numbers: Vec<u32> = noise(200_003, 3).map(|number| number >> 12).collect();
        let sums: Vec<u32> = numbers.chunks(256).map(|block| block.iter().sum()).collect();
        let storage = vec![bytes(&numbers), zeros(sums.len())];
        Self::linear("reduction", groups(numbers.len(), 256), storage, Expected::Integers(sums))
    }

    /// Running sums of blocks.
    pub fn prefix_sum() -> Self {
        let numbers: Vec<u32> = noise(100_003, 4).map(|number| number >> 12).collect();
        let mut sums = numbers.clone();
        for block in sums.chunks_mut(128) {
            (1..block.len()).for_each(|at| block[at] += block[at - 1]);
        }
        let storage = vec![bytes(&numbers)];
        Self::linear("prefix_sum", groups(numbers.len(), 128), storage, Expected::Integers(sums))
    }

    /// Counts of bytes.
    pub fn histogram() -> Self {
        let packed = bytes(&noise(50_003, 5).collect::<Vec<_>>());
        let mut counts = vec![0; 256];
        packed.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
        let workgroups = groups(packed.len() / 4, 64);
        Self::linear("histogram", workgroups, vec![packed, zeros(256)], Expected::Integers(counts))
    }

    /// A blur of noise.
    pub fn blur() -> Self {
        const SIDE: usize = 512;
        let sharp = small_floats(SIDE * SIDE, 6);
        // The filter is separable, so two passes give what the shader's one does.
        let pass = |image: &[f32], stride: usize| {
            let pixel = |at: usize| {
                let along = at / stride % SIDE;
                let tap = |i: usize| (along + i).saturating_sub(2).min(SIDE - 1);
                let taps: [f32; 5] =
                    array::from_fn(|i| image[at - along * stride + tap(i) * stride]);
                (taps[0] + 4.0 * taps[1] + 6.0 * taps[2] + 4.0 * taps[3] + taps[4]) / 16.0
            };
            (0..SIDE * SIDE).map(pixel).collect::<Vec<_>>()
        };
        Self {
            name: "blur",
            workgroups: [groups(SIDE, 8), groups(SIDE, 8), 1],
            uniform: None,
            storage: vec![bytes(&sharp), zeros(SIDE * SIDE)],
            expected: Expected::Floats { values: pass(&pass(&sharp, 1), SIDE), tolerance: 1e-5 },
        }
    }

    /// Gravity among bodies on a small grid.
    pub fn nbody() -> Self {
        let count = 1000;
        let numbers = small_floats(4 * count, 7);
        let (bodies, _) = numbers.as_chunks::<4>();
        let acceleration = |body: &[f32; 4]| {
            bodies.iter().fold([0.0; 4], |[x, y, z, _], other| {
                let [dx, dy, dz] = array::from_fn(|axis| other[axis] - body[axis]);
                let pull = other[3] / (dx * dx + dy * dy + dz * dz + 0.25).powf(1.5);
                [x + dx * pull, y + dy * pull, z + dz * pull, 0.0]
            })
        };
        let values = bodies.iter().flat_map(acceleration).collect();
        let (storage, tolerance) = (vec![bytes(&numbers), zeros(4 * count)], 1e-2);
        Self::linear("nbody", groups(count, 64), storage, Expected::Floats { values, tolerance })
    }

    /// Collatz sequences, all of which stay within 32 bits.
    pub fn collatz() -> Self {
        let starts: Vec<u32> = (0..30_000).collect();
        let next = |&n: &u32| (n > 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
        let steps = |&start: &u32| std::iter::successors(Some(start), next).count() as u32 - 1;
        let expected = Expected::Integers(starts.iter().map(steps).collect());
        let storage = vec![bytes(&starts), zeros(starts.len())];
        Self::linear("collatz", groups(starts.len(), 64), storage, expected)
    }

    fn linear(name: &'static str, groups: u32, storage: Vec<Vec<u8>>, expected: Expected) -> Self {
        Self { name, workgroups: [groups, 1, 1], uniform: None, storage, expected }
    }
}

fn compare<T: Copy + std::fmt::Debug>(
    found: &[T],
    expected: &[T],
    same: impl Fn(T, T) -> bool,
) -> Result<()> {
    ensure!(found.len() == expected.len(), "{} values, not {}", found.len(), expected.len());
    for (at, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        ensure!(same(found, expected), "value {at} is {found:?}, not {expected:?}");
    }
    Ok(())
}

fn groups(items: usize, size: usize) -> u32 {
    items.div_ceil(size) as u32
}

fn bytes<T: Pod>(values: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(values).to_vec()
}

fn zeros(words: usize) -> Vec<u8> {
    vec![0; 4 * words]
}

fn noise(count: usize, seed: u64) -> impl Iterator<Item = u32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(move |_| random.u32(..))
}

/// Whole numbers from -8 to 7, whose sums and products are exact.
fn small_floats(count: usize, seed: u64) -> Vec<f32> {
    noise(count, seed).map(|number| (number >> 28) as f32 - 8.0).collect()
}
