//! Keeps texture functions inside their textures.
//!
//! A load or a query is clamped to the last level, texel, layer and sample. A store outside the
//! texture is skipped. Sampling needs nothing, as Vulkan clamps its layer and level.

use sinopia_ir_core::builtin::Role;
use sinopia_ir_core::{Builder, Builtin, OpSet, Scalar, TextureClass, Type, Value};

use crate::support::textures::TextureCall;
use crate::support::values::{cast, is_zero, only_if};
use crate::{Features, Pass, Safety};

/// The pass.
pub const PASS: Pass = Pass::new("texture_clamping", |module, options| {
    // The device's own checks do not cover queries, nor texel buffers.
    let features = options.features;
    module.rewrite(ADDRESSED, |b, inst| {
        if b.body.operands(inst).len() == 1 {
            return;
        }
        let mut call = TextureCall::new(b, inst);
        let is_checked = features.contains(match call.texture.class {
            TextureClass::TexelBuffer(..) => Features::ROBUST_BUFFER_ACCESS,
            _ => Features::ROBUST_IMAGE_ACCESS,
        });
        match call.builtin {
            Builtin::TextureDimensions => clamp(b, &mut call, Role::Level),
            _ if is_checked => {}
            Builtin::TextureStore => guard_store(b, &call),
            // The level comes first, since the size depends on it.
            _ => [Role::Level, Role::Coords, Role::ArrayIndex, Role::SampleIndex]
                .into_iter()
                .for_each(|role| clamp(b, &mut call, role)),
        }
    });
    Ok(())
})
.when(|options| options.safety.contains(Safety::TEXTURE_CLAMPING));

const ADDRESSED: OpSet =
    OpSet::builtins(&[Builtin::TextureDimensions, Builtin::TextureLoad, Builtin::TextureStore]);

fn clamp(b: &mut Builder<'_>, call: &mut TextureCall, role: Role) {
    if let Some((value, bound)) = with_bound(b, call, role) {
        let one = b.int(b.ty(bound), 1);
        let last = b.sub(bound, one);
        let clamped = b.min(value, last);
        call.set(b, role, clamped);
    }
}

fn guard_store(b: &mut Builder<'_>, call: &TextureCall) {
    let [coords, layer] = [Role::Coords, Role::ArrayIndex].map(|role| {
        let (value, bound) = with_bound(b, call, role)?;
        let below = b.lt(value, bound);
        let is_vector = b.ty(below).is_vector();
        Some(if is_vector { b.builtin_as(Builtin::All, Type::BOOL, &[below]) } else { below })
    });
    if let Some(inside) = coords.into_iter().chain(layer).reduce(|left, right| b.and(left, right)) {
        only_if(b, inside, call.inst, |b, inst| b.zero(b.body.ty(inst)));
    }
}

/// An argument as unsigned, so that a negative one is too great, and the bound that it must be
/// below. Zero needs none, since no texture is empty.
fn with_bound(b: &mut Builder<'_>, call: &TextureCall, role: Role) -> Option<(Value, Value)> {
    let value = call.get(role).filter(|&value| !is_zero(b, value))?;
    let value = cast(b, Scalar::U32, value);
    let (query, level) = match role {
        Role::Level => (Builtin::TextureNumLevels, None),
        Role::ArrayIndex => (Builtin::TextureNumLayers, None),
        Role::SampleIndex => (Builtin::TextureNumSamples, None),
        _ => (Builtin::TextureDimensions, call.get(Role::Level).filter(|&l| !is_zero(b, l))),
    };
    let bound = match level {
        Some(level) => b.builtin_as(query, b.ty(value), &[call.handle, level]),
        None => b.builtin_as(query, b.ty(value), &[call.handle]),
    };
    Some((value, bound))
}
