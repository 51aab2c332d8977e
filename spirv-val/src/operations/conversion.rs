//! Conversion instructions (section 3.3.11).

use sinopia_spirv_grammar::{AddressingModel, Capability, Extension, Op, StorageClass, Version};

use super::arithmetic::{INTS, UINTS, similar_vector};
use super::signature::Want;
use crate::context::{Contains, Context, Inst, Type};
use crate::fault::{Check, ensure, standalone};
use crate::shape::Shape;

const SPECIFIC: &[StorageClass] = &[
    StorageClass::Workgroup,
    StorageClass::CrossWorkgroup,
    StorageClass::Function,
    StorageClass::CodeSectionINTEL,
];

/// Conversions between numbers of the kinds `from` and `to`.
#[inline]
pub(super) fn numeric(cx: &Context, inst: Inst, from: Shape, to: Shape) -> Check {
    let result = cx.result(inst, to.or_vector().or_cooperative_matrix())?;
    let from = from.or_vector().or_cooperative_matrix();
    let value =
        if result.op == Op::TypeVectorIdEXT || cx.type_of(inst.id(0)).op == Op::TypeVectorIdEXT {
            similar_vector(cx, inst, 0, from, result)?
        } else {
            cx.operand_sized(inst, 0, from, result)?
        };
    let unchanged = match inst.op {
        Op::UConvert | Op::SConvert => value.width == result.width,
        Op::FConvert => value.scalar == result.scalar,
        _ => {
            let is_limited = result.holds(Contains::STORAGE_ONLY);
            ensure!(
                !is_limited,
                "{} cannot make an 8- or 16-bit value that the module can only store",
                inst.op
            );
            false
        }
    };
    ensure!(
        !unchanged,
        "{} must change the components, but both sides are made of {}",
        inst.op,
        result.scalar
    );
    if cx.is_vulkan() && (value.encoding.is_some() || result.encoding.is_some()) {
        microscaling(inst, value, result)?;
    }
    Ok(())
}

fn microscaling(inst: Inst, value: &Type, result: &Type) -> Check {
    if inst.op == Op::FConvert {
        ensure!(!is_microscaling(result), vuid "OpFConvert-12466", "in Vulkan, OpFConvert cannot make a microscaling float");
    } else {
        let is_allowed = !is_microscaling(value) && !is_microscaling(result);
        ensure!(is_allowed, vuid "OpConvertFToU-12465", "in Vulkan, {} cannot take or make a microscaling float", inst.op);
    }
    Ok(())
}

fn is_microscaling(ty: &Type) -> bool {
    ty.is(Shape::MICROSCALING_FLOAT.or_vector().or_cooperative_matrix())
}

pub(super) fn saturate(cx: &Context, inst: Inst) -> Check {
    cx.operand_sized(inst, 0, INTS, cx.result(inst, INTS)?).map(drop)
}

/// `OpConvertPtrToU` and `OpConvertUToPtr`.
pub(super) fn address(cx: &Context, inst: Inst) -> Check {
    let (result, value) = (cx.ty(inst.result_type), cx.type_of(inst.id(0)));
    let to_integer = inst.op == Op::ConvertPtrToU;
    let (integer, pointers) = if to_integer { (result, value) } else { (value, result) };
    let scatters = cx.has(Capability::MaskedGatherScatterINTEL);
    let pointer = if scatters && pointers.is_vector() { cx.ty(pointers.element) } else { pointers };
    if to_integer {
        cx.result(inst, if scatters { UINTS } else { Shape::UINT })?;
        cx.operand_meets(inst, 0, pointer.is_pointer(), "a pointer")?;
    } else {
        cx.result_meets(inst, pointer.is_pointer(), "a pointer")?;
        cx.operand(inst, 0, if scatters { INTS } else { Shape::INT })?;
    }
    let holds = !result.is_vector() || value.is_vector() && value.count == result.count;
    cx.operand_meets(inst, 0, holds, format_args!("a vector as long as {}", result.id))?;
    ensure!(
        cx.addressing != AddressingModel::Logical,
        "{} cannot be used with logical addressing",
        inst.op
    );
    if cx.addressing == AddressingModel::PhysicalStorageBuffer64 {
        let storage = pointer.storage;
        ensure!(
            storage == StorageClass::PhysicalStorageBuffer,
            "{} needs a pointer into PhysicalStorageBuffer, not {storage}",
            inst.op
        );
        ensure!(
            !cx.is_vulkan() || integer.width == 64,
            vuid "PhysicalStorageBuffer64-04710",
            "in Vulkan, {} needs a 64-bit integer, not {}", inst.op, integer.id
        );
    }
    Ok(())
}

/// Casts to and from the `Generic` storage class.
pub(super) fn generic(cx: &Context, inst: Inst) -> Check {
    let (to, from) = match inst.op {
        Op::PtrCastToGeneric => (&[StorageClass::Generic][..], SPECIFIC),
        _ => (SPECIFIC, &[StorageClass::Generic][..]),
    };
    let result = cx.result_fits(inst, Want::PointerIn(to))?;
    if inst.op == Op::GenericCastToPtrExplicit {
        let storage = StorageClass(inst.word(1));
        cx.result_meets(inst, result.storage == storage, format_args!("a pointer into {storage}"))?;
    }
    let pointer = cx.operand_fits(inst, 0, Want::PointerIn(from))?;
    cx.operand_meets(
        inst,
        0,
        pointer.element == result.element,
        "a pointer to the same type as the result",
    )
}

pub(super) fn bitcast(cx: &Context, inst: Inst) -> Check {
    const NUMBERS: Shape = Shape::NUMBER.or_vector().or_cooperative_matrix();
    let (result, value) = (cx.ty(inst.result_type), cx.type_of(inst.id(0)));
    cx.result_meets(
        inst,
        result.is(NUMBERS) || result.is_pointer(),
        format_args!("a pointer, or {NUMBERS}"),
    )?;
    cx.operand_meets(
        inst,
        0,
        value.is(NUMBERS) || value.is_pointer(),
        format_args!("a pointer, or {NUMBERS}"),
    )?;
    ensure!(
        !result.holds(Contains::STORAGE_ONLY),
        "OpBitcast cannot make an 8- or 16-bit value that the module can only store"
    );
    let is_address = |ty: &Type| {
        let takes_vectors = cx.version >= Version::V1_5
            || cx.has_extension(Extension::SPV_KHR_physical_storage_buffer);
        ty.is(Shape::INT) || takes_vectors && ty.is(Shape::INT32.vectors())
    };
    const ADDRESS: &str = "a pointer, an integer, or from SPIR-V 1.5 a vector of 32-bit integers";
    match (result.is_pointer(), value.is_pointer()) {
        (true, true) => Ok(()),
        (true, false) => cx.operand_meets(inst, 0, is_address(value), ADDRESS),
        (false, true) => cx.result_meets(inst, is_address(result), ADDRESS),
        _ if result.is_cooperative_matrix() || value.is_cooperative_matrix() => {
            cx.operand_sized(inst, 0, NUMBERS, result).map(drop)
        }
        _ => {
            let [to, from] = [result, value].map(|ty| ty.width.saturating_mul(ty.count));
            ensure!(
                to == from,
                "OpBitcast must keep the number of bits, but turns {from} into {to}"
            );
            Ok(())
        }
    }
}

pub(super) fn bitcast_extract(cx: &Context, inst: Inst) -> Check {
    let result = cx
        .result(inst, Shape::NUMBER.or_vector())
        .map_err(|fault| fault.vuid(standalone!("Result-12468")))?;
    if cx.is_vulkan() {
        cx.result_meets(inst, result.holds(Contains::SUB_BYTE_FLOAT), "made of 4- or 6-bit floats")
            .map_err(|fault| fault.vuid(standalone!("Result-12468")))?;
        cx.operand(inst, 0, INTS).map_err(|fault| fault.vuid(standalone!("Base-12469")))?;
    }
    let base = cx.operand_sized(inst, 0, Shape::NUMBER.or_vector(), result)?;
    cx.operand_meets(
        inst,
        0,
        base.width > result.width,
        format_args!("made of components wider than {} bits", result.width),
    )?;
    cx.operand(inst, 1, Shape::INT).map(drop)
}

pub(super) fn to_acceleration_structure(cx: &Context, inst: Inst) -> Check {
    cx.result_fits(inst, Want::Opaque(Op::TypeAccelerationStructureKHR))?;
    cx.operand_meets(inst, 0, is_handle(cx.type_of(inst.id(0))), HANDLE)
}

pub(super) const HANDLE: &str = "a 64-bit unsigned integer, or a vector of two 32-bit ones";

pub(super) fn is_handle(ty: &Type) -> bool {
    ty.is(Shape::UINT.bits(64)) || ty.is(Shape::UINT32.vector(2))
}
