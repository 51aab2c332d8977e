//! Functions, their blocks, and the graph of their calls.

use std::collections::VecDeque;
use std::ops::Range;

use sinopia_spirv_grammar::Op;
use smallvec::SmallVec;

use super::{Context, EntryPoint, Id, Stages};

pub(crate) struct Function {
    pub id: Id,
    /// The positions of its `OpFunction` and `OpFunctionEnd`.
    pub offset: u32,
    pub end: u32,
    /// Its parts of the `Context`'s lists of the same names.
    pub blocks: Range<usize>,
    pub calls: Range<usize>,
    pub global_uses: Range<usize>,
    pub cross_uses: Range<usize>,
    pub phis: Range<usize>,
    /// The execution models of the entry points that reach it.
    pub stages: Stages,
}

/// The positions of a block's label, merge instruction (or 0) and terminator.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub label: u32,
    pub merge: u32,
    pub terminator: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub callee: Id,
    pub offset: u32,
}

/// The first use in one function of a module-scope variable, or any use of a built-in constant.
#[derive(Clone, Copy)]
pub(crate) struct GlobalUse {
    pub id: Id,
    pub offset: u32,
}

/// A use of a value in another block than its own, which must be dominated by it.
#[derive(Clone, Copy)]
pub(crate) struct CrossUse {
    pub id: Id,
    /// The using block, numbered as `Def::block` is.
    pub block: u32,
    pub offset: u32,
}

impl Context<'_> {
    /// The index of the function that `id` is.
    #[inline]
    pub fn function_index(&self, id: Id) -> Option<usize> {
        let def = self.ids.get(id);
        (def.op == Op::Function).then_some(def.index as usize)
    }

    /// The index of the function that holds this word.
    pub fn function_at(&self, offset: u32) -> Option<usize> {
        let index =
            self.functions.partition_point(|function| function.offset <= offset).checked_sub(1)?;
        (offset <= self.functions[index].end).then_some(index)
    }

    pub fn callees(&self, function: usize) -> impl Iterator<Item = usize> {
        self.calls[self.functions[function].calls.clone()]
            .iter()
            .filter_map(|call| self.function_index(call.callee))
    }

    /// Gives each root's bits to every function that it reaches, and lists those functions.
    ///
    /// `masks` has an entry for each function. One is queued again only when it gains a bit, so
    /// cycles end and the work is at most 64 times the size of the graph.
    pub fn spread(
        &self,
        roots: impl Iterator<Item = (usize, u64)>,
        masks: &mut [u64],
    ) -> SmallVec<[usize; 16]> {
        let mut reached = SmallVec::new();
        let mut queue = VecDeque::new();
        let mut give = |masks: &mut [u64], queue: &mut VecDeque<_>, function: usize, bits: u64| {
            if masks[function] == 0 {
                reached.push(function);
            }
            if bits & !masks[function] != 0 {
                masks[function] |= bits;
                if !self.functions[function].calls.is_empty() {
                    queue.push_back(function);
                }
            }
        };
        roots.for_each(|(root, bits)| give(masks, &mut queue, root, bits));
        while let Some(caller) = queue.pop_front() {
            let bits = masks[caller];
            self.callees(caller).for_each(|callee| give(masks, &mut queue, callee, bits));
        }
        reached
    }

    /// For each function that a root reaches: that root's label, and its caller on a shortest way there.
    pub fn search(&self, roots: impl Iterator<Item = (usize, u32)>) -> Vec<Option<(u32, usize)>> {
        let mut found = vec![None; self.functions.len()];
        let mut queue: VecDeque<_> = roots.map(|(root, label)| (root, label, root)).collect();
        while let Some((function, label, caller)) = queue.pop_front() {
            if found[function].is_none() {
                found[function] = Some((label, caller));
                queue.extend(self.callees(function).map(|callee| (callee, label, function)));
            }
        }
        found
    }

    /// The functions on a shortest way from an entry point to `function`, with both ends.
    pub fn call_path(&self, entry_point: &EntryPoint, function: usize) -> Vec<Id> {
        let found = self
            .search(self.function_index(entry_point.function).map(|root| (root, 0)).into_iter());
        let caller = |&callee: &usize| {
            found[callee].map(|(_, caller)| caller).filter(|&caller| caller != callee)
        };
        let mut path: Vec<_> = std::iter::successors(Some(function), caller)
            .map(|index| self.functions[index].id)
            .collect();
        path.reverse();
        path
    }
}
