//! The twin of each array and struct: the same type with an explicit layout.

use sinopia_ir_core::{AddressSpace, Array, Struct, Type, TypeFlags, TypeKind, Types};
use smallvec::SmallVec;

/// Which form of a type is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// For values, and for memory that only the shader sees. It differs from the original only if
    /// it holds a pointer into a buffer.
    Plain,
    /// For what is in a buffer.
    Explicit,
    /// For the struct that is a whole buffer. SPIR-V forbids a block inside another.
    Block,
}

/// Each form of each struct. Other types are interned, so they need no table.
#[derive(Default)]
pub(super) struct Twins(SmallVec<[[Option<Type>; 3]; 16]>);

impl Twins {
    #[inline]
    pub fn of(&mut self, types: &mut Types, ty: Type, form: Form) -> Type {
        let changing = match form {
            Form::Plain => TypeFlags::POINTER | TypeFlags::ADDRESS,
            _ => TypeFlags::ARRAY | TypeFlags::STRUCT | TypeFlags::ADDRESS | TypeFlags::HANDLE,
        };
        match types.as_pointer(ty) {
            Some(pointer) if pointer.pointee.is_numeric() => ty,
            _ if types.flags(ty).intersects(changing) => self.make(types, ty, form),
            _ => ty,
        }
    }

    fn make(&mut self, types: &mut Types, ty: Type, mut form: Form) -> Type {
        if form == Form::Explicit
            && types.as_struct(ty).is_some()
            && types.flags(ty).contains(TypeFlags::RUNTIME_SIZED)
        {
            // It cannot be inside anything, and must be a block even behind a device address.
            form = Form::Block;
        }
        let is_explicit = form != Form::Plain;
        let inner = if is_explicit { Form::Explicit } else { Form::Plain };
        match types.kind(ty) {
            TypeKind::Pointer(pointer) => {
                let pointee = self.of(types, pointer.pointee, form_in(pointer.space));
                types.repoint(pointer, pointee)
            }
            TypeKind::Array(array) => {
                let element = self.of(types, array.element, inner);
                types.intern(TypeKind::Array(Array {
                    element,
                    explicit_layout: is_explicit,
                    ..array
                }))
            }
            TypeKind::BindingArray { element, length } => {
                let element = self.of(types, element, Form::Block);
                types.intern(TypeKind::BindingArray { element, length })
            }
            TypeKind::Struct(id) => {
                while self.0.len() <= id.index() {
                    self.0.push([None; 3]);
                }
                if let Some(twin) = self.0[id.index()][form as usize] {
                    return twin;
                }
                let mut structure = Struct {
                    explicit_layout: is_explicit,
                    block: form == Form::Block,
                    ..types[id].clone()
                };
                for member in &mut structure.members {
                    member.ty = self.of(types, member.ty, inner);
                }
                *self.0[id.index()][form as usize].insert(types.add_struct(structure))
            }
            _ => ty,
        }
    }
}

fn form_in(space: AddressSpace) -> Form {
    if space.is_host_shared() { Form::Explicit } else { Form::Plain }
}
