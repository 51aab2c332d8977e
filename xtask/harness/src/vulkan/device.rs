//! The device, its queue, and the lifetime of objects made on it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use ash::prelude::VkResult;
use ash::vk;

use super::Features;
use super::dirty::Dirtier;
use super::driver::Driver;

/// Work that takes longer is taken never to end.
const TIMEOUT: Duration = Duration::from_secs(120);

/// A Vulkan device with all its shader features on. It lasts as long as the process.
pub struct Device {
    /// Its name and limits.
    pub properties: vk::PhysicalDeviceProperties,
    /// The features that are on.
    pub features: Features,
    /// The number of invocations in a subgroup, unless a dispatch asks for another.
    pub subgroup_size: u32,
    /// The cooperative matrices that it multiplies.
    pub matrix_shapes: Vec<vk::CooperativeMatrixPropertiesKHR<'static>>,
    pub(super) driver: Driver,
    pub(super) raw: ash::Device,
    pub(super) dirtier: OnceLock<Dirtier>,
    queue: Mutex<vk::Queue>,
    queue_family: u32,
    /// Work timed out, and may still be using any object.
    hung: AtomicBool,
}

impl Device {
    /// The device that tests share, with robust access off.
    pub fn get() -> Result<&'static Self> {
        static SHARED: OnceLock<Result<&Device>> = OnceLock::new();
        SHARED.get_or_init(Self::open).as_ref().copied().map_err(|error| anyhow!("{error:#}"))
    }

    /// As [`get`](Self::get), but with every kind of robust buffer and image access on.
    pub fn get_robust() -> Result<&'static Self> {
        static SHARED: OnceLock<Result<&Device>> = OnceLock::new();
        let shared = SHARED.get_or_init(|| Self::open_with(true));
        shared.as_ref().copied().map_err(|error| anyhow!("{error:#}"))
    }

    /// A device of the caller's own, whose work does not wait behind other threads'.
    pub fn open() -> Result<&'static Self> {
        Self::open_with(false)
    }

    fn open_with(robust: bool) -> Result<&'static Self> {
        let driver = Driver::find()?;
        let Driver { instance, physical, .. } = &driver;
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
        // SAFETY: the handles are live.
        let families = unsafe {
            instance.get_physical_device_properties2(*physical, &mut properties);
            instance.get_physical_device_queue_family_properties(*physical)
        };
        let wanted = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let queue_family = families.iter().position(|family| family.queue_flags.contains(wanted));
        let queue_family = queue_family.context("the device cannot both draw and compute")? as u32;
        let (raw, features) = driver.create_device(queue_family, robust)?;
        let has_matrices = features.cooperative_matrix.cooperative_matrix == vk::TRUE;
        Ok(Box::leak(Box::new(Self {
            properties: properties.properties,
            subgroup_size: subgroups.subgroup_size,
            matrix_shapes: if has_matrices { driver.matrix_shapes()? } else { Vec::new() },
            // SAFETY: the device was created with this queue.
            queue: Mutex::new(unsafe { raw.get_device_queue(queue_family, 0) }),
            queue_family,
            features,
            driver,
            raw,
            dirtier: OnceLock::new(),
            hung: AtomicBool::new(false),
        })))
    }

    /// The name that the driver gives it.
    pub fn name(&self) -> String {
        self.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Fails, naming the feature, unless it is on. Made for [`or_skip!`](crate::or_skip):
    /// `or_skip!(device.require("shaderInt8", device.features.vulkan12.shader_int8))`.
    pub fn require(&self, name: &str, feature: vk::Bool32) -> Result<()> {
        ensure!(feature == vk::TRUE, "{} lacks {name}", self.name());
        Ok(())
    }

    /// Whether work on it has timed out, after which it runs nothing.
    pub fn is_hung(&self) -> bool {
        self.hung.load(Ordering::Relaxed)
    }

    /// Records commands, runs them between full barriers, and gives the time that they took.
    pub(super) fn submit(
        &'static self,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<Duration> {
        let (raw, mut objects) = (&self.raw, Objects::new(self));
        let pool_info = vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family);
        // SAFETY: the pool is this call's own, the queue is locked, and the work is waited for.
        unsafe {
            let pool = raw.create_command_pool(&pool_info, None);
            let pool = objects.own(pool, ash::Device::destroy_command_pool)?;
            let fence = raw.create_fence(&vk::FenceCreateInfo::default(), None);
            let fence = objects.own(fence, ash::Device::destroy_fence)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
            let commands = raw.allocate_command_buffers(&info.command_buffer_count(1))?;
            raw.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default())?;
            record(commands[0]);
            self.barrier(commands[0], &[]);
            raw.end_command_buffer(commands[0])?;

            let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
            ensure!(!self.is_hung(), "the device is still busy with work that timed out");
            let start = Instant::now();
            raw.queue_submit(
                *queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                fence,
            )?;
            let waited = raw.wait_for_fences(&[fence], true, TIMEOUT.as_nanos() as u64);
            self.hung.store(waited.is_err(), Ordering::Relaxed);
            waited.context("the work did not end")?;
            Ok(start.elapsed())
        }
    }

    /// Orders everything before against everything after, the host included.
    pub(super) fn barrier(
        &self,
        commands: vk::CommandBuffer,
        images: &[vk::ImageMemoryBarrier2<'_>],
    ) {
        let memory = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        let info = vk::DependencyInfo::default().memory_barriers(&memory);
        // SAFETY: callers pass a buffer that is recording, outside a render pass.
        unsafe { self.raw.cmd_pipeline_barrier2(commands, &info.image_memory_barriers(images)) }
    }
}

type Destructor<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);

/// Vulkan objects that are destroyed together, the last made first.
pub(super) struct Objects {
    pub device: &'static Device,
    destructors: Vec<Box<dyn FnOnce() + Send + Sync>>,
}

impl Objects {
    pub fn new(device: &'static Device) -> Self {
        Self { device, destructors: Vec::new() }
    }

    /// Takes over an object that was just made.
    pub fn own<H: Copy + Send + Sync + 'static>(
        &mut self,
        made: VkResult<H>,
        destroy: Destructor<H>,
    ) -> Result<H> {
        let (handle, raw) = (made?, &self.device.raw);
        // SAFETY: this runs once, and all work is waited for before its objects are dropped.
        self.destructors.push(Box::new(move || unsafe { destroy(raw, handle, None) }));
        Ok(handle)
    }

    /// Allocates memory of a type that has these properties.
    pub fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        properties: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let Device { driver, raw, features, .. } = self.device;
        // SAFETY: the handles are live.
        let memory =
            unsafe { driver.instance.get_physical_device_memory_properties(driver.physical) };
        let suits = |&index: &u32| {
            needs.memory_type_bits & (1 << index) != 0
                && memory.memory_types[index as usize].property_flags.contains(properties)
        };
        let index = (0..memory.memory_type_count).find(suits).context("no memory type suits")?;
        let mut flags = vk::MemoryAllocateFlagsInfo::default();
        if features.vulkan12.buffer_device_address == vk::TRUE {
            flags.flags = vk::MemoryAllocateFlags::DEVICE_ADDRESS;
        }
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        let info = info.memory_type_index(index).push_next(&mut flags);
        // SAFETY: the type is one of this device's.
        self.own(unsafe { raw.allocate_memory(&info, None) }, ash::Device::free_memory)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        if !self.device.is_hung() {
            self.destructors.drain(..).rev().for_each(|destroy| destroy());
        }
    }
}
