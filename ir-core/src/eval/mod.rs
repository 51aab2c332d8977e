//! Evaluation of operations whose operands are known.
//!
//! One arithmetic serves WGSL's const-expressions, where an overflow is an error, and folding and
//! interpreting, where every operation gives what a device would. [`evaluate`] works on a module's
//! constants, and [`apply`] on plain [`Numeric`] values.
//!
//! ```
//! use sinopia_ir_core::eval::{EvalError, Mode, evaluate};
//! use sinopia_ir_core::{BinaryOp, Module, Op, Type};
//!
//! let Module { types, mut constants, .. } = Module::new();
//! let operands = [constants.scalar(7), constants.scalar(0)];
//! let op = Op::Binary(BinaryOp::Divide);
//! let mut divide = |mode| evaluate(&types, &mut constants, mode, op, Type::I32, &operands);
//! assert_eq!(divide(Mode::Const), Err(EvalError::DivisionByZero));
//! assert_eq!(divide(Mode::Runtime), Ok(operands[0]));
//! ```

mod bits;
mod check;
mod composite;
mod deferred;
mod error;
mod functions;
mod geometry;
mod numeric;
mod scalar;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;

pub use self::check::check_operands;
pub use self::composite::{Conversions, convert};
pub use self::deferred::{DeferredError, Resolver};
pub use self::error::EvalError;
pub use self::functions::split;
pub use self::numeric::{Numeric, apply};
pub use self::scalar::{Mode, shared_range};
use crate::limits::MAX_CONSTANTS;
use crate::{Builtin, Const, Constants, Op, Type, Types};

type Result<T, E = EvalError> = std::result::Result<T, E>;

/// The result, of type `ty`, of an operation on constants. The operands must have the types that
/// the operation takes.
///
/// It is [`EvalError::NotConstant`] if an operand is deferred, if the operation needs a running
/// shader, or if it would insert into more than
/// [`MAX_FOLDED_ELEMENTS`](crate::limits::MAX_FOLDED_ELEMENTS).
pub fn evaluate(
    types: &Types,
    constants: &mut Constants,
    mode: Mode,
    op: Op,
    ty: Type,
    operands: &[Const],
) -> Result<Const> {
    if operands.iter().any(|&operand| constants.is_deferred(operand)) {
        return Err(EvalError::NotConstant);
    }
    if constants.bound() > MAX_CONSTANTS {
        return Err(EvalError::TooManyConstants);
    }
    match (op, operands) {
        (Op::Convert, &[value]) => convert(types, constants, mode, value, ty),
        (Op::Access, &[base, ref indices @ ..]) => {
            composite::access(types, constants, mode, base, indices)
        }
        (Op::Insert, &[whole, part, ref indices @ ..]) => {
            composite::insert(types, constants, whole, part, indices)
        }
        (Op::Construct, _) => composite::construct(types, constants, ty, operands),
        (Op::Builtin(builtin @ (Builtin::Frexp | Builtin::Modf)), &[value]) => {
            let parts = split(builtin, &Numeric::load(constants, value)?)?;
            let parts = parts.map(|part| part.intern(types, constants));
            Ok(constants.composite(types, ty, &parts))
        }
        _ => {
            let mut values = SmallVec::<[Numeric; 4]>::new();
            for &operand in operands {
                values.push(Numeric::load(constants, operand)?);
            }
            Ok(apply(mode, op, ty, &values)?.intern(types, constants))
        }
    }
}

/// Whether [`evaluate`] knows the operation.
pub const fn is_evaluable(op: Op) -> bool {
    match op {
        Op::Builtin(builtin) => builtin.is_const(),
        Op::Unary(_) | Op::Binary(_) | Op::Swizzle(_) => true,
        Op::Convert | Op::Bitcast | Op::Access | Op::Insert | Op::Construct => true,
        _ => false,
    }
}
