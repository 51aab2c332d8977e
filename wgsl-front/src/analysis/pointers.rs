//! Where pointers come from.

use sinopia_ir_core::{AddressSpace, Body, Builtin, Module, Op, Type, Value};

/// The variable or parameter that a pointer leads into: its root identifier. The way there is no
/// longer than the variable's type is deep.
pub(super) fn root(body: &Body, mut pointer: Value) -> Value {
    while let Some(inst) = pointer.as_inst()
        && let Op::Access
        | Op::Bitcast
        | Op::Builtin(Builtin::BufferView | Builtin::BufferArrayView) = body.op(inst)
    {
        pointer = body.operands(inst)[0];
    }
    pointer
}

/// Whether `ty` points into the variables of a function.
pub(super) fn is_local(module: &Module, ty: Type) -> bool {
    module.types.as_pointer(ty).is_some_and(|pointer| pointer.space == AddressSpace::Function)
}
