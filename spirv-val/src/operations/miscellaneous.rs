//! The instructions of extensions that add only one or two.

use sinopia_spirv_grammar::{MemoryAccess, Op, Scope};

use super::arithmetic::INTS;
use super::conversion::{HANDLE, is_handle};
use super::relational::BOOLS;
use super::scope;
use crate::context::{Context, Id, Inst};
use crate::fault::{Check, ensure};
use crate::rules::{Likeness, dereferenced, types_match};
use crate::shape::Shape;

pub(super) fn read_clock(cx: &Context, inst: Inst) -> Check {
    if let Some(scope) = scope::any(cx, inst, inst.id(0))? {
        let in_vulkan = matches!(scope, Scope::Subgroup | Scope::Device);
        ensure!(in_vulkan || !cx.is_vulkan(), vuid "OpReadClockKHR-04652", "Vulkan has Subgroup and Device clocks, but no {scope} clock");
        ensure!(
            in_vulkan || scope == Scope::Workgroup || !cx.is_opencl(),
            "OpenCL has Subgroup, Workgroup and Device clocks, but no {scope} clock"
        );
    }
    cx.result_meets(inst, is_handle(cx.ty(inst.result_type)), HANDLE)
}

pub(super) fn expect(cx: &Context, inst: Inst) -> Check {
    cx.result(inst, INTS.or(BOOLS))?;
    cx.operands_are_result(inst, 0)
}

pub(super) fn abort(cx: &Context, inst: Inst) -> Check {
    let (declared, found) = (inst.id(0), cx.type_of(inst.id(1)).id);
    cx.operand_meets(
        inst,
        1,
        types_match(cx, declared, found, Likeness::Parts),
        format_args!("one that logically matches {declared}"),
    )
}

/// The loads and stores of `SPV_INTEL_predicated_io`.
pub(super) fn predicated(cx: &Context, inst: Inst) -> Check {
    const NUMBERS: Shape = Shape::NUMBER.or_vector();
    let (data, predicate) = if inst.op == Op::PredicatedLoadINTEL {
        cx.operand_is(inst, 2, inst.result_type)?;
        (cx.result(inst, NUMBERS)?, 1)
    } else {
        (cx.operand(inst, 1, NUMBERS)?, 2)
    };
    let pointee = dereferenced(cx, inst, 0)?.element;
    cx.operand_meets(
        inst,
        0,
        pointee == data.id || pointee == Id::NONE,
        format_args!("a pointer to {}", data.id),
    )?;
    cx.operand(inst, predicate, Shape::BOOL)?;
    ensure!(
        !MemoryAccess(inst.word(3)).intersects(MemoryAccess::Volatile),
        "{} cannot be Volatile",
        inst.op
    );
    super::memory_operands(cx, inst, 3)
}
