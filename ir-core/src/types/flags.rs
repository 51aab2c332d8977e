//! Facts about a type that are computed once, when it is made.

use super::{FIXED, Length, Scalar, Type};

bitflags::bitflags! {
    /// What a type is, or holds at any depth. A pointer holds nothing.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TypeFlags: u32 {
        /// A `bool`.
        const BOOL = 1 << 0;
        /// An abstract number.
        const ABSTRACT = 1 << 1;
        /// An 8-bit integer.
        const BITS_8 = 1 << 2;
        /// A 16-bit integer or float.
        const BITS_16 = 1 << 3;
        /// A 64-bit integer or float.
        const BITS_64 = 1 << 4;
        /// A matrix.
        const MATRIX = 1 << 5;
        /// An array.
        const ARRAY = 1 << 6;
        /// A struct.
        const STRUCT = 1 << 7;
        /// An atomic.
        const ATOMIC = 1 << 8;
        /// An array or a buffer of [`Length::Runtime`].
        const RUNTIME_SIZED = 1 << 9;
        /// An array or a buffer of [`Length::Deferred`].
        const DEFERRED_SIZED = 1 << 10;
        /// A texture, an image, a sampler or a binding array.
        const HANDLE = 1 << 11;
        /// A pointer that is not a device address.
        const POINTER = 1 << 12;
        /// A device address.
        const ADDRESS = 1 << 13;
        /// An untyped buffer.
        const BUFFER = 1 << 14;
        /// A subgroup matrix.
        const SUBGROUP_MATRIX = 1 << 15;
        /// Bytes that belong to no scalar.
        const PADDING = 1 << 16;
        /// An array or a struct with an explicit layout.
        const EXPLICIT_LAYOUT = 1 << 17;
        /// `void`.
        const VOID = 1 << 18;
        /// An offset or a stride that is less aligned than WGSL's rules would make it.
        const TIGHT_LAYOUT = 1 << 19;
    }
}

impl TypeFlags {
    const NO_VALUE: Self = Self::HANDLE.union(Self::POINTER).union(Self::VOID);

    /// Whether values of the type can be made, loaded, stored and returned.
    pub const fn is_constructible(self) -> bool {
        let in_memory_only = Self::ATOMIC.union(Self::BUFFER);
        let sized_later = Self::RUNTIME_SIZED.union(Self::DEFERRED_SIZED);
        !self.intersects(Self::NO_VALUE.union(in_memory_only).union(sized_later))
    }

    /// Whether the type can be in a buffer that the host reads or writes.
    pub const fn is_host_shareable(self) -> bool {
        let shader_only = Self::BOOL.union(Self::ABSTRACT).union(Self::SUBGROUP_MATRIX);
        !self.intersects(Self::NO_VALUE.union(shader_only))
    }

    pub(super) const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    #[inline]
    pub(super) fn of_fixed(ty: Type) -> Self {
        static FLAGS: [TypeFlags; FIXED] = {
            let (mut table, mut index) = ([TypeFlags::empty(); FIXED], 0);
            while index < FIXED {
                table[index] = TypeFlags::work_out(Type(index as u32));
                index += 1;
            }
            table
        };
        FLAGS[ty.0 as usize]
    }

    const fn work_out(ty: Type) -> Self {
        let Some(scalar) = ty.scalar() else { return Self::VOID };
        let of_scalar = Self::of_scalar(scalar);
        match (ty.is_matrix(), ty.width()) {
            (false, _) => of_scalar,
            (true, 3) => of_scalar.union(Self::MATRIX).union(Self::PADDING),
            (true, _) => of_scalar.union(Self::MATRIX),
        }
    }

    const fn of_scalar(scalar: Scalar) -> Self {
        match (scalar, scalar.bytes()) {
            (Scalar::Bool, _) => Self::BOOL,
            (Scalar::AbstractInt | Scalar::AbstractFloat, _) => Self::ABSTRACT,
            (_, 1) => Self::BITS_8,
            (_, 2) => Self::BITS_16,
            (_, 8) => Self::BITS_64,
            _ => Self::empty(),
        }
    }

    pub(super) const fn of_length(length: Length) -> Self {
        match length {
            Length::Fixed(_) => Self::empty(),
            Length::Runtime => Self::RUNTIME_SIZED,
            Length::Deferred(_) => Self::DEFERRED_SIZED,
        }
    }
}
