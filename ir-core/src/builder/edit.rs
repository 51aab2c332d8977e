//! Changing the functions that a module has.

use std::ops::Range;

use super::Builder;
use crate::{Body, FunctionId, Inst, Module, OpSet, Position, Scan, Span};

impl Module {
    /// Changes a function, starting at the end of its entry block.
    #[inline(never)]
    pub fn edit<R>(
        &mut self,
        function: FunctionId,
        change: impl FnOnce(&mut Builder<'_>) -> R,
    ) -> R {
        let body = std::mem::take(&mut self.functions[function].body);
        let position = Position::End(Body::ENTRY);
        let mut builder = Builder { module: self, body, function, position, span: Span::NONE };
        let result = change(&mut builder);
        builder.body.resolve_aliases();
        // What stood in for the body owns nothing, and looking into that would cost small shaders.
        std::mem::forget(std::mem::replace(
            &mut builder.module.functions[function].body,
            builder.body,
        ));
        result
    }

    /// Changes each function that may hold one of `ops`, but not those added on the way.
    #[inline(always)]
    pub fn edit_each(&mut self, ops: OpSet, mut change: impl FnMut(&mut Builder<'_>)) {
        let mut rest = 0..self.functions.bound();
        while let Some(id) = self.next_holding(ops, &mut rest) {
            self.edit(id, &mut change);
        }
    }

    /// Runs [`Builder::rewrite`] on each function.
    #[inline(always)]
    pub fn rewrite(&mut self, ops: OpSet, change: impl FnMut(&mut Builder<'_>, Inst)) {
        self.rewrite_if(ops, |_, _, _| true, change);
    }

    /// Like [`Self::rewrite`], for only the instructions that `is_wanted` picks. It is quicker
    /// where those are few.
    #[inline(always)]
    pub fn rewrite_if(
        &mut self,
        ops: OpSet,
        is_wanted: impl Fn(&Self, &Body, Inst) -> bool,
        mut change: impl FnMut(&mut Builder<'_>, Inst),
    ) {
        let mut rest = 0..self.functions.bound();
        while let Some(id) = self.next_holding(ops, &mut rest) {
            let body = &self.functions[id].body;
            let mut scan = Scan::new(body, ops);
            let first = loop {
                match scan.next(body) {
                    Some(inst) if !is_wanted(self, body, inst) => {}
                    found => break found,
                }
            };
            let Some(first) = first else { continue };
            self.edit(id, |b| {
                let mut next = Some(first);
                while let Some(inst) = next {
                    if inst == first || is_wanted(b.module, &b.body, inst) {
                        change(b.before(inst), inst);
                    }
                    next = scan.next(&b.body);
                }
            });
        }
    }

    /// The next function with an index in `rest` that may hold one of `ops`.
    #[inline(always)]
    fn next_holding(&self, ops: OpSet, rest: &mut Range<usize>) -> Option<FunctionId> {
        rest.find_map(|index| {
            self.functions.id_at(index).filter(|&id| self.functions[id].body.ops().intersects(ops))
        })
    }
}
