//! Atomics and barriers.

use rspirv::spirv::{MemorySemantics, Op as S, Scope};
use sinopia_ir_core::{AddressSpace, Builder, Builtin, Inst, Op, Type, Value};

use super::by_kind;
use crate::support::dialect::spirv;
use crate::support::values::scalar_of;

pub fn barrier(b: &mut Builder<'_>, inst: Inst, builtin: Builtin) {
    let memory = match builtin {
        Builtin::StorageBarrier => MemorySemantics::UNIFORM_MEMORY,
        Builtin::TextureBarrier => MemorySemantics::IMAGE_MEMORY,
        Builtin::WorkgroupBarrier => MemorySemantics::WORKGROUP_MEMORY,
        _ => return,
    };
    let mut semantics = memory | MemorySemantics::ACQUIRE_RELEASE;
    if b.module.vulkan_memory_model {
        semantics |= MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE;
    }
    let scope = b.value(Scope::Workgroup as u32);
    let operands = [scope, scope, b.value(semantics.bits())];
    b.body.rewrite(inst, spirv(S::ControlBarrier), Type::VOID, &operands);
}

pub fn atomic(b: &mut Builder<'_>, inst: Inst, builtin: Builtin) {
    let (ty, arguments) = (b.body.ty(inst), b.operands(inst));
    let pointer = arguments[0];
    let (scope, relaxed) = (scope(b, pointer), b.value(MemorySemantics::RELAXED.bits()));
    match arguments[1..] {
        [comparand, value] => {
            let operands = [pointer, scope, relaxed, relaxed, value, comparand];
            let old = b.emit(spirv(S::AtomicCompareExchange), b.ty(value), &operands);
            let exchanged = b.eq(old, comparand);
            b.body.rewrite(inst, Op::Construct, ty, &[old, exchanged]);
        }
        [halves] if b.ty(halves).is_vector() => {
            let value = b.bitcast(Type::U64, halves);
            let op = update(b, builtin, value);
            b.body.rewrite(inst, op, Type::U64, &[pointer, scope, relaxed, value]);
        }
        [value] => {
            let op = update(b, builtin, value);
            b.body.rewrite(inst, op, ty, &[pointer, scope, relaxed, value]);
        }
        _ => b.body.rewrite(inst, spirv(S::AtomicLoad), ty, &[pointer, scope, relaxed]),
    }
}

/// The invocations among which an operation on `pointer` is atomic.
fn scope(b: &mut Builder<'_>, pointer: Value) -> Value {
    let scope = match b.module.types.as_pointer(b.ty(pointer)).map(|pointer| pointer.space) {
        Some(AddressSpace::Workgroup) => Scope::Workgroup,
        // Under this model the device scope is an optional feature, and wider than WGSL asks for.
        _ if b.module.vulkan_memory_model => Scope::QueueFamily,
        _ => Scope::Device,
    };
    b.value(scope as u32)
}

/// The instruction for a function that takes a pointer and `value`.
fn update(b: &Builder<'_>, builtin: Builtin, value: Value) -> Op {
    use Builtin::*;
    let choose = |ops| by_kind(scalar_of(b, value), ops);
    spirv(match builtin {
        AtomicAdd => choose([S::AtomicFAddEXT, S::AtomicIAdd, S::AtomicIAdd]),
        AtomicMax | AtomicStoreMax => choose([S::AtomicFMaxEXT, S::AtomicSMax, S::AtomicUMax]),
        AtomicMin | AtomicStoreMin => choose([S::AtomicFMinEXT, S::AtomicSMin, S::AtomicUMin]),
        AtomicAnd => S::AtomicAnd,
        AtomicExchange => S::AtomicExchange,
        AtomicOr => S::AtomicOr,
        AtomicStore => S::AtomicStore,
        AtomicSub => S::AtomicISub,
        AtomicXor => S::AtomicXor,
        _ => unreachable!("`{builtin}` does not take a pointer and one value"),
    })
}
