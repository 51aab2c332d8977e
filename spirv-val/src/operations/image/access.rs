//! The instructions that sample, gather, fetch, read and write texels.

use sinopia_spirv_grammar::{
    Capability, Dim, GatherModes, ImageFormat, ImageOperands, Op, StorageClass,
};

use super::operands::{self, Access};
use super::{Image, SINGLE_SAMPLED};
use crate::context::{Context, Id, Inst, Stages, Type};
use crate::fault::{Check, ensure, standalone};
use crate::operations::expect::needs;
use crate::operations::signature::{INT, Want};
use crate::operations::stage::needs_derivatives;
use crate::shape::Shape;

const TEXELS: Shape = Shape::NUMBER.or_vector();
const FOUR: Shape = Shape::NUMBER.vector(4);
const FLOATS: Shape = Shape::FLOAT32.or_vector();
const INTS: Shape = Shape::INT32.or_vector();

/// The sixteen `OpImage(Sparse)Sample(Proj)(Dref){Implicit,Explicit}Lod` instructions.
pub fn sample(cx: &Context, inst: Inst) -> Check {
    // Each group of eight counts through explicit, depth-comparing and projective, as three bits.
    let is_sparse = inst.op >= Op::ImageSparseSampleImplicitLod;
    let variant = inst.op.0
        - if is_sparse { Op::ImageSparseSampleImplicitLod.0 } else { Op::ImageSampleImplicitLod.0 };
    let [is_explicit, compares, projects] = [1, 2, 4].map(|bit| variant & bit != 0);
    let texel = texel_result(cx, inst, is_sparse, if compares { Shape::NUMBER } else { FOUR })?;
    let image = Image::operand(cx, inst, Op::TypeSampledImage)?;
    if projects {
        let is_flat = matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Rect)
            && image.arrayed == 0;
        image.must_be(inst, is_flat, "1D, 2D, 3D or Rect, and unarrayed")?;
    }
    image.must_be(inst, image.multisampled == 0, SINGLE_SAMPLED)?;
    same_components(inst, image, texel, compares)?;
    let takes_integers = is_explicit && !compares && !projects;
    coordinate(
        cx,
        inst,
        if takes_integers { FLOATS.or(INTS) } else { FLOATS },
        image.plane_size() + image.arrayed + u32::from(projects),
    )?;
    if compares {
        depth_reference(cx, inst, image)?;
    }
    let mask = 2 + usize::from(compares);
    operands::check(
        cx,
        inst,
        image,
        texel,
        mask,
        if is_explicit { Access::ExplicitLod } else { Access::ImplicitLod },
    )?;
    if is_explicit { Ok(()) } else { needs_derivatives(cx, inst) }
}

pub fn gather(cx: &Context, inst: Inst) -> Check {
    let is_sparse = matches!(inst.op, Op::ImageSparseGather | Op::ImageSparseDrefGather);
    let compares = matches!(inst.op, Op::ImageDrefGather | Op::ImageSparseDrefGather);
    let texel = texel_result(cx, inst, is_sparse, FOUR)?;
    let image = Image::operand(cx, inst, Op::TypeSampledImage)?;
    image.must_be(inst, image.multisampled == 0, SINGLE_SAMPLED)?;
    same_components(inst, image, texel, compares)?;
    image
        .must_be(inst, matches!(image.dim, Dim::Dim2D | Dim::Cube | Dim::Rect), "2D, Cube or Rect")
        .map_err(|fault| {
            fault.maybe_vuid(
                (compares && image.dim == Dim::Dim3D).then_some(standalone!("OpImage-04777")),
            )
        })?;
    coordinate(cx, inst, FLOATS, image.plane_size() + image.arrayed)?;
    if compares {
        depth_reference(cx, inst, image)?;
    } else {
        cx.operand_fits(inst, 2, INT)?;
        if cx.is_vulkan() {
            cx.constant_operand(inst, 2)
                .map_err(|fault| fault.vuid(standalone!("OpImageGather-04664")))?;
        }
    }
    let has_mode = inst.op == Op::ImageGatherQCOM;
    if has_mode {
        gather_mode(cx, inst)?;
    }
    operands::check(cx, inst, image, texel, 3 + usize::from(has_mode), Access::Gather)
}

fn gather_mode(cx: &Context, inst: Inst) -> Check {
    cx.operand_fits(inst, 3, INT)?;
    let Some(mode) = cx.constant_u32(inst.id(3)).map(GatherModes) else { return Ok(()) };
    ensure!(mode.info().is_some(), "{mode} is no gather mode");
    needs(
        cx,
        inst,
        if mode == GatherModes::Gather4x1QCOM {
            Capability::ImageGatherLinearQCOM
        } else {
            Capability::ImageGatherExtendedModesQCOM
        },
    )
}

pub fn fetch(cx: &Context, inst: Inst) -> Check {
    let texel = texel_result(cx, inst, inst.op == Op::ImageSparseFetch, FOUR)?;
    let image = Image::operand(cx, inst, Op::TypeImage)?;
    same_components(inst, image, texel, false)?;
    image.must_be(
        inst,
        image.dim != Dim::Cube && image.sampled == 1,
        "for sampling (Sampled 1), and no Cube",
    )?;
    coordinate(cx, inst, INTS, image.plane_size() + image.arrayed)?;
    operands::check(cx, inst, image, texel, 2, Access::Fetch)
}

pub fn read(cx: &Context, inst: Inst) -> Check {
    let is_sparse = inst.op == Op::ImageSparseRead;
    let texel = texel_result(cx, inst, is_sparse, TEXELS)?;
    ensure!(!cx.is_vulkan() || texel.count == 4, vuid "Result-04780", "in Vulkan, {} must read four components, but {} has {}", inst.op, texel.id, texel.count);
    let image = Image::operand(cx, inst, Op::TypeImage)?;
    if cx.is_opencl() {
        cx.result(inst, if image.depth == 0 { FOUR } else { Shape::FLOAT })?;
    }
    let is_subpass = image.dim == Dim::SubpassData;
    image.must_be(
        inst,
        image.dim != Dim::TileImageDataEXT && !(is_sparse && is_subpass),
        "other than an attachment",
    )?;
    storage_access(cx, inst, image, texel, Capability::StorageImageReadWithoutFormat)?;
    if is_subpass {
        let origin = cx.def(inst.id(1));
        let is_zero = origin.op == Op::ConstantNull
            || origin.op == Op::ConstantComposite
                && origin.ids(0).all(|part| cx.constant(part) == Some(0));
        ensure!(is_zero, vuid "SubpassData-04660", "a SubpassData image is read at the constant (0, 0), but {} is not that", origin.result);
    }
    operands::check(cx, inst, image, texel, 2, Access::Read)?;
    if is_subpass { cx.only_in(inst, Stages::FRAGMENT, "a SubpassData image") } else { Ok(()) }
}

pub fn write(cx: &Context, inst: Inst) -> Check {
    let image = Image::operand(cx, inst, Op::TypeImage)?;
    image.must_be(
        inst,
        !matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT),
        "other than an attachment",
    )?;
    let texel = cx.operand(inst, 2, TEXELS)?;
    storage_access(cx, inst, image, texel, Capability::StorageImageWriteWithoutFormat)?;
    ensure!(
        !cx.is_opencl() || !inst.has(3),
        "in OpenCL, OpImageWrite takes no image operands, but has {}",
        ImageOperands(inst.word(3))
    );
    operands::check(cx, inst, image, texel, 3, Access::Write)
}

fn storage_access(
    cx: &Context,
    inst: Inst,
    image: Image,
    texel: &Type,
    without_format: Capability,
) -> Check {
    same_components(inst, image, texel, false)?;
    image.must_be(inst, image.sampled != 1, "for storage (Sampled 0 or 2)")?;
    if image.sampled == 2 {
        match image.dim {
            Dim::Dim1D => needs(cx, inst, Capability::Image1D)?,
            Dim::Rect => needs(cx, inst, Capability::ImageRect)?,
            Dim::Buffer => needs(cx, inst, Capability::ImageBuffer)?,
            Dim::Cube if image.arrayed == 1 => needs(cx, inst, Capability::ImageCubeArray)?,
            _ => {}
        }
        if image.multisampled == 1 && image.arrayed == 1 {
            needs(cx, inst, Capability::ImageMSArray)?;
        }
    }
    coordinate(cx, inst, INTS.or(FLOATS), texel_coordinates(image))?;
    if cx.is_vulkan() && image.format == ImageFormat::Unknown && image.dim != Dim::SubpassData {
        needs(cx, inst, without_format)?;
    }
    Ok(())
}

/// A cube's face and layer share one coordinate when texels are addressed directly.
fn texel_coordinates(image: Image) -> u32 {
    if image.dim == Dim::Cube { 3 } else { image.plane_size() + image.arrayed }
}

pub fn texel_pointer(cx: &Context, inst: Inst) -> Check {
    let is_untyped = inst.op == Op::UntypedImageTexelPointerEXT;
    let first = usize::from(is_untyped);
    let pointee = cx.ty(cx.result_fits(inst, Want::PointerIn(&[StorageClass::Image]))?.element);
    let ty = if is_untyped {
        cx.def(inst.id(0))
    } else {
        cx.def(cx.operand_fits(inst, 0, Want::PointerTo(Op::TypeImage))?.element)
    };
    ensure!(ty.op == Op::TypeImage, "{} must be an image type", cx.label(inst, 0));
    cx.pointer(inst, first)?;
    let image = Image::new(cx, ty);
    let is_half_vector = cx.has(Capability::AtomicFloat16VectorNV)
        && pointee.is(Shape::FLOAT.bits(16).vectors())
        && image.texel.is(Shape::FLOAT)
        && matches!(
            (pointee.count, image.format),
            (2, ImageFormat::Rg16f) | (4, ImageFormat::Rgba16f)
        );
    let holds = pointee.id == Id::NONE || pointee.id == image.texel.id || is_half_vector;
    cx.result_meets(inst, holds, format_args!("a pointer to {}", image.texel.id))?;
    image.must_be(
        inst,
        !matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT),
        "other than an attachment",
    )?;
    image.must_be(
        inst,
        image.arrayed == 0 || matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Cube),
        "1D, 2D or Cube if it is arrayed",
    )?;

    let (found, size) = (cx.operand(inst, first + 1, INTS)?.count, texel_coordinates(image));
    cx.operand_meets(inst, first + 1, found == size, format_args!("one with {size} components"))?;
    cx.operand(inst, first + 2, Shape::INT)?;
    ensure!(
        image.multisampled != 0 || cx.constant(inst.id(first + 2)) == Some(0),
        "{} must be the constant 0 for a single-sampled image",
        cx.label(inst, first + 2)
    );

    let is_atomic = is_half_vector
        || matches!(
            image.format,
            ImageFormat::R64i
                | ImageFormat::R64ui
                | ImageFormat::R32f
                | ImageFormat::R32i
                | ImageFormat::R32ui
        );
    let vuid = if is_untyped {
        standalone!("OpUntypedImageTexelPointerEXT-11416")
    } else {
        standalone!("OpImageTexelPointer-04658")
    };
    image
        .must_be(inst, is_atomic || !cx.is_vulkan(), "R64i, R64ui, R32f, R32i or R32ui")
        .map_err(|fault| fault.vuid(vuid))
}

pub fn color_attachment(cx: &Context, inst: Inst) -> Check {
    let texel = cx.result(inst, TEXELS)?;
    let image = Image::operand(cx, inst, Op::TypeImage)?;
    same_components(inst, image, texel, false)?;
    image.must_be(inst, image.dim == Dim::TileImageDataEXT, "TileImageDataEXT")?;
    cx.operands_fit(inst, 1, &[INT])?;
    cx.only_in(inst, Stages::FRAGMENT, inst.op)
}

/// The type of the texel that is returned: the result, or what follows a sparse result's residency
/// code.
#[inline]
fn texel_result<'c>(cx: &'c Context, inst: Inst, is_sparse: bool, shape: Shape) -> Check<&'c Type> {
    if !is_sparse {
        return cx.result(inst, shape);
    }
    match *cx.members(cx.ty(inst.result_type)) {
        [code, texel] if cx.ty(Id(code)).is(Shape::INT) && cx.ty(Id(texel)).is(shape) => {
            Ok(cx.ty(Id(texel)))
        }
        _ => Err(cx.wrong_result(inst, &format_args!("a structure of an integer and {shape}"))),
    }
}

/// A void sampled type leaves the components open, except for depth comparisons.
#[inline]
fn same_components(inst: Inst, image: Image, texel: &Type, compares: bool) -> Check {
    ensure!(
        texel.scalar == image.texel.id || image.texel.op == Op::TypeVoid && !compares,
        "{}'s texel is made of {}, but the image's sampled type is {}",
        inst.op,
        texel.scalar,
        image.texel.id
    );
    Ok(())
}

#[inline]
pub(super) fn coordinate(cx: &Context, inst: Inst, shape: Shape, size: u32) -> Check {
    let found = cx.operand(inst, 1, shape)?.count;
    cx.operand_meets(inst, 1, found >= size, format_args!("one with at least {size} components"))
}

fn depth_reference(cx: &Context, inst: Inst, image: Image) -> Check {
    cx.operand(inst, 2, Shape::FLOAT32)?;
    ensure!(!cx.is_vulkan() || image.dim != Dim::Dim3D, vuid "OpImage-04777", "in Vulkan, {} cannot take a 3D image", inst.op);
    Ok(())
}
