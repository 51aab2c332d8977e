//! A workaround for drivers that mishandle matrices as parameters.

use sinopia_ir_core::{
    Access, AddressSpace, Body, Builder, Op, OpKind, OpSet, Operands, Type, TypeFlags,
};

use crate::{Pass, Workarounds};

/// Passes each argument that holds a matrix through a variable.
pub const PASS: Pass = Pass::new("matrices_by_pointer", |module, _| {
    module.rewrite(OpSet::of(&[OpKind::Call]), |b, call| {
        for (at, argument) in b.operands(call).into_iter().enumerate() {
            if holds_matrix(b, b.ty(argument)) {
                b.body.operands_mut(call)[at] = b.var(argument);
            }
        }
    });
    module.edit_each(OpSet::ALL, take_pointers);
    Ok(())
})
.when(|options| options.workarounds.contains(Workarounds::MATRICES_BY_POINTER));

fn holds_matrix(b: &Builder<'_>, ty: Type) -> bool {
    b.module.types.flags(ty).contains(TypeFlags::MATRIX)
}

fn take_pointers(b: &mut Builder<'_>) {
    let mut params = Operands::from_slice(b.body.params(Body::ENTRY));
    b.position = b.body.start_of(Body::ENTRY);
    for (at, param) in params.iter_mut().enumerate() {
        let Some(old) = param.as_inst().filter(|&old| holds_matrix(b, b.body.ty(old))) else {
            continue;
        };
        let ty = b.module.types.pointer(AddressSpace::Function, b.body.ty(old), Access::ReadWrite);
        *param = b.body.add_param(Body::ENTRY, ty);
        b.module.functions[b.function].params[at].ty = ty;
        let matrix = b.infer(Op::Load, &[*param]);
        b.replace(old, matrix);
    }
    b.body.set_params(Body::ENTRY, &params);
}
