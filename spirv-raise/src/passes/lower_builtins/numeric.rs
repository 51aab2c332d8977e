//! The functions that are one instruction with the same operands.

use rspirv::spirv::{GlslStd450Op as G, Op as S, PackedVectorFormat};
use sinopia_ir_core::{Builder, Builtin, Inst, Op, Scalar};

use super::by_kind;
use crate::support::dialect::{glsl, spirv, word};

pub fn lower(b: &mut Builder<'_>, inst: Inst, builtin: Builtin) {
    let scalar = b.body.operands(inst).first().and_then(|&first| b.ty(first).scalar());
    let Some(op) = scalar.and_then(|scalar| instruction(builtin, scalar)) else { return };
    b.body.set_op(inst, op);
    match builtin {
        Builtin::Select => b.body.operands_mut(inst).reverse(),
        Builtin::Dot4I8Packed | Builtin::Dot4U8Packed => {
            b.body
                .push_operands(inst, &[word(PackedVectorFormat::PackedVectorFormat4x8Bit as u32)]);
        }
        _ => {}
    }
}

/// The instruction for a call whose first argument is made of `scalar`.
fn instruction(builtin: Builtin, scalar: Scalar) -> Option<Op> {
    use Builtin::*;
    let signed = scalar.is_signed();
    Some(match builtin {
        All => spirv(S::All),
        Any => spirv(S::Any),
        Select => spirv(S::Select),

        Abs => glsl(by_kind(scalar, [Some(G::FAbs), Some(G::SAbs), None])?),
        // `NClamp` gives a number even for a NaN, which makes it safe before a conversion.
        Clamp => glsl(by_kind(scalar, [G::NClamp, G::SClamp, G::UClamp])),
        Max => glsl(by_kind(scalar, [G::FMax, G::SMax, G::UMax])),
        Min => glsl(by_kind(scalar, [G::FMin, G::SMin, G::UMin])),
        Sign => glsl(if signed { G::SSign } else { G::FSign }),

        Acos => glsl(G::Acos),
        Acosh => glsl(G::Acosh),
        Asin => glsl(G::Asin),
        Asinh => glsl(G::Asinh),
        Atan => glsl(G::Atan),
        Atan2 => glsl(G::Atan2),
        Atanh => glsl(G::Atanh),
        Ceil => glsl(G::Ceil),
        Cos => glsl(G::Cos),
        Cosh => glsl(G::Cosh),
        Degrees => glsl(G::Degrees),
        Exp => glsl(G::Exp),
        Exp2 => glsl(G::Exp2),
        Floor => glsl(G::Floor),
        Fma => glsl(G::Fma),
        Fract => glsl(G::Fract),
        Frexp => glsl(G::FrexpStruct),
        InverseSqrt => glsl(G::InverseSqrt),
        Ldexp => glsl(G::Ldexp),
        Log => glsl(G::Log),
        Log2 => glsl(G::Log2),
        Mix => glsl(G::FMix),
        Modf => glsl(G::ModfStruct),
        Pow => glsl(G::Pow),
        QuantizeToF16 => spirv(S::QuantizeToF16),
        Radians => glsl(G::Radians),
        Round => glsl(G::RoundEven),
        Sin => glsl(G::Sin),
        Sinh => glsl(G::Sinh),
        Smoothstep => glsl(G::SmoothStep),
        Sqrt => glsl(G::Sqrt),
        Step => glsl(G::Step),
        Tan => glsl(G::Tan),
        Tanh => glsl(G::Tanh),
        Trunc => glsl(G::Trunc),

        Cross => glsl(G::Cross),
        Determinant => glsl(G::Determinant),
        Distance => glsl(G::Distance),
        Dot if scalar.is_float() => spirv(S::Dot),
        FaceForward => glsl(G::FaceForward),
        Length => glsl(G::Length),
        Normalize => glsl(G::Normalize),
        Reflect => glsl(G::Reflect),
        Refract => glsl(G::Refract),
        Transpose => spirv(S::Transpose),

        CountOneBits => spirv(S::BitCount),
        ExtractBits => spirv(if signed { S::BitFieldSExtract } else { S::BitFieldUExtract }),
        FirstLeadingBit => glsl(if signed { G::FindSMsb } else { G::FindUMsb }),
        FirstTrailingBit => glsl(G::FindILsb),
        InsertBits => spirv(S::BitFieldInsert),
        ReverseBits => spirv(S::BitReverse),

        Dot4I8Packed => spirv(S::SDot),
        Dot4U8Packed => spirv(S::UDot),
        Pack2x16float => glsl(G::PackHalf2x16),
        Pack2x16snorm => glsl(G::PackSnorm2x16),
        Pack2x16unorm => glsl(G::PackUnorm2x16),
        Pack4x8snorm => glsl(G::PackSnorm4x8),
        Pack4x8unorm => glsl(G::PackUnorm4x8),
        Unpack2x16float => glsl(G::UnpackHalf2x16),
        Unpack2x16snorm => glsl(G::UnpackSnorm2x16),
        Unpack2x16unorm => glsl(G::UnpackUnorm2x16),
        Unpack4x8snorm => glsl(G::UnpackSnorm4x8),
        Unpack4x8unorm => glsl(G::UnpackUnorm4x8),

        Dpdx => spirv(S::DPdx),
        DpdxCoarse => spirv(S::DPdxCoarse),
        DpdxFine => spirv(S::DPdxFine),
        Dpdy => spirv(S::DPdy),
        DpdyCoarse => spirv(S::DPdyCoarse),
        DpdyFine => spirv(S::DPdyFine),
        Fwidth => spirv(S::Fwidth),
        FwidthCoarse => spirv(S::FwidthCoarse),
        FwidthFine => spirv(S::FwidthFine),

        _ => return None,
    })
}
