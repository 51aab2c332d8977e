//! A depth-first search, for the graphs that must have no cycle.

use std::ops::Range;

/// The successors of each node, in one list.
pub(crate) struct Edges {
    starts: Vec<usize>,
    targets: Vec<usize>,
}

pub(crate) struct Search {
    /// Every node, after those that it leads to.
    pub(crate) order: Vec<usize>,
    pub(crate) cycles: Vec<Cycle>,
}

pub(crate) struct Cycle {
    /// The lowest node that leads to the cycle.
    pub(crate) root: usize,
    /// The edge that closes it, counted over all nodes.
    pub(crate) edge: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    OnPath,
    Done,
}

impl Edges {
    pub(crate) fn new() -> Self {
        Self { starts: vec![0], targets: Vec::new() }
    }

    pub(crate) fn add_node(&mut self, successors: impl IntoIterator<Item = usize>) {
        self.targets.extend(successors);
        self.starts.push(self.targets.len());
    }

    fn edges_of(&self, node: usize) -> Range<usize> {
        self.starts[node]..self.starts[node + 1]
    }

    pub(crate) fn successors(&self, node: usize) -> &[usize] {
        &self.targets[self.edges_of(node)]
    }

    pub(crate) fn search(&self) -> Search {
        let mut states = vec![State::Unseen; self.starts.len() - 1];
        let (mut order, mut cycles, mut path) = (Vec::new(), Vec::new(), Vec::new());
        for root in 0..states.len() {
            path.extend((states[root] == State::Unseen).then(|| (root, self.edges_of(root))));
            while let Some((node, edges)) = path.last_mut() {
                states[*node] = State::OnPath;
                let Some(edge) = edges.next() else {
                    states[*node] = State::Done;
                    order.push(*node);
                    path.pop();
                    continue;
                };
                let target = self.targets[edge];
                match states[target] {
                    State::Unseen => path.push((target, self.edges_of(target))),
                    State::OnPath => cycles.push(Cycle { root, edge }),
                    State::Done => {}
                }
            }
        }
        Search { order, cycles }
    }
}
