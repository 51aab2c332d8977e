//! The parameters of entry points.

use rustc_hash::FxHashMap;
use sinopia_ir_core::{
    Access, AddressSpace, BindingPoint, Body, Builder, Builtin, BuiltinValue, Dimension, Global,
    GlobalId, Module, Op, Sampling, Scalar, Texture, TextureClass, Type, TypeKind, Value,
};

use super::uses::{Input, Uses};
use super::{Interface, Port};
use crate::support::builtin_inputs::BuiltinInputs;
use crate::support::free_bindings::FreeBindings;
use crate::support::values::{apply, cast};

const ID: Type = Type::vector(Scalar::U32, 3);

/// What the entry points of a module share.
pub struct Inputs {
    builtins: BuiltinInputs,
    free_bindings: Option<FreeBindings>,
    /// The binding that each `@color` has been given.
    colors: FxHashMap<u32, BindingPoint>,
}

/// Whether an input makes a fragment shader run once for each sample, even if it is never read.
fn shades_samples(port: &Port) -> bool {
    port.io.builtin == Some(BuiltinValue::SampleIndex) || port.io.sampling == Some(Sampling::Sample)
}

/// Keeps such an input in the interface, whatever becomes of its load.
fn keep(b: &mut Builder<'_>, port: &Port, global: GlobalId) {
    if shades_samples(port) {
        b.emit(Op::Mention, Type::VOID, &[global.into()]);
    }
}

impl Inputs {
    pub fn new(module: &Module) -> Self {
        Self {
            builtins: BuiltinInputs::of(module),
            free_bindings: None,
            colors: FxHashMap::default(),
        }
    }

    /// Loads the inputs at the start of an entry point, in place of its parameters.
    pub fn replace_params(&mut self, b: &mut Builder<'_>, interface: Interface<'_>) {
        let mut uses = Uses::default();
        uses.find(b);
        let per_sample = uses.inputs.iter().any(|Input { port, .. }| {
            let color = port.io.color.and_then(|color| interface.color_input(color));
            shades_samples(port) || color.is_some_and(|input| input.multisampled)
        });
        (b.position, b.span) = (b.body.start_of(Body::ENTRY), b.module.functions[b.function].span);
        for input in &mut uses.inputs {
            if input.is_used || shades_samples(&input.port) {
                let value = self.load(b, interface, &input.port, per_sample);
                input.define(b, value);
            }
        }
        uses.rewrite(b);
    }

    fn load(
        &mut self,
        b: &mut Builder<'_>,
        interface: Interface<'_>,
        port: &Port,
        per_sample: bool,
    ) -> Value {
        let value = match (port.io.builtin, port.io.color) {
            (Some(BuiltinValue::GlobalInvocationIndex), _) => return self.global_index(b),
            (Some(BuiltinValue::WorkgroupIndex), _) => return self.workgroup_index(b),
            (Some(BuiltinValue::Position), _) if per_sample => {
                return self.pixel_centre(b, port.ty);
            }
            (Some(builtin), _) => {
                let global = self.builtins.variable(b.module, builtin, port.ty);
                keep(b, port, global);
                return self.builtins.load(b, builtin, port.ty);
            }
            (_, Some(color)) => self.fetch(b, interface, port, color),
            _ => {
                let global =
                    interface.declare(b, AddressSpace::Input, port, interface.carried(port.ty));
                keep(b, port, global);
                b.load(global)
            }
        };
        port.ty.scalar().map_or(value, |scalar| b.convert(scalar, value))
    }

    /// When it shades each sample, Vulkan gives the sample's position, and WGSL still the pixel's.
    fn pixel_centre(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        let position = self.builtins.load(b, BuiltinValue::Position, ty);
        let (xy, zw) = (b.swizzle(position, &[0, 1]), b.swizzle(position, &[2, 3]));
        let (corner, half) = (apply(b, Builtin::Floor, &[xy]), b.float(b.ty(xy), 0.5));
        let centre = b.add(corner, half);
        b.construct(ty, &[centre, zw])
    }

    fn workgroup_index(&mut self, b: &mut Builder<'_>) -> Value {
        let id = self.builtins.load(b, BuiltinValue::WorkgroupId, ID);
        let grid = self.builtins.load(b, BuiltinValue::NumWorkgroups, ID);
        linear_index(b, id, grid)
    }

    fn global_index(&mut self, b: &mut Builder<'_>) -> Value {
        let id = self.builtins.load(b, BuiltinValue::GlobalInvocationId, ID);
        let workgroups = self.builtins.load(b, BuiltinValue::NumWorkgroups, ID);
        let entry = b.module.functions[b.function].entry_point;
        let size =
            entry.and_then(|entry| entry.workgroup_size).expect("a compute shader has a size");
        let size = size.map(|extent| cast(b, Scalar::U32, extent.into()));
        let size = b.construct(ID, &size);
        let grid = b.mul(workgroups, size);
        linear_index(b, id, grid)
    }

    /// Reads a colour attachment through an input attachment with the same index.
    fn fetch(
        &mut self,
        b: &mut Builder<'_>,
        interface: Interface<'_>,
        port: &Port,
        color: u32,
    ) -> Value {
        let bindings = &interface.options.bindings;
        let listed = interface.color_input(color);
        let binding = listed.map(|input| input.binding).unwrap_or_else(|| {
            *self.colors.entry(color).or_insert_with(|| {
                self.free_bindings
                    .get_or_insert_with(|| FreeBindings::new(b.module, bindings))
                    .take(0)
            })
        });
        let scalar = match port.ty.scalar() {
            Some(scalar) if scalar.is_float() => Scalar::F32,
            Some(scalar) if scalar.is_signed() => Scalar::I32,
            _ => Scalar::U32,
        };
        let class = TextureClass::InputAttachment(scalar);
        let texture =
            b.module.types.intern(TypeKind::Texture(Texture { dimension: Dimension::D2, class }));
        let pointer = b.module.types.pointer(AddressSpace::Handle, texture, Access::Read);
        let global = b.module.globals.add(Global {
            binding: Some(binding),
            input_attachment_index: Some(color),
            ..Global::new(port.name.clone(), pointer)
        });
        let attachment = b.load(global);
        let texel =
            b.builtin_as(Builtin::InputAttachmentLoad, Type::vector(scalar, 4), &[attachment]);
        match usize::from(port.ty.width()) {
            4 => texel,
            width => b.swizzle(texel, &[0, 1, 2][..width]),
        }
    }
}

/// The position of `id` in `grid`, counting along x first.
fn linear_index(b: &mut Builder<'_>, id: Value, grid: Value) -> Value {
    let layer = b.index(id, 2u32);
    [1u32, 0].into_iter().fold(layer, |outer, axis| {
        let (extent, inner) = (b.index(grid, axis), b.index(id, axis));
        let before = b.mul(outer, extent);
        b.add(before, inner)
    })
}
