//! The functions that load from and sample the planes of an external texture.

use sinopia_ir_core::{Builder, Builtin, FunctionId, Module, Scalar, Type, TypeKind, Value};

use super::PartTypes;
use super::parameters::Field;
use crate::support::helper;
use crate::support::values::apply;

const VEC2F: Type = Type::vector(Scalar::F32, 2);
const VEC3F: Type = Type::vector(Scalar::F32, 3);
const VEC4F: Type = Type::vector(Scalar::F32, 4);
const VEC2U: Type = Type::vector(Scalar::U32, 2);

/// The functions, each added when it is first called.
pub struct Functions {
    types: PartTypes,
    load: Option<FunctionId>,
    sample: Option<FunctionId>,
}

impl Functions {
    pub fn new(types: PartTypes) -> Self {
        Self { types, load: None, sample: None }
    }

    /// `(plane0, plane1, parameters, coords: vec2<u32>) -> vec4<f32>`
    pub fn load(&mut self, module: &mut Module) -> FunctionId {
        let PartTypes { plane, parameters } = self.types;
        let params =
            [("plane0", plane), ("plane1", plane), ("parameters", parameters), ("coords", VEC2U)];
        *self.load.get_or_insert_with(|| define(module, "load_external", params, load))
    }

    /// `(plane0, plane1, parameters, sampler, coords: vec2<f32>) -> vec4<f32>`
    pub fn sample(&mut self, module: &mut Module) -> FunctionId {
        let PartTypes { plane, parameters } = self.types;
        let sampler = module.types.intern(TypeKind::Sampler { comparison: false });
        let params = [
            ("plane0", plane),
            ("plane1", plane),
            ("parameters", parameters),
            ("sampler", sampler),
            ("coords", VEC2F),
        ];
        *self.sample.get_or_insert_with(|| define(module, "sample_external", params, sample))
    }
}

fn define<const N: usize>(
    module: &mut Module,
    name: &str,
    params: [(&str, Type); N],
    body: fn(&mut Builder<'_>, [Value; N]) -> Value,
) -> FunctionId {
    helper(module, name, params, VEC4F, |b, values| {
        let color = body(b, values);
        b.ret(color);
    })
}

fn load(b: &mut Builder<'_>, [plane0, plane1, parameters, coords]: [Value; 4]) -> Value {
    let size = Field::Size.load(b, parameters);
    let last = b.sub(size, 1u32);
    let visible = b.min(coords, last);
    let visible = b.convert(Scalar::F32, visible);
    let moved = transform(b, parameters, Field::LoadTransform, visible);
    let texel = apply(b, Builtin::Round, &[moved]);
    let fetch = |b: &mut Builder<'_>, plane, at| {
        let arguments = [plane, b.convert(Scalar::U32, at), b.value(0u32)];
        b.builtin_as(Builtin::TextureLoad, VEC4F, &arguments)
    };
    let first = fetch(b, plane0, texel);
    color(b, parameters, first, |b| {
        let scale = Field::Plane1Scale.load(b, parameters);
        let scaled = b.mul(texel, scale);
        fetch(b, plane1, scaled)
    })
}

fn sample(b: &mut Builder<'_>, [plane0, plane1, parameters, sampler, coords]: [Value; 5]) -> Value {
    let moved = transform(b, parameters, Field::SampleTransform, coords);
    let fetch = |b: &mut Builder<'_>, plane, bounds: Field| {
        let bounds = bounds.load(b, parameters);
        let arguments = [moved, b.swizzle(bounds, &[0, 1]), b.swizzle(bounds, &[2, 3])];
        let arguments = [plane, sampler, apply(b, Builtin::Clamp, &arguments), b.value(0f32)];
        b.builtin_as(Builtin::TextureSampleLevel, VEC4F, &arguments)
    };
    let first = fetch(b, plane0, Field::Plane0Bounds);
    color(b, parameters, first, |b| fetch(b, plane1, Field::Plane1Bounds))
}

/// `vec3(point, 1) * matrix`
fn transform(b: &mut Builder<'_>, parameters: Value, matrix: Field, point: Value) -> Value {
    let parts = [point, b.value(1f32)];
    let (point, matrix) = (b.construct(VEC3F, &parts), matrix.load(b, parameters));
    b.mul(point, matrix)
}

/// The colour for a texel of the first plane, which is either the colour itself or its luma.
fn color(
    b: &mut Builder<'_>,
    parameters: Value,
    first: Value,
    second: impl FnOnce(&mut Builder<'_>) -> Value,
) -> Value {
    let planes = Field::Planes.load(b, parameters);
    let is_rgba = b.eq(planes, 1u32);
    let rgba = b.choose(
        is_rgba,
        |_| first,
        |b| {
            let (second, one) = (second(b), b.value(1f32));
            let parts = [b.index(first, 0u32), b.swizzle(second, &[0, 1]), one];
            let (yuv, matrix) = (b.construct(VEC4F, &parts), Field::YuvToRgb.load(b, parameters));
            let rgb = b.mul(yuv, matrix);
            b.construct(VEC4F, &[rgb, one])
        },
    );
    let converts = Field::ConvertsColor.load(b, parameters);
    let converts = b.ne(converts, 0u32);
    b.choose(converts, |b| convert_color(b, parameters, rgba), |_| rgba)
}

fn convert_color(b: &mut Builder<'_>, parameters: Value, rgba: Value) -> Value {
    let rgb = b.swizzle(rgba, &[0, 1, 2]);
    let linear = transfer(b, parameters, [Field::DecodeCurve, Field::DecodeLine], rgb);
    let gamut = Field::Gamut.load(b, parameters);
    let mapped = b.mul(gamut, linear);
    let encoded = transfer(b, parameters, [Field::EncodeCurve, Field::EncodeLine], mapped);
    let alpha = b.index(rgba, 3u32);
    b.construct(VEC4F, &[encoded, alpha])
}

/// `sign(v) * (|v| < limit ? slope * |v| + intercept : pow(gain * |v| + bias, exponent) + offset)`
fn transfer(b: &mut Builder<'_>, parameters: Value, fields: [Field; 2], rgb: Value) -> Value {
    let [curve, line] = fields.map(|field| field.load(b, parameters));
    let [gain, bias, exponent, offset] = [0, 1, 2, 3].map(|i| b.swizzle(curve, &[i; 3]));
    let [slope, intercept, limit] = [0, 1, 2].map(|i| b.swizzle(line, &[i; 3]));
    let magnitude = apply(b, Builtin::Abs, &[rgb]);
    let straight = apply(b, Builtin::Fma, &[slope, magnitude, intercept]);
    let base = apply(b, Builtin::Fma, &[gain, magnitude, bias]);
    let power = apply(b, Builtin::Pow, &[base, exponent]);
    let (curved, is_low) = (b.add(power, offset), b.lt(magnitude, limit));
    let (result, sign) = (b.select(curved, straight, is_low), apply(b, Builtin::Sign, &[rgb]));
    b.mul(sign, result)
}
