//! The second pass: the rules of a module's structure. Each file follows a part of the specification.

mod block_layout;
mod constants;
mod control_flow;
mod debug;
mod decorations;
mod entry_points;
mod features;
mod functions;
mod interface;
mod matching;
mod memory;
mod modes;
mod types;

use sinopia_spirv_grammar::{Class, Op, StorageClass};

pub(crate) use self::matching::{Likeness, types_match};
pub(crate) use self::memory::access::dereferenced;
pub(crate) use self::memory::{Access, ensure_variable_pointers, memory_operands};
use crate::context::{Context, Inst, Stages};
use crate::fault::Check;
use crate::{Rule, operations};

pub(crate) fn check(cx: &Context) {
    entry_points::check_module(cx);
    for &inst in &cx.to_check {
        let (rule, check) = instruction(cx, inst);
        cx.reject(inst, rule, check);
    }
    types::check_unique(cx);
    control_flow::check_functions(cx);
    modes::check_module(cx);
    decorations::check_module(cx);
    memory::check_module(cx);
    interface::check_module(cx);
    block_layout::check_module(cx);
    operations::finish(cx);
}

/// Whether an opcode can have rules beyond the scan's, and those that span a function or the module.
#[inline(always)]
pub(crate) fn are_any_for(op: Op) -> bool {
    !matches!(
        op,
        Op::Source
            | Op::Name
            | Op::EntryPoint
            | Op::ExecutionMode
            | Op::TypeVoid
            | Op::FunctionEnd
            | Op::Label
            | Op::Branch
            | Op::Return
            | Op::Phi
    )
}

/// Whether one of the commonest instructions is valid already, by rules that need nothing that follows it.
///
/// The scan asks while it has the opcode in hand, which spares those a second dispatch.
#[inline(always)]
pub(crate) fn passes_at_once(cx: &Context, inst: Inst) -> bool {
    match inst.op {
        Op::Load => memory::access::load(cx, inst),
        // Who may write to the other storage classes depends on the entry points.
        Op::Store
            if matches!(
                cx.type_of(inst.id(0)).storage,
                StorageClass::Function | StorageClass::Output
            ) =>
        {
            memory::access::store(cx, inst)
        }
        Op::AccessChain => memory::chains::access_chain(cx, inst),
        Op::CompositeExtract => operations::extract(cx, inst),
        Op::TypePointer => types::pointer(cx, inst),
        Op::Variable if StorageClass(inst.word(0)) == StorageClass::Function => {
            memory::variables::check(cx, inst)
        }
        _ => return false,
    }
    .is_ok()
}

/// Applies the rules of an instruction's opcode, and names their family.
///
/// Inlined into the loop above, this would take the optimiser minutes.
#[inline(never)]
fn instruction(cx: &Context, inst: Inst) -> (Rule, Check) {
    use memory::{access, chains, variables};
    match inst.op {
        Op::Capability => (Rule::Capability, features::capability(cx, inst)),
        Op::Extension => (Rule::Extension, features::extension(cx, inst)),
        Op::MemoryModel => (Rule::MemoryModel, features::memory_model(cx, inst)),
        Op::SamplerImageAddressingModeNV => (Rule::MemoryModel, features::sampler_addressing(inst)),

        Op::MemberName => (Rule::Debug, debug::member_name(cx, inst)),
        Op::Line => (Rule::Debug, debug::line(cx, inst)),

        Op::Decorate | Op::DecorateId => (Rule::Decoration, decorations::decorate(cx, inst)),
        Op::MemberDecorate | Op::MemberDecorateIdEXT => {
            (Rule::Decoration, decorations::decorate_member(cx, inst))
        }
        Op::GroupDecorate | Op::GroupMemberDecorate => {
            (Rule::Decoration, decorations::apply_group(cx, inst))
        }
        Op::DecorationGroup => (Rule::Decoration, decorations::group(cx, inst)),

        Op::TypeInt => (Rule::Type, types::int(cx, inst)),
        Op::TypeFloat => (Rule::Type, types::float(cx, inst)),
        Op::TypeVector | Op::TypeVectorIdEXT => (Rule::Type, types::vector(cx, inst)),
        Op::TypeMatrix => (Rule::Type, types::matrix(cx, inst)),
        Op::TypeArray | Op::TypeRuntimeArray => (Rule::Type, types::array(cx, inst)),
        Op::TypeStruct => (Rule::Type, types::structure(cx, inst)),
        Op::TypePointer | Op::TypeUntypedPointerKHR => (Rule::Type, types::pointer(cx, inst)),
        Op::TypeForwardPointer => (Rule::Type, types::forward_pointer(cx, inst)),
        Op::TypeFunction => (Rule::Type, types::function(cx, inst)),
        Op::TypeBufferEXT => (Rule::Type, types::buffer(inst)),

        Op::Constant | Op::SpecConstant => (Rule::Constant, constants::number(cx, inst)),
        Op::ConstantFunctionPointerINTEL => (Rule::Constant, constants::function_pointer(cx, inst)),
        Op::SpecConstantOp => constants::operation(cx, inst),
        Op::Undef | Op::PoisonKHR => (Rule::Constant, constants::undefined(cx, inst)),

        Op::Variable | Op::UntypedVariableKHR => (Rule::Variable, variables::check(cx, inst)),
        Op::Load => (Rule::Memory, access::load(cx, inst)),
        Op::Store => (Rule::Memory, access::store(cx, inst)),
        Op::CopyMemory | Op::CopyMemorySized => (Rule::Memory, access::copy(cx, inst)),
        Op::AccessChain
        | Op::InBoundsAccessChain
        | Op::PtrAccessChain
        | Op::InBoundsPtrAccessChain
        | Op::UntypedAccessChainKHR
        | Op::UntypedInBoundsAccessChainKHR
        | Op::UntypedPtrAccessChainKHR
        | Op::UntypedInBoundsPtrAccessChainKHR => (Rule::Memory, chains::access_chain(cx, inst)),
        Op::RawAccessChainNV => (Rule::Memory, chains::raw_access_chain(cx, inst)),
        Op::BufferPointerEXT => (Rule::Memory, chains::buffer_pointer(cx, inst)),
        Op::ArrayLength | Op::UntypedArrayLengthKHR => {
            (Rule::Memory, chains::array_length(cx, inst))
        }
        Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => (Rule::Memory, chains::compare(cx, inst)),
        Op::LifetimeStart | Op::LifetimeStop => (Rule::Memory, access::lifetime(cx, inst)),

        Op::Function => (Rule::Function, functions::function(cx, inst)),
        Op::FunctionCall => (Rule::Function, functions::call(cx, inst)),

        Op::BranchConditional | Op::Switch => (Rule::ControlFlow, control_flow::branch(cx, inst)),
        Op::SelectionMerge | Op::LoopMerge => (Rule::ControlFlow, control_flow::merge(cx, inst)),
        Op::Kill | Op::TerminateInvocation => {
            (Rule::ControlFlow, cx.only_in(inst, Stages::FRAGMENT, inst.op))
        }

        _ if inst.class() == Class::Constant => (Rule::Constant, constants::other(cx, inst)),
        _ => operations::check(cx, inst),
    }
}
