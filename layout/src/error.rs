//! What can go wrong in laying out a type.

/// Why a type has no layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LayoutError {
    /// A requested alignment is zero or has more than one bit set.
    #[error("alignment {0} is not a positive power of two")]
    BadAlignment(u32),
    /// A requested member size has no room for the member's type.
    #[error("size {size} is less than the {needed} bytes that the type needs")]
    SizeTooSmall {
        /// The size asked for.
        size: u32,
        /// The size of the type.
        needed: u32,
    },
    /// A requested array stride has no room for an element.
    #[error("stride {stride} is less than the {needed} bytes that an element needs")]
    StrideTooSmall {
        /// The stride asked for.
        stride: u32,
        /// The size of an element.
        needed: u32,
    },
    /// A requested offset lies before the end of the member before it.
    #[error("offset {offset} is before the end of the previous member, at {earliest}")]
    OffsetOutOfOrder {
        /// The offset asked for.
        offset: u32,
        /// The first free byte.
        earliest: u32,
    },
    /// The type, a pointer or a texture for example, has no representation in memory.
    #[error("the type cannot be stored in memory")]
    NotStorable,
    /// Arrays nest deeper than [`MAX_ARRAY_DEPTH`](crate::limits::MAX_ARRAY_DEPTH).
    #[error("arrays nest more than {} deep", crate::limits::MAX_ARRAY_DEPTH)]
    TooDeep,
    /// A size or an offset does not fit in 32 bits.
    #[error("the type is larger than {} bytes", u32::MAX)]
    Overflow,
}
