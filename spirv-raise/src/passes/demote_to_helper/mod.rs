//! `discard` for devices that cannot demote a fragment to a helper invocation.
//!
//! A discarded fragment must go on running only for the sake of its neighbours' derivatives and
//! subgroup operations. Where none can follow a `discard`, it ends the invocation at once.
//! Otherwise it sets a flag that masks every write, and the invocation ends when its entry point
//! returns.

mod analysis;
mod emulate;
mod terminate;

use sinopia_ir_core::{CallGraph, Module, OpKind, OpSet};

use self::analysis::Discards;
use crate::{Features, Pass};

/// The pass.
pub const PASS: Pass = Pass::new("demote_to_helper", |module, _| {
    run(module);
    Ok(())
})
.when(|options| !options.features.contains(Features::DEMOTE_TO_HELPER));

const DISCARD: OpSet = OpSet::of(&[OpKind::Discard]);

fn run(module: &mut Module) {
    if !module.functions.values().any(|function| function.body.ops().intersects(DISCARD)) {
        return;
    }
    let graph = CallGraph::new(module);
    let discards = Discards::new(module, &graph);
    if discards.need_helpers {
        emulate::run(module, &graph, &discards);
    } else {
        terminate::run(module);
    }
}
