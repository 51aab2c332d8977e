//! Whether anything can tell a helper invocation from one that has ended.

use sinopia_ir_core::{Body, CallGraph, FunctionId, Module, Op, Step};

/// What some code may do, itself or through its calls.
#[derive(Clone, Copy, Default)]
struct Summary {
    discards: bool,
    involves_neighbours: bool,
}

/// The `discard`s of a module.
pub struct Discards {
    summaries: Vec<Summary>,
    /// Whether an operation that involves other invocations can run after one of them.
    pub need_helpers: bool,
}

impl Discards {
    pub fn new(module: &Module, graph: &CallGraph) -> Self {
        let summaries = vec![Summary::default(); module.functions.bound()];
        let mut discards = Self { summaries, need_helpers: false };
        for id in graph.reachable(module.functions.iter().map(|(id, _)| id)) {
            discards.summaries[id.index()] = discards.summarise(&module.functions[id].body);
        }
        discards
    }

    /// Whether a call of `function` may discard.
    pub fn reach(&self, function: FunctionId) -> bool {
        self.summaries[function.index()].discards
    }

    fn summarise(&mut self, body: &Body) -> Summary {
        let mut so_far = Summary::default();
        // Everything in a loop can follow everything else in it.
        let (mut outermost_loop, mut loop_involves_neighbours) = (None, false);
        for step in body.walk() {
            match step {
                Step::Inst(inst) => {
                    let here = self.of_op(body.op(inst));
                    self.need_helpers |= so_far.discards && here.involves_neighbours
                        || here.discards && loop_involves_neighbours;
                    if let Op::Loop(control) = body.op(inst) {
                        outermost_loop.get_or_insert(control);
                    }
                    if outermost_loop.is_some() && here.involves_neighbours {
                        loop_involves_neighbours = true;
                        self.need_helpers |= here.discards;
                    }
                    so_far.discards |= here.discards;
                    so_far.involves_neighbours |= here.involves_neighbours;
                }
                Step::End(control) if outermost_loop == Some(control) => {
                    (outermost_loop, loop_involves_neighbours) = (None, false);
                }
                _ => {}
            }
        }
        so_far
    }

    fn of_op(&self, op: Op) -> Summary {
        let involves_neighbours = match op {
            Op::Call(callee) => return self.summaries[callee.index()],
            Op::Builtin(builtin) => builtin.uniformity().is_some(),
            _ => matches!(op, Op::BeginInterlock | Op::EndInterlock),
        };
        Summary { discards: op == Op::Discard, involves_neighbours }
    }
}
