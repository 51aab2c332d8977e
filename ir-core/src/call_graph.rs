//! Which functions call which, and which globals they use.

use std::ops::Range;

use crate::{FunctionId, GlobalId, Module};

/// The calls and the uses of globals in a module, as it stood when the graph was made.
#[derive(Clone, Debug)]
pub struct CallGraph {
    nodes: Vec<Node>,
    callees: Vec<FunctionId>,
    globals: Vec<GlobalId>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    callees: Range<usize>,
    globals: Range<usize>,
}

impl CallGraph {
    /// Scans every function once.
    pub fn new(module: &Module) -> Self {
        let global_bound = module.globals.bound();
        let mut nodes = vec![Node::default(); module.functions.bound()];
        let (mut callees, mut globals) = (Vec::new(), Vec::with_capacity(global_bound));
        let mut last_user = vec![usize::MAX; global_bound];
        for (id, function) in module.functions.iter() {
            let (first_callee, first_global) = (callees.len(), globals.len());
            let body = &function.body;
            callees.extend(body.callees());
            body.for_each_global(|global| {
                if std::mem::replace(&mut last_user[global.index()], id.index()) != id.index() {
                    globals.push(global);
                }
            });
            nodes[id.index()] =
                Node { callees: first_callee..callees.len(), globals: first_global..globals.len() };
        }
        Self { nodes, callees, globals }
    }

    /// The functions that `function` calls itself, once for each call.
    pub fn callees(&self, function: FunctionId) -> &[FunctionId] {
        &self.callees[self.nodes[function.index()].callees.clone()]
    }

    /// The globals that `function` uses itself, each once.
    pub fn globals(&self, function: FunctionId) -> &[GlobalId] {
        &self.globals[self.nodes[function.index()].globals.clone()]
    }

    /// `roots` and all that they call, each once and after its callees.
    pub fn reachable(&self, roots: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
        let mut seen = vec![false; self.nodes.len()];
        let mut first_visit = |id: FunctionId| !std::mem::replace(&mut seen[id.index()], true);
        let (mut order, mut path) = (Vec::new(), Vec::new());
        for root in roots {
            path.extend(first_visit(root).then(|| (root, self.callees(root).iter())));
            while let Some((function, callees)) = path.last_mut() {
                if let Some(&callee) = callees.find(|&&callee| first_visit(callee)) {
                    path.push((callee, self.callees(callee).iter()));
                } else {
                    order.push(*function);
                    path.pop();
                }
            }
        }
        order
    }
}
