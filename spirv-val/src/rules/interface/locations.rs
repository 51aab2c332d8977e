//! Vulkan's assignment of locations and components to a stage's inputs and outputs.

use sinopia_spirv_grammar::{Decoration as D, Op, StorageClass as S};

use crate::context::{Contains, Context, EntryPoint, Id, Inst, List, Stages, Type};
use crate::fault::{Check, Fault, ensure, fault, standalone};
use crate::limits::LOCATIONS;

/// Inputs, outputs and their per-patch kinds each have locations of their own; so do the second
/// blend source and further geometry streams, of which Vulkan has three.
const SPACES: usize = 8;

pub(super) struct Locations<'a> {
    /// For each location and space, a mask of the components that are taken.
    taken: List<'a, [u8; SPACES]>,
    /// For each global variable, the position of the last entry point to list it.
    listers: &'a mut [u32],
}

/// Where one variable or member goes.
#[derive(Clone, Copy)]
struct Slot {
    storage: S,
    space: u32,
    location: u32,
    component: u32,
}

impl<'a> Locations<'a> {
    pub fn new(cx: &Context<'a>) -> Self {
        let listers = cx.arena.alloc_slice_fill_default(cx.globals.len());
        Locations { taken: List::with_capacity_in(16, cx.arena), listers }
    }

    /// Starts on another entry point.
    pub fn begin(&mut self) {
        self.taken.clear();
    }

    /// Gives an input or output of the entry point its locations.
    pub fn add(&mut self, cx: &Context, entry: &EntryPoint, variable: Inst) -> Check {
        let stages = Stages::VERTEX | Stages::TESSELLATION | Stages::GEOMETRY | Stages::FRAGMENT;
        // Before SPIR-V 1.4 a variable can be listed twice.
        let last = cx
            .global_index(variable.result)
            .map(|index| std::mem::replace(&mut self.listers[index], entry.inst.offset));
        if stages.contains(entry.stage) && last != Some(entry.inst.offset) {
            self.variable(cx, entry, variable)
        } else {
            Ok(())
        }
    }

    fn variable(&mut self, cx: &Context, entry: &EntryPoint, variable: Inst) -> Check {
        let (id, storage) = (variable.result, S(variable.word(0)));
        if cx.is_decorated(id, D::BuiltIn) {
            return Ok(());
        }
        let (is_patch, index) = (cx.is_decorated(id, D::Patch), cx.decoration_value(id, D::Index));
        ensure!(
            index.is_none() || entry.stage == Stages::FRAGMENT,
            "Index is for fragment outputs, but the {entry} lists {id}"
        );
        let is_per_vertex = match (entry.stage, storage) {
            (Stages::TESS_CONTROL, _) | (Stages::TESS_EVALUATION, S::Input) => !is_patch,
            (Stages::GEOMETRY, S::Input) => true,
            (Stages::FRAGMENT, S::Input) => cx.is_decorated(id, D::PerVertexKHR),
            _ => false,
        };
        let whole = cx.data_type(variable);
        let ty = if is_per_vertex && whole.is_array() { cx.ty(whole.element) } else { whole };
        let is_block = cx.is_decorated(ty.id, D::Block);
        if ty.has_member_with(D::BuiltIn) {
            return Ok(());
        }

        let stream = cx
            .decoration_value(id, D::Stream)
            .filter(|_| (entry.stage, storage) == (Stages::GEOMETRY, S::Output));
        let space = match (index, stream) {
            (Some(1), _) => 4,
            (_, Some(stream @ 1..)) => 4 + (stream - 1) % 4,
            _ => u32::from(storage == S::Output) + 2 * u32::from(is_patch),
        };
        let slot = |location, component: Option<u32>| Slot {
            storage,
            space,
            location,
            component: component.unwrap_or(0),
        };
        if let Some(location) = cx.decoration_value(id, D::Location) {
            return self.take(cx, entry, ty, slot(location, cx.decoration_value(id, D::Component)));
        }
        if !is_block {
            let vuid = if ty.op == Op::TypeStruct {
                standalone!("Location-04917")
            } else {
                standalone!("Location-04916")
            };
            return Err(fault!("{id} needs a Location").vuid(vuid));
        }
        for (member, part) in (0..).zip(cx.def(ty.id).ids(0)) {
            let Some(location) = cx.member_decoration(ty.id, member, D::Location) else {
                let fault = fault!(vuid "Location-04919", "member {member} of {} needs a Location, since {id} has none", ty.id);
                return Err(fault.at(cx.def(ty.id)));
            };
            self.take(
                cx,
                entry,
                cx.ty(part),
                slot(location, cx.member_decoration(ty.id, member, D::Component)),
            )?;
        }
        Ok(())
    }

    fn take(&mut self, cx: &Context, entry: &EntryPoint, ty: &Type, slot: Slot) -> Check {
        if ty.holds(Contains::LOCATED_MEMBER | Contains::UNLOCATABLE) {
            return Err(unplaceable(cx, ty));
        }
        // A scalar or vector takes only its own components, and a 64-bit one can spill into the
        // next location.
        let leaf = cx.ty(ty.innermost);
        let is_partial = leaf.scalar != Id::NONE && leaf.op != Op::TypeMatrix;
        let components =
            if is_partial { leaf.count.saturating_mul(leaf.width.div_ceil(32)) } else { u32::MAX };
        let pattern = u32::MAX.unbounded_shr(32 - components.min(32)).unbounded_shl(slot.component);
        for location in slot.location..slot.location.saturating_add(ty.locations).min(LOCATIONS) {
            let nibble = if is_partial { (location - slot.location) % leaf.locations } else { 0 };
            let (mask, index) = (pattern.unbounded_shr(4 * nibble) as u8 & 0xF, location as usize);
            if index >= self.taken.len() {
                self.taken.resize(index + 1, [0; SPACES]);
            }
            let taken = &mut self.taken[index][slot.space as usize];
            let clash = *taken & mask;
            if clash != 0 {
                let (storage, component) = (slot.storage, clash.trailing_zeros());
                let vuid = if storage == S::Input {
                    standalone!("OpEntryPoint-08721")
                } else {
                    standalone!("OpEntryPoint-08722")
                };
                let fault = fault!(
                    "the {entry} has two {storage} values at location {location}, component {component}"
                );
                return Err(fault.vuid(vuid).at(entry.inst));
            }
            *taken |= mask;
        }
        Ok(())
    }
}

/// Descends to the part of a type that keeps it from taking locations.
#[cold]
fn unplaceable<'a>(cx: &'a Context, mut ty: &'a Type) -> Fault {
    loop {
        ty = cx.ty(ty.innermost);
        let mut parts = cx.members(ty).iter().map(|&member| cx.ty(Id(member)));
        if ty.has_member_with(D::Location) {
            let fault = fault!(vuid "Location-04918", "the members of {} cannot have a Location, since what holds them has one", ty.id);
            return fault.at(cx.def(ty.id));
        }
        match parts.find(|part| part.holds(Contains::LOCATED_MEMBER | Contains::UNLOCATABLE)) {
            Some(part) => ty = part,
            None => return fault!("{} cannot be passed between stages", ty.id).at(cx.def(ty.id)),
        }
    }
}
