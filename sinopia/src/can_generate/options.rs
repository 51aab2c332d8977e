//! The checks that need only the options.

use rustc_hash::{FxHashMap, FxHashSet};

use super::refusal::{DepthRangeFault, MAX_DEPTH_RANGE_OFFSET, Refusal};
use crate::ir::Span;
use crate::raise::{Bindings, DepthRangeOffsets};

pub(super) fn check_rename(name: &str, entry_points: usize) -> Result<(), Refusal> {
    match entry_points {
        _ if name.contains('\0') => Err(Refusal::NulInEntryPointName),
        count @ 2.. => Err(Refusal::AmbiguousRename { count }),
        _ => Ok(()),
    }
}

/// Checks the depth range beside `taken` bytes of the shader's own push constants, at `span`.
pub(super) fn check_depth_range(
    DepthRangeOffsets { min, max }: DepthRangeOffsets,
    taken: u32,
    span: Span,
) -> Result<(), Refusal> {
    let size = taken.checked_next_multiple_of(4).unwrap_or(u32::MAX);
    for offset in [min, max] {
        let fault = match offset {
            _ if offset > MAX_DEPTH_RANGE_OFFSET => DepthRangeFault::TooLarge,
            _ if !offset.is_multiple_of(4) => DepthRangeFault::Unaligned,
            _ if min == max => DepthRangeFault::Shared,
            _ if offset < size => DepthRangeFault::InsidePushConstants { size },
            _ => continue,
        };
        return Err(Refusal::DepthRangeOffset { offset, fault, span });
    }
    Ok(())
}

#[inline]
pub(super) fn check_bindings(bindings: &Bindings) -> Result<(), Refusal> {
    if bindings.remap.is_empty() && bindings.external_textures.is_empty() {
        return Ok(());
    }
    let moved = bindings.remap.iter().map(|remap| remap.from);
    let expanded = bindings.external_textures.iter().map(|external| external.texture);
    if let Some(from) = first_repeat(moved).or_else(|| first_repeat(expanded)) {
        return Err(Refusal::BindingMappedTwice { from });
    }
    let moves = bindings.remap.iter().map(|remap| (remap.from, remap.to));
    let parts = bindings.external_textures.iter().flat_map(|external| {
        [external.plane1, external.parameters].map(|to| (external.texture, to))
    });
    let mut occupants = FxHashMap::<_, Vec<_>>::default();
    for (second, slot) in moves.chain(parts) {
        let earlier = occupants.entry(slot).or_default();
        if let Some(&first) = earlier.iter().find(|&&first| !bindings.may_share(first, second)) {
            return Err(Refusal::SlotMappedTwice { first, second, slot });
        }
        earlier.push(second);
    }
    Ok(())
}

fn first_repeat<T: Copy + Eq + std::hash::Hash>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let mut seen = FxHashSet::default();
    items.find(|&item| !seen.insert(item))
}
