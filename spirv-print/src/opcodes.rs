//! The opcodes of core operations, and the capabilities of dialect instructions.

use rspirv::spirv::{Capability, Op};
use sinopia_ir_core::{BinaryOp, Scalar, Type, UnaryOp};

pub(crate) fn unary(op: UnaryOp, scalar: Scalar) -> Op {
    match op {
        UnaryOp::Negate if scalar.is_float() => Op::FNegate,
        UnaryOp::Negate => Op::SNegate,
        UnaryOp::Not => Op::LogicalNot,
        UnaryOp::Complement => Op::Not,
    }
}

/// The opcode for two operands of one shape, the first made of `scalar`.
#[inline]
pub(crate) fn binary(op: BinaryOp, scalar: Scalar) -> Option<Op> {
    const SCALARS: usize = Scalar::ALL.len();
    static TABLE: [[Option<Op>; SCALARS]; BinaryOp::ALL.len()] = {
        let (mut table, mut at) = ([[None; SCALARS]; BinaryOp::ALL.len()], 0);
        while at < SCALARS * table.len() {
            let (op, scalar) = (at / SCALARS, at % SCALARS);
            table[op][scalar] = choose_binary(BinaryOp::ALL[op], Scalar::ALL[scalar]);
            at += 1;
        }
        table
    };
    TABLE[op as usize][scalar as usize]
}

#[rustfmt::skip]
const fn choose_binary(op: BinaryOp, scalar: Scalar) -> Option<Op> {
    use {BinaryOp as B, Op::*};
    const NONE: Op = Nop;
    let [float, signed, unsigned, boolean] = match op {
        B::Add          => [FAdd,                 IAdd,                 IAdd,              NONE],
        B::Subtract     => [FSub,                 ISub,                 ISub,              NONE],
        B::Multiply     => [FMul,                 IMul,                 IMul,              NONE],
        B::Divide       => [FDiv,                 SDiv,                 UDiv,              NONE],
        B::Remainder    => [FRem,                 SRem,                 UMod,              NONE],
        B::And          => [NONE,                 BitwiseAnd,           BitwiseAnd,        LogicalAnd],
        B::Or           => [NONE,                 BitwiseOr,            BitwiseOr,         LogicalOr],
        B::Xor          => [NONE,                 BitwiseXor,           BitwiseXor,        LogicalNotEqual],
        B::ShiftLeft    => [NONE,                 ShiftLeftLogical,     ShiftLeftLogical,  NONE],
        B::ShiftRight   => [NONE,                 ShiftRightArithmetic, ShiftRightLogical, NONE],
        B::Equal        => [FOrdEqual,            IEqual,               IEqual,            LogicalEqual],
        B::NotEqual     => [FUnordNotEqual,       INotEqual,            INotEqual,         LogicalNotEqual],
        B::Less         => [FOrdLessThan,         SLessThan,            ULessThan,         NONE],
        B::LessEqual    => [FOrdLessThanEqual,    SLessThanEqual,       ULessThanEqual,    NONE],
        B::Greater      => [FOrdGreaterThan,      SGreaterThan,         UGreaterThan,      NONE],
        B::GreaterEqual => [FOrdGreaterThanEqual, SGreaterThanEqual,    UGreaterThanEqual, NONE],
        B::LogicalAnd   => [NONE,                 NONE,                 NONE,              LogicalAnd],
        B::LogicalOr    => [NONE,                 NONE,                 NONE,              LogicalOr],
    };
    let opcode = match scalar {
        Scalar::Bool => boolean,
        _ if scalar.is_float() => float,
        _ if scalar.is_signed() => signed,
        _ => unsigned,
    };
    if matches!(opcode, NONE) { None } else { Some(opcode) }
}

/// The opcode that multiplies floats of different shapes, or matrices.
pub(crate) fn product(left: Type, right: Type) -> Option<Op> {
    left.scalar().filter(|scalar| scalar.is_float() && !left.is_scalar())?;
    match (left.is_matrix(), right.is_scalar(), right.is_matrix()) {
        (true, true, _) => Some(Op::MatrixTimesScalar),
        (true, _, true) => Some(Op::MatrixTimesMatrix),
        (true, ..) => Some(Op::MatrixTimesVector),
        (false, true, _) => Some(Op::VectorTimesScalar),
        (false, _, true) => Some(Op::VectorTimesMatrix),
        (false, ..) => None,
    }
}

pub(crate) fn convert(from: Scalar, to: Scalar) -> Option<Op> {
    Some(match (from.is_float(), to.is_float()) {
        _ if from == to => Op::CopyObject,
        _ if from == Scalar::Bool || to == Scalar::Bool => return None,
        (true, true) => Op::FConvert,
        (true, false) if to.is_signed() => Op::ConvertFToS,
        (true, false) => Op::ConvertFToU,
        (false, true) if from.is_signed() => Op::ConvertSToF,
        (false, true) => Op::ConvertUToF,
        (false, false) if from.bytes() == to.bytes() => Op::Bitcast,
        (false, false) if from.is_signed() || to.bytes() < from.bytes() => Op::SConvert,
        (false, false) if to.is_unsigned() => Op::UConvert,
        (false, false) => return None,
    })
}

/// The capabilities that an instruction needs when it works on `scalar`: that of its result, or of
/// what it points at if it is atomic.
pub(crate) fn capabilities(op: Op, scalar: Option<Scalar>) -> &'static [Capability] {
    use {self::Capability as C, Op::*};
    let bytes = scalar.map_or(4, Scalar::bytes);
    match op {
        ImageQuerySizeLod | ImageQuerySize | ImageQueryLod | ImageQueryLevels
        | ImageQuerySamples => &[C::ImageQuery],
        DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse | FwidthCoarse => {
            &[C::DerivativeControl]
        }
        DemoteToHelperInvocation | IsHelperInvocationEXT => &[C::DemoteToHelperInvocation],
        SDot | UDot => &[C::DotProduct, C::DotProductInput4x8BitPacked],
        GroupNonUniformElect => &[C::GroupNonUniform],
        GroupNonUniformAll | GroupNonUniformAny | GroupNonUniformAllEqual => {
            &[C::GroupNonUniformVote]
        }
        GroupNonUniformShuffle | GroupNonUniformShuffleXor => &[C::GroupNonUniformShuffle],
        GroupNonUniformShuffleUp | GroupNonUniformShuffleDown => {
            &[C::GroupNonUniformShuffleRelative]
        }
        GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap => &[C::GroupNonUniformQuad],
        _ if (GroupNonUniformBroadcast..=GroupNonUniformBallotFindMSB).contains(&op) => {
            &[C::GroupNonUniformBallot]
        }
        _ if (GroupNonUniformIAdd..=GroupNonUniformLogicalXor).contains(&op) => {
            &[C::GroupNonUniformArithmetic]
        }
        AtomicFAddEXT if bytes == 2 => &[C::AtomicFloat16AddEXT],
        AtomicFAddEXT if bytes == 4 => &[C::AtomicFloat32AddEXT],
        AtomicFAddEXT => &[C::AtomicFloat64AddEXT],
        AtomicFMinEXT | AtomicFMaxEXT if bytes == 2 => &[C::AtomicFloat16MinMaxEXT],
        AtomicFMinEXT | AtomicFMaxEXT if bytes == 4 => &[C::AtomicFloat32MinMaxEXT],
        AtomicFMinEXT | AtomicFMaxEXT => &[C::AtomicFloat64MinMaxEXT],
        _ if is_atomic(op) && matches!(scalar, Some(Scalar::I64 | Scalar::U64)) => {
            &[C::Int64Atomics]
        }
        _ => &[],
    }
}

pub(crate) fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad..=Op::AtomicXor).contains(&op)
        || matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
}
