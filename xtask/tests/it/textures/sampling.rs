//! Sampling, comparing and gathering, with samplers that take the nearest texel and repeat.

use sinopia_harness::or_skip;
use sinopia_harness::vulkan::vk::{CompareOp, Filter, Format, SamplerAddressMode};
use sinopia_harness::vulkan::{Device, Sampler, TextureShape};

use super::{Call, Case, DEPTH_SCALE, Kind, Texel, check};

const OFFSET: [i32; 3] = [3, -2, 1];

/// A place to sample.
#[derive(Debug)]
struct Place {
    /// From 0 to 1 across the texture, or across a face of a cube.
    at: [f32; 3],
    face: u32,
    layer: i32,
    level: i32,
    /// The coordinates to pass, and their derivative along x, which leads to `level`.
    coords: [f32; 3],
    ddx: [f32; 3],
    /// Just above or below the depth at the place.
    reference: f32,
}

impl Case for Place {
    const MEMBERS: &str = "coords: vec3f, layer: i32, ddx: vec3f, level: i32, reference: f32";

    fn words(&self) -> Vec<u32> {
        let [coords, ddx] = [self.coords, self.ddx].map(|vector| vector.map(f32::to_bits));
        let rest = [self.level as u32, self.reference.to_bits(), 0, 0, 0];
        [&coords[..], &[self.layer as u32], &ddx, &rest].concat()
    }
}

/// The direction that hits a point of a face of a cube.
fn direction(face: u32, [s, t, _]: [f32; 3]) -> [f32; 3] {
    let (u, v) = (2.0 * s - 1.0, 2.0 * t - 1.0);
    [[1.0, -v, -u], [-1.0, -v, u], [u, 1.0, v], [u, -1.0, -v], [u, -v, 1.0], [-u, -v, -1.0]]
        [face as usize]
}

impl Place {
    fn all(kind: Kind) -> Vec<Self> {
        let mut places = Vec::new();
        for face in 0..if kind.is_cube() { 6 } else { 1 } {
            for (index, texel) in
                [[0, 0, 0], [3, 2, 1], [2, 1, 0], [1, 2, 1]].into_iter().enumerate()
            {
                for (layer, level) in [
                    (0, 0),
                    (1, 1),
                    (1, 0),
                    (-1, 2),
                    (7, 0),
                    (-1, 0),
                    (i32::MAX, 0),
                    (0, 9),
                    (1, -1),
                ] {
                    places.push(Self::new(kind, texel, [face, layer, level], index % 2 == 0));
                }
            }
        }
        places
    }

    /// Lies a quarter of a texel past a centre, so that a gather takes the next texels too.
    fn new(kind: Kind, texel: [u32; 3], [face, layer, level]: [i32; 3], passes: bool) -> Self {
        let (size, face) = (kind.shape.size.map(|side| side as f32), face as u32);
        let at: [f32; 3] =
            std::array::from_fn(|axis| (texel[axis] as f32 + 0.75) / size[axis] % 1.0);
        let next = [at[0] + 2f32.powi(level.min(2)) / size[0], at[1], at[2]];
        let [coords, next] =
            [at, next].map(|at| if kind.is_cube() { direction(face, at) } else { at });
        let ddx = std::array::from_fn(|axis| next[axis] - coords[axis]);
        let place = Self { at, face, layer, level, coords, ddx, reference: 0.0 };
        let depth = Lookup::plain(kind).texel(&place, level, [0; 2])[0];
        Self { reference: depth + if passes { -0.5 } else { 0.5 } / DEPTH_SCALE, ..place }
    }
}

/// One way to give a place to a function.
#[derive(Clone, Copy)]
struct Lookup {
    kind: Kind,
    is_unsigned: bool,
    has_offset: bool,
}

impl Lookup {
    fn plain(kind: Kind) -> Self {
        Self { kind, is_unsigned: false, has_offset: false }
    }

    fn all(kind: Kind) -> [Self; 2] {
        let has_offset = !kind.is_cube() && kind.dimension != "1d";
        [Self::plain(kind), Self { kind, is_unsigned: true, has_offset }]
    }

    /// A call, with the coordinates and any layer after `before`, and any offset after `after`.
    fn wgsl(self, before: &str, after: &str) -> String {
        let (components, [x, y, z]) = (self.kind.components(), OFFSET);
        let layer = match (self.kind.is_arrayed(), self.is_unsigned) {
            (false, _) => "",
            (true, false) => ", c.layer",
            (true, true) => ", u32(c.layer)",
        };
        let offset = if self.has_offset {
            format!(", vec3({x}, {y}, {z}).{components}")
        } else {
            String::new()
        };
        format!("{before}, (c.coords + step * c.ddx).{components}{layer}{after}{offset})")
    }

    /// The nearest texel of a level, or one beside it.
    fn texel(self, place: &Place, level: i32, [right, down]: [i32; 2]) -> [f32; 4] {
        let Kind { shape, texel, .. } = self.kind;
        let level = level.clamp(0, shape.levels as i32 - 1) as u32;
        let size = shape.level_size(level);
        let coords = std::array::from_fn(|axis| {
            let shift = [right, down, 0][axis] + if self.has_offset { OFFSET[axis] } else { 0 };
            ((place.at[axis] * size[axis] as f32) as i32 + shift).rem_euclid(size[axis] as i32)
                as u32
        });
        let layer = if self.is_unsigned { place.layer as u32 } else { place.layer.max(0) as u32 };
        let faces = shape.layers / self.kind.layers();
        texel.at(level, layer.min(self.kind.layers() - 1) * faces + place.face, coords)
    }

    /// A call that samples the level that `level` makes of the place's.
    fn sample<'a>(self, function: &str, after: &str, level: fn(i32) -> i32) -> Call<'a, Place> {
        let wgsl = self.wgsl(&format!("{function}(t, s"), after);
        Call::new(wgsl, move |place: &Place| self.texel(place, level(place.level), [0; 2]))
    }

    fn compare<'a>(self, function: &str, level: fn(i32) -> i32) -> Call<'a, Place> {
        Call::new(
            self.wgsl(&format!("{function}(t, less"), ", c.reference"),
            move |place: &Place| {
                self.texel(place, level(place.level), [0; 2])
                    .map(|depth| f32::from(place.reference < depth))
            },
        )
    }

    /// The four texels in the order that WGSL gives them, each through `pick`.
    fn gather<'a>(
        self,
        wgsl: String,
        pick: impl Fn(&Place, [f32; 4]) -> f32 + 'a,
    ) -> Call<'a, Place> {
        Call::new(wgsl, move |place| {
            [[0, 1], [1, 1], [1, 0], [0, 0]].map(|at| pick(place, self.texel(place, 0, at)))
        })
    }

    /// Every function that takes this kind of texture and a sampler.
    fn calls<'a>(self) -> Vec<Call<'a, Place>> {
        let Kind { dimension, texel, .. } = self.kind;
        let mut calls = Vec::new();
        if texel == Texel::Depth {
            let level = if self.is_unsigned { ", u32(max(c.level, 0))" } else { ", c.level" };
            let compared = self.wgsl("textureGatherCompare(t, less", ", c.reference");
            return vec![
                self.sample("textureSample", "", |level| level),
                self.sample("textureSampleLevel", level, |level| level),
                self.compare("textureSampleCompare", |level| level),
                self.compare("textureSampleCompareLevel", |_| 0),
                self.gather(self.wgsl("textureGather(t, s", ""), |_, texel| texel[0]),
                self.gather(compared, |place, texel| f32::from(place.reference < texel[0])),
            ];
        }
        if texel == Texel::F32 {
            calls.push(self.sample("textureSample", "", |level| level));
            calls.push(self.sample("textureSampleLevel", ", f32(c.level)", |level| level));
        }
        if texel == Texel::F32 && dimension != "1d" {
            let gradients = format!(", c.ddx.{0}, vec3f().{0}", self.kind.components());
            calls.push(self.sample("textureSampleGrad", &gradients, |level| level));
            calls.push(self.sample("textureSampleBias", ", 1 - f32(c.level)", |level| {
                level.min(2) + 1 - level
            }));
        }
        if !["1d", "3d"].contains(&dimension) {
            let components =
                if self.is_unsigned { [(0, "0u"), (3, "3u")] } else { [(1, "1i"), (2, "2i")] };
            calls.extend(components.map(|(index, component)| {
                self.gather(
                    self.wgsl(&format!("textureGather({component}, t, s"), ""),
                    move |_, texel| texel[index],
                )
            }));
        }
        calls
    }
}

fn check_all(texel: Texel) {
    let device = or_skip!(Device::get());
    let nearest = Sampler::describe(Filter::NEAREST, SamplerAddressMode::REPEAT);
    let less = nearest.compare_enable(true).compare_op(CompareOp::LESS);
    let [nearest, less] = [nearest, less].map(|info| device.sampler_from(&info));
    for kind in Kind::all(texel) {
        let calls: Vec<_> = Lookup::all(kind).into_iter().flat_map(Lookup::calls).collect();
        let (declaration, texture) = (format!("t: {}", kind.texture_type()), kind.create(device));
        let resources = [
            (&declaration[..], texture.sampled()),
            ("s: sampler", nearest.resource()),
            ("less: sampler_comparison", less.resource()),
        ];
        if !calls.is_empty() {
            check(device, &resources, &Place::all(kind), &calls);
        }
    }
}

#[test]
fn float_textures_are_sampled_and_gathered() {
    check_all(Texel::F32);
}

#[test]
fn integer_textures_are_gathered() {
    check_all(Texel::I32);
    check_all(Texel::U32);
}

#[test]
fn depth_textures_are_sampled_compared_and_gathered() {
    check_all(Texel::Depth);
}

/// Coordinates, and the number that they give.
impl Case for ([f32; 2], f32) {
    const MEMBERS: &str = "coords: vec2f";

    fn words(&self) -> Vec<u32> {
        self.0.map(f32::to_bits).into()
    }
}

#[test]
fn clamping_to_the_edge_filters_without_wrapping() {
    let device = or_skip!(Device::get());
    let shape = TextureShape::d2(Format::R32_SFLOAT, 2, 2).levels(2);
    let texture = device.texture_with(shape, &[0f32, 16.0, 32.0, 48.0, 999.0]);
    let linear = device.sampler(Filter::LINEAR, SamplerAddressMode::REPEAT);
    let cases = [
        ([0.0, 0.0], 0.0),
        ([1.0, -5.0], 16.0),
        ([0.5, 0.25], 8.0),
        ([0.5, 0.5], 24.0),
        ([0.1, 7.0], 32.0),
    ];
    let call = Call::new(
        "textureSampleBaseClampToEdge(t, s, c.coords + step).x".into(),
        |case: &(_, f32)| [case.1; 4],
    );
    check(
        device,
        &[("t: texture_2d<f32>", texture.sampled()), ("s: sampler", linear.resource())],
        &cases,
        &[call],
    );
}
