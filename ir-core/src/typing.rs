//! The result types of operations.

use crate::{Access, AddressSpace, BinaryOp, Body, Module, Op, Scalar, Type, Value, builtin};

/// The type that `op` yields, where its operands decide it.
pub fn result_type(module: &mut Module, body: &Body, op: Op, operands: &[Value]) -> Option<Type> {
    let ty = |index: usize| operands.get(index).map(|&value| module.type_of(body, value));
    match op {
        Op::Load => Some(module.types.as_pointer(ty(0)?)?.pointee),
        Op::Access => {
            let base = ty(0)?;
            let part =
                operands[1..].iter().try_fold(module.types.pointee(base), |ty, &index| {
                    module.types.element(ty, module.as_index(index).unwrap_or(u32::MAX))
                })?;
            Some(module.types.as_pointer(base).map_or(part, |p| module.types.repoint(p, part)))
        }
        Op::Swizzle(swizzle) => Some(Type::vector(ty(0)?.scalar()?, swizzle.width())),
        Op::Unary(_) | Op::Insert | Op::Offset | Op::NonUniform => ty(0),
        Op::Binary(op) => binary(op, ty(0)?, ty(1)?),
        Op::Call(callee) => Some(module.functions.get(callee)?.result),
        Op::Var => {
            let stored = ty(0)?;
            Some(module.types.pointer(AddressSpace::Function, stored, Access::ReadWrite))
        }
        Op::Builtin(_) => {
            let args: Vec<_> = operands.iter().map(|&value| module.type_of(body, value)).collect();
            Some(builtin::resolve(&mut module.types, op, None, &args, false)?.result)
        }
        _ => None,
    }
}

fn binary(op: BinaryOp, left: Type, right: Type) -> Option<Type> {
    let scalar = left.scalar()?;
    Some(match op {
        _ if op.is_comparison() => left.with_scalar(Scalar::Bool),
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => left,
        _ if left.is_scalar() => right,
        _ if right.is_scalar() => left,
        BinaryOp::Multiply if left.is_matrix() => {
            Type::matrix(scalar, right.columns(), left.width())
        }
        BinaryOp::Multiply if right.is_matrix() => Type::vector(scalar, right.columns()),
        _ => left,
    })
}
