//! Removes work whose result nothing needs.

use sinopia_ir_core::{BinaryOp, Block, Body, Builtin, Inst, LocalIndex, Op, OpKind, OpSet, Value};
use sinopia_ir_validate::Capabilities;
use smallvec::SmallVec;

use crate::Pass;
use crate::support::joins::{Join, Sources};
use crate::support::reset;

/// Removes unused instructions, results and loop parameters, and each `if` or `switch` that is left
/// with nothing to do.
pub const PASS: Pass = Pass::new("dead_code", |module, _| {
    let mut liveness = Liveness::default();
    for (_, function) in module.functions.iter_mut() {
        liveness.mark(&function.body);
        liveness.sweep(&mut function.body);
    }
    Ok(())
})
.accepting(Capabilities::all())
.when(|options| options.optimize);

const CONTROLS: OpSet = OpSet::of(&[OpKind::If, OpKind::Loop, OpKind::Switch]);

#[derive(Default)]
struct Liveness {
    is_live: Vec<bool>,
    /// The index that the scan has come down to.
    scanned_from: usize,
    /// What has turned out to be live after the scan passed it.
    pending: SmallVec<[Inst; 16]>,
    /// What was not known to be live when the scan passed it.
    suspects: SmallVec<[Inst; 32]>,
    /// The block of the last live instruction, whose owner is known to be live.
    live_block: Option<Block>,
    sources: Sources,
    /// For each result and each parameter of a loop: its join and its position there.
    joins: Vec<Option<(Join, u32)>>,
}

fn joins_of(op: Op) -> impl Iterator<Item = Join> {
    let of_loop = if let Op::Loop(control) = op {
        Some([Join::Header(control), Join::Continuing(control)])
    } else {
        None
    };
    of_loop.into_iter().flatten().chain(op.control().map(Join::Merge))
}

/// What matters only if its result is used, or something inside it matters.
const WITHOUT_EFFECT: OpSet = {
    use OpKind::*;
    let mut set = OpSet::of(&[Var, Load, Access, Insert, Swizzle, Construct, Convert, Bitcast])
        .union(OpSet::of(&[Unary, Offset, NonUniform, Param, Result, If, Switch]))
        .union(OpSet::binary(BinaryOp::ALL));
    let mut rest = Builtin::ALL;
    while let [builtin, others @ ..] = rest {
        if !builtin.has_side_effects() {
            set = set.union(OpSet::builtins(&[*builtin]));
        }
        rest = others;
    }
    set
};

/// Whether an instruction matters even if nothing uses its result.
#[inline(always)]
fn has_effect(body: &Body, inst: Inst) -> bool {
    match body.op(inst) {
        Op::Exit(target) => body.block_of(inst).and_then(|block| body.owner(block)) != Some(target),
        _ => !body.does(inst, &WITHOUT_EFFECT),
    }
}

impl Liveness {
    /// Marks a value as needed. The scan will come to one below its position by itself.
    #[inline(always)]
    fn need(&mut self, value: Value) {
        let Some(is_live) = self.is_live.get_mut(value.local_index()) else { return };
        if value.local_index() > self.scanned_from && !*is_live {
            value.as_inst().inspect(|&inst| self.pending.push(inst));
        }
        *is_live = true;
    }

    /// Goes from the newest instruction to the oldest, since most operands are older than their
    /// users.
    fn mark(&mut self, body: &Body) {
        reset(&mut self.is_live, body.inst_bound());
        (self.scanned_from, self.live_block) = (usize::MAX, Some(Body::ENTRY));
        body.params(Body::ENTRY).iter().for_each(|&param| self.need(param));
        self.joins.clear();
        self.suspects.clear();
        if body.ops().intersects(CONTROLS) {
            self.index_joins(body);
        }
        for inst in body.unordered().rev() {
            if !self.is_live[inst.index()] && !has_effect(body, inst) {
                self.suspects.push(inst);
                continue;
            }
            (self.is_live[inst.index()], self.scanned_from) = (true, inst.index());
            self.need_inputs(body, inst);
            if !self.pending.is_empty() {
                self.catch_up(body);
            }
        }
    }

    #[inline(never)]
    fn catch_up(&mut self, body: &Body) {
        while let Some(inst) = self.pending.pop() {
            self.need_inputs(body, inst);
        }
    }

    fn index_joins(&mut self, body: &Body) {
        self.sources.index(body);
        reset(&mut self.joins, body.inst_bound());
        for join in body.matching(CONTROLS).flat_map(|inst| joins_of(body.op(inst))) {
            for (position, inst) in
                (0..).zip(join.values(body).iter().filter_map(|value| value.as_inst()))
            {
                self.joins[inst.index()] = Some((join, position));
            }
        }
    }

    #[inline(always)]
    fn need_inputs(&mut self, body: &Body, inst: Inst) {
        // What goes to a join is needed only if the value there is.
        let own_operands = match body.op(inst) {
            Op::Loop(_) | Op::Exit(_) | Op::Continue(_) | Op::Repeat => &[],
            Op::BreakIf => &body.operands(inst)[..1],
            _ => body.operands(inst),
        };
        own_operands.iter().for_each(|&operand| self.need(operand));
        let block = body.block_of(inst);
        if block == self.live_block {
        } else if let Some(block) = block {
            self.live_block = Some(block);
            body.owner(block).inspect(|&control| self.need(body.control_inst(control).into()));
        } else if let Some(&Some((join, position))) = self.joins.get(inst.index()) {
            self.need_sources(body, join, position as usize);
        }
    }

    #[inline(never)]
    fn need_sources(&mut self, body: &Body, join: Join, position: usize) {
        for source in self.sources.of(body, join) {
            self.need(source.into());
            self.need(join.incoming(body, source, position));
        }
        if let Join::Merge(control) = join {
            self.need(body.control_inst(control).into());
        }
    }

    fn sweep(&mut self, body: &mut Body) {
        let is_live = |value: Value| value.as_inst().is_some_and(|inst| self.is_live[inst.index()]);
        for &inst in self.suspects.iter().filter(|&&inst| !is_live(inst.into())) {
            // The first dead value of a join takes all the others out of it too.
            if matches!(body.op(inst), Op::Param | Op::Result)
                && let Some(&Some((join, position))) = self.joins.get(inst.index())
                && join.values(body).get(position as usize) == Some(&inst.into())
            {
                self.sources.retain(body, join, |_, value| is_live(value));
            }
            if !body.op(inst).is_terminator() {
                body.remove(inst);
            }
        }
    }
}
