//! Loads, stores and copies.

use sinopia_spirv_grammar::{
    AddressingModel, BuiltIn, Capability as C, Decoration, Op, StorageClass as S, Version,
};

use super::{Access, memory_operands};
use crate::context::{Contains, Context, Id, Inst, Stages, Type};
use crate::fault::{Check, bail, ensure, fault, standalone};
use crate::rules::matching::{Likeness, types_match};
use crate::shape::Shape;
use crate::{Remedy, Rule};

/// The type of a pointer operand that is about to be dereferenced.
#[inline(always)]
pub(crate) fn dereferenced<'a>(cx: &'a Context, inst: Inst, index: usize) -> Check<&'a Type> {
    let (id, pointer) = (inst.id(index), cx.pointer(inst, index)?);
    if cx.addressing == AddressingModel::Logical {
        let source = cx.op(id);
        let may_vary = cx.has(C::VariablePointersStorageBuffer) || cx.options.relaxes_pointers();
        let is_logical = super::pointers::makes_fixed_pointer(source)
            || may_vary && super::pointers::makes_variable_pointer(source);
        ensure!(
            is_logical,
            "with Logical addressing, {} cannot go through {id}, which comes from {source}",
            inst.op
        );
    }
    Ok(pointer)
}

#[inline(always)]
pub(in crate::rules) fn load(cx: &Context, inst: Inst) -> Check {
    let (pointer, ty) = (dereferenced(cx, inst, 0)?, cx.ty(inst.result_type));
    if pointer.op == Op::TypePointer {
        cx.result_is(inst, pointer.element)?;
    }
    if ty.holds(Contains::RUNTIME_ARRAY | Contains::STORAGE_ONLY | Contains::DESCRIPTOR) {
        ensure!(
            !ty.holds(Contains::RUNTIME_ARRAY) || cx.options.before_hlsl_legalization,
            "a runtime array cannot be loaded whole"
        );
        storage_only(ty)?;
        if cx.has(C::DescriptorHeapEXT) && cx.is_vulkan() {
            descriptor_source(cx, inst.id(0), ty)?;
        }
    }
    memory_operands(cx, inst, 1, Access::Read, pointer).map(drop)
}

fn storage_only(ty: &Type) -> Check {
    if ty.holds(Contains::STORAGE_ONLY) && !ty.is(Shape::NUMBER.or_vector().or_matrix()) {
        let fault = fault!(
            "{} cannot be accessed whole: the module can only move its 8- or 16-bit parts one by one",
            ty.id
        );
        return Err(fault.rule(Rule::SmallType));
    }
    Ok(())
}

/// Whether a pointer leads into the variable that stands for a descriptor heap.
pub(super) fn is_in_heap(cx: &Context, pointer: Id, heap: BuiltIn) -> bool {
    cx.decoration_value(cx.root(pointer), Decoration::BuiltIn) == Some(heap.0)
}

#[inline(never)]
fn descriptor_source(cx: &Context, pointer: Id, ty: &Type) -> Check {
    let (heap, vuid) = match ty.op {
        Op::TypeSampler => (BuiltIn::SamplerHeapEXT, standalone!("Result-11336")),
        Op::TypeImage => (BuiltIn::ResourceHeapEXT, standalone!("Result-11337")),
        Op::TypeAccelerationStructureKHR => (BuiltIn::ResourceHeapEXT, standalone!("Result-11339")),
        _ => return Ok(()),
    };
    let root = cx.root(pointer);
    let is_bound = cx.is_decorated(root, Decoration::DescriptorSet)
        || cx.is_decorated(root, Decoration::Binding);
    let is_global = cx.def(root).is_variable() && cx.type_of(root).storage == S::UniformConstant;
    if is_global && !is_bound && !is_in_heap(cx, pointer, heap) {
        return Err(fault!(
            "{} must be loaded from a bound variable or from {heap}, but {root} is neither",
            ty.id
        )
        .vuid(vuid));
    }
    Ok(())
}

#[inline(always)]
pub(in crate::rules) fn store(cx: &Context, inst: Inst) -> Check {
    let (pointer, ty) = (dereferenced(cx, inst, 0)?, cx.type_of(inst.id(1)));
    if !matches!(pointer.storage, S::Function | S::Output) {
        ensure_writable(cx, inst, pointer.storage)?;
    }
    ensure!(!matches!(ty.op, Op::TypeVoid | Op::Nop), "{} has no value to store", inst.id(1));
    if pointer.op == Op::TypePointer && pointer.element != ty.id {
        store_as_other_type(cx, inst, pointer.element, ty)?;
    }
    memory_operands(cx, inst, 2, Access::Write, pointer)?;
    storage_only(ty)?;
    if ty.holds(Contains::DESCRIPTOR) && cx.is_vulkan() && !cx.options.before_hlsl_legalization {
        let handle = cx.ty(ty.innermost);
        let is_handle = handle.op != Op::TypeStruct
            && handle.holds(Contains::TEXTURE | Contains::ACCELERATION_STRUCTURE);
        ensure!(!is_handle, vuid "OpTypeImage-06924", "{} is opaque, so it cannot be stored", ty.id);
    }
    Ok(())
}

#[inline(never)]
fn ensure_writable(cx: &Context, inst: Inst, storage: S) -> Check {
    match storage {
        S::UniformConstant | S::Input | S::PushConstant | S::ShaderRecordBufferKHR => {
            bail!("{} points into {storage}, which is read-only", inst.id(0))
        }
        S::HitAttributeKHR => cx
            .only_in(inst, !(Stages::ANY_HIT | Stages::CLOSEST_HIT), "writing to HitAttributeKHR")
            .map_err(|fault| fault.vuid(standalone!("HitAttributeKHR-04703"))),
        S::Uniform if cx.is_vulkan() => {
            let root = cx.def(cx.root(inst.id(0)));
            let is_block = root.is_variable()
                && cx.is_decorated(cx.data_type(root).innermost, Decoration::Block);
            ensure!(!is_block, vuid "Uniform-06925", "{} is a uniform block, which is read-only", root.result);
            Ok(())
        }
        _ => Ok(()),
    }
}

#[cold]
fn store_as_other_type(cx: &Context, inst: Inst, pointee: Id, ty: &Type) -> Check {
    let is_alike = types_match(cx, pointee, ty.id, Likeness::Offsets);
    match (is_alike, cx.options.relax_struct_store) {
        (true, true) => Ok(()),
        (true, false) => {
            Err(cx.wrong_operand(inst, 1, &pointee).remedy(Remedy::flag("--relax-struct-store")))
        }
        (false, _) => Err(cx.wrong_operand(inst, 1, &pointee)),
    }
}

pub(in crate::rules) fn copy(cx: &Context, inst: Inst) -> Check {
    let (target, source) = (cx.pointer(inst, 0)?, cx.pointer(inst, 1)?);
    let pointees = [target, source].map(|pointer| cx.ty(pointer.element));
    let is_sized = inst.op == Op::CopyMemorySized;
    if is_sized {
        copy_size(cx, inst, [target.storage, source.storage])?;
    } else {
        ensure!(
            pointees.iter().all(|pointee| pointee.op != Op::TypeVoid),
            "{} cannot copy through a void pointer",
            inst.op
        );
        match pointees.map(|pointee| pointee.id) {
            [Id::NONE, Id::NONE] => bail!("one end of {} must be a typed pointer", inst.op),
            [Id::NONE, _] | [_, Id::NONE] => {}
            [to, from] => ensure!(
                to == from,
                "{} needs one type at both ends, but copies {from} to {to}",
                inst.op
            ),
        }
    }
    let first = 2 + usize::from(is_sized);
    let second = memory_operands(cx, inst, first, Access::Both, target)?;
    if inst.has(second) {
        ensure!(cx.version >= Version::V1_4, "a second memory operand needs SPIR-V 1.4");
        memory_operands(cx, inst, first, Access::Write, target)?;
        memory_operands(cx, inst, second, Access::Read, source)?;
    } else {
        memory_operands(cx, inst, first, Access::Both, source)?;
    }
    if pointees[0].holds(Contains::STORAGE_ONLY) {
        let fault = fault!(
            "{} cannot be copied: the module can only load and store its 8- or 16-bit parts",
            pointees[0].id
        );
        return Err(fault.rule(Rule::SmallType));
    }
    Ok(())
}

fn copy_size(cx: &Context, inst: Inst, ends: [S; 2]) -> Check {
    cx.operand(inst, 2, Shape::INT)?;
    let Some(size) = cx.constant_value(inst.id(2)) else { return Ok(()) };
    ensure!(size > 0, "the size of a copy must be above 0, not {size}");
    let reaches = |width| {
        ends.iter().all(|&storage| {
            super::variables::small_access(storage, width).is_some_and(|needed| cx.has(needed))
        })
    };
    let unit = if !cx.is_shader() || cx.has(C::Int8) || reaches(8) {
        1
    } else if cx.has(C::Int16) || reaches(16) {
        2
    } else {
        4
    };
    if size % unit != 0 {
        let fault = fault!(
            "the module can only copy multiples of {unit} bytes from {} to {}, not {size}",
            ends[1],
            ends[0]
        );
        return Err(fault.vuid("VUID-RuntimeSpirv-Size-11165"));
    }
    Ok(())
}

pub(in crate::rules) fn lifetime(cx: &Context, inst: Inst) -> Check {
    let &Type { op, storage, .. } = cx.pointer(inst, 0)?;
    cx.operand_meets(inst, 0, op == Op::TypePointer, "a typed pointer")?;
    ensure!(storage == S::Function, "{} is for the Function storage class, not {storage}", inst.op);
    ensure!(
        inst.word(1) == 0 || cx.has(C::Addresses),
        "a size other than 0 needs the Addresses capability"
    );
    Ok(())
}
