//! Reads the interface off a module whose bindings and overrides are settled.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;
use sinopia_ir_core::{
    self as ir, AddressSpace, Const, ConstKind, EntryGlobals, Function, FunctionId, Global,
    GlobalId, Io, Length, Module, Op, OverrideId, Pointer, Scalar, TextureClass, TypeFlags,
    TypeKind,
};
use sinopia_layout::{Rules, Type};
use sinopia_spirv_print::spirv;

use super::data::*;
use super::layouts::Describer;
use super::views::ViewSizes;

/// What the first passes drop from a module.
pub(super) struct Source {
    overrides: Vec<(OverrideId, Override)>,
    /// The globals of each entry point, with those that are only mentioned.
    globals: FxHashMap<FunctionId, Vec<GlobalId>>,
}

impl Source {
    pub(super) fn new(module: &Module) -> Self {
        let used = EntryGlobals::new(module, |_| true);
        let globals = module.entry_points().map(|(id, ..)| (id, used.of(id).into_vec()));
        Self { overrides: overrides(module), globals: globals.collect() }
    }
}

fn overrides(module: &Module) -> Vec<(OverrideId, Override)> {
    let describe = |item: &ir::Override| Override {
        name: item.name.to_string(),
        id: item.id,
        scalar: item.ty.scalar().unwrap_or(Scalar::U32),
        has_default: item.default.is_some(),
        default: item.default.and_then(|default| module.constants.as_literal(default)),
        specialization_id: None,
    };
    module.overrides.iter().map(|(id, item)| (id, describe(item))).collect()
}

/// All but what the module needs of Vulkan.
pub(super) fn reflection(module: &Module, source: Source, views: &ViewSizes) -> Reflection {
    let mut declared = source.overrides;
    let last = declared.last().map(|(id, _)| *id);
    let added = overrides(module).into_iter().filter(|(id, _)| Some(*id) > last);
    declared.extend(added.map(|(id, item)| (id, Override { id: None, ..item })));
    let overrides = declared.into_iter().map(|(id, item)| Override {
        specialization_id: module.overrides.get(id).and_then(|kept| kept.id),
        ..item
    });

    let used = EntryGlobals::new(module, |_| true);
    let mut collector = Collector { module, describer: Describer::new(&module.types, None) };
    let entry_points = module.entry_points().map(|(id, function, entry)| {
        let mut globals = used.of(id);
        globals.extend(source.globals.get(&id).into_iter().flatten().copied());
        globals.sort();
        globals.dedup();
        let viewed = |global| views.get(&(id, global)).copied().unwrap_or(0);
        let used = globals.iter().filter_map(|&id| Some((module.globals.get(id)?, viewed(id))));
        collector.entry_point(function, entry, &used.collect::<Vec<_>>())
    });
    Reflection {
        entry_points: entry_points.collect(),
        overrides: overrides.collect(),
        schema: collector.describer.schema,
        vulkan: Vulkan::default(),
    }
}

/// Adds the input attachments that `@color` inputs have become in a raised module.
pub(super) fn add_color_attachments(
    module: &Module,
    known_globals: usize,
    reflection: &mut Reflection,
) {
    let attachment = |id: GlobalId| {
        let global = &module.globals[id];
        let (index, point) = (global.input_attachment_index?, global.binding?);
        let TypeKind::Image(ir::Image { scalar, .. }) =
            module.types.kind(module.types.pointee(global.ty))
        else {
            return None;
        };
        let (name, resource) =
            (global.name.to_string(), Resource::InputAttachment { index, scalar });
        Some(Binding { name, group: point.group, binding: point.binding, count: Some(1), resource })
    };
    let attachments =
        LazyCell::new(|| EntryGlobals::new(module, |it| it.input_attachment_index.is_some()));
    for ((id, ..), entry_point) in module.entry_points().zip(&mut reflection.entry_points) {
        if entry_point.inputs.iter().any(|input| input.color.is_some()) {
            let added =
                attachments.of(id).into_iter().filter(|global| global.index() >= known_globals);
            entry_point.bindings.extend(added.filter_map(attachment));
            entry_point.bindings.sort_by_key(|binding| (binding.group, binding.binding));
        }
    }
}

struct Collector<'a> {
    module: &'a Module,
    describer: Describer<'a>,
}

impl Collector<'_> {
    /// Each of `globals` comes with the bytes that its views reach.
    fn entry_point(
        &mut self,
        function: &Function,
        entry: &ir::EntryPoint,
        globals: &[(&Global, u32)],
    ) -> EntryPoint {
        let module = self.module;
        let in_space = |space| {
            let pointers = globals.iter().map(|(global, _)| module.pointer_of(global));
            pointers.filter(move |pointer| pointer.space == space).map(|pointer| pointer.pointee)
        };
        let workgroup_bytes = |ty| {
            let is_known = !module.types.flags(ty).contains(TypeFlags::DEFERRED_SIZED);
            is_known.then(|| u64::from(module.types.size(ty)).next_multiple_of(16))
        };
        let mut bindings: Vec<_> =
            globals.iter().filter_map(|&(global, viewed)| self.binding(global, viewed)).collect();
        bindings.sort_by_key(|binding| (binding.group, binding.binding));
        EntryPoint {
            name: function.name.to_string(),
            stage: entry.stage,
            workgroup_size: entry.workgroup_size.map(|size| size.map(|extent| self.extent(extent))),
            subgroup_size: entry.subgroup_size.map(|size| self.extent(size)),
            workgroup_memory: in_space(AddressSpace::Workgroup).map(workgroup_bytes).sum(),
            bindings,
            push_constants: in_space(AddressSpace::Immediate)
                .next()
                .map(|ty| self.push_constants(ty)),
            inputs: function
                .params
                .iter()
                .flat_map(|p| self.varyings(&p.name, p.ty, p.io))
                .collect(),
            outputs: self.varyings("", function.result, function.result_io),
        }
    }

    fn extent(&self, extent: Const) -> Extent {
        let constants = &self.module.constants;
        let unsigned = match constants.kind(extent) {
            // That is how a specialization constant changes its signedness.
            ConstKind::Expr { op, operands: &[signed, zero], .. }
                if op == Op::Spirv(spirv::Op::IAdd as u16) && constants.is_zero(zero) =>
            {
                signed
            }
            _ => extent,
        };
        match constants.kind(unsigned) {
            ConstKind::Override(id)
                if let Some(specialization_id) = self.module.overrides[id].id =>
            {
                Extent::Specialized { specialization_id }
            }
            _ => constants.as_index(unsigned).map_or(Extent::Computed, Extent::Fixed),
        }
    }

    fn layout(&mut self, ty: ir::Type) -> Type {
        self.describer.describe(ty, Rules::Wgsl).expect("a valid module's buffers have a layout")
    }

    fn push_constants(&mut self, ty: ir::Type) -> PushConstants {
        let types = &self.module.types;
        let offset = types.members(ty).first().map_or(0, |first| first.layout.offset) & !3;
        let ty = self.layout(ty);
        PushConstants { offset, size: (ty.layout.size - offset).saturating_add(3) & !3, ty }
    }

    fn binding(&mut self, global: &Global, viewed: u32) -> Option<Binding> {
        let (point, types) = (global.binding?, &self.module.types);
        let Pointer { space, pointee, access } = self.module.pointer_of(global);
        let (element, length) = types.descriptors(pointee);
        let resource = match types.kind(element) {
            TypeKind::Sampler { comparison } => Resource::Sampler { comparison },
            TypeKind::Combined(inner) => {
                Resource::CombinedImageSampler(sampled(types.as_texture(inner)?))
            }
            TypeKind::Texture(texture @ ir::Texture { dimension, class }) => match class {
                TextureClass::Storage(format, access) => {
                    Resource::StorageTexture { dimension, format, access }
                }
                TextureClass::TexelBuffer(format, access) => {
                    Resource::TexelBuffer { format, access }
                }
                TextureClass::InputAttachment(scalar) => {
                    Resource::InputAttachment { index: global.input_attachment_index?, scalar }
                }
                _ => Resource::Texture(sampled(texture)),
            },
            _ => {
                let (min_size, ty) = (types.binding_size(element), self.layout(element));
                match space {
                    AddressSpace::Uniform => Resource::UniformBuffer { min_size, ty },
                    _ => Resource::StorageBuffer { access, min_size: min_size.max(viewed), ty },
                }
            }
        };
        let (name, count) = (global.name.to_string(), length.map_or(Some(1), Length::fixed));
        Some(Binding { name, group: point.group, binding: point.binding, count, resource })
    }

    fn varyings(&self, name: &str, ty: ir::Type, io: Io) -> Vec<Varying> {
        let types = &self.module.types;
        let describe = |name: &str, ty: ir::Type, io: Io| {
            Some(Varying {
                name: name.into(),
                location: io.location,
                builtin: io.builtin,
                color: io.color,
                blend_src: io.blend_src,
                scalar: types.innermost_element(ty).scalar()?,
                components: types.length(ty).and_then(Length::fixed).unwrap_or(1),
                interpolation: io.interpolation,
                sampling: io.sampling,
            })
        };
        let members = types.members(ty).iter().filter_map(|m| describe(&m.name, m.ty, m.io));
        members.chain(describe(name, ty, io)).collect()
    }
}

fn sampled(ir::Texture { dimension, class }: ir::Texture) -> Texture {
    use TextureClass::{Depth, DepthMultisampled, Multisampled};
    Texture {
        dimension,
        scalar: class.texel_scalar(),
        depth: matches!(class, Depth | DepthMultisampled),
        multisampled: matches!(class, Multisampled(_) | DepthMultisampled),
    }
}
