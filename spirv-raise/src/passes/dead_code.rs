//! Removes work whose result nothing needs.

use sinopia_ir_core::{Body, Inst, LocalIndex, Op, OpKind, OpSet, Value};
use sinopia_ir_validate::Capabilities;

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
    pending: Vec<Inst>,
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

/// Whether an instruction matters even if nothing uses its result.
#[inline]
fn has_effect(body: &Body, inst: Inst) -> bool {
    use Op::*;
    match body.op(inst) {
        Var | Load | Access | Insert | Swizzle(_) | Construct | Convert | Bitcast | Unary(_)
        | Binary(_) | Offset | NonUniform => false,
        Param | Result | If(_) | Switch(_) | Removed => false,
        Builtin(builtin) => builtin.has_side_effects(),
        Exit(target) => body.block_of(inst).and_then(|block| body.owner(block)) != Some(target),
        _ => true,
    }
}

impl Liveness {
    #[inline]
    fn need(&mut self, value: Value) {
        if let Some(inst) = value.as_inst()
            && !std::mem::replace(&mut self.is_live[inst.index()], true)
        {
            self.pending.push(inst);
        }
    }

    fn mark(&mut self, body: &Body) {
        reset(&mut self.is_live, body.inst_bound());
        for param in body.params(Body::ENTRY).iter().filter_map(|param| param.as_inst()) {
            self.is_live[param.index()] = true;
        }
        let has_controls = body.ops().intersects(CONTROLS);
        if has_controls {
            self.index_joins(body);
        }
        for root in body.unordered().filter(|&inst| has_effect(body, inst)) {
            self.need(root.into());
            while let Some(inst) = self.pending.pop() {
                self.need_inputs(body, inst, has_controls);
            }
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

    #[inline]
    fn need_inputs(&mut self, body: &Body, inst: Inst, has_controls: bool) {
        let operands = body.operands(inst);
        // What goes to a join is needed only if the value there is.
        let own_operands = match body.op(inst) {
            Op::Loop(_) | Op::Exit(_) | Op::Continue(_) | Op::Repeat => &[],
            Op::BreakIf => &operands[..1],
            _ => operands,
        };
        own_operands.iter().for_each(|&operand| self.need(operand));
        if !has_controls {
            return;
        }
        if let Some(block) = body.block_of(inst) {
            body.owner(block).inspect(|&control| self.need(body.control_inst(control).into()));
        } else if let Some((join, position)) = self.joins[inst.index()] {
            for source in self.sources.of(body, join) {
                self.need(source.into());
                self.need(join.incoming(body, source, position as usize));
            }
            if let Join::Merge(control) = join {
                self.need(body.control_inst(control).into());
            }
        }
    }

    fn sweep(&mut self, body: &mut Body) {
        let is_live = |value: Value| value.as_inst().is_some_and(|inst| self.is_live[inst.index()]);
        self.pending.extend(body.unordered().filter(|&inst| {
            let op = body.op(inst);
            op.control().is_some() || !is_live(inst.into()) && !op.is_terminator()
        }));
        for inst in self.pending.drain(..) {
            if is_live(inst.into()) {
                joins_of(body.op(inst))
                    .for_each(|join| self.sources.retain(body, join, |_, value| is_live(value)));
            } else {
                body.remove(inst);
            }
        }
    }
}
