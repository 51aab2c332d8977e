//! Image types and instructions (section 3.3.10).

mod access;
mod operands;
mod processing;
mod query;
mod types;

use sinopia_spirv_grammar::{Dim, ImageFormat, Op};

pub(super) use self::access::{
    color_attachment, fetch, gather, read, sample, texel_pointer, write,
};
pub(super) use self::processing::{check_processed_textures, process};
pub(super) use self::query::query;
pub(crate) use self::types::takes_sampled_image;
pub(super) use self::types::{extract_image, image_type, sampled_image, sampled_image_type};
use super::signature::Want;
use crate::context::{Context, Id, Inst, Type};
use crate::fault::Check;

/// The operands of an `OpTypeImage`.
#[derive(Clone, Copy)]
struct Image<'c> {
    id: Id,
    texel: &'c Type,
    dim: Dim,
    depth: u32,
    /// 0 or 1: the coordinates that pick a layer.
    arrayed: u32,
    multisampled: u32,
    /// 1 if it is used with a sampler, 2 if without, and 0 if that is only known at run time.
    sampled: u32,
    format: ImageFormat,
}

impl<'c> Image<'c> {
    #[inline]
    fn new(cx: &'c Context, ty: Inst) -> Self {
        Image {
            id: ty.result,
            texel: cx.ty(ty.id(0)),
            dim: Dim(ty.word(1)),
            depth: ty.word(2),
            arrayed: ty.word(3).min(1),
            multisampled: ty.word(4),
            sampled: ty.word(5),
            format: ImageFormat(ty.word(6)),
        }
    }

    /// The image in the first operand, whose type is an `OpTypeImage` or `OpTypeSampledImage` as
    /// `kind` says.
    #[inline]
    fn operand(cx: &'c Context, inst: Inst, kind: Op) -> Check<Self> {
        let ty = cx.operand_fits(inst, 0, Want::Opaque(kind))?;
        Ok(Image::new(cx, cx.def(if kind == Op::TypeImage { ty.id } else { ty.element })))
    }

    /// How many coordinates pick a point in one layer.
    fn plane_size(self) -> u32 {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    /// Whether its dimensionality allows levels of detail.
    fn has_levels(self) -> bool {
        matches!(self.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube)
    }

    /// "OpX needs an image that is `what`", unless it `holds`.
    #[inline]
    fn must_be(self, inst: Inst, holds: bool, what: &str) -> Check {
        crate::fault::ensure!(
            holds,
            "{} needs an image that is {what}, but {} is not",
            inst.op,
            self.id
        );
        Ok(())
    }
}

/// Ways to describe an image in [`Image::must_be`].
const WITH_LEVELS: &str = "1D, 2D, 3D or Cube";
const SINGLE_SAMPLED: &str = "single-sampled";
