//! The rules that look across functions: stages, bindings, aliasing and uniformity.
//!
//! They read the IR that the resolver has just emitted, where names are resolved and pointers lead
//! straight to their variables. They rely on it to mirror the text: instructions have their spans
//! and were created in source order, no branch or load is folded away, and unreachable statements
//! are still there, after their block's terminator.

mod aliasing;
mod bindings;
mod filters;
mod pointers;
mod stages;
mod uniformity;

use sinopia_ir_core::{CallGraph, FunctionId, Module, Span};

pub(crate) use self::filters::{Filters, Rule};
use crate::Features;
use crate::diagnostic::Sink;

/// A module that has resolved without errors.
struct Program<'a> {
    module: &'a Module,
    source: &'a str,
    graph: CallGraph,
}

impl Program<'_> {
    /// Every function, each after those that it calls, which is the order they were resolved in.
    fn callees_first(&self) -> impl DoubleEndedIterator<Item = FunctionId> {
        self.module.functions.iter().map(|(id, _)| id)
    }

    fn text(&self, span: Span) -> &str {
        &self.source[span.range()]
    }

    /// A side table with one entry for each function.
    fn per_function<T: Clone>(&self, value: T) -> Vec<T> {
        vec![value; self.module.functions.bound()]
    }
}

/// Runs every analysis.
pub(crate) fn check(
    module: &Module,
    source: &str,
    features: Features,
    filters: &Filters,
    sink: &mut Sink,
) {
    let program = Program { module, source, graph: CallGraph::new(module) };
    stages::check(&program, sink);
    bindings::check(&program, sink);
    aliasing::check(&program, sink);
    uniformity::check(&program, filters, features, sink);
}
