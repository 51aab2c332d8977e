//! `SPV_NV_tensor_addressing`, and the cooperative matrix loads and stores that use it.

use sinopia_spirv_grammar::{
    Op, OperandKind, StorageClass, TensorAddressingOperands as Bit, TensorClampMode,
};

use super::cooperative_matrix::{KHR, SHARED_MEMORY, callee};
use super::signature::Want;
use crate::context::{Context, Id, Inst, Type};
use crate::fault::{Check, ensure};
use crate::rules::dereferenced;
use crate::shape::Shape;

const LAYOUT: Want = Want::Opaque(Op::TypeTensorLayoutNV);
const VIEW: Want = Want::Opaque(Op::TypeTensorViewNV);
const MAX_DIMENSIONS: u32 = 5;

pub(super) fn check_type(cx: &Context, inst: Inst) -> Check {
    let is_view = inst.op == Op::TypeTensorViewNV;
    for index in 0..inst.args.len() {
        cx.operand(inst, index, if is_view && index == 1 { Shape::BOOL } else { Shape::INT32 })?;
    }
    let dimensions = cx.constant_u32(inst.id(0));
    ensure!(
        dimensions.is_none_or(|count| (1..=MAX_DIMENSIONS).contains(&count)),
        "{} has 1 to {MAX_DIMENSIONS} dimensions",
        inst.op
    );
    if !is_view {
        let mode = cx.constant_u32(inst.id(1)).map(TensorClampMode);
        ensure!(
            mode.is_none_or(|mode| mode.info().is_some()),
            "{} is no tensor clamp mode",
            inst.id(1)
        );
        return Ok(());
    }
    let given = inst.rest(2).len() as u32;
    ensure!(
        dimensions.is_none_or(|count| count == given),
        "{} must list each of its dimensions, but lists {given}",
        inst.op
    );
    let mut seen = 0u32;
    for dimension in inst.ids(2).filter_map(|id| cx.constant_u32(id)) {
        let is_new = dimension < given.min(MAX_DIMENSIONS) && seen >> dimension & 1 == 0;
        ensure!(
            is_new,
            "{} must list a permutation of its dimensions, but {dimension} does not belong",
            inst.op
        );
        seen |= 1 << dimension;
    }
    Ok(())
}

/// The instructions that make a layout or a view, or a changed copy of one.
pub(super) fn build(cx: &Context, inst: Inst) -> Check {
    let result =
        cx.result_fits(inst, if inst.op.name().contains("View") { VIEW } else { LAYOUT })?;
    if !inst.has(0) {
        return Ok(());
    }
    cx.operand_is(inst, 0, result.id)?;
    let expected = match inst.op {
        Op::TensorLayoutSetClampValueNV | Op::TensorViewSetClipNV => None,
        Op::TensorLayoutSliceNV => dimensions(cx, result).map(|count| count.saturating_mul(2)),
        _ => dimensions(cx, result),
    };
    let given = inst.rest(1).len() as u32;
    ensure!(
        expected.is_none_or(|count| count == given),
        "{} needs {} values for {}, but has {given}",
        inst.op,
        expected.unwrap_or(0),
        result.id
    );
    (1..inst.args.len()).try_for_each(|index| cx.operand(inst, index, Shape::INT32).map(drop))
}

fn dimensions(cx: &Context, ty: &Type) -> Option<u32> {
    cx.constant_u32(cx.def(ty.id).id(0))
}

/// `OpCooperativeMatrixLoadTensorNV` and `OpCooperativeMatrixStoreTensorNV`.
pub(super) fn transfer(cx: &Context, inst: Inst) -> Check {
    let loads = inst.op == Op::CooperativeMatrixLoadTensorNV;
    dereferenced(cx, inst, 0)?;
    cx.operands_fit(inst, 0, &[Want::PointerIn(SHARED_MEMORY), KHR, LAYOUT])?;
    let matrix = cx.type_of(inst.id(1));
    if loads {
        cx.result_is(inst, matrix.id)?;
    }
    super::memory_operands(cx, inst, 3)?;

    let mut index = 0;
    cx.for_each_operand(inst, |at, operand| {
        if operand.kind == OperandKind::TensorAddressingOperands {
            index = at;
        }
    });
    let mask = Bit(inst.word(index));
    ensure!(
        loads || !mask.intersects(Bit::DecodeFunc | Bit::DecodeVectorFunc),
        "{} decodes nothing, so it cannot have {mask}",
        inst.op
    );
    ensure!(
        !mask.intersects(Bit::DecodeVectorFunc) || mask.intersects(Bit::DecodeFunc),
        "DecodeVectorFunc needs DecodeFunc too"
    );
    for (index, bit) in (index + 1..).zip(sinopia_spirv_grammar::mask_bits(mask.0).map(Bit)) {
        if bit == Bit::TensorView {
            cx.operands_fit(inst, index, &[VIEW])?
        } else {
            decoder(cx, inst, index, bit, matrix)?
        }
    }
    Ok(())
}

fn decoder(cx: &Context, inst: Inst, index: usize, kind: Bit, matrix: &Type) -> Check {
    let (returned, parameters) = callee(cx, inst, index)?;
    let (function, returned, component) = (inst.id(index), cx.ty(returned), matrix.element);
    if kind == Bit::DecodeFunc {
        ensure!(returned.id == component, "as a DecodeFunc, {function} must return {component}");
    } else {
        let holds = returned.is_vector()
            && matches!(returned.count, 0 | 2 | 4 | 8)
            && returned.element == component;
        ensure!(
            holds,
            "as a DecodeVectorFunc, {function} must return a vector of 2, 4 or 8 {component}"
        );
    }
    let coordinates = Want::Array(Shape::INT32, dimensions(cx, cx.type_of(inst.id(2))));
    let wants = [Want::PointerIn(&[StorageClass::PhysicalStorageBuffer]), coordinates, coordinates];
    for (position, want) in wants.into_iter().enumerate() {
        let holds = parameters.get(position).map(|&ty| cx.ty(Id(ty))).is_some_and(|ty| {
            let awaits_length =
                position > 0 && ty.count == 0 && Want::Array(Shape::INT32, None).fits(cx, ty);
            awaits_length || want.fits(cx, ty)
        });
        ensure!(holds, "as a {kind}, {function} must take {want} as parameter {position}");
    }
    Ok(())
}
