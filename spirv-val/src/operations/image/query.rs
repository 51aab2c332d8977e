//! The instructions that ask about an image.

use sinopia_spirv_grammar::{Dim, Op};

use super::access::coordinate;
use super::{Image, SINGLE_SAMPLED, WITH_LEVELS};
use crate::context::{Context, Inst};
use crate::fault::{Check, standalone};
use crate::operations::stage::needs_derivatives;
use crate::shape::Shape;

pub fn query(cx: &Context, inst: Inst) -> Check {
    let image = Image::operand(
        cx,
        inst,
        if inst.op == Op::ImageQueryLod { Op::TypeSampledImage } else { Op::TypeImage },
    )?;

    if matches!(inst.op, Op::ImageQuerySizeLod | Op::ImageQueryLevels | Op::ImageQueryLod) {
        image.must_be(inst, image.has_levels(), WITH_LEVELS)?;
        image
            .must_be(inst, image.sampled == 1 || !cx.is_vulkan(), "for sampling (Sampled 1)")
            .map_err(|fault| fault.vuid(standalone!("OpImageQuerySizeLod-04659")))?;
    }
    match inst.op {
        Op::ImageQuerySizeLod => {
            image.must_be(inst, image.multisampled == 0, SINGLE_SAMPLED)?;
            cx.operand(inst, 1, Shape::INT32)?;
            size(cx, inst, image)
        }
        Op::ImageQuerySize => {
            let has_one_level =
                image.has_levels() && (image.multisampled == 1 || image.sampled != 1);
            image.must_be(
                inst,
                has_one_level || matches!(image.dim, Dim::Buffer | Dim::Rect),
                "Buffer, Rect, multisampled or for storage",
            )?;
            size(cx, inst, image)
        }
        Op::ImageQueryLod => {
            cx.result(inst, Shape::FLOAT.vector(2))?;
            coordinate(cx, inst, Shape::FLOAT32.or_vector(), image.plane_size())?;
            needs_derivatives(cx, inst)
        }
        _ => {
            let has_samples = image.dim == Dim::Dim2D && image.multisampled == 1;
            image.must_be(inst, image.dim != Dim::TileImageDataEXT, "other than a tile")?;
            image.must_be(
                inst,
                has_samples || inst.op != Op::ImageQuerySamples,
                "2D and multisampled",
            )?;
            cx.result(inst, Shape::INT).map(drop)
        }
    }
}

fn size(cx: &Context, inst: Inst, image: Image) -> Check {
    let size = if image.dim == Dim::Cube { 2 } else { image.plane_size() } + image.arrayed;
    let found = cx.result(inst, Shape::INT.or_vector())?.count;
    cx.result_meets(inst, found == size, format_args!("one with {size} components"))
}
