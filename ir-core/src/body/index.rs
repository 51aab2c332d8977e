//! Where in a body each class of operation is, so that a pass skips what does not concern it.

use std::ops::Range;

use super::{Body, Inst, LocalIndex, id_at};
use crate::OpSet;
use crate::op_set::{CLASSES, OpBit};

const RUN: usize = u64::BITS as usize;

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

    #[inline]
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
    /// The indices after the current run.
    rest: Range<usize>,
    run_start: usize,
    candidates: u64,
}

impl Scan {
    /// A search of all that `body` now holds.
    #[inline]
    pub fn new(body: &Body, ops: OpSet) -> Self {
        Self::within(ops, 0..if body.ops.intersects(ops) { body.inst_bound() } else { 0 })
    }

    #[inline]
    fn within(ops: OpSet, indices: Range<usize>) -> Self {
        Self { ops, rest: indices, run_start: 0, candidates: 0 }
    }

    /// The next instruction that does one of the operations.
    #[inline(always)]
    pub fn next(&mut self, body: &Body) -> Option<Inst> {
        loop {
            while self.candidates == 0 {
                let Range { start, end } = self.rest;
                if start >= end {
                    return None;
                }
                self.run_start = start - start % RUN;
                self.rest.start = end.min(self.run_start + RUN);
                let wanted = (u64::MAX << (start % RUN))
                    & (u64::MAX >> (self.run_start + RUN - self.rest.start));
                self.candidates = body.index.candidates(start / RUN, self.ops.classes()) & wanted;
            }
            let inst = id_at(self.run_start + self.candidates.trailing_zeros() as usize);
            self.candidates &= self.candidates - 1;
            if self.ops.has(body.insts[inst].bit) {
                return Some(inst);
            }
        }
    }
}

impl Body {
    /// The first instruction with an index in `indices` that does one of `ops`.
    #[inline]
    pub fn find(&self, ops: &OpSet, indices: Range<usize>) -> Option<Inst> {
        Scan::within(*ops, indices).next(self)
    }

    /// Every instruction that does one of `ops`, in the order of their creation.
    #[inline]
    pub fn matching(&self, ops: OpSet) -> impl Iterator<Item = Inst> {
        let mut scan = Scan::new(self, ops);
        std::iter::from_fn(
            #[inline(always)]
            move || scan.next(self),
        )
    }
}
