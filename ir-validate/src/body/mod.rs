//! The rules for the inside of a function: one walk that knows which values are in scope.

mod control;

use sinopia_ir_core::builtin::Stages;
use sinopia_ir_core::text::Site;
use sinopia_ir_core::typing::{self, TypingError};
use sinopia_ir_core::{
    Body, Function, FunctionId, Inst, LocalIndex, Op, Stage, Step, Type, TypeKind, Value, ValueKind,
};

use self::control::Frame;
use crate::functions::Summary;
use crate::{Capabilities, ErrorKind, Validator, Verdict, ensure, globals};

/// What is known about a value at the current point of the walk.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    InScope,
    /// In scope, with an error that its uses should not repeat.
    Poisoned,
    OutOfScope,
}

/// Tables that each function borrows in turn.
#[derive(Default)]
pub(crate) struct Scratch {
    states: Vec<State>,
    /// The values in scope, in the order of their definition.
    scope: Vec<Inst>,
    frames: Vec<Frame>,
}

struct BodyValidator<'v, 'a> {
    validator: &'v mut Validator<'a>,
    id: FunctionId,
    function: &'v Function,
    body: &'v Body,
    scratch: &'v mut Scratch,
    summary: Summary,
}

impl Validator<'_> {
    /// Checks a body that is walkable.
    pub(crate) fn body(
        &mut self,
        id: FunctionId,
        function: &Function,
        scratch: &mut Scratch,
    ) -> Summary {
        let (body, summary) = (&function.body, Summary::default());
        scratch.states.clear();
        scratch.states.resize(body.inst_bound(), State::Unseen);
        let mut this = BodyValidator { validator: self, id, function, body, scratch, summary };
        for step in body.walk() {
            if this.validator.is_full() {
                return this.summary;
            }
            match step {
                Step::Enter(block) => this.enter(block),
                Step::Inst(inst) => this.instruction(inst),
                Step::Leave(block) => this.leave(block),
                Step::End(control) => this.define_listed(body.results(control), Op::Result, true),
            }
        }
        let is_lost = |inst: Inst| {
            this.scratch.states[inst.index()] == State::Unseen
                && !matches!(body.op(inst), Op::Param | Op::Result)
        };
        if body.unordered().any(is_lost) {
            let kind = ErrorKind::MalformedBody(
                "an instruction is neither removed nor in a block that the entry leads to",
            );
            this.validator.report(Site::Function(id), kind);
        }
        this.summary
    }
}

impl BodyValidator<'_, '_> {
    #[inline]
    fn check(&mut self, inst: Inst, verdict: Verdict) -> bool {
        self.validator.check(Site::Inst(self.id, inst), verdict)
    }

    #[inline]
    fn check_typing(&mut self, inst: Inst, typed: Result<(), Box<TypingError>>) -> bool {
        let Err(error) = typed else { return true };
        let site =
            error.operand().map_or(Site::Inst(self.id, inst), |i| Site::Operand(self.id, inst, i));
        self.validator.report(site, error.into());
        false
    }

    #[inline]
    fn define(&mut self, inst: Inst, is_sound: bool) {
        self.scratch.states[inst.index()] = if is_sound { State::InScope } else { State::Poisoned };
        self.scratch.scope.push(inst);
    }

    /// Defines the parameters of a block or the results of a control instruction.
    fn define_listed(&mut self, values: &[Value], op: Op, flows: bool) {
        for &value in values {
            let inst = self.body.own_inst(value).filter(|&inst| {
                self.body.op(inst) == op && self.scratch.states[inst.index()] == State::Unseen
            });
            let Some(inst) = inst else {
                let kind = ErrorKind::MalformedBody(
                    "a parameter or result is removed, or is listed twice",
                );
                self.validator.report(Site::Function(self.id), kind);
                continue;
            };
            let (site, ty) = (Site::Inst(self.id, inst), self.body.ty(inst));
            let is_sound = if flows {
                self.validator.flowing_type(site, ty)
            } else {
                self.validator.use_type(site, ty)
            };
            self.define(inst, is_sound);
        }
    }

    fn instruction(&mut self, inst: Inst) {
        let (body, site) = (self.body, Site::Inst(self.id, inst));
        let (op, ty, operands) = (body.op(inst), body.ty(inst), body.operands(inst));
        if let Some(next) = body.next(inst).filter(|_| op.is_terminator()) {
            self.check(next, Err(ErrorKind::AfterTerminator));
        }
        let mut is_sound = self.validator.use_type(site, ty);
        for (index, &operand) in operands.iter().enumerate() {
            is_sound &= self.operand(Site::Operand(self.id, inst, index), op, operand);
        }
        is_sound &= self.operation(inst, op);
        if is_sound && !self.is_dialect_arithmetic(op, ty) {
            let typed = typing::check(self.validator.module, body, op, ty, operands);
            is_sound = self.check_typing(inst, typed);
        }
        if op.is_terminator() || op.control().is_some() {
            self.control_flow(inst, op, is_sound);
        }
        self.define(inst, is_sound);
    }

    /// Whether an operand exists here, and its type can be relied on.
    #[inline]
    fn operand(&mut self, site: Site, op: Op, operand: Value) -> bool {
        let module = self.validator.module;
        let kind = match operand.kind() {
            ValueKind::Inst(inst) => match self.scratch.states.get(inst.index()) {
                Some(State::InScope) if self.body.ty(inst) != Type::VOID => return true,
                Some(State::InScope) => ErrorKind::VoidOperand,
                Some(State::Poisoned) => return false,
                Some(_) if self.body.op(inst) == Op::Removed => ErrorKind::RemovedOperand,
                Some(_) => ErrorKind::NotDominated,
                None => ErrorKind::Unknown("value"),
            },
            ValueKind::Const(constant) => return self.validator.use_constant(site, constant),
            ValueKind::Global(global) => match module.globals.get(global) {
                Some(global) if self.validator.use_type(site, global.ty) => {
                    self.limit_to(globals::stages_of(module, global), site);
                    return true;
                }
                Some(_) => return false,
                None => ErrorKind::Unknown("global"),
            },
            ValueKind::Immediate(_) if matches!(op, Op::Spirv(_) | Op::Glsl(_)) => return true,
            ValueKind::Immediate(_) => ErrorKind::UnexpectedImmediate,
        };
        self.validator.check(site, Err(kind))
    }

    /// Checks what an operation refers to, and notes which stages have it.
    #[inline]
    fn operation(&mut self, inst: Inst, op: Op) -> bool {
        let (module, site) = (self.validator.module, Site::Inst(self.id, inst));
        let mut verdict = Ok(());
        match op {
            Op::Builtin(builtin) => self.limit_to(builtin.stages(), site),
            Op::Discard | Op::Terminate => self.limit_to(Stages::FRAGMENT, site),
            Op::BeginInterlock | Op::EndInterlock => {
                self.limit_to(Stages::FRAGMENT, site);
                self.summary.limits.interlock.get_or_insert(site);
            }
            Op::Spirv(_) | Op::Glsl(_) => {
                verdict =
                    self.validator.capabilities.require(Capabilities::ALLOW_SPIRV_INSTRUCTIONS);
            }
            Op::Call(id) if let Some(callee) = module.functions.get(id) => {
                self.summary.calls.push((inst, id));
                verdict = ensure(callee.entry_point.is_none(), || ErrorKind::CallToEntryPoint);
            }
            Op::Printf(format) => {
                let format = module.strings.get(format).ok_or(ErrorKind::Unknown("string"));
                verdict = format.and_then(|text| ensure(!text.contains('\0'), || ErrorKind::Nul));
            }
            Op::Param | Op::Result | Op::Removed => {
                verdict = Err(ErrorKind::MalformedBody("only instructions can be in a block"));
            }
            _ => {}
        }
        self.check(inst, verdict)
    }

    /// SPIR-V does arithmetic on subgroup matrices with its ordinary instructions.
    #[inline]
    fn is_dialect_arithmetic(&self, op: Op, ty: Type) -> bool {
        !ty.is_numeric()
            && matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Convert)
            && matches!(self.validator.module.types.kind(ty), TypeKind::SubgroupMatrix(_))
            && self.validator.capabilities.contains(Capabilities::ALLOW_SPIRV_INSTRUCTIONS)
    }

    #[inline]
    fn limit_to(&mut self, stages: Stages, site: Site) {
        if stages.is_all() {
            return;
        }
        for &stage in Stage::ALL {
            if !stages.contains(Stages::of(stage)) {
                self.summary.limits.lacking[stage as usize].get_or_insert(site);
            }
        }
    }
}
