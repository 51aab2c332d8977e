//! Arithmetic instructions (section 3.3.13).

use sinopia_spirv_grammar::{Capability, FPEncoding, Op};

use super::expect::{agree, made_of, may_be_equal, needs};
use crate::context::{Context, Id, Inst, Type};
use crate::fault::{Check, ensure};
use crate::shape::Shape;

/// The other encodings are for storage, conversion and cooperative matrices.
pub(super) const FLOATS: Shape = Shape::IEEE_FLOAT.or_vector();
pub(super) const INTS: Shape = Shape::INT.or_vector();
pub(super) const UINTS: Shape = Shape::UINT.or_vector();
const FLOAT_VECTOR: Shape = Shape::IEEE_FLOAT.vectors();
const FLOAT_MATRIX: Shape = Shape::IEEE_FLOAT.matrices();

/// The result is in `shape`, and every operand has its type.
#[inline]
pub(super) fn uniform(cx: &Context, inst: Inst, shape: Shape) -> Check {
    let result = cx.result(inst, shape)?;
    for (index, id) in inst.ids(0).enumerate() {
        if cx.type_of(id).id != result.id {
            resembles(cx, inst, index, result)?;
        }
    }
    Ok(())
}

/// Where specialisation decides a size, two types can turn out to be the same.
#[inline(never)]
fn resembles(cx: &Context, inst: Inst, index: usize, result: &Type) -> Check {
    let ty = cx.type_of(inst.id(index));
    if ty.op != result.op || !matches!(ty.op, Op::TypeCooperativeMatrixKHR | Op::TypeVectorIdEXT) {
        return cx.operand_is(inst, index, result.id);
    }
    if result.is_vector() {
        return similar_vector(
            cx,
            inst,
            index,
            if result.is(UINTS) { INTS } else { Shape::NUMBER.or_vector() },
            result,
        )
        .map(drop);
    }
    let component =
        if result.is(Shape::INT.or_cooperative_matrix()) { Shape::UINT } else { Shape::FLOAT };
    cx.operand_sized(inst, index, component.or_cooperative_matrix(), result).map(drop)
}

/// The type of an operand that is in `shape` and, as `like` is, an `OpTypeVectorIdEXT` of a size
/// that may agree.
pub(super) fn similar_vector<'c>(
    cx: &'c Context,
    inst: Inst,
    index: usize,
    shape: Shape,
    like: &Type,
) -> Check<&'c Type> {
    let ty = cx.operand(inst, index, shape)?;
    let holds = ty.op == like.op && may_be_equal(ty.count, like.count);
    cx.operand_meets(
        inst,
        index,
        holds,
        format_args!("an OpTypeVectorIdEXT as long as {}", like.id),
    )
    .map(|()| ty)
}

/// The result is in `shape`, and every operand from `first` on is like it but for signedness.
#[inline]
pub(super) fn integer(cx: &Context, inst: Inst, first: usize, shape: Shape) -> Check {
    let result = cx.result(inst, shape)?;
    for index in first..inst.args.len() {
        if cx.type_of(inst.id(index)).id != result.id {
            cx.operand_like(inst, index, shape, result)?;
        }
    }
    Ok(())
}

/// Instructions that return a low and a high half.
pub(super) fn extended(cx: &Context, inst: Inst) -> Check {
    let shape = if inst.op == Op::SMulExtended { INTS } else { UINTS };
    let half = match cx.members(cx.ty(inst.result_type)) {
        [low, high] if low == high => Some(cx.ty(Id(*low))).filter(|half| half.is(shape)),
        _ => None,
    };
    let half = half.ok_or_else(|| {
        cx.wrong_result(inst, &format_args!("a structure of two equal members, each {shape}"))
    })?;
    cx.operand_is(inst, 0, half.id)?;
    cx.operand_is(inst, 1, half.id)
}

pub(super) fn dot(cx: &Context, inst: Inst) -> Check {
    let result = cx.result(inst, Shape::FLOAT)?;
    match result.encoding {
        None => {}
        Some(FPEncoding::BFloat16KHR) => needs(cx, inst, Capability::BFloat16DotProductKHR)?,
        Some(_) => return Err(cx.wrong_result(inst, &Shape::IEEE_FLOAT)),
    }
    let left = made_of(cx, inst, 0, Shape::FLOAT.vectors(), result)?;
    let right = made_of(cx, inst, 1, Shape::FLOAT.vectors(), result)?;
    cx.operand_meets(
        inst,
        1,
        left.count == right.count,
        format_args!("a vector as long as {}", left.id),
    )
}

/// A vector or matrix times a scalar.
#[inline]
pub(super) fn scale(cx: &Context, inst: Inst) -> Check {
    let shape = match inst.op {
        Op::VectorTimesScalar => FLOAT_VECTOR,
        _ if cx.ty(inst.result_type).is_cooperative_matrix() => {
            Shape::IEEE_FLOAT.or(Shape::INT).or_cooperative_matrix()
        }
        _ => FLOAT_MATRIX,
    };
    let result = cx.result(inst, shape)?;
    cx.operand_is(inst, 0, result.id)?;
    cx.operand_is(inst, 1, result.scalar)
}

pub(super) fn vector_times_matrix(cx: &Context, inst: Inst) -> Check {
    let result = cx.result(inst, FLOAT_VECTOR)?;
    let (vector, matrix) =
        (made_of(cx, inst, 0, FLOAT_VECTOR, result)?, made_of(cx, inst, 1, FLOAT_MATRIX, result)?);
    agree(inst, "the matrix's columns and the result's components", matrix.count, result.count)?;
    agree(
        inst,
        "the matrix's rows and the vector's components",
        cx.ty(matrix.element).count,
        vector.count,
    )
}

pub(super) fn matrix_times_vector(cx: &Context, inst: Inst) -> Check {
    let result = cx.result(inst, FLOAT_VECTOR)?;
    let (matrix, vector) =
        (cx.operand(inst, 0, FLOAT_MATRIX)?, made_of(cx, inst, 1, FLOAT_VECTOR, result)?);
    cx.result_is(inst, matrix.element)?;
    agree(inst, "the matrix's columns and the vector's components", matrix.count, vector.count)
}

pub(super) fn matrix_times_matrix(cx: &Context, inst: Inst) -> Check {
    let result = cx.result(inst, FLOAT_MATRIX)?;
    let (left, right) =
        (cx.operand(inst, 0, FLOAT_MATRIX)?, made_of(cx, inst, 1, FLOAT_MATRIX, result)?);
    cx.operand_meets(
        inst,
        0,
        left.element == result.element,
        format_args!("a matrix of {} columns", result.element),
    )?;
    agree(inst, "the right matrix's columns and the result's", right.count, result.count)?;
    agree(
        inst,
        "the left matrix's columns and the right one's rows",
        left.count,
        cx.ty(right.element).count,
    )
}

pub(super) fn outer_product(cx: &Context, inst: Inst) -> Check {
    let result = cx.result(inst, FLOAT_MATRIX)?;
    cx.operand_is(inst, 0, result.element)?;
    let right = made_of(cx, inst, 1, FLOAT_VECTOR, result)?;
    agree(
        inst,
        "the second vector's components and the result's columns",
        right.count,
        result.count,
    )
}

/// `OpSDot` and its relatives.
pub(super) fn integer_dot(cx: &Context, inst: Inst) -> Check {
    let is_unsigned = matches!(inst.op, Op::UDot | Op::UDotAccSat);
    let is_mixed = matches!(inst.op, Op::SUDot | Op::SUDotAccSat);
    let accumulates = matches!(inst.op, Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat);
    let result = cx.result(inst, if is_unsigned { Shape::UINT } else { Shape::INT })?;
    if accumulates {
        cx.operand_is(inst, 2, result.id)?;
    }
    let left = cx.operand(inst, 0, INTS)?;
    let right = cx.operand(inst, 1, INTS)?;
    if left.count != 0 && right.count != 0 {
        cx.operand_like(inst, 1, INTS, left)?;
    }
    if !left.is_vector() {
        needs(cx, inst, Capability::DotProductInput4x8BitPacked)?;
        cx.operand(inst, 0, Shape::INT32)?;
        ensure!(
            inst.has(2 + usize::from(accumulates)),
            "{} needs a packed vector format for scalar operands",
            inst.op
        );
        return Ok(());
    }
    if !(left.is(Shape::INT.bits(8).vector(4)) && cx.has(Capability::DotProductInput4x8Bit)) {
        needs(cx, inst, Capability::DotProductInputAll)?;
    }
    cx.result_meets(
        inst,
        result.width >= left.width,
        format_args!("at least {} bits wide", left.width),
    )?;
    cx.operand(inst, 0, if is_unsigned { UINTS } else { INTS })?;
    cx.operand(inst, 1, if is_unsigned || is_mixed { UINTS } else { INTS }).map(drop)
}

/// The dot products of `SPV_VALVE_mixed_float_dot_product`.
pub(super) fn mixed_dot(cx: &Context, inst: Inst) -> Check {
    let is_fp8 = inst.op == Op::FDot4MixAcc32VALVE;
    let vector =
        if is_fp8 { Shape::FLOAT.bits(8).vector(4) } else { Shape::FLOAT.bits(16).vector(2) };
    let (left, right) = (cx.operand(inst, 0, vector)?, cx.operand(inst, 1, vector)?);
    if inst.op == Op::FDot2MixAcc16VALVE {
        cx.result_is(inst, left.scalar)?;
    } else {
        cx.result(inst, Shape::IEEE_FLOAT.bits(32))?;
    }
    cx.operand_is(inst, 2, inst.result_type)?;
    if is_fp8 {
        return Ok(());
    }
    cx.operand_meets(
        inst,
        1,
        left.encoding == right.encoding,
        format_args!("encoded as {} is", left.id),
    )?;
    match (left.encoding, inst.op) {
        (Some(_), _) => needs(cx, inst, Capability::DotProductBFloat16AccVALVE),
        (None, Op::FDot2MixAcc16VALVE) => {
            needs(cx, inst, Capability::DotProductFloat16AccFloat16VALVE)
        }
        (None, _) => needs(cx, inst, Capability::DotProductFloat16AccFloat32VALVE),
    }
}
