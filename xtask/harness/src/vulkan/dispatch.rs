//! Compute dispatches.

use std::time::Duration;

use anyhow::Result;
use ash::vk;

use super::bindings::{Bindings, Bound, binding_methods};
use super::device::Objects;
use super::dirty::Dirtier;
use super::{Device, Resource, Shader};

/// A compute dispatch that is being described.
#[must_use = "nothing happens until it is run"]
pub struct Dispatch<'a> {
    device: &'static Device,
    shader: Shader<'a>,
    workgroups: [u32; 3],
    subgroup_size: Option<u32>,
    bindings: Bindings<'a>,
}

/// A dispatch whose pipeline has been created, to run or time as often as needed.
pub struct Prepared<'a> {
    pub(super) kernel: Kernel,
    bindings: Bindings<'a>,
}

/// The Vulkan objects of a dispatch.
pub(super) struct Kernel {
    objects: Objects,
    bound: Bound,
    pipeline: vk::Pipeline,
    workgroups: [u32; 3],
}

impl Device {
    /// Starts to describe a dispatch of this many workgroups.
    pub fn dispatch<'a>(&'static self, shader: Shader<'a>, workgroups: [u32; 3]) -> Dispatch<'a> {
        let bindings = Bindings::default();
        Dispatch { device: self, shader, workgroups, subgroup_size: None, bindings }
    }
}

impl<'a> Dispatch<'a> {
    binding_methods!('a);

    /// Requires full subgroups of this size.
    pub fn subgroup_size(self, size: u32) -> Self {
        Self { subgroup_size: Some(size), ..self }
    }

    /// Runs it once, as [`Prepared::run`] does.
    pub fn run(self) -> Result<()> {
        self.prepare()?.run()
    }

    /// Creates its pipeline. Some drivers leave part of the compiling to the first run.
    pub fn prepare(self) -> Result<Prepared<'a>> {
        let mut objects = Objects::new(self.device);
        let bound = self.bindings.build(&mut objects)?;
        let constants = self.shader.specialization();
        let mut stage =
            self.shader.stage(&mut objects, vk::ShaderStageFlags::COMPUTE, &constants)?;
        let mut required = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        if let Some(size) = self.subgroup_size {
            required.required_subgroup_size = size;
            let full = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
            stage = stage.flags(full).push_next(&mut required);
        }
        let info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(bound.layout)];
        // SAFETY: callers of the runner bind what their module uses.
        let made =
            unsafe { self.device.raw.create_compute_pipelines(Default::default(), &info, None) };
        let made = made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        let pipeline = objects.own(made, ash::Device::destroy_pipeline)?;
        let kernel = Kernel { objects, bound, pipeline, workgroups: self.workgroups };
        Ok(Prepared { kernel, bindings: self.bindings })
    }
}

impl Prepared<'_> {
    /// Dirties workgroup memory, dispatches, and checks the guards of the bound buffers.
    pub fn run(&self) -> Result<()> {
        let device = self.kernel.objects.device;
        let dirtier = device.dirtier.get_or_init(|| Dirtier::new(device));
        device.submit(|commands| {
            dirtier.kernel.record(commands);
            device.barrier(commands, &[]);
            self.kernel.record(commands);
        })?;
        self.bindings.check_guards()
    }

    /// Only dispatches, and gives the time from submission to completion.
    pub fn time(&self) -> Result<Duration> {
        self.kernel.objects.device.submit(|commands| self.kernel.record(commands))
    }
}

impl Kernel {
    fn record(&self, commands: vk::CommandBuffer) {
        let (device, [x, y, z]) = (self.objects.device, self.workgroups);
        self.bound.record(device, commands, vk::PipelineBindPoint::COMPUTE, self.pipeline);
        // SAFETY: the buffer is recording, and a pipeline and its values are bound.
        unsafe { device.raw.cmd_dispatch(commands, x, y, z) }
    }
}
