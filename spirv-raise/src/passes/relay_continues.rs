//! Lets no `continue` leave two `switch`es at once.
//!
//! SPIR-V allows it, but where both also have an early exit, Mesa goes on after the inner one.

use sinopia_ir_core::{
    Body, Builder, Control, Inst, Op, OpKind, OpSet, Operands, Position, Step, Type, Value, Walk,
};

use crate::Pass;
use crate::support::{Budget, placeholders};

/// Makes such a `continue` set a flag and exit the inner `switch`, and continue from after that.
pub const PASS: Pass = Pass::new("relay_continues", |module, _| {
    let mut budget = Budget::default();
    for index in 0..module.functions.bound() {
        let Some(id) = module.functions.id_at(index) else { continue };
        let body = &module.functions[id].body;
        if body.ops().contains_kind(OpKind::Continue) && body.matching(SWITCHES).nth(1).is_some() {
            module.edit(id, |b| Relayer { open: Vec::new(), budget: &mut budget }.run(b));
        }
    }
    budget.finish("continuing from nested switches")
});

const SWITCHES: OpSet = OpSet::of(&[OpKind::Switch]);

/// The variables that carry a `continue` out of one `switch`.
struct Relay {
    target: Control,
    has_continued: Value,
    arguments: Vec<Value>,
}

struct Relayer<'a> {
    /// The `loop`s and `switch`es around the walk.
    open: Vec<(Control, Option<Relay>)>,
    budget: &'a mut Budget,
}

impl Relayer<'_> {
    fn run(&mut self, b: &mut Builder<'_>) {
        let mut walk = Walk::new(Body::ENTRY);
        while let Some(step) = walk.next(&b.body) {
            match step {
                Step::Inst(inst) => match b.body.op(inst) {
                    Op::Loop(control) | Op::Switch(control) => self.open.push((control, None)),
                    Op::Continue(target) => self.redirect(b.before(inst), inst, target),
                    _ => {}
                },
                Step::End(control) => {
                    if let Some((_, Some(relay))) = self.open.pop_if(|(it, _)| *it == control) {
                        self.pass_on(b.after(b.body.control_inst(control)), &relay);
                    }
                }
                Step::Enter(_) | Step::Leave(_) => {}
            }
        }
    }

    /// Turns a `continue`, which the builder is just before, into an exit if it has to be one.
    fn redirect(&mut self, b: &mut Builder<'_>, inst: Inst, target: Control) {
        let [.., (outer, _), (inner, ref mut relay)] = self.open[..] else { return };
        let growth = 3 * b.body.operands(inst).len() + b.body.results(inner).len() + 8;
        if inner == target || outer == target || !self.budget.spend(growth) {
            return;
        }
        let arguments = b.operands(inst);
        let relay = relay.get_or_insert_with(|| {
            b.at(Position::Before(b.body.control_inst(inner)), |b| Relay {
                target,
                has_continued: b.var(false),
                arguments: arguments.iter().map(|&value| b.zeroed_var(b.ty(value))).collect(),
            })
        });
        b.store(relay.has_continued, true);
        relay.arguments.iter().zip(arguments).for_each(|(&to, value)| b.store(to, value));
        let results = placeholders(b, |body| body.results(inner));
        b.terminate(Op::Exit(inner), &results);
        b.body.remove(inst);
    }

    /// Goes on continuing, just after a `switch` that a `continue` has left.
    fn pass_on(&mut self, b: &mut Builder<'_>, relay: &Relay) {
        let has_continued = b.load(relay.has_continued);
        b.if_(has_continued, |b| {
            let arguments: Operands = relay.arguments.iter().map(|&it| b.load(it)).collect();
            let jump = b.body.insert(
                b.position,
                Op::Continue(relay.target),
                Type::VOID,
                &arguments,
                b.span,
            );
            self.redirect(b.before(jump), jump, relay.target);
        });
    }
}
