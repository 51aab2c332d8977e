//! Where in a body each class of operation is, so that a pass skips what does not concern it.

use std::ops::Range;

use super::{Body, Inst, LocalIndex, id_at};
use crate::op_set::{CLASSES, OpBit};
use crate::{FunctionId, GlobalId, Op, OpKind, OpSet};

const RUN: usize = u64::BITS as usize;

const TAKE_POINTER_FIRST: OpSet = OpSet::of(&[OpKind::Load, OpKind::Store, OpKind::Access]);

/// For each run of 64 instructions, one bit mask per class. A bit is never cleared, so it only says
/// where to look.
#[derive(Clone, Debug, Default)]
pub(super) struct ClassIndex(Vec<[u64; CLASSES]>);

impl ClassIndex {
    pub fn with_capacity(insts: usize) -> Self {
        Self(Vec::with_capacity(insts.div_ceil(RUN)))
    }

    /// Records an instruction that is known already, or is the next.
    #[inline]
    pub fn insert(&mut self, inst: Inst, bit: OpBit) {
        let run = inst.index() / RUN;
        if run == self.0.len() {
            self.0.push([0; CLASSES]);
        }
        self.0[run][bit.class() % CLASSES] |= 1 << (inst.index() % RUN);
    }

    #[inline(always)]
    fn candidates(&self, run: usize, mut classes: u16) -> u64 {
        let (masks, mut found) = (&self.0[run], 0);
        while classes != 0 {
            found |= masks[classes.trailing_zeros() as usize % CLASSES];
            classes &= classes - 1;
        }
        found
    }
}

/// A search for some operations that does not borrow its body, so that the body can change between
/// steps. It gives instructions in the order of their creation, without those added on the way.
#[derive(Clone, Debug)]
pub struct Scan {
    ops: OpSet,
    /// The first index of the next run, and the index at which the search ends.
    next_run: usize,
    end: usize,
    candidates: u64,
}

impl Scan {
    /// A search of all that `body` now holds.
    #[inline(always)]
    pub fn new(body: &Body, ops: OpSet) -> Self {
        let end = if body.ops.intersects(ops) { body.inst_bound() } else { 0 };
        Self { ops, next_run: 0, end, candidates: 0 }
    }

    /// The next instruction that does one of the operations.
    #[inline(always)]
    pub fn next(&mut self, body: &Body) -> Option<Inst> {
        loop {
            while self.candidates == 0 {
                self.enter_run(body)?;
            }
            let index = self.next_run - RUN + self.candidates.trailing_zeros() as usize;
            self.candidates &= self.candidates - 1;
            if index < self.end && self.ops.has(body.insts[id_at(index)].bit) {
                return Some(id_at(index));
            }
        }
    }

    #[inline(always)]
    fn enter_run(&mut self, body: &Body) -> Option<()> {
        (self.next_run < self.end).then(|| {
            self.candidates = body.index.candidates(self.next_run / RUN, self.ops.classes());
            self.next_run += RUN;
        })
    }
}

impl Body {
    /// The first instruction with an index in `indices` that does one of `ops`.
    #[inline]
    pub fn find(&self, ops: &OpSet, Range { start, end }: Range<usize>) -> Option<Inst> {
        let mut scan = Scan { ops: *ops, next_run: start - start % RUN, end, candidates: 0 };
        scan.enter_run(self)?;
        scan.candidates &= u64::MAX << (start % RUN);
        scan.next(self)
    }

    /// Every instruction that does one of `ops`, in the order of their creation.
    #[inline(always)]
    pub fn matching(&self, ops: OpSet) -> impl Iterator<Item = Inst> {
        let mut scan = Scan::new(self, ops);
        std::iter::from_fn(
            #[inline(always)]
            move || scan.next(self),
        )
    }

    /// The function that each call names.
    #[inline]
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        let calls = self.matching(const { OpSet::of(&[OpKind::Call]) });
        calls.filter_map(
            |call| if let Op::Call(callee) = self.op(call) { Some(callee) } else { None },
        )
    }

    /// Visits each operand that is a global.
    #[inline]
    pub fn for_each_global(&self, mut visit: impl FnMut(GlobalId)) {
        for inst in self.matching(OpSet::TAKE_POINTERS) {
            let mut globals = self.operands(inst).iter().map(|value| value.as_global());
            globals.next().flatten().map(&mut visit);
            if !self.does(inst, &TAKE_POINTER_FIRST) {
                globals.flatten().for_each(&mut visit);
            }
        }
    }
}
