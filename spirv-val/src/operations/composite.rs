//! Composite instructions (section 3.3.12).

use sinopia_spirv_grammar::{Capability, Op};

use super::expect::{agree, made_of, may_be_equal};
use crate::context::{Contains, Context, Id, Inst, Type};
use crate::fault::{Check, bail, ensure};
use crate::limits::COMPOSITE_INDEXES;
use crate::rules::{Likeness, types_match};
use crate::shape::Shape;

/// In `OpVectorShuffle`, a component that is left undefined.
const UNDEFINED: u32 = u32::MAX;

pub(super) fn extract_dynamic(cx: &Context, inst: Inst) -> Check {
    cx.result(inst, Shape::SCALAR)?;
    cx.result_is(inst, vector(cx, inst, 0)?.element)?;
    cx.operand(inst, 1, Shape::INT)?;
    computable(cx, inst)
}

pub(super) fn insert_dynamic(cx: &Context, inst: Inst) -> Check {
    let result = cx.ty(inst.result_type);
    cx.result_meets(inst, result.is_vector(), "a vector")?;
    cx.operand_is(inst, 0, result.id)?;
    cx.operand_is(inst, 1, result.element)?;
    cx.operand(inst, 2, Shape::INT)?;
    computable(cx, inst)
}

#[inline]
pub(super) fn shuffle(cx: &Context, inst: Inst) -> Check {
    let (result, components) = (cx.ty(inst.result_type), inst.rest(2));
    cx.result_meets(inst, result.is_vector(), "a vector")?;
    ensure!(
        result.count == 0 || result.count as usize == components.len(),
        "OpVectorShuffle picks {} components, but {} has {}",
        components.len(),
        result.id,
        result.count
    );
    let (first, second) = (vector(cx, inst, 0)?, vector(cx, inst, 1)?);
    for (index, source) in [first, second].into_iter().enumerate() {
        cx.operand_meets(
            inst,
            index,
            source.element == result.element,
            format_args!("a vector of {}", result.element),
        )?;
    }
    let available = first.count.saturating_add(second.count);
    if let Some(component) =
        components.iter().find(|&&component| component >= available && component != UNDEFINED)
    {
        ensure!(
            first.count == 0 || second.count == 0,
            "OpVectorShuffle picks component {component}, but its vectors have only {available}"
        );
    }
    computable(cx, inst)
}

#[inline]
pub(super) fn construct(cx: &Context, inst: Inst) -> Check {
    let result = cx.ty(inst.result_type);
    let given = inst.args.len() as u32;
    let (expected, found) = match result.op {
        Op::TypeVector | Op::TypeVectorIdEXT => (result.count, count_components(cx, inst, result)?),
        Op::TypeStruct => {
            ensure!(
                given == result.count,
                "{} has {} members, but OpCompositeConstruct gives {given}",
                result.id,
                result.count
            );
            let mut members = cx.members(result).iter().enumerate();
            members.try_for_each(|(index, &member)| cx.operand_is(inst, index, Id(member)))?;
            (given, given)
        }
        Op::TypeMatrix
        | Op::TypeArray
        | Op::TypeCooperativeMatrixKHR
        | Op::TypeCooperativeMatrixNV => {
            (0..inst.args.len())
                .try_for_each(|index| cx.operand_is(inst, index, result.element))?;
            (if result.is_cooperative_matrix() { 1 } else { result.count }, given)
        }
        _ => return Err(cx.wrong_result(inst, &"a composite")),
    };
    ensure!(
        expected == 0 || expected == found,
        "{} takes {expected} constituents, but OpCompositeConstruct gives {found}",
        result.id
    );
    computable(cx, inst)
}

#[inline]
fn count_components(cx: &Context, inst: Inst, result: &Type) -> Check<u32> {
    ensure!(
        inst.has(1) || result.op == Op::TypeVectorIdEXT || cx.has(Capability::LongVectorEXT),
        "OpCompositeConstruct needs at least two constituents for a vector"
    );
    let mut total = 0u32;
    for (index, ty) in inst.ids(0).map(|id| cx.type_of(id)).enumerate() {
        if ty.id == result.element {
            total = total.saturating_add(1);
        } else {
            let fits = ty.is_vector() && ty.element == result.element;
            cx.operand_meets(
                inst,
                index,
                fits,
                format_args!("{} or a vector of it", result.element),
            )?;
            total = total.saturating_add(ty.count);
        }
    }
    Ok(total)
}

pub(crate) fn replicate(cx: &Context, inst: Inst) -> Check {
    let result = cx.ty(inst.result_type);
    match result.op {
        Op::TypeStruct => {
            cx.members(result).iter().try_for_each(|&member| cx.operand_is(inst, 0, Id(member)))
        }
        Op::TypeMatrix | Op::TypeArray | Op::TypeTensorARM => {
            cx.operand_is(inst, 0, result.element)
        }
        _ if result.is_vector() || result.is_cooperative_matrix() => {
            cx.operand_is(inst, 0, result.element)
        }
        _ => Err(cx.wrong_result(inst, &"a composite")),
    }
}

#[inline(always)]
pub(crate) fn extract(cx: &Context, inst: Inst) -> Check {
    cx.result_is(inst, part(cx, inst, 0)?)?;
    computable(cx, inst)
}

pub(super) fn insert(cx: &Context, inst: Inst) -> Check {
    cx.operand_is(inst, 1, inst.result_type)?;
    cx.operand_is(inst, 0, part(cx, inst, 1)?)?;
    computable(cx, inst)
}

/// The type that the indexes after the operand `composite` lead to.
#[inline(always)]
fn part(cx: &Context, inst: Inst, composite: usize) -> Check<Id> {
    let indexes = inst.rest(composite + 1);
    ensure!(
        (1..=COMPOSITE_INDEXES).contains(&indexes.len()),
        "{} takes 1 to {COMPOSITE_INDEXES} indexes, not {}",
        inst.op,
        indexes.len()
    );
    let mut ty = cx.type_of(inst.id(composite));
    for &index in indexes {
        let part = match ty.op {
            Op::TypeStruct => cx.members(ty).get(index as usize).map(|&member| Id(member)),
            Op::TypeVector
            | Op::TypeMatrix
            | Op::TypeArray
            | Op::TypeRuntimeArray
            | Op::TypeNodePayloadArrayAMDX
            | Op::TypeVectorIdEXT
            | Op::TypeCooperativeMatrixKHR
            | Op::TypeCooperativeMatrixNV => {
                (index < ty.count || ty.count == 0).then_some(ty.element)
            }
            _ => bail!("{} has an index left for {}, which is no composite", inst.op, ty.id),
        };
        let Some(part) = part else {
            bail!("{}'s index {index} is out of bounds: {} has {} parts", inst.op, ty.id, ty.count)
        };
        ty = cx.ty(part);
    }
    Ok(ty.id)
}

pub(super) fn copy(cx: &Context, inst: Inst) -> Check {
    cx.operand_is(inst, 0, inst.result_type)?;
    cx.result_meets(inst, cx.op(inst.result_type) != Op::TypeVoid, "other than void")
}

pub(super) fn copy_logical(cx: &Context, inst: Inst) -> Check {
    let source = cx.type_of(inst.id(0)).id;
    let holds =
        source != inst.result_type && types_match(cx, source, inst.result_type, Likeness::Parts);
    cx.result_meets(inst, holds, format_args!("another type that logically matches {source}"))?;
    computable(cx, inst)
}

pub(super) fn transpose(cx: &Context, inst: Inst) -> Check {
    const MATRIX: Shape = Shape::FLOAT.matrices();
    let result = cx.result(inst, MATRIX)?;
    let matrix = made_of(cx, inst, 0, MATRIX, result)?;
    agree(
        inst,
        "the matrix's columns and the result's rows",
        matrix.count,
        cx.ty(result.element).count,
    )?;
    ensure!(
        may_be_equal(cx.ty(matrix.element).count, result.count),
        "OpTranspose must make a column of each row of {}",
        matrix.id
    );
    computable(cx, inst)
}

#[inline]
fn vector<'c>(cx: &'c Context, inst: Inst, index: usize) -> Check<&'c Type> {
    let ty = cx.type_of(inst.id(index));
    cx.operand_meets(inst, index, ty.is_vector(), "a vector").map(|()| ty)
}

#[inline]
fn computable(cx: &Context, inst: Inst) -> Check {
    ensure!(
        !cx.ty(inst.result_type).holds(Contains::STORAGE_ONLY),
        "{} cannot make {}: the module can only load, store and convert 8- or 16-bit values",
        inst.op,
        inst.result_type
    );
    Ok(())
}
