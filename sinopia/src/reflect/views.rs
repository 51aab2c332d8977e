//! How much of each untyped buffer its views need.

use rustc_hash::FxHashMap;
use sinopia_ir_core::{CallGraph, FunctionId, GlobalId, Module, TypeFlags};
use sinopia_spirv_raise::passes::{decompose_buffers, direct_variable_access};

use crate::{Error, Options};

/// For each entry point and buffer, the bytes that the views reach, as far as constants tell.
pub(super) type ViewSizes = FxHashMap<(FunctionId, GlobalId), u32>;

pub(super) fn sizes(module: &Module, options: &Options) -> Result<ViewSizes, Error> {
    let mut sizes = ViewSizes::default();
    if !module.types.any(TypeFlags::BUFFER) {
        return Ok(sizes);
    }
    let mut traced = module.clone();
    direct_variable_access::PASS.apply(&mut traced, options)?;
    let graph = CallGraph::new(&traced);
    for (entry_point, ..) in traced.entry_points() {
        for body in graph.reachable([entry_point]).into_iter().map(|id| &traced.functions[id].body)
        {
            for (view, global) in decompose_buffers::views(body) {
                let known = |at| {
                    body.operands(view)
                        .get(at)
                        .and_then(|&value| traced.as_index(value))
                        .unwrap_or(0)
                };
                let least = traced.types.least_size(traced.types.pointee(body.ty(view)));
                let size = sizes.entry((entry_point, global)).or_default();
                *size = known(1).saturating_add(least.max(known(2))).max(*size);
            }
        }
    }
    Ok(sizes)
}
