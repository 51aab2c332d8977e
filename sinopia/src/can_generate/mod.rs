//! Whether SPIR-V can be generated for a module.

mod features;
mod options;
mod refusal;

use std::cell::LazyCell;

pub use self::refusal::{DepthRangeFault, Refusal};
use crate::ir::layout::Rules;
use crate::ir::{
    AddressSpace, EntryGlobals, FunctionId, Global, Module, Reach, Span, Stage, Type, TypeFlags,
    Types,
};
use crate::limits::MAX_GLOBAL_USES;
use crate::raise::LayoutCheck;
use crate::raise::passes::select_entry_point;
use crate::{Features, Options};

/// Checks that a valid module can be expressed for the target and the device that `options` give,
/// and that the options agree with each other. Only what the chosen entry points use counts.
///
/// The values of overrides are checked later, as they are substituted.
pub fn can_generate(module: &Module, options: &Options) -> Result<(), Refusal> {
    let entry_points = select_entry_point::chosen(module, options)?;
    if let Some(name) = &options.rename_entry_point {
        options::check_rename(name, entry_points.clone().count())?;
    }
    options::check_bindings(&options.bindings)?;
    check_global_uses(module, entry_points.clone())?;
    check_push_constants(module, entry_points.clone(), options)?;
    check_workgroup_sizes(module, entry_points.clone(), options)?;

    // Most modules have nothing to refuse, and are never scanned.
    let reach = LazyCell::new(|| Reach::new(module, entry_points));
    let mut layouts = Layouts::new(module, options);
    for (id, global) in module.globals.iter() {
        let (pointer, span) = (module.pointer_of(global), global.span);
        if pointer.space == AddressSpace::PixelLocal && reach.has_global(id) {
            return Err(Refusal::PixelLocal { name: global.name.clone(), span });
        }
        if let Some(needs_scalar_layout) =
            layouts.fault(pointer.space, pointer.pointee).filter(|_| reach.has_global(id))
        {
            return Err(Refusal::BufferLayout {
                name: global.name.clone(),
                needs_scalar_layout,
                span,
            });
        }
    }
    if module.types.any(TypeFlags::ADDRESS) {
        check_addresses(module, &mut layouts)?;
    }
    if !options.unsupported.is_empty() {
        features::check(module, &reach, options.unsupported)?;
    }
    Ok(())
}

fn check_global_uses(
    module: &Module,
    entry_points: impl Iterator<Item = FunctionId>,
) -> Result<(), Refusal> {
    if module.functions.bound().saturating_mul(module.globals.bound()) <= MAX_GLOBAL_USES {
        return Ok(());
    }
    let (globals, mut uses) = (EntryGlobals::new(module, |_| true), 0);
    for entry_point in entry_points {
        uses += globals.of(entry_point).len();
        if uses > MAX_GLOBAL_USES {
            return Err(Refusal::TooManyGlobalUses { span: module.functions[entry_point].span });
        }
    }
    Ok(())
}

fn check_push_constants(
    module: &Module,
    entry_points: impl Iterator<Item = FunctionId>,
    options: &Options,
) -> Result<(), Refusal> {
    let is_immediate =
        |global: &&Global| module.pointer_of(global).space == AddressSpace::Immediate;
    let check_depth_range = |taken, span| {
        options
            .depth_range_offsets
            .map_or(Ok(()), |offsets| options::check_depth_range(offsets, taken, span))
    };
    check_depth_range(0, Span::NONE)?;
    if module.globals.values().filter(is_immediate).count()
        + usize::from(options.depth_range_offsets.is_some())
        < 2
    {
        return Ok(());
    }
    let immediates = EntryGlobals::new(module, |global| is_immediate(&global));
    for entry_point in entry_points {
        let mut used = immediates.of(entry_point).into_iter().map(|id| &module.globals[id]);
        let Some(first) = used.next() else { continue };
        if let Some(second) = used.next() {
            let entry_point = module.functions[entry_point].name.clone();
            return Err(Refusal::SeveralPushConstants {
                entry_point,
                first: first.name.clone(),
                second: second.name.clone(),
                span: second.span,
            });
        }
        check_depth_range(module.types.size(module.pointer_of(first).pointee), first.span)?;
    }
    Ok(())
}

fn check_workgroup_sizes(
    module: &Module,
    entry_points: impl Iterator<Item = FunctionId> + Clone,
    options: &Options,
) -> Result<(), Refusal> {
    if !options.specialization_constants || options.target.spirv_version() >= (1, 6) {
        return Ok(());
    }
    let kernels = entry_points
        .map(|id| &module.functions[id])
        .filter(|function| function.stage() == Some(Stage::Compute));
    let is_specialized =
        |size: [_; 3]| size.iter().any(|&extent| module.constants.is_deferred(extent));
    match kernels.clone().find(|kernel| {
        kernel.entry_point.and_then(|entry| entry.workgroup_size).is_some_and(is_specialized)
    }) {
        Some(kernel) if kernels.count() > 1 => Err(Refusal::SharedWorkgroupSize {
            name: kernel.name.clone(),
            target: options.target,
            span: kernel.span,
        }),
        _ => Ok(()),
    }
}

fn check_addresses(module: &Module, layouts: &mut Layouts<'_>) -> Result<(), Refusal> {
    let pointers = module.types.iter().filter_map(|ty| module.types.as_pointer(ty));
    for pointer in pointers.filter(|pointer| pointer.space == AddressSpace::Device) {
        if let Some(needs_scalar_layout) = layouts.fault(pointer.space, pointer.pointee) {
            let name = module.types.display(pointer.pointee).to_string().into();
            return Err(Refusal::BufferLayout { name, needs_scalar_layout, span: Span::NONE });
        }
    }
    Ok(())
}

struct Layouts<'m> {
    types: &'m Types,
    standard: LayoutCheck<'m>,
    scalar: LayoutCheck<'m>,
    has_scalar_layout: bool,
}

impl<'m> Layouts<'m> {
    #[inline]
    fn new(module: &'m Module, options: &Options) -> Self {
        Self {
            types: &module.types,
            standard: LayoutCheck::new(&module.types, Rules::Std430),
            scalar: LayoutCheck::new(&module.types, Rules::Scalar),
            has_scalar_layout: options.features.contains(Features::SCALAR_BLOCK_LAYOUT),
        }
    }

    /// If `space` cannot hold `ty` as it is laid out: whether it could under scalar rules.
    #[inline]
    fn fault(&mut self, space: AddressSpace, ty: Type) -> Option<bool> {
        if !space.is_host_shared()
            || !self.types.flags(self.types.descriptors(ty).0).contains(TypeFlags::TIGHT_LAYOUT)
            || self.standard.allows(ty)
        {
            return None;
        }
        // A uniform buffer is decomposed where its layout is not allowed.
        let takes_scalar_layout = self.has_scalar_layout || space == AddressSpace::Uniform;
        let is_scalar_layout = self.scalar.allows(ty);
        (!(takes_scalar_layout && is_scalar_layout)).then_some(is_scalar_layout)
    }
}
