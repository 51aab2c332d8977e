//! The overloads of every operator and built-in function.
//!
//! A line reads `what T may be (role: type, ..) -> result`. Where two lines could match, the first
//! wins. A type that only the IR has is allowed wherever Vulkan has the operation for it.

use super::ResultStruct;
use super::pattern::Dim::{C, Coords, Extents, Is, N, NOrOne, R};
use super::pattern::*;
use crate::{Access, BinaryOp, Builtin, Op, Scalar, UnaryOp};

macro_rules! overloads {
    ($op:ident; $($names:pat => $(
        $scalars:ident ($($role:ident: $pattern:expr $(=> $limit:ident)?),*) -> $result:expr
    ),+;)*) => {
        match $op {$(
            $names => const { &[$(Overload {
                scalars: $scalars,
                params: &[$(Param { role: Role::$role, pattern: $pattern, limit: limit!($($limit)?) }),*],
                result: $result,
            }),+] },
        )*}
    };
}

macro_rules! limit {
    () => {
        None
    };
    ($limit:ident) => {
        Some($limit)
    };
}

macro_rules! textures {
    ($($class:ident)|+ in $($dimension:ident)|+ $(, $access:ident)?) => {
        Pattern::Texture(Textures::from_bits_retain(
            $(Textures::$class.bits())|+ | $($dimension.bits())|+ $(| Textures::$access.bits())?
        ))
    };
}

#[inline]
pub(super) const fn overloads(op: Op) -> &'static [Overload] {
    match op {
        Op::Unary(op) => of_unary(op),
        Op::Binary(op) => of_binary(op),
        Op::Builtin(builtin) => of_builtin(builtin),
        _ => &[],
    }
}

const fn of_unary(op: UnaryOp) -> &'static [Overload] {
    use UnaryOp::*;
    overloads! { op;
        Negate => HAS_SIGN (E: ANY) -> ANY;
        Not => LOGICAL (E: ANY) -> ANY;
        Complement => INTEGER (E: ANY) -> ANY;
    }
}

const fn of_binary(op: BinaryOp) -> &'static [Overload] {
    use BinaryOp::*;
    overloads! { op;
        Add | Subtract =>
            NUMBER (E1: ANY, E2: ANY) -> ANY,
            NUMBER (E1: VEC, E2: T) -> VEC,
            NUMBER (E1: T, E2: VEC) -> VEC,
            FLOAT (E1: mat(C, R), E2: mat(C, R)) -> mat(C, R);
        Multiply =>
            NUMBER (E1: ANY, E2: ANY) -> ANY,
            NUMBER (E1: VEC, E2: T) -> VEC,
            NUMBER (E1: T, E2: VEC) -> VEC,
            FLOAT (E1: mat(C, R), E2: vec(C)) -> vec(R),
            FLOAT (E1: vec(R), E2: mat(C, R)) -> vec(C),
            FLOAT (E1: mat(N, R), E2: mat(C, N)) -> mat(C, R),
            FLOAT (E1: mat(C, R), E2: T) -> mat(C, R),
            FLOAT (E1: T, E2: mat(C, R)) -> mat(C, R);
        Divide | Remainder =>
            NUMBER (E1: ANY, E2: ANY) -> ANY,
            NUMBER (E1: VEC, E2: T) -> VEC,
            NUMBER (E1: T, E2: VEC) -> VEC;
        And | Or => BITS (E1: ANY, E2: ANY) -> ANY;
        Xor => INTEGER (E1: ANY, E2: ANY) -> ANY;
        ShiftLeft | ShiftRight => INTEGER (E1: ANY, E2: u32s(NOrOne)) -> ANY;
        Equal | NotEqual => SCALAR (E1: ANY, E2: ANY) -> bools(NOrOne);
        Less | LessEqual | Greater | GreaterEqual => NUMBER (E1: ANY, E2: ANY) -> bools(NOrOne);
        LogicalAnd | LogicalOr => FIXED (E1: BOOL, E2: BOOL) -> BOOL;
    }
}

const fn of_builtin(builtin: Builtin) -> &'static [Overload] {
    use Builtin::*;
    overloads! { builtin;
        All | Any => FIXED (E: bools(NOrOne)) -> BOOL;
        Select =>
            SCALAR (IfFalse: ANY, IfTrue: ANY, Condition: BOOL) -> ANY,
            SCALAR (IfFalse: VEC, IfTrue: VEC, Condition: bools(N)) -> VEC;

        Abs => NUMBER (E: ANY) -> ANY;
        Sign => HAS_SIGN (E: ANY) -> ANY;
        Max | Min => NUMBER (E1: ANY, E2: ANY) -> ANY;
        Clamp => NUMBER (E: ANY, Low: ANY, High: ANY) -> ANY;
        Dot => NUMBER (E1: VEC, E2: VEC) -> T;

        Acos | Acosh | Asin | Asinh | Atan | Atanh | Cos | Cosh | Degrees | Exp | Exp2 | Log | Log2
        | Radians | Sin | Sinh | Tan | Tanh => SHORT_FLOAT (E: ANY) -> ANY;
        Atan2 => SHORT_FLOAT (Y: ANY, X: ANY) -> ANY;
        Pow => SHORT_FLOAT (E1: ANY, E2: ANY) -> ANY;
        Ceil | Floor | Fract | InverseSqrt | Round | Saturate | Sqrt | Trunc => FLOAT (E: ANY) -> ANY;
        Fma => FLOAT (E1: ANY, E2: ANY, E3: ANY) -> ANY;
        Mix =>
            FLOAT (E1: ANY, E2: ANY, E3: ANY) -> ANY,
            FLOAT (E1: VEC, E2: VEC, E3: T) -> VEC;
        Smoothstep => FLOAT (Edge0: ANY, Edge1: ANY, X: ANY) -> ANY;
        Step => FLOAT (Edge: ANY, X: ANY) -> ANY;
        Frexp => FLOAT (E: ANY) -> Pattern::Struct(ResultStruct::Frexp);
        Modf => FLOAT (E: ANY) -> Pattern::Struct(ResultStruct::Modf);
        Ldexp =>
            ABSTRACT_FLOAT (E1: ANY, E2: made_of(Scalar::AbstractInt, NOrOne)) -> ANY,
            // The specification makes this one concrete, but its conformance tests do not.
            ABSTRACT_FLOAT (E1: ANY, E2: i32s(NOrOne)) -> ANY,
            CONCRETE_FLOAT (E1: ANY, E2: i32s(NOrOne)) -> ANY;
        QuantizeToF16 | Dpdx | DpdxCoarse | DpdxFine | Dpdy | DpdyCoarse | DpdyFine | Fwidth
        | FwidthCoarse | FwidthFine => FIXED (E: f32s(NOrOne)) -> f32s(NOrOne);

        Cross => FLOAT (E1: vec(Is(3)), E2: vec(Is(3))) -> vec(Is(3));
        Distance => FLOAT (E1: ANY, E2: ANY) -> T;
        FaceForward => FLOAT (E1: VEC, E2: VEC, E3: VEC) -> VEC;
        Length => FLOAT (E: ANY) -> T;
        Normalize => FLOAT (E: VEC) -> VEC;
        Reflect => FLOAT (E1: VEC, E2: VEC) -> VEC;
        Refract => FLOAT (E1: VEC, E2: VEC, E3: T) -> VEC;
        Determinant => FLOAT (E: mat(C, C)) -> T;
        Transpose => FLOAT (E: mat(C, R)) -> mat(R, C);

        CountLeadingZeros | CountOneBits | CountTrailingZeros | FirstLeadingBit | FirstTrailingBit
        | ReverseBits => INT32 (E: ANY) -> ANY;
        ExtractBits => INT32 (E: ANY, Offset: U32, Count: U32) -> ANY;
        InsertBits => INT32 (E: ANY, NewBits: ANY, Offset: U32, Count: U32) -> ANY;

        Dot4I8Packed => FIXED (E1: U32, E2: U32) -> i32s(Is(1));
        Dot4U8Packed => FIXED (E1: U32, E2: U32) -> U32;
        Pack2x16float | Pack2x16snorm | Pack2x16unorm => FIXED (E: f32s(Is(2))) -> U32;
        Pack4x8snorm | Pack4x8unorm => FIXED (E: VEC4F) -> U32;
        Pack4xI8 | Pack4xI8Clamp => FIXED (E: i32s(Is(4))) -> U32;
        Pack4xU8 | Pack4xU8Clamp => FIXED (E: u32s(Is(4))) -> U32;
        Unpack2x16float | Unpack2x16snorm | Unpack2x16unorm => FIXED (E: U32) -> f32s(Is(2));
        Unpack4x8snorm | Unpack4x8unorm => FIXED (E: U32) -> VEC4F;
        Unpack4xI8 => FIXED (E: U32) -> i32s(Is(4));
        Unpack4xU8 => FIXED (E: U32) -> u32s(Is(4));

        ArrayLength => FIXED (Pointer: Pattern::Pointer(Pointee::RuntimeArray)) -> U32;
        BufferLength => FIXED (Pointer: BUFFER) -> U32;
        BufferView =>
            FIXED (Pointer: BUFFER, Offset: INDEX => NATURAL) -> Pattern::View { runtime_sized: false };
        BufferArrayView =>
            FIXED (Pointer: BUFFER, Offset: INDEX => NATURAL, Size: INDEX => NATURAL)
                -> Pattern::View { runtime_sized: true };

        TextureDimensions =>
            TEXEL (Texture: textures!(SAMPLED | MULTISAMPLED | DEPTH | DEPTH_MULTISAMPLED | STORAGE
                | EXTERNAL | TEXEL_BUFFER in GRIDS | CUBES)) -> u32s(Extents),
            TEXEL (Texture: textures!(SAMPLED | DEPTH in GRIDS | CUBES), Level: INDEX) -> u32s(Extents);
        TextureNumLayers => TEXEL (Texture: textures!(SAMPLED | DEPTH | STORAGE in ARRAYS)) -> U32;
        TextureNumLevels => TEXEL (Texture: textures!(SAMPLED | DEPTH in GRIDS | CUBES)) -> U32;
        TextureNumSamples => TEXEL (Texture: textures!(MULTISAMPLED | DEPTH_MULTISAMPLED in D2)) -> U32;
        TextureLoad =>
            TEXEL (Texture: textures!(SAMPLED in GRIDS), Coords: TEXEL_AT, ArrayIndex: LAYER, Level: INDEX) -> VEC4,
            TEXEL (Texture: textures!(STORAGE | EXTERNAL | TEXEL_BUFFER in GRIDS, READ), Coords: TEXEL_AT,
                ArrayIndex: LAYER) -> VEC4,
            TEXEL (Texture: textures!(DEPTH in PLANES), Coords: TEXEL_AT, ArrayIndex: LAYER, Level: INDEX) -> F32,
            TEXEL (Texture: textures!(MULTISAMPLED in D2), Coords: TEXEL_AT, SampleIndex: INDEX) -> VEC4,
            TEXEL (Texture: textures!(DEPTH_MULTISAMPLED in D2), Coords: TEXEL_AT, SampleIndex: INDEX) -> F32;
        TextureStore =>
            TEXEL (Texture: textures!(STORAGE | TEXEL_BUFFER in GRIDS, WRITE), Coords: TEXEL_AT,
                ArrayIndex: LAYER, Value: VEC4) -> VOID;
        InputAttachmentLoad => TEXEL (Texture: textures!(ATTACHMENT in D2)) -> VEC4;
        TextureGather =>
            TEXEL (Component: INDEX => ONE_OF_FOUR, Texture: textures!(SAMPLED in PLANES | CUBES),
                Sampler: SAMPLER, Coords: AT, ArrayIndex: LAYER, Offset: OFFSET => NEARBY) -> VEC4,
            FILTERED (Texture: DEPTHS, Sampler: SAMPLER, Coords: AT, ArrayIndex: LAYER,
                Offset: OFFSET => NEARBY) -> VEC4F;
        TextureGatherCompare =>
            FILTERED (Texture: DEPTHS, Sampler: COMPARISON, Coords: AT, ArrayIndex: LAYER, DepthRef: F32,
                Offset: OFFSET => NEARBY) -> VEC4F;
        TextureSample =>
            FILTERED (Texture: textures!(SAMPLED in GRIDS | CUBES), Sampler: SAMPLER, Coords: AT,
                ArrayIndex: LAYER, Offset: OFFSET => NEARBY) -> VEC4F,
            FILTERED (Texture: DEPTHS, Sampler: SAMPLER, Coords: AT, ArrayIndex: LAYER,
                Offset: OFFSET => NEARBY) -> F32;
        TextureSampleBias =>
            FILTERED (Texture: textures!(SAMPLED in PLANES | D3 | CUBES), Sampler: SAMPLER, Coords: AT,
                ArrayIndex: LAYER, Bias: F32, Offset: OFFSET => NEARBY) -> VEC4F;
        TextureSampleCompare | TextureSampleCompareLevel =>
            FILTERED (Texture: DEPTHS, Sampler: COMPARISON, Coords: AT, ArrayIndex: LAYER, DepthRef: F32,
                Offset: OFFSET => NEARBY) -> F32;
        TextureSampleGrad =>
            FILTERED (Texture: textures!(SAMPLED in PLANES | D3 | CUBES), Sampler: SAMPLER, Coords: AT,
                ArrayIndex: LAYER, Ddx: AT, Ddy: AT, Offset: OFFSET => NEARBY) -> VEC4F;
        TextureSampleLevel =>
            FILTERED (Texture: textures!(SAMPLED in GRIDS | CUBES), Sampler: SAMPLER, Coords: AT,
                ArrayIndex: LAYER, Level: F32, Offset: OFFSET => NEARBY) -> VEC4F,
            FILTERED (Texture: DEPTHS, Sampler: SAMPLER, Coords: AT, ArrayIndex: LAYER, Level: INDEX,
                Offset: OFFSET => NEARBY) -> F32;
        TextureSampleBaseClampToEdge =>
            FILTERED (Texture: textures!(SAMPLED | EXTERNAL in D2), Sampler: SAMPLER, Coords: AT) -> VEC4F;

        AtomicLoad => ATOMIC_NUMBER (Pointer: ATOMIC) -> T;
        AtomicStore => ATOMIC_NUMBER (Pointer: ATOMIC, Value: T) -> VOID;
        AtomicAdd | AtomicExchange | AtomicMax | AtomicMin => ATOMIC_NUMBER (Pointer: ATOMIC, Value: T) -> T;
        AtomicAnd | AtomicOr | AtomicSub | AtomicXor => ATOMIC_INTEGER (Pointer: ATOMIC, Value: T) -> T;
        AtomicCompareExchangeWeak =>
            ATOMIC_INTEGER (Pointer: ATOMIC, Comparand: T, Value: T)
                -> Pattern::Struct(ResultStruct::CompareExchange);
        AtomicStoreMax | AtomicStoreMin =>
            FIXED (Pointer: Pattern::Pointer(Pointee::AtomicVec2u), Value: u32s(Is(2))) -> VOID;

        StorageBarrier | TextureBarrier | WorkgroupBarrier => FIXED () -> VOID;
        WorkgroupUniformLoad => FIXED (Pointer: Pattern::Pointer(Pointee::Shared)) -> Pattern::Loaded;

        QuadSwapDiagonal | QuadSwapX | QuadSwapY | SubgroupAdd | SubgroupBroadcastFirst
        | SubgroupExclusiveAdd | SubgroupExclusiveMul | SubgroupInclusiveAdd | SubgroupInclusiveMul
        | SubgroupMax | SubgroupMin | SubgroupMul => CONCRETE (E: ANY) -> ANY;
        SubgroupAnd | SubgroupOr | SubgroupXor => CONCRETE_INTEGER (E: ANY) -> ANY;
        SubgroupAll | SubgroupAny => FIXED (E: BOOL) -> BOOL;
        SubgroupBallot => FIXED (E: BOOL) -> u32s(Is(4));
        SubgroupElect => FIXED () -> BOOL;
        QuadBroadcast => CONCRETE (E: ANY, Id: INDEX => ONE_OF_FOUR) -> ANY;
        SubgroupBroadcast => CONCRETE (E: ANY, Id: INDEX => CONST_LANE) -> ANY;
        SubgroupShuffle => CONCRETE (E: ANY, Id: INDEX => LANE) -> ANY;
        SubgroupShuffleDown | SubgroupShuffleUp => CONCRETE (E: ANY, Delta: U32 => LANE) -> ANY;
        SubgroupShuffleXor => CONCRETE (E: ANY, Mask: U32 => LANE) -> ANY;

        SubgroupMatrixLoad =>
            FIXED (Pointer: Pattern::Pointer(Pointee::MatrixMemory(Access::Read)), Offset: INDEX => NATURAL,
                Stride: INDEX => NATURAL, ColumnMajor: BOOL => CONST_BOOL)
                -> Pattern::SubgroupMatrix(MatrixPattern::Template);
        SubgroupMatrixStore =>
            CONCRETE (Pointer: Pattern::Pointer(Pointee::MatrixMemory(Access::Write)), Offset: INDEX => NATURAL,
                Value: MATRIX, Stride: INDEX => NATURAL, ColumnMajor: BOOL => CONST_BOOL) -> VOID;
        SubgroupMatrixMultiply => FIXED (Left: LEFT, Right: RIGHT) -> PRODUCT;
        SubgroupMatrixMultiplyAccumulate => FIXED (Left: LEFT, Right: RIGHT, Accumulator: PRODUCT) -> PRODUCT;
        SubgroupMatrixScalarAdd | SubgroupMatrixScalarMultiply | SubgroupMatrixScalarSubtract =>
            CONCRETE (Matrix: MATRIX, Value: T) -> MATRIX;
    }
}

// What `T` may be.
const LOGICAL: Scalars = Scalars::one(Scalar::Bool);
/// For a line with no `T`.
const FIXED: Scalars = LOGICAL;
const BITS: Scalars = INTEGER.or(LOGICAL);
const HAS_SIGN: Scalars = SIGNED.or(FLOAT);
const SHORT_FLOAT: Scalars = FLOAT.without(WIDE);
const ABSTRACT_FLOAT: Scalars = FLOAT.and(ABSTRACT);
const CONCRETE: Scalars = NUMBER.without(ABSTRACT);
const CONCRETE_FLOAT: Scalars = FLOAT.without(ABSTRACT);
const CONCRETE_INTEGER: Scalars = INTEGER.without(ABSTRACT);
const ATOMIC_INTEGER: Scalars = INT32.or(Scalars::of(&[Scalar::I64, Scalar::U64]));
const ATOMIC_NUMBER: Scalars = ATOMIC_INTEGER.or(Scalars::of(&[Scalar::F32, Scalar::F64]));
const FILTERED: Scalars = Scalars::one(Scalar::F32);
const TEXEL: Scalars = INT32.or(FILTERED);

// Numbers.
const VOID: Pattern = Pattern::Void;
const T: Pattern = vec(Is(1));
const ANY: Pattern = vec(NOrOne);
const VEC: Pattern = vec(N);
const VEC4: Pattern = vec(Is(4));
const BOOL: Pattern = bools(Is(1));
const U32: Pattern = u32s(Is(1));
const F32: Pattern = f32s(Is(1));
const VEC4F: Pattern = f32s(Is(4));
pub(super) const INDEX: Pattern = one_of(INT32, Is(1));

const fn mat(columns: Dim, rows: Dim) -> Pattern {
    Pattern::Numeric { element: Element::T, columns, rows }
}

const fn vec(width: Dim) -> Pattern {
    mat(Is(1), width)
}

const fn one_of(scalars: Scalars, width: Dim) -> Pattern {
    Pattern::Numeric { element: Element::OneOf(scalars), columns: Is(1), rows: width }
}

const fn made_of(scalar: Scalar, width: Dim) -> Pattern {
    one_of(Scalars::one(scalar), width)
}

const fn bools(width: Dim) -> Pattern {
    made_of(Scalar::Bool, width)
}

pub(super) const fn i32s(width: Dim) -> Pattern {
    made_of(Scalar::I32, width)
}

const fn u32s(width: Dim) -> Pattern {
    made_of(Scalar::U32, width)
}

const fn f32s(width: Dim) -> Pattern {
    made_of(Scalar::F32, width)
}

// Textures.
const D2: Textures = Textures::D2;
const D3: Textures = Textures::D3;
const PLANES: Textures = D2.union(Textures::D2_ARRAY);
const GRIDS: Textures = PLANES.union(Textures::D1).union(D3);
const CUBES: Textures = Textures::CUBE.union(Textures::CUBE_ARRAY);
const ARRAYS: Textures = Textures::D2_ARRAY.union(Textures::CUBE_ARRAY);
const DEPTHS: Pattern = textures!(DEPTH in PLANES | CUBES);
const SAMPLER: Pattern = Pattern::Sampler { comparison: false };
const COMPARISON: Pattern = Pattern::Sampler { comparison: true };
const AT: Pattern = f32s(Coords);
const TEXEL_AT: Pattern = one_of(INT32, Coords);
const LAYER: Pattern = Pattern::Layer;
const OFFSET: Pattern = Pattern::TexelOffset;

// Pointers and subgroup matrices.
const ATOMIC: Pattern = Pattern::Pointer(Pointee::Atomic);
const BUFFER: Pattern = Pattern::Pointer(Pointee::Buffer);
const MATRIX: Pattern = Pattern::SubgroupMatrix(MatrixPattern::Any);
const LEFT: Pattern = Pattern::SubgroupMatrix(MatrixPattern::Left);
const RIGHT: Pattern = Pattern::SubgroupMatrix(MatrixPattern::Right);
const PRODUCT: Pattern = Pattern::SubgroupMatrix(MatrixPattern::Product);

// The values that constant arguments may have.
const NEARBY: Limit = Limit { must_be_const: true, min: -8, max: 7 };
const ONE_OF_FOUR: Limit = Limit { must_be_const: true, min: 0, max: 3 };
const CONST_BOOL: Limit = Limit { must_be_const: true, min: 0, max: 1 };
const CONST_LANE: Limit = Limit { must_be_const: true, ..LANE };
const LANE: Limit = Limit { must_be_const: false, min: 0, max: 127 };
const NATURAL: Limit = Limit { must_be_const: false, min: 0, max: u32::MAX };
