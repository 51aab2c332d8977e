//! Directed graphs over small integers, and their dominator trees. Nothing here recurses.

use bumpalo::Bump;

use crate::context::List;

/// No node.
pub(crate) const NONE: u32 = u32::MAX;

/// Each node's neighbours, in one array.
pub(crate) struct Graph<'a> {
    /// Where each node's neighbours end.
    ends: List<'a, u32>,
    edges: List<'a, u32>,
}

impl<'a> Graph<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Graph { ends: List::new_in(arena), edges: List::new_in(arena) }
    }

    pub fn clear(&mut self, nodes: usize) {
        self.ends.clear();
        self.edges.clear();
        self.ends.reserve(nodes);
        self.edges.reserve(2 * nodes);
    }

    /// Adds an edge from the node that the next [`Graph::end_node`] adds.
    pub fn push_edge(&mut self, to: u32) {
        self.edges.push(to);
    }

    pub fn end_node(&mut self) {
        self.ends.push(self.edges.len() as u32);
    }

    pub fn len(&self) -> u32 {
        self.ends.len() as u32
    }

    #[inline]
    pub fn neighbours(&self, node: u32) -> &[u32] {
        let start = node.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.edges[start as usize..self.ends[node as usize] as usize]
    }

    /// Becomes `graph` with every edge turned round. Each node's neighbours rise.
    pub fn reverse(&mut self, graph: &Graph) {
        self.clear(graph.ends.len());
        self.ends.resize(graph.ends.len(), 0);
        self.edges.resize(graph.edges.len(), 0);
        graph.edges.iter().for_each(|&to| self.ends[to as usize] += 1);
        let mut start = 0;
        for end in &mut self.ends {
            start += std::mem::replace(end, start);
        }
        for from in 0..graph.len() {
            for &to in graph.neighbours(from) {
                self.edges[self.ends[to as usize] as usize] = from;
                self.ends[to as usize] += 1;
            }
        }
    }
}

/// The dominator tree from node 0, by Lengauer and Tarjan's method with path compression.
pub(crate) struct Dominators<'a> {
    nodes: List<'a, Node>,
    /// The reachable nodes, as a depth-first search enters them.
    preorder: List<'a, u32>,
    /// The same, as it leaves them.
    postorder: List<'a, u32>,
    stack: List<'a, (u32, u32)>,
}

#[derive(Clone, Copy)]
struct Node {
    entered: u32,
    left: u32,
    parent: u32,
    dominator: u32,
    /// The node's interval in the dominator tree, which holds those of all that it dominates.
    start: u32,
    size: u32,
    /// The semidominator's `entered`.
    semi: u32,
    /// The compressed link towards the root, and the node with the least `semi` on the way.
    ancestor: u32,
    best: u32,
    /// The nodes whose semidominator this is, as a linked list.
    bucket: u32,
    next: u32,
}

const UNREACHED: Node = Node {
    entered: NONE,
    left: NONE,
    parent: NONE,
    dominator: NONE,
    start: NONE,
    size: 0,
    semi: NONE,
    ancestor: NONE,
    best: NONE,
    bucket: NONE,
    next: NONE,
};

impl<'a> Dominators<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Dominators {
            nodes: List::new_in(arena),
            preorder: List::new_in(arena),
            postorder: List::new_in(arena),
            stack: List::new_in(arena),
        }
    }

    pub fn compute(&mut self, successors: &Graph, predecessors: &Graph) {
        self.search(successors);
        for index in (1..self.preorder.len()).rev() {
            self.link(self.preorder[index], predecessors);
        }
        for &node in &self.preorder[1..] {
            let Node { dominator, semi, .. } = self.nodes[node as usize];
            if dominator != self.preorder[semi as usize] {
                self.nodes[node as usize].dominator = self.nodes[dominator as usize].dominator;
            }
        }
        self.number();
    }

    #[inline]
    pub fn is_reachable(&self, node: u32) -> bool {
        self.nodes[node as usize].entered != NONE
    }

    /// Whether both are reachable, and every path to `node` passes `dominator`.
    #[inline]
    pub fn dominates(&self, dominator: u32, node: u32) -> bool {
        let outer = &self.nodes[dominator as usize];
        self.nodes[node as usize].start.wrapping_sub(outer.start) < outer.size
    }

    /// The closest strict dominator, or [`NONE`].
    #[inline]
    pub fn parent(&self, node: u32) -> u32 {
        self.nodes[node as usize].dominator
    }

    /// Whether an edge from a reachable node leads to one of its ancestors in the search.
    #[inline]
    pub fn is_back_edge(&self, from: u32, to: u32) -> bool {
        self.nodes[to as usize].left >= self.nodes[from as usize].left
    }

    /// The reachable nodes, each after those that it leads to by edges other than back edges.
    pub fn postorder(&self) -> &[u32] {
        &self.postorder
    }

    fn search(&mut self, successors: &Graph) {
        let count = successors.len() as usize;
        self.nodes.clear();
        self.nodes.resize(count, UNREACHED);
        for order in [&mut self.preorder, &mut self.postorder] {
            order.clear();
            order.reserve(count);
        }
        self.stack.reserve(count);
        self.search_from(0, successors);
    }

    /// Carries the search on from another root. Only the orders and back edges mean anything for what that finds.
    pub fn search_from(&mut self, root: u32, successors: &Graph) {
        if !self.is_reachable(root) {
            self.enter(root, NONE);
        }
        while let Some((node, next)) = self.stack.last_mut() {
            let node = *node;
            if let Some(&successor) = successors.neighbours(node).get(*next as usize) {
                *next += 1;
                if !self.is_reachable(successor) {
                    self.enter(successor, node);
                }
            } else {
                self.nodes[node as usize].left = self.postorder.len() as u32;
                self.postorder.push(node);
                self.stack.pop();
            }
        }
    }

    fn enter(&mut self, node: u32, parent: u32) {
        let entered = self.preorder.len() as u32;
        self.nodes[node as usize] =
            Node { entered, parent, semi: entered, best: node, size: 1, ..UNREACHED };
        self.preorder.push(node);
        self.stack.push((node, 0));
    }

    /// Finds a node's semidominator, and settles the nodes that were waiting for its parent.
    fn link(&mut self, node: u32, predecessors: &Graph) {
        let Node { parent, mut semi, .. } = self.nodes[node as usize];
        for &predecessor in predecessors.neighbours(node) {
            if predecessor == parent {
                semi = semi.min(self.nodes[parent as usize].entered);
            } else if self.is_reachable(predecessor) {
                let best = self.least_semi(predecessor);
                semi = semi.min(self.nodes[best as usize].semi);
            }
        }
        let own = &mut self.nodes[node as usize];
        (own.semi, own.ancestor, own.dominator) = (semi, parent, parent);
        // A node whose semidominator is its parent has nothing to wait for.
        if self.preorder[semi as usize] != parent {
            self.nodes[node as usize].next = std::mem::replace(
                &mut self.nodes[self.preorder[semi as usize] as usize].bucket,
                node,
            );
        }

        let mut waiting = std::mem::replace(&mut self.nodes[parent as usize].bucket, NONE);
        while waiting != NONE {
            let best = self.least_semi(waiting);
            let is_lower = self.nodes[best as usize].semi < self.nodes[waiting as usize].semi;
            self.nodes[waiting as usize].dominator = if is_lower { best } else { parent };
            waiting = self.nodes[waiting as usize].next;
        }
    }

    /// The node with the least semidominator on the linked path above `node`.
    fn least_semi(&mut self, node: u32) -> u32 {
        let mut below = node;
        loop {
            let above = self.nodes[below as usize].ancestor;
            if above == NONE || self.nodes[above as usize].ancestor == NONE {
                break;
            }
            self.stack.push((below, above));
            below = above;
        }
        while let Some((below, above)) = self.stack.pop() {
            let Node { best, ancestor, .. } = self.nodes[above as usize];
            if self.nodes[best as usize].semi
                < self.nodes[self.nodes[below as usize].best as usize].semi
            {
                self.nodes[below as usize].best = best;
            }
            self.nodes[below as usize].ancestor = ancestor;
        }
        self.nodes[node as usize].best
    }

    fn number(&mut self) {
        for &node in self.preorder[1..].iter().rev() {
            let Node { dominator, size, .. } = self.nodes[node as usize];
            self.nodes[dominator as usize].size += size;
        }
        // `next` is free by now, and becomes the first number not yet given to a child.
        (self.nodes[0].start, self.nodes[0].next) = (0, 1);
        for &node in &self.preorder[1..] {
            let Node { dominator, size, .. } = self.nodes[node as usize];
            let start = self.nodes[dominator as usize].next;
            self.nodes[dominator as usize].next += size;
            (self.nodes[node as usize].start, self.nodes[node as usize].next) = (start, start + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The nodes that can be reached from node 0 without passing `avoided`, as a mask.
    fn reached(graph: &Graph, avoided: u32) -> u32 {
        let (mut seen, mut pending) = (0, vec![0]);
        while let Some(node) = pending.pop() {
            if node != avoided && seen >> node & 1 == 0 {
                seen |= 1 << node;
                pending.extend(graph.neighbours(node));
            }
        }
        seen
    }

    #[test]
    fn dominance_follows_its_definition_on_random_graphs() {
        let mut rng = fastrand::Rng::with_seed(1);
        let arena = &Bump::new();
        let (mut graph, mut reversed) = (Graph::new(arena), Graph::new(arena));
        let mut dominators = Dominators::new(arena);
        for _ in 0..2_000 {
            let count = rng.u32(1..16);
            graph.clear(0);
            for _ in 0..count {
                (0..rng.u32(..4)).for_each(|_| graph.push_edge(rng.u32(..count)));
                graph.end_node();
            }
            reversed.reverse(&graph);
            dominators.compute(&graph, &reversed);
            for dominator in 0..count {
                let dominated = (0..count).filter(|&node| dominators.dominates(dominator, node));
                let expected = reached(&graph, NONE) & !reached(&graph, dominator);
                assert_eq!(dominated.fold(0, |mask, node| mask | 1 << node), expected);
            }
        }
    }
}
