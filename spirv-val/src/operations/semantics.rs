//! Memory semantics (section 3.2.24, and Vulkan's limits on them).

use sinopia_spirv_grammar::{
    Capability, Class, MemoryModel, MemorySemantics as Bits, Op, Scope, mask_bits,
};

use super::scope::known_value;
use crate::Rule;
use crate::context::{Context, Inst};
use crate::fault::{Check, ensure};

const ACQUIRES: Bits = Bits(Bits::Acquire.0 | Bits::AcquireRelease.0);
const RELEASES: Bits = Bits(Bits::Release.0 | Bits::AcquireRelease.0);
const ORDERS: Bits = Bits(ACQUIRES.0 | RELEASES.0 | Bits::SequentiallyConsistent.0);
const VULKAN_STORAGE: Bits = Bits(
    Bits::UniformMemory.0 | Bits::WorkgroupMemory.0 | Bits::ImageMemory.0 | Bits::OutputMemory.0,
);
const OF_VULKAN_MODEL: Bits =
    Bits(Bits::OutputMemory.0 | Bits::MakeAvailable.0 | Bits::MakeVisible.0 | Bits::Volatile.0);

/// Checks the semantics in an operand, and returns them if they are known.
pub(super) fn check(
    cx: &Context,
    inst: Inst,
    index: usize,
    scope: Option<Scope>,
) -> Check<Option<Bits>> {
    let checked = known_value(cx, inst, inst.id(index), "memory semantics").and_then(|value| {
        let Some(bits) = value.map(Bits) else { return Ok(None) };
        enabled(cx, bits)?;
        order(cx, inst, bits)?;
        if cx.is_vulkan() || cx.memory_model == MemoryModel::Vulkan {
            vulkan(inst, bits, scope)?;
        }
        availability(inst, bits)?;
        Ok(Some(bits))
    });
    checked.map_err(|fault| fault.rule(Rule::MemorySemantics))
}

fn enabled(cx: &Context, bits: Bits) -> Check {
    ensure!(
        !bits.intersects(Bits::UniformMemory) || cx.is_shader(),
        "UniformMemory semantics need the Shader capability"
    );
    if let Some(bit) = mask_bits(bits.0 & OF_VULKAN_MODEL.0).next() {
        ensure!(
            cx.has(Capability::VulkanMemoryModel),
            "{} semantics need the VulkanMemoryModel capability",
            Bits(bit)
        );
    }
    Ok(())
}

fn order(cx: &Context, inst: Inst, bits: Bits) -> Check {
    let (order, op) = (Bits(bits.0 & ORDERS.0), inst.op);
    ensure!(order.0.count_ones() <= 1, vuid "MemorySemantics-10865", "{op} can have one memory order, but has {order}");
    if cx.is_vulkan() || cx.memory_model == MemoryModel::Vulkan {
        ensure!(order != Bits::SequentiallyConsistent, vuid "MemorySemantics-10866", "Vulkan has no SequentiallyConsistent order");
    }
    match op {
        Op::AtomicStore | Op::AtomicFlagClear => {
            ensure!(!order.intersects(ACQUIRES), vuid "MemorySemantics-10867", "{op} only writes, so its order cannot be {order}");
        }
        Op::AtomicLoad => {
            ensure!(!order.intersects(RELEASES), vuid "MemorySemantics-10868", "{op} only reads, so its order cannot be {order}");
        }
        _ => {}
    }
    Ok(())
}

fn vulkan(inst: Inst, bits: Bits, scope: Option<Scope>) -> Check {
    let (order, op) = (Bits(bits.0 & ORDERS.0), inst.op);
    let (is_relaxed, storage) = (order.0 == 0, Bits(bits.0 & VULKAN_STORAGE.0));
    ensure!(!is_relaxed || op != Op::MemoryBarrier, vuid "MemorySemantics-10869", "{op} needs an order other than Relaxed");
    ensure!(is_relaxed || scope != Some(Scope::Invocation), vuid "None-04641", "with the Invocation memory scope, {op} must be Relaxed, not {order}");
    ensure!(is_relaxed || storage.0 != 0, vuid "MemorySemantics-10870", "{op} has the order {order}, so it needs one of {VULKAN_STORAGE}");
    ensure!(!is_relaxed || storage.0 == 0, vuid "MemorySemantics-10871", "{op} has {storage}, so it needs an order other than Relaxed");
    match op {
        Op::ControlBarrierArriveEXT => {
            ensure!(!order.intersects(ACQUIRES), vuid "MemorySemantics-13556", "{op} must be Relaxed or Release, not {order}");
        }
        Op::ControlBarrierWaitEXT => {
            ensure!(!order.intersects(RELEASES), vuid "MemorySemantics-13557", "{op} must be Relaxed or Acquire, not {order}");
        }
        _ => {}
    }
    Ok(())
}

fn availability(inst: Inst, bits: Bits) -> Check {
    let (has, op) = (|bit| bits.intersects(bit), inst.op);
    ensure!(!has(Bits::MakeAvailable) || has(RELEASES), vuid "MemorySemantics-10872", "MakeAvailable needs the Release or AcquireRelease order");
    ensure!(!has(Bits::MakeVisible) || has(ACQUIRES), vuid "MemorySemantics-10873", "MakeVisible needs the Acquire or AcquireRelease order");
    let is_atomic = || inst.class() == Class::Atomic || op.name().starts_with("OpAtomic");
    ensure!(!has(Bits::Volatile) || is_atomic(), vuid "MemorySemantics-13551", "Volatile semantics are for atomics, not for {op}");
    Ok(())
}

/// What a compare-exchange does when it fails is no stronger than what it does when it succeeds.
pub(super) fn unequal(cx: &Context, equal: Option<Bits>, unequal: Option<Bits>) -> Check {
    let Some(unequal) = unequal else { return Ok(()) };
    ensure!(!unequal.intersects(RELEASES), vuid "UnequalMemorySemantics-10875", "a failed exchange writes nothing, so Unequal cannot release");
    let Some(equal) = equal else { return Ok(()) };
    let extra = Bits(unequal.0 & !equal.0);
    let is_stronger = extra.intersects(Bits::SequentiallyConsistent)
        || unequal.intersects(Bits::Acquire) && !equal.intersects(ORDERS);
    ensure!(!is_stronger, vuid "UnequalMemorySemantics-10876", "Unequal ({unequal}) has a stronger order than Equal ({equal})");
    if cx.is_vulkan() {
        ensure!(!extra.intersects(VULKAN_STORAGE), vuid "UnequalMemorySemantics-10877", "Unequal ({unequal}) orders memory that Equal ({equal}) does not");
        ensure!(!extra.intersects(Bits::MakeVisible), vuid "UnequalMemorySemantics-10878", "Unequal has MakeVisible, so Equal must too");
    }
    let differ = Bits(equal.0 ^ unequal.0);
    ensure!(!differ.intersects(Bits::Volatile), vuid "UnequalMemorySemantics-10879", "Equal and Unequal must both be Volatile, or neither");
    Ok(())
}
