//! Moves resources to the slots that the pipeline's layout has for them.

use rustc_hash::FxHashMap;
use sinopia_ir_core::{BindingPoint, CallGraph, Module};
use sinopia_ir_validate::Capabilities;

use crate::{Bindings, Options, Pass, RaiseError};

/// Applies [`Bindings::remap`]. It is an error if two resources of one entry point end up in one
/// slot, unless they are a texture and its static sampler.
pub const PASS: Pass = Pass::new("remap_bindings", run)
    .adding(Capabilities::ALLOW_DUPLICATE_BINDINGS)
    .when(|options| !options.bindings.remap.is_empty());

fn run(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
    let moves: FxHashMap<_, _> =
        options.bindings.remap.iter().map(|remap| (remap.from, remap.to)).collect();
    let moved = |from: BindingPoint| moves.get(&from).copied().unwrap_or(from);
    check_collisions(module, &options.bindings, moved)?;
    for (_, global) in module.globals.iter_mut() {
        global.binding = global.binding.map(moved);
    }
    Ok(())
}

fn check_collisions(
    module: &Module,
    bindings: &Bindings,
    moved: impl Fn(BindingPoint) -> BindingPoint,
) -> Result<(), RaiseError> {
    let graph = CallGraph::new(module);
    for (entry_point, ..) in module.entry_points() {
        let mut occupants = FxHashMap::default();
        for global in
            graph.reachable_globals([entry_point]).into_iter().map(|id| &module.globals[id])
        {
            let Some(from) = global.binding else { continue };
            if let Some((other, name)) = occupants.insert(moved(from), (from, &global.name))
                && !bindings.may_share(other, from)
            {
                return Err(RaiseError::BindingCollision {
                    first: name.clone(),
                    second: global.name.clone(),
                    binding: moved(from),
                    span: global.span,
                });
            }
        }
    }
    Ok(())
}
