//! Arbitrary options for a module.

use fastrand::Rng;
use sinopia::Options;
use sinopia::ir::{BindingPoint, Module};
use sinopia::raise::{
    DepthRangeOffsets, ExternalTexture, Features, Remap, Safety, ShaderFeatures, StaticSampler,
    Target, Workarounds,
};
use sinopia_spirv_grammar::DisassembleOptions;

const OVERRIDE_VALUES: [f64; 8] = [0.0, 1.0, 2.0, 7.0, -1.0, 0.5, 1e10, f64::NAN];

pub fn arbitrary(module: &Module, random: &mut Rng) -> Options {
    let entry_points: Vec<_> =
        module.entry_points().map(|(_, it, _)| it.name.to_string()).collect();
    let mut options = Options {
        target: Target::ALL[random.usize(..Target::ALL.len())],
        entry_point: random.choice(entry_points).filter(|_| random.bool()),
        specialization_constants: random.bool(),
        features: Features::from_bits_truncate(random.u32(..)),
        safety: Safety::from_bits_truncate(random.u32(..) | random.u32(..)),
        workarounds: Workarounds::from_bits_truncate(random.u32(..)),
        flip_y: random.bool(),
        point_size: random.bool(),
        optimize: random.bool(),
        debug_info: random.bool(),
        ..Options::default()
    };
    for declared in module.overrides.values() {
        let key = declared.id.map_or_else(|| declared.name.to_string(), |id| id.to_string());
        let value = random.choice(OVERRIDE_VALUES).filter(|_| random.bool());
        options.overrides.extend(value.map(|value| (key, value)));
    }
    // Each of these is likely to get the module refused, so at most one is set.
    let mut point = || BindingPoint { group: random.u32(..2), binding: random.u32(..5) };
    let (first, second, third) = (point(), point(), point());
    let bindings = &mut options.bindings;
    match random.u8(..12) {
        0 => options.rename_entry_point = random.choice(["", "é", "a\0b", "main"]).map(Into::into),
        1 => options.unsupported = ShaderFeatures::from_bits_truncate(random.u32(..)),
        2 => {
            let (min, max) = (random.u32(..40) * 2, random.u32(..1100) * 4);
            options.depth_range_offsets = Some(DepthRangeOffsets { min, max });
        }
        3 => bindings.remap.push(Remap { from: first, to: second }),
        4 => bindings.static_samplers.push(StaticSampler { texture: first, sampler: second }),
        5 => bindings.external_textures.push(ExternalTexture {
            texture: first,
            plane1: second,
            parameters: third,
        }),
        _ => {}
    }
    options
}

/// Options for the disassembler that change with any word of the module.
pub fn disassembly(words: &[u32]) -> DisassembleOptions {
    let mut random = Rng::with_seed(words.iter().map(|&word| u64::from(word)).sum());
    DisassembleOptions {
        header: random.bool(),
        indent: random.bool(),
        friendly_names: random.bool(),
        offsets: random.bool(),
        keep_unknown: random.bool(),
        comments: random.bool(),
        nested_indent: random.bool(),
        reorder_blocks: random.bool(),
        color: random.bool(),
    }
}

/// The `spirv-val` flags for the device that the options describe.
pub fn validator_flags(options: &Options) -> Vec<&'static str> {
    let flags = [
        (Features::UNIFORM_STANDARD_LAYOUT, "--uniform-buffer-standard-layout"),
        (Features::SCALAR_BLOCK_LAYOUT, "--scalar-block-layout"),
    ];
    flags
        .into_iter()
        .filter(|(feature, _)| options.features.contains(*feature))
        .map(|(_, flag)| flag)
        .collect()
}
