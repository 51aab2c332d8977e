//! An entry point of a module, with its specialization constants.

use std::ffi::CString;

use anyhow::Result;
use ash::vk;
use bytemuck::Pod;

use super::device::Objects;

/// What one stage of a pipeline runs.
#[derive(Clone, Debug)]
pub struct Shader<'a> {
    words: &'a [u32],
    entry: CString,
    constants: Vec<vk::SpecializationMapEntry>,
    constant_bytes: Vec<u8>,
}

impl<'a> Shader<'a> {
    /// The entry point of this name.
    pub fn new(words: &'a [u32], entry: &str) -> Self {
        let entry = CString::new(entry).expect("an entry point's name holds no NUL");
        Self { words, entry, constants: Vec::new(), constant_bytes: Vec::new() }
    }

    /// Sets the specialization constant with this `SpecId`. A boolean is a `u32`.
    pub fn specialize<T: Pod>(mut self, constant_id: u32, value: T) -> Self {
        let (offset, size) = (self.constant_bytes.len() as u32, size_of::<T>());
        self.constants.push(vk::SpecializationMapEntry { constant_id, offset, size });
        self.constant_bytes.extend(bytemuck::bytes_of(&value));
        self
    }

    pub(super) fn specialization(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.constants).data(&self.constant_bytes)
    }

    pub(super) fn stage<'s>(
        &'s self,
        objects: &mut Objects,
        stage: vk::ShaderStageFlags,
        specialization: &'s vk::SpecializationInfo<'s>,
    ) -> Result<vk::PipelineShaderStageCreateInfo<'s>> {
        let info = vk::ShaderModuleCreateInfo::default().code(self.words);
        // SAFETY: callers of the runner give it valid modules.
        let module = unsafe { objects.device.raw.create_shader_module(&info, None) };
        Ok(vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(objects.own(module, ash::Device::destroy_shader_module)?)
            .name(&self.entry)
            .specialization_info(specialization))
    }
}
