//! `SPV_QCOM_image_processing`: textures that are decorated for it serve it alone.

use sinopia_spirv_grammar::{Decoration, Op};

use crate::Rule;
use crate::context::{Context, Id, Inst};
use crate::fault::{Check, ensure, fault};

const TEXTURE: Decoration = Decoration::BlockMatchTextureQCOM;
const SAMPLER: Decoration = Decoration::BlockMatchSamplerQCOM;
const WEIGHTS: Decoration = Decoration::WeightTextureQCOM;

pub fn process(cx: &Context, inst: Inst) -> Check {
    let has_window =
        matches!(inst.op, Op::ImageBlockMatchWindowSSDQCOM | Op::ImageBlockMatchWindowSADQCOM);
    if inst.op == Op::ImageSampleWeightedQCOM {
        return decorated(cx, inst, inst.id(2), 0, WEIGHTS);
    }
    for sampled_image in [inst.id(0), inst.id(2)] {
        decorated(cx, inst, sampled_image, 0, TEXTURE)?;
        if has_window {
            decorated(cx, inst, sampled_image, 1, SAMPLER)?;
        }
    }
    Ok(())
}

/// The instruction that yields the image (`part` 0) or the sampler (1) of a sampled image.
fn origin<'a>(cx: &Context<'a>, sampled_image: Id, part: usize) -> Inst<'a> {
    let def = cx.def(sampled_image);
    if def.op == Op::SampledImage { cx.def(def.id(part)) } else { def }
}

fn decorated(
    cx: &Context,
    inst: Inst,
    sampled_image: Id,
    part: usize,
    decoration: Decoration,
) -> Check {
    let load = origin(cx, sampled_image, part);
    ensure!(
        load.op == Op::Load,
        "{} needs {} to come straight from an OpLoad",
        inst.op,
        load.result
    );
    if cx.is_decorated(load.id(0), decoration) {
        return Ok(());
    }
    Err(fault!("{} needs {} to be decorated with {decoration}", inst.op, load.id(0)).at(load))
}

/// No other image instruction takes a decorated texture.
pub fn check_processed_textures(cx: &Context) {
    let is_reserved = |id| {
        let loads = [0, 1].map(|part| origin(cx, id, part));
        loads.iter().any(|load| {
            load.op == Op::Load
                && [TEXTURE, SAMPLER, WEIGHTS].iter().any(|&kind| cx.is_decorated(load.id(0), kind))
        })
    };
    let is_ordinary =
        |inst: &Inst| inst.op.name().starts_with("OpImage") && !inst.op.name().ends_with("QCOM");
    for inst in cx.instructions().filter(|inst| is_ordinary(inst) && is_reserved(inst.id(0))) {
        let fault = fault!(
            "{} cannot take {}, which is decorated for image processing",
            inst.op,
            inst.id(0)
        );
        cx.report(inst, Rule::Image, Err(fault));
    }
}
