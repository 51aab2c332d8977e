//! Expands each external texture into two planes and a uniform buffer of parameters.
//!
//! The first plane keeps the texture's binding, and
//! [`Bindings::external_textures`](crate::Bindings::external_textures) places the other two.
//! `docs/passes.md` gives the layout of the parameters, and what the shader does with them.

mod functions;
mod parameters;

use rustc_hash::FxHashMap;
use sinopia_ir_core::builtin::Role;
use sinopia_ir_core::{
    Access, AddressSpace, BindingPoint, Body, Builder, Builtin, Dimension, Global, GlobalId, Inst,
    Module, Op, OpKind, OpSet, Operands, Param, Scalar, Texture, TextureClass, Type, TypeKind,
    Value,
};

use self::functions::Functions;
use self::parameters::Field;
use crate::support::free_bindings::FreeBindings;
use crate::support::textures::{TextureCall, any_texture, retype_textures, texture_in};
use crate::support::values::cast;
use crate::{Bindings, Pass, RaiseError};

/// The pass.
pub const PASS: Pass = Pass::new("external_textures", |module, options| {
    if any_texture(&module.types, |class| class == TextureClass::External) {
        run(module, &options.bindings)?;
    }
    Ok(())
});

const EXTERNAL: Texture = Texture { dimension: Dimension::D2, class: TextureClass::External };
const PLANE: Texture = Texture { class: TextureClass::Sampled(Scalar::F32), ..EXTERNAL };

const USES: OpSet = OpSet::of(&[OpKind::Call]).union(OpSet::builtins(&[
    Builtin::TextureDimensions,
    Builtin::TextureLoad,
    Builtin::TextureSampleBaseClampToEdge,
]));

/// The types of what goes with a first plane.
#[derive(Clone, Copy)]
struct PartTypes {
    plane: Type,
    /// The pointer to the parameters.
    parameters: Type,
}

struct Expansion {
    external: Type,
    types: PartTypes,
    /// The second plane and the parameters of each global.
    globals: FxHashMap<GlobalId, [GlobalId; 2]>,
    /// The same for each parameter of the function being changed.
    params: FxHashMap<Value, [Value; 2]>,
    functions: Functions,
}

fn run(module: &mut Module, bindings: &Bindings) -> Result<(), RaiseError> {
    let [external, plane] = [EXTERNAL, PLANE].map(|t| module.types.intern(TypeKind::Texture(t)));
    let parameters = parameters::struct_type(&mut module.types);
    let parameters = module.types.pointer(AddressSpace::Uniform, parameters, Access::Read);
    let types = PartTypes { plane, parameters };
    let mut expansion = Expansion {
        external,
        types,
        globals: add_globals(module, bindings, external, types)?,
        params: FxHashMap::default(),
        functions: Functions::new(types),
    };
    let mut outcome = Ok(());
    for index in 0..module.functions.bound() {
        let Some(id) = module.functions.id_at(index) else { continue };
        module.edit(id, |b| {
            expansion.add_params(b);
            b.rewrite(USES, |b, inst| {
                if expansion.expand(b, inst).is_none() {
                    let name = b.module.functions[id].name.clone();
                    outcome = Err(RaiseError::IndirectExternalTexture { name });
                }
            });
        });
    }
    retype_textures(module, |t| TypeKind::Texture(if t == EXTERNAL { PLANE } else { t }));
    outcome
}

fn add_globals(
    module: &mut Module,
    bindings: &Bindings,
    external: Type,
    types: PartTypes,
) -> Result<FxHashMap<GlobalId, [GlobalId; 2]>, RaiseError> {
    let moved = bindings.remapping();
    let listed: FxHashMap<BindingPoint, _> = (bindings.external_textures.iter())
        .map(|e| (moved(e.texture), [e.plane1, e.parameters]))
        .collect();
    let mut free = FreeBindings::new(module, bindings);
    let plane = module.types.pointer(AddressSpace::Handle, types.plane, Access::Read);
    let mut added = FxHashMap::default();
    for index in 0..module.globals.bound() {
        let Some(id) = module.globals.id_at(index) else { continue };
        let Global { name, binding, span, ty, .. } = module.globals[id].clone();
        let stored = module.types.pointee(ty);
        let Some(own) = binding.filter(|_| texture_in(&module.types, stored) == Some(EXTERNAL))
        else {
            continue;
        };
        if stored != external {
            return Err(RaiseError::IndirectExternalTexture { name });
        }
        let points =
            listed.get(&own).copied().unwrap_or_else(|| [(); 2].map(|_| free.take(own.group)));
        let parts = [("plane1", plane, points[0]), ("parameters", types.parameters, points[1])];
        let parts = parts.map(|(part, ty, point)| {
            let global = Global::new(format!("{name}_{part}"), ty);
            module.globals.add(Global { binding: Some(point), span, ..global })
        });
        added.insert(id, parts);
    }
    Ok(added)
}

impl Expansion {
    /// Gives a function two more parameters, after all its others, for each external texture.
    fn add_params(&mut self, b: &mut Builder<'_>) {
        self.params.clear();
        for index in 0..b.body.params(Body::ENTRY).len() {
            let texture = b.body.params(Body::ENTRY)[index];
            if b.ty(texture) == self.external {
                let parts = [("plane1", self.types.plane), ("parameters", self.types.parameters)];
                let parts = parts.map(|(name, ty)| {
                    b.module.functions[b.function].params.push(Param::new(name, ty));
                    b.body.add_param(Body::ENTRY, ty)
                });
                self.params.insert(texture, parts);
            }
        }
    }

    /// Gives `None` if the instruction has an external texture whose source cannot be told.
    fn expand(&mut self, b: &mut Builder<'_>, inst: Inst) -> Option<()> {
        if let Op::Call(_) = b.body.op(inst) {
            for argument in b.operands(inst) {
                if b.ty(argument) == self.external {
                    let parts = [self.plane1(b, argument)?, self.parameters(b, argument)?];
                    b.body.push_operands(inst, &parts);
                }
            }
            return Some(());
        }
        let call = TextureCall::new(b, inst);
        if call.texture != EXTERNAL {
            return Some(());
        }
        let parameters = self.parameters(b, call.handle)?;
        let Some(coords) = call.get(Role::Coords) else {
            let size = Field::Size.load(b, parameters);
            b.replace(inst, size);
            return Some(());
        };
        let mut arguments =
            Operands::from_slice(&[call.handle, self.plane1(b, call.handle)?, parameters]);
        let function = if let Some(sampler) = call.get(Role::Sampler) {
            arguments.extend([sampler, coords]);
            self.functions.sample(b.module)
        } else {
            arguments.push(cast(b, Scalar::U32, coords));
            self.functions.load(b.module)
        };
        b.body.rewrite(inst, Op::Call(function), b.body.ty(inst), &arguments);
        Some(())
    }

    fn plane1(&self, b: &mut Builder<'_>, texture: Value) -> Option<Value> {
        let param = self.params.get(&texture).map(|parts| parts[0]);
        param.or_else(|| self.globals_of(b, texture).map(|parts| b.load(parts[0])))
    }

    fn parameters(&self, b: &Builder<'_>, texture: Value) -> Option<Value> {
        let param = self.params.get(&texture).map(|parts| parts[1]);
        param.or_else(|| self.globals_of(b, texture).map(|parts| parts[1].into()))
    }

    fn globals_of(&self, b: &Builder<'_>, texture: Value) -> Option<[GlobalId; 2]> {
        let load = b.body.defined_by(texture, Op::Load)?;
        self.globals.get(&b.body.operand(load, 0).as_global()?).copied()
    }
}
