//! Folds constants and removes repeated work, in one walk.
//!
//! Nothing here reorders or regroups floating-point operations.

mod branches;
mod fold;
mod reuse;

use sinopia_ir_core::{Block, Body, Builder, Inst, LocalIndex, Op, OpSet, Step, Value, Walk};
use smallvec::SmallVec;

use self::reuse::Available;
use crate::Pass;
use crate::support::joins::{Join, Sources};
use crate::support::reset;

/// Folds constants and identities, reuses values and loads that are already at hand, resolves
/// constant conditions, and turns small `if`s into `select`s.
pub const PASS: Pass = Pass::new("simplify", |module, _| {
    let mut simplifier = Simplifier::default();
    module.edit_each(OpSet::ALL, |b| simplifier.run(b));
    Ok(())
})
.when(|options| options.optimize);

/// Which values can be used at the current point of the walk.
#[derive(Default)]
struct Scopes {
    /// The block that defines each instruction, parameter and result that the walk has passed.
    homes: Vec<u32>,
    is_open: SmallVec<[bool; 32]>,
}

impl Scopes {
    #[inline]
    fn define(&mut self, value: Value, block: Block) {
        if let Some(home) = value.as_inst().and_then(|inst| self.homes.get_mut(inst.index())) {
            *home = block.index() as u32;
        }
    }

    #[inline]
    fn sees(&self, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| {
            self.homes.get(inst.index()).is_some_and(|&home| self.is_open[home as usize])
        })
    }
}

#[derive(Default)]
struct Simplifier {
    scopes: Scopes,
    available: Available,
    sources: Sources,
}

impl Simplifier {
    fn run(&mut self, b: &mut Builder<'_>) {
        reset(&mut self.scopes.homes, b.body.inst_bound());
        self.scopes.is_open = SmallVec::from_elem(false, b.body.block_bound());
        self.available.reset(b);
        self.sources.index(&b.body);
        let (mut walk, mut block) = (Walk::new(Body::ENTRY), Body::ENTRY);
        while let Some(step) = walk.next(&b.body) {
            match step {
                Step::Inst(inst) => {
                    b.body.resolve_operands(inst);
                    match b.body.op(inst) {
                        Op::If(control) => branches::take_constant_branch(b, control, &mut walk),
                        _ => self.simplify(b, inst, block),
                    }
                }
                Step::Enter(entered) => {
                    block = entered;
                    self.enter(b, block);
                }
                Step::Leave(left) => self.scopes.is_open[left.index()] = false,
                Step::End(control) => {
                    let inst = b.body.control_inst(control);
                    block = b.body.block_of(inst).unwrap_or(Body::ENTRY);
                    self.forward_join(b, Join::Merge(control), false);
                    b.body
                        .results(control)
                        .iter()
                        .for_each(|&result| self.scopes.define(result, block));
                    if let Op::If(_) = b.body.op(inst) {
                        branches::flatten(b.before(inst), control);
                    }
                }
            }
        }
        b.body.mark_resolved();
    }

    #[inline]
    fn simplify(&mut self, b: &mut Builder<'_>, inst: Inst, block: Block) {
        self.scopes.define(inst.into(), block);
        if let Some(value) =
            fold::fold(b, inst).or_else(|| self.available.visit(b, inst, &self.scopes))
        {
            b.replace(inst, value);
        }
    }

    fn enter(&mut self, b: &mut Builder<'_>, block: Block) {
        self.scopes.is_open[block.index()] = true;
        if let Some(control) = b.body.owner(block)
            && let Op::Loop(_) = b.body.op(b.body.control_inst(control))
        {
            let [head, _] = b.body.block_pair(control);
            if block == head {
                // The loop may come round again after any store in it.
                self.available.forget_memory();
            } else {
                let join = Join::Continuing(control);
                let sees_body =
                    self.sources.of(&b.body, join).as_slice() == b.body.last(head).as_slice();
                self.forward_join(b, join, sees_body);
            }
        }
        b.body.params(block).iter().for_each(|&param| self.scopes.define(param, block));
    }

    /// Replaces each value of a join to which every branch carries the same thing, if that is in
    /// scope or `sees_all`.
    fn forward_join(&mut self, b: &mut Builder<'_>, join: Join, sees_all: bool) {
        if join.values(&b.body).is_empty() {
            return;
        }
        let sources = self.sources.of(&b.body, join);
        let Some((&first, others)) = sources.split_first() else { return };
        for index in 0..join.values(&b.body).len() {
            let only = join.incoming(&b.body, first, index);
            if (sees_all || self.scopes.sees(only))
                && others.iter().all(|&other| join.incoming(&b.body, other, index) == only)
                && let Some(value) = join.values(&b.body)[index].as_inst()
            {
                b.replace(value, only);
            }
        }
        self.sources.retain(&mut b.body, join, |body, value| body.resolve(value) == value);
    }
}
