//! Global variables and their decorations. Each is declared when it is first used.

use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, StorageClass};
use sinopia_ir_core::{
    Access, AddressSpace, BuiltinValue, Global, GlobalId, ImageDim, Interpolation, Io, Pointer,
    Sampling, Type, TypeFlags, TypeKind,
};

use crate::printer::{Printer, Word};
use crate::types::storage_class;

/// The SPIR-V built-in for a built-in value, and the capability that it needs.
fn built_in(value: BuiltinValue, space: AddressSpace) -> Option<(BuiltIn, Capability)> {
    use {BuiltIn as B, BuiltinValue as V, Capability as C};
    Some(match value {
        V::Position if space == AddressSpace::Input => (B::FragCoord, C::Shader),
        V::Position => (B::Position, C::Shader),
        V::VertexIndex => (B::VertexIndex, C::Shader),
        V::InstanceIndex => (B::InstanceIndex, C::Shader),
        V::ClipDistances => (B::ClipDistance, C::ClipDistance),
        V::PointSize => (B::PointSize, C::Shader),
        V::FrontFacing => (B::FrontFacing, C::Shader),
        V::FragDepth => (B::FragDepth, C::Shader),
        V::PrimitiveIndex => (B::PrimitiveId, C::Geometry),
        V::SampleIndex => (B::SampleId, C::SampleRateShading),
        V::SampleMask => (B::SampleMask, C::Shader),
        V::BarycentricCoord => (B::BaryCoordKHR, C::FragmentBarycentricKHR),
        V::LocalInvocationId => (B::LocalInvocationId, C::Shader),
        V::LocalInvocationIndex => (B::LocalInvocationIndex, C::Shader),
        V::GlobalInvocationId => (B::GlobalInvocationId, C::Shader),
        V::WorkgroupId => (B::WorkgroupId, C::Shader),
        V::NumWorkgroups => (B::NumWorkgroups, C::Shader),
        V::SubgroupInvocationId => (B::SubgroupLocalInvocationId, C::GroupNonUniform),
        V::SubgroupSize => (B::SubgroupSize, C::GroupNonUniform),
        V::SubgroupId => (B::SubgroupId, C::GroupNonUniform),
        V::NumSubgroups => (B::NumSubgroups, C::GroupNonUniform),
        V::GlobalInvocationIndex | V::WorkgroupIndex => return None,
    })
}

impl Printer<'_> {
    #[inline]
    pub fn global_id(&mut self, global: GlobalId) -> Word {
        match self.ids.globals[global.index()] {
            0 => self.new_global(global),
            id => id,
        }
    }

    #[inline(never)]
    fn new_global(&mut self, handle: GlobalId) -> Word {
        let global = &self.module.globals[handle];
        let pointer = self.module.pointer_of(global);
        let ty = self.type_id(global.ty);
        let initializer = match global.initializer {
            // Vulkan takes no other way of writing zero there.
            Some(_) if pointer.space == AddressSpace::Workgroup => self.default_id(pointer.pointee),
            Some(constant) => Some(self.constant_id(constant)),
            None if pointer.space == AddressSpace::Private => self.default_id(pointer.pointee),
            None => None,
        };
        let id = self.fresh_id();
        let class = storage_class(pointer.space).unwrap_or(StorageClass::Private);
        self.declarations.emit_list(Op::Variable, [ty, id, class as u32], initializer.as_slice());
        self.ids.globals[handle.index()] = id;
        self.globals.push(handle);
        self.name(id, &global.name);
        match pointer.space {
            AddressSpace::Input | AddressSpace::Output => {
                self.decorate_io(id, global.io, pointer.space)
            }
            AddressSpace::Private | AddressSpace::Workgroup => {
                self.decorate_address_holder(id, pointer.pointee)
            }
            _ => self.decorate_resource(id, global, pointer),
        }
        id
    }

    fn decorate_resource(&mut self, id: Word, global: &Global, pointer: Pointer) {
        if let Some(point) = global.binding {
            self.decorate(id, Decoration::DescriptorSet, [point.group]);
            self.decorate(id, Decoration::Binding, [point.binding]);
        }
        if let Some(index) = global.input_attachment_index {
            self.decorate(id, Decoration::InputAttachmentIndex, [index]);
        }
        match self.storage_access(pointer) {
            Some(Access::Read) => self.decorate(id, Decoration::NonWritable, []),
            Some(Access::Write) => self.decorate(id, Decoration::NonReadable, []),
            Some(Access::ReadWrite) | None => {}
        }
    }

    /// The access of a storage buffer or a storage image.
    fn storage_access(&self, pointer: Pointer) -> Option<Access> {
        let types = &self.module.types;
        let is_storage = match pointer.space {
            AddressSpace::Handle => matches!(types.kind(types.innermost_element(pointer.pointee)),
                TypeKind::Image(image) if image.format.is_some() && image.dim != ImageDim::SubpassData),
            space => space == AddressSpace::Storage,
        };
        is_storage.then_some(pointer.access)
    }

    /// Under the GLSL memory model a barrier or an interlock shows writes to other invocations only
    /// if the resource is coherent. That bypasses caches, so modules without such a barrier go
    /// without.
    pub fn decorate_coherent_globals(&mut self) {
        if !self.has_resource_barrier || self.module.vulkan_memory_model {
            return;
        }
        for global in self.globals.clone() {
            let pointer = self.module.pointer_of(&self.module.globals[global]);
            if self.storage_access(pointer) == Some(Access::ReadWrite) {
                let id = self.global_id(global);
                self.decorate(id, Decoration::Coherent, []);
            }
        }
    }

    /// A variable or a pointer parameter that holds device addresses must say that they may alias.
    #[inline]
    pub fn decorate_address_holder(&mut self, id: Word, stored: Type) {
        let types = &self.module.types;
        if types.any(TypeFlags::ADDRESS)
            && types.as_pointer(types.innermost_element(stored)).is_some()
        {
            self.decorate(id, Decoration::AliasedPointer, []);
        }
    }

    fn decorate_io(&mut self, id: Word, io: Io, space: AddressSpace) {
        if let Some(value) = io.builtin {
            let Some((built_in, capability)) = built_in(value, space) else {
                return self.not_raised(format_args!("built-in `{value}`"));
            };
            self.require(capability);
            self.decorate(id, Decoration::BuiltIn, [built_in as u32]);
        }
        if let Some(location) = io.location {
            self.decorate(id, Decoration::Location, [location]);
        }
        if let Some(index) = io.blend_src {
            self.decorate(id, Decoration::Index, [index.into()]);
        }
        if io.sampling == Some(Sampling::Sample) {
            self.require(Capability::SampleRateShading);
        }
        if (io.interpolation, io.sampling, io.invariant) == (None, None, false) {
            return;
        }
        let flags = [
            (Decoration::Flat, io.interpolation == Some(Interpolation::Flat)),
            (Decoration::NoPerspective, io.interpolation == Some(Interpolation::Linear)),
            (Decoration::Centroid, io.sampling == Some(Sampling::Centroid)),
            (Decoration::Sample, io.sampling == Some(Sampling::Sample)),
            (Decoration::Invariant, io.invariant),
        ];
        for (decoration, _) in flags.into_iter().filter(|&(_, applies)| applies) {
            self.decorate(id, decoration, []);
        }
    }
}
