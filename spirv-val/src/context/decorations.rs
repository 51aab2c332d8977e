//! The decorations on each id and member.

use sinopia_spirv_grammar::Decoration;

use super::{Context, Id};

/// The `member` of a decoration on the id itself. It sorts before every member.
pub(crate) const WHOLE: Option<u32> = None;

/// One decoration on one target.
#[derive(Clone, Copy)]
pub(crate) struct Applied<'a> {
    pub target: Id,
    pub member: Option<u32>,
    pub kind: Decoration,
    pub parameters: &'a [u32],
}

const RARE: u64 = 1 << 62;
const ON_MEMBER: u64 = 1 << 63;

impl Applied<'_> {
    /// The id or member that it is on.
    #[inline]
    pub fn place(&self) -> (Id, Option<u32>) {
        (self.target, self.member)
    }

    /// The first parameter.
    #[inline]
    pub fn value(&self) -> u32 {
        self.parameters.first().copied().unwrap_or(0)
    }
}

#[inline]
fn filter_bit(kind: Decoration) -> u64 {
    1 << kind.0.min(RARE.ilog2())
}

impl<'a> Context<'a> {
    /// Makes the queries below work, once all decorations are listed.
    pub fn index_decorations(&mut self) {
        self.decorations.sort_by_key(Applied::place);
        for (index, applied) in self.decorations.iter().enumerate().rev() {
            if !self.ids.is_in_bound(applied.target) {
                continue;
            }
            let def = self.ids.get_mut(applied.target);
            def.first_decoration = index as u32;
            def.decorations |=
                if applied.member == WHOLE { filter_bit(applied.kind) } else { ON_MEMBER };
        }
    }

    #[inline]
    fn decorations_onward(&self, id: Id) -> &[Applied<'a>] {
        let def = self.ids.get(id);
        if def.decorations == 0 { &[] } else { &self.decorations[def.first_decoration as usize..] }
    }

    /// The decorations on `id`, then those on its members in order.
    #[inline]
    pub fn decorations_of(&self, id: Id) -> impl Iterator<Item = &Applied<'a>> + Clone {
        self.decorations_onward(id).iter().take_while(move |applied| applied.target == id)
    }

    #[inline]
    pub fn decoration(&self, id: Id, kind: Decoration) -> Option<&Applied<'a>> {
        if self.ids.get(id).decorations & filter_bit(kind) == 0 {
            return None;
        }
        self.decorations_of(id)
            .take_while(|applied| applied.member == WHOLE)
            .find(|applied| applied.kind == kind)
    }

    #[inline]
    pub fn is_decorated(&self, id: Id, kind: Decoration) -> bool {
        let bit = filter_bit(kind);
        if bit == RARE {
            self.decoration(id, kind).is_some()
        } else {
            self.ids.get(id).decorations & bit != 0
        }
    }

    /// The first parameter of a decoration, if `id` has it.
    #[inline]
    pub fn decoration_value(&self, id: Id, kind: Decoration) -> Option<u32> {
        self.decoration(id, kind).map(Applied::value)
    }

    pub fn member_decorations(
        &self,
        structure: Id,
        member: u32,
    ) -> impl Iterator<Item = &Applied<'a>> + Clone {
        let key = (structure, Some(member));
        let all = if self.ids.get(structure).decorations & ON_MEMBER == 0 {
            &[]
        } else {
            self.decorations_onward(structure)
        };
        // Most structures are small.
        let is_before = |applied: &Applied| applied.place() < key;
        let near = all.len().min(24);
        let start = all[..near]
            .iter()
            .position(|applied| !is_before(applied))
            .unwrap_or_else(|| all.partition_point(is_before));
        all[start..].iter().take_while(move |applied| applied.place() == key)
    }

    /// The first parameter of a decoration, if the member has it.
    pub fn member_decoration(&self, structure: Id, member: u32, kind: Decoration) -> Option<u32> {
        self.member_decorations(structure, member)
            .find(|applied| applied.kind == kind)
            .map(Applied::value)
    }

    /// Whether `id` is decorated with `Block` or `BufferBlock`.
    #[inline]
    pub fn is_block(&self, id: Id) -> bool {
        self.is_decorated(id, Decoration::Block) || self.is_decorated(id, Decoration::BufferBlock)
    }
}
