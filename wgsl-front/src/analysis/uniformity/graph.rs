//! The uniformity graph of one function.

use sinopia_ir_core::{AddressSpace, Builtin, FunctionId, Span};

/// A claim that a value, or the control flow at some point, is uniform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node(u32);

impl Node {
    /// The claim that always holds.
    pub(super) const UNIFORM: Self = Self(0);
}

/// What a caller gives a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Input {
    /// The control flow at the call.
    Control,
    /// The argument at this position.
    Value(u32),
    /// What the argument at this position points at.
    Contents(u32),
}

/// A place where invocations may come to differ.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub(super) kind: SourceKind,
    pub(super) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum SourceKind {
    StageInput,
    Load(AddressSpace),
    Builtin(Builtin),
}

/// A place that passes non-uniformity on, and is worth showing to the user.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub(super) kind: LinkKind,
    pub(super) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LinkKind {
    Branch,
    /// Control flow stays divided after this statement, which some invocations leave by a jump.
    Jump,
    /// The end of this loop's body decides who runs the next iteration.
    Iteration,
    Assignment,
    Returned(FunctionId),
    WrittenBy(FunctionId),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Join,
    Link(Link),
    Source(Source),
    Input(Input),
}

/// Each node holds only if its two premises do. Longer lists of premises are chains of joins, so
/// the whole graph is one array.
#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<NodeData>,
    /// The nodes that searches have reached, in order.
    visited: Vec<Node>,
}

struct NodeData {
    premises: [Node; 2],
    meaning: Meaning,
    /// The node that a search came from: the node itself for a start, `UNIFORM` if not reached.
    reached_from: Node,
}

impl Graph {
    pub(super) fn reset(&mut self) {
        self.nodes.clear();
        self.visited.clear();
        self.add(Meaning::Join, Node::UNIFORM, Node::UNIFORM);
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The node that will be added next.
    pub(super) fn next_node(&self) -> Node {
        Node(self.nodes.len() as u32)
    }

    pub(super) fn add(&mut self, meaning: Meaning, first: Node, second: Node) -> Node {
        let node = self.next_node();
        self.nodes.push(NodeData {
            premises: [first, second],
            meaning,
            reached_from: Node::UNIFORM,
        });
        node
    }

    pub(super) fn leaf(&mut self, meaning: Meaning) -> Node {
        self.add(meaning, Node::UNIFORM, Node::UNIFORM)
    }

    /// A node that holds only if both do.
    #[inline]
    pub(super) fn join(&mut self, first: Node, second: Node) -> Node {
        if first == Node::UNIFORM || first == second {
            second
        } else if second == Node::UNIFORM {
            first
        } else {
            self.add(Meaning::Join, first, second)
        }
    }

    /// Like [`Self::join`], but errors that pass through the node point at `span`.
    #[inline]
    pub(super) fn link(&mut self, kind: LinkKind, span: Span, first: Node, second: Node) -> Node {
        if [first, second] == [Node::UNIFORM; 2] {
            return Node::UNIFORM;
        }
        self.add(Meaning::Link(Link { kind, span }), first, second)
    }

    /// Gives a loop's header the premise from the end of an iteration.
    pub(super) fn close_cycle(&mut self, header: Node, back: Node) {
        self.nodes[header.0 as usize].premises[1] = back;
    }

    pub(super) fn meaning(&self, node: Node) -> Meaning {
        self.nodes[node.0 as usize].meaning
    }

    /// What a node rests on: its premises, or itself if it is a leaf.
    pub(super) fn origins(&self, node: Node) -> [Node; 2] {
        match self.meaning(node) {
            Meaning::Join | Meaning::Link(_) => self.nodes[node.0 as usize].premises,
            Meaning::Source(_) | Meaning::Input(_) => [node, Node::UNIFORM],
        }
    }

    /// Finds what `start` rests on and no earlier search has found, nearest first.
    pub(super) fn search(&mut self, start: Node) -> std::ops::Range<usize> {
        let first = self.visited.len();
        self.reach(start, start);
        let mut next = first;
        while let Some(&node) = self.visited.get(next) {
            for premise in self.nodes[node.0 as usize].premises {
                self.reach(premise, node);
            }
            next += 1;
        }
        first..next
    }

    fn reach(&mut self, node: Node, from: Node) {
        let data = &mut self.nodes[node.0 as usize];
        if node != Node::UNIFORM && data.reached_from == Node::UNIFORM {
            data.reached_from = from;
            self.visited.push(node);
        }
    }

    /// The nodes that a search found, with their meanings.
    pub(super) fn found(
        &self,
        search: std::ops::Range<usize>,
    ) -> impl Iterator<Item = (Node, Meaning)> {
        self.visited[search].iter().map(|&node| (node, self.meaning(node)))
    }

    /// The links on the way from a node back to the start of the search that found it.
    pub(super) fn links_from(&self, node: Node) -> impl Iterator<Item = Link> {
        let back = |&node: &Node| {
            Some(self.nodes[node.0 as usize].reached_from).filter(|&from| from != node)
        };
        std::iter::successors(Some(node), back).filter_map(|node| match self.meaning(node) {
            Meaning::Link(link) => Some(link),
            _ => None,
        })
    }

    /// Lets later searches find again what earlier ones have.
    pub(super) fn forget_searches(&mut self) {
        for node in self.visited.drain(..) {
            self.nodes[node.0 as usize].reached_from = Node::UNIFORM;
        }
    }
}
