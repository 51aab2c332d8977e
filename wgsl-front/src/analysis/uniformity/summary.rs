//! What the callers of a function need to know of its graph.

use smallvec::SmallVec;

use super::flow::Flow;
use super::graph::{Graph, Input, Link, LinkKind, Meaning, Node, Source};
use super::report::Failure;
use super::requirement::{Call, Need, Requirement};
use crate::diagnostic::{Severity, Sink};

/// The specification's tags for a function and its parameters.
#[derive(Clone, Default)]
pub(super) struct Summary {
    /// At most one for each input: the most severe.
    pub(super) demands: Vec<Demand>,
    pub(super) result: Dependence,
    /// What the pointers to function variables point at afterwards. Those that are given one value
    /// share one entry, so that a call costs their number plus that of the inputs, not the product.
    pub(super) outputs: Vec<Outputs>,
}

/// Pointer parameters, by position, whose contents depend on the same things.
#[derive(Clone)]
pub(super) struct Outputs {
    pub(super) params: SmallVec<[u32; 4]>,
    pub(super) dependence: Dependence,
}

/// An input that callers must keep uniform.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub(super) input: Input,
    pub(super) need: Need,
    /// The branch through which an argument steers the way to the need.
    pub(super) branch: Option<Link>,
    /// The next call on the way to the need.
    pub(super) call: Option<Call>,
}

/// When something that a function gives back is uniform.
#[derive(Clone)]
pub(super) enum Dependence {
    /// Never.
    Source(Source),
    /// If all of these are.
    Inputs(SmallVec<[Input; 3]>),
}

impl Default for Dependence {
    fn default() -> Self {
        Self::Inputs(SmallVec::new())
    }
}

impl Dependence {
    fn of(graph: &mut Graph, node: Node) -> Self {
        graph.forget_searches();
        let search = graph.search(node);
        let mut inputs = SmallVec::new();
        for (_, meaning) in graph.found(search) {
            match meaning {
                Meaning::Source(source) => return Self::Source(source),
                Meaning::Input(input) if input != Input::Control => inputs.push(input),
                _ => {}
            }
        }
        Self::Inputs(inputs)
    }
}

impl Summary {
    /// Checks the requirements of the function that `flow` has just walked, and sums it up.
    pub(super) fn of(flow: &mut Flow<'_>, sink: &mut Sink) -> Self {
        let mut summary = Self::default();
        // Searches share their marks, which keeps them linear and reports each source only once.
        // So the most severe must come first.
        for severity in [Severity::Error, Severity::Warning, Severity::Info] {
            for index in 0..flow.requirements.len() {
                let requirement = flow.requirements[index];
                if requirement.need.severity == severity {
                    summary.check(flow, requirement, sink);
                }
            }
        }
        let Flow { graph, returned, outputs, .. } = flow;
        summary.result = Dependence::of(graph, *returned);
        outputs.sort_by_key(|output| graph.origins(output.contents));
        let mut rest = &outputs[..];
        while let Some(first) = rest.first() {
            let origins = graph.origins(first.contents);
            let alike;
            (alike, rest) =
                rest.split_at(rest.partition_point(|it| graph.origins(it.contents) == origins));
            let params = alike.iter().map(|output| output.param).collect();
            summary
                .outputs
                .push(Outputs { params, dependence: Dependence::of(graph, first.contents) });
        }
        summary
    }

    fn check(&mut self, flow: &mut Flow<'_>, requirement: Requirement, sink: &mut Sink) {
        let search = flow.graph.search(requirement.node);
        let (graph, Requirement { need, call, .. }) = (&flow.graph, requirement);
        let earlier_demands = self.demands.len();
        for (node, meaning) in graph.found(search) {
            match meaning {
                Meaning::Source(source) => {
                    self.demands.truncate(earlier_demands);
                    if sink.has_room_for(need.severity) {
                        let links = graph.links_from(node).collect();
                        sink.report(Failure { flow, source, links, need, call }.report());
                    }
                    return;
                }
                Meaning::Input(input) => {
                    let branch = graph.links_from(node).find(|link| link.kind == LinkKind::Branch);
                    self.demands.push(Demand { input, need, branch, call });
                }
                Meaning::Join | Meaning::Link(_) => {}
            }
        }
    }
}
