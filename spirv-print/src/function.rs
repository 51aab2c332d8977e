//! A function: its head, its variables, and the walk over its body.

use rspirv::spirv::{Decoration, FunctionControl, Op, StorageClass};
use rustc_hash::FxHashSet;
use sinopia_ir_core::{
    self as ir, AddressSpace, Body, FunctionId, Inst, LocalIndex, OpKind, OpSet, Span, Step, Value,
    ValueKind, Walk,
};

use crate::control::{Construct, Edge};
use crate::limits;
use crate::printer::{Printer, Word};

/// What is known about the function being printed. The buffers serve every function in turn.
#[derive(Default)]
pub(crate) struct FunctionState {
    /// The label of the SPIR-V block being printed.
    pub label: Word,
    /// The line that the last `OpLine` in this block gave.
    pub line: u32,
    /// The control instructions, by index. Only those around the current position are meaningful.
    pub constructs: Vec<Construct>,
    pub depth: usize,
    pub edges: Vec<Edge>,
    pub non_uniform: FxHashSet<Value>,
}

impl Printer<'_> {
    /// The id of a function. The first request also puts it in the queue to be printed.
    pub fn function_id(&mut self, function: FunctionId) -> Word {
        if self.ids.functions[function.index()] == 0 {
            self.functions.push(function);
        }
        self.id_in(|printer| &mut printer.ids.functions[function.index()])
    }

    #[inline(always)]
    pub fn inst_id(&mut self, inst: Inst) -> Word {
        self.id_in(|printer| &mut printer.ids.insts[inst.index()])
    }

    /// Makes an instruction that nothing has used yet stand for `id`.
    pub fn share_id(&mut self, inst: Inst, id: Word) {
        self.ids.insts[inst.index()] = id;
    }

    #[inline(always)]
    pub fn value_id(&mut self, value: Value) -> Word {
        match self.ids.insts.get(value.local_index()) {
            Some(&id) if id != 0 => id,
            _ => self.other_id(value),
        }
    }

    #[inline(never)]
    fn other_id(&mut self, value: Value) -> Word {
        match value.kind() {
            ValueKind::Inst(inst) => self.inst_id(inst),
            ValueKind::Const(constant) => self.constant_id(constant),
            ValueKind::Global(global) => self.global_id(global),
            ValueKind::Immediate(word) => word,
        }
    }

    pub fn print_function(&mut self, handle: FunctionId) {
        let function = &self.module.functions[handle];
        let body = &function.body;
        self.span = function.span;
        self.ids.insts[..body.inst_bound()].fill(0);
        let state = &mut self.function;
        if state.constructs.len() < body.control_bound() {
            state.constructs.resize(body.control_bound(), Construct::default());
            state.edges.reserve(2 * body.control_bound());
        }
        state.edges.clear();
        state.non_uniform.clear();

        let (result, id) = (self.type_id(function.result), self.function_id(handle));
        let ty = self.function_type(function);
        self.code.emit(Op::Function, [result, id, FunctionControl::NONE.bits(), ty]);
        self.name(id, &function.name);
        for (param, &value) in function.params.iter().zip(body.params(Body::ENTRY)) {
            let (ty, id) = (self.type_id(param.ty), self.value_id(value));
            self.code.emit(Op::FunctionParameter, [ty, id]);
            self.name(id, &param.name);
            match self.module.types.as_pointer(param.ty) {
                Some(pointer) if pointer.space == AddressSpace::Device => {
                    self.decorate(id, Decoration::Aliased, [])
                }
                Some(pointer) => self.decorate_address_holder(id, pointer.pointee),
                None => {}
            }
        }
        let entry = self.fresh_id();
        self.label(entry);
        for var in body.matching(const { OpSet::of(&[OpKind::Var]) }) {
            self.declare_variable(body, var);
        }
        self.print_body(body);
        self.code.emit(Op::FunctionEnd, []);
        if self.code.is_overlong {
            self.span = function.span;
            self.past(limits::INSTRUCTION_WORDS);
        }
    }

    fn print_body(&mut self, body: &Body) {
        let mut walk = Walk::new(Body::ENTRY);
        while let Some(step) = walk.next(body) {
            match step {
                Step::Inst(inst) => {
                    self.span = body.span(inst);
                    if self.options.debug_info {
                        self.describe(body, inst);
                    }
                    if matches!(body.op(inst), ir::Op::If(control) if self.print_conditional_jump(body, inst, control))
                    {
                        walk.resume_after(body, inst);
                    } else {
                        self.print_instruction(body, inst);
                    }
                }
                Step::Enter(block) => {
                    if !self.enter_block(body, block)
                        && let Some(only) = body.last(block)
                    {
                        walk.resume_after(body, only);
                    }
                }
                Step::Leave(_) => {}
                Step::End(control) => self.end_construct(body, control),
            }
        }
    }

    #[inline]
    pub fn label(&mut self, label: Word) {
        self.code.emit(Op::Label, [label]);
        (self.function.label, self.function.line) = (label, 0);
    }

    /// SPIR-V declares all variables first, and initialises them once per call. That serves one
    /// that is made once and starts as a constant; any other gets a store where it is made.
    fn starts_initialised(body: &Body, var: Inst) -> bool {
        body.block_of(var) == Some(Body::ENTRY)
            && body.operands(var).iter().all(|value| value.as_const().is_some())
    }

    fn first_value(&mut self, body: &Body, var: Inst) -> Option<Word> {
        match body.operands(var).first() {
            Some(&value) => Some(self.value_id(value)),
            None => self.default_id(self.module.types.pointee(body.ty(var))),
        }
    }

    fn declare_variable(&mut self, body: &Body, var: Inst) {
        let (ty, id) = (self.type_id(body.ty(var)), self.inst_id(var));
        let initializer =
            if Self::starts_initialised(body, var) { self.first_value(body, var) } else { None };
        self.code.emit_list(
            Op::Variable,
            [ty, id, StorageClass::Function as u32],
            initializer.as_slice(),
        );
        self.decorate_address_holder(id, self.module.types.pointee(body.ty(var)));
        self.locals += 1;
    }

    pub fn initialise_variable(&mut self, body: &Body, var: Inst) {
        if !Self::starts_initialised(body, var)
            && let Some(value) = self.first_value(body, var)
        {
            let id = self.inst_id(var);
            self.code.emit(Op::Store, [id, value]);
        }
    }

    /// Emits an instruction's name and line.
    #[cold]
    fn describe(&mut self, body: &Body, inst: Inst) {
        if let Some(name) = body.name(inst).filter(|_| body.ty(inst) != ir::Type::VOID) {
            let id = self.inst_id(inst);
            self.name(id, name);
        }
        let Some(source) = self.module.source.as_ref().filter(|_| self.span != Span::NONE) else {
            return;
        };
        let location = source.locate(self.span.start);
        if std::mem::replace(&mut self.function.line, location.line) != location.line {
            if self.file == 0 {
                self.file = self.string(&source.name);
            }
            self.code.emit(Op::Line, [self.file, location.line, location.column]);
        }
    }
}
