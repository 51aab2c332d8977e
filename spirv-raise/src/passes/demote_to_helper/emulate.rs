//! `discard` as a flag that masks writes.

use sinopia_ir_core::{
    Access, AddressSpace, Builder, Builtin, CallGraph, Global, GlobalId, Inst, Module, Op, OpKind,
    OpSet, Type, Value,
};

use super::{DISCARD, Discards};
use crate::support::values::only_if;

const EFFECTS: OpSet = OpSet::of(&[OpKind::Store, OpKind::Printf]).union(OpSet::ALL_BUILTINS);

pub fn run(module: &mut Module, graph: &CallGraph, discards: &Discards) {
    let ty = module.types.pointer(AddressSpace::Private, Type::BOOL, Access::ReadWrite);
    let initializer = Some(module.constants.scalar(true));
    let is_live = module.globals.add(Global { initializer, ..Global::new("is_live", ty) });
    let entry_points: Vec<_> =
        module.entry_points().map(|(id, ..)| id).filter(|&id| discards.reach(id)).collect();
    for function in graph.reachable(entry_points.iter().copied()) {
        module.edit(function, |b| b.rewrite(EFFECTS, |b, inst| mask(b, inst, is_live)));
    }
    for function in entry_points {
        module.edit(function, |b| {
            b.rewrite(OpSet::of(&[OpKind::Return]), |b, _| {
                let is_live = b.load(is_live);
                b.if_else(is_live, |_| {}, |b| b.terminate(Op::Terminate, &[]));
            });
        });
    }
    module.rewrite(DISCARD, |b, inst| {
        let operands = [is_live.into(), b.value(false)];
        b.body.rewrite(inst, Op::Store, Type::VOID, &operands);
    });
}

fn mask(b: &mut Builder<'_>, inst: Inst, is_live: GlobalId) {
    let is_visible = match b.body.op(inst) {
        Op::Builtin(builtin) => builtin.has_side_effects(),
        Op::Store => {
            let pointer = b.module.types.as_pointer(b.ty(b.body.operand(inst, 0)));
            pointer.is_some_and(|p| p.space.is_host_shared() || p.space == AddressSpace::PixelLocal)
        }
        _ => true,
    };
    if is_visible {
        let is_live = b.load(is_live);
        only_if(b, is_live, inst, masked_result);
    }
}

/// A masked exchange claims success, so that a loop that retries until then still ends.
fn masked_result(b: &mut Builder<'_>, inst: Inst) -> Value {
    let ty = b.body.ty(inst);
    if b.body.op(inst) == Op::Builtin(Builtin::AtomicCompareExchangeWeak) {
        let members = [b.body.operand(inst, 1), b.value(true)];
        b.construct(ty, &members)
    } else {
        b.zero(ty)
    }
}
