//! Clamps `frag_depth` to the viewport's depth range, which the host gives in push constants.
//!
//! An entry point has at most one block of push constants. So where it has its own already, that
//! becomes the first member of a struct, and the range follows at
//! [`Options::depth_range_offsets`](crate::Options::depth_range_offsets).

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use sinopia_ir_core::layout::Placement;
use sinopia_ir_core::{
    Access, AddressSpace, Body, Builder, Builtin, BuiltinValue, CallGraph, Function, Global,
    GlobalId, GlobalUses, Io, Member, Module, Op, OpKind, OpSet, Type, Value,
};

use crate::support::values::{apply, take_returned_members};
use crate::{DepthRangeOffsets, Pass, RaiseError};

/// The pass.
pub const PASS: Pass = Pass::new("depth_clamping", |module, options| {
    options.depth_range_offsets.map_or(Ok(()), |offsets| run(module, offsets))
})
.when(|options| options.depth_range_offsets.is_some());

fn run(module: &mut Module, offsets: DepthRangeOffsets) -> Result<(), RaiseError> {
    let graph = CallGraph::new(module);
    let is_immediate = |id| module.pointer_of(&module.globals[id]).space == AddressSpace::Immediate;
    let immediates = GlobalUses::new(module, &graph, is_immediate);
    let writers: Vec<_> = module
        .entry_points()
        .filter_map(|(id, function, _)| Some((id, depth_output(module, function)?)))
        .map(|(id, output)| (id, output, immediates.of(id).first().copied()))
        .collect();
    let mut blocks = FxHashMap::default();
    for &(.., own) in &writers {
        if let Entry::Vacant(slot) = blocks.entry(own) {
            slot.insert(add_range(module, own, offsets)?);
        }
    }
    for index in 0..module.functions.bound() {
        let Some(id) = module.functions.id_at(index) else { continue };
        if graph.globals(id).iter().any(|&global| blocks.contains_key(&Some(global))) {
            module.edit(id, |b| redirect(b, |global| blocks.contains_key(&Some(global))));
        }
    }
    for (id, output, own) in writers {
        let first = u32::from(own.is_some());
        let members =
            if offsets.min < offsets.max { [first, first + 1] } else { [first + 1, first] };
        module.edit(id, |b| clamp_results(b, output, blocks[&own], members));
    }
    Ok(())
}

/// Where in its result an entry point has its depth.
#[derive(Clone, Copy)]
enum DepthOutput {
    Whole,
    Member(usize),
}

fn depth_output(module: &Module, function: &Function) -> Option<DepthOutput> {
    let is_depth = |io: Io| io.builtin == Some(BuiltinValue::FragDepth);
    let member =
        module.types.members(function.result).iter().position(|member| is_depth(member.io));
    member.map(DepthOutput::Member).or(is_depth(function.result_io).then_some(DepthOutput::Whole))
}

/// Adds the range to an entry point's `own` push constants, or declares some that hold only it.
fn add_range(
    module: &mut Module,
    own: Option<GlobalId>,
    offsets: DepthRangeOffsets,
) -> Result<GlobalId, RaiseError> {
    let mut range = [("min_depth", offsets.min), ("max_depth", offsets.max)];
    range.sort_by_key(|&(_, offset)| offset);
    let range = range.map(|(name, offset)| Member {
        placement: Placement { offset: Some(offset), ..Placement::default() },
        ..Member::new(name, Type::F32)
    });
    let user = own.map(|own| &module.globals[own]);
    let user = user.map(|user| Member::new(user.name.clone(), module.pointer_of(user).pointee));
    let block = module.types.structure("PushConstants", user.into_iter().chain(range).collect());
    let block = block.map_err(RaiseError::DepthRangeLayout)?;
    let ty = module.types.pointer(AddressSpace::Immediate, block, Access::Read);
    let global = own.unwrap_or_else(|| module.globals.add(Global::new("push_constants", ty)));
    module.globals[global].ty = ty;
    Ok(global)
}

/// Points the uses of each wrapped global at its first member.
fn redirect(b: &mut Builder<'_>, is_wrapped: impl Fn(GlobalId) -> bool) {
    let mut members = FxHashMap::default();
    b.position = b.body.start_of(Body::ENTRY);
    for inst in b.body.unordered().collect::<Vec<_>>() {
        for index in 0..b.body.operands(inst).len() {
            let global = b.body.operands(inst)[index].as_global().filter(|&g| is_wrapped(g));
            if let Some(global) = global.filter(|_| b.body.op(inst) != Op::Mention) {
                let member = *members.entry(global).or_insert_with(|| b.index(global, 0u32));
                b.body.operands_mut(inst)[index] = member;
            }
        }
    }
}

fn clamp_results(b: &mut Builder<'_>, output: DepthOutput, block: GlobalId, range: [u32; 2]) {
    let result = b.module.functions[b.function].result;
    b.rewrite(OpSet::of(&[OpKind::Return]), |b, ret| {
        let clamped = match output {
            DepthOutput::Whole => clamp(b, b.body.operand(ret, 0), block, range),
            DepthOutput::Member(index) => {
                let mut members = take_returned_members(b, ret);
                members[index] = clamp(b, members[index], block, range);
                b.construct(result, &members)
            }
        };
        b.body.set_operands(ret, &[clamped]);
    });
}

fn clamp(b: &mut Builder<'_>, depth: Value, block: GlobalId, range: [u32; 2]) -> Value {
    let [min, max] = range.map(|member| {
        let pointer = b.index(block, member);
        b.load(pointer)
    });
    apply(b, Builtin::Clamp, &[depth, min, max])
}
