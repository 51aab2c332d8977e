//! `textureLoad`, and the functions that ask about a texture.

use sinopia_harness::or_skip;
use sinopia_harness::vulkan::vk::CompareOp;
use sinopia_harness::vulkan::{Device, Texture, TextureShape};

use super::{Call, Case, DEPTH_SCALE, Kind, Texel, check};
use crate::render::Program;

/// The address of a texel, which may lie outside the texture.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub coords: [i32; 3],
    pub layer: i32,
    /// The level or the sample.
    pub level: i32,
}

impl Case for Address {
    const MEMBERS: &str = "coords: vec3i, layer: i32, level: i32";

    fn words(&self) -> Vec<u32> {
        let [x, y, z] = self.coords;
        [x, y, z, self.layer, self.level, 0, 0, 0].map(i32::cast_unsigned).into()
    }
}

impl Address {
    /// Some that are inside every texture, and some that are outside in each way.
    pub fn all() -> Vec<Self> {
        let inside = [[0, 0, 0], [1, 0, 0], [5, 2, 1], [7, 3, 1]];
        let outside =
            [[8, 1, 0], [2, 4, 0], [3, 1, 2], [-1, 0, 0], [4, -2, 1], [i32::MAX, i32::MIN, 9]];
        let others =
            [(0, 0), (2, 1), (1, 2), (0, 3), (3, 0), (-1, 4), (i32::MAX, -1), (1, i32::MIN)];
        let all = inside.into_iter().chain(outside);
        all.flat_map(|coords| others.map(|(layer, level)| Self { coords, layer, level })).collect()
    }

    /// The texel that a load gives.
    pub fn clamped(&self, shape: TextureShape) -> (u32, u32, [u32; 3]) {
        let level = clamp(self.level, shape.levels);
        let size = shape.level_size(level);
        (
            level,
            clamp(self.layer, shape.layers),
            [0, 1, 2].map(|axis| clamp(self.coords[axis], size[axis])),
        )
    }
}

/// A negative index counts as a great one.
fn clamp(index: i32, count: u32) -> u32 {
    index.cast_unsigned().min(count - 1)
}

/// The coordinates and any layer of the case, as arguments of the given types.
pub fn address_arguments(kind: Kind, [coords, layer]: [&str; 2]) -> String {
    let layer = if kind.is_arrayed() { format!(", {layer}(c.layer)") } else { String::new() };
    format!("vec3<{coords}>(c.coords).{}{layer}", kind.components())
}

/// Signed and unsigned, in the combinations that give different code.
pub const INDEX_TYPES: [[&str; 2]; 3] = [["i32", "u32"], ["u32", "i32"], ["i32", "i32"]];

/// `textureDimensions` without a level, and `textureNumLayers` where there are any.
pub fn size_queries<'a>(kind: Kind) -> Vec<Call<'a, Address>> {
    let mut calls = vec![dimensions(kind, "", |_| 0)];
    if kind.is_arrayed() {
        calls
            .push(Call::new("f32(textureNumLayers(t))".into(), move |_| [kind.layers() as f32; 4]));
    }
    calls
}

fn dimensions<'a>(kind: Kind, argument: &str, level: fn(&Address) -> i32) -> Call<'a, Address> {
    let extents = if kind.is_cube() { 2 } else { kind.components().len() };
    let wgsl = format!("vec4u(textureDimensions(t{argument}){})", ", 0".repeat(4 - extents));
    Call::new(wgsl, move |case| {
        let size = kind.shape.level_size(clamp(level(case), kind.shape.levels));
        std::array::from_fn(|axis| size[..extents].get(axis).map_or(0.0, |&side| side as f32))
    })
}

#[test]
fn sampled_and_depth_textures_give_their_texels_and_sizes() {
    let device = or_skip!(Device::get());
    for kind in Texel::ALL.into_iter().flat_map(Kind::all) {
        let mut calls = size_queries(kind);
        calls.extend([
            dimensions(kind, ", c.level", |case| case.level),
            dimensions(kind, ", u32(c.level)", |case| case.level),
            Call::new("f32(textureNumLevels(t))".into(), |_| [kind.shape.levels as f32; 4]),
        ]);
        for types in INDEX_TYPES.into_iter().filter(|_| !kind.is_cube()) {
            let wgsl = format!(
                "textureLoad(t, {}, {}(c.level))",
                address_arguments(kind, types),
                types[1]
            );
            calls.push(Call::new(wgsl, |case: &Address| {
                let (level, layer, coords) = case.clamped(kind.shape);
                kind.texel.at(level, layer, coords)
            }));
        }
        let (declaration, texture) = (format!("t: {}", kind.texture_type()), kind.create(device));
        check(device, &[(&declaration, texture.sampled())], &Address::all(), &calls);
    }
}

/// A texture whose samples are labelled as if they were layers.
fn multisampled(device: &'static Device, texel: Texel, shape: TextureShape) -> Texture {
    let colors = "4 * label + vec4f(0, 1, 2, 3)";
    let (output, value) = match texel {
        Texel::Depth => ("@builtin(frag_depth) f32", format!("label / {DEPTH_SCALE}")),
        Texel::F32 => ("@location(0) vec4f", colors.into()),
        Texel::I32 => ("@location(0) vec4i", format!("-vec4i({colors})")),
        Texel::U32 => ("@location(0) vec4u", format!("vec4u({colors})")),
    };
    let program = Program::covering(&format!(
        "@fragment fn fs(@builtin(position) at: vec4f, @builtin(sample_index) i: u32) -> {output} {{
            let label = 1 + floor(at.x) + 8 * floor(at.y) + 64 * f32(i);
            return {value};
        }}"
    ));
    let (texture, draw) = (device.texture(shape), program.draw(device));
    let draw = if texel == Texel::Depth {
        draw.depth(&texture, CompareOp::ALWAYS)
    } else {
        draw.target(&texture)
    };
    draw.run().unwrap();
    texture
}

#[test]
fn multisampled_textures_give_their_samples_and_sizes() {
    let device = or_skip!(Device::get());
    for texel in Texel::ALL {
        let shape = TextureShape::d2(texel.format(), 8, 4).samples(4);
        let kind = Kind { dimension: "2d", texel, shape };
        let mut calls = size_queries(kind);
        calls.push(Call::new("f32(textureNumSamples(t))".into(), |_| [4.0; 4]));
        for types in INDEX_TYPES {
            let wgsl = format!(
                "textureLoad(t, {}, {}(c.level))",
                address_arguments(kind, types),
                types[1]
            );
            calls.push(Call::new(wgsl, |case: &Address| {
                texel.at(0, clamp(case.level, 4), case.clamped(shape).2)
            }));
        }
        let declaration = format!("t: {}", texel.texture_type("multisampled_2d"));
        let texture = multisampled(device, texel, shape);
        check(device, &[(&declaration, texture.sampled())], &Address::all(), &calls);
    }
}
