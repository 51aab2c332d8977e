//! Placing the members of a struct, one at a time.

use crate::rules::round_up;
use crate::{Layout, LayoutError, Rules};

/// What a member asks for in place of its type's defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Placement {
    /// The member's alignment, as WGSL's `@align` gives it.
    pub align: Option<u32>,
    /// The bytes that the member takes up, as WGSL's `@size` gives them.
    pub size: Option<u32>,
    /// The member's offset, used as it is.
    pub offset: Option<u32>,
}

/// Where a member lies in its struct, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct MemberLayout {
    /// The distance from the start of the struct.
    pub offset: u32,
    /// The room that the member takes up.
    pub size: u32,
    /// The member's alignment.
    pub align: u32,
}

/// Places the members of a struct one after another. [`Rules::structure`]
/// makes one.
#[derive(Clone, Copy, Debug)]
pub struct StructLayouter {
    end: u32,
    align: u32,
    pads_end: bool,
}

impl StructLayouter {
    pub(crate) const fn new(rules: Rules) -> Self {
        Self { end: 0, align: rules.aggregate_align(1), pads_end: !matches!(rules, Rules::Scalar) }
    }

    /// Places the next member, whose type has the layout `ty`.
    pub fn add(&mut self, ty: Layout, placement: Placement) -> Result<MemberLayout, LayoutError> {
        let align = placement.align.unwrap_or(ty.align);
        let natural_offset = round_up(self.end, align)?;
        let size = placement.size.unwrap_or(ty.size);
        if size < ty.size {
            return Err(LayoutError::SizeTooSmall { size, needed: ty.size });
        }
        let offset = placement.offset.unwrap_or(natural_offset);
        if offset < self.end {
            return Err(LayoutError::OffsetOutOfOrder { offset, earliest: self.end });
        }
        self.end = offset.checked_add(size).ok_or(LayoutError::Overflow)?;
        self.align = self.align.max(align);
        Ok(MemberLayout { offset, size, align })
    }

    /// The layout of the whole struct, with any trailing padding.
    pub fn finish(self) -> Result<Layout, LayoutError> {
        let padded = round_up(self.end, self.align)?;
        Ok(Layout { size: if self.pads_end { padded } else { self.end }, align: self.align })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORD: Layout = Rules::Wgsl.scalar(4);
    const NONE: Placement = Placement { align: None, size: None, offset: None };

    fn second_member(placement: Placement) -> Result<MemberLayout, LayoutError> {
        let mut layouter = Rules::Wgsl.structure();
        layouter.add(WORD, NONE)?;
        layouter.add(WORD, placement)
    }

    #[test]
    fn a_scalar_fills_the_gap_after_a_vec3() {
        let mut layouter = Rules::Wgsl.structure();
        layouter.add(Rules::Wgsl.vector(4, 3), NONE).unwrap();
        assert_eq!(layouter.add(WORD, NONE).unwrap().offset, 12);
        assert_eq!(layouter.finish(), Ok(Layout { size: 16, align: 16 }));
    }

    #[test]
    fn placements_replace_the_defaults() {
        assert_eq!(
            second_member(Placement { align: Some(32), size: Some(12), offset: None }),
            Ok(MemberLayout { offset: 32, size: 12, align: 32 })
        );
        assert_eq!(second_member(Placement { offset: Some(20), ..NONE }).unwrap().offset, 20);
    }

    #[test]
    fn bad_placements_are_refused() {
        use LayoutError::*;
        for (placement, error) in [
            (Placement { align: Some(0), ..NONE }, BadAlignment(0)),
            (Placement { align: Some(12), ..NONE }, BadAlignment(12)),
            (Placement { size: Some(2), ..NONE }, SizeTooSmall { size: 2, needed: 4 }),
            (Placement { offset: Some(2), ..NONE }, OffsetOutOfOrder { offset: 2, earliest: 4 }),
            (Placement { size: Some(u32::MAX), ..NONE }, Overflow),
        ] {
            assert_eq!(second_member(placement), Err(error));
        }
    }
}
