//! Image types, and the instructions that join an image and a sampler or take them apart.

use sinopia_spirv_grammar::{Capability, Dim, ImageFormat, Op, Version};

use super::Image;
use crate::context::{Context, Inst};
use crate::fault::{Check, ensure};
use crate::operations::signature::Want;
use crate::shape::Shape;

pub fn image_type(cx: &Context, inst: Inst) -> Check {
    let image = Image::new(cx, inst);
    sampled_type(cx, image)?;
    for (name, value, most) in [
        ("Depth", image.depth, 2),
        ("Arrayed", inst.word(3), 1),
        ("MS", image.multisampled, 1),
        ("Sampled", image.sampled, 2),
    ] {
        ensure!(value <= most, "an image's {name} is at most {most}, but this one's is {value}");
    }
    match image.dim {
        Dim::SubpassData => {
            ensure!(image.sampled == 2, vuid "OpTypeImage-06214", "a SubpassData image must have Sampled 2");
            ensure!(
                image.format == ImageFormat::Unknown,
                "a SubpassData image must have the format Unknown"
            );
        }
        Dim::TileImageDataEXT => ensure!(
            image.texel.op != Op::TypeVoid
                && (image.sampled, image.format, image.depth, image.arrayed)
                    == (2, ImageFormat::Unknown, 0, 0),
            "a TileImageDataEXT image must have a numeric sampled type, Depth 0, Arrayed 0, Sampled 2 and the format Unknown"
        ),
        _ => ensure!(
            image.multisampled == 0
                || image.sampled != 2
                || cx.has(Capability::StorageImageMultisample),
            "a multisampled storage image needs the StorageImageMultisample capability"
        ),
    }
    if cx.is_opencl() {
        ensure!(
            image.arrayed == 0 || matches!(image.dim, Dim::Dim1D | Dim::Dim2D),
            "in OpenCL, only 1D and 2D images can be arrayed"
        );
        ensure!(
            image.multisampled == 0 && image.sampled == 0,
            "in OpenCL, an image must have MS 0 and Sampled 0"
        );
        ensure!(inst.has(7), "in OpenCL, an image needs an access qualifier");
    }
    if cx.is_vulkan() { vulkan(image) } else { Ok(()) }
}

fn sampled_type(cx: &Context, Image { texel, .. }: Image) -> Check {
    let is_wide = texel.is(Shape::INT.bits(64));
    if cx.is_vulkan() {
        ensure!(
            is_wide || texel.is(Shape::NUMBER.bits(32)),
            vuid "OpTypeImage-04656",
            "in Vulkan, an image's sampled type must be a 32-bit number or a 64-bit integer, not {}", texel.id
        );
    } else if texel.op != Op::TypeVoid {
        ensure!(
            !cx.is_opencl(),
            "in OpenCL, an image's sampled type must be void, not {}",
            texel.id
        );
        ensure!(
            texel.is(Shape::NUMBER),
            "an image's sampled type must be void or a number, not {}",
            texel.id
        );
    }
    Ok(())
}

fn vulkan(image: Image) -> Check {
    ensure!(image.sampled != 0, vuid "OpTypeImage-04657", "in Vulkan, an image must have Sampled 1 or 2");
    ensure!(image.dim != Dim::SubpassData || image.arrayed == 0, vuid "OpTypeImage-06214", "in Vulkan, a SubpassData image cannot be arrayed");
    ensure!(image.dim != Dim::Rect, vuid "OpTypeImage-09638", "Vulkan has no Rect images");
    let texel = match image.format {
        ImageFormat::Unknown => return Ok(()),
        ImageFormat::R64i | ImageFormat::R64ui => Shape::INT.bits(64),
        format if is_signed(format).is_some() => Shape::INT32,
        _ => Shape::FLOAT32,
    };
    ensure!(image.texel.is(texel), vuid "Image-04965", "the sampled type of an {} image must be {texel}, not {}", image.format, image.texel.id);
    Ok(())
}

/// For an integer format: whether it is signed.
pub(super) fn is_signed(format: ImageFormat) -> Option<bool> {
    match format.0 {
        signed
            if (ImageFormat::Rgba32i.0..=ImageFormat::R8i.0).contains(&signed)
                || format == ImageFormat::R64i =>
        {
            Some(true)
        }
        unsigned if (ImageFormat::Rgba32ui.0..=ImageFormat::R64ui.0).contains(&unsigned) => {
            Some(false)
        }
        _ => None,
    }
}

pub fn sampled_image_type(cx: &Context, inst: Inst) -> Check {
    let ty = cx.def(inst.id(0));
    ensure!(
        ty.op == Op::TypeImage,
        "OpTypeSampledImage needs an image type, but {} is not one",
        inst.id(0)
    );
    let image = Image::new(cx, ty);
    image
        .must_be(inst, image.sampled != 2, "usable with a sampler")
        .map_err(|fault| fault.vuid(crate::fault::standalone!("OpTypeImage-04657")))?;
    image.must_be(
        inst,
        image.dim != Dim::Buffer || cx.version < Version::V1_6,
        "other than Buffer, from SPIR-V 1.6",
    )
}

pub fn sampled_image(cx: &Context, inst: Inst) -> Check {
    let declared = cx.def(cx.result_fits(inst, Want::Opaque(Op::TypeSampledImage))?.element);
    let image = Image::operand(cx, inst, Op::TypeImage)?;
    if image.id != declared.result {
        const DEPTH: usize = 2;
        let found = cx.def(image.id);
        let holds = found.args.get(..DEPTH) == declared.args.get(..DEPTH)
            && found.rest(DEPTH + 1) == declared.rest(DEPTH + 1);
        cx.operand_meets(
            inst,
            0,
            holds,
            format_args!("{}, or differ only in Depth", declared.result),
        )?;
    }
    cx.operand_fits(inst, 1, Want::Opaque(Op::TypeSampler)).map(drop)
}

/// Whether an instruction can use the result of `OpSampledImage`.
#[inline]
pub fn takes_sampled_image(cx: &Context, user: Inst) -> bool {
    let samples = (Op::ImageSampleImplicitLod..=Op::ImageSampleProjDrefExplicitLod)
        .contains(&user.op)
        || (Op::ImageSparseSampleImplicitLod..=Op::ImageSparseSampleProjDrefExplicitLod)
            .contains(&user.op);
    match user.op {
        Op::ImageGather
        | Op::ImageDrefGather
        | Op::ImageSparseGather
        | Op::ImageSparseDrefGather => true,
        Op::Image
        | Op::ImageQueryLod
        | Op::CopyObject
        | Op::ImageSampleFootprintNV
        | Op::ConvertSampledImageToUNV => true,
        Op::Phi => cx.options.before_hlsl_legalization,
        Op::Store => cx.has(Capability::BindlessTextureNV),
        op => samples || op.name().starts_with("OpImage") && op.name().ends_with("QCOM"),
    }
}

pub fn extract_image(cx: &Context, inst: Inst) -> Check {
    cx.result_is(inst, Image::operand(cx, inst, Op::TypeSampledImage)?.id)
}
