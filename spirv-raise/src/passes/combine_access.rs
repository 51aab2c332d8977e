//! Makes each chain of accesses one instruction.

use sinopia_ir_core::{Body, Builder, Inst, Length, Module, Op, OpKind, OpSet, TypeFlags};

use crate::Pass;
use crate::support::has_indices_in_range;

/// Gives each `access` of another `access` that one's base and indices. It also brings constant
/// indices into range, which SPIR-V requires whether or not they are ever used.
pub const PASS: Pass = Pass::new("combine_access", |module, _| {
    let needs_work = |module: &Module, body: &Body, access| {
        body.defined_by(body.operands(access)[0], Op::Access).is_some()
            || !has_indices_in_range(module, body, access)
                && first_stray_index(module, body, access).is_some()
    };
    module.rewrite_if(const { OpSet::of(&[OpKind::Access]) }, needs_work, |b, access| {
        combine(b, access);
        while let Some((at, last)) = first_stray_index(b.module, &b.body, access) {
            b.body.operands_mut(access)[at] = b.value(last);
        }
    });
    Ok(())
});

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

/// The position of a constant index that is out of range, and the last index that is not.
#[inline(never)]
fn first_stray_index(module: &Module, body: &Body, access: Inst) -> Option<(usize, u32)> {
    let (types, operands) = (&module.types, body.operands(access));
    let mut ty = types.pointee(module.type_of(body, operands[0]));
    for (at, &operand) in operands.iter().enumerate().skip(1) {
        let index = module.as_index(operand);
        if module.as_literal(operand).is_some() {
            let count = types.length(ty).and_then(Length::fixed).unwrap_or(i32::MAX as u32);
            if index.is_none_or(|index| index >= count) {
                return Some((at, count - 1));
            }
        }
        ty = types.element(ty, index.unwrap_or(0))?;
    }
    None
}
