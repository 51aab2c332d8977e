//! Buffers that the host can read, each between guard bytes.

use std::slice;

use anyhow::{Result, bail};
use ash::vk;
use bytemuck::Pod;

use super::device::Objects;
use super::{Device, Resource};

/// The guard on each side. It is a multiple of every offset alignment that Vulkan allows.
pub(super) const GUARD: u64 = 1024;
const GUARD_BYTE: u8 = 0xA5;

/// Bytes on the device.
pub struct Buffer {
    objects: Objects,
    pub(super) raw: vk::Buffer,
    pub(super) len: u64,
    /// The start of the first guard.
    mapped: *mut u8,
}

// SAFETY: the mapping belongs to the buffer, and not to a thread.
unsafe impl Send for Buffer {}

impl Device {
    /// A buffer that holds these values, for any use.
    ///
    /// # Panics
    ///
    /// If the device is out of memory.
    pub fn buffer<T: Pod>(&'static self, contents: &[T]) -> Buffer {
        Buffer::new(self, bytemuck::cast_slice(contents)).expect("the device has memory to spare")
    }
}

impl Buffer {
    fn new(device: &'static Device, contents: &[u8]) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let mut usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        if device.features.vulkan12.buffer_device_address == vk::TRUE {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
        }
        let len = contents.len() as u64;
        let info = vk::BufferCreateInfo::default().size(len + 2 * GUARD).usage(usage);
        let visible =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let mut objects = Objects::new(device);
        // SAFETY: the memory is fresh, and at least as large as the contents with their guards.
        unsafe {
            let raw =
                objects.own(device.raw.create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let memory =
                objects.allocate(device.raw.get_buffer_memory_requirements(raw), visible)?;
            device.raw.bind_buffer_memory(raw, memory, 0)?;
            let mapped: *mut u8 =
                device.raw.map_memory(memory, 0, info.size, Default::default())?.cast();
            mapped.write_bytes(GUARD_BYTE, info.size as usize);
            let buffer = Self { objects, raw, len, mapped };
            buffer.write(contents);
            Ok(buffer)
        }
    }

    /// Binds it as a storage buffer.
    pub fn storage(&self) -> Resource<'_> {
        Resource::Storage(self)
    }

    /// Binds it as a uniform buffer.
    pub fn uniform(&self) -> Resource<'_> {
        Resource::Uniform(self)
    }

    /// Its device address. A run checks the guards only of buffers that are bound to it, so call
    /// [`check_guards`](Self::check_guards) after using this.
    pub fn address(&self) -> u64 {
        let device = self.objects.device;
        assert_eq!(device.features.vulkan12.buffer_device_address, vk::TRUE);
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.raw);
        // SAFETY: with that feature, the buffer and its memory were made to have an address.
        GUARD + unsafe { device.raw.get_buffer_device_address(&info) }
    }

    /// Its contents, as values of `T`.
    pub fn read<T: Pod>(&self) -> Vec<T> {
        let bytes = &self.with_guards()[GUARD as usize..][..self.len as usize];
        bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }

    /// Overwrites its start with these values.
    pub fn write<T: Pod>(&self, values: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        assert!(bytes.len() as u64 <= self.len, "the values do not fit in the buffer");
        // SAFETY: the range is mapped, no borrow of it outlives a method, and `Self` is not `Sync`.
        unsafe { self.mapped.add(GUARD as usize).copy_from(bytes.as_ptr(), bytes.len()) }
    }

    /// Fails if anything was written just before or after it.
    pub fn check_guards(&self) -> Result<()> {
        let (before, rest) = self.with_guards().split_at(GUARD as usize);
        let after = &rest[self.len as usize..];
        let untouched = [GUARD_BYTE; GUARD as usize];
        for (side, guard) in [("before", before), ("after", after)] {
            if guard != untouched {
                bail!("the guard {side} a buffer of {} bytes was overwritten", self.len);
            }
        }
        Ok(())
    }

    fn with_guards(&self) -> &[u8] {
        // SAFETY: the range is mapped and initialised, and all work on it has been waited for.
        unsafe { slice::from_raw_parts(self.mapped, (self.len + 2 * GUARD) as usize) }
    }
}
