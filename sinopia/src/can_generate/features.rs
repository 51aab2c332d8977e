//! The optional shader features that a module uses.

use rustc_hash::FxHashMap;

use super::Refusal;
use crate::ShaderFeatures as F;
use crate::ir::builtin::Uniformity;
use crate::ir::{
    AddressSpace, BuiltinValue, Io, Length, Module, Op, Reach, Scalar, Span, Type, TypeKind, Types,
};

/// Refuses the first use of anything in `unsupported`.
pub(super) fn check(module: &Module, reach: &Reach, unsupported: F) -> Result<(), Refusal> {
    let refuse = |used: F, span: Span| {
        (used & unsupported)
            .iter()
            .next()
            .map_or(Ok(()), |feature| Err(Refusal::UnsupportedFeature { feature, span }))
    };
    // Each type comes after those in it.
    let mut made = FxHashMap::default();
    for ty in module.types.iter() {
        made.insert(ty, of_type(&module.types, ty, &made));
    }
    let of_type = |ty| known(ty, &made);

    for (_, global) in module.globals.iter().filter(|&(id, _)| reach.has_global(id)) {
        refuse(of_type(global.ty), global.span)?;
    }
    for (_, function) in module.functions.iter().filter(|&(id, _)| reach.has_function(id)) {
        if let Some(entry) = function.entry_point {
            let members = function
                .params
                .iter()
                .flat_map(|param| module.types.members(param.ty))
                .map(|member| member.io);
            let inputs: F =
                function.params.iter().map(|param| param.io).chain(members).map(of_io).collect();
            refuse(inputs | entry.interlock.map_or(F::empty(), |_| F::INTERLOCK), function.span)?;
        }
        let body = &function.body;
        for inst in body.unordered() {
            let operands: F = body
                .operands(inst)
                .iter()
                .map(|&operand| of_type(module.type_of(body, operand)))
                .collect();
            let span = body.span(inst).known().unwrap_or(function.span);
            refuse(operands | of_type(body.ty(inst)) | of_op(body.op(inst)), span)?;
        }
    }
    Ok(())
}

fn known(ty: Type, made: &FxHashMap<Type, F>) -> F {
    match ty.scalar() {
        Some(Scalar::F16) => F::FLOAT16,
        Some(Scalar::F64) => F::FLOAT64,
        Some(Scalar::I8 | Scalar::U8) => F::INT8,
        Some(Scalar::I16 | Scalar::U16) => F::INT16,
        Some(Scalar::I64 | Scalar::U64) => F::INT64,
        _ => made.get(&ty).copied().unwrap_or_default(),
    }
}

fn of_type(types: &Types, ty: Type, made: &FxHashMap<Type, F>) -> F {
    let inner = |ty| known(ty, made);
    match types.kind(ty) {
        TypeKind::Atomic(held) if held.scalar().is_some_and(Scalar::is_float) => {
            F::FLOAT_ATOMICS | inner(held)
        }
        TypeKind::Atomic(held) if types.size(held) == 8 => F::INT64_ATOMICS | F::INT64,
        TypeKind::Array(array) => inner(array.element),
        TypeKind::Struct(id) => types[id].members.iter().map(|member| inner(member.ty)).collect(),
        TypeKind::Pointer(pointer) if pointer.space == AddressSpace::Device => {
            F::DEVICE_ADDRESSES | inner(pointer.pointee)
        }
        TypeKind::Pointer(pointer) => inner(pointer.pointee),
        TypeKind::BindingArray { element, length: Length::Runtime } => {
            F::DESCRIPTOR_INDEXING | inner(element)
        }
        TypeKind::BindingArray { element, .. } => inner(element),
        TypeKind::SubgroupMatrix(matrix) => F::SUBGROUP_MATRICES | inner(matrix.scalar.ty()),
        _ => F::empty(),
    }
}

fn of_op(op: Op) -> F {
    match op {
        Op::NonUniform => F::DESCRIPTOR_INDEXING,
        Op::Builtin(builtin) if builtin.uniformity() == Some(Uniformity::Subgroup) => F::SUBGROUPS,
        _ => F::empty(),
    }
}

fn of_io(io: Io) -> F {
    use BuiltinValue::*;
    match io.builtin {
        Some(SubgroupInvocationId | SubgroupSize | SubgroupId | NumSubgroups) => F::SUBGROUPS,
        _ => F::empty(),
    }
}
