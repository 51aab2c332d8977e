//! The list of built-in functions, with what each needs and does.

use bitflags::bitflags;

macro_rules! builtins {
    ($($variant:ident $name:literal $traits:ident,)*) => {
        /// A built-in function. Constructors, conversions and `bitcast` are operations instead.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Builtin {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Builtin {
            /// Every built-in function, such that `ALL[builtin as usize] == builtin`.
            pub const ALL: &[Builtin] = &[$(Builtin::$variant,)*];

            /// The function's name in WGSL and in IR text.
            pub const fn name(self) -> &'static str {
                const NAMES: &[&str] = &[$($name,)*];
                NAMES[self as usize]
            }

            /// The function called `name`.
            pub fn from_name(name: &str) -> Option<Builtin> {
                match name {
                    $($name => Some(Builtin::$variant),)*
                    _ => None,
                }
            }

            const fn traits(self) -> Traits {
                const TRAITS: &[Traits] = &[$($traits,)*];
                TRAITS[self as usize]
            }
        }
    };
}

builtins! {
    // Logical
    All "all" PURE,
    Any "any" PURE,
    Select "select" PURE,

    // Numeric
    Abs "abs" PURE,
    Acos "acos" PURE,
    Acosh "acosh" PURE,
    Asin "asin" PURE,
    Asinh "asinh" PURE,
    Atan "atan" PURE,
    Atan2 "atan2" PURE,
    Atanh "atanh" PURE,
    Ceil "ceil" PURE,
    Clamp "clamp" PURE,
    Cos "cos" PURE,
    Cosh "cosh" PURE,
    CountLeadingZeros "countLeadingZeros" PURE,
    CountOneBits "countOneBits" PURE,
    CountTrailingZeros "countTrailingZeros" PURE,
    Cross "cross" PURE,
    Degrees "degrees" PURE,
    Determinant "determinant" PURE,
    Distance "distance" PURE,
    Dot "dot" PURE,
    Dot4I8Packed "dot4I8Packed" PACKED,
    Dot4U8Packed "dot4U8Packed" PACKED,
    Exp "exp" PURE,
    Exp2 "exp2" PURE,
    ExtractBits "extractBits" PURE,
    FaceForward "faceForward" PURE,
    FirstLeadingBit "firstLeadingBit" PURE,
    FirstTrailingBit "firstTrailingBit" PURE,
    Floor "floor" PURE,
    Fma "fma" PURE,
    Fract "fract" PURE,
    Frexp "frexp" PURE,
    InsertBits "insertBits" PURE,
    InverseSqrt "inverseSqrt" PURE,
    Ldexp "ldexp" PURE,
    Length "length" PURE,
    Log "log" PURE,
    Log2 "log2" PURE,
    Max "max" PURE,
    Min "min" PURE,
    Mix "mix" PURE,
    Modf "modf" PURE,
    Normalize "normalize" PURE,
    Pow "pow" PURE,
    QuantizeToF16 "quantizeToF16" PURE,
    Radians "radians" PURE,
    Reflect "reflect" PURE,
    Refract "refract" PURE,
    ReverseBits "reverseBits" PURE,
    Round "round" PURE,
    Saturate "saturate" PURE,
    Sign "sign" PURE,
    Sin "sin" PURE,
    Sinh "sinh" PURE,
    Smoothstep "smoothstep" PURE,
    Sqrt "sqrt" PURE,
    Step "step" PURE,
    Tan "tan" PURE,
    Tanh "tanh" PURE,
    Transpose "transpose" PURE,
    Trunc "trunc" PURE,

    // Packing
    Pack2x16float "pack2x16float" PURE,
    Pack2x16snorm "pack2x16snorm" PURE,
    Pack2x16unorm "pack2x16unorm" PURE,
    Pack4x8snorm "pack4x8snorm" PURE,
    Pack4x8unorm "pack4x8unorm" PURE,
    Pack4xI8 "pack4xI8" PACKED,
    Pack4xI8Clamp "pack4xI8Clamp" PACKED,
    Pack4xU8 "pack4xU8" PACKED,
    Pack4xU8Clamp "pack4xU8Clamp" PACKED,
    Unpack2x16float "unpack2x16float" PURE,
    Unpack2x16snorm "unpack2x16snorm" PURE,
    Unpack2x16unorm "unpack2x16unorm" PURE,
    Unpack4x8snorm "unpack4x8snorm" PURE,
    Unpack4x8unorm "unpack4x8unorm" PURE,
    Unpack4xI8 "unpack4xI8" PACKED,
    Unpack4xU8 "unpack4xU8" PACKED,

    // Buffers
    ArrayLength "arrayLength" QUERY,
    BufferArrayView "bufferArrayView" BUFFER_VIEW,
    BufferLength "bufferLength" BUFFER_VIEW,
    BufferView "bufferView" BUFFER_VIEW,

    // Derivatives
    Dpdx "dpdx" DERIVATIVE,
    DpdxCoarse "dpdxCoarse" DERIVATIVE,
    DpdxFine "dpdxFine" DERIVATIVE,
    Dpdy "dpdy" DERIVATIVE,
    DpdyCoarse "dpdyCoarse" DERIVATIVE,
    DpdyFine "dpdyFine" DERIVATIVE,
    Fwidth "fwidth" DERIVATIVE,
    FwidthCoarse "fwidthCoarse" DERIVATIVE,
    FwidthFine "fwidthFine" DERIVATIVE,

    // Textures
    InputAttachmentLoad "inputAttachmentLoad" ATTACHMENT,
    TextureDimensions "textureDimensions" TEXTURE,
    TextureGather "textureGather" TEXTURE,
    TextureGatherCompare "textureGatherCompare" TEXTURE,
    TextureLoad "textureLoad" TEXEL_READ,
    TextureNumLayers "textureNumLayers" TEXTURE,
    TextureNumLevels "textureNumLevels" TEXTURE,
    TextureNumSamples "textureNumSamples" TEXTURE,
    TextureSample "textureSample" IMPLICIT_LEVEL,
    TextureSampleBaseClampToEdge "textureSampleBaseClampToEdge" TEXTURE,
    TextureSampleBias "textureSampleBias" IMPLICIT_LEVEL,
    TextureSampleCompare "textureSampleCompare" IMPLICIT_LEVEL,
    TextureSampleCompareLevel "textureSampleCompareLevel" TEXTURE,
    TextureSampleGrad "textureSampleGrad" TEXTURE,
    TextureSampleLevel "textureSampleLevel" TEXTURE,
    TextureStore "textureStore" TEXEL_WRITE,

    // Atomics
    AtomicAdd "atomicAdd" ATOMIC,
    AtomicAnd "atomicAnd" ATOMIC,
    AtomicCompareExchangeWeak "atomicCompareExchangeWeak" ATOMIC,
    AtomicExchange "atomicExchange" ATOMIC,
    AtomicLoad "atomicLoad" ATOMIC_READ,
    AtomicMax "atomicMax" ATOMIC,
    AtomicMin "atomicMin" ATOMIC,
    AtomicOr "atomicOr" ATOMIC,
    AtomicStore "atomicStore" ATOMIC,
    AtomicStoreMax "atomicStoreMax" ATOMIC_VEC2U,
    AtomicStoreMin "atomicStoreMin" ATOMIC_VEC2U,
    AtomicSub "atomicSub" ATOMIC,
    AtomicXor "atomicXor" ATOMIC,

    // Synchronization
    StorageBarrier "storageBarrier" BARRIER,
    TextureBarrier "textureBarrier" TEXTURE_BARRIER,
    WorkgroupBarrier "workgroupBarrier" BARRIER,
    WorkgroupUniformLoad "workgroupUniformLoad" UNIFORM_LOAD,

    // Subgroups and quads
    QuadBroadcast "quadBroadcast" SUBGROUP,
    QuadSwapDiagonal "quadSwapDiagonal" SUBGROUP,
    QuadSwapX "quadSwapX" SUBGROUP,
    QuadSwapY "quadSwapY" SUBGROUP,
    SubgroupAdd "subgroupAdd" SUBGROUP,
    SubgroupAll "subgroupAll" SUBGROUP,
    SubgroupAnd "subgroupAnd" SUBGROUP,
    SubgroupAny "subgroupAny" SUBGROUP,
    SubgroupBallot "subgroupBallot" SUBGROUP,
    SubgroupBroadcast "subgroupBroadcast" SUBGROUP,
    SubgroupBroadcastFirst "subgroupBroadcastFirst" SUBGROUP,
    SubgroupElect "subgroupElect" SUBGROUP,
    SubgroupExclusiveAdd "subgroupExclusiveAdd" SUBGROUP,
    SubgroupExclusiveMul "subgroupExclusiveMul" SUBGROUP,
    SubgroupInclusiveAdd "subgroupInclusiveAdd" SUBGROUP,
    SubgroupInclusiveMul "subgroupInclusiveMul" SUBGROUP,
    SubgroupMax "subgroupMax" SUBGROUP,
    SubgroupMin "subgroupMin" SUBGROUP,
    SubgroupMul "subgroupMul" SUBGROUP,
    SubgroupOr "subgroupOr" SUBGROUP,
    SubgroupShuffle "subgroupShuffle" SUBGROUP,
    SubgroupShuffleDown "subgroupShuffleDown" SUBGROUP,
    SubgroupShuffleUp "subgroupShuffleUp" SUBGROUP,
    SubgroupShuffleXor "subgroupShuffleXor" SUBGROUP,
    SubgroupXor "subgroupXor" SUBGROUP,

    // Subgroup matrices
    SubgroupMatrixLoad "subgroupMatrixLoad" MATRIX_READ,
    SubgroupMatrixMultiply "subgroupMatrixMultiply" MATRIX,
    SubgroupMatrixMultiplyAccumulate "subgroupMatrixMultiplyAccumulate" MATRIX,
    SubgroupMatrixScalarAdd "subgroupMatrixScalarAdd" MATRIX,
    SubgroupMatrixScalarMultiply "subgroupMatrixScalarMultiply" MATRIX,
    SubgroupMatrixScalarSubtract "subgroupMatrixScalarSubtract" MATRIX,
    SubgroupMatrixStore "subgroupMatrixStore" MATRIX_WRITE,
}

impl Builtin {
    /// Everything about the function that is a yes or a no.
    pub const fn flags(self) -> BuiltinFlags {
        self.traits().flags
    }

    /// Whether a call with constant arguments has a constant result.
    pub const fn is_const(self) -> bool {
        self.flags().contains(BuiltinFlags::CONST)
    }

    /// Whether WGSL forbids a call as a statement of its own.
    pub const fn must_use(self) -> bool {
        self.flags().contains(BuiltinFlags::MUST_USE)
    }

    /// Whether a call must be kept even if nothing uses its result.
    pub const fn has_side_effects(self) -> bool {
        self.flags().contains(BuiltinFlags::SIDE_EFFECTS)
    }

    /// Whether two calls with the same arguments give the same result, wherever they stand.
    pub const fn is_pure(self) -> bool {
        let impure = BuiltinFlags::SIDE_EFFECTS.union(BuiltinFlags::READS_MEMORY);
        !self.flags().intersects(impure) && self.uniformity().is_none()
    }

    /// Whether the function takes derivatives, explicitly or to choose a mip level.
    pub const fn needs_derivatives(self) -> bool {
        matches!(self.uniformity(), Some(Uniformity::Derivative))
    }

    /// Whether the function takes a texture, texel buffer or input attachment.
    pub const fn is_texture(self) -> bool {
        self.flags().contains(BuiltinFlags::TEXTURE)
    }

    /// Whether the function's first argument points to an atomic.
    pub const fn is_atomic(self) -> bool {
        self.flags().contains(BuiltinFlags::ATOMIC)
    }

    /// The shader stages that may call the function.
    pub const fn stages(self) -> Stages {
        self.traits().stages
    }

    /// Why calls must be in uniform control flow, if they must.
    pub const fn uniformity(self) -> Option<Uniformity> {
        self.traits().uniformity
    }

    /// The WGSL extension that provides the function, if it is not in the core language.
    pub const fn extension(self) -> Option<BuiltinExtension> {
        self.traits().extension
    }
}

impl std::fmt::Display for Builtin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

bitflags! {
    /// Properties of a [`Builtin`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct BuiltinFlags: u8 {
        /// Can be evaluated at compile time.
        const CONST = 1;
        /// WGSL's `@must_use`.
        const MUST_USE = 1 << 1;
        /// Writes memory or synchronizes invocations.
        const SIDE_EFFECTS = 1 << 2;
        /// May read memory that the shader can write.
        const READS_MEMORY = 1 << 3;
        /// Takes a texture, texel buffer or input attachment.
        const TEXTURE = 1 << 4;
        /// Operates on an atomic.
        const ATOMIC = 1 << 5;
    }
}

bitflags! {
    /// A set of shader stages.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Stages: u8 {
        /// Vertex shaders.
        const VERTEX = 1;
        /// Fragment shaders.
        const FRAGMENT = 1 << 1;
        /// Compute shaders.
        const COMPUTE = 1 << 2;
    }
}

impl Stages {
    /// The set of one stage.
    pub const fn of(stage: crate::Stage) -> Self {
        match stage {
            crate::Stage::Vertex => Self::VERTEX,
            crate::Stage::Fragment => Self::FRAGMENT,
            crate::Stage::Compute => Self::COMPUTE,
        }
    }
}

/// The way in which a built-in function involves other invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Uniformity {
    /// It waits for the whole workgroup.
    Barrier,
    /// It compares neighbouring fragments.
    Derivative,
    /// It exchanges values in a subgroup or quad.
    Subgroup,
    /// It works on a matrix that is spread over a subgroup.
    SubgroupMatrix,
}

/// A WGSL extension or language feature that adds built-in functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltinExtension {
    /// `enable atomic_vec2u_min_max`
    AtomicVec2uMinMax,
    /// `requires buffer_view`
    BufferView,
    /// `enable chromium_internal_input_attachments`
    InputAttachments,
    /// `requires packed_4x8_integer_dot_product`
    Packed4x8IntegerDotProduct,
    /// `requires readonly_and_readwrite_storage_textures`
    ReadonlyAndReadwriteStorageTextures,
    /// `enable chromium_experimental_subgroup_matrix`
    SubgroupMatrix,
    /// `enable subgroups`
    Subgroups,
}

#[derive(Clone, Copy)]
struct Traits {
    flags: BuiltinFlags,
    stages: Stages,
    uniformity: Option<Uniformity>,
    extension: Option<BuiltinExtension>,
}

impl Traits {
    const fn with(self, flags: BuiltinFlags) -> Traits {
        Traits { flags: self.flags.union(flags), ..self }
    }

    const fn only_in(self, stages: Stages) -> Traits {
        Traits { stages, ..self }
    }

    const fn uniform(self, uniformity: Uniformity) -> Traits {
        Traits { uniformity: Some(uniformity), ..self }
    }

    const fn from(self, extension: BuiltinExtension) -> Traits {
        Traits { extension: Some(extension), ..self }
    }
}

use {BuiltinExtension as Ext, BuiltinFlags as Flag};

const NOT_VERTEX: Stages = Stages::FRAGMENT.union(Stages::COMPUTE);

const BASE: Traits =
    Traits { flags: Flag::empty(), stages: Stages::all(), uniformity: None, extension: None };
const QUERY: Traits = BASE.with(Flag::MUST_USE);
const PURE: Traits = QUERY.with(Flag::CONST);
const PACKED: Traits = PURE.from(Ext::Packed4x8IntegerDotProduct);
const BUFFER_VIEW: Traits = QUERY.from(Ext::BufferView);
const DERIVATIVE: Traits = QUERY.only_in(Stages::FRAGMENT).uniform(Uniformity::Derivative);
const TEXTURE: Traits = QUERY.with(Flag::TEXTURE);
const IMPLICIT_LEVEL: Traits = DERIVATIVE.with(Flag::TEXTURE);
const TEXEL_READ: Traits = TEXTURE.with(Flag::READS_MEMORY);
const TEXEL_WRITE: Traits = BASE.with(Flag::TEXTURE).with(Flag::SIDE_EFFECTS);
const ATTACHMENT: Traits = TEXTURE.only_in(Stages::FRAGMENT).from(Ext::InputAttachments);
const ATOMIC_READ: Traits = BASE.with(Flag::ATOMIC).with(Flag::READS_MEMORY).only_in(NOT_VERTEX);
const ATOMIC: Traits = ATOMIC_READ.with(Flag::SIDE_EFFECTS);
const ATOMIC_VEC2U: Traits = ATOMIC.from(Ext::AtomicVec2uMinMax);
const BARRIER: Traits =
    BASE.with(Flag::SIDE_EFFECTS).only_in(Stages::COMPUTE).uniform(Uniformity::Barrier);
const TEXTURE_BARRIER: Traits = BARRIER.from(Ext::ReadonlyAndReadwriteStorageTextures);
const UNIFORM_LOAD: Traits = BARRIER.with(Flag::MUST_USE).with(Flag::READS_MEMORY);
const SUBGROUP: Traits =
    QUERY.only_in(NOT_VERTEX).uniform(Uniformity::Subgroup).from(Ext::Subgroups);
const MATRIX_BASE: Traits =
    BASE.only_in(Stages::COMPUTE).uniform(Uniformity::SubgroupMatrix).from(Ext::SubgroupMatrix);
const MATRIX: Traits = MATRIX_BASE.with(Flag::MUST_USE);
const MATRIX_READ: Traits = MATRIX.with(Flag::READS_MEMORY);
const MATRIX_WRITE: Traits = MATRIX_BASE.with(Flag::SIDE_EFFECTS);
