//! The parameters of entry points.

use rustc_hash::FxHashMap;
use sinopia_ir_core::{
    Access, AddressSpace, BindingPoint, Body, Builder, Builtin, BuiltinValue, Dimension, Global,
    GlobalId, Inst, Module, Op, Operands, Sampling, Scalar, Texture, TextureClass, Type, TypeKind,
    Value,
};
use smallvec::SmallVec;

use super::{Interface, Port, ports};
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

/// A parameter, and how its function uses it.
struct Parameter {
    value: Value,
    /// Its ports, as a range of those of the whole function.
    ports: std::ops::Range<usize>,
    is_struct: bool,
    is_used_whole: bool,
}

/// The ports of a function's parameters, and how it uses them.
#[derive(Default)]
struct Uses {
    parameters: SmallVec<[Parameter; 4]>,
    ports: SmallVec<[(Port, bool); 8]>,
    /// Each instruction that picks a member out of a parameter, with that member's port.
    picks: SmallVec<[(Inst, usize); 16]>,
}

impl Uses {
    /// Takes the parameters from the function, and finds their uses.
    fn take(b: &mut Builder<'_>) -> Self {
        let mut uses = Self::default();
        let declared = std::mem::take(&mut b.module.functions[b.function].params);
        for (param, &value) in declared.iter().zip(b.body.params(Body::ENTRY)) {
            let first = uses.ports.len();
            let found = ports(b.module, &param.name, param.ty, param.io);
            uses.ports.extend(found.into_iter().map(|port| (port, false)));
            let is_struct = b.module.types.as_struct(param.ty).is_some();
            let ports = first..uses.ports.len();
            uses.parameters.push(Parameter { value, ports, is_struct, is_used_whole: false });
        }
        // Parameters are made first, so that one comparison rules out nearly every operand.
        let last = b.body.params(Body::ENTRY).iter().filter_map(|param| param.as_inst()).max();
        for inst in b.body.unordered() {
            for &operand in b.body.operands(inst) {
                if operand.as_inst().is_some_and(|source| Some(source) <= last) {
                    uses.note(b, inst, operand);
                }
            }
        }
        uses
    }

    fn note(&mut self, b: &Builder<'_>, inst: Inst, operand: Value) {
        let Some(parameter) = self.parameters.iter_mut().find(|p| p.value == operand) else {
            return;
        };
        let member = match (b.body.op(inst), b.body.operands(inst)) {
            (Op::Access, &[_, index, ..]) if parameter.is_struct => b.module.as_index(index),
            _ => None,
        };
        if let Some(member) = member {
            let port = parameter.ports.start + member as usize;
            self.ports[port].1 = true;
            self.picks.push((inst, port));
        } else if !std::mem::replace(&mut parameter.is_used_whole, true) {
            self.ports[parameter.ports.clone()].iter_mut().for_each(|(_, is_used)| *is_used = true);
        }
    }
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
        let Uses { parameters, ports, picks } = Uses::take(b);
        let per_sample = ports.iter().any(|(port, _)| {
            let color = port.io.color.and_then(|color| interface.color_input(color));
            shades_samples(port) || color.is_some_and(|input| input.multisampled)
        });
        (b.position, b.span) = (b.body.start_of(Body::ENTRY), b.module.functions[b.function].span);
        let values: SmallVec<[Option<Value>; 8]> = (ports.iter())
            .map(|(port, is_used)| {
                (*is_used || shades_samples(port))
                    .then(|| self.load(b, interface, port, per_sample))
            })
            .collect();
        for parameter in parameters {
            let inst = parameter.value.as_inst().expect("a parameter is an instruction");
            let parts: Operands = values[parameter.ports].iter().flatten().copied().collect();
            if !parameter.is_used_whole {
                b.body.remove(inst);
            } else if parameter.is_struct {
                let whole = b.construct(b.body.ty(inst), &parts);
                b.replace(inst, whole);
            } else {
                b.replace(inst, parts[0]);
            }
        }
        b.body.set_params(Body::ENTRY, &[]);
        for (inst, port) in picks {
            let member = values[port].expect("a member that is picked is loaded");
            let mut operands = Operands::from_slice(&b.body.operands(inst)[1..]);
            operands[0] = member;
            if operands.len() == 1 {
                b.replace(inst, member)
            } else {
                b.body.set_operands(inst, &operands)
            }
        }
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
