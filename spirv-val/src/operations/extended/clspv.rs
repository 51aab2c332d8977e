//! `NonSemantic.ClspvReflection`.

use rustc_hash::FxHashSet;
use sinopia_spirv_grammar::{ClspvReflectionOp as R, ExecutionModel, ExtInstSet, Op, Quantifier};

use super::{FIRST, known_end, number, text, version_of};
use crate::Rule;
use crate::context::{Context, Inst};
use crate::fault::{Check, ensure};
use crate::operations::signature::Want;

/// The last instruction of each early version of `NonSemantic.ClspvReflection`.
const LAST_OF_VERSION: [R; 4] = [
    R::PropertyRequiredWorkgroupSize,
    R::SpecConstantSubgroupMaxSize,
    R::ImageArgumentInfoChannelDataTypeUniform,
    R::ArgumentUniformTexelBuffer,
];
/// The latest version.
pub(super) const VERSION: u32 = 7;

/// The grammar names operands so regularly that each name decides what its operand must be.
pub(super) fn check(cx: &Context, inst: Inst) -> Check {
    let Some(info) = ExtInstSet::ClspvReflection.instruction(inst.word(1)) else { return Ok(()) };
    cx.result_fits(inst, Want::Opaque(Op::TypeVoid))?;
    if inst.word(1) > R::PrintfBufferPointerPushConstant.0 {
        return Ok(());
    }
    let version = version_of(cx, inst.id(0)).unwrap_or(VERSION);
    let is_kernel = R(inst.word(1)) == R::Kernel;
    let since = match is_kernel && inst.has(FIRST + 2) {
        true => 5,
        false => 1 + LAST_OF_VERSION.partition_point(|last| last.0 < inst.word(1)) as u32,
    };
    ensure!(
        version >= since,
        "this {} needs version {since} of its instruction set, not {version}",
        info.name
    );
    let repeated = info.operands.last().filter(|last| last.quantifier == Quantifier::Any);
    for (index, operand) in
        (FIRST..known_end(inst, info)).zip(info.operands.iter().chain(repeated.into_iter().cycle()))
    {
        let def = cx.def(inst.id(index));
        let is = |op: R| def.is_ext_inst() && def.id(0) == inst.id(0) && R(def.word(1)) == op;
        match operand.name {
            "Kernel" if is_kernel => {}
            "Kernel" | "Decl" => ensure!(
                is(R::Kernel),
                "{} must be a Kernel of the same import",
                cx.label(inst, index)
            ),
            "ArgInfo" => ensure!(
                is(R::ArgumentInfo),
                "{} must be an ArgumentInfo of the same import",
                cx.label(inst, index)
            ),
            "Name" | "Type Name" | "Attributes" | "Data" | "FormatString" => text(cx, inst, index)?,
            _ => number(cx, inst, index)?,
        }
    }
    Ok(())
}

/// Each `Kernel` describes a compute entry point.
pub fn check_clspv_kernels(cx: &Context) {
    let named: FxHashSet<_> = cx.entry_points.iter().map(|it| (it.function, it.name)).collect();
    let others = cx.entry_points.iter().filter(|it| it.model != ExecutionModel::GLCompute);
    let others: FxHashSet<_> = others.map(|it| it.function).collect();
    let kernel = |inst: Inst| {
        let (function, name) = (inst.id(FIRST), cx.def(inst.id(FIRST + 1)).args);
        ensure!(
            !others.contains(&function),
            "Kernel must refer to a function that is only a GLCompute entry point, but {function} is not"
        );
        ensure!(
            named.contains(&(function, name)),
            "Kernel's function and name must be those of an entry point"
        );
        Ok(())
    };
    for inst in cx.instructions().filter(|inst| R(inst.word(1)) == R::Kernel) {
        if cx.ext_inst_set(inst) == Some(ExtInstSet::ClspvReflection) {
            cx.report(inst, Rule::DebugInfo, kernel(inst));
        }
    }
}
