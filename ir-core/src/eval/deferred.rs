//! Evaluation of deferred constants, once overrides have values.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{EvalError, Mode, Result, evaluate};
use crate::{BinaryOp, Const, ConstKind, Literal, Module, Op, OverrideId, Span};

/// Why a deferred constant has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{error}")]
pub struct DeferredError {
    /// What went wrong.
    pub error: EvalError,
    /// The expression or the override in which it did.
    pub span: Span,
}

/// Gives deferred constants their values. It evaluates only what it is asked for, and each thing
/// once: not the default of an override that has a value, nor the far side of a short circuit.
#[derive(Clone, Debug, Default)]
pub struct Resolver {
    given: FxHashMap<OverrideId, Literal>,
    resolved: FxHashMap<Const, Const>,
}

/// A deferred constant, and the values of its operands so far.
struct Frame {
    constant: Const,
    operands: SmallVec<[Const; 4]>,
}

enum Step {
    Needs(Const),
    Done(Const),
}

impl Resolver {
    /// A resolver for the given values, which have their overrides' types.
    pub fn new(values: impl IntoIterator<Item = (OverrideId, Literal)>) -> Self {
        Self { given: values.into_iter().collect(), resolved: FxHashMap::default() }
    }

    /// The value of a constant, which is the constant itself unless it is deferred.
    pub fn resolve(
        &mut self,
        module: &mut Module,
        constant: Const,
    ) -> Result<Const, DeferredError> {
        if let Some(value) = self.known(module, constant) {
            return Ok(value);
        }
        let mut frame = Frame { constant, operands: SmallVec::new() };
        let mut waiting = Vec::new();
        loop {
            match self.step(module, &frame)? {
                Step::Needs(operand) => match self.known(module, operand) {
                    Some(value) => frame.operands.push(value),
                    // Only overrides whose defaults form a cycle can lead this deep.
                    None if waiting.len() > module.constants.bound() => {
                        return Err(DeferredError {
                            error: EvalError::NotConstant,
                            span: Span::NONE,
                        });
                    }
                    None => {
                        let inner = Frame { constant: operand, operands: SmallVec::new() };
                        waiting.push(std::mem::replace(&mut frame, inner));
                    }
                },
                Step::Done(value) => {
                    self.resolved.insert(frame.constant, value);
                    let Some(outer) = waiting.pop() else { return Ok(value) };
                    frame = outer;
                }
            }
        }
    }

    fn known(&self, module: &Module, constant: Const) -> Option<Const> {
        match module.constants.is_deferred(constant) {
            true => self.resolved.get(&constant).copied(),
            false => Some(constant),
        }
    }

    fn step(&self, module: &mut Module, frame: &Frame) -> Result<Step, DeferredError> {
        let Module { types, constants, overrides, .. } = module;
        let ready = frame.operands.as_slice();
        match constants.kind(frame.constant) {
            ConstKind::Override(id) => match (self.given.get(&id), ready, overrides[id].default) {
                (Some(&value), ..) => Ok(Step::Done(constants.scalar(value))),
                (None, &[value], _) => Ok(Step::Done(value)),
                (None, _, Some(default)) => Ok(Step::Needs(default)),
                (None, _, None) => Err(DeferredError {
                    error: EvalError::MissingOverride { name: overrides[id].name.clone() },
                    span: overrides[id].span,
                }),
            },
            ConstKind::Expr { op, operands, span } => {
                match (op, ready, operands.get(ready.len())) {
                    (Op::Binary(BinaryOp::LogicalAnd), &[left], _) if constants.is_zero(left) => {
                        Ok(Step::Done(left))
                    }
                    (Op::Binary(BinaryOp::LogicalOr), &[left], _) if !constants.is_zero(left) => {
                        Ok(Step::Done(left))
                    }
                    (.., Some(&next)) => Ok(Step::Needs(next)),
                    (.., None) => {
                        let ty = constants.ty(frame.constant);
                        let value = evaluate(types, constants, Mode::Const, op, ty, ready);
                        value.map(Step::Done).map_err(|error| DeferredError { error, span })
                    }
                }
            }
            _ => Ok(Step::Done(frame.constant)),
        }
    }
}
