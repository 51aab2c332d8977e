//! The rules of Sinopia's IR, and the capabilities that relax them.

#![forbid(unsafe_code)]

mod capabilities;

use sinopia_ir_core::{Module, Name, Step};

pub use self::capabilities::Capabilities;

/// Everything that is wrong with a module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a block has no terminator in {functions:?}")]
pub struct Errors {
    functions: Vec<Name>,
}

/// Checks a module against the rules of the IR, relaxed by `capabilities`.
pub fn validate(module: &Module, _capabilities: Capabilities) -> Result<(), Errors> {
    let functions: Vec<_> = module
        .functions
        .values()
        .filter(|f| f.body.walk().any(|s| matches!(s, Step::Enter(b) if !f.body.is_terminated(b))))
        .map(|function| function.name.clone())
        .collect();
    if functions.is_empty() { Ok(()) } else { Err(Errors { functions }) }
}
