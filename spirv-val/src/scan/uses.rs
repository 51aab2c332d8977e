//! Each use of an id: it is defined, in reach, and the kind of thing that its user can take.

use sinopia_spirv_grammar::{Capability, Class, DebugInfoOp, ExtInstSet, Op};

use super::Scanner;
use crate::context::{Context, CrossUse, GlobalUse, Id, Inst, Marks};
use crate::fault::{Check, bail, ensure, fault};
use crate::{Remedy, Rule};

impl Scanner<'_, '_> {
    /// The index of the result type's summary, or 0 after reporting that there is none.
    #[inline(always)]
    pub(super) fn use_result_type(&mut self, inst: &Inst) -> u32 {
        let def = self.cx.ids.get(inst.result_type);
        if def.marks == Marks::DEFINED | Marks::TYPE {
            def.index
        } else {
            self.use_odd_result_type(inst)
        }
    }

    #[cold]
    fn use_odd_result_type(&mut self, inst: &Inst) -> u32 {
        let (id, def) = (inst.result_type, *self.cx.ids.get(inst.result_type));
        if def.marks.contains(Marks::TYPE) {
            self.cx.report(
                *inst,
                Rule::Id,
                check_kind(self.cx, *inst, id, def.marks & Marks::FUNCTION_TYPE),
            );
            return def.index;
        }
        match def.offset {
            0 => self.undefined(inst, id),
            _ => self.cx.report(
                *inst,
                Rule::ResultType,
                Err(fault!("{id} is used as a result type, but is no type")),
            ),
        }
        0
    }

    /// Notes a use of `id` at this word of `inst`, and says whether the instruction can be understood.
    #[inline(always)]
    pub(super) fn use_id(&mut self, inst: &Inst, position: usize, id: Id) -> bool {
        self.use_ordinary(inst.op, inst.offset, id) || self.use_marked(inst.offset, position, id)
    }

    /// Notes a use by the instruction `at` this position, if no rule about the kind of id can apply.
    #[inline(always)]
    pub(super) fn use_ordinary(&mut self, op: Op, at: u32, id: Id) -> bool {
        const POINTER: Marks = Marks::DEFINED.union(Marks::LOGICAL_POINTER);
        const GLOBAL: Marks = POINTER.union(Marks::GLOBAL);
        const UNKNOWN: Marks = Marks::empty();
        const TYPE: Marks = Marks::DEFINED.union(Marks::TYPE);
        const SIGNATURE: Marks = TYPE.union(Marks::FUNCTION_TYPE);
        let def = self.cx.ids.get(id);
        let (marks, block, offset) = (def.marks, def.block, def.offset);
        let is_access = || matches!(op, Op::Load | Op::Store | Op::AccessChain);
        match marks {
            Marks::DEFINED => {}
            POINTER if is_access() => {}
            GLOBAL if is_access() => self.use_global(id, at),
            UNKNOWN
                if matches!(
                    op,
                    Op::Branch
                        | Op::SelectionMerge
                        | Op::LoopMerge
                        | Op::EntryPoint
                        | Op::ExecutionMode
                ) =>
            {
                self.forward.push((id, at))
            }
            TYPE if (Op::TypeVoid..=Op::TypeFunction).contains(&op) => {}
            SIGNATURE if op == Op::Function => {}
            _ => return false,
        }
        if block != 0 && (block != self.block || offset < self.function_offset) {
            self.use_from_other_block(at, op, id);
        }
        true
    }

    #[inline(never)]
    pub(super) fn use_decoded_ids(&mut self, offset: u32) -> bool {
        let (inst, mut sound) = (self.cx.inst_at(offset), true);
        for index in 0..self.decoded_ids.len() {
            let position = usize::from(self.decoded_ids[index]);
            sound &= self.use_id(&inst, position, Id(self.cx.words[offset as usize + position]));
        }
        sound
    }

    #[inline]
    fn use_global(&mut self, id: Id, offset: u32) {
        let cx = &mut *self.cx;
        let function = cx.functions.len() as u32;
        if self.block != 0
            && cx.global_index(id).is_none_or(|index| {
                std::mem::replace(&mut cx.global_users[index], function) != function
            })
        {
            cx.global_uses.push(GlobalUse { id, offset });
        }
    }

    #[inline(never)]
    fn use_from_other_block(&mut self, offset: u32, op: Op, id: Id) {
        let def = self.cx.ids.get(id);
        if def.offset >= self.function_offset {
            if def.block != self.first_block && op != Op::Phi {
                self.cx.cross_uses.push(CrossUse { id, block: self.block, offset });
            }
        } else if self.block != 0 || !self.cx.is_non_semantic(self.cx.inst_at(offset)) {
            let fault = fault!("{id} is used outside the function that defines it");
            self.cx.report(self.cx.inst_at(offset), Rule::Dominance, Err(fault));
        }
    }

    /// The rest of [`Scanner::use_id`], for an id that is no ordinary value.
    #[inline(never)]
    fn use_marked(&mut self, offset: u32, position: usize, id: Id) -> bool {
        let (inst, def) = (self.cx.inst_at(offset), *self.cx.ids.get(id));
        if !def.marks.contains(Marks::DEFINED) {
            return self.use_forward(
                &inst,
                position - inst.op.shape().first_operand(),
                id,
                def.marks,
            );
        }
        if def.marks.intersects(Marks::GLOBAL | Marks::BUILT_IN_CONSTANT) {
            self.use_global(id, offset);
        }
        let cx = &*self.cx;
        cx.report(inst, Rule::Id, check_kind(cx, inst, id, def.marks));
        if def.marks.contains(Marks::SAMPLED_IMAGE)
            && def.block != self.block
            && !cx.is_descriptive(inst)
        {
            let fault = fault!("the sampled image {id} must be used in the block that makes it");
            cx.report(inst, Rule::Image, Err(fault.at(cx.def(id))));
        }
        let is_elsewhere = def.block != self.block || def.offset < self.function_offset;
        if def.block != 0 && is_elsewhere && !def.marks.contains(Marks::TYPELESS) {
            self.use_from_other_block(offset, inst.op, id);
        }
        true
    }

    #[inline]
    fn use_forward(&mut self, inst: &Inst, index: usize, id: Id, marks: Marks) -> bool {
        let is_declared = marks.contains(Marks::FORWARD_POINTER) && inst.class() == Class::Type;
        let is_allowed = (is_declared || may_look_ahead(self.cx, *inst, index)) && id != Id::NONE;
        if is_allowed {
            self.forward.push((id, inst.offset))
        } else {
            self.undefined(inst, id)
        }
        is_allowed
    }

    #[cold]
    fn undefined(&mut self, inst: &Inst, id: Id) {
        self.cx.report(*inst, Rule::Id, Err(fault!("{id} is not defined before this use")));
        self.cx.taint(id);
    }

    pub(super) fn resolve_forward_uses(&mut self) {
        let cx = &*self.cx;
        for &(id, offset) in &self.forward {
            let def = cx.ids.get(id);
            if def.offset == 0 {
                cx.report(cx.inst_at(offset), Rule::Id, Err(fault!("{id} is never defined")));
                cx.taint(id);
            } else if offset > self.globals_offset && !def.marks.contains(Marks::TYPELESS) {
                let inst = cx.inst_at(offset);
                cx.report(
                    inst,
                    Rule::Id,
                    check_kind(cx, inst, id, def.marks - Marks::NON_SEMANTIC),
                );
            }
        }
    }
}

/// Whether an operand may name an id that a later instruction defines.
#[inline]
fn may_look_ahead(cx: &Context, inst: Inst, index: usize) -> bool {
    match inst.op {
        Op::Name
        | Op::MemberName
        | Op::Decorate
        | Op::DecorateId
        | Op::DecorateString
        | Op::MemberDecorate
        | Op::MemberDecorateString
        | Op::MemberDecorateIdEXT
        | Op::EntryPoint
        | Op::ConditionalEntryPointINTEL
        | Op::ConditionalCapabilityINTEL
        | Op::ConditionalExtensionINTEL
        | Op::GraphEntryPointARM
        | Op::ExecutionMode
        | Op::ExecutionModeId
        | Op::TypeForwardPointer
        | Op::SelectionMerge
        | Op::LoopMerge
        | Op::Branch
        | Op::Phi => true,
        Op::GroupDecorate | Op::GroupMemberDecorate | Op::BranchConditional | Op::Switch => {
            index > 0
        }
        Op::FunctionCall
        | Op::GetKernelWorkGroupSize
        | Op::GetKernelPreferredWorkGroupSizeMultiple
        | Op::GetKernelMaxNumSubgroups
        | Op::ConstantFunctionPointerINTEL => index == 0,
        Op::GetKernelNDrangeSubGroupCount
        | Op::GetKernelNDrangeMaxSubGroupSize
        | Op::GetKernelLocalSizeForSubgroupCount
        | Op::CooperativeMatrixPerElementOpEXT => index == 1,
        Op::CooperativeMatrixReduceEXT => index == 2,
        Op::CooperativeMatrixLoadTensorNV => index > 3,
        Op::EnqueueKernel => index == 6,
        Op::ExtInstWithForwardRefsKHR => index > 1,
        Op::ExtInst => match (cx.ext_inst_set(inst), DebugInfoOp(inst.word(1))) {
            (Some(ExtInstSet::OpenClDebugInfo), DebugInfoOp::DebugFunction) => index == 11,
            (Some(ExtInstSet::OpenClDebugInfo), DebugInfoOp::DebugTypeComposite) => index >= 11,
            (Some(ExtInstSet::DebugInfo), DebugInfoOp::DebugFunction) => index == 11,
            (Some(ExtInstSet::DebugInfo), DebugInfoOp::DebugTypeComposite) => index >= 10,
            _ => false,
        },
        _ => false,
    }
}

/// Checks that `user` can take an id with these marks.
#[inline(never)]
fn check_kind(cx: &Context, user: Inst, id: Id, marks: Marks) -> Check {
    let class = user.class();
    if matches!(class, Class::Debug | Class::Annotation) || cx.is_non_semantic(user) {
        return Ok(());
    }
    let name = || cx.inst_name(user);
    let is_debug_info = cx.is_descriptive(user);
    ensure!(
        !marks.contains(Marks::NON_SEMANTIC),
        "{} cannot use {id}, whose instruction is non-semantic",
        name()
    );
    if marks.contains(Marks::TYPE) {
        ensure!(
            class == Class::Type || is_debug_info || takes_type(user),
            "{} needs a value, but {id} is a type",
            name()
        );
    }
    if marks.contains(Marks::TYPELESS) {
        ensure!(
            cx.op(id) != Op::DecorationGroup,
            "{} cannot use the decoration group {id}",
            name()
        );
        let is_alias_list = cx.op(id) == Op::AliasScopeListDeclINTEL;
        let takes_any = is_alias_list
            || matches!(class, Class::Type | Class::Graph)
            || takes_typeless(user)
            || takes_type(user);
        ensure!(takes_any, "{} needs a value, but {id} is an {}", name(), cx.op(id));
    }
    if marks.contains(Marks::FUNCTION) {
        ensure!(
            is_debug_info || takes_function(user.op),
            "{} cannot use the function {id}",
            name()
        );
    }
    if marks.contains(Marks::FUNCTION_TYPE) {
        let is_for_pointer =
            user.op == Op::TypePointer && cx.has(Capability::FunctionPointersINTEL);
        let is_taken = matches!(user.op, Op::Function | Op::AsmINTEL) || is_for_pointer;
        ensure!(is_taken || is_debug_info, "{} cannot use the function type {id}", name());
    }
    if marks.contains(Marks::SAMPLED_IMAGE)
        && !is_debug_info
        && !crate::operations::takes_sampled_image(cx, user)
    {
        return Err(fault!("the sampled image {id} can only be sampled, but {} takes it", user.op)
            .rule(Rule::Image)
            .at(cx.def(id)));
    }
    if marks.contains(Marks::STORAGE_ONLY) && !takes_storage_only(user.op) {
        let fault = fault!(
            "{} cannot use {id}: the module can only load, store and convert 8- or 16-bit values",
            name()
        );
        return Err(fault.rule(Rule::SmallType));
    }
    if marks.contains(Marks::LOGICAL_POINTER) && !cx.options.relaxes_pointers() {
        let remedy = Remedy::flag("--relax-logical-pointer");
        check_pointer_operand(cx, user, id)
            .map_err(|fault| fault.rule(Rule::LogicalPointer).remedy(remedy))?;
    }
    Ok(())
}

fn takes_type(user: Inst) -> bool {
    let op = if user.op == Op::SpecConstantOp { Op(user.word(0) as u16) } else { user.op };
    matches!(
        op,
        Op::Function
            | Op::ExecutionModeId
            | Op::CooperativeMatrixLengthKHR
            | Op::CooperativeMatrixLengthNV
            | Op::UntypedVariableKHR
            | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedPtrAccessChainKHR
            | Op::UntypedInBoundsPtrAccessChainKHR
            | Op::UntypedArrayLengthKHR
            | Op::UntypedImageTexelPointerEXT
            | Op::UntypedVariableLengthArrayINTEL
            | Op::SizeOf
            | Op::ConstantSizeOfEXT
            | Op::IsNodePayloadValidAMDX
            | Op::AbortKHR
            | Op::AsmINTEL
    )
}

fn takes_typeless(user: Inst) -> bool {
    user.is_ext_inst()
        || matches!(
            user.op,
            Op::Branch
                | Op::BranchConditional
                | Op::Switch
                | Op::Phi
                | Op::SelectionMerge
                | Op::LoopMerge
                | Op::AliasScopeDeclINTEL
                | Op::AliasScopeListDeclINTEL
                | Op::AliasDomainDeclINTEL
        )
}

fn takes_function(op: Op) -> bool {
    matches!(
        op,
        Op::FunctionCall
            | Op::EnqueueKernel
            | Op::GetKernelNDrangeSubGroupCount
            | Op::GetKernelNDrangeMaxSubGroupSize
            | Op::GetKernelWorkGroupSize
            | Op::GetKernelPreferredWorkGroupSizeMultiple
            | Op::GetKernelLocalSizeForSubgroupCount
            | Op::GetKernelMaxNumSubgroups
            | Op::CooperativeMatrixPerElementOpEXT
            | Op::CooperativeMatrixReduceEXT
            | Op::CooperativeMatrixLoadTensorNV
            | Op::ConstantFunctionPointerINTEL
    )
}

fn takes_storage_only(op: Op) -> bool {
    matches!(op, Op::Store | Op::CopyObject | Op::FConvert | Op::UConvert | Op::SConvert)
}

fn check_pointer_operand(cx: &Context, user: Inst, id: Id) -> Check {
    match user.op {
        Op::Load
        | Op::Store
        | Op::AccessChain
        | Op::InBoundsAccessChain
        | Op::UntypedAccessChainKHR
        | Op::UntypedInBoundsAccessChainKHR
        | Op::RawAccessChainNV
        | Op::FunctionCall
        | Op::ImageTexelPointer
        | Op::UntypedImageTexelPointerEXT
        | Op::BufferPointerEXT
        | Op::CopyMemory
        | Op::CopyMemorySized
        | Op::CopyObject
        | Op::ArrayLength
        | Op::UntypedArrayLengthKHR
        | Op::ExtInst
        | Op::ExtInstWithForwardRefsKHR
        | Op::Variable
        | Op::UntypedVariableKHR
        | Op::LifetimeStart
        | Op::LifetimeStop
        | Op::SpecConstantOp
        | Op::GraphEntryPointARM
        | Op::CooperativeMatrixLoadKHR
        | Op::CooperativeMatrixStoreKHR
        | Op::CooperativeMatrixLoadTensorNV
        | Op::CooperativeMatrixStoreTensorNV
        | Op::CooperativeVectorLoadNV
        | Op::CooperativeVectorStoreNV
        | Op::PredicatedLoadINTEL
        | Op::PredicatedStoreINTEL => Ok(()),
        Op::ReturnValue
        | Op::Select
        | Op::Phi
        | Op::PtrAccessChain
        | Op::UntypedPtrAccessChainKHR
        | Op::PtrEqual
        | Op::PtrNotEqual
        | Op::PtrDiff => crate::rules::ensure_variable_pointers(cx, user, cx.type_of(id).storage),
        // Extensions' instructions, such as ray queries, say for themselves which operands are pointers.
        _ if matches!(user.class(), Class::Atomic | Class::Other | Class::Tensor) => Ok(()),
        _ => bail!("{} cannot take the logical pointer {id}", user.op),
    }
}
