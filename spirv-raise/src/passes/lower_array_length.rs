//! `arrayLength`, which SPIR-V asks of the struct that ends in the array.

use rspirv::spirv::Op as S;
use sinopia_ir_core::{Builtin, Op, OpSet, Type};
use sinopia_ir_validate::Capabilities;

use crate::Pass;
use crate::support::dialect::{spirv, word};

/// Turns each `arrayLength` of a struct's last member into `OpArrayLength`.
pub const PASS: Pass = Pass::new("lower_array_length", |module, _| {
    module.rewrite(OpSet::builtins(&[Builtin::ArrayLength]), |b, call| {
        let Some(access) = b.body.defined_by(b.body.operand(call, 0), Op::Access) else { return };
        let [base, path @ .., member] = &b.operands(access)[..] else { return };
        let operands = [b.access(*base, path), word(b.module.as_index(*member).unwrap_or(0))];
        b.body.rewrite(call, spirv(S::ArrayLength), Type::U32, &operands);
    });
    Ok(())
})
.adding(Capabilities::ALLOW_SPIRV_INSTRUCTIONS);
