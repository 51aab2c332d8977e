//! The rules for variables outside functions.

use sinopia_ir_core::builtin::Stages;
use sinopia_ir_core::text::Site;
use sinopia_ir_core::{
    AddressSpace, Global, ImageDim, Io, Module, Pointer, TextureClass, Type, TypeFlags as F,
    TypeKind, Types,
};

use crate::types::name;
use crate::{Capabilities, ErrorKind, Validator, Verdict, ensure};

impl Validator<'_> {
    pub(crate) fn globals(&mut self) {
        let module = self.module;
        for (id, global) in module.globals.iter() {
            let site = Site::Global(id);
            if !self.use_type(site, global.ty) {
                continue;
            }
            match module.types.as_pointer(global.ty) {
                Some(Pointer { space: AddressSpace::Function | AddressSpace::Device, .. })
                | None => {
                    self.report(site, ErrorKind::GlobalType(name(module, global.ty)));
                }
                Some(pointer) => self.global(site, global, pointer),
            }
        }
    }

    fn global(&mut self, site: Site, global: &Global, pointer: Pointer) {
        use AddressSpace::*;
        let (module, Pointer { space, pointee, .. }) = (self.module, pointer);
        let error = || ErrorKind::StoreType(space, name(module, pointee));
        self.check(site, ensure(can_hold(&module.types, space, pointee), error));

        match (matches!(space, Uniform | Storage | Handle), global.binding) {
            (true, None) => self.report(site, ErrorKind::MissingBinding(space)),
            (false, Some(_)) => self.report(site, ErrorKind::UnexpectedBinding(space)),
            _ => {}
        }
        self.check(site, self.input_attachment_index(global, pointer));
        if !matches!(space, Input | Output) && global.io != Io::default() {
            self.report(
                site,
                ErrorKind::BadIo("only `input` and `output` variables connect to a stage"),
            );
        }

        let constants = &module.constants;
        match (space, global.initializer) {
            (Private, _) | (_, None) => self.initializer(site, pointee, global.initializer),
            // Its type may hold atomics, which no other constant can.
            (Workgroup, Some(zero)) if constants.contains(zero) && constants.is_zero(zero) => {
                self.check(
                    site,
                    self.capabilities.require(Capabilities::ALLOW_WORKGROUP_INITIALIZERS),
                );
            }
            _ => self.report(site, ErrorKind::UnexpectedInitializer(space)),
        }
    }

    fn input_attachment_index(&self, global: &Global, pointer: Pointer) -> Verdict {
        let (types, Pointer { space, pointee, .. }) = (&self.module.types, pointer);
        let (is_attachment, is_lowered) = match types.kind(types.descriptors(pointee).0) {
            TypeKind::Texture(t) => (matches!(t.class, TextureClass::InputAttachment(_)), false),
            TypeKind::Image(image) => (false, image.dim == ImageDim::SubpassData),
            _ => (false, false),
        };
        if global.input_attachment_index.is_none() {
            return ensure(!is_attachment && !is_lowered, || {
                ErrorKind::MissingInputAttachmentIndex
            });
        }
        ensure(space == AddressSpace::Handle, || {
            ErrorKind::InputAttachmentIndexOnNonHandle(space)
        })?;
        let allows_any =
            self.capabilities.contains(Capabilities::ALLOW_ANY_INPUT_ATTACHMENT_INDEX_TYPE);
        ensure(is_attachment || allows_any, || {
            ErrorKind::InputAttachmentIndexOnWrongType(name(self.module, pointee))
        })
    }
}

/// What a whole variable must satisfy, beyond what any pointer into its space must.
fn can_hold(types: &Types, space: AddressSpace, ty: Type) -> bool {
    use AddressSpace::*;
    let flags = types.flags(types.descriptors(ty).0);
    match space {
        Private => flags.is_constructible(),
        Workgroup => !flags.intersects(F::RUNTIME_SIZED | F::SUBGROUP_MATRIX),
        Uniform | Immediate => !flags.intersects(F::ATOMIC | F::RUNTIME_SIZED | F::DEFERRED_SIZED),
        Storage => !flags.contains(F::DEFERRED_SIZED),
        PixelLocal | Input | Output => {
            flags.is_constructible() && !flags.contains(F::SUBGROUP_MATRIX)
        }
        Handle | Function | Device => true,
    }
}

/// The stages that have a global whose type is sound.
#[inline]
pub(crate) fn stages_of(module: &Module, global: &Global) -> Stages {
    match module.types.as_pointer(global.ty).map(|pointer| pointer.space) {
        Some(AddressSpace::Workgroup) => Stages::COMPUTE,
        Some(AddressSpace::PixelLocal) => Stages::FRAGMENT,
        _ if global.input_attachment_index.is_some() => Stages::FRAGMENT,
        _ => Stages::all(),
    }
}
