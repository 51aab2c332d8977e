//! Indices into binding arrays: their capabilities, and the marks of those that are not uniform.

use rspirv::spirv::{Capability, Decoration};
use sinopia_ir_core::{AddressSpace, Body, ImageDim, Inst, Type, TypeFlags, TypeKind, Value};

use crate::printer::Printer;

impl Printer<'_> {
    /// Requires what it takes to pick a descriptor with `index`.
    pub fn index_descriptors(&mut self, space: AddressSpace, element: Type, index: Value) {
        use Capability::*;
        if index.as_const().is_some() {
            return;
        }
        let [dynamic, non_uniform] = match (space, self.module.types.kind(element)) {
            (AddressSpace::Uniform, _) => {
                [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing]
            }
            (AddressSpace::Storage, _) => {
                [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing]
            }
            (_, TypeKind::Image(image)) if image.dim == ImageDim::SubpassData => {
                [InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing]
            }
            (_, TypeKind::Image(image)) if image.dim == ImageDim::Buffer => {
                [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
            }
            (_, TypeKind::Image(image)) if image.format.is_some() => {
                [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing]
            }
            _ => [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing],
        };
        self.require(if self.function.non_uniform.contains(&index) {
            non_uniform
        } else {
            dynamic
        });
    }

    pub fn mark_non_uniform(&mut self, inst: Inst) {
        self.require(Capability::ShaderNonUniform);
        let id = self.inst_id(inst);
        self.decorate(id, Decoration::NonUniform, []);
        self.function.non_uniform.insert(inst.into());
    }

    /// Vulkan wants the mark on the pointer or image that is finally used, not only on the index.
    #[cold]
    pub fn spread_non_uniform(&mut self, body: &Body, inst: Inst) {
        let is_resource = self
            .module
            .types
            .flags(body.ty(inst))
            .intersects(TypeFlags::HANDLE | TypeFlags::POINTER);
        if is_resource
            && body.operands(inst).iter().any(|operand| self.function.non_uniform.contains(operand))
        {
            self.mark_non_uniform(inst);
        }
    }
}
