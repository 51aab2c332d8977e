//! `SPV_ARM_tensors`.

use sinopia_spirv_grammar::{Op, TensorOperands as Bit};

use super::signature::Want;
use crate::context::{Context, Inst, Type};
use crate::fault::{Check, ensure};
use crate::shape::Shape;

pub(super) fn check_type(cx: &Context, inst: Inst) -> Check {
    ensure!(
        cx.ty(inst.id(0)).is(Shape::SCALAR),
        "a tensor's elements must be scalars, but {} is not one",
        inst.id(0)
    );
    cx.operands_fit(inst, 1, &[Want::Constant(Shape::INT)])?;
    let rank = cx.constant(inst.id(1));
    ensure!(rank != Some(0), "a tensor's rank must be at least 1");
    if inst.has(2) {
        cx.constant_operand(inst, 2)?;
        let length = rank.map(|rank| rank as u32).filter(|_| cx.type_of(inst.id(2)).count != 0);
        cx.operand_fits(inst, 2, Want::Array(Shape::INT, length))?;
        let shape = cx.def(inst.id(2));
        let empty = shape.ids(0).position(|size| cx.constant(size) == Some(0));
        ensure!(
            empty.is_none(),
            "dimension {} of a tensor's shape must be at least 1",
            empty.unwrap_or(0)
        );
    }
    Ok(())
}

/// The tensor in the first operand, which must have a rank, and that rank if it is known.
fn ranked<'c>(cx: &'c Context, inst: Inst) -> Check<(&'c Type, Option<u32>)> {
    let tensor = cx.type_of(inst.id(0));
    let declaration = cx.def(tensor.id);
    cx.operand_meets(
        inst,
        0,
        tensor.op == Op::TypeTensorARM && declaration.has(1),
        "a tensor with a rank",
    )?;
    Ok((tensor, cx.constant(declaration.id(1)).map(|rank| rank as u32)))
}

/// `OpTensorReadARM` and `OpTensorWriteARM`.
pub(super) fn access(cx: &Context, inst: Inst) -> Check {
    let (tensor, rank) = ranked(cx, inst)?;
    cx.operand_fits(
        inst,
        1,
        Want::Array(Shape::INT, rank.filter(|_| cx.type_of(inst.id(1)).count != 0)),
    )?;
    let is_elements = |ty: &Type| {
        ty.id == tensor.element || ty.op == Op::TypeArray && ty.element == tensor.element
    };
    let expected = format_args!("{} or an array of it", tensor.element);
    let (mask, forbidden, visibility) = if inst.op == Op::TensorReadARM {
        cx.result_meets(inst, is_elements(cx.ty(inst.result_type)), expected)?;
        (Bit(inst.word(2)), Bit::MakeElementAvailableARM, Bit::MakeElementVisibleARM)
    } else {
        cx.operand_meets(inst, 2, is_elements(cx.type_of(inst.id(2))), expected)?;
        (
            Bit(inst.word(3)),
            Bit::MakeElementVisibleARM | Bit::OutOfBoundsValueARM,
            Bit::MakeElementAvailableARM,
        )
    };
    ensure!(!mask.intersects(forbidden), "{} cannot have {}", inst.op, Bit(mask.0 & forbidden.0));
    ensure!(
        !mask.intersects(visibility) || mask.intersects(Bit::NonPrivateElementARM),
        "{visibility} needs NonPrivateElementARM too"
    );
    if mask.intersects(Bit::OutOfBoundsValueARM) {
        cx.operand_is(inst, 3, tensor.element)
    } else {
        Ok(())
    }
}

pub(super) fn query_size(cx: &Context, inst: Inst) -> Check {
    cx.signature(inst, Want::Is(Shape::INT), &[Want::Any, Want::Constant(Shape::INT)])?;
    if let Some((rank, dimension)) = ranked(cx, inst)?.1.zip(cx.constant(inst.id(1))) {
        ensure!(
            dimension < rank.into(),
            "{} asks for dimension {dimension} of a tensor of rank {rank}",
            inst.op
        );
    }
    Ok(())
}
