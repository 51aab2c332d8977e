//! Folds constants and removes repeated work, in one walk.
//!
//! Nothing here reorders or regroups floating-point operations.

mod branches;
mod fold;
mod reuse;

use sinopia_ir_core::{
    Block, Body, Builder, Control, Inst, LocalIndex, Op, OpSet, Step, Value, Walk,
};

use self::reuse::Available;
use super::promote_locals::Promotion;
use crate::Pass;
use crate::support::joins::{Join, Sources};
use crate::support::reset;

/// Folds constants and identities, reuses values and loads that are already at hand, resolves
/// constant conditions, and turns small `if`s into `select`s.
pub const PASS: Pass = Pass::new("simplify", |module, _| {
    let mut simplifier = Simplifier::default();
    module.edit_each(OpSet::ALL, |b| simplifier.run(b, None));
    Ok(())
})
.when(|options| options.optimize);

/// Which values can be used at the current point of the walk.
#[derive(Default)]
struct Scopes {
    /// The block that defines each parameter and result that the walk has passed. Past its end,
    /// that is the entry block.
    homes: Vec<u32>,
    /// For each block but the entry block, whether the walk is inside it.
    is_open: Vec<bool>,
}

impl Scopes {
    fn reset(&mut self, body: &Body) {
        self.homes.clear();
        reset(&mut self.is_open, body.block_bound() - 1);
    }

    #[inline]
    fn set_open(&mut self, block: Block, is_open: bool) {
        if let Some(slot) = self.is_open.get_mut(block.index().wrapping_sub(1)) {
            *slot = is_open;
        }
    }

    #[inline]
    fn define(&mut self, body: &Body, values: &[Value], block: Block) {
        if block == Body::ENTRY {
            return;
        }
        for inst in values.iter().filter_map(|value| value.as_inst()) {
            if inst.index() >= self.homes.len() {
                self.homes.resize(body.inst_bound() + body.inst_bound() / 4, 0);
            }
            self.homes[inst.index()] = block.index() as u32;
        }
    }

    #[inline]
    fn sees(&self, body: &Body, value: Value) -> bool {
        let home = value.as_inst().and_then(|inst| body.block_of(inst)).map(Block::index);
        let home = home.or_else(|| self.homes.get(value.local_index()).map(|&it| it as usize));
        home.and_then(|home| self.is_open.get(home.wrapping_sub(1))) != Some(&false)
    }
}

/// The simplification of one function. The buffers serve every function in turn.
#[derive(Default)]
pub(super) struct Simplifier {
    scopes: Scopes,
    available: Available,
    sources: Sources,
}

impl Simplifier {
    /// Simplifies a function, and on the way does the rewriting for a `promotion` that has surveyed it.
    pub fn run(&mut self, b: &mut Builder<'_>, mut promotion: Option<&mut Promotion>) {
        self.scopes.reset(&b.body);
        self.available.reset(b);
        self.sources.index(&b.body);
        let mut walk = Walk::new(Body::ENTRY);
        while let Some(step) = walk.next(&b.body) {
            match step {
                Step::Inst(inst) => {
                    b.body.resolve_operands(inst);
                    if let Op::If(control) = b.body.op(inst)
                        && branches::take_constant_branch(b, control)
                    {
                        walk.resume_after(&b.body, inst);
                        b.body.remove(inst);
                    } else if promotion.as_mut().is_none_or(|it| !it.absorb(b, inst))
                        && let Some(value) = self.equal_of(b, inst)
                    {
                        b.replace(inst, value);
                    }
                }
                Step::Enter(block) => {
                    promotion.iter_mut().for_each(|it| it.enter(b, block));
                    self.enter(b, block);
                }
                Step::Leave(block) => self.scopes.set_open(block, false),
                Step::End(control) => {
                    promotion.iter_mut().for_each(|it| it.end(b, control));
                    self.end(b, control);
                }
            }
        }
        b.body.mark_resolved();
        promotion.inspect(|it| it.finish(&mut b.body));
    }

    /// Takes note of `inst`, and gives a value at hand that it equals.
    #[inline(always)]
    fn equal_of(&mut self, b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
        use Op::*;
        match b.body.op(inst) {
            Access | Insert | Swizzle(_) | Construct | Convert | Bitcast | Unary(_) | Binary(_) => {
            }
            Builtin(builtin) if builtin.is_pure() => {}
            Load => return self.available.load(b, inst, &self.scopes),
            op => {
                match op {
                    Store => self.available.store(b, inst),
                    Builtin(builtin) if !builtin.has_side_effects() => {}
                    Exit(_) | Continue(_) | Return | If(_) | Switch(_) | Loop(_) => {}
                    _ => self.available.forget_memory(),
                }
                return None;
            }
        }
        fold::fold(b, inst).or_else(|| self.available.compute(&b.body, inst, &self.scopes))
    }

    #[inline(never)]
    fn end(&mut self, b: &mut Builder<'_>, control: Control) {
        if b.body.results(control).is_empty() {
            return;
        }
        let inst = b.body.control_inst(control);
        self.forward_join(b, Join::Merge(control), false);
        self.scopes.define(
            &b.body,
            b.body.results(control),
            b.body.block_of(inst).unwrap_or(Body::ENTRY),
        );
        if let Op::If(_) = b.body.op(inst) {
            branches::flatten(b.before(inst), control);
        }
    }

    #[inline(never)]
    fn enter(&mut self, b: &mut Builder<'_>, block: Block) {
        self.scopes.set_open(block, true);
        if let Some(control) = b.body.owner(block)
            && b.body.is_loop(control)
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
        self.scopes.define(&b.body, b.body.params(block), block);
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
            if (sees_all || self.scopes.sees(&b.body, only))
                && others.iter().all(|&other| join.incoming(&b.body, other, index) == only)
                && let Some(value) = join.values(&b.body)[index].as_inst()
            {
                b.replace(value, only);
            }
        }
        self.sources.retain(&mut b.body, join, |body, value| body.resolve(value) == value);
    }
}
