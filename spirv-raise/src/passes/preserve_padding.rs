//! Keeps stores from writing over padding, which the host can see.

use rustc_hash::FxHashMap;
use sinopia_ir_core::{
    AddressSpace, Body, Builder, Inst, Module, Op, OpKind, OpSet, Type, TypeFlags, Value,
};

use crate::support::{Budget, for_each_part, helper, is_large, part_of};
use crate::{Pass, Safety};

/// Splits each store to a buffer of a type with padding into stores of the parts that have none.
pub const PASS: Pass = Pass::new("preserve_padding", |module, _| {
    let (mut budget, mut helpers) = (Budget::default(), FxHashMap::default());
    module.rewrite_if(const { OpSet::of(&[OpKind::Store]) }, covers_padding, |b, store| {
        let [pointer, value] = b.args(store);
        if is_large(&b.module.types, b.ty(value)) {
            let helper = *helpers.entry(b.ty(pointer)).or_insert_with(|| {
                let params = [("", b.ty(pointer)), ("", b.ty(value))];
                helper(b.module, "store_parts", params, Type::VOID, |b, [pointer, value]| {
                    store_parts(b, pointer, value, &mut budget);
                    b.terminate(Op::Return, &[]);
                })
            });
            b.call(helper, &[pointer, value]);
        } else {
            store_parts(b, pointer, value, &mut budget);
        }
        b.body.remove(store);
    });
    budget.finish("storing around padding")
})
.when(|options| options.safety.contains(Safety::PADDING_PRESERVATION));

fn covers_padding(module: &Module, body: &Body, store: Inst) -> bool {
    module.types.as_pointer(module.type_of(body, body.operands(store)[0])).is_some_and(|pointer| {
        matches!(pointer.space, AddressSpace::Storage | AddressSpace::Device)
            && module.types.flags(pointer.pointee).contains(TypeFlags::PADDING)
    })
}

fn has_padding(b: &Builder<'_>, value: Value) -> bool {
    b.module.types.flags(b.ty(value)).contains(TypeFlags::PADDING)
}

fn store_parts(b: &mut Builder<'_>, pointer: Value, value: Value, budget: &mut Budget) {
    if !has_padding(b, value) || !budget.spend_on_parts(&b.module.types, b.ty(value)) {
        return b.store(pointer, value);
    }
    for_each_part(b, b.ty(value), &mut |b, index| {
        let (pointer, value) = (b.index(pointer, index), part_of(b, value, index));
        store_parts(b, pointer, value, budget);
    });
}
