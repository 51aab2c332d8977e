//! Moves the parameters and results of entry points to `input` and `output` variables.
//!
//! Each entry point is changed in place, and reads only the inputs that it uses. This is also where
//! the values that WGSL and Vulkan define differently are made to agree.

mod inputs;
mod outputs;
mod uses;

use sinopia_ir_core::{
    AddressSpace, Builder, Global, GlobalId, Interpolation, Io, Module, Name, Param, Scalar, Stage,
    Type, Types,
};
use sinopia_ir_validate::Capabilities;

use self::inputs::Inputs;
use crate::support::dialect::LOWERED;
use crate::{ColorInput, Features, Options, Pass};

/// The pass.
pub const PASS: Pass = Pass::new("shader_io", |module, options| {
    run(module, options);
    Ok(())
})
.accepting(LOWERED)
.adding(Capabilities::ALLOW_IO_VARIABLES);

fn run(module: &mut Module, options: &Options) {
    let mut inputs = None;
    for index in 0..module.functions.bound() {
        let Some(id) = module.functions.id_at(index) else { continue };
        let function = &module.functions[id];
        let Some(stage) = function.stage() else { continue };
        let interface = Interface { stage, options };
        let (takes, gives) = (!function.params.is_empty(), function.result != Type::VOID);
        if takes || gives {
            module.edit(id, |b| {
                if takes {
                    inputs
                        .get_or_insert_with(|| Inputs::new(b.module))
                        .replace_params(b, interface);
                }
                if gives {
                    outputs::replace_result(b, interface);
                }
            });
        }
    }
}

/// One input or output: a parameter, a result, or a member of either.
struct Port {
    name: Name,
    ty: Type,
    io: Io,
}

impl Port {
    /// How many ports a parameter or a result of this type has.
    #[inline]
    fn count(types: &Types, ty: Type) -> usize {
        types.members(ty).len().max(1)
    }

    /// One of the ports of a parameter or a result.
    #[inline]
    fn of(types: &Types, whole: &Param, index: usize) -> Self {
        match types.members(whole.ty).get(index) {
            Some(member) => Self { name: member.name.clone(), ty: member.ty, io: member.io },
            None => Self { name: whole.name.clone(), ty: whole.ty, io: whole.io },
        }
    }
}

/// The entry point being changed.
#[derive(Clone, Copy)]
struct Interface<'a> {
    stage: Stage,
    options: &'a Options,
}

impl Interface<'_> {
    /// The type in which a value crosses between stages. Narrow ones need a device feature.
    #[inline]
    fn carried(self, ty: Type) -> Type {
        let has_16_bits = self.options.features.contains(Features::IO_16BIT);
        match ty.scalar() {
            Some(Scalar::F16 | Scalar::I16 | Scalar::U16) if has_16_bits => ty,
            Some(Scalar::F16) => ty.with_scalar(Scalar::F32),
            Some(Scalar::I8 | Scalar::I16) => ty.with_scalar(Scalar::I32),
            Some(Scalar::U8 | Scalar::U16) => ty.with_scalar(Scalar::U32),
            _ => ty,
        }
    }

    /// What the options say of the attachment that `@color` names.
    fn color_input(self, color: u32) -> Option<ColorInput> {
        self.options.bindings.color_inputs.iter().copied().find(|input| input.color == color)
    }

    /// Adds the variable for a port, to hold a `stored`.
    #[inline(always)]
    fn declare(
        self,
        b: &mut Builder<'_>,
        space: AddressSpace,
        port: Port,
        stored: Type,
    ) -> GlobalId {
        let mut io = port.io;
        // Only what a fragment shader receives is interpolated, and Vulkan forbids saying otherwise
        // at either end of the pipeline.
        if (self.stage, space) != (Stage::Fragment, AddressSpace::Input) {
            (io.interpolation, io.sampling) = (None, None);
        } else if stored.scalar().is_some_and(|scalar| !scalar.is_float() || scalar == Scalar::F64)
        {
            io.interpolation = Some(Interpolation::Flat);
        }
        let ty = b.module.types.pointer(space, stored, space.default_access());
        b.module.globals.add(Global { io, ..Global::new(port.name, ty) })
    }
}
