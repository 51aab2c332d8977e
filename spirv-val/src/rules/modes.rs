//! Execution modes.

use rustc_hash::{FxHashMap, FxHashSet};
use sinopia_spirv_grammar::{Decoration, ExecutionMode as M, FPFastMathMode as Fast, Op};

use super::entry_points::workgroup_size_built_ins;
use crate::context::{Context, Demand, Id, Inst, Mode, Stages};
use crate::fault::{Check, ensure, fault};
use crate::shape::Shape;
use crate::{Remedy, Rule};

/// The execution models that a mode is for.
#[rustfmt::skip]
fn stages_of(mode: M) -> Stages {
    match mode {
        M::Invocations | M::InputPoints | M::InputLines | M::InputLinesAdjacency | M::InputTrianglesAdjacency
        | M::OutputLineStrip | M::OutputTriangleStrip => Stages::GEOMETRY,
        M::SpacingEqual | M::SpacingFractionalEven | M::SpacingFractionalOdd | M::VertexOrderCw | M::VertexOrderCcw
        | M::PointMode | M::Quads | M::Isolines => Stages::TESSELLATION,
        M::Triangles => Stages::TESSELLATION | Stages::GEOMETRY,
        M::OutputVertices => Stages::TESSELLATION | Stages::GEOMETRY | Stages::MESH,
        M::OutputPoints => Stages::GEOMETRY | Stages::MESH,
        M::OutputLinesEXT | M::OutputTrianglesEXT | M::OutputPrimitivesEXT => Stages::MESH,
        M::PixelCenterInteger | M::OriginUpperLeft | M::OriginLowerLeft | M::EarlyFragmentTests | M::DepthReplacing
        | M::DepthGreater | M::DepthLess | M::DepthUnchanged | M::PostDepthCoverage | M::RequireFullQuadsKHR
        | M::NonCoherentColorAttachmentReadEXT | M::NonCoherentDepthAttachmentReadEXT
        | M::NonCoherentStencilAttachmentReadEXT | M::EarlyAndLateFragmentTestsAMD | M::StencilRefReplacingEXT
        | M::StencilRefUnchangedFrontAMD | M::StencilRefGreaterFrontAMD | M::StencilRefLessFrontAMD
        | M::StencilRefUnchangedBackAMD | M::StencilRefGreaterBackAMD | M::StencilRefLessBackAMD => Stages::FRAGMENT,
        _ if crate::operations::INTERLOCK_MODES.contains(&mode) => Stages::FRAGMENT,
        M::QuadDerivativesKHR => Stages::FRAGMENT | Stages::COMPUTE,
        M::LocalSize | M::LocalSizeId => Stages::WORKGROUP | Stages::KERNEL,
        M::LocalSizeHint | M::LocalSizeHintId | M::VecTypeHint | M::ContractionOff => Stages::KERNEL,
        _ => Stages::all(),
    }
}

/// Whether an entry point can have the mode once for each value of its first parameter.
fn is_keyed(mode: M) -> bool {
    matches!(
        mode,
        M::DenormPreserve
            | M::DenormFlushToZero
            | M::SignedZeroInfNanPreserve
            | M::RoundingModeRTE
            | M::RoundingModeRTZ
            | M::FPFastMathDefault
            | M::RoundingModeRTPINTEL
            | M::RoundingModeRTNINTEL
            | M::FloatingPointModeALTINTEL
            | M::FloatingPointModeIEEEINTEL
    )
}

pub(super) fn check_module(cx: &Context) {
    let mut models = FxHashMap::<Id, Stages>::default();
    if cx.entry_points.len() > 1 {
        cx.entry_points
            .iter()
            .for_each(|entry| *models.entry(entry.function).or_insert(entry.stage) |= entry.stage);
    }
    let stages_of_function = |function| match &cx.entry_points[..] {
        [only] => (only.function == function).then_some(only.stage),
        _ => models.get(&function).copied(),
    };
    let has_size_built_in = workgroup_size_built_ins(cx).next().is_some();
    for same in cx.modes.chunk_by(|a, b| (a.function, a.kind) == (b.function, b.kind)) {
        let mut keys = FxHashSet::default();
        for mode in same {
            cx.report(
                mode.inst,
                Rule::ExecutionMode,
                check(cx, mode, stages_of_function(mode.function), has_size_built_in),
            );
            if same.len() > 1 && !keys.insert(is_keyed(mode.kind).then(|| mode.inst.word(2))) {
                cx.report(
                    mode.inst,
                    Rule::ExecutionMode,
                    Err(fault!("{} already has this {} mode", mode.function, mode.kind)),
                );
            }
        }
    }
    if has_size_built_in {
        check_size_built_ins(cx);
    }
    if cx.modes.iter().any(|mode| mode.kind == M::FPFastMathDefault) {
        check_fast_math_decorations(cx);
    }
}

fn check(
    cx: &Context,
    &Mode { function, kind, inst }: &Mode,
    stages: Option<Stages>,
    has_size_built_in: bool,
) -> Check {
    let Some(stages) = stages else {
        return Err(fault!("{function} has an execution mode, but is no entry point"));
    };
    let takes_ids = kind.info().is_some_and(|info| info.takes_ids());
    let spelling = if takes_ids { Op::ExecutionModeId } else { Op::ExecutionMode };
    ensure!(inst.op == spelling, "the {kind} mode must be declared with {spelling}");
    if takes_ids && kind != M::FPFastMathDefault {
        for id in inst.ids(2) {
            ensure!(
                cx.is_constant(id),
                "the operands of {kind} must be constants, but {id} is not"
            );
        }
    }
    let allowed = stages_of(kind);
    ensure!(
        allowed.contains(stages),
        "the {kind} mode is only for the {allowed} execution model, not {}",
        stages - allowed
    );

    let is_before =
        |other| cx.mode(function, other).is_some_and(|other| inst.offset < other.offset);
    let is_mesh = cx.is_vulkan() && stages.contains(Stages::MESH_EXT);
    match kind {
        M::OriginLowerLeft => {
            ensure!(!cx.is_vulkan(), vuid "OriginLowerLeft-04653", "Vulkan has only OriginUpperLeft")
        }
        M::PixelCenterInteger => {
            ensure!(!cx.is_vulkan(), vuid "PixelCenterInteger-04654", "Vulkan does not have {kind}")
        }
        M::OutputVertices if is_mesh => {
            ensure!(inst.word(2) > 0, vuid "MeshEXT-07330", "{kind} must be above 0")
        }
        M::OutputPrimitivesEXT if is_mesh => {
            ensure!(inst.word(2) > 0, vuid "MeshEXT-07331", "{kind} must be above 0")
        }
        M::TileShadingRateQCOM => {
            let is_tiled = inst.word(2).count_ones() <= 1 && inst.word(3).count_ones() <= 1;
            ensure!(is_tiled, "the x and y of {kind} must be powers of two");
        }
        // A built-in overrides the size that a mode gives, and of two modes neither is final.
        M::LocalSize if !has_size_built_in && !is_before(M::LocalSizeId) => {
            size(cx, function, [2, 3, 4].map(|index| Some(inst.word(index).into())))?
        }
        M::LocalSizeId => local_size_id(cx, inst, has_size_built_in || is_before(M::LocalSize))?,
        M::FPFastMathDefault => fast_math_default(cx, inst)?,
        M::OpacityMicromapIdKHR => {
            cx.operand(inst, 2, Shape::BOOL).map_err(|fault| fault.at(cx.def(inst.id(2))))?;
        }
        _ => {}
    }
    Ok(())
}

fn local_size_id(cx: &Context, inst: Inst, is_overridden: bool) -> Check {
    if cx.is_vulkan() && cx.options.environment.release() < 13 && !cx.options.allow_local_size_id {
        let fault = fault!("LocalSizeId needs Vulkan 1.3 or the maintenance4 feature");
        return Err(fault.remedy(Remedy::feature("maintenance4", "--allow-localsizeid")));
    }
    if is_overridden {
        return Ok(());
    }
    size(cx, inst.id(0), [2, 3, 4].map(|index| cx.constant(inst.id(index))))
}

/// Checks a workgroup size, whose dimensions are `None` if they await specialisation.
fn size(cx: &Context, function: Id, dimensions: [Option<u64>; 3]) -> Check {
    let [Some(x), Some(y), Some(z)] = dimensions else { return Ok(()) };
    ensure!(
        x != 0 && y != 0 && z != 0,
        "a workgroup cannot be empty, but its size is {x} x {y} x {z}"
    );
    if cx.mode(function, M::DerivativeGroupQuadsKHR).is_some() {
        ensure!(
            x.is_multiple_of(2) && y.is_multiple_of(2),
            vuid "DerivativeGroupQuadsKHR-10151",
            "DerivativeGroupQuadsKHR needs an even width and height, but the workgroup is {x} x {y} x {z}"
        );
    }
    if cx.mode(function, M::DerivativeGroupLinearKHR).is_some() {
        ensure!(
            x.wrapping_mul(y).wrapping_mul(z).is_multiple_of(4),
            vuid "DerivativeGroupLinearKHR-10152",
            "DerivativeGroupLinearKHR needs a multiple of 4 invocations, but the workgroup is {x} x {y} x {z}"
        );
    }
    Ok(())
}

fn check_size_built_ins(cx: &Context) {
    // Only the mode matters, so one function with each stands for all.
    let with = |kind| {
        cx.modes.iter().find(|mode| mode.kind == kind).map_or(Id::NONE, |mode| mode.function)
    };
    let functions = [with(M::DerivativeGroupQuadsKHR), with(M::DerivativeGroupLinearKHR)];
    for constant in workgroup_size_built_ins(cx).map(|applied| cx.def(applied.target)) {
        if constant.op == Op::ConstantComposite {
            let dimensions = [0, 1, 2].map(|index| cx.constant(constant.id(index)));
            let check = functions.iter().try_for_each(|&function| size(cx, function, dimensions));
            cx.report(constant, Rule::ExecutionMode, check);
        }
    }
}

fn fast_math_default(cx: &Context, inst: Inst) -> Check {
    ensure!(
        cx.ty(inst.id(2)).is(Shape::FLOAT),
        "FPFastMathDefault is for a float scalar type, not {}",
        inst.id(2)
    );
    let flags = cx.constant_u32(inst.id(3)).map(Fast);
    let flags = flags.ok_or_else(|| {
        fault!("the flags of FPFastMathDefault must be a 32-bit integer OpConstant")
    })?;
    let known = Fast::NotNaN | Fast::NotInf | Fast::NSZ | Fast::AllowRecip | Fast::AllowContract;
    let known = known | Fast::AllowReassoc | Fast::AllowTransform;
    ensure!(
        flags.0 & !known.0 == 0,
        "FPFastMathDefault cannot have the flags {}",
        Fast(flags.0 & !known.0)
    );
    fast_math_flags(flags)?;
    for other in [M::SignedZeroInfNanPreserve, M::ContractionOff] {
        ensure!(
            cx.mode(inst.id(0), other).is_none(),
            "an entry point cannot have both FPFastMathDefault and {other}"
        );
    }
    Ok(())
}

pub(super) fn fast_math_flags(flags: Fast) -> Check {
    let has_parts = flags.intersects(Fast::AllowContract) && flags.intersects(Fast::AllowReassoc);
    ensure!(
        has_parts || !flags.intersects(Fast::AllowTransform),
        "AllowTransform needs AllowContract and AllowReassoc"
    );
    Ok(())
}

/// The older ways to control contraction do not mix with `FPFastMathDefault`.
fn check_fast_math_decorations(cx: &Context) {
    static NO_DEFAULT: Demand = Demand {
        is_met: |cx, entry| !cx.has_mode(entry, &[M::FPFastMathDefault]),
        needs: "an entry point without FPFastMathDefault, being decorated with NoContraction or Fast",
        vuid: None,
    };
    // A specialisation constant passes the decoration on to what uses it.
    let mut decorated = FxHashSet::default();
    for inst in cx.instructions().filter(|inst| inst.result != Id::NONE) {
        let flags = cx.decoration_value(inst.result, Decoration::FPFastMathMode).map(Fast);
        let mut is_old = flags.is_some_and(|flags| flags.intersects(Fast::Fast))
            || cx.is_decorated(inst.result, Decoration::NoContraction);
        cx.for_each_id(inst, |id, _| is_old |= decorated.contains(&id));
        if is_old && cx.is_constant(inst.result) {
            decorated.insert(inst.result);
        } else if is_old {
            cx.report(inst, Rule::ExecutionMode, cx.demand(inst, &NO_DEFAULT));
        }
    }
}
