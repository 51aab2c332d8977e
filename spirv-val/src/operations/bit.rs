//! Bit instructions (section 3.3.14).

use sinopia_spirv_grammar::Op;

use super::arithmetic::INTS;
use crate::Remedy;
use crate::context::{Context, Inst, Type};
use crate::fault::Check;
use crate::shape::Shape;

#[inline]
pub(super) fn shift(cx: &Context, inst: Inst) -> Check {
    let result = cx.result(inst, INTS)?;
    cx.operand_like(inst, 0, INTS, result)?;
    cx.operand_sized(inst, 1, INTS, result).map(drop)
}

/// Inserting, extracting and reversing.
pub(super) fn field(cx: &Context, inst: Inst) -> Check {
    cx.result_is(inst, base(cx, inst)?.id)?;
    let inserts = inst.op == Op::BitFieldInsert;
    if inserts {
        cx.operand_is(inst, 1, inst.result_type)?;
    }
    (1 + usize::from(inserts)..inst.args.len())
        .try_for_each(|index| cx.operand(inst, index, Shape::INT).map(drop))
}

pub(super) fn count(cx: &Context, inst: Inst) -> Check {
    base(cx, inst)?;
    cx.operand_sized(inst, 0, INTS, cx.result(inst, INTS)?).map(drop)
}

fn base<'c>(cx: &'c Context, inst: Inst) -> Check<&'c Type> {
    let base = cx.operand(inst, 0, INTS)?;
    if base.width == 32 || !cx.is_vulkan() || cx.options.allow_vulkan_32_bit_bitwise {
        return Ok(base);
    }
    let fault = cx.wrong_operand(inst, 0, &INTS.bits(32)).vuid("VUID-RuntimeSpirv-None-10824");
    Err(fault.remedy(Remedy::feature("maintenance9", "--allow-vulkan-32-bit-bitwise")))
}
