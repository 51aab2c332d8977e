//! Reads the current sample of each `@color` input whose attachment is multisampled.
//!
//! Core IR has no multisampled input attachment, so this changes the images that
//! [`lower_textures`](super::lower_textures) has made.

use rspirv::spirv::{ImageOperands, Op as S};
use sinopia_ir_core::{
    Access, AddressSpace, BuiltinValue, Global, Image, Module, Op, OpKind, OpSet, Type, TypeKind,
};
use sinopia_ir_validate::Capabilities;

use crate::support::builtin_inputs::BuiltinInputs;
use crate::support::dialect::{LOWERED, spirv, word};
use crate::{ColorInput, Pass};

/// The pass.
pub const PASS: Pass = Pass::new("multisampled_colors", |module, options| {
    run(module, &options.bindings.color_inputs);
    Ok(())
})
.accepting(LOWERED)
.adding(Capabilities::ALLOW_IO_VARIABLES)
.when(|options| options.bindings.color_inputs.iter().any(|input| input.multisampled));

fn run(module: &mut Module, colors: &[ColorInput]) {
    let is_multisampled = |global: &Global| {
        let place = global.input_attachment_index.zip(global.binding);
        colors.iter().any(|input| input.multisampled && place == Some((input.color, input.binding)))
    };
    let types = &mut module.types;
    for (_, global) in module.globals.iter_mut().filter(|(_, global)| is_multisampled(global)) {
        if let TypeKind::Image(image) = types.kind(types.pointee(global.ty)) {
            let image = types.intern(TypeKind::Image(Image { multisampled: true, ..image }));
            global.ty = types.pointer(AddressSpace::Handle, image, Access::Read);
        }
    }
    let mut inputs = BuiltinInputs::of(module);
    module.rewrite(OpSet::of(&[OpKind::Spirv]), |b, inst| {
        if b.body.op(inst) == spirv(S::ImageRead)
            && let Some(load) = b.body.defined_by(b.body.operand(inst, 0), Op::Load)
            && let Some(global) = b.body.operand(load, 0).as_global()
            && is_multisampled(&b.module.globals[global])
        {
            b.body.set_type(load, b.pointee(global.into()));
            let sample = inputs.load(b, BuiltinValue::SampleIndex, Type::U32);
            b.body.push_operands(inst, &[word(ImageOperands::SAMPLE.bits()), sample]);
        }
    });
}
