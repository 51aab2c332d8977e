//! Makes each chain of accesses one instruction.

use sinopia_ir_core::{Builder, Inst, Length, Op, OpKind, OpSet, TypeFlags};

use crate::Pass;

/// Gives each `access` of another `access` that one's base and indices. It also brings constant
/// indices into range, which SPIR-V requires whether or not they are ever used.
pub const PASS: Pass = Pass::new("combine_access", |module, _| {
    module.rewrite(OpSet::of(&[OpKind::Access]), |b, access| {
        combine(b, access);
        clamp_constants(b, access);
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

fn clamp_constants(b: &mut Builder<'_>, access: Inst) {
    let mut ty = b.pointee(b.body.operands(access)[0]);
    for at in 1..b.body.operands(access).len() {
        let index =
            b.module.as_literal(b.body.operands(access)[at]).map(|literal| literal.to_int());
        let count = b.module.types.length(ty).and_then(Length::fixed).unwrap_or(i32::MAX as u32);
        if index.is_some_and(|index| !(0..count.into()).contains(&index)) {
            b.body.operands_mut(access)[at] = b.value(count - 1);
        }
        ty = b.module.types.element(ty, index.unwrap_or(0) as u32).unwrap_or(ty);
    }
}
