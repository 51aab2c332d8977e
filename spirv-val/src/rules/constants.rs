//! Constants (section 3.3.7), and `OpUndef`.

use sinopia_spirv_grammar::{Capability, Class, Decoration, Extension, Op, Version};

use crate::context::{Contains, Context, Id, Inst, Type};
use crate::fault::{Check, bail, ensure, fault};
use crate::shape::Shape;
use crate::{Rule, operations};

fn ensure_computable(ty: &Type) -> Check {
    if ty.holds(Contains::STORAGE_ONLY) {
        let fault = fault!(
            "there can be no constant or undefined {}: the module can only load, store and convert its 8- or 16-bit parts",
            ty.id
        );
        return Err(fault.rule(Rule::SmallType));
    }
    Ok(())
}

pub(super) fn undefined(cx: &Context, inst: Inst) -> Check {
    let ty = cx.ty(inst.result_type);
    ensure!(ty.op != Op::TypeVoid, "{} cannot be void", inst.op);
    ensure_computable(ty)
}

#[inline]
pub(super) fn number(cx: &Context, inst: Inst) -> Check {
    let ty = cx.ty(inst.result_type);
    let spare = ty.width.wrapping_neg() % 32;
    if spare != 0 {
        let last = inst.word(inst.args.len() - 1);
        let is_signed = ty.is(Shape::SINT);
        let extended = if is_signed {
            ((last << spare) as i32 >> spare) as u32
        } else {
            last << spare >> spare
        };
        let fill = if is_signed { "copies of its sign" } else { "zero" };
        ensure!(last == extended, "the bits of a literal above its {} must be {fill}", ty.width);
    }
    ensure_computable(ty)
}

pub(super) fn other(cx: &Context, inst: Inst) -> Check {
    let ty = cx.ty(inst.result_type);
    match inst.op {
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
            cx.result(inst, Shape::BOOL)?;
        }
        Op::ConstantComposite | Op::SpecConstantComposite => composite(cx, inst, ty)?,
        Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
            replicated(cx, inst, ty)?
        }
        Op::ConstantNull => ensure!(!ty.holds(Contains::NO_NULL), "{} has no null value", ty.id),
        Op::ConstantSampler if ty.op != Op::TypeSampler => {
            return Err(cx.wrong_result(inst, &"a sampler").at(cx.def(ty.id)));
        }
        Op::ConstantSizeOfEXT => {
            cx.result(inst, Shape::INT32.or_bits(64))?;
            let of = cx.ty(inst.id(0));
            let is_descriptor =
                of.holds(Contains::DESCRIPTOR) && !of.is_array() && of.op != Op::TypeStruct;
            ensure!(
                is_descriptor,
                "{} is for descriptor types, but {} is none",
                inst.op,
                inst.id(0)
            );
        }
        Op::ConstantDataKHR | Op::SpecConstantDataKHR => data(cx, inst, ty)?,
        _ => {}
    }
    ensure_computable(ty)
}

pub(super) fn function_pointer(cx: &Context, inst: Inst) -> Check {
    let function = cx.function_operand(inst, 0)?;
    let (pointer, ty) = (cx.ty(inst.result_type), function.id(1));
    cx.result_meets(
        inst,
        pointer.op == Op::TypePointer && pointer.element == ty,
        format_args!("a pointer to {ty}"),
    )
}

fn constituent(cx: &Context, inst: Inst, id: Id) -> Check {
    let is_undefined = matches!(cx.op(id), Op::Undef | Op::PoisonKHR);
    ensure!(
        cx.is_constant(id) || is_undefined,
        "the constituents of {} must be constants, but {id} is not",
        inst.op
    );
    let is_final = matches!(inst.op, Op::ConstantComposite | Op::ConstantCompositeReplicateEXT);
    ensure!(
        !(is_final && cx.is_spec_constant(id)),
        "{} cannot hold the specialisation constant {id}",
        inst.op
    );
    Ok(())
}

fn composite(cx: &Context, inst: Inst, ty: &Type) -> Check {
    inst.ids(0).try_for_each(|id| constituent(cx, inst, id))?;
    let count = match ty.op {
        Op::TypeStruct => Some(ty.count),
        Op::TypeArray => cx.constant_u32(cx.def(ty.id).id(1)),
        Op::TypeVector | Op::TypeVectorIdEXT | Op::TypeMatrix => (ty.count > 0).then_some(ty.count),
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => Some(1),
        Op::TypeTensorARM => return tensor(cx, inst, ty),
        _ => return Err(cx.wrong_result(inst, &"a composite")),
    };
    let found = inst.args.len();
    ensure!(
        count.is_none_or(|count| count as usize == found),
        "{} has {} parts, but {found} are given",
        ty.id,
        count.unwrap_or(0)
    );
    let members = cx.members(ty);
    (0..found).try_for_each(|index| {
        cx.operand_is(inst, index, members.get(index).map_or(ty.element, |&member| Id(member)))
    })
}

/// The dimensions of a tensor type, where it has a shape and they are known.
fn dimensions<'a>(
    cx: &'a Context,
    ty: &Type,
) -> Option<impl ExactSizeIterator<Item = Option<u64>> + use<'a>> {
    let tensor = cx.def(ty.id);
    (ty.op == Op::TypeTensorARM && tensor.has(2))
        .then(|| cx.def(tensor.id(2)).ids(0).map(|id| cx.constant(id)))
}

/// A tensor is made of its slices along the first dimension.
fn tensor(cx: &Context, inst: Inst, ty: &Type) -> Check {
    let Some(mut own) = dimensions(cx, ty) else {
        bail!("a constant tensor needs a shape, but {} has none", ty.id)
    };
    let (outer, found) = (own.next().flatten(), inst.args.len());
    let is_replicated = matches!(
        inst.op,
        Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT
    );
    ensure!(
        is_replicated || outer.is_none_or(|outer| outer == found as u64),
        "{} does not have {found} slices",
        ty.id
    );
    let inner: Vec<_> = own.collect();
    let mut fitting = Id::NONE;
    for index in 0..found {
        let slice = cx.type_of(inst.id(index));
        if inner.is_empty() {
            cx.operand_is(inst, index, ty.element)?;
        } else if std::mem::replace(&mut fitting, slice.id) != slice.id {
            let agrees =
                |(a, b): (Option<u64>, &Option<u64>)| a.zip(*b).is_none_or(|(a, b)| a == b);
            let fits = dimensions(cx, slice)
                .is_some_and(|given| given.len() == inner.len() && given.zip(&inner).all(agrees));
            if !fits || slice.element != ty.element {
                return Err(cx.wrong_operand(
                    inst,
                    index,
                    &format_args!("that of a slice of {}", ty.id),
                ));
            }
        }
    }
    Ok(())
}

fn replicated(cx: &Context, inst: Inst, ty: &Type) -> Check {
    constituent(cx, inst, inst.id(0))?;
    if ty.op == Op::TypeTensorARM { tensor(cx, inst, ty) } else { operations::replicate(cx, inst) }
}

fn data(cx: &Context, inst: Inst, ty: &Type) -> Check {
    let element = cx.ty(ty.element);
    if ty.op != Op::TypeArray || !element.is(Shape::INT) {
        return Err(cx.wrong_result(inst, &"an array of integers"));
    }
    let (needed, found) =
        ((u64::from(ty.count) * u64::from(element.width)).div_ceil(32), inst.args.len() as u64);
    ensure!(
        !cx.is_decorated(ty.id, Decoration::ArrayStride),
        "constant data is packed, so {} cannot have an ArrayStride",
        ty.id
    );
    ensure!(found > 0, "{} needs at least one word of data", inst.op);
    ensure!(
        ty.count == 0 || found == needed,
        "{} takes {needed} words of data, but {found} are given",
        ty.id
    );
    Ok(())
}

/// `OpSpecConstantOp` follows the rules of the instruction that it names.
#[inline(never)]
pub(super) fn operation(cx: &Context, inst: Inst) -> (Rule, Check) {
    let inner = Inst { op: Op(inst.word(0) as u16), args: inst.rest(1), ..inst };
    match ensure_foldable(cx, inner.op).and_then(|()| ensure_computable(cx.ty(inst.result_type))) {
        // The operands of an access chain may themselves await specialisation.
        Ok(()) if inner.class() == Class::Memory => (Rule::Constant, Ok(())),
        Ok(()) => super::instruction(cx, inner),
        refused => (Rule::Constant, refused),
    }
}

#[rustfmt::skip]
fn ensure_foldable(cx: &Context, op: Op) -> Check {
    let capability = match op {
        Op::SConvert | Op::FConvert | Op::SNegate | Op::Not | Op::IAdd | Op::ISub | Op::IMul | Op::UDiv | Op::SDiv
        | Op::UMod | Op::SRem | Op::SMod | Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::ShiftLeftLogical
        | Op::BitwiseOr | Op::BitwiseXor | Op::BitwiseAnd | Op::VectorShuffle | Op::CompositeExtract
        | Op::CompositeInsert | Op::LogicalOr | Op::LogicalAnd | Op::LogicalNot | Op::LogicalEqual
        | Op::LogicalNotEqual | Op::Select | Op::IEqual | Op::INotEqual | Op::ULessThan | Op::SLessThan
        | Op::UGreaterThan | Op::SGreaterThan | Op::ULessThanEqual | Op::SLessThanEqual | Op::UGreaterThanEqual
        | Op::SGreaterThanEqual | Op::CooperativeMatrixLengthNV | Op::CooperativeMatrixLengthKHR => return Ok(()),
        Op::UConvert if cx.version >= Version::V1_4 || cx.has_extension(Extension::SPV_AMD_gpu_shader_int16) => return Ok(()),
        Op::QuantizeToF16 => Capability::Shader,
        Op::UConvert | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertFToU | Op::ConvertUToF | Op::ConvertPtrToU
        | Op::ConvertUToPtr | Op::GenericCastToPtr | Op::PtrCastToGeneric | Op::Bitcast | Op::FNegate | Op::FAdd
        | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod | Op::AccessChain | Op::InBoundsAccessChain
        | Op::PtrAccessChain | Op::InBoundsPtrAccessChain | Op::UntypedAccessChainKHR
        | Op::UntypedInBoundsAccessChainKHR | Op::UntypedPtrAccessChainKHR
        | Op::UntypedInBoundsPtrAccessChainKHR => Capability::Kernel,
        _ => bail!("{op} cannot be the operation of OpSpecConstantOp"),
    };
    ensure!(cx.has(capability), "{op} in OpSpecConstantOp needs the {capability} capability");
    Ok(())
}
