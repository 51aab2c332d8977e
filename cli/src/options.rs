//! A flag for each of the compiler's options.

use bitflags::Flags;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sinopia::Options;
use sinopia::ir::BindingPoint;
use sinopia::raise::{
    Bindings, ColorInput, DepthRangeOffsets, ExternalTexture, Features, Remap, Safety,
    ShaderFeatures, StaticSampler, Target, Workarounds,
};

use crate::report::Report;

const PIPELINE: &str = "Pipeline";
const DEVICE: &str = "Device";
const CODE: &str = "Generated code";

#[derive(Debug, clap::Args)]
pub struct OptionFlags {
    /// Keep only this entry point [default: all]
    #[arg(long, value_name = "NAME", help_heading = PIPELINE)]
    entry: Option<String>,

    /// Give the only entry point this name
    #[arg(long, value_name = "NAME", help_heading = PIPELINE)]
    rename_entry: Option<String>,

    /// Set an override, by its name or its @id, to a number, true or false
    #[arg(long = "override", value_name = "NAME=VALUE", value_parser = parse_override, help_heading = PIPELINE)]
    overrides: Vec<(String, f64)>,

    /// Keep the other overrides as specialization constants
    #[arg(long, help_heading = PIPELINE)]
    specialization_constants: bool,

    /// Move a resource. A binding is written GROUP:BINDING
    #[arg(long, value_name = "FROM=TO", value_parser = parse_remap, help_heading = PIPELINE)]
    remap: Vec<Remap>,

    /// Bind an external texture's second plane and its parameters
    #[arg(long, value_name = "TEXTURE=PLANE,PARAMETERS", value_parser = parse_external_texture, help_heading = PIPELINE)]
    external_texture: Vec<ExternalTexture>,

    /// Bind the input attachment that a @color input reads
    #[arg(long, value_name = "COLOR=BINDING[,multisampled]", value_parser = parse_color_input, help_heading = PIPELINE)]
    color_input: Vec<ColorInput>,

    /// Let a texture share a slot with its immutable sampler
    #[arg(long, value_name = "TEXTURE=SAMPLER", value_parser = parse_static_sampler, help_heading = PIPELINE)]
    static_sampler: Vec<StaticSampler>,

    /// Clamp frag_depth to the two floats at these byte offsets of the push constants
    #[arg(long, value_name = "MIN,MAX", value_parser = parse_depth_range, help_heading = PIPELINE)]
    depth_range_offsets: Option<DepthRangeOffsets>,

    /// The version of Vulkan
    #[arg(long, value_name = "ENV", default_value = Target::default().name(), value_parser = target(), help_heading = DEVICE)]
    target_env: Target,

    /// Use features that the device has enabled, for simpler code
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = flag::<Features>('-'), help_heading = DEVICE)]
    feature: Vec<Features>,

    /// Refuse shaders that need what the device lacks
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = flag::<ShaderFeatures>('-'), help_heading = DEVICE)]
    unsupported: Vec<ShaderFeatures>,

    /// Work around faults of the driver
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = flag::<Workarounds>('-'), help_heading = DEVICE)]
    workaround: Vec<Workarounds>,

    /// Leave out safety measures, for shaders that you trust
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = flag::<Safety>('-'), help_heading = CODE)]
    no_safety: Vec<Safety>,

    /// Negate the y of the position that a vertex shader returns
    #[arg(long, help_heading = CODE)]
    flip_y: bool,

    /// Do not write a point size in vertex shaders
    #[arg(long, help_heading = CODE)]
    no_point_size: bool,

    /// Do not promote variables, fold constants or drop dead and repeated work
    #[arg(long, help_heading = CODE)]
    no_optimize: bool,

    /// Emit names and lines
    #[arg(short = 'g', long, help_heading = CODE)]
    debug_info: bool,

    /// Validate the IR before every pass, and the SPIR-V at the end
    #[arg(long, help_heading = CODE)]
    validate: bool,
}

impl TryFrom<OptionFlags> for Options {
    type Error = Report;

    fn try_from(flags: OptionFlags) -> Result<Self, Report> {
        let mut overrides = Self::default().overrides;
        for (name, value) in flags.overrides {
            if overrides.insert(name.clone(), value).is_some() {
                return Err(Report::failed(format!("--override sets `{name}` more than once")));
            }
        }
        Ok(Self {
            target: flags.target_env,
            entry_point: flags.entry,
            rename_entry_point: flags.rename_entry,
            overrides,
            specialization_constants: flags.specialization_constants,
            bindings: Bindings {
                remap: flags.remap,
                external_textures: flags.external_texture,
                color_inputs: flags.color_input,
                static_samplers: flags.static_sampler,
            },
            depth_range_offsets: flags.depth_range_offsets,
            features: flags.feature.into_iter().collect(),
            unsupported: flags.unsupported.into_iter().collect(),
            safety: !Safety::from_iter(flags.no_safety),
            workarounds: flags.workaround.into_iter().collect(),
            flip_y: flags.flip_y,
            point_size: !flags.no_point_size,
            optimize: !flags.no_optimize,
            debug_info: flags.debug_info,
            validate: flags.validate || Self::default().validate,
        })
    }
}

/// Parses `all`, or the name of one of a set's flags in lower case with `separator` between words.
pub fn flag<F>(separator: char) -> impl TypedValueParser<Value = F>
where
    F: Flags + Clone + Send + Sync,
{
    let spell = move |name: &str| {
        name.to_ascii_lowercase().replace('_', separator.encode_utf8(&mut [0; 4]))
    };
    let names = F::all().iter_names().map(move |(name, _)| spell(name)).chain(["all".to_owned()]);
    PossibleValuesParser::new(names).map(|name| {
        F::from_name(&name.to_ascii_uppercase().replace('-', "_")).unwrap_or_else(F::all)
    })
}

fn target() -> impl TypedValueParser<Value = Target> {
    let names = PossibleValuesParser::new(Target::ALL.map(Target::name));
    names.try_map(|name| Target::from_name(&name).ok_or("unknown target"))
}

fn split(text: &str, separator: char) -> Result<(&str, &str), String> {
    let halves = text.split_once(separator).ok_or_else(|| format!("`{text}` has no `{separator}`"));
    halves.map(|(first, second)| (first.trim(), second.trim()))
}

fn parse_integer(text: &str) -> Result<u32, String> {
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    u32::from_str_radix(digits, radix)
        .map_err(|_| format!("`{text}` is not a 32-bit unsigned number"))
}

fn parse_override(text: &str) -> Result<(String, f64), String> {
    let (name, value) = split(text, '=')?;
    let number = match value {
        "true" => Some(1.0),
        "false" => Some(0.0),
        _ => value.parse().ok().or_else(|| parse_integer(value).ok().map(f64::from)),
    };
    Ok((
        name.to_owned(),
        number.ok_or_else(|| format!("`{value}` is not a number, true or false"))?,
    ))
}

fn parse_binding(text: &str) -> Result<BindingPoint, String> {
    let (group, binding) = split(text, ':')?;
    Ok(BindingPoint { group: parse_integer(group)?, binding: parse_integer(binding)? })
}

fn parse_bindings(text: &str, separator: char) -> Result<(BindingPoint, BindingPoint), String> {
    let (first, second) = split(text, separator)?;
    Ok((parse_binding(first)?, parse_binding(second)?))
}

fn parse_remap(text: &str) -> Result<Remap, String> {
    parse_bindings(text, '=').map(|(from, to)| Remap { from, to })
}

fn parse_color_input(text: &str) -> Result<ColorInput, String> {
    let (color, binding) = split(text, '=')?;
    let marked = binding.strip_suffix(",multisampled");
    let (color, binding) = (parse_integer(color)?, parse_binding(marked.unwrap_or(binding))?);
    Ok(ColorInput { color, binding, multisampled: marked.is_some() })
}

fn parse_static_sampler(text: &str) -> Result<StaticSampler, String> {
    parse_bindings(text, '=').map(|(texture, sampler)| StaticSampler { texture, sampler })
}

fn parse_external_texture(text: &str) -> Result<ExternalTexture, String> {
    let (texture, parts) = split(text, '=')?;
    let (plane1, parameters) = parse_bindings(parts, ',')?;
    Ok(ExternalTexture { texture: parse_binding(texture)?, plane1, parameters })
}

fn parse_depth_range(text: &str) -> Result<DepthRangeOffsets, String> {
    let (min, max) = split(text, ',')?;
    Ok(DepthRangeOffsets { min: parse_integer(min)?, max: parse_integer(max)? })
}
