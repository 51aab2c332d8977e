//! The decorations by which an application finds a global variable.

use rustc_hash::FxHashSet;
use sinopia_spirv_grammar::{BuiltIn, Decoration as D, Op, StorageClass as S};

use crate::context::{Contains, Context, Inst};
use crate::fault::{Check, ensure, fault, standalone};
use crate::rules::memory::variables::is_heap;
use crate::{Api, Rule};

/// `is_reached` says whether an entry point uses the variable.
pub(super) fn check(cx: &Context, variable: Inst, is_reached: bool) -> Check {
    let (id, storage) = (variable.result, S(variable.word(0)));
    let held = cx.ty(cx.data_type(variable).innermost);
    match cx.options.environment.api() {
        Api::Vulkan => {}
        Api::OpenGl
            if is_reached
                && matches!(storage, S::Uniform | S::StorageBuffer)
                && cx.is_block(held.id) =>
        {
            ensure!(cx.is_decorated(id, D::Binding), "the buffer {id} needs a Binding");
            return Ok(());
        }
        _ => return Ok(()),
    }
    if let Some(built_in) = cx.decoration_value(id, D::BuiltIn).map(BuiltIn) {
        let is_placed = cx.is_decorated(id, D::Location) || cx.is_decorated(id, D::Component);
        ensure!(!is_placed, vuid "Location-04915", "{id} is the built-in {built_in}, so it has no Location or Component");
        let is_level = matches!(built_in, BuiltIn::TessLevelInner | BuiltIn::TessLevelOuter);
        ensure!(!is_level || cx.is_decorated(id, D::Patch), vuid "TessLevelInner-10880", "the built-in {built_in} needs the Patch decoration");
    }
    if matches!(storage, S::Uniform | S::StorageBuffer | S::PushConstant)
        && held.op == Op::TypeStruct
    {
        let (is_block, is_buffer_block) =
            (cx.is_decorated(held.id, D::Block), cx.is_decorated(held.id, D::BufferBlock));
        ensure!(!(storage == S::StorageBuffer && is_buffer_block), vuid "PushConstant-06675", "a StorageBuffer holds a Block, not a BufferBlock");
        // A structure that only wraps blocks passes for one.
        let wraps_block = held.holds(Contains::BLOCK)
            && !is_buffer_block
            && (storage == S::Uniform || !held.holds(Contains::BUFFER_BLOCK));
        if !(is_block || wraps_block || storage == S::Uniform && is_buffer_block) {
            let vuid = if storage == S::Uniform {
                standalone!("Uniform-06676")
            } else {
                standalone!("PushConstant-06675")
            };
            return Err(fault!(
                "{} needs the Block decoration, since {id} holds it in {storage}",
                held.id
            )
            .vuid(vuid)
            .at(cx.def(held.id)));
        }
    }
    if matches!(storage, S::Uniform | S::StorageBuffer | S::UniformConstant)
        && !is_heap(cx, id)
        && (is_reached || !cx.options.before_hlsl_legalization)
    {
        for kind in [D::DescriptorSet, D::Binding] {
            ensure!(cx.is_decorated(id, kind), vuid "UniformConstant-06677", "the resource {id} needs a {kind}");
        }
    }
    Ok(())
}

/// Each tile image has a colour attachment's location to itself.
pub(super) fn check_tile_images(cx: &Context) {
    let mut taken = FxHashSet::default();
    for &variable in cx.globals.iter().filter(|variable| S(variable.word(0)) == S::TileImageEXT) {
        let id = variable.result;
        let fault = match cx.decoration_value(id, D::Location) {
            Some(location) if taken.insert(location) => continue,
            Some(location) => fault!("{id} is the second tile image at location {location}"),
            None => fault!("the tile image {id} needs a Location"),
        };
        cx.report(variable, Rule::Interface, Err(fault.vuid(standalone!("TileImageEXT-08723"))));
    }
}
