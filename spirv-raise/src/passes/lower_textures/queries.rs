//! The size of a texture.

use rspirv::spirv::Op as S;
use sinopia_ir_core::builtin::Role;
use sinopia_ir_core::{Builder, Builtin, Scalar, TextureClass, Type, Value};

use super::{emit_once, image};
use crate::support::textures::TextureCall;

pub fn lower(b: &mut Builder<'_>, call: &TextureCall) {
    let dimension = call.texture.dimension;
    let answer = match call.builtin {
        Builtin::TextureNumLevels => count(b, call, S::ImageQueryLevels),
        Builtin::TextureNumSamples => count(b, call, S::ImageQuerySamples),
        Builtin::TextureNumLayers => {
            let size = size(b, call);
            b.index(size, u32::from(dimension.extents()))
        }
        _ if dimension.is_arrayed() => {
            let size = size(b, call);
            b.swizzle(size, &[0, 1])
        }
        _ => size(b, call),
    };
    b.replace(call.inst, answer);
}

fn count(b: &mut Builder<'_>, call: &TextureCall, op: S) -> Value {
    let image = image(b, call);
    emit_once(b, op, Type::U32, &[image])
}

/// The extents at the call's level, or at level 0, and then the number of layers if there are any.
pub fn size(b: &mut Builder<'_>, call: &TextureCall) -> Value {
    let (dimension, image) = (call.texture.dimension, image(b, call));
    let ty = Type::vector(Scalar::U32, dimension.extents() + u8::from(dimension.is_arrayed()));
    if matches!(call.texture.class, TextureClass::Sampled(_) | TextureClass::Depth) {
        let level = call.get(Role::Level).unwrap_or_else(|| b.value(0u32));
        emit_once(b, S::ImageQuerySizeLod, ty, &[image, level])
    } else {
        emit_once(b, S::ImageQuerySize, ty, &[image])
    }
}
