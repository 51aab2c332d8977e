//! What each shader stage may use, itself or in the functions that it calls.

use sinopia_ir_core::builtin::Stages;
use sinopia_ir_core::{
    AddressSpace, Builtin, FunctionId, Global, Inst, Module, Op, OpKind, OpSet, Span, Stage,
    TextureClass, TypeFlags,
};

use super::Program;
use crate::diagnostic::{Diagnostic, Sink};

/// How a stage comes to run a function.
#[derive(Clone, Copy)]
struct Route {
    entry: FunctionId,
    /// What the entry point calls on the way, unless it is the function itself.
    first_call: Option<FunctionId>,
}

pub(super) fn check(program: &Program<'_>, sink: &mut Sink) {
    let mut routes = program.per_function([None::<Route>; Stage::ALL.len()]);
    for id in program.callees_first().rev() {
        if let Some(stage) = program.module.functions[id].stage() {
            routes[id.index()][stage as usize] = Some(Route { entry: id, first_call: None });
        }
        for &stage in Stage::ALL {
            let Some(route) = routes[id.index()][stage as usize] else { continue };
            for &callee in program.graph.callees(id) {
                let first_call = route.first_call.or(Some(callee));
                routes[callee.index()][stage as usize].get_or_insert(Route { first_call, ..route });
            }
            if !sink.is_full() {
                Use { program, function: id, stage, route }.check(sink);
            }
        }
    }
}

/// A function, as one stage runs it.
struct Use<'a> {
    program: &'a Program<'a>,
    function: FunctionId,
    stage: Stage,
    route: Route,
}

impl Use<'_> {
    fn check(&self, sink: &mut Sink) {
        let (module, stage) = (self.program.module, self.stage);
        let body = &module.functions[self.function].body;
        if let Some(inst) = body.matching(FORBIDDEN_OPS[stage as usize]).next() {
            let (what, allowed) = match body.op(inst) {
                Op::Builtin(builtin) => (format!("`{builtin}`"), builtin.stages()),
                _ => ("`discard`".to_owned(), Stages::FRAGMENT),
            };
            sink.report(self.error(body.span(inst), &what, allowed));
            return;
        }
        for &id in self.program.graph.globals(self.function) {
            let global = &module.globals[id];
            if let Some((kind, allowed)) = restriction(module, global)
                && !allowed.contains(Stages::of(stage))
            {
                let user = body.unordered().find(|&inst| body.operands(inst).contains(&id.into()));
                let span = user.map_or(global.span, |inst| body.span(inst));
                let error = self.error(span, &format!("the {kind} `{}`", global.name), allowed);
                sink.report(error.with_related(global.span, "declared here"));
                return;
            }
        }
        let holds_matrix = |&inst: &Inst| {
            module
                .types
                .flags(module.types.pointee(body.ty(inst)))
                .contains(TypeFlags::SUBGROUP_MATRIX)
        };
        if stage != Stage::Compute
            && module.types.any(TypeFlags::SUBGROUP_MATRIX)
            && let Some(inst) = body.unordered().find(holds_matrix)
        {
            sink.report(self.error(body.span(inst), "a subgroup matrix", Stages::COMPUTE));
        }
    }

    #[cold]
    fn error(&self, span: Span, what: &str, allowed: Stages) -> Diagnostic {
        let allowed: Vec<_> = Stage::ALL
            .iter()
            .filter(|&&stage| allowed.contains(Stages::of(stage)))
            .map(|stage| stage.name())
            .collect();
        let (functions, stage) = (&self.program.module.functions, self.stage);
        let entry = &functions[self.route.entry];
        let error = Diagnostic::error(span, format!("{what} cannot be used in a {stage} shader"))
            .with_label(format!("only {} shaders can use this", allowed.join(" and ")))
            .with_related(entry.span, format!("`{}` is a {stage} shader", entry.name));
        let Some(callee) = self.route.first_call else { return error };
        let call = entry.body.unordered().find(|&inst| entry.body.op(inst) == Op::Call(callee));
        let span = call.map_or(entry.span, |inst| entry.body.span(inst));
        error
            .with_related(span, format!("it reaches `{}` from here", functions[self.function].name))
    }
}

/// What a global is and the stages that can use it, unless all can.
fn restriction(module: &Module, global: &Global) -> Option<(&'static str, Stages)> {
    const NOT_VERTEX: Stages = Stages::VERTEX.complement();
    let pointer = module.pointer_of(global);
    match pointer.space {
        AddressSpace::Workgroup => Some(("workgroup variable", Stages::COMPUTE)),
        AddressSpace::PixelLocal => Some(("pixel-local variable", Stages::FRAGMENT)),
        AddressSpace::Storage if pointer.access.writes() => {
            Some(("writable storage buffer", NOT_VERTEX))
        }
        AddressSpace::Handle => match module.types.as_texture(pointer.pointee)?.class {
            TextureClass::Storage(_, access) if access.writes() => {
                Some(("writable storage texture", NOT_VERTEX))
            }
            TextureClass::TexelBuffer(_, access) if access.writes() => {
                Some(("writable texel buffer", NOT_VERTEX))
            }
            TextureClass::InputAttachment(_) => Some(("input attachment", Stages::FRAGMENT)),
            _ => None,
        },
        _ => None,
    }
}

const FORBIDDEN_OPS: [OpSet; 3] =
    [forbidden_ops(Stage::Vertex), forbidden_ops(Stage::Fragment), forbidden_ops(Stage::Compute)];

const fn forbidden_ops(stage: Stage) -> OpSet {
    let mut ops =
        if matches!(stage, Stage::Fragment) { OpSet::EMPTY } else { OpSet::of(&[OpKind::Discard]) };
    let mut builtins = Builtin::ALL;
    while let [builtin, rest @ ..] = builtins {
        if !builtin.stages().contains(Stages::of(stage)) {
            ops = ops.union(OpSet::builtins(&[*builtin]));
        }
        builtins = rest;
    }
    ops
}
