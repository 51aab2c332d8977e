//! Samplers.

use ash::vk;

use super::device::Objects;
use super::{Device, Resource};

/// A sampler on the device.
pub struct Sampler {
    _objects: Objects,
    pub(super) raw: vk::Sampler,
}

impl Device {
    /// A sampler that filters texels and levels alike, and treats every axis alike.
    pub fn sampler(&'static self, filter: vk::Filter, address: vk::SamplerAddressMode) -> Sampler {
        self.sampler_from(&Sampler::describe(filter, address))
    }

    /// A sampler that compares the reference with a depth texel, clamping coordinates to the edge.
    pub fn comparison_sampler(
        &'static self,
        filter: vk::Filter,
        compare: vk::CompareOp,
    ) -> Sampler {
        let info = Sampler::describe(filter, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        self.sampler_from(&info.compare_enable(true).compare_op(compare))
    }

    /// Any sampler.
    pub fn sampler_from(&'static self, info: &vk::SamplerCreateInfo<'_>) -> Sampler {
        let mut objects = Objects::new(self);
        // SAFETY: the device is live.
        let made = unsafe { self.raw.create_sampler(info, None) };
        let raw = objects.own(made, ash::Device::destroy_sampler).expect("the sampler is valid");
        Sampler { _objects: objects, raw }
    }
}

impl Sampler {
    /// What [`Device::sampler`] asks for, to adjust and give to [`Device::sampler_from`].
    pub fn describe(
        filter: vk::Filter,
        address: vk::SamplerAddressMode,
    ) -> vk::SamplerCreateInfo<'static> {
        let between_levels = match filter {
            vk::Filter::NEAREST => vk::SamplerMipmapMode::NEAREST,
            _ => vk::SamplerMipmapMode::LINEAR,
        };
        vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .mipmap_mode(between_levels)
            .address_mode_u(address)
            .address_mode_v(address)
            .address_mode_w(address)
            .max_lod(vk::LOD_CLAMP_NONE)
    }

    /// Binds it.
    pub fn resource(&self) -> Resource<'_> {
        Resource::Sampler(self)
    }
}
