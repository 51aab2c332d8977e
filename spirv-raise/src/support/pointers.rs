//! Following a pointer back to its variable.

use sinopia_ir_core::{Body, Op, Operands, Value};

/// The variable or parameter that a pointer is derived from by accesses.
#[inline]
pub(crate) fn root_of(body: &Body, mut pointer: Value) -> Value {
    while let Some(access) = body.defined_by(pointer, Op::Access) {
        pointer = body.operand(access, 0);
    }
    body.resolve(pointer)
}

/// The root and all indices of a path whose base may itself be an access.
#[inline]
pub(crate) fn path_of(body: &Body, path: &[Value]) -> Operands {
    let (mut reversed, mut rest) = (Operands::new(), path);
    loop {
        rest[1..].iter().rev().for_each(|&index| reversed.push(index));
        let Some(inner) = body.defined_by(rest[0], Op::Access) else { break };
        rest = body.operands(inner);
    }
    reversed.push(rest[0]);
    reversed.reverse();
    reversed
}
