//! Tells the story of a failure, from the source of non-uniformity to the operation that it upsets.

use sinopia_ir_core::{AddressSpace, Builtin, FunctionId, Span};

use super::flow::Flow;
use super::graph::{Input, Link, LinkKind, Source, SourceKind};
use super::requirement::{Call, Collective, Need};
use super::{Scope, rule_of};
use crate::diagnostic::Diagnostic;

/// How many steps are shown from each end of a long chain of links, and how many calls.
const SHOWN: usize = 4;

pub(super) struct Failure<'a> {
    pub(super) flow: &'a Flow<'a>,
    pub(super) source: Source,
    /// From the source to the requirement.
    pub(super) links: Vec<Link>,
    pub(super) need: Need,
    pub(super) call: Option<Call>,
}

impl Failure<'_> {
    #[cold]
    pub(super) fn report(mut self) -> Diagnostic {
        self.links.dedup_by(|a, b| a.span == b.span && a.kind == b.kind);
        let mut skipped = self.links.len().saturating_sub(2 * SHOWN);
        if skipped > 0 {
            self.links.drain(SHOWN..SHOWN + skipped);
        }
        let mut steps = vec![(self.source.span, self.describe_source())];
        steps.extend(self.links.iter().map(|&link| (self.place(link), self.describe_link(link))));
        let mut next = self.call;
        for _ in 0..SHOWN {
            let Some(call) = next else { break };
            steps.push((call.span, self.describe_call(call)));
            let demands = &self.flow.summaries[call.callee.index()].demands;
            let demand = demands.iter().find(|demand| demand.input == call.input);
            steps.extend(
                demand.and_then(|it| it.branch).map(|it| (it.span, self.describe_link(it))),
            );
            next = demand.and_then(|demand| demand.call);
        }
        skipped += usize::from(next.is_some());

        let (message, last_step) = self.describe_need();
        let mut diagnostic = Diagnostic::new(self.need.severity, self.need.span, message)
            .with_label(format!("{}. {last_step}", steps.len() + 1));
        for (number, (span, text)) in (1..).zip(steps) {
            diagnostic = diagnostic.with_related(span, format!("{number}. {text}"));
        }
        if skipped > 0 {
            diagnostic = diagnostic.with_note("some steps of this long chain are left out");
        }
        self.advise(diagnostic)
    }

    fn name(&self, function: FunctionId) -> &str {
        &self.flow.pass.program.module.functions[function].name
    }

    fn text(&self, span: Span) -> &str {
        self.flow.pass.program.text(span)
    }

    /// A loop is shown by its keyword, so that its label does not wrap around all the others.
    fn place(&self, Link { kind, span }: Link) -> Span {
        let keyword = self.text(span).find(|c: char| !c.is_ascii_alphabetic());
        match keyword.filter(|_| kind == LinkKind::Iteration) {
            Some(length) => Span::new(span.start, span.start + length.max(1) as u32),
            None => span,
        }
    }

    fn describe_source(&self) -> String {
        match self.source.kind {
            SourceKind::StageInput => {
                format!(
                    "the input `{}` may differ between invocations",
                    self.text(self.source.span)
                )
            }
            SourceKind::Load(AddressSpace::Private) => {
                "each invocation has its own copy of a `private` variable".to_owned()
            }
            SourceKind::Load(space) => {
                format!("invocations may read different values from writable `{space}` memory")
            }
            SourceKind::Builtin(builtin) => {
                format!("the result of `{builtin}` may differ between invocations")
            }
        }
    }

    fn describe_link(&self, link: Link) -> String {
        match link.kind {
            LinkKind::Branch => "so invocations may take different paths here".to_owned(),
            LinkKind::Jump => "so only some of them may leave here".to_owned(),
            LinkKind::Iteration => "so only some of them may run the next iteration".to_owned(),
            LinkKind::Assignment => "so this variable may differ too".to_owned(),
            LinkKind::Returned(callee) => {
                format!("so the result of `{}` may differ too", self.name(callee))
            }
            LinkKind::WrittenBy(callee) => {
                format!("so what `{}` leaves behind its pointer may differ too", self.name(callee))
            }
        }
    }

    fn describe_call(&self, call: Call) -> String {
        let callee = &self.flow.pass.program.module.functions[call.callee];
        let (name, param) = (&callee.name, |position: u32| &callee.params[position as usize].name);
        match call.input {
            Input::Control => format!("so only some of them may call `{name}`"),
            Input::Value(position) => format!("so `{}` may differ in `{name}`", param(position)),
            Input::Contents(position) => {
                format!("so `*{}` may differ in `{name}`", param(position))
            }
        }
    }

    fn describe_need(&self) -> (String, String) {
        let (what, verb) = match self.need.collective {
            Collective::Builtin(builtin) => (format!("`{builtin}`"), "called"),
            Collective::MatrixConstructor => {
                ("a subgroup matrix's constructor".to_owned(), "called")
            }
            Collective::MatrixVariable => ("a subgroup matrix variable".to_owned(), "declared"),
        };
        let uniform = match self.flow.pass.scope {
            Scope::Workgroup => "uniform",
            Scope::Subgroup => "subgroup-uniform",
        };
        match self.need.input {
            Input::Control => (
                format!("{what} must be {verb} in {uniform} control flow"),
                "but all of them must get here together".to_owned(),
            ),
            Input::Value(position) | Input::Contents(position) => (
                format!("argument {} of {what} must be {uniform}", position + 1),
                format!("but argument {} must be the same in all of them", position + 1),
            ),
        }
    }

    fn advise(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        if let Some(rule) = self.need.collective.kind().and_then(rule_of) {
            let name = rule.name();
            diagnostic = diagnostic
                .with_note(format!("`diagnostic(off, {name});` allows this, at your own risk"));
        }
        let help = match (self.need.collective, self.source.kind) {
            (Collective::Builtin(Builtin::TextureSample | Builtin::TextureSampleBias), _) => {
                "sample before the branch, or use `textureSampleLevel` or `textureSampleGrad`"
            }
            (Collective::Builtin(Builtin::TextureSampleCompare), _) => {
                "sample before the branch, or use `textureSampleCompareLevel`"
            }
            (_, SourceKind::Load(AddressSpace::Workgroup)) => {
                "`workgroupUniformLoad` reads a value that all invocations agree on"
            }
            _ => return diagnostic,
        };
        diagnostic.with_help(help)
    }
}
