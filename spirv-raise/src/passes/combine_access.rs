//! Makes each chain of accesses one instruction, with indices that SPIR-V reads as the IR does.

use sinopia_ir_core::{
    Body, Builder, Inst, Length, Module, Op, OpKind, OpSet, Scalar, Type, TypeFlags, Value,
};

use crate::Pass;
use crate::support::has_indices_in_range_that;
use crate::support::values::{cast, map_index};

/// Gives each `access` of another `access` that one's base and indices. It also brings constant
/// indices into range, which SPIR-V requires whether or not they are ever used, and widens narrow
/// unsigned indices and offsets, which SPIR-V would take as signed.
pub const PASS: Pass = Pass::new("combine_access", |module, _| {
    let needs_work = |module: &Module, body: &Body, access| {
        body.defined_by(body.operands(access)[0], Op::Access).is_some()
            || !has_indices_in_range_that(module, body, access, |&index| index <= i8::MAX as u32)
                && first_fault(module, body, access).is_some()
    };
    module.rewrite_if(const { OpSet::of(&[OpKind::Access]) }, needs_work, |b, access| {
        combine(b, access);
        while let Some((at, fault)) = first_fault(b.module, &b.body, access) {
            match fault {
                Fault::Past(last) => b.body.operands_mut(access)[at] = b.value(last),
                Fault::Narrow => widen(b, access, at),
            }
        }
    });
    if module.types.any(TypeFlags::ADDRESS) {
        module.rewrite_if(
            OpSet::of(&[OpKind::Offset]),
            |module, body, offset| is_narrow(module, body, body.operands(offset)[1]),
            |b, offset| widen(b, offset, 1),
        );
    }
    Ok(())
});

/// What is wrong with an index.
enum Fault {
    /// It is a constant out of range, and this is the last index that is not.
    Past(u32),
    /// It is a `u8` or a `u16`.
    Narrow,
}

fn combine(b: &mut Builder<'_>, access: Inst) {
    // An address that is taken out of a struct starts a chain of its own.
    let continues = |b: &Builder<'_>, inner: Inst| {
        !b.module.types.any(TypeFlags::ADDRESS)
            || b.module.types.as_pointer(b.body.ty(inner)).is_some()
                == b.module.types.as_pointer(b.ty(b.body.operand(inner, 0))).is_some()
    };
    while let Some(inner) = b
        .body
        .defined_by(b.body.operands(access)[0], Op::Access)
        .filter(|&inner| continues(b, inner))
    {
        let mut operands = b.operands(inner);
        operands.extend_from_slice(&b.body.operands(access)[1..]);
        b.body.set_operands(access, &operands);
    }
}

/// The first faulty index, and its position among the operands.
#[inline(never)]
fn first_fault(module: &Module, body: &Body, access: Inst) -> Option<(usize, Fault)> {
    let (types, operands) = (&module.types, body.operands(access));
    let mut ty = types.pointee(module.type_of(body, operands[0]));
    for (at, &operand) in operands.iter().enumerate().skip(1) {
        let index = module.as_index(operand);
        if module.as_literal(operand).is_some() {
            let count = types.length(ty).and_then(Length::fixed).unwrap_or(i32::MAX as u32);
            if index.is_none_or(|index| index >= count) {
                return Some((at, Fault::Past(count - 1)));
            }
        }
        if is_narrow(module, body, operand) {
            return Some((at, Fault::Narrow));
        }
        ty = types.element(ty, index.unwrap_or(0))?;
    }
    None
}

#[inline(always)]
fn is_narrow(module: &Module, body: &Body, index: Value) -> bool {
    const NARROW: [Type; 2] = [Scalar::U8.ty(), Scalar::U16.ty()];
    NARROW.contains(&module.type_of(body, index))
}

#[cold]
fn widen(b: &mut Builder<'_>, inst: Inst, at: usize) {
    let wide = map_index(b, b.body.operand(inst, at), |b, index| cast(b, Scalar::U32, index));
    b.body.operands_mut(inst)[at] = wide;
}
