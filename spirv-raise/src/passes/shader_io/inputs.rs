//! The parameters of entry points.

use rustc_hash::FxHashMap;
use sinopia_ir_core::{
    Access, AddressSpace, BindingPoint, Body, Builder, Builtin, BuiltinValue, Dimension, Global,
    Io, Module, Op, Param, Sampling, Scalar, Texture, TextureClass, Type, TypeKind, Value,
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
#[inline]
fn shades_samples(io: &Io) -> bool {
    io.builtin == Some(BuiltinValue::SampleIndex) || io.sampling == Some(Sampling::Sample)
}

fn runs_per_sample(b: &Builder<'_>, interface: Interface<'_>, declared: &[Param]) -> bool {
    let members = declared.iter().flat_map(|param| b.module.types.members(param.ty));
    declared.iter().map(|param| &param.io).chain(members.map(|member| &member.io)).any(|io| {
        let color = io.color.and_then(|color| interface.color_input(color));
        shades_samples(io) || color.is_some_and(|input| input.multisampled)
    })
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
        let declared = std::mem::take(&mut b.module.functions[b.function].params);
        let mut uses = Uses::default();
        uses.find(b, &declared);
        (b.position, b.span) = (b.body.start_of(Body::ENTRY), b.module.functions[b.function].span);
        let mut inputs = uses.inputs.iter_mut();
        for param in &declared {
            for (index, input) in (0..Port::count(&b.module.types, param.ty)).zip(&mut inputs) {
                let port = Port::of(&b.module.types, param, index);
                if input.is_used || shades_samples(&port.io) {
                    self.load(b, interface, &declared, port, input);
                }
            }
        }
        uses.rewrite(b);
    }

    #[inline(always)]
    fn load(
        &mut self,
        b: &mut Builder<'_>,
        interface: Interface<'_>,
        declared: &[Param],
        port: Port,
        input: &mut Input,
    ) {
        let Port { ty, io, .. } = port;
        let value = match (io.builtin, io.color) {
            (Some(BuiltinValue::GlobalInvocationIndex), _) => self.global_index(b),
            (Some(BuiltinValue::WorkgroupIndex), _) => self.workgroup_index(b),
            (Some(BuiltinValue::Position), _) if runs_per_sample(b, interface, declared) => {
                self.pixel_centre(b, ty)
            }
            (Some(BuiltinValue::SampleMask), _) => {
                self.builtins.load(b, BuiltinValue::SampleMask, ty)
            }
            (None, Some(color)) => self.fetch(b, interface, &port, color),
            (builtin, _) => {
                let carried = interface.carried(ty);
                let global = match builtin {
                    Some(builtin) => self.builtins.variable(b.module, builtin, ty),
                    None => interface.declare(b, AddressSpace::Input, port, carried),
                };
                if shades_samples(&io) {
                    // That keeps it in the interface, whatever becomes of its load.
                    b.emit(Op::Mention, Type::VOID, &[global.into()]);
                }
                if carried == ty {
                    return input.define(b, Op::Load, ty, &[global.into()]);
                }
                b.load(global)
            }
        };
        let value = ty.scalar().map_or(value, |scalar| b.convert(scalar, value));
        input.adopt(b, value);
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
