//! The order of the instructions in each block.

use std::iter::successors;
use std::marker::PhantomData;

use la_arena::Idx;

use super::{Block, BlockData, Body, Inst, InstData, LocalIndex, id_at};

/// An optional id in four bytes.
pub(super) struct Slot<T>(u32, PhantomData<fn() -> T>);

impl<T> Slot<T> {
    #[inline]
    pub(super) fn get(self) -> Option<Idx<T>> {
        (self.0 != u32::MAX).then(|| id_at(self.0 as usize))
    }
}

impl<T> From<Option<Idx<T>>> for Slot<T> {
    #[inline]
    fn from(id: Option<Idx<T>>) -> Self {
        Self(id.map_or(u32::MAX, |id| id.index() as u32), PhantomData)
    }
}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        None.into()
    }
}

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

impl<T> std::fmt::Debug for Slot<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.get().fmt(f)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Link {
    previous: Slot<InstData>,
    next: Slot<InstData>,
    block: Slot<BlockData>,
}

/// A place to put instructions. Several that are put at one position end up in the order given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// After everything in a block.
    End(Block),
    /// Just before an instruction.
    Before(Inst),
}

impl Body {
    /// The instructions of a block, without those of the blocks inside it.
    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> {
        successors(self.first(block), |&inst| self.next(inst))
    }

    /// The first instruction of a block.
    #[inline]
    pub fn first(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first.get()
    }

    /// The last instruction of a block, which is its terminator once the block is complete.
    #[inline]
    pub fn last(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last.get()
    }

    /// Whether a block ends in a terminator.
    #[inline]
    pub fn is_terminated(&self, block: Block) -> bool {
        self.last(block).is_some_and(|last| self.op(last).is_terminator())
    }

    /// The instruction after `inst` in its block.
    #[inline]
    pub fn next(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].link.next.get()
    }

    /// The instruction before `inst` in its block.
    #[inline]
    pub fn previous(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].link.previous.get()
    }

    /// The block that holds an instruction. Parameters, results and removed instructions have none.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Option<Block> {
        self.insts[inst].link.block.get()
    }

    /// The position before everything that a block now holds.
    #[inline]
    pub fn start_of(&self, block: Block) -> Position {
        self.first(block).map_or(Position::End(block), Position::Before)
    }

    /// The position just after an instruction.
    ///
    /// # Panics
    /// If the instruction is in no block.
    pub fn after(&self, inst: Inst) -> Position {
        self.next(inst)
            .map_or_else(|| Position::End(self.block_at(Position::Before(inst))), Position::Before)
    }

    /// The block that a position is in.
    ///
    /// # Panics
    /// If the position is before an instruction that is in no block.
    #[inline]
    pub fn block_at(&self, position: Position) -> Block {
        match position {
            Position::End(block) => block,
            Position::Before(inst) => self.block_of(inst).expect("the instruction is in a block"),
        }
    }

    /// Moves an instruction, with any blocks that it owns.
    pub fn move_to(&mut self, inst: Inst, position: Position) {
        self.unlink(inst);
        self.link(inst, position);
    }

    #[inline]
    fn link(&mut self, inst: Inst, position: Position) {
        self.insts[inst].link = self.make_room(inst, position);
    }

    /// Points the neighbours of a position at `inst`, and gives the link that it needs itself.
    #[inline(always)]
    pub(super) fn make_room(&mut self, inst: Inst, position: Position) -> Link {
        let block = self.block_at(position);
        let (next, before) = match position {
            Position::End(_) => (None, &mut self.blocks[block].last),
            Position::Before(next) => (Some(next), &mut self.insts[next].link.previous),
        };
        let previous = std::mem::replace(before, Some(inst).into());
        self.set_next(block, previous.get(), Some(inst));
        Link { previous, next: next.into(), block: Some(block).into() }
    }

    #[inline(always)]
    pub(super) fn unlink(&mut self, inst: Inst) {
        let link = std::mem::take(&mut self.insts[inst].link);
        if let Some(block) = link.block.get() {
            self.set_next(block, link.previous.get(), link.next.get());
            self.set_previous(block, link.next.get(), link.previous.get());
        }
    }

    /// Here and below, `None` is the edge of the block.
    #[inline]
    fn set_next(&mut self, block: Block, of: Option<Inst>, next: Option<Inst>) {
        match of {
            Some(inst) => self.insts[inst].link.next = next.into(),
            None => self.blocks[block].first = next.into(),
        }
    }

    #[inline]
    fn set_previous(&mut self, block: Block, of: Option<Inst>, previous: Option<Inst>) {
        match of {
            Some(inst) => self.insts[inst].link.previous = previous.into(),
            None => self.blocks[block].last = previous.into(),
        }
    }
}
