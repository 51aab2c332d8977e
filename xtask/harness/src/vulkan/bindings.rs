//! Descriptor sets and push constants, which dispatches and draws share.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use ash::vk::{self, DescriptorType};

use super::buffer::GUARD;
use super::device::Objects;
use super::{Buffer, Device, Sampler, Texture};

/// What one descriptor refers to.
#[derive(Clone, Copy)]
pub enum Resource<'a> {
    /// A storage buffer.
    Storage(&'a Buffer),
    /// A uniform buffer.
    Uniform(&'a Buffer),
    /// A storage texel buffer of this format.
    StorageTexels(&'a Buffer, vk::Format),
    /// A uniform texel buffer of this format.
    UniformTexels(&'a Buffer, vk::Format),
    /// A sampled image.
    Sampled(&'a Texture),
    /// A storage image.
    StorageTexture(&'a Texture),
    /// A sampler.
    Sampler(&'a Sampler),
    /// A combined image sampler.
    Combined(&'a Texture, &'a Sampler),
    /// The input attachment with this index. It may be a target of the same draw.
    InputAttachment(&'a Texture, u32),
}

impl<'a> Resource<'a> {
    fn descriptor_type(self) -> DescriptorType {
        match self {
            Self::Storage(_) => DescriptorType::STORAGE_BUFFER,
            Self::Uniform(_) => DescriptorType::UNIFORM_BUFFER,
            Self::StorageTexels(..) => DescriptorType::STORAGE_TEXEL_BUFFER,
            Self::UniformTexels(..) => DescriptorType::UNIFORM_TEXEL_BUFFER,
            Self::Sampled(_) => DescriptorType::SAMPLED_IMAGE,
            Self::StorageTexture(_) => DescriptorType::STORAGE_IMAGE,
            Self::Sampler(_) => DescriptorType::SAMPLER,
            Self::Combined(..) => DescriptorType::COMBINED_IMAGE_SAMPLER,
            Self::InputAttachment(..) => DescriptorType::INPUT_ATTACHMENT,
        }
    }

    fn buffer(self) -> Option<&'a Buffer> {
        match self {
            Self::Storage(buffer)
            | Self::Uniform(buffer)
            | Self::StorageTexels(buffer, _)
            | Self::UniformTexels(buffer, _) => Some(buffer),
            _ => None,
        }
    }

    /// Fills in and performs a write that already has its destination.
    fn write(self, objects: &mut Objects, write: vk::WriteDescriptorSet<'_>) -> Result<()> {
        let raw = &objects.device.raw;
        let write = write.descriptor_type(self.descriptor_type());
        // SAFETY: the set is not in use, and has a descriptor of this type at the destination.
        let update = |write: vk::WriteDescriptorSet<'_>| unsafe {
            raw.update_descriptor_sets(&[write], &[]);
        };
        let update_image = |image_view, sampler| {
            let image_layout = vk::ImageLayout::GENERAL;
            update(write.image_info(&[vk::DescriptorImageInfo {
                sampler,
                image_view,
                image_layout,
            }]));
        };
        match self {
            Self::Storage(buffer) | Self::Uniform(buffer) => {
                let info = vk::DescriptorBufferInfo::default().buffer(buffer.raw);
                update(write.buffer_info(&[info.offset(GUARD).range(buffer.len)]));
            }
            Self::StorageTexels(buffer, format) | Self::UniformTexels(buffer, format) => {
                let info = vk::BufferViewCreateInfo::default().buffer(buffer.raw).format(format);
                // SAFETY: the range lies in the buffer.
                let view =
                    unsafe { raw.create_buffer_view(&info.offset(GUARD).range(buffer.len), None) };
                update(
                    write
                        .texel_buffer_view(&[objects.own(view, ash::Device::destroy_buffer_view)?]),
                );
            }
            Self::Sampled(texture)
            | Self::StorageTexture(texture)
            | Self::InputAttachment(texture, _) => {
                update_image(texture.view, vk::Sampler::null());
            }
            Self::Sampler(sampler) => update_image(vk::ImageView::null(), sampler.raw),
            Self::Combined(texture, sampler) => update_image(texture.view, sampler.raw),
        }
        Ok(())
    }
}

/// Adds the methods that fill in a builder's `bindings` field.
macro_rules! binding_methods {
    ($a:lifetime) => {
        /// Binds a resource.
        pub fn bind(self, group: u32, binding: u32, resource: Resource<$a>) -> Self {
            self.bind_array(group, binding, [resource])
        }

        /// Binds an array of resources of one kind.
        pub fn bind_array(
            mut self,
            group: u32,
            binding: u32,
            resources: impl IntoIterator<Item = Resource<$a>>,
        ) -> Self {
            self.bindings.resources.insert((group, binding), resources.into_iter().collect());
            self
        }

        /// Sets the push constants from this byte offset on. Those that are not set are zero.
        pub fn push_constants<T: bytemuck::Pod>(mut self, offset: usize, values: &[T]) -> Self {
            self.bindings.set_push_constants(offset, bytemuck::cast_slice(values));
            self
        }
    };
}
pub(super) use binding_methods;

#[derive(Clone, Default)]
pub(super) struct Bindings<'a> {
    /// By group and binding.
    pub resources: BTreeMap<(u32, u32), Vec<Resource<'a>>>,
    push_constants: Vec<u8>,
}

/// A pipeline layout, with the values to bind to it.
pub(super) struct Bound {
    pub layout: vk::PipelineLayout,
    sets: Vec<vk::DescriptorSet>,
    push_constants: Vec<u8>,
}

impl Bindings<'_> {
    pub fn set_push_constants(&mut self, offset: usize, bytes: &[u8]) {
        let end = offset + bytes.len();
        self.push_constants.resize(self.push_constants.len().max(end), 0);
        self.push_constants[offset..end].copy_from_slice(bytes);
    }

    pub fn check_guards(&self) -> Result<()> {
        for ((group, binding), resources) in &self.resources {
            for buffer in resources.iter().filter_map(|resource| resource.buffer()) {
                buffer
                    .check_guards()
                    .with_context(|| format!("group {group}, binding {binding}"))?;
            }
        }
        Ok(())
    }

    pub fn build(&self, objects: &mut Objects) -> Result<Bound> {
        let device = objects.device;
        let groups = self.resources.last_key_value().map_or(0, |(&(group, _), _)| group + 1);
        let set_layouts = (0..groups).map(|group| self.set_layout(objects, group));
        let set_layouts = set_layouts.collect::<Result<Vec<_>>>()?;

        let room = device.properties.limits.max_push_constants_size;
        anyhow::ensure!(self.push_constants.len() <= room as usize, "too many push constants");
        let mut push_constants = self.push_constants.clone();
        push_constants.resize(room as usize, 0);
        let ranges =
            [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(room)];

        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
        // SAFETY: the set layouts are live, and the range is within the device's limit.
        let layout =
            unsafe { device.raw.create_pipeline_layout(&info.push_constant_ranges(&ranges), None) };
        let layout = objects.own(layout, ash::Device::destroy_pipeline_layout)?;
        let sets = if groups == 0 { Vec::new() } else { self.sets(objects, &set_layouts)? };
        Ok(Bound { layout, sets, push_constants })
    }

    fn set_layout(&self, objects: &mut Objects, group: u32) -> Result<vk::DescriptorSetLayout> {
        let describe = |(&(_, binding), resources): (&(u32, u32), &Vec<Resource<'_>>)| {
            let stages = match resources[0] {
                Resource::InputAttachment(..) => vk::ShaderStageFlags::FRAGMENT,
                _ => vk::ShaderStageFlags::ALL,
            };
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(resources[0].descriptor_type())
                .descriptor_count(resources.len() as u32)
                .stage_flags(stages)
        };
        let bindings: Vec<_> =
            self.resources.range((group, 0)..(group + 1, 0)).map(describe).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: binding numbers are distinct.
        let layout = unsafe { objects.device.raw.create_descriptor_set_layout(&info, None) };
        objects.own(layout, ash::Device::destroy_descriptor_set_layout)
    }

    fn sets(
        &self,
        objects: &mut Objects,
        layouts: &[vk::DescriptorSetLayout],
    ) -> Result<Vec<vk::DescriptorSet>> {
        let raw = &objects.device.raw;
        let one_of = |resource: &Resource<'_>| {
            vk::DescriptorPoolSize::default().ty(resource.descriptor_type()).descriptor_count(1)
        };
        let sizes: Vec<_> = self.resources.values().flatten().map(one_of).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32);
        // SAFETY: the pool has room for exactly these sets.
        let sets = unsafe {
            let pool = raw.create_descriptor_pool(&info.pool_sizes(&sizes), None);
            let pool = objects.own(pool, ash::Device::destroy_descriptor_pool)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
            raw.allocate_descriptor_sets(&info.set_layouts(layouts))?
        };
        for (&(group, binding), resources) in &self.resources {
            let write = vk::WriteDescriptorSet::default().dst_set(sets[group as usize]);
            for (element, resource) in (0..).zip(resources) {
                resource.write(objects, write.dst_binding(binding).dst_array_element(element))?;
            }
        }
        Ok(sets)
    }
}

impl Bound {
    /// Binds a pipeline that has this layout, and the values.
    pub fn record(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        pipeline: vk::Pipeline,
    ) {
        let (raw, stages) = (&device.raw, vk::ShaderStageFlags::ALL);
        // SAFETY: callers pass a buffer that is recording, and keep the objects until it has run.
        unsafe {
            raw.cmd_bind_pipeline(commands, point, pipeline);
            if !self.sets.is_empty() {
                raw.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &self.sets, &[]);
            }
            raw.cmd_push_constants(commands, self.layout, stages, 0, &self.push_constants);
        }
    }
}
