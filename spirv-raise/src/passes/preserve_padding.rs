//! Keeps stores from writing over padding, which the host can see.

use sinopia_ir_core::{AddressSpace, Builder, OpKind, OpSet, TypeFlags, Value};

use crate::support::{Budget, for_each_part};
use crate::{Pass, Safety};

/// Splits each store to a buffer of a type with padding into stores of the parts that have none.
pub const PASS: Pass = Pass::new("preserve_padding", |module, _| {
    let mut budget = Budget::default();
    module.rewrite(OpSet::of(&[OpKind::Store]), |b, store| {
        let [pointer, value] = b.args(store);
        let is_shared = |space| matches!(space, AddressSpace::Storage | AddressSpace::Device);
        if has_padding(b, value)
            && b.module
                .types
                .as_pointer(b.ty(pointer))
                .is_some_and(|pointer| is_shared(pointer.space))
        {
            store_parts(b, pointer, value, &mut budget);
            b.body.remove(store);
        }
    });
    budget.finish("storing around padding")
})
.when(|options| options.safety.contains(Safety::PADDING_PRESERVATION));

fn has_padding(b: &Builder<'_>, value: Value) -> bool {
    b.module.types.flags(b.ty(value)).contains(TypeFlags::PADDING)
}

fn store_parts(b: &mut Builder<'_>, pointer: Value, value: Value, budget: &mut Budget) {
    if !has_padding(b, value) || !budget.spend_on_parts(&b.module.types, b.ty(value)) {
        return b.store(pointer, value);
    }
    for_each_part(b, b.ty(value), &mut |b, index| {
        let (pointer, value) = (b.index(pointer, index), b.index(value, index));
        store_parts(b, pointer, value, budget);
    });
}
