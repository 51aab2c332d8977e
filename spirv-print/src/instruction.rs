//! The choice of an opcode for each instruction, and those that have no blocks.

use rspirv::spirv::{Capability, MemoryAccess, MemorySemantics, Op, Scope};
use sinopia_ir_core::layout::Rules;
use sinopia_ir_core::{
    self as ir, AddressSpace, BinaryOp, Body, Inst, Scalar, Type, TypeKind, Value,
};

use crate::printer::{Printer, Words};
use crate::requirements::{NON_SEMANTIC_INFO, TERMINATE_INVOCATION};
use crate::{limits, opcodes};

impl Printer<'_> {
    /// Prints the commonest instructions itself, as part of the loop over a body.
    #[inline(always)]
    pub fn print_instruction(&mut self, body: &Body, inst: Inst) {
        let (module, operands) = (self.module, body.operands(inst));
        let opcode = match (body.op(inst), operands) {
            (ir::Op::Binary(op), &[left, right]) => {
                match self.binary_opcode(
                    op,
                    module.type_of(body, left),
                    module.type_of(body, right),
                ) {
                    Some(opcode) => opcode,
                    None => return self.no_instruction(body, inst),
                }
            }
            (ir::Op::Load, _) if !self.has_memory_operands => Op::Load,
            (ir::Op::Store, &[pointer, value]) if !self.has_memory_operands => {
                let ids = [self.value_id(pointer), self.value_id(value)];
                return self.code.emit(Op::Store, ids);
            }
            (ir::Op::Access, &[base, index])
                if body.ty(inst).is_numeric()
                    && let Some(index) = module.as_index(index) =>
            {
                let ids =
                    [self.type_id(body.ty(inst)), self.inst_id(inst), self.value_id(base), index];
                return self.code.emit(Op::CompositeExtract, ids);
            }
            (ir::Op::Access, _) => return self.access(body, inst),
            (ir::Op::Construct, _) => Op::CompositeConstruct,
            (ir::Op::Glsl(number), _) => return self.glsl_instruction(body, inst, number),
            (ir::Op::Exit(_) | ir::Op::Continue(_), _) => return self.print_jump(body, inst),
            (ir::Op::Return, []) => return self.code.emit(Op::Return, []),
            _ => return self.print_other(body, inst),
        };
        self.computation(body, inst, opcode, [], operands, &[]);
    }

    #[inline(never)]
    fn print_other(&mut self, body: &Body, inst: Inst) {
        let (module, operands) = (self.module, body.operands(inst));
        let first_type = || module.type_of(body, operands[0]);
        let opcode = match body.op(inst) {
            ir::Op::Load => return self.memory_access(body, inst, Op::Load),
            ir::Op::Store => return self.memory_access(body, inst, Op::Store),
            ir::Op::Var => return self.initialise_variable(body, inst),
            ir::Op::Swizzle(swizzle) => {
                let mut literals = [0; 4];
                literals
                    .iter_mut()
                    .zip(swizzle.components())
                    .for_each(|(word, at)| *word = at.into());
                let literals = &literals[..swizzle.width().into()];
                return self.operation(body, inst, Op::VectorShuffle, &[operands[0]; 2], literals);
            }
            ir::Op::Insert => {
                let indices = self.literal_indices(&operands[2..]).unwrap_or_default();
                self.check(limits::INDICES, indices.len());
                let values = [operands[1], operands[0]];
                return self.operation(body, inst, Op::CompositeInsert, &values, &indices);
            }
            ir::Op::Call(callee) => {
                let callee = self.function_id(callee);
                return self.computation(body, inst, Op::FunctionCall, [callee], operands, &[]);
            }
            ir::Op::Printf(format) => {
                self.require_extension(NON_SEMANTIC_INFO);
                let head = [
                    self.id_in(|printer| &mut printer.printf),
                    1,
                    self.string(&self.module.strings[format]),
                ];
                return self.computation(body, inst, Op::ExtInst, head, operands, &[]);
            }
            ir::Op::Mention => {
                // That puts the variable in the interface.
                operands[0].as_global().map(|global| self.global_id(global));
                return;
            }
            ir::Op::If(control) => return self.print_if(body, inst, control),
            ir::Op::Loop(control) => return self.print_loop(body, inst, control),
            ir::Op::Switch(control) => return self.print_switch(body, inst, control),
            ir::Op::Repeat | ir::Op::BreakIf => return self.print_back_edge(body, inst),

            ir::Op::Unary(op) => {
                self.component(first_type()).map(|scalar| opcodes::unary(op, scalar))
            }
            ir::Op::Convert => self
                .component(first_type())
                .zip(self.component(body.ty(inst)))
                .and_then(|(from, to)| opcodes::convert(from, to)),
            ir::Op::Bitcast => Some(match (first_type(), body.ty(inst)) {
                (from, to) if from == to => Op::CopyObject,
                (Type::U64, to) if !to.is_numeric() => Op::ConvertUToPtr,
                (from, Type::U64) if !from.is_numeric() => Op::ConvertPtrToU,
                _ => Op::Bitcast,
            }),
            ir::Op::Spirv(opcode) => {
                Op::from_u32(opcode.into()).inspect(|&op| self.note_dialect(body, op, operands))
            }
            ir::Op::Offset => Some(Op::PtrAccessChain),
            ir::Op::NonUniform => {
                self.mark_non_uniform(inst);
                Some(Op::CopyObject)
            }
            ir::Op::BeginInterlock => {
                self.has_resource_barrier = true;
                Some(Op::BeginInvocationInterlockEXT)
            }
            ir::Op::EndInterlock => Some(Op::EndInvocationInterlockEXT),
            ir::Op::Return => Some(Op::ReturnValue),
            ir::Op::Terminate => Some(if self.options.version >= (1, 6) {
                Op::TerminateInvocation
            } else {
                Op::Kill
            }),
            ir::Op::Unreachable => Some(Op::Unreachable),
            _ => None,
        };
        match opcode {
            Some(op) => self.operation(body, inst, op, operands, &[]),
            None => self.no_instruction(body, inst),
        }
    }

    #[cold]
    fn no_instruction(&mut self, body: &Body, inst: Inst) {
        self.not_raised(format_args!("instruction for `{:?}` on these operands", body.op(inst)));
    }

    #[inline(never)]
    fn glsl_instruction(&mut self, body: &Body, inst: Inst, number: u16) {
        let head = [self.id_in(|printer| &mut printer.glsl), number.into()];
        self.computation(body, inst, Op::ExtInst, head, body.operands(inst), &[]);
    }

    /// Prints `op`, the result if there is one, the ids of `operands`, and `tail`.
    fn operation(&mut self, body: &Body, inst: Inst, op: Op, operands: &[Value], tail: &[u32]) {
        if body.ty(inst) != Type::VOID {
            return self.computation(body, inst, op, [], operands, tail);
        }
        self.code.begin(op as u16, [], operands.len() + tail.len());
        self.push_operands(operands, tail);
    }

    /// Prints `op`, the result, `head`, the ids of `operands`, and `tail`.
    #[inline(always)]
    fn computation<const N: usize>(
        &mut self,
        body: &Body,
        inst: Inst,
        op: Op,
        head: [u32; N],
        operands: &[Value],
        tail: &[u32],
    ) {
        let result = [self.type_id(body.ty(inst)), self.inst_id(inst)];
        self.code.begin(op as u16, result, N + operands.len() + tail.len());
        self.code.words.extend_from_slice(&head);
        self.push_operands(operands, tail);
        if !self.function.non_uniform.is_empty() {
            self.spread_non_uniform(body, inst);
        }
    }

    #[inline(always)]
    fn push_operands(&mut self, operands: &[Value], tail: &[u32]) {
        for &operand in operands {
            let id = self.value_id(operand);
            self.code.push(id);
        }
        tail.iter().for_each(|&word| self.code.push(word));
    }

    /// The scalar of a scalar, a vector or a subgroup matrix: the types that one opcode serves.
    #[inline]
    fn component(&self, ty: Type) -> Option<Scalar> {
        match ty.scalar() {
            Some(scalar) => (!ty.is_matrix()).then_some(scalar),
            None => match self.module.types.kind(ty) {
                TypeKind::SubgroupMatrix(matrix) => Some(matrix.scalar),
                _ => None,
            },
        }
    }

    #[inline(always)]
    fn binary_opcode(&self, op: BinaryOp, left: Type, right: Type) -> Option<Op> {
        match self.component(left) {
            Some(scalar)
                if left == right || left.width() == right.width() && !right.is_matrix() =>
            {
                opcodes::binary(op, scalar)
            }
            _ if op == BinaryOp::Multiply => opcodes::product(left, right),
            _ => None,
        }
    }

    fn memory_access(&mut self, body: &Body, inst: Inst, op: Op) {
        let operands = body.operands(inst);
        let types = &self.module.types;
        let mut tail = Words::new();
        if let Some(pointer) = types.as_pointer(self.module.type_of(body, operands[0])) {
            let is_shared = matches!(
                pointer.space,
                AddressSpace::Storage | AddressSpace::Workgroup | AddressSpace::Device
            );
            let mut mask = MemoryAccess::NONE;
            mask.set(
                MemoryAccess::NON_PRIVATE_POINTER,
                self.module.vulkan_memory_model && is_shared && pointer.access.writes(),
            );
            if pointer.space == AddressSpace::Device {
                mask |= MemoryAccess::ALIGNED;
                // The least that any rules promise.
                tail.push(
                    types
                        .layout_under(Rules::Scalar, pointer.pointee)
                        .map_or(1, |layout| layout.align),
                );
            }
            if !mask.is_empty() {
                tail.insert(0, mask.bits());
            }
        }
        self.operation(body, inst, op, operands, &tail);
    }

    #[inline(never)]
    fn access(&mut self, body: &Body, inst: Inst) {
        let (types, operands) = (&self.module.types, body.operands(inst));
        let (base, indices) = (self.module.type_of(body, operands[0]), &operands[1..]);
        self.check(limits::INDICES, indices.len());
        if let Some(pointer) = types.as_pointer(base) {
            if let (element, Some(_)) = types.descriptors(pointer.pointee) {
                self.index_descriptors(pointer.space, element, indices[0]);
            }
            return self.computation(body, inst, Op::AccessChain, [], operands, &[]);
        }
        match self.literal_indices(indices) {
            Some(literals) => {
                self.operation(body, inst, Op::CompositeExtract, &operands[..1], &literals)
            }
            None if base.is_vector() => {
                self.operation(body, inst, Op::VectorExtractDynamic, operands, &[])
            }
            None => self.not_raised("dynamic index into a value that is not a vector"),
        }
    }

    #[inline]
    fn literal_indices(&self, indices: &[Value]) -> Option<Words> {
        let mut literals = Words::new();
        for &index in indices {
            literals.push(self.module.as_index(index)?);
        }
        Some(literals)
    }

    /// Takes note of what an instruction of the dialect needs from the module as a whole.
    fn note_dialect(&mut self, body: &Body, op: Op, operands: &[Value]) {
        let module = self.module;
        let number = |index: usize| operands.get(index).and_then(|&value| module.as_index(value));
        let mut scalar = None;
        if opcodes::is_atomic(op) {
            if let Some(&pointer) = operands.first()
                && let TypeKind::Atomic(inner) =
                    module.types.kind(module.types.pointee(module.type_of(body, pointer)))
            {
                scalar = if inner.is_vector() { Some(Scalar::U64) } else { inner.scalar() };
            }
            if module.vulkan_memory_model && number(1) == Some(Scope::Device as u32) {
                self.require(Capability::VulkanMemoryModelDeviceScope);
            }
        } else if op == Op::ControlBarrier {
            let resources = MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY;
            self.has_resource_barrier |=
                number(2).is_none_or(|semantics| semantics & resources.bits() != 0);
        } else if op == Op::TerminateInvocation {
            self.require_extension(TERMINATE_INVOCATION);
        }
        for &capability in opcodes::capabilities(op, scalar) {
            self.require(capability);
        }
    }
}
