//! Instructions that belong to one kind of stage: derivatives, primitives and fragments.

use sinopia_spirv_grammar::{Capability, ExecutionMode, Extension, Op};

use super::signature::{BOOL, Want};
use crate::context::{Context, Demand, Inst, Stages};
use crate::fault::Check;
use crate::shape::Shape;

/// The stages that have derivatives once their invocations are put in groups.
const GROUPED: Stages = Stages::any(&[Stages::COMPUTE, Stages::TASK_EXT, Stages::MESH_EXT]);

static DERIVATIVE_GROUPS: Demand = Demand {
    is_met: |cx, entry_point| {
        let modes =
            [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
        !GROUPED.contains(entry_point.stage) || cx.has_mode(entry_point, &modes)
    },
    needs: "the DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR execution mode outside fragment shaders",
    vuid: None,
};

pub(crate) const INTERLOCK_MODES: &[ExecutionMode] = &[
    ExecutionMode::PixelInterlockOrderedEXT,
    ExecutionMode::PixelInterlockUnorderedEXT,
    ExecutionMode::SampleInterlockOrderedEXT,
    ExecutionMode::SampleInterlockUnorderedEXT,
    ExecutionMode::ShadingRateInterlockOrderedEXT,
    ExecutionMode::ShadingRateInterlockUnorderedEXT,
];

static INTERLOCK_MODE: Demand = Demand {
    is_met: |cx, entry_point| cx.has_mode(entry_point, INTERLOCK_MODES),
    needs: "one of the pixel, sample and shading-rate interlock execution modes",
    vuid: None,
};

/// Every entry point that reaches `inst` must have neighbouring invocations to take differences
/// with.
#[inline]
pub(super) fn needs_derivatives(cx: &Context, inst: Inst) -> Check {
    if cx.all_stages == Stages::FRAGMENT {
        return Ok(());
    }
    cx.only_in(inst, Stages::FRAGMENT | GROUPED, inst.op)?;
    cx.demand(inst, &DERIVATIVE_GROUPS)
}

pub(super) fn derivative(cx: &Context, inst: Inst) -> Check {
    const FLOATS: Shape = Shape::IEEE_FLOAT.bits(32).or_vector();
    cx.result(
        inst,
        if cx.has_extension(Extension::SPV_AMD_gpu_shader_half_float) {
            FLOATS.or_bits(16)
        } else {
            FLOATS
        },
    )?;
    cx.operand_is(inst, 0, inst.result_type)?;
    // The Khronos validator asks for the mode only of modules that could declare it.
    if cx.has_any(&[
        Capability::ComputeDerivativeGroupQuadsKHR,
        Capability::ComputeDerivativeGroupLinearKHR,
    ]) {
        needs_derivatives(cx, inst)
    } else {
        cx.only_in(inst, Stages::FRAGMENT | GROUPED, inst.op)
    }
}

pub(super) fn primitive(cx: &Context, inst: Inst) -> Check {
    cx.operands_fit(inst, 0, &[Want::Constant(Shape::INT)])?;
    cx.only_in(inst, Stages::GEOMETRY, inst.op)
}

pub(super) fn fragment(cx: &Context, inst: Inst) -> Check {
    match inst.op {
        Op::IsHelperInvocationEXT => cx.signature(inst, BOOL, &[])?,
        Op::DepthAttachmentReadEXT => {
            cx.signature(inst, Want::Is(Shape::FLOAT32), &[Want::Is(Shape::INT32)])?
        }
        Op::StencilAttachmentReadEXT => {
            cx.signature(inst, Want::Is(Shape::INT32), &[Want::Is(Shape::INT32)])?
        }
        _ => {}
    }
    cx.only_in(inst, Stages::FRAGMENT, inst.op)
}

pub(super) fn interlock(cx: &Context, inst: Inst) -> Check {
    cx.only_in(inst, Stages::FRAGMENT, inst.op)?;
    cx.demand(inst, &INTERLOCK_MODE)
}
