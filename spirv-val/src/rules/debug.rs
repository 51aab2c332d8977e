//! Debug instructions (section 3.3.2).

use sinopia_spirv_grammar::Op;

use crate::context::{Context, Id, Inst};
use crate::fault::{Check, ensure};

pub(super) fn member_name(cx: &Context, inst: Inst) -> Check {
    ensure_member(cx, inst.id(0), inst.word(1))
}

pub(super) fn ensure_member(cx: &Context, structure: Id, member: u32) -> Check {
    let ty = cx.ty(structure);
    ensure!(ty.op == Op::TypeStruct, "{structure} has no members, since it is no structure type");
    ensure!(member < ty.count, "{structure} has {} members, so none is number {member}", ty.count);
    Ok(())
}

pub(super) fn line(cx: &Context, inst: Inst) -> Check {
    ensure!(
        cx.op(inst.id(0)) == Op::String,
        "the file of OpLine must be an OpString, but {} is not",
        inst.id(0)
    );
    Ok(())
}
