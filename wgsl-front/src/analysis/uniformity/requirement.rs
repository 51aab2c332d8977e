//! What must be uniform, and why.

use sinopia_ir_core::builtin::Uniformity;
use sinopia_ir_core::{Builtin, FunctionId, Span};

use super::graph::{Input, Node};
use crate::diagnostic::Severity;

/// An operation that invocations perform together.
#[derive(Clone, Copy, Debug)]
pub(super) enum Collective {
    Builtin(Builtin),
    MatrixConstructor,
    /// A variable that starts as a zero subgroup matrix.
    MatrixVariable,
}

impl Collective {
    pub(super) fn kind(self) -> Option<Uniformity> {
        match self {
            Self::Builtin(builtin) => builtin.uniformity(),
            Self::MatrixConstructor | Self::MatrixVariable => Some(Uniformity::SubgroupMatrix),
        }
    }
}

/// A collective operation's need for uniform control flow, or for a uniform argument.
#[derive(Clone, Copy, Debug)]
pub(super) struct Need {
    pub(super) collective: Collective,
    pub(super) input: Input,
    pub(super) span: Span,
    pub(super) severity: Severity,
}

/// A call whose callee has a need, itself or through its own calls.
#[derive(Clone, Copy, Debug)]
pub(super) struct Call {
    pub(super) callee: FunctionId,
    pub(super) input: Input,
    pub(super) span: Span,
}

/// A node of the current function that must be uniform.
#[derive(Clone, Copy, Debug)]
pub(super) struct Requirement {
    pub(super) node: Node,
    pub(super) need: Need,
    /// The call that leads to the need, if it is in another function.
    pub(super) call: Option<Call>,
}
