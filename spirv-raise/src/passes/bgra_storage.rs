//! Storage textures of the format `bgra8unorm`, which SPIR-V lacks.
//!
//! They become `rgba8unorm`, with red and blue swapped in each load and store. The host binds a
//! view of the format `VK_FORMAT_R8G8B8A8_UNORM`.

use sinopia_ir_core::builtin::Role;
use sinopia_ir_core::{
    Builder, Builtin, Inst, Module, Op, OpSet, Swizzle, TexelFormat, Texture, TextureClass,
    TypeKind,
};

use crate::Pass;
use crate::support::textures::{TextureCall, any_texture, retype_textures};

/// The pass.
pub const PASS: Pass = Pass::new("bgra_storage", |module, _| {
    run(module);
    Ok(())
});

const SWAPPED: [u8; 4] = [2, 1, 0, 3];

fn run(module: &mut Module) {
    if any_texture(&module.types, |class| as_rgba(class).is_some()) {
        module.rewrite(OpSet::builtins(&[Builtin::TextureLoad, Builtin::TextureStore]), swap);
        retype_textures(module, |texture| {
            let class = as_rgba(texture.class).unwrap_or(texture.class);
            TypeKind::Texture(Texture { class, ..texture })
        });
    }
}

/// What a class becomes, if it has the format.
fn as_rgba(class: TextureClass) -> Option<TextureClass> {
    use TexelFormat::{Bgra8Unorm, Rgba8Unorm};
    use TextureClass::{Storage, TexelBuffer};
    match class {
        Storage(Bgra8Unorm, access) => Some(Storage(Rgba8Unorm, access)),
        TexelBuffer(Bgra8Unorm, access) => Some(TexelBuffer(Rgba8Unorm, access)),
        _ => None,
    }
}

fn swap(b: &mut Builder<'_>, inst: Inst) {
    let mut call = TextureCall::new(b, inst);
    if as_rgba(call.texture.class).is_none() {
        return;
    }
    if let Some(texel) = call.get(Role::Value) {
        let swapped = b.swizzle(texel, &SWAPPED);
        call.set(b, Role::Value, swapped);
    } else {
        let ty = b.body.ty(inst);
        let texel = b.builtin_as(call.builtin, ty, &b.operands(inst));
        b.body.rewrite(inst, Op::Swizzle(Swizzle::new(&SWAPPED)), ty, &[texel]);
    }
}
