//! Uniformity analysis: collective operations must run in all invocations together.
//!
//! As in the specification, each function becomes a graph in which an edge says "this is uniform
//! only if that is". The flow walk builds it and lists the function's requirements. A requirement
//! that reaches a source of non-uniformity is reported, and one that reaches a parameter goes into
//! the function's summary, for its callers to meet.

mod flow;
mod graph;
mod operations;
mod report;
mod requirement;
mod summary;
mod variables;

use sinopia_ir_core::builtin::Uniformity;
use sinopia_ir_core::{Builtin, FunctionId, OpKind, OpSet, Span, Type, TypeFlags};

use self::flow::Flow;
use self::summary::Summary;
use super::filters::{Filters, Level, Levels, Rule};
use super::{Program, pointers};
use crate::Features;
use crate::diagnostic::{Severity, Sink};
use crate::limits::MAX_UNIFORMITY_NODES;

/// The invocations that must agree.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    /// A workgroup, or all of a draw.
    Workgroup,
    Subgroup,
}

const KINDS: [Uniformity; 4] =
    [Uniformity::Barrier, Uniformity::Derivative, Uniformity::Subgroup, Uniformity::SubgroupMatrix];

pub(super) fn check(program: &Program<'_>, filters: &Filters, features: Features, sink: &mut Sink) {
    if features.contains(Features::CHROMIUM_DISABLE_UNIFORMITY_ANALYSIS) {
        return;
    }
    let passes: &[(Scope, &[Uniformity])] = if features.contains(Features::SUBGROUP_UNIFORMITY) {
        &[(Scope::Workgroup, &KINDS[..2]), (Scope::Subgroup, &KINDS[2..])]
    } else {
        &[(Scope::Workgroup, &KINDS)]
    };
    let functions = program.module.functions.values();
    let present = functions.fold(OpSet::EMPTY, |ops, function| ops.union(*function.body.ops()));
    for &(scope, kinds) in passes {
        let mut pass = Pass { program, scope, policies: Default::default(), ops: OpSet::EMPTY };
        for &kind in kinds {
            pass.enforce(kind, present, filters);
        }
        if pass.ops != OpSet::EMPTY && !sink.is_full() {
            pass.run(sink);
        }
    }
}

/// How a pass treats one kind of collective operation.
#[derive(Default)]
enum Policy {
    #[default]
    Ignored,
    Error,
    Filtered(Levels),
}

/// The analysis of a module at one scope.
struct Pass<'a> {
    program: &'a Program<'a>,
    scope: Scope,
    policies: [Policy; KINDS.len()],
    /// The operations that may have a requirement.
    ops: OpSet,
}

impl Pass<'_> {
    fn enforce(&mut self, kind: Uniformity, present: OpSet, filters: &Filters) {
        let mut ops = BUILTINS_OF_KIND[kind as usize];
        if kind == Uniformity::SubgroupMatrix
            && self.program.module.types.any(TypeFlags::SUBGROUP_MATRIX)
        {
            ops = ops.union(OpSet::of(&[OpKind::Var, OpKind::Construct]));
        }
        if !present.intersects(ops) {
            return;
        }
        self.policies[kind as usize] = match rule_of(kind).map(|rule| filters.levels(rule)) {
            Some(levels) if levels.is_off_everywhere() => return,
            Some(levels) => Policy::Filtered(levels),
            None => Policy::Error,
        };
        self.ops = self.ops.union(ops);
    }

    fn level(&self, kind: Uniformity, place: Span) -> Level {
        match &self.policies[kind as usize] {
            Policy::Ignored => None,
            Policy::Error => Some(Severity::Error),
            Policy::Filtered(levels) => levels.at(place),
        }
    }

    fn run(&self, sink: &mut Sink) {
        let relevant = self.relevant_functions();
        let mut flow = Flow::new(self);
        for id in self.program.callees_first().filter(|id| relevant[id.index()]) {
            if flow.walk(id).is_err() {
                let span = self.program.module.functions[id].span;
                let message = "this function makes the uniformity analysis too large";
                sink.give_up(span, message, MAX_UNIFORMITY_NODES, "nodes");
                return;
            }
            flow.summaries[id.index()] = Summary::of(&mut flow, sink);
        }
    }

    /// The functions that lead to a collective operation, and those that give them values.
    fn relevant_functions(&self) -> Vec<bool> {
        let Program { module, graph, .. } = self.program;
        let mut relevant = self.program.per_function(false);
        for id in self.program.callees_first() {
            relevant[id.index()] = module.functions[id].body.ops().intersects(self.ops)
                || graph.callees(id).iter().any(|callee| relevant[callee.index()]);
        }
        let gives_values = |id: FunctionId| {
            let function = &module.functions[id];
            function.result != Type::VOID
                || function.params.iter().any(|param| pointers::is_local(module, param.ty))
        };
        for id in self.program.callees_first().rev() {
            if relevant[id.index()] {
                for &callee in graph.callees(id) {
                    relevant[callee.index()] = relevant[callee.index()] || gives_values(callee);
                }
            }
        }
        relevant
    }
}

/// The rule that filters failures of a kind, if they can be filtered.
fn rule_of(kind: Uniformity) -> Option<Rule> {
    match kind {
        Uniformity::Barrier => None,
        Uniformity::Derivative => Some(Rule::DerivativeUniformity),
        Uniformity::Subgroup => Some(Rule::SubgroupUniformity),
        Uniformity::SubgroupMatrix => Some(Rule::SubgroupMatrixUniformity),
    }
}

const BUILTINS_OF_KIND: [OpSet; KINDS.len()] = {
    let (mut sets, mut builtins) = ([OpSet::EMPTY; KINDS.len()], Builtin::ALL);
    while let [builtin, rest @ ..] = builtins {
        if let Some(kind) = builtin.uniformity() {
            sets[kind as usize] = sets[kind as usize].union(OpSet::builtins(&[*builtin]));
        }
        builtins = rest;
    }
    sets
};
