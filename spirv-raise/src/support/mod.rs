//! What several passes share.

mod budget;
pub(crate) mod buffer_layout;
pub(crate) mod builtin_inputs;
pub(crate) mod dialect;
pub(crate) mod free_bindings;
pub(crate) mod joins;
mod parts;
pub(crate) mod ranges;
pub(crate) mod textures;
pub(crate) mod values;

use sinopia_ir_core::{
    Block, Body, Builder, Control, Function, FunctionId, Inst, Module, Op, Operands, Param,
    Position, Type, Value,
};

pub(crate) use self::budget::{Budget, expand};
pub(crate) use self::parts::{
    compose, for_each_part, has_indices_in_range, has_indices_in_range_that, is_large, length_of,
    part_of, part_type,
};

/// Some value of `ty`, for an operand that is never looked at.
pub(crate) fn placeholder(b: &mut Builder<'_>, ty: Type) -> Value {
    match b.module.zero(ty) {
        Some(zero) => zero.into(),
        None => {
            let var = b.zeroed_var(ty);
            b.load(var)
        }
    }
}

/// A [`placeholder`] for each of `values`.
pub(crate) fn placeholders(b: &mut Builder<'_>, values: impl Fn(&Body) -> &[Value]) -> Vec<Value> {
    let types: Vec<Type> = values(&b.body).iter().map(|&value| b.ty(value)).collect();
    types.into_iter().map(|ty| placeholder(b, ty)).collect()
}

/// Moves the instructions from `first` to the end of its block.
pub(crate) fn move_rest(body: &mut Body, first: Option<Inst>, to: Position) {
    let mut next = first;
    while let Some(inst) = next {
        next = body.next(inst);
        body.move_to(inst, to);
    }
}

/// Adds a `switch` with one block, which always runs: a region that an `exit` can leave early.
pub(crate) fn insert_region(b: &mut Builder<'_>) -> (Control, Block) {
    let selector = b.value(0u32);
    let control = b.body.insert_switch(b.position, selector, 1, b.span);
    let block = b.body.blocks(control).start();
    b.body.set_case(block, sinopia_ir_core::Case { selectors: &[], is_default: true });
    (control, block)
}

/// The variable or parameter that a pointer is derived from by accesses.
#[inline]
pub(crate) fn root_of(body: &Body, mut pointer: Value) -> Value {
    while let Some(access) = body.defined_by(pointer, Op::Access) {
        pointer = body.operand(access, 0);
    }
    body.resolve(pointer)
}

/// The root and all indices of a path whose base may itself be an access.
#[inline]
pub(crate) fn path_of(body: &Body, path: &[Value]) -> Operands {
    let (mut reversed, mut rest) = (Operands::new(), path);
    loop {
        rest[1..].iter().rev().for_each(|&index| reversed.push(index));
        let Some(inner) = body.defined_by(rest[0], Op::Access) else { break };
        rest = body.operands(inner);
    }
    reversed.push(rest[0]);
    reversed.reverse();
    reversed
}

/// Empties a side table that serves one function after another, and sizes it for the next.
#[inline]
pub(crate) fn reset<T: Clone + Default>(table: &mut Vec<T>, length: usize) {
    if table.capacity() < length {
        // Growing would copy what is about to be cleared.
        *table = Vec::with_capacity(length.max(256 / size_of::<T>()));
    }
    table.clear();
    table.extend(std::iter::repeat_n(T::default(), length));
}

/// Adds a function whose body `build` makes from its parameters.
pub(crate) fn helper(
    module: &mut Module,
    name: &str,
    params: &[Type],
    result: Type,
    build: impl FnOnce(&mut Builder<'_>, &[Value]),
) -> FunctionId {
    let mut function = Function::new(name, result);
    let params: Vec<Value> =
        params.iter().map(|&ty| function.add_param(Param::new("", ty))).collect();
    let id = module.functions.add(function);
    module.edit(id, |b| build(b, &params));
    id
}
