//! Reading and writing single texels.

use rspirv::spirv::{ImageOperands, Op as S};
use sinopia_ir_core::builtin::Role;
use sinopia_ir_core::{Access, Builder, Builtin, Scalar, Type};

use super::{ImageInstruction, image, with_layer};
use crate::support::textures::{TextureCall, texel_access};

pub fn lower(b: &mut Builder<'_>, call: &TextureCall) {
    let access = texel_access(call.texture);
    let op = match call.builtin {
        Builtin::TextureStore => S::ImageWrite,
        Builtin::TextureLoad if access.is_none() => S::ImageFetch,
        _ => S::ImageRead,
    };
    let coords = match call.get(Role::Coords) {
        Some(coords) => with_layer(b, coords, call.get(Role::ArrayIndex)),
        // An input attachment is addressed from the fragment's own position.
        None => b.zero(Type::vector(Scalar::I32, 2)),
    };
    let operands = [image(b, call), coords].into_iter().chain(call.get(Role::Value));
    let mut instruction = ImageInstruction::new(op, operands);
    instruction.add(ImageOperands::LOD, call.get(Role::Level));
    instruction.add(ImageOperands::SAMPLE, call.get(Role::SampleIndex));
    if b.module.vulkan_memory_model && access == Some(Access::ReadWrite) {
        instruction.mask |= ImageOperands::NON_PRIVATE_TEXEL;
    }
    instruction.finish(b, call.inst);
}
