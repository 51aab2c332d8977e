//! `OpenCL.std`.

use sinopia_spirv_grammar::{AddressingModel, Extension, Op, OpenClOp as C, StorageClass};

use super::{FIRST, FLOAT, FLOATS, distance, pointee};
use crate::context::{Context, Id, Inst, Type};
use crate::fault::{Check, bail, ensure};
use crate::operations::arithmetic::INTS;
use crate::operations::expect::made_of;
use crate::operations::signature::Want;
use crate::shape::Shape;

const NUMBERS: Shape = FLOATS.or(INTS);
const HALF: Shape = Shape::FLOAT.bits(16);

const READABLE: &[StorageClass] = &[
    StorageClass::UniformConstant,
    StorageClass::Generic,
    StorageClass::CrossWorkgroup,
    StorageClass::Workgroup,
    StorageClass::Function,
];
const WRITABLE: &[StorageClass] = READABLE.split_at(1).1;

pub(super) fn check(cx: &Context, inst: Inst) -> Check {
    let uniform = |shape| cx.result(inst, shape).and_then(|_| cx.operands_are_result(inst, FIRST));
    let op = C(inst.word(1));
    match op {
        C::fract
        | C::modf
        | C::sincos
        | C::frexp
        | C::lgamma_r
        | C::remquo
        | C::ldexp
        | C::pown
        | C::rootn => two_part(cx, inst, op),
        C::ilogb => {
            cx.operand_sized(inst, FIRST, FLOATS, cx.result(inst, INTS.bits(32))?).map(drop)
        }
        C::nan => cx.operand_like(inst, FIRST, INTS, cx.result(inst, FLOATS)?).map(drop),
        C::cross => uniform(FLOATS.vector(3).or_count(4)),
        C::normalize | C::fast_normalize => uniform(GEOMETRIC),
        C::length | C::fast_length | C::distance | C::fast_distance => {
            distance(cx, inst, GEOMETRIC)
        }
        C::s_mad24 | C::u_mad24 | C::s_mul24 | C::u_mul24 => uniform(INTS.bits(32)),
        C::s_upsample | C::u_upsample => upsample(cx, inst),
        C::bitselect => uniform(NUMBERS),
        C::select => select(cx, inst),
        C::shuffle | C::shuffle2 => shuffle(cx, inst),
        C::vloadn | C::vload_half | C::vload_halfn | C::vloada_halfn => load(cx, inst, op),
        C::vstoren | C::vstore_half | C::vstore_half_r => store(cx, inst, op),
        C::vstore_halfn | C::vstore_halfn_r | C::vstorea_halfn | C::vstorea_halfn_r => {
            store(cx, inst, op)
        }
        C::printf => printf(cx, inst),
        C::prefetch => prefetch(cx, inst),
        // The rest is numbered with the float instructions first.
        _ => uniform(if op.0 < C::s_abs.0 { FLOATS } else { INTS }),
    }
}

const GEOMETRIC: Shape = FLOATS.vector(2).or_count(3).or_count(4).or_scalar();

/// The last operand is an exponent, or points to a second result.
fn two_part(cx: &Context, inst: Inst, op: C) -> Check {
    let (result, last) = (cx.result(inst, FLOATS)?, inst.args.len() - 1);
    (FIRST..last).try_for_each(|index| cx.operand_is(inst, index, result.id))?;
    if matches!(op, C::ldexp | C::pown | C::rootn) {
        return cx.operand_sized(inst, last, INTS.bits(32), result).map(drop);
    }
    let part = cx.ty(cx.operand_fits(inst, last, Want::PointerIn(WRITABLE))?.element);
    match op {
        _ if part.id == Id::NONE => Ok(()),
        C::fract | C::modf | C::sincos => cx.operand_meets(
            inst,
            last,
            part.id == result.id,
            format_args!("a pointer to {}", result.id),
        ),
        _ => cx.operand_meets(
            inst,
            last,
            part.is(INTS.bits(32)) && part.count == result.count,
            "a pointer to as many 32-bit integers as the result has components",
        ),
    }
}

fn upsample(cx: &Context, inst: Inst) -> Check {
    let result = cx.result(inst, INTS.bits(16).or_bits(32).or_bits(64))?;
    let high = cx.operand_sized(inst, FIRST, INTS.bits(result.width / 2), result)?;
    cx.operand_is(inst, FIRST + 1, high.id)
}

fn select(cx: &Context, inst: Inst) -> Check {
    let result = cx.result(inst, NUMBERS)?;
    cx.operand_is(inst, FIRST, result.id)?;
    cx.operand_is(inst, FIRST + 1, result.id)?;
    cx.operand_like(inst, FIRST + 2, INTS, result).map(drop)
}

fn shuffle(cx: &Context, inst: Inst) -> Check {
    const VECTOR: Shape = NUMBERS.vector(2).or_count(4).or_count(8).or_count(16);
    let (result, mask) = (cx.result(inst, VECTOR)?, inst.args.len() - 1);
    let source = made_of(cx, inst, FIRST, VECTOR, result)?;
    cx.operand_is(inst, mask - 1, source.id)?;
    cx.operand_like(inst, mask, INTS, result).map(drop)
}

fn load(cx: &Context, inst: Inst, op: C) -> Check {
    let shape = match op {
        C::vloadn => NUMBERS.vectors(),
        C::vload_half => FLOAT,
        _ => FLOATS.vectors(),
    };
    let result = cx.result(inst, shape)?;
    elements(cx, inst, FIRST, READABLE, (op == C::vloadn).then_some(result))?;
    let count = inst.word(FIRST + 2);
    ensure!(
        op == C::vload_half || count == result.count,
        "{} loads {count} components, but {} has {}",
        cx.inst_name(inst),
        result.id,
        result.count
    );
    Ok(())
}

fn store(cx: &Context, inst: Inst, op: C) -> Check {
    const WIDE: Shape = Shape::FLOAT32.or_bits(64);
    cx.result_fits(inst, Want::Opaque(Op::TypeVoid))?;
    let shape = match op {
        C::vstoren => NUMBERS.vectors(),
        C::vstore_half | C::vstore_half_r => WIDE,
        _ => WIDE.vectors(),
    };
    let data = cx.operand(inst, FIRST, shape)?;
    elements(cx, inst, FIRST + 1, WRITABLE, (op == C::vstoren).then_some(data))
}

/// An offset, then a pointer to the components of `vector`, or else to 16-bit floats.
fn elements(
    cx: &Context,
    inst: Inst,
    offset: usize,
    classes: &'static [StorageClass],
    vector: Option<&Type>,
) -> Check {
    size(cx, inst, offset)?;
    let element = cx.ty(cx.operand_fits(inst, offset + 1, Want::PointerIn(classes))?.element);
    match vector {
        _ if element.id == Id::NONE => Ok(()),
        Some(vector) => cx.operand_meets(
            inst,
            offset + 1,
            element.id == vector.scalar,
            format_args!("a pointer to {}", vector.scalar),
        ),
        None => cx.operand_meets(
            inst,
            offset + 1,
            element.is(HALF),
            format_args!("a pointer to {HALF}"),
        ),
    }
}

/// An operand is a `size_t`.
fn size(cx: &Context, inst: Inst, index: usize) -> Check {
    let width = match cx.addressing {
        AddressingModel::Physical32 => 32,
        AddressingModel::Physical64 => 64,
        _ => bail!("{} needs the Physical32 or Physical64 addressing model", cx.inst_name(inst)),
    };
    cx.operand(inst, index, Shape::INT.bits(width)).map(drop)
}

fn printf(cx: &Context, inst: Inst) -> Check {
    cx.result(inst, Shape::INT32)?;
    let is_relaxed = cx.has_extension(Extension::SPV_EXT_relaxed_printf_string_address_space);
    let format = cx.ty(cx
        .operand_fits(
            inst,
            FIRST,
            Want::PointerIn(if is_relaxed { READABLE } else { &READABLE[..1] }),
        )?
        .element);
    let character = if format.op == Op::TypeArray { cx.ty(format.element) } else { format };
    cx.operand_meets(
        inst,
        FIRST,
        format.id == Id::NONE || character.is(Shape::INT.bits(8)),
        "a pointer to 8-bit integers",
    )
}

fn prefetch(cx: &Context, inst: Inst) -> Check {
    cx.result_fits(inst, Want::Opaque(Op::TypeVoid))?;
    cx.operand_fits(inst, FIRST, Want::PointerIn(&[StorageClass::CrossWorkgroup]))?;
    let data = pointee(cx, inst, FIRST, &Type::BLANK)?;
    cx.operand_meets(inst, FIRST, data.is(NUMBERS), format_args!("a pointer to {NUMBERS}"))?;
    size(cx, inst, FIRST + 1)
}
