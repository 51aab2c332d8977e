//! What several passes share.

mod budget;
pub(crate) mod buffer_layout;
pub(crate) mod builtin_inputs;
pub(crate) mod dialect;
mod flow;
pub(crate) mod free_bindings;
pub(crate) mod joins;
mod parts;
mod pointers;
pub(crate) mod ranges;
pub(crate) mod textures;
pub(crate) mod values;

use sinopia_ir_core::{Builder, Function, FunctionId, Module, Param, Type, Value};

pub(crate) use self::budget::{Budget, expand};
pub(crate) use self::flow::{
    insert_region, is_continuing, move_rest, placeholder, placeholders, rewrite_noting_continuing,
};
pub(crate) use self::parts::{
    compose, for_each_part, has_indices_in_range, has_indices_in_range_that, is_large, length_of,
    part_of, part_type,
};
pub(crate) use self::pointers::{path_of, root_of};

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

/// Adds a function with the given names and types of parameters, from which `build` makes its body.
pub(crate) fn helper<const N: usize>(
    module: &mut Module,
    name: &str,
    params: [(&str, Type); N],
    result: Type,
    build: impl FnOnce(&mut Builder<'_>, [Value; N]),
) -> FunctionId {
    let mut function = Function::new(name, result);
    let params = params.map(|(name, ty)| function.add_param(Param::new(name, ty)));
    let id = module.functions.add(function);
    module.edit(id, |b| build(b, params));
    id
}
