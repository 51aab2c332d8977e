//! `SPV_QCOM_cooperative_matrix_conversion`: arrays to and from the lines of a cooperative matrix.

use sinopia_spirv_grammar::{CooperativeMatrixUse as Use, Op, Scope};

use super::cooperative_matrix::{KHR, Matrix};
use super::expect::agree;
use super::signature::{INT, Want};
use crate::context::{Context, Inst, Type};
use crate::fault::{Check, ensure};
use crate::shape::Shape;

/// The bits in a row of an A matrix, or a column of a B matrix.
const LINE_BITS: u32 = 256;
const FLOAT: Shape = Shape::IEEE_FLOAT.bits(16).or_bits(32);

pub(super) fn check(cx: &Context, inst: Inst) -> Check {
    const ARRAY: Want = Want::Opaque(Op::TypeArray);
    match inst.op {
        Op::CompositeConstructCoopMatQCOM => {
            return line(cx, inst, cx.result_fits(inst, KHR)?, cx.operand_fits(inst, 0, ARRAY)?);
        }
        Op::CompositeExtractCoopMatQCOM => {
            return line(cx, inst, cx.operand_fits(inst, 0, KHR)?, cx.result_fits(inst, ARRAY)?);
        }
        _ => {}
    }
    let arrays = [cx.result_fits(inst, ARRAY)?, cx.operand_fits(inst, 0, ARRAY)?];
    for element in arrays.map(|array| cx.ty(array.element)) {
        ensure!(
            element.is(Shape::INT32) || element.is(FLOAT),
            "{} needs arrays of 32-bit numbers or 16-bit floats, not of {}",
            inst.op,
            element.id
        );
    }
    if inst.op == Op::BitCastArrayQCOM {
        let [to, from] = arrays.map(|array| bits(cx, array));
        return agree(inst, "the arrays' sizes in bits", to, from);
    }
    cx.result_meets(
        inst,
        arrays[0].element == arrays[1].element,
        format_args!("an array of {}", arrays[1].element),
    )?;
    cx.operands_fit(inst, 1, &[INT])
}

fn bits(cx: &Context, array: &Type) -> u32 {
    array.count.saturating_mul(cx.ty(array.element).width)
}

/// The array holds one line of the matrix, as components or packed into words.
fn line(cx: &Context, inst: Inst, ty: &Type, array: &Type) -> Check {
    let (matrix, component) = (Matrix::of(cx, ty), cx.ty(ty.element));
    ensure!(
        matrix.scope == Some(Scope::Subgroup),
        "{} needs a matrix of Subgroup scope, but {} is not one",
        inst.op,
        ty.id
    );
    ensure!(
        array.element == component.id || cx.ty(array.element).is(Shape::UINT32),
        "{} needs an array of {} or of 32-bit unsigned integers, but {} is neither",
        inst.op,
        component.id,
        array.id
    );
    let Some(usage) = matrix.usage else { return Ok(()) };
    let integer = Shape::INT.bits(if usage == Use::MatrixAccumulatorKHR { 32 } else { 8 });
    ensure!(
        component.is(integer) || component.is(FLOAT),
        "for {}, the component of a {usage} matrix must be {integer} or {FLOAT}",
        inst.op
    );
    let line_bits = if usage == Use::MatrixBKHR { matrix.rows } else { matrix.columns }
        .saturating_mul(component.width);
    if usage != Use::MatrixAccumulatorKHR {
        agree(inst, "the bits in a line of the matrix and in a full line", line_bits, LINE_BITS)?;
    }
    agree(inst, "the bits in a line of the matrix and in the array", line_bits, bits(cx, array))
}
