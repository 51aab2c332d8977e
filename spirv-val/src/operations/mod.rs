//! The rules of the instructions that compute: one file for each family.

use sinopia_spirv_grammar::Class;

use crate::Rule;
use crate::context::{Context, Inst};
use crate::fault::Check;

/// Applies the rules of an instruction's opcode, and names their family.
#[inline(always)]
pub(crate) fn check(_cx: &Context, inst: Inst) -> (Rule, Check) {
    match inst.class() {
        Class::Arithmetic => (Rule::Arithmetic, Ok(())),
        _ => (Rule::Miscellaneous, Ok(())),
    }
}

/// Applies the rules that span the module.
pub(crate) fn finish(_cx: &Context) {}
