//! `GLSL.std.450`.

use sinopia_spirv_grammar::{Capability, Extension, GlslOp as G, Op, StorageClass};

use super::{FIRST, FLOAT, FLOATS, distance, pointee};
use crate::context::{Context, Id, Inst, Stages, Type};
use crate::fault::{Check, bail};
use crate::operations::arithmetic::{INTS, integer};
use crate::operations::expect::needs;
use crate::operations::signature::Want;
use crate::shape::Shape;

const F32: Shape = Shape::FLOAT32;
const I32: Shape = Shape::INT32;
const F64: Shape = Shape::FLOAT.bits(64);

#[inline]
pub(super) fn check(cx: &Context, inst: Inst) -> Check {
    let uniform = |shape| cx.result(inst, shape).and_then(|_| cx.operands_are_result(inst, FIRST));
    let converts =
        |from, to| cx.result(inst, to).and_then(|_| cx.operand(inst, FIRST, from)).map(drop);
    match G(inst.word(1)) {
        G::Round | G::RoundEven | G::Trunc | G::Floor | G::Ceil | G::Fract | G::FAbs | G::FSign => {
            uniform(FLOATS)
        }
        G::Sqrt | G::InverseSqrt | G::FMix | G::Step | G::SmoothStep | G::Fma => uniform(FLOATS),
        G::FMin | G::FMax | G::FClamp | G::NMin | G::NMax | G::NClamp => uniform(FLOATS),
        G::Normalize | G::FaceForward | G::Reflect => uniform(FLOATS),
        G::Radians
        | G::Degrees
        | G::Sin
        | G::Cos
        | G::Tan
        | G::Asin
        | G::Acos
        | G::Atan
        | G::Atan2 => uniform(FLOATS.bits(16).or_bits(32)),
        G::Sinh | G::Cosh | G::Tanh | G::Asinh | G::Acosh | G::Atanh => {
            uniform(FLOATS.bits(16).or_bits(32))
        }
        G::Pow | G::Exp | G::Log | G::Exp2 | G::Log2 => uniform(FLOATS.bits(16).or_bits(32)),
        G::Cross => uniform(FLOATS.vector(3)),
        G::SAbs
        | G::SSign
        | G::UMin
        | G::SMin
        | G::UMax
        | G::SMax
        | G::UClamp
        | G::SClamp
        | G::FindILsb => integer(cx, inst, FIRST, INTS),
        G::FindUMsb | G::FindSMsb => integer(cx, inst, FIRST, INTS.bits(32)),
        G::PackSnorm4x8 | G::PackUnorm4x8 => converts(F32.vector(4), I32),
        G::PackSnorm2x16 | G::PackUnorm2x16 | G::PackHalf2x16 => converts(F32.vector(2), I32),
        G::PackDouble2x32 => converts(I32.vector(2), F64),
        G::UnpackSnorm4x8 | G::UnpackUnorm4x8 => converts(I32, F32.vector(4)),
        G::UnpackSnorm2x16 | G::UnpackUnorm2x16 | G::UnpackHalf2x16 => converts(I32, F32.vector(2)),
        G::UnpackDouble2x32 => converts(F64, I32.vector(2)),
        G::Length | G::Distance => distance(cx, inst, FLOATS),
        G::Refract => refract(cx, inst),
        G::Determinant => cx.result_is(inst, square(cx, inst)?.scalar),
        G::MatrixInverse => cx.result_is(inst, square(cx, inst)?.id),
        op @ (G::Modf | G::Frexp | G::Ldexp) => split(cx, inst, op),
        op @ (G::ModfStruct | G::FrexpStruct) => split_into_struct(cx, inst, op),
        op @ (G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset) => {
            interpolate(cx, inst, op)
        }
        _ => bail!("{} is reserved, and cannot be used", cx.inst_name(inst)),
    }
}

fn refract(cx: &Context, inst: Inst) -> Check {
    let result = cx.result(inst, FLOATS)?;
    cx.operand_is(inst, FIRST, result.id)?;
    cx.operand_is(inst, FIRST + 1, result.id)?;
    cx.operand(inst, FIRST + 2, Shape::FLOAT).map(drop)
}

fn square<'c>(cx: &'c Context, inst: Inst) -> Check<&'c Type> {
    let matrix = cx.operand(inst, FIRST, FLOAT.matrices())?;
    cx.operand_meets(inst, FIRST, matrix.count == cx.ty(matrix.element).count, "a square matrix")
        .map(|()| matrix)
}

fn exponents(cx: &Context) -> Shape {
    if cx.has_extension(Extension::SPV_AMD_gpu_shader_int16) {
        INTS.bits(32).or_bits(16)
    } else {
        INTS.bits(32)
    }
}

/// The instructions whose second operand is, or points to, the other part of a number.
fn split(cx: &Context, inst: Inst, op: G) -> Check {
    const PART: usize = FIRST + 1;
    let result = cx.result(inst, FLOATS)?;
    cx.operand_is(inst, FIRST, result.id)?;
    if op == G::Ldexp {
        return cx.operand_sized(inst, PART, INTS, result).map(drop);
    }
    let part = pointee(cx, inst, PART, &Type::BLANK)?;
    if op == G::Modf {
        return cx.operand_meets(
            inst,
            PART,
            part.id == result.id,
            format_args!("a pointer to {}", result.id),
        );
    }
    let holds = part.is(exponents(cx)) && part.count == result.count;
    cx.operand_meets(
        inst,
        PART,
        holds,
        format_args!("a pointer to {} as long as the result", exponents(cx)),
    )
}

fn split_into_struct(cx: &Context, inst: Inst, op: G) -> Check {
    let value = cx.operand(inst, FIRST, FLOATS)?;
    let other = match *cx.members(cx.ty(inst.result_type)) {
        [first, second] if Id(first) == value.id => cx.ty(Id(second)),
        _ => &Type::BLANK,
    };
    if op == G::ModfStruct {
        return cx.result_meets(
            inst,
            other.id == value.id,
            format_args!("a structure of two {}", value.id),
        );
    }
    let holds = other.is(exponents(cx)) && other.count == value.count;
    cx.result_meets(
        inst,
        holds,
        format_args!("a structure of {} and {} of that length", value.id, exponents(cx)),
    )
}

fn interpolate(cx: &Context, inst: Inst, op: G) -> Check {
    needs(cx, inst, Capability::InterpolationFunction)?;
    let float = if cx.has_extension(Extension::SPV_AMD_gpu_shader_half_float) {
        F32.or_bits(16)
    } else {
        F32
    };
    let result = cx.result(inst, float.or_vector())?;
    // HLSL compilers pass the loaded value, and later replace it with its pointer.
    let given = cx.def(inst.id(FIRST));
    let pointer = cx.type_of(if cx.options.before_hlsl_legalization && given.op == Op::Load {
        given.id(0)
    } else {
        given.result
    });
    let holds = pointer.storage == StorageClass::Input && pointer.element == result.id;
    cx.operand_meets(inst, FIRST, holds, format_args!("an Input pointer to {}", result.id))?;
    cx.operands_fit(
        inst,
        FIRST + 1,
        &[Want::Is(if op == G::InterpolateAtSample { I32 } else { float.vector(2) })],
    )?;
    cx.only_in(inst, Stages::FRAGMENT, cx.inst_name(inst))
}
