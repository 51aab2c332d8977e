//! Checks that the binding options have put no resource on top of another.

use rustc_hash::{FxHashMap, FxHashSet};
use sinopia_ir_core::{BindingPoint, EntryGlobals, Global, Module, TypeKind};

use crate::{Bindings, Options, Pass, RaiseError};

/// Fails if two resources of one entry point are in one slot, unless they are a texture and its
/// static sampler. It changes nothing.
pub const PASS: Pass =
    Pass::new("check_slots", run).when(|options| options.bindings != Bindings::default());

fn run(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
    let resources = EntryGlobals::new(module, |global| global.binding.is_some());
    let shared = shared_slots(&options.bindings);
    for (entry_point, ..) in module.entry_points() {
        let mut occupants = FxHashMap::<_, Vec<&Global>>::default();
        for global in resources.of(entry_point).into_iter().map(|id| &module.globals[id]) {
            let Some(binding) = global.binding else { continue };
            let earlier = occupants.entry(binding).or_default();
            let may_share = |other| {
                is_texture_and_sampler(module, [other, global]) && shared.contains(&binding)
            };
            if let Some(first) = earlier.iter().find(|other| !may_share(other)) {
                return Err(RaiseError::BindingCollision {
                    first: first.name.clone(),
                    second: global.name.clone(),
                    binding,
                    span: global.span,
                });
            }
            earlier.push(global);
        }
    }
    Ok(())
}

fn is_texture_and_sampler(module: &Module, pair: [&Global; 2]) -> bool {
    use TypeKind::{Sampler, Texture};
    let types = &module.types;
    let kinds = pair.map(|global| types.kind(types.innermost_element(types.pointee(global.ty))));
    matches!(kinds, [Texture(_), Sampler { .. }] | [Sampler { .. }, Texture(_)])
}

/// The slots to which a texture and its static sampler are both moved, or where both are already.
fn shared_slots(bindings: &Bindings) -> FxHashSet<BindingPoint> {
    let moved = bindings.remapping();
    let pairs = bindings.static_samplers.iter().map(|it| (moved(it.texture), moved(it.sampler)));
    pairs.filter_map(|(texture, sampler)| (texture == sampler).then_some(texture)).collect()
}
