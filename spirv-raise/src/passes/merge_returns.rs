//! Gives each function one `return`.
//!
//! Invocations that return from inside a branch must meet again in the caller, and some drivers
//! lose track of that when they inline. Here they meet at a merge block instead.

use sinopia_ir_core::{
    Body, Builder, Control, Function, Inst, Op, OpKind, OpSet, Position, Step, Type, Value, Walk,
};

use crate::Pass;
use crate::limits::MAX_JOINED_BRANCHES;
use crate::support::{insert_region, move_rest, placeholders};

/// Wraps the body of each function that returns early in a region, and makes each `return` leave
/// that. Entry points have no caller, and stay as they are.
pub const PASS: Pass = Pass::new("merge_returns", |module, _| {
    for index in 0..module.functions.bound() {
        let Some(id) = module.functions.id_at(index) else { continue };
        let Function { body, entry_point, .. } = &module.functions[id];
        let is_early = |inst| body.block_of(inst) != Some(Body::ENTRY);
        if entry_point.is_none() && body.matching(RETURNS).any(is_early) {
            module.edit(id, merge);
        }
    }
    Ok(())
});

const RETURNS: OpSet = OpSet::of(&[OpKind::Return]);

/// An `exit` leaves one `loop` or `switch`, so a `return` from inside one is passed outwards
/// through these variables.
#[derive(Clone, Copy)]
struct Relay {
    has_returned: Value,
    value: Option<Value>,
}

struct Merger {
    region: Control,
    result: Type,
    /// The open `loop`s and `switch`es, and whether a `return` passes through each.
    breakable: Vec<(Control, bool)>,
    relay: Option<Relay>,
    /// The variable for the result, where the region has too many exits to yield it.
    spill: Option<Value>,
}

fn merge(b: &mut Builder<'_>) {
    let result = b.module.functions[b.function].result;
    b.position = b.body.start_of(Body::ENTRY);
    let is_crowded = b.body.matching(RETURNS).count() > MAX_JOINED_BRANCHES;
    let spill = (is_crowded && result != Type::VOID).then(|| b.zeroed_var(result));
    let (region, block) = insert_region(b);
    let first = b.body.next(b.body.control_inst(region));
    move_rest(&mut b.body, first, Position::End(block));

    let mut merger = Merger { region, result, breakable: Vec::new(), relay: None, spill };
    let mut walk = Walk::new(block);
    while let Some(step) = walk.next(&b.body) {
        match step {
            Step::Inst(inst) => match b.body.op(inst) {
                Op::Loop(control) | Op::Switch(control) => merger.breakable.push((control, false)),
                Op::Return => merger.replace_return(b.before(inst), inst),
                _ => {}
            },
            Step::End(control) => {
                if let Some((_, true)) = merger.breakable.pop_if(|(open, _)| *open == control) {
                    merger.pass_on(b.after(b.body.control_inst(control)));
                }
            }
            Step::Enter(_) | Step::Leave(_) => {}
        }
    }
    b.position = Position::End(Body::ENTRY);
    let value = match spill {
        Some(variable) => Some(b.load(variable)),
        None => (result != Type::VOID).then(|| b.body.add_result(region, result)),
    };
    b.terminate(Op::Return, value.as_slice());
}

impl Merger {
    fn replace_return(&mut self, b: &mut Builder<'_>, inst: Inst) {
        if self.breakable.is_empty() {
            self.leave_region(b, b.body.operands(inst).first().copied());
            return b.body.remove(inst);
        }
        let relay = self.relay(b);
        b.store(relay.has_returned, true);
        relay.value.inspect(|&variable| b.store(variable, b.body.operand(inst, 0)));
        self.leave_innermost(b);
        b.body.remove(inst);
    }

    /// Goes on leaving, just after a `loop` or `switch` that a `return` has left.
    fn pass_on(&mut self, b: &mut Builder<'_>) {
        let has_returned = self.relay(b).has_returned;
        let has_returned = b.load(has_returned);
        b.if_(has_returned, |b| self.leave_innermost(b));
    }

    fn leave_innermost(&mut self, b: &mut Builder<'_>) {
        if let Some((control, is_returned_from)) = self.breakable.last_mut() {
            *is_returned_from = true;
            let results = placeholders(b, |body| body.results(*control));
            b.terminate(Op::Exit(*control), &results);
        } else {
            let value = self.relay(b).value.map(|variable| b.load(variable));
            self.leave_region(b, value);
        }
    }

    fn leave_region(&self, b: &mut Builder<'_>, mut value: Option<Value>) {
        if let Some(variable) = self.spill {
            value.take().inspect(|&value| b.store(variable, value));
        }
        b.terminate(Op::Exit(self.region), value.as_slice());
    }

    fn relay(&mut self, b: &mut Builder<'_>) -> Relay {
        let start = b.body.start_of(b.body.blocks(self.region).start());
        *self.relay.get_or_insert_with(|| {
            b.at(start, |b| Relay {
                has_returned: b.var(false),
                value: (self.result != Type::VOID).then(|| b.zeroed_var(self.result)),
            })
        })
    }
}
