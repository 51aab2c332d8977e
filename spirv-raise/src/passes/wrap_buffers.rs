//! Makes every buffer a struct, as SPIR-V's `Block` decoration requires.

use sinopia_ir_core::{Inst, Member, Module, Op, OpSet, Pointer, TypeKind};
use smallvec::SmallVec;

use crate::{Options, Pass, RaiseError};

/// Wraps the type of each uniform, storage and push-constant variable in a struct, unless it is one.
pub const PASS: Pass = Pass::new("wrap_buffers", run);

fn run(module: &mut Module, _: &Options) -> Result<(), RaiseError> {
    let mut is_wrapped = SmallVec::<[bool; 32]>::from_elem(false, module.globals.bound());
    for (id, global) in module.globals.iter_mut() {
        let types = &mut module.types;
        let Some(pointer @ Pointer { space, pointee, .. }) = types.as_pointer(global.ty) else {
            continue;
        };
        if space.is_host_shared()
            && !matches!(types.kind(pointee), TypeKind::Struct(_) | TypeKind::BindingArray { .. })
        {
            let wrapper = types.structure(global.name.clone(), vec![Member::new("inner", pointee)]);
            let wrapper =
                wrapper.map_err(|error| RaiseError::BadType { error, span: global.span })?;
            global.ty = types.repoint(pointer, wrapper);
            is_wrapped[id.index()] = true;
        }
    }
    if !is_wrapped.contains(&true) {
        return Ok(());
    }
    // Pointer parameters are gone, so a buffer can only be the first operand.
    module.edit_each(OpSet::ALL, |b| {
        let uses_wrapped = |&inst: &Inst| {
            b.body
                .operands(inst)
                .first()
                .and_then(|first| first.as_global())
                .is_some_and(|id| is_wrapped[id.index()])
        };
        let users: SmallVec<[Inst; 16]> = b.body.unordered().filter(uses_wrapped).collect();
        for inst in users {
            let mut operands = b.operands(inst);
            if b.body.op(inst) == Op::Access {
                operands.insert(1, b.value(0u32));
            } else {
                operands[0] = b.before(inst).index(operands[0], 0u32);
            }
            b.body.set_operands(inst, &operands);
        }
    });
    Ok(())
}
