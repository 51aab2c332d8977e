//! The rule sets, and the layouts that they give to all but structs.

use crate::{LayoutError, StructLayouter};

/// A set of layout rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rules {
    /// WGSL's rules, which are the same in every address space.
    #[default]
    Wgsl,
    /// GLSL's rules for uniform blocks: arrays, matrices and structs align to 16 bytes.
    Std140,
    /// GLSL's rules for storage blocks.
    Std430,
    /// The rules of `GL_EXT_scalar_block_layout`: everything aligns as its scalars do. Unlike in C,
    /// a struct or an array ends with its last scalar, and what follows may lie right after it.
    Scalar,
}

/// The size and alignment of a type, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Layout {
    /// The bytes that a value covers, with any padding inside it.
    pub size: u32,
    /// The power of two that a value's offset is a multiple of.
    pub align: u32,
}

/// The layout of an array, or of a matrix as an array of its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayLayout {
    /// The layout of the whole.
    pub layout: Layout,
    /// The bytes from the start of one element to the start of the next.
    pub stride: u32,
}

impl Rules {
    /// Every set of rules.
    pub const ALL: [Self; 4] = [Self::Wgsl, Self::Std140, Self::Std430, Self::Scalar];

    /// The name of the rules, in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Wgsl => "wgsl",
            Self::Std140 => "std140",
            Self::Std430 => "std430",
            Self::Scalar => "scalar",
        }
    }

    /// The rules whose [`name`](Self::name) is given.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|rules| rules.name() == name)
    }

    /// The layout of a scalar, or of an atomic, of `bytes` bytes.
    #[inline]
    pub const fn scalar(self, bytes: u8) -> Layout {
        self.vector(bytes, 1)
    }

    /// The layout of a vector of `width` scalars of `bytes` bytes each.
    #[inline]
    pub const fn vector(self, bytes: u8, width: u8) -> Layout {
        let size = bytes as u32 * width as u32;
        let aligned = if matches!(self, Self::Scalar) { bytes as u32 } else { size };
        Layout { size, align: aligned.next_power_of_two() }
    }

    /// The layout of a column-major matrix. For a row-major one, swap `columns` and `rows`.
    #[inline]
    pub const fn matrix(self, bytes: u8, columns: u8, rows: u8) -> ArrayLayout {
        let column = self.vector(bytes, rows);
        let align = self.aggregate_align(column.align);
        let stride = column.size.next_multiple_of(align);
        ArrayLayout { layout: Layout { size: stride * columns as u32, align }, stride }
    }

    /// The layout of an array. A runtime-sized one, whose `count` is `None`, counts one element.
    pub fn array(self, element: Layout, count: Option<u32>) -> Result<ArrayLayout, LayoutError> {
        let stride = round_up(element.size, self.aggregate_align(element.align))?;
        self.strided_array(element, count, stride)
    }

    /// The layout of an array whose stride is given.
    pub fn strided_array(
        self,
        element: Layout,
        count: Option<u32>,
        stride: u32,
    ) -> Result<ArrayLayout, LayoutError> {
        if stride < element.size {
            return Err(LayoutError::StrideTooSmall { stride, needed: element.size });
        }
        let size = stride.checked_mul(count.unwrap_or(1)).ok_or(LayoutError::Overflow)?;
        let last_padding = if self == Self::Scalar { stride - element.size } else { 0 };
        let (size, align) =
            (size.saturating_sub(last_padding), self.aggregate_align(element.align));
        Ok(ArrayLayout { layout: Layout { size, align }, stride })
    }

    /// Starts the layout of a struct.
    pub const fn structure(self) -> StructLayouter {
        StructLayouter::new(self)
    }

    /// The alignment of an array or a struct whose contents align to `align`.
    #[inline]
    pub const fn aggregate_align(self, align: u32) -> u32 {
        if matches!(self, Self::Std140) && align < 16 { 16 } else { align }
    }
}

pub(crate) fn round_up(bytes: u32, align: u32) -> Result<u32, LayoutError> {
    if !align.is_power_of_two() {
        return Err(LayoutError::BadAlignment(align));
    }
    bytes.checked_next_multiple_of(align).ok_or(LayoutError::Overflow)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size_and_align(layout: Layout) -> (u32, u32) {
        (layout.size, layout.align)
    }

    #[test]
    fn vectors_and_matrices_follow_the_table_in_wgsl() {
        let rules = Rules::Wgsl;
        assert_eq!(size_and_align(rules.scalar(2)), (2, 2));
        assert_eq!(size_and_align(rules.vector(2, 3)), (6, 8));
        assert_eq!(size_and_align(rules.vector(4, 3)), (12, 16));
        assert_eq!(size_and_align(rules.matrix(4, 3, 2).layout), (24, 8));
        assert_eq!(size_and_align(rules.matrix(4, 2, 3).layout), (32, 16));
        assert_eq!(size_and_align(rules.matrix(2, 4, 3).layout), (32, 8));
    }

    #[test]
    fn strides_differ_between_rules() {
        let strides = |stride: fn(Rules) -> u32| Rules::ALL.map(stride);
        assert_eq!(strides(|r| r.array(r.scalar(4), Some(3)).unwrap().stride), [4, 16, 4, 4]);
        assert_eq!(strides(|r| r.array(r.vector(4, 3), None).unwrap().stride), [16, 16, 16, 12]);
        assert_eq!(strides(|r| r.matrix(4, 2, 2).stride), [8, 16, 8, 8]);
    }

    #[test]
    fn a_runtime_sized_array_counts_one_element() {
        assert_eq!(Rules::Wgsl.array(Rules::Wgsl.vector(4, 3), None).unwrap().layout.size, 16);
    }

    #[test]
    fn bad_arrays_are_refused() {
        let word = Rules::Wgsl.scalar(4);
        assert_eq!(Rules::Wgsl.array(word, Some(1 << 30)), Err(LayoutError::Overflow));
        assert_eq!(
            Rules::Wgsl.strided_array(word, Some(2), 2),
            Err(LayoutError::StrideTooSmall { stride: 2, needed: 4 })
        );
    }
}
