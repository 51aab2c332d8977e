//! Finding bindings for the resources that passes add.

use std::collections::BTreeSet;

use sinopia_ir_core::{BindingPoint, Module};

use crate::Bindings;

/// Hands out bindings that neither the module nor the options use.
pub struct FreeBindings(BTreeSet<BindingPoint>);

impl FreeBindings {
    /// Notes every binding that is taken.
    pub fn new(module: &Module, options: &Bindings) -> Self {
        let declared = module.globals.values().filter_map(|global| global.binding);
        let moved = options.remap.iter().map(|remap| remap.to);
        let external = options.external_textures.iter().flat_map(|e| [e.plane1, e.parameters]);
        let colors = options.color_inputs.iter().map(|input| input.binding);
        Self(declared.chain(moved).chain(external).chain(colors).collect())
    }

    /// The binding after the highest of `group`, or its first free one if there is no higher.
    pub fn take(&mut self, group: u32) -> BindingPoint {
        let at = |binding| BindingPoint::new(group, binding);
        let highest = self.0.range(at(0)..=at(u32::MAX)).next_back();
        let first = highest.map_or(0, |point| point.binding.wrapping_add(1));
        let free = (first..=u32::MAX).map(at).find(|&point| self.0.insert(point));
        free.expect("a module has fewer globals than a group has bindings")
    }
}
