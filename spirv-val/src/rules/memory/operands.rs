//! Memory operands (section 3.2.25).

use sinopia_spirv_grammar::{MemoryAccess as M, Op, StorageClass as S};

use crate::context::{Context, Inst, Type};
use crate::fault::{Check, ensure};
use crate::operations;

/// What an instruction does through the pointer that a mask is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    /// One mask for both ends of a copy.
    Both,
}

/// Checks the optional mask at operand `index`, and returns the index after its parameters.
#[inline]
pub(crate) fn memory_operands(
    cx: &Context,
    inst: Inst,
    index: usize,
    access: Access,
    pointer: &Type,
) -> Check<usize> {
    if inst.word(index) == 0 && pointer.storage != S::PhysicalStorageBuffer {
        return Ok(index + 1);
    }
    check_mask(cx, inst, index, access, pointer)
}

#[inline(never)]
fn check_mask(
    cx: &Context,
    inst: Inst,
    index: usize,
    access: Access,
    pointer: &Type,
) -> Check<usize> {
    let (mask, storage) = (M(inst.word(index)), pointer.storage);
    let mut next = index + 1;
    if mask.intersects(M::Aligned) {
        alignment(cx, inst, inst.word(next), pointer)?;
        next += 1;
    } else {
        ensure!(storage != S::PhysicalStorageBuffer, vuid "PhysicalStorageBuffer64-04708", "an access to {storage} needs the Aligned operand");
    }
    for (bit, other, verb) in [
        (M::MakePointerAvailable, Access::Read, "reads"),
        (M::MakePointerVisible, Access::Write, "writes"),
    ] {
        if mask.intersects(bit) {
            ensure!(access != other, "{bit} is not for a pointer that {} only {verb}", inst.op);
            ensure!(mask.intersects(M::NonPrivatePointer), "{bit} needs NonPrivatePointer");
            operations::memory_scope(cx, inst, inst.id(next))?;
            next += 1;
        }
    }
    let is_shared = matches!(
        storage,
        S::Uniform
            | S::Workgroup
            | S::CrossWorkgroup
            | S::Generic
            | S::Image
            | S::StorageBuffer
            | S::PhysicalStorageBuffer
    );
    ensure!(
        is_shared || !mask.intersects(M::NonPrivatePointer),
        "NonPrivatePointer is not for the {storage} storage class"
    );
    Ok(next + (mask.0 & (M::AliasScopeINTELMask | M::NoAliasINTELMask).0).count_ones() as usize)
}

fn alignment(cx: &Context, inst: Inst, alignment: u32, pointer: &Type) -> Check {
    ensure!(alignment.is_power_of_two(), "an alignment must be a power of two, not {alignment}");
    let widest = match inst.op {
        Op::Load => cx.ty(inst.result_type).widest,
        Op::Store => cx.type_of(inst.id(1)).widest,
        Op::CopyMemory => cx.ty(pointer.element).widest,
        _ => 0,
    };
    ensure!(
        alignment >= widest || pointer.storage != S::PhysicalStorageBuffer,
        vuid "PhysicalStorageBuffer64-06314",
        "the alignment, {alignment}, is less than the widest scalar accessed, which has {widest} bytes"
    );
    Ok(())
}
