//! Each texture function on each kind of texture.
//!
//! Every texel holds a label made of its address, so a result tells which texel was read. Expected
//! values come from the WGSL specification. Where that allows any texel for an address outside the
//! texture, they name the one that `docs/passes.md` promises, which no driver would give by itself.

mod external;
mod loads;
mod sampling;
mod storage;

use std::fmt::Debug;

use sinopia_harness::vulkan::vk::{Format, ImageViewType};
use sinopia_harness::vulkan::{Device, Resource, Texture, TextureShape};

use crate::render::{Program, canvas};

/// What the texels of a texture are.
#[derive(Clone, Copy, PartialEq)]
enum Texel {
    F32,
    I32,
    U32,
    Depth,
}

/// Depths are labels divided by this.
const DEPTH_SCALE: f32 = 4096.0;

impl Texel {
    const COLORS: [Self; 3] = [Self::F32, Self::I32, Self::U32];
    const ALL: [Self; 4] = [Self::F32, Self::I32, Self::U32, Self::Depth];

    fn format(self) -> Format {
        use Format as F;
        [F::R32G32B32A32_SFLOAT, F::R32G32B32A32_SINT, F::R32G32B32A32_UINT, F::D32_SFLOAT]
            [self as usize]
    }

    fn scalar(self) -> &'static str {
        ["f32", "i32", "u32", "f32"][self as usize]
    }

    /// The WGSL type of a texture of these, such as `texture_2d<f32>` for `2d`.
    fn texture_type(self, dimension: &str) -> String {
        match self {
            Self::Depth => format!("texture_depth_{dimension}"),
            _ => format!("texture_{dimension}<{}>", self.scalar()),
        }
    }

    /// What `vec4f(texel)` is at an address.
    fn at(self, level: u32, layer: u32, [x, y, z]: [u32; 3]) -> [f32; 4] {
        let label = (1 + x + 8 * y + 64 * (z + layer) + 1024 * level) as f32;
        [0.0, 1.0, 2.0, 3.0].map(|channel| match self {
            Self::Depth => label / DEPTH_SCALE,
            Self::I32 => -4.0 * label - channel,
            _ => 4.0 * label + channel,
        })
    }

    /// The words that hold a texel.
    fn encode(self, texel: [f32; 4]) -> impl Iterator<Item = u32> {
        let words = texel.map(|value| match self {
            Self::F32 | Self::Depth => value.to_bits(),
            Self::I32 | Self::U32 => value as i32 as u32,
        });
        words.into_iter().take(if self == Self::Depth { 1 } else { 4 })
    }
}

/// A kind of texture that is not multisampled.
#[derive(Clone, Copy)]
struct Kind {
    dimension: &'static str,
    texel: Texel,
    shape: TextureShape,
}

impl Kind {
    /// Each dimension that has such texels. No two extents are equal where they need not be.
    fn all(texel: Texel) -> impl Iterator<Item = Self> {
        let format = texel.format();
        let (plane, cube) =
            (TextureShape::d2(format, 8, 4).levels(3), TextureShape::cube(format, 8).levels(3));
        let shapes = [
            ("1d", TextureShape::d1(format, 8)),
            ("2d", plane),
            ("2d_array", plane.array(3)),
            ("3d", TextureShape::d3(format, [8, 4, 2]).levels(3)),
            ("cube", cube),
            ("cube_array", cube.array(2)),
        ];
        let kinds =
            shapes.into_iter().map(move |(dimension, shape)| Self { dimension, texel, shape });
        kinds.filter(|kind| kind.texel != Texel::Depth || !["1d", "3d"].contains(&kind.dimension))
    }

    fn is_cube(self) -> bool {
        matches!(self.shape.view, ImageViewType::CUBE | ImageViewType::CUBE_ARRAY)
    }

    fn is_arrayed(self) -> bool {
        self.dimension.ends_with("_array")
    }

    /// The layers that a shader sees. A cube is one.
    fn layers(self) -> u32 {
        self.shape.layers / if self.is_cube() { 6 } else { 1 }
    }

    /// The components of a coordinate.
    fn components(self) -> &'static str {
        match self.dimension {
            "1d" => "x",
            "2d" | "2d_array" => "xy",
            _ => "xyz",
        }
    }

    fn texture_type(self) -> String {
        self.texel.texture_type(self.dimension)
    }

    fn create(self, device: &'static Device) -> Texture {
        let texels = self.shape.texels().map(|(level, layer, at)| self.texel.at(level, layer, at));
        let words: Vec<u32> = texels.flat_map(|texel| self.texel.encode(texel)).collect();
        device.texture_with(self.shape, &words)
    }
}

/// What a call gives for a case.
type Model<'a, Case> = Box<dyn Fn(&Case) -> [f32; 4] + 'a>;

/// A WGSL expression, with its model.
struct Call<'a, Case> {
    wgsl: String,
    expected: Model<'a, Case>,
}

impl<'a, Case> Call<'a, Case> {
    fn new(wgsl: String, expected: impl Fn(&Case) -> [f32; 4] + 'a) -> Self {
        Self { wgsl, expected: Box::new(expected) }
    }
}

/// Arguments for calls, which reach the shader in a buffer.
trait Case: Debug {
    /// The members of their struct in WGSL.
    const MEMBERS: &str;

    fn words(&self) -> Vec<u32>;
}

/// Evaluates each call for each case in a fragment shader, where `c` is the case and `step` is 0 in
/// the pixel and 1 in its neighbour on the right. The resources are declared in group 0.
#[track_caller]
fn check<C: Case>(
    device: &'static Device,
    resources: &[(&str, Resource<'_>)],
    cases: &[C],
    calls: &[Call<'_, C>],
) {
    let declarations = resources.iter().enumerate().map(|(binding, (declaration, _))| {
        format!("@group(0) @binding({binding}) var {declaration};\n")
    });
    let stores = calls.iter().map(|call| format!("results[n] = vec4f({}); n++;\n", call.wgsl));
    let (declarations, stores): (String, String) = (declarations.collect(), stores.collect());
    let program = Program::covering(&format!(
        "{declarations}
        struct Case {{ {} }}
        @group(1) @binding(0) var<storage> cases: array<Case>;
        @group(1) @binding(1) var<storage, read_write> results: array<vec4f>;

        @fragment fn fs(@builtin(position) at: vec4f) {{
            let step = floor(at.x);
            var n = 0;
            for (var i = 0u; i < arrayLength(&cases); i++) {{
                let c = cases[i];
                {stores}
            }}
        }}",
        C::MEMBERS
    ));
    let inputs = device.buffer(&cases.iter().flat_map(C::words).collect::<Vec<_>>());
    let results = device.buffer(&vec![[f32::NAN; 4]; cases.len() * calls.len()]);
    let target = canvas(device, 1, 1);
    let draw = program.draw(device).bind(1, 0, inputs.storage()).bind(1, 1, results.storage());
    let draw =
        (0..).zip(resources).fold(draw, |draw, (at, &(_, resource))| draw.bind(0, at, resource));
    draw.target(&target).run().unwrap();

    let results = results.read::<[f32; 4]>();
    for (column, call) in calls.iter().enumerate() {
        for (found, case) in results.iter().skip(column).step_by(calls.len()).zip(cases) {
            let expected = (call.expected)(case);
            assert_eq!(*found, expected, "`{}` with `{}` and {case:?}", call.wgsl, resources[0].0);
        }
    }
}
