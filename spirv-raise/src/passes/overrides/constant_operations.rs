//! Lengths and workgroup sizes as the operations of `OpSpecConstantOp`.

use rspirv::spirv::Op as S;
use rustc_hash::FxHashMap;
use sinopia_ir_core::{BinaryOp, Builtin, Const, Constants, Literal, Op, Span, Type, UnaryOp};

use super::operations_under;
use crate::RaiseError;
use crate::support::dialect::spirv;

/// Rewrites a deferred integer with the operations that `OpSpecConstantOp` has.
pub(super) fn as_constant_operations(
    constants: &mut Constants,
    root: Const,
    done: &mut FxHashMap<Const, Const>,
) -> Result<Const, RaiseError> {
    for (constant, op, mut operands, span) in
        operations_under(constants, root, |constant| done.contains_key(&constant))
    {
        operands
            .iter_mut()
            .for_each(|operand| *operand = done.get(operand).copied().unwrap_or(*operand));
        let ty = constants.ty(constant);
        let rewritten = ConstantOperations { constants, span }.rewrite(op, ty, &operands);
        done.insert(
            constant,
            rewritten
                .ok_or_else(|| RaiseError::NotSpecializable { operation: op.to_string(), span })?,
        );
    }
    Ok(done.get(&root).copied().unwrap_or(root))
}

struct ConstantOperations<'c> {
    constants: &'c mut Constants,
    span: Span,
}

impl ConstantOperations<'_> {
    fn rewrite(&mut self, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
        let is_exact = |ty| matches!(ty, Type::BOOL | Type::I32 | Type::U32);
        if !is_exact(ty) || !operands.iter().all(|&operand| is_exact(self.constants.ty(operand))) {
            return None;
        }
        let (from, to) = (self.constants.ty(*operands.first()?).scalar()?, ty.scalar()?);
        let zero = self.constants.scalar(Literal::from_int(from, 0));
        Some(match (op, operands) {
            // Vulkan leaves a remainder undefined where an operand is negative.
            (Op::Binary(BinaryOp::Remainder), &[x, y]) if ty == Type::I32 => {
                let quotient = self.make(Op::Binary(BinaryOp::Divide), ty, &[x, y]);
                let whole = self.make(Op::Binary(BinaryOp::Multiply), ty, &[quotient, y]);
                self.make(Op::Binary(BinaryOp::Subtract), ty, &[x, whole])
            }
            (Op::Unary(_) | Op::Binary(_), _) => self.make(op, ty, operands),
            (Op::Construct, &[same]) => same,
            (Op::Convert, &[value]) if ty == Type::BOOL => {
                self.make(Op::Binary(BinaryOp::NotEqual), ty, &[value, zero])
            }
            (Op::Convert, &[value]) if self.constants.ty(value) == Type::BOOL => {
                let [no, yes] =
                    [0, 1].map(|number| self.constants.scalar(Literal::from_int(to, number)));
                self.select(no, yes, value)
            }
            // Addition may change the signedness, and there is no constant bitcast for shaders.
            (Op::Convert | Op::Bitcast, &[value]) => self.make(spirv(S::IAdd), ty, &[value, zero]),
            (Op::Builtin(Builtin::Select), &[no, yes, condition]) => {
                self.select(no, yes, condition)
            }
            (Op::Builtin(Builtin::Min), &[x, y]) => self.pick(BinaryOp::Less, x, y),
            (Op::Builtin(Builtin::Max), &[x, y]) => self.pick(BinaryOp::Greater, x, y),
            (Op::Builtin(Builtin::Clamp), &[x, low, high]) => {
                let raised = self.pick(BinaryOp::Greater, x, low);
                self.pick(BinaryOp::Less, raised, high)
            }
            (Op::Builtin(Builtin::Abs), &[x]) if ty == Type::I32 => {
                let negated = self.make(Op::Unary(UnaryOp::Negate), ty, &[x]);
                self.pick(BinaryOp::Greater, x, negated)
            }
            (Op::Builtin(Builtin::Abs), &[x]) => x,
            _ => return None,
        })
    }

    fn make(&mut self, op: Op, ty: Type, operands: &[Const]) -> Const {
        self.constants.deferred(op, ty, operands, self.span)
    }

    fn select(&mut self, no: Const, yes: Const, condition: Const) -> Const {
        self.make(spirv(S::Select), self.constants.ty(no), &[condition, yes, no])
    }

    /// `x` if `x comparison y`, or else `y`.
    fn pick(&mut self, comparison: BinaryOp, x: Const, y: Const) -> Const {
        let holds = self.make(Op::Binary(comparison), Type::BOOL, &[x, y]);
        self.select(y, x, holds)
    }
}
