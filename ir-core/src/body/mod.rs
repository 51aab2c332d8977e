//! The code of one function.
//!
//! Instructions are small values in one arena, and their operands lie in one pool. Their order is a
//! linked list, so that a pass can insert and remove in constant time, and can also scan the arena
//! without following it.

mod alias;
mod edit;
mod index;
mod order;
mod walk;

use std::ops::Range;

use la_arena::{Arena, Idx, IdxRange};
use rustc_hash::FxHashMap;

use self::index::ClassIndex;
pub use self::index::Scan;
pub use self::order::Position;
use self::order::{Link, Slot};
pub use self::walk::{Step, Walk};
use crate::op_set::OpBit;
use crate::{Name, Op, OpSet, Span, Type, Value};

/// An instruction of a function, and the value that it yields.
pub type Inst = Idx<InstData>;
/// A list of instructions that ends in a terminator.
pub type Block = Idx<BlockData>;
/// The blocks and results of an `if`, `loop` or `switch`.
pub type Control = Idx<ControlData>;

/// A function-local id as a number, for side tables.
pub trait LocalIndex {
    /// The position of the item in its arena.
    fn index(self) -> usize;
}

impl<T> LocalIndex for Idx<T> {
    #[inline]
    fn index(self) -> usize {
        self.into_raw().into_u32() as usize
    }
}

/// A run of the operand pool.
#[derive(Clone, Copy, Debug, Default)]
struct List {
    start: u32,
    len: u32,
}

impl List {
    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// What a body stores for an [`Inst`]. Read it through [`Body`].
#[derive(Clone, Copy, Debug)]
pub struct InstData {
    op: Op,
    ty: Type,
    operands: List,
    link: Link,
    span: Span,
    bit: OpBit,
}

/// What a body stores for a [`Block`]. Read it through [`Body`].
#[derive(Clone, Copy, Debug, Default)]
pub struct BlockData {
    first: Slot<InstData>,
    last: Slot<InstData>,
    owner: Slot<ControlData>,
    params: List,
    selectors: List,
    is_default: bool,
}

/// What a body stores for a [`Control`]. Read it through [`Body`].
#[derive(Clone, Debug)]
pub struct ControlData {
    inst: Inst,
    blocks: IdxRange<BlockData>,
    results: List,
}

/// When a block of a `switch` runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case<'a> {
    /// The constants that choose it.
    pub selectors: &'a [Value],
    /// Whether it also runs when no block is chosen.
    pub is_default: bool,
}

/// The instructions and blocks of a function.
///
/// The default body has no block at all; [`Body::new`] makes one that can take instructions.
#[derive(Clone, Debug, Default)]
pub struct Body {
    insts: Arena<InstData>,
    pool: Vec<Value>,
    blocks: Arena<BlockData>,
    controls: Arena<ControlData>,
    names: FxHashMap<Inst, Name>,
    ops: OpSet,
    index: ClassIndex,
    /// Whether a replaced instruction may still have uses.
    has_aliases: bool,
}

impl Body {
    /// The block that a call runs. Its parameters are the function's.
    pub const ENTRY: Block = Idx::from_raw(la_arena::RawIdx::from_u32(0));

    /// A body with an empty entry block.
    pub fn new() -> Self {
        Self::with_capacity(16)
    }

    /// A body with an empty entry block, and room for about `insts` instructions.
    pub fn with_capacity(insts: usize) -> Self {
        let mut blocks = Arena::with_capacity(1 + insts / 8);
        blocks.alloc(BlockData::default());
        Self {
            insts: Arena::with_capacity(insts),
            pool: Vec::with_capacity(insts * 2),
            index: ClassIndex::with_capacity(insts),
            blocks,
            ..Self::default()
        }
    }

    /// What an instruction does.
    #[inline(always)]
    pub fn op(&self, inst: Inst) -> Op {
        self.insts[inst].op
    }

    /// Whether an instruction does one of `ops`.
    #[inline(always)]
    pub fn does(&self, inst: Inst, ops: &OpSet) -> bool {
        ops.has(self.insts[inst].bit)
    }

    /// The type of an instruction's result.
    #[inline(always)]
    pub fn ty(&self, inst: Inst) -> Type {
        self.insts[inst].ty
    }

    /// An instruction's operands. After [`Self::replace`], and until [`Self::resolve_aliases`],
    /// some may name replaced instructions; [`Self::operand`] sees through those.
    #[inline(always)]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        &self.pool[self.insts[inst].operands.range()]
    }

    /// One operand of an instruction, or what has replaced it.
    #[inline]
    pub fn operand(&self, inst: Inst, index: usize) -> Value {
        self.resolve(self.operands(inst)[index])
    }

    /// The instruction that yields `value`, if it does `op`.
    #[inline(always)]
    pub fn defined_by(&self, value: Value, op: Op) -> Option<Inst> {
        self.own_inst(self.resolve(value))
            .filter(|&inst| self.insts[inst].bit == OpBit::of(op) && self.op(inst) == op)
    }

    /// The instruction that yields `value`, if the body has one with that id.
    #[inline(always)]
    pub fn own_inst(&self, value: Value) -> Option<Inst> {
        (value.local_index() < self.inst_bound()).then(|| id_at(value.local_index()))
    }

    /// Where an instruction came from.
    #[inline]
    pub fn span(&self, inst: Inst) -> Span {
        self.insts[inst].span
    }

    /// The name that the source gave to an instruction's result.
    #[inline]
    pub fn name(&self, inst: Inst) -> Option<&Name> {
        if self.names.is_empty() { None } else { self.names.get(&inst) }
    }

    /// The operations that the body holds, and perhaps some that it no longer does.
    #[inline]
    pub fn ops(&self) -> &OpSet {
        &self.ops
    }

    /// The parameters of a block, each an [`Op::Param`].
    #[inline]
    pub fn params(&self, block: Block) -> &[Value] {
        &self.pool[self.blocks[block].params.range()]
    }

    /// When a block of a `switch` runs.
    #[inline]
    pub fn case(&self, block: Block) -> Case<'_> {
        let data = &self.blocks[block];
        Case { selectors: &self.pool[data.selectors.range()], is_default: data.is_default }
    }

    /// The control instruction that a block belongs to. The entry block has none.
    #[inline]
    pub fn owner(&self, block: Block) -> Option<Control> {
        self.blocks[block].owner.get()
    }

    /// The `if`, `loop` or `switch` itself.
    #[inline]
    pub fn control_inst(&self, control: Control) -> Inst {
        self.controls[control].inst
    }

    /// Whether a control instruction is a `loop`.
    #[inline]
    pub fn is_loop(&self, control: Control) -> bool {
        matches!(self.op(self.control_inst(control)), Op::Loop(_))
    }

    /// The blocks of a control instruction, in order.
    #[inline]
    pub fn blocks(&self, control: Control) -> IdxRange<BlockData> {
        self.controls[control].blocks.clone()
    }

    /// The two blocks of an `if` or a `loop`.
    #[inline]
    pub fn block_pair(&self, control: Control) -> [Block; 2] {
        let first = self.controls[control].blocks.start();
        [first, id_at(first.index() + 1)]
    }

    /// The values that a control instruction yields, each an [`Op::Result`].
    #[inline]
    pub fn results(&self, control: Control) -> &[Value] {
        &self.pool[self.controls[control].results.range()]
    }

    /// Every instruction and parameter that has not been removed, in the order of their creation.
    /// This is quicker than [`Self::walk`].
    #[inline]
    pub fn unordered(&self) -> impl DoubleEndedIterator<Item = Inst> {
        self.insts.iter().filter(|(_, data)| !matches!(data.op, Op::Removed)).map(|(inst, _)| inst)
    }

    /// One more than the highest index of an instruction: the length for a side table.
    #[inline]
    pub fn inst_bound(&self) -> usize {
        self.insts.len()
    }

    /// One more than the highest index of a block.
    #[inline]
    pub fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    /// One more than the highest index of a control instruction.
    #[inline]
    pub fn control_bound(&self) -> usize {
        self.controls.len()
    }
}

#[inline]
fn id_at<T>(index: usize) -> Idx<T> {
    Idx::from_raw((index as u32).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hot_structures_stay_small() {
        assert_eq!(size_of::<Value>(), 4);
        assert_eq!(size_of::<Type>(), 4);
        assert_eq!(size_of::<crate::Const>(), 4);
        assert_eq!(size_of::<Op>(), 8);
        assert_eq!(size_of::<InstData>(), 44);
    }
}
