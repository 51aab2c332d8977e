//! The reasons for refusing a valid module.

use crate::ir::{BindingPoint, Name, Span};
use crate::limits::MAX_GLOBAL_USES;
use crate::{ShaderFeatures, Target};

/// The highest offset in the push constants that the depth range may have.
pub(super) const MAX_DEPTH_RANGE_OFFSET: u32 = 0x1000;

/// Why a valid module cannot be compiled with some options.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// No entry point has the name asked for.
    #[error(transparent)]
    UnknownEntryPoint(#[from] crate::raise::UnknownEntryPoint),
    /// The new name of the entry point holds a NUL, which ends a string in SPIR-V.
    #[error("the new name of the entry point holds a NUL character")]
    NulInEntryPointName,
    /// An entry point is to be renamed, but several are left.
    #[error("cannot rename one of {count} entry points; choose which one to keep")]
    AmbiguousRename {
        /// How many are left.
        count: usize,
    },
    /// A variable is in the `pixel_local` address space.
    #[error(
        "`{name}` is in the `pixel_local` address space, which SPIR-V for Vulkan does not have"
    )]
    PixelLocal {
        /// The variable.
        name: Name,
        /// Where it was declared.
        span: Span,
    },
    /// An entry point uses more than one `var<immediate>`.
    #[error(
        "`{entry_point}` uses both `{first}` and `{second}`, but can have only one block of push constants"
    )]
    SeveralPushConstants {
        /// The entry point.
        entry_point: Name,
        /// One variable.
        first: Name,
        /// The other.
        second: Name,
        /// Where the second was declared.
        span: Span,
    },
    /// An offset of the depth range cannot be used.
    #[error("the depth range cannot be at offset {offset}: {fault}")]
    DepthRangeOffset {
        /// The offset.
        offset: u32,
        /// What is wrong with it.
        fault: DepthRangeFault,
        /// Where the push constants that are in the way were declared.
        span: Span,
    },
    /// The binding options give one binding of the module two places.
    #[error("{from} is mapped twice")]
    BindingMappedTwice {
        /// The binding in the module.
        from: BindingPoint,
    },
    /// The binding options put two things in one slot.
    #[error("{slot} is given twice: for {first}, and for {second}")]
    SlotMappedTwice {
        /// One binding in the module.
        first: BindingPoint,
        /// The other.
        second: BindingPoint,
        /// The slot in the output.
        slot: BindingPoint,
    },
    /// The module uses something that [`Options::unsupported`](crate::Options::unsupported) lists.
    #[error("this needs the feature {}, which the device lacks", feature.iter_names().map(|(name, _)| name).collect::<Vec<_>>().join(", "))]
    UnsupportedFeature {
        /// The feature.
        feature: ShaderFeatures,
        /// A place that uses it.
        span: Span,
    },
    /// A buffer's offsets or strides are not ones that the device allows.
    #[error("`{name}` {}", if *needs_scalar_layout { "needs the scalar block layout feature" } else { "has an offset or a stride that is not aligned to its scalars" })]
    BufferLayout {
        /// The variable, or the type behind a device address.
        name: Name,
        /// Whether [`Features::SCALAR_BLOCK_LAYOUT`](crate::Features::SCALAR_BLOCK_LAYOUT) would
        /// allow it.
        needs_scalar_layout: bool,
        /// Where it was declared.
        span: Span,
    },
    /// The chosen entry points pass [`MAX_GLOBAL_USES`].
    #[error(
        "the entry points use more than {MAX_GLOBAL_USES} variables between them; compile fewer at a time"
    )]
    TooManyGlobalUses {
        /// The entry point that passes the limit.
        span: Span,
    },
    /// Before Vulkan 1.3, a specialized workgroup size applies to every entry point of a module.
    #[error("`{name}` has a specialized workgroup size, so for {} it must be the only compute entry point", target.name())]
    SharedWorkgroupSize {
        /// The entry point.
        name: Name,
        /// The target.
        target: Target,
        /// Where it was declared.
        span: Span,
    },
}

/// What is wrong with an offset of the depth range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DepthRangeFault {
    /// It is above 0x1000.
    #[error("it is above {MAX_DEPTH_RANGE_OFFSET}")]
    TooLarge,
    /// It is not a multiple of 4.
    #[error("it is not a multiple of 4")]
    Unaligned,
    /// Both ends of the range have it.
    #[error("the least and the greatest depth need different offsets")]
    Shared,
    /// It lies in the shader's own push constants.
    #[error("the shader's own push constants take the first {size} bytes")]
    InsidePushConstants {
        /// Their size, rounded up to 4.
        size: u32,
    },
}

impl Refusal {
    /// The place in the source that the refusal is about, if it has one.
    pub fn span(&self) -> Option<Span> {
        match *self {
            Self::PixelLocal { span, .. }
            | Self::SeveralPushConstants { span, .. }
            | Self::DepthRangeOffset { span, .. }
            | Self::UnsupportedFeature { span, .. }
            | Self::BufferLayout { span, .. }
            | Self::TooManyGlobalUses { span }
            | Self::SharedWorkgroupSize { span, .. } => span.known(),
            _ => None,
        }
    }
}
