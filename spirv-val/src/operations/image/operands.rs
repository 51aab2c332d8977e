//! The optional image operands (section 3.2.13).

use sinopia_spirv_grammar::{Capability, Dim, ImageOperands as Bit, Op, mask_bits};

use super::types::is_signed;
use super::{Image, SINGLE_SAMPLED, WITH_LEVELS};
use crate::Remedy;
use crate::context::{Context, Inst, Type};
use crate::fault::{Check, ensure, fault};
use crate::operations::scope;
use crate::shape::Shape;

/// What an instruction does with its image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    ImplicitLod,
    ExplicitLod,
    Gather,
    Fetch,
    Read,
    Write,
}

const OFFSETS: u32 = Bit::Offset.0 | Bit::ConstOffset.0 | Bit::ConstOffsets.0 | Bit::Offsets.0;

/// Checks the mask at `index`, if there is one, and the operands after it.
#[inline]
pub(super) fn check(
    cx: &Context,
    inst: Inst,
    image: Image,
    texel: &Type,
    index: usize,
    access: Access,
) -> Check {
    let mask = Bit(inst.word(index));
    ensure!(
        image.multisampled == 0 || mask.intersects(Bit::Sample),
        "{} needs the Sample image operand for a multisampled image",
        inst.op
    );
    if mask.0 != 0 {
        Operands { cx, inst, image, mask, access }.check(index + 1, texel)?;
    }
    match is_signed(image.format) {
        Some(format) if cx.is_vulkan() => {
            let is_signed = mask.intersects(Bit::SignExtend)
                || !mask.intersects(Bit::ZeroExtend) && image.texel.is(Shape::SINT);
            let [own, other] = if format { ["signed", "unsigned"] } else { ["unsigned", "signed"] };
            ensure!(is_signed == format, vuid "Image-04965", "{} texels are {own}, but {} accesses them as {other}", image.format, inst.op);
            Ok(())
        }
        _ => Ok(()),
    }
}

struct Operands<'c> {
    cx: &'c Context<'c>,
    inst: Inst<'c>,
    image: Image<'c>,
    mask: Bit,
    access: Access,
}

impl Operands<'_> {
    fn check(&self, mut index: usize, texel: &Type) -> Check {
        let (mask, op) = (self.mask, self.inst.op);
        ensure!(
            (mask.0 & OFFSETS).count_ones() <= 1,
            "{op} can have one kind of offset, but has {}",
            Bit(mask.0 & OFFSETS)
        );
        ensure!(
            !(mask.intersects(Bit::Lod) && mask.intersects(Bit::Grad)),
            "{op} cannot have both Lod and Grad"
        );
        ensure!(
            !mask.intersects(Bit::ZeroExtend)
                || self.access == Access::Write
                || texel.is(Shape::UINT.or_vector()),
            "{op} can only zero-extend to an unsigned type, not to {}",
            texel.id
        );
        for bit in mask_bits(mask.0).map(Bit) {
            ensure!(
                self.is_allowed(bit),
                "{op} cannot have the {bit} image operand{}",
                if bit == Bit::MinLod { " without Grad" } else { "" }
            );
            self.operand(bit, index)?;
            index += bit.info().map_or(0, |info| info.parameters.len());
        }
        Ok(())
    }

    fn is_allowed(&self, bit: Bit) -> bool {
        use Access::*;
        let (cx, access) = (self.cx, self.access);
        let gathers_levels = access == Gather
            && cx.has(Capability::ImageGatherBiasLodAMD)
            && !self.inst.op.name().contains("Dref");
        match bit {
            Bit::Bias => access == ImplicitLod || gathers_levels,
            Bit::Lod if matches!(access, Read | Write) => cx.has(Capability::ImageReadWriteLodAMD),
            Bit::Lod => matches!(access, ExplicitLod | Fetch) || gathers_levels,
            Bit::Grad => access == ExplicitLod,
            Bit::ConstOffset => !cx.is_opencl() || !matches!(access, Read | ExplicitLod),
            Bit::ConstOffsets => access == Gather,
            Bit::Sample => matches!(access, Fetch | Read | Write),
            Bit::MinLod => access == ImplicitLod || self.mask.intersects(Bit::Grad),
            Bit::MakeTexelAvailable => access == Write,
            Bit::MakeTexelVisible => access == Read,
            _ => true,
        }
    }

    fn operand(&self, bit: Bit, index: usize) -> Check {
        let &Operands { cx, inst, image, access, .. } = self;
        match bit {
            Bit::Bias | Bit::Lod | Bit::MinLod => {
                let is_level = matches!(access, Access::Fetch | Access::Read | Access::Write);
                self.typed(bit, index, if is_level { Shape::INT32 } else { Shape::FLOAT32 })?;
                image.must_be(inst, image.has_levels(), WITH_LEVELS)?;
                image.must_be(inst, image.multisampled == 0, SINGLE_SAMPLED)
            }
            Bit::Grad => (index..index + 2)
                .try_for_each(|index| self.per_dimension(bit, index, Shape::FLOAT32)),
            Bit::ConstOffset | Bit::Offset | Bit::ConstOffsets => self.offset(bit, index),
            Bit::Sample => {
                image.must_be(inst, image.multisampled != 0, "multisampled")?;
                self.typed(bit, index, Shape::INT32).map(drop)
            }
            Bit::MakeTexelAvailable | Bit::MakeTexelVisible => {
                ensure!(
                    self.mask.intersects(Bit::NonPrivateTexel),
                    "the {bit} image operand needs NonPrivateTexel too"
                );
                scope::memory(cx, inst, inst.id(index))
            }
            _ => Ok(()),
        }
    }

    fn offset(&self, bit: Bit, index: usize) -> Check {
        let (cx, inst, id) = (self.cx, self.inst, self.inst.id(index));
        ensure!(
            self.image.dim != Dim::Cube,
            "a Cube image cannot be accessed with the {bit} image operand"
        );
        if bit == Bit::ConstOffsets {
            let ty = cx.type_of(id);
            let holds = ty.op == Op::TypeArray
                && ty.count == 4
                && cx.ty(ty.element).is(Shape::INT32.vector(2));
            ensure!(
                holds,
                "the ConstOffsets image operand must be an array of four vectors of two 32-bit integers, but {id} is not"
            );
        } else {
            self.per_dimension(bit, index, Shape::INT32)?;
        }
        ensure!(
            bit == Bit::Offset || cx.is_constant(id),
            "the {bit} image operand must be a constant, but {id} is not"
        );
        let is_lifted =
            cx.options.allow_offset_texture_operand || cx.options.before_hlsl_legalization;
        if bit == Bit::Offset && cx.is_vulkan() && self.access != Access::Gather && !is_lifted {
            let fault =
                fault!("in Vulkan, the Offset image operand is for gathers, not for {}", inst.op);
            return Err(fault
                .vuid("VUID-RuntimeSpirv-Offset-10213")
                .remedy(Remedy::feature("maintenance8", "--allow-offset-texture-operand")));
        }
        Ok(())
    }

    fn per_dimension(&self, bit: Bit, index: usize, component: Shape) -> Check {
        let (found, size) =
            (self.typed(bit, index, component.or_vector())?.count, self.image.plane_size());
        ensure!(
            found == size,
            "the {bit} image operand must have {size} components, but {} has {found}",
            self.inst.id(index)
        );
        Ok(())
    }

    fn typed(&self, bit: Bit, index: usize, shape: Shape) -> Check<&Type> {
        let (id, ty) = (self.inst.id(index), self.cx.type_of(self.inst.id(index)));
        ensure!(
            ty.is(shape),
            "the {bit} image operand of {} must be {shape}, but {id} is not",
            self.inst.op
        );
        Ok(ty)
    }
}
