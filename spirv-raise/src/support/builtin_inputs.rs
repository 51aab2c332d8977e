//! The variables that hold built-in inputs. An entry point may have only one for each value.

use sinopia_ir_core::{
    Access, AddressSpace, Builder, BuiltinValue, Global, GlobalId, Interpolation, Io, Module,
    Stage, Type, Value,
};

/// The built-in inputs of a module, which all its entry points share.
pub struct BuiltinInputs([Option<GlobalId>; BuiltinValue::ALL.len()]);

impl BuiltinInputs {
    /// Those that the module has so far.
    pub fn of(module: &Module) -> Self {
        let mut found = [None; BuiltinValue::ALL.len()];
        for (id, global) in module.globals.iter() {
            if let Some(builtin) = global.io.builtin
                && module.pointer_of(global).space == AddressSpace::Input
            {
                found[builtin as usize] = Some(id);
            }
        }
        Self(found)
    }

    /// The variable for a value of type `ty`, which is declared when it is first asked for.
    pub fn variable(&mut self, module: &mut Module, builtin: BuiltinValue, ty: Type) -> GlobalId {
        *self.0[builtin as usize].get_or_insert_with(|| declare(module, builtin, ty))
    }

    /// Loads a value of type `ty` that Vulkan provides.
    pub fn load(&mut self, b: &mut Builder<'_>, builtin: BuiltinValue, ty: Type) -> Value {
        let global = self.variable(b.module, builtin, ty);
        let pointer = value_in(b, global, builtin);
        b.load(pointer)
    }
}

fn declare(module: &mut Module, builtin: BuiltinValue, ty: Type) -> GlobalId {
    use BuiltinValue::*;
    let is_fragment_integer = matches!(
        builtin,
        PrimitiveIndex | SampleIndex | SampleMask | SubgroupInvocationId | SubgroupSize
    );
    let is_flat = is_fragment_integer
        && module.entry_points().any(|(.., entry)| entry.stage == Stage::Fragment);
    let interpolation = is_flat.then_some(Interpolation::Flat);
    let stored = stored_type(module, builtin, ty);
    let pointer = module.types.pointer(AddressSpace::Input, stored, Access::Read);
    let io = Io { interpolation, ..Io::builtin(builtin) };
    module.globals.add(Global { io, ..Global::new(builtin.name(), pointer) })
}

/// The type of the variable for a built-in value of type `ty`. Vulkan's sample mask is an array.
#[inline]
pub fn stored_type(module: &mut Module, builtin: BuiltinValue, ty: Type) -> Type {
    match builtin {
        BuiltinValue::SampleMask => module.types.array(ty, 1).expect("a mask has a layout"),
        _ => ty,
    }
}

/// The pointer to the value in a variable that has its [`stored_type`].
#[inline]
pub fn value_in(b: &mut Builder<'_>, global: GlobalId, builtin: BuiltinValue) -> Value {
    if builtin == BuiltinValue::SampleMask { b.index(global, 0u32) } else { global.into() }
}
