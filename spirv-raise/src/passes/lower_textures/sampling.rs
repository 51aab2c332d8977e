//! Sampling and gathering.

use rspirv::spirv::{ImageOperands, Op as S};
use sinopia_ir_core::builtin::Role;
use sinopia_ir_core::{Builder, Builtin, Scalar, Type, TypeKind, Value};

use super::{ImageInstruction, emit_once, queries, with_layer};
use crate::support::textures::TextureCall;
use crate::support::values::{apply, cast, clamp, is_zero};

/// What WGSL clamps a bias to.
const BIAS: (f32, f32) = (-16.0, 15.99);

const BEYOND_ANY_LAYER: u32 = 1 << 24;

pub fn lower(b: &mut Builder<'_>, call: &TextureCall) {
    use Builtin::*;
    let op = match call.builtin {
        TextureGather => S::ImageGather,
        TextureGatherCompare => S::ImageDrefGather,
        TextureSample | TextureSampleBias => S::ImageSampleImplicitLod,
        TextureSampleCompare => S::ImageSampleDrefImplicitLod,
        TextureSampleCompareLevel => S::ImageSampleDrefExplicitLod,
        _ => S::ImageSampleExplicitLod,
    };
    let coords = match call.builtin {
        TextureSampleBaseClampToEdge => clamp_to_edge(b, call),
        _ => {
            let layer = call.get(Role::ArrayIndex).map(|layer| limit_layer(b, layer));
            with_layer(b, call[Role::Coords], layer)
        }
    };
    let third = match call.builtin {
        TextureGather => Some(call.get(Role::Component).unwrap_or_else(|| b.value(0u32))),
        _ => call.get(Role::DepthRef),
    };
    let level = match call.builtin {
        TextureSampleCompareLevel | TextureSampleBaseClampToEdge => Some(b.value(0f32)),
        _ => call.get(Role::Level).map(|level| cast(b, Scalar::F32, level)),
    };
    let bias = call.get(Role::Bias).map(|bias| clamp_bias(b, bias));
    let operands = [sampled_image(b, call), coords].into_iter().chain(third);
    let mut instruction = ImageInstruction::new(op, operands);
    instruction.add(ImageOperands::BIAS, bias);
    instruction.add(ImageOperands::LOD, level);
    instruction.add(ImageOperands::GRAD, call.get(Role::Ddx));
    instruction.add(ImageOperands::GRAD, call.get(Role::Ddy));
    instruction
        .add(ImageOperands::CONST_OFFSET, call.get(Role::Offset).filter(|&o| !is_zero(b, o)));
    instruction.finish(b, call.inst);
}

fn sampled_image(b: &mut Builder<'_>, call: &TextureCall) -> Value {
    let Some(sampler) = call.get(Role::Sampler) else { return call.handle };
    let ty = b.module.types.intern(TypeKind::Combined(b.ty(call.handle)));
    emit_once(b, S::SampledImage, ty, &[call.handle, sampler])
}

/// Vulkan clamps the layer, but drivers first turn it back into an integer, which can overflow.
fn limit_layer(b: &mut Builder<'_>, layer: Value) -> Value {
    match b.module.as_literal(layer) {
        Some(known) => b.value(known.to_int().clamp(0, BEYOND_ANY_LAYER.into()) as u32),
        None if b.ty(layer) == Type::U32 => b.min(layer, BEYOND_ANY_LAYER),
        None => clamp(b, layer, 0.0, BEYOND_ANY_LAYER.into()),
    }
}

fn clamp_bias(b: &mut Builder<'_>, bias: Value) -> Value {
    match b.module.as_literal(bias) {
        Some(known) => b.value((known.to_float() as f32).clamp(BIAS.0, BIAS.1)),
        None => clamp(b, bias, BIAS.0.into(), BIAS.1.into()),
    }
}

/// Keeps the coordinates half a texel from each edge.
fn clamp_to_edge(b: &mut Builder<'_>, call: &TextureCall) -> Value {
    let (coords, size) = (call[Role::Coords], queries::size(b, call));
    let size = b.convert(Scalar::F32, size);
    let [half, one] = [0.5, 1.0].map(|number| b.float(b.ty(coords), number));
    let low = b.div(half, size);
    let high = b.sub(one, low);
    apply(b, Builtin::Clamp, &[coords, low, high])
}
