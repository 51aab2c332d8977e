//! Turns textures into SPIR-V images, and their functions into image instructions.
//!
//! An image has no access mode, so that of a storage texture moves to the pointer to it.

mod queries;
mod sampling;
mod texels;

use rspirv::spirv::{ImageOperands, Op as S};
use sinopia_ir_core::{
    Builder, Builtin, Dimension, Image, ImageDim, Inst, Module, Op, OpSet, Operands, Position,
    Texture, TextureClass, Type, TypeFlags, TypeKind, Value,
};
use sinopia_ir_validate::Capabilities;

use crate::Pass;
use crate::support::dialect::{LOWERED, spirv, word};
use crate::support::textures::{TextureCall, retype_textures};
use crate::support::values::{cast, scalar_of};

/// The pass. External textures and the format `bgra8unorm` have passes of their own before it.
pub const PASS: Pass = Pass::new("lower_textures", |module, _| {
    run(module);
    Ok(())
})
.accepting(LOWERED)
.adding(
    Capabilities::ALLOW_SPIRV_INSTRUCTIONS
        .union(Capabilities::ALLOW_IMAGE_TYPES)
        .union(Capabilities::ALLOW_ANY_INPUT_ATTACHMENT_INDEX_TYPE),
);

const TEXTURE_FUNCTIONS: OpSet = {
    let (mut set, mut rest) = (OpSet::EMPTY, Builtin::ALL);
    while let [builtin, others @ ..] = rest {
        if builtin.is_texture() {
            set = set.union(OpSet::builtins(&[*builtin]));
        }
        rest = others;
    }
    set
};

/// How far back an instruction is looked for before it is written again.
const LOOK_BACK: usize = 12;

fn run(module: &mut Module) {
    use Builtin::*;
    if !module.types.any(TypeFlags::HANDLE) {
        return;
    }
    module.rewrite(TEXTURE_FUNCTIONS, |b, inst| {
        let call = TextureCall::new(b, inst);
        match call.builtin {
            TextureDimensions | TextureNumLayers | TextureNumLevels | TextureNumSamples => {
                queries::lower(b, &call);
            }
            TextureLoad | TextureStore | InputAttachmentLoad => texels::lower(b, &call),
            _ => sampling::lower(b, &call),
        }
    });
    retype_textures(module, |texture| TypeKind::Image(image_type(texture)));
}

fn image_type(Texture { dimension, class }: Texture) -> Image {
    use TextureClass::*;
    Image {
        scalar: class.texel_scalar(),
        dim: match (class, dimension) {
            (TexelBuffer(..), _) => ImageDim::Buffer,
            (InputAttachment(_), _) => ImageDim::SubpassData,
            (_, Dimension::D1) => ImageDim::D1,
            (_, Dimension::D2 | Dimension::D2Array) => ImageDim::D2,
            (_, Dimension::D3) => ImageDim::D3,
            (_, Dimension::Cube | Dimension::CubeArray) => ImageDim::Cube,
        },
        depth: matches!(class, Depth | DepthMultisampled),
        arrayed: dimension.is_arrayed(),
        multisampled: matches!(class, Multisampled(_) | DepthMultisampled),
        format: if let Storage(format, _) | TexelBuffer(format, _) = class {
            Some(format)
        } else {
            None
        },
    }
}

/// The texture of a call, without any sampler that is combined with it.
fn image(b: &mut Builder<'_>, call: &TextureCall) -> Value {
    match b.module.types.kind(b.ty(call.handle)) {
        TypeKind::Combined(texture) => emit_once(b, S::Image, texture, &[call.handle]),
        _ => call.handle,
    }
}

/// Adds an instruction that depends only on its operands, unless the same one is just above.
fn emit_once(b: &mut Builder<'_>, op: S, ty: Type, operands: &[Value]) -> Value {
    let (body, op) = (&b.body, spirv(op));
    let last = match b.position {
        Position::Before(inst) => body.previous(inst),
        Position::End(block) => body.last(block),
    };
    let earlier = std::iter::successors(last, |&inst| body.previous(inst))
        .take(LOOK_BACK)
        .take_while(|&inst| body.op(inst).control().is_none())
        .find(|&inst| body.op(inst) == op && body.operands(inst) == operands);
    earlier.map_or_else(|| b.emit(op, ty, operands), Value::from)
}

/// SPIR-V takes a layer as one more coordinate.
fn with_layer(b: &mut Builder<'_>, coords: Value, layer: Option<Value>) -> Value {
    let Some(layer) = layer else { return coords };
    let scalar = scalar_of(b, coords);
    let layer = cast(b, scalar, layer);
    b.construct(Type::vector(scalar, b.ty(coords).width() + 1), &[coords, layer])
}

/// An image instruction in the making.
struct ImageInstruction {
    op: S,
    operands: Operands,
    /// Where the mask of the optional operands goes.
    required: usize,
    mask: ImageOperands,
}

impl ImageInstruction {
    fn new(op: S, operands: impl IntoIterator<Item = Value>) -> Self {
        let operands: Operands = operands.into_iter().collect();
        Self { op, required: operands.len(), operands, mask: ImageOperands::NONE }
    }

    /// Adds an optional operand. They must come in the order of their bits.
    fn add(&mut self, bit: ImageOperands, value: Option<Value>) {
        if let Some(value) = value {
            self.mask |= bit;
            self.operands.push(value);
        }
    }

    /// Makes `inst` this instruction.
    fn finish(mut self, b: &mut Builder<'_>, inst: Inst) {
        if !self.mask.is_empty() {
            self.operands.insert(self.required, word(self.mask.bits()));
        }
        let ty = b.body.ty(inst);
        let compares =
            matches!(self.op, S::ImageSampleDrefImplicitLod | S::ImageSampleDrefExplicitLod);
        match ty.scalar() {
            // A depth comes as the first of four components.
            Some(scalar) if ty.is_scalar() && !compares => {
                let texel = b.emit(spirv(self.op), Type::vector(scalar, 4), &self.operands);
                let operands = [texel, b.value(0u32)];
                b.body.rewrite(inst, Op::Access, ty, &operands);
            }
            _ => b.body.rewrite(inst, spirv(self.op), ty, &self.operands),
        }
    }
}
