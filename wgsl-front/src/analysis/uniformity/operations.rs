//! The rules for parameters, memory, expressions and calls.

use std::ops::Range;

use sinopia_ir_core::builtin::Uniformity;
use sinopia_ir_core::{
    Access, Body, Builtin, BuiltinValue, Function, FunctionId, Inst, Io, LocalIndex, Op, Span,
    Stage, TextureClass, Type, TypeFlags, TypeKind, Value,
};
use smallvec::SmallVec;

use super::Scope;
use super::flow::{Flow, Output};
use super::graph::{Input, LinkKind, Meaning, Node, Source, SourceKind};
use super::requirement::{Call, Collective, Need, Requirement};
use super::summary::{Dependence, Outputs};
use super::variables::Variable;
use crate::analysis::pointers;

impl Flow<'_> {
    pub(super) fn declare_inputs(&mut self, function: &Function) {
        let (module, body) = (self.pass.program.module, &function.body);
        let insts = body.params(Body::ENTRY).iter().filter_map(|param| param.as_inst());
        let params = function.params.iter().zip(insts);
        if let Some(stage) = function.stage() {
            self.control = Node::UNIFORM;
            for (param, inst) in params {
                if !self.is_uniform_input(stage, param.ty, param.io) {
                    self.locals[inst.index()].value =
                        self.source(SourceKind::StageInput, body.span(inst));
                }
            }
            return;
        }
        self.control = self.graph.leaf(Meaning::Input(Input::Control));
        for (position, (param, inst)) in (0..).zip(params) {
            self.locals[inst.index()].value =
                self.graph.leaf(Meaning::Input(Input::Value(position)));
            if pointers::is_local(module, param.ty) {
                let initial = self.graph.leaf(Meaning::Input(Input::Contents(position)));
                let variable = self.variables.declare(initial);
                self.locals[inst.index()].variable = Some(variable);
                let (last_returned, contents) = Default::default();
                self.outputs.push(Output { param: position, variable, last_returned, contents });
            }
        }
    }

    fn is_uniform_input(&self, stage: Stage, ty: Type, io: Io) -> bool {
        let is_uniform = |io: Io| match io.builtin {
            Some(BuiltinValue::WorkgroupId | BuiltinValue::NumWorkgroups) => true,
            Some(BuiltinValue::NumSubgroups) => true,
            Some(BuiltinValue::SubgroupSize) => stage == Stage::Compute,
            Some(BuiltinValue::SubgroupId) => self.pass.scope == Scope::Subgroup,
            _ => false,
        };
        match self.pass.program.module.types.as_struct(ty) {
            Some(structure) => structure.members.iter().all(|member| is_uniform(member.io)),
            None => is_uniform(io),
        }
    }

    fn source(&mut self, kind: SourceKind, span: Span) -> Node {
        self.graph.leaf(Meaning::Source(Source { kind, span }))
    }

    #[inline]
    pub(super) fn value(&self, value: Value) -> Node {
        value.as_inst().map_or(Node::UNIFORM, |inst| self.locals[inst.index()].value)
    }

    #[inline]
    fn operands(&mut self, body: &Body, inst: Inst) -> Node {
        let operands = body.operands(inst).iter();
        operands.fold(Node::UNIFORM, |sum, &operand| self.graph.join(sum, self.value(operand)))
    }

    pub(super) fn operands_in_control(&mut self, body: &Body, inst: Inst) -> Node {
        let operands = self.operands(body, inst);
        self.graph.join(operands, self.control)
    }

    /// The function variable that a value points into, if it does.
    #[inline]
    pub(super) fn variable_under(&self, body: &Body, pointer: Value) -> Option<Variable> {
        self.locals[pointers::root(body, pointer).as_inst()?.index()].variable
    }

    /// Any instruction that does not steer control flow.
    #[inline]
    pub(super) fn operation(&mut self, body: &Body, inst: Inst) {
        self.locals[inst.index()].value = match body.op(inst) {
            Op::Var => return self.declare_variable(body, inst),
            Op::Store => return self.store(body, inst),
            Op::Load => self.load(body, inst),
            Op::Call(callee) => self.call(body, inst, callee),
            Op::Builtin(builtin) => self.builtin(body, inst, builtin),
            Op::Construct if self.holds_subgroup_matrix(body.ty(inst)) => {
                let kind = self.pass.program.module.types.kind(body.ty(inst));
                let is_matrix = matches!(kind, TypeKind::SubgroupMatrix(_));
                let arguments = if is_matrix { body.operands(inst).len() } else { 0 };
                self.require(body, inst, Collective::MatrixConstructor, 0..arguments);
                self.operands(body, inst)
            }
            _ => self.operands(body, inst),
        };
    }

    fn holds_subgroup_matrix(&self, ty: Type) -> bool {
        let types = &self.pass.program.module.types;
        types.any(TypeFlags::SUBGROUP_MATRIX)
            && types.flags(types.pointee(ty)).contains(TypeFlags::SUBGROUP_MATRIX)
    }

    fn declare_variable(&mut self, body: &Body, inst: Inst) {
        if body.operands(inst).is_empty() && self.holds_subgroup_matrix(body.ty(inst)) {
            self.require(body, inst, Collective::MatrixVariable, 0..0);
        }
        let initial = self.operands(body, inst);
        let value = self.graph.link(LinkKind::Assignment, body.span(inst), initial, self.control);
        self.locals[inst.index()].variable = Some(self.variables.declare(value));
    }

    fn load(&mut self, body: &Body, inst: Inst) -> Node {
        let (module, pointer) = (self.pass.program.module, body.operands(inst)[0]);
        if let Some(variable) = self.variable_under(body, pointer) {
            return self.graph.join(self.variables.get(variable), self.value(pointer));
        }
        match module.types.as_pointer(module.type_of(body, pointer)) {
            Some(ty) if ty.access.writes() => {
                self.source(SourceKind::Load(ty.space), body.span(inst))
            }
            _ => self.value(pointer),
        }
    }

    fn store(&mut self, body: &Body, inst: Inst) {
        let &[pointer, value] = body.operands(inst) else { return };
        if let Some(variable) = self.variable_under(body, pointer) {
            let kept = self.kept_by_write(body, variable, pointer);
            let span = body.span(inst);
            let written =
                self.graph.link(LinkKind::Assignment, span, self.value(value), self.control);
            let value = self.graph.join(written, kept);
            self.variables.set(variable, value);
        }
    }

    /// What a variable still depends on after a write through `pointer`: nothing if that points at
    /// all of it.
    fn kept_by_write(&mut self, body: &Body, variable: Variable, pointer: Value) -> Node {
        if pointers::root(body, pointer) == pointer {
            return Node::UNIFORM;
        }
        self.graph.join(self.variables.get(variable), self.value(pointer))
    }

    fn builtin(&mut self, body: &Body, inst: Inst, builtin: Builtin) -> Node {
        use Builtin::*;
        if let Some(kind) = builtin.uniformity() {
            let arguments = match builtin {
                WorkgroupUniformLoad => 0..1,
                SubgroupShuffleUp | SubgroupShuffleDown | SubgroupShuffleXor => 1..2,
                _ if kind == Uniformity::SubgroupMatrix => 0..body.operands(inst).len(),
                _ => 0..0,
            };
            self.require(body, inst, Collective::Builtin(builtin), arguments);
        }
        let differs = match builtin {
            TextureLoad => self.is_writable_texture(body, body.operands(inst)[0]),
            InputAttachmentLoad => true,
            SubgroupAdd
            | SubgroupAll
            | SubgroupAnd
            | SubgroupAny
            | SubgroupBallot
            | SubgroupBroadcast
            | SubgroupBroadcastFirst
            | SubgroupMax
            | SubgroupMin
            | SubgroupMul
            | SubgroupOr
            | SubgroupXor => self.pass.scope == Scope::Workgroup,
            _ => {
                builtin.is_atomic()
                    || matches!(
                        builtin.uniformity(),
                        Some(Uniformity::Derivative | Uniformity::Subgroup)
                    )
            }
        };
        if differs {
            self.source(SourceKind::Builtin(builtin), body.span(inst))
        } else {
            self.operands(body, inst)
        }
    }

    fn is_writable_texture(&self, body: &Body, texture: Value) -> bool {
        let module = self.pass.program.module;
        let class = module.types.as_texture(module.type_of(body, texture)).map(|it| it.class);
        matches!(class, Some(TextureClass::Storage(_, Access::ReadWrite)))
    }

    /// Requires the control flow at a collective operation to be uniform, and some of its
    /// arguments.
    fn require(
        &mut self,
        body: &Body,
        inst: Inst,
        collective: Collective,
        arguments: Range<usize>,
    ) {
        let span = body.span(inst);
        let Some(severity) = collective.kind().and_then(|kind| self.pass.level(kind, span)) else {
            return;
        };
        let arguments = arguments.map(|position| Input::Value(position as u32));
        for input in std::iter::once(Input::Control).chain(arguments) {
            let node = self.input(body, inst, input);
            let need = Need { collective, input, span, severity };
            self.requirements.push(Requirement { node, need, call: None });
        }
    }

    /// What a call gives its callee.
    fn input(&mut self, body: &Body, call: Inst, input: Input) -> Node {
        let argument = |position: u32| body.operands(call)[position as usize];
        match input {
            Input::Control => self.control,
            Input::Value(position) => self.value(argument(position)),
            Input::Contents(position) => {
                let pointer = argument(position);
                let variable = self.variable_under(body, pointer);
                let contents = variable.map_or(Node::UNIFORM, |it| self.variables.get(it));
                self.graph.join(contents, self.value(pointer))
            }
        }
    }

    fn call(&mut self, body: &Body, inst: Inst, callee: FunctionId) -> Node {
        let (summary, span) =
            (std::mem::take(&mut self.summaries[callee.index()]), body.span(inst));
        for demand in &summary.demands {
            let given = self.input(body, inst, demand.input);
            let node = self.graph.join(given, self.control);
            let call = Some(Call { callee, input: demand.input, span });
            self.requirements.push(Requirement { node, need: demand.need, call });
        }
        let result = self.apply(body, inst, &summary.result);
        let mut writes = SmallVec::<[_; 4]>::new();
        for Outputs { params, dependence } in &summary.outputs {
            let value = self.apply(body, inst, dependence);
            let written = self.graph.link(LinkKind::WrittenBy(callee), span, value, self.control);
            writes
                .extend(params.iter().map(|&param| (body.operands(inst)[param as usize], written)));
        }
        for (pointer, written) in writes {
            let Some(variable) = self.variable_under(body, pointer) else { continue };
            let kept = self.kept_by_write(body, variable, pointer);
            let value = self.graph.join(written, kept);
            self.variables.set(variable, value);
        }
        self.summaries[callee.index()] = summary;
        self.graph.link(LinkKind::Returned(callee), span, result, Node::UNIFORM)
    }

    /// Something that a callee gives back, in terms of the caller's nodes.
    fn apply(&mut self, body: &Body, call: Inst, dependence: &Dependence) -> Node {
        match dependence {
            Dependence::Source(source) => self.graph.leaf(Meaning::Source(*source)),
            Dependence::Inputs(inputs) => inputs.iter().fold(Node::UNIFORM, |sum, &input| {
                let given = self.input(body, call, input);
                self.graph.join(sum, given)
            }),
        }
    }
}
