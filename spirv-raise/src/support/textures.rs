//! Reading calls of texture functions, and changing the types of textures.

use sinopia_ir_core::builtin::{self, MAX_ARGUMENTS, Role};
use sinopia_ir_core::{
    Access, Builder, Builtin, Inst, Module, Operands, Pointer, Texture, TextureClass, Type,
    TypeFlags, TypeKind, Types, Value,
};
use smallvec::SmallVec;

use super::values::builtin_of;

/// A call of a texture function, with its arguments known by what they are for.
pub struct TextureCall {
    /// The instruction.
    pub inst: Inst,
    /// The function.
    pub builtin: Builtin,
    /// The texture, perhaps combined with its sampler.
    pub handle: Value,
    /// What kind of texture it is.
    pub texture: Texture,
    roles: [Role; MAX_ARGUMENTS],
    arguments: Operands,
}

impl TextureCall {
    /// Reads a valid call.
    pub fn new(b: &Builder<'_>, inst: Inst) -> Self {
        let (types, arguments) = (&b.module.types, b.operands(inst));
        let (mut given, mut roles) = ([Type::VOID; MAX_ARGUMENTS], [Role::Texture; MAX_ARGUMENTS]);
        given.iter_mut().zip(&arguments).for_each(|(ty, &argument)| *ty = b.ty(argument));
        // A lone argument can only be the texture.
        if arguments.len() > 1 {
            let signature = builtin::signature(types, b.body.op(inst), &given[..arguments.len()]);
            let signature = signature.expect("the call has an overload");
            roles.iter_mut().zip(signature.roles()).for_each(|(slot, role)| *slot = role);
        }
        let at = roles.iter().position(|&role| role == Role::Texture).expect("it takes a texture");
        let texture = texture_in(types, given[at]).expect("the argument is a texture");
        Self {
            inst,
            builtin: builtin_of(b, inst),
            handle: arguments[at],
            texture,
            roles,
            arguments,
        }
    }

    /// The argument with the given role, if the overload has one.
    pub fn get(&self, role: Role) -> Option<Value> {
        self.position(role).map(|index| self.arguments[index])
    }

    /// Changes an argument that the overload has.
    pub fn set(&mut self, b: &mut Builder<'_>, role: Role, value: Value) {
        let index = self.position(role).expect("the overload has the argument");
        self.arguments[index] = value;
        b.body.operands_mut(self.inst)[index] = value;
    }

    fn position(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|&other| other == role)
    }
}

impl std::ops::Index<Role> for TextureCall {
    type Output = Value;

    fn index(&self, role: Role) -> &Value {
        &self.arguments[self.position(role).expect("the overload has the argument")]
    }
}

/// The texture that a type is, or holds with a sampler or in a binding array.
pub fn texture_in(types: &Types, ty: Type) -> Option<Texture> {
    match types.kind(ty) {
        TypeKind::Texture(texture) => Some(texture),
        TypeKind::Combined(inner) | TypeKind::BindingArray { element: inner, .. } => {
            texture_in(types, inner)
        }
        _ => None,
    }
}

/// Whether the module has a type of texture whose class passes `test`.
pub fn any_texture(types: &Types, test: impl Fn(TextureClass) -> bool) -> bool {
    types.any(TypeFlags::HANDLE)
        && types.iter().filter_map(|ty| types.as_texture(ty)).any(|texture| test(texture.class))
}

/// What may be done with the texels of a storage texture or a texel buffer.
pub fn texel_access(texture: Texture) -> Option<Access> {
    match texture.class {
        TextureClass::Storage(_, access) | TextureClass::TexelBuffer(_, access) => Some(access),
        _ => None,
    }
}

/// Gives every texture in the module the type that `map` makes of it. Where that is an image, which
/// has no access of its own, pointers to it take the texture's.
pub fn retype_textures(module: &mut Module, map: impl Fn(Texture) -> TypeKind) {
    let types = &mut module.types;
    let mut mapped = SmallVec::<[Type; 64]>::new();
    types.iter().for_each(|ty| mapped.push(ty));
    let mapped = mapped.as_mut_slice();
    let first = types.bound() - mapped.len();
    let look_up =
        |mapped: &[Type], ty: Type| ty.index().checked_sub(first).map_or(ty, |i| mapped[i]);
    for index in 0..mapped.len() {
        let kind = match types.kind(mapped[index]) {
            TypeKind::Texture(texture) => map(texture),
            TypeKind::Combined(inner) => TypeKind::Combined(look_up(mapped, inner)),
            TypeKind::BindingArray { element, length } => {
                TypeKind::BindingArray { element: look_up(mapped, element), length }
            }
            TypeKind::Pointer(pointer) if look_up(mapped, pointer.pointee) != pointer.pointee => {
                let pointee = look_up(mapped, pointer.pointee);
                let lost = texture_in(types, pointer.pointee)
                    .filter(|_| texture_in(types, pointee).is_none())
                    .and_then(texel_access);
                let access = lost.unwrap_or(pointer.access);
                TypeKind::Pointer(Pointer { pointee, access, ..pointer })
            }
            _ => continue,
        };
        mapped[index] = types.intern(kind);
    }
    for (_, global) in module.globals.iter_mut() {
        global.ty = look_up(mapped, global.ty);
    }
    for (_, function) in module.functions.iter_mut() {
        function.params.iter_mut().for_each(|param| param.ty = look_up(mapped, param.ty));
        function.body.map_types(|ty| look_up(mapped, ty));
    }
}
