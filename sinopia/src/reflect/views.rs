//! How much of each untyped buffer its views need.

use std::cmp::Reverse;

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
    let entry_points: Vec<_> = traced.entry_points().map(|(id, ..)| id).collect();
    let order = graph.reachable(entry_points.iter().copied());
    let mut views: Vec<_> = order.iter().flat_map(|&id| views_in(&traced, id)).collect();
    views.sort_unstable_by_key(|view| (view.buffer, Reverse(view.reach)));
    // One sweep down the calls serves as many entry points as a word has bits.
    for entry_points in entry_points.chunks(u64::BITS as usize) {
        let mut users = vec![0u64; traced.functions.bound()];
        entry_points.iter().zip(0..).for_each(|(id, bit)| users[id.index()] = 1 << bit);
        for &caller in order.iter().rev() {
            graph.callees(caller).iter().for_each(|it| users[it.index()] |= users[caller.index()]);
        }
        for farthest_first in views.chunk_by(|a, b| a.buffer == b.buffer) {
            let mut served = 0;
            for view in farthest_first {
                while let new @ 1.. = users[view.function.index()] & !served {
                    let bit = new.trailing_zeros();
                    sizes.insert((entry_points[bit as usize], view.buffer), view.reach);
                    served |= 1 << bit;
                }
            }
        }
    }
    Ok(sizes)
}

struct View {
    function: FunctionId,
    buffer: GlobalId,
    /// The bytes from the start of the buffer to the end of the view.
    reach: u32,
}

fn views_in(module: &Module, function: FunctionId) -> impl Iterator<Item = View> {
    let (types, body) = (&module.types, &module.functions[function].body);
    decompose_buffers::views(body).map(move |(view, buffer)| {
        let known = |at| body.operands(view).get(at).and_then(|&it| module.as_index(it));
        let [offset, size] = [1, 2].map(|at| known(at).unwrap_or(0));
        let least = types.least_size(types.pointee(body.ty(view)));
        View { function, buffer, reach: offset.saturating_add(least.max(size)) }
    })
}
