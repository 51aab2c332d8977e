//! Finding a Vulkan driver: the machine's, or else the cached lavapipe.

use std::ffi::CStr;

use anyhow::{Context, Result};
use ash::{Entry, Instance, vk};

use crate::tools;

const VULKAN_1_4: u32 = vk::make_api_version(0, 1, 4, 0);

/// An instance with the physical device chosen from it. Neither is ever destroyed.
pub(super) struct Driver {
    pub entry: Entry,
    pub instance: Instance,
    pub physical: vk::PhysicalDevice,
}

/// Checks that there is a driver, without remembering the answer.
pub(crate) fn probe() -> Result<()> {
    Driver::find().map(std::mem::forget)
}

/// The code that lavapipe generates for some `f16` functions calls C's, which it looks for among
/// the process's global symbols. A Rust program need not link them, and the call then crashes.
#[cfg(target_os = "linux")]
fn share_math_library() {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
    // SAFETY: this is the C math library, which stays loaded.
    std::mem::forget(unsafe { Library::open(Some("libm.so.6"), RTLD_LAZY | RTLD_GLOBAL) });
}

impl Driver {
    pub fn find() -> Result<Self> {
        #[cfg(target_os = "linux")]
        share_math_library();
        let libraries = tools::cache_prefix().join("lib");
        // SAFETY: these are Vulkan loaders.
        let (system, cached) = unsafe {
            (Entry::load().ok(), Entry::load_from(libraries.join("libvulkan.so.1")).ok())
        };
        let installed = [system, cached.clone()].into_iter().flatten();
        let mut found = installed.filter_map(|entry| Self::open(entry, None));
        let lavapipe = || {
            // SAFETY: this is a Vulkan driver, which stays loaded and exports this function.
            let get_address = unsafe {
                let library = libloading::Library::new(libraries.join("libvulkan_lvp.so")).ok()?;
                *Box::leak(Box::new(library)).get(b"vk_icdGetInstanceProcAddr").ok()?
            };
            Self::open(cached?, get_address)
        };
        found.next().or_else(lavapipe).context("no recent Vulkan driver is installed")
    }

    /// Opens the drivers that the loader knows of, or only the one with this entry point.
    fn open(entry: Entry, direct: vk::PFN_vkGetInstanceProcAddrLUNARG) -> Option<Self> {
        const DIRECT_LOADING: &CStr = ash::lunarg::direct_driver_loading::NAME;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let drivers =
            [vk::DirectDriverLoadingInfoLUNARG::default().pfn_get_instance_proc_addr(direct)];
        let mut list = vk::DirectDriverLoadingListLUNARG::default()
            .mode(vk::DirectDriverLoadingModeLUNARG::EXCLUSIVE)
            .drivers(&drivers);
        let extensions = [DIRECT_LOADING.as_ptr()];
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if direct.is_some() {
            info = info.enabled_extension_names(&extensions).push_next(&mut list);
        }
        // SAFETY: everything that `info` points at is alive, and handles come from this instance.
        unsafe {
            let instance = entry.create_instance(&info, None).ok()?;
            let devices = instance.enumerate_physical_devices().ok()?;
            let suits = |&device: &_| is_recent(&instance.get_physical_device_properties(device));
            let physical = devices.into_iter().find(suits)?;
            Some(Self { entry, instance, physical })
        }
    }
}

/// The runner needs Vulkan 1.3. A software driver from before 1.4 lacks many features that the
/// tests use, and a newer one is an installation away.
fn is_recent(device: &vk::PhysicalDeviceProperties) -> bool {
    let is_software = device.device_type == vk::PhysicalDeviceType::CPU;
    device.api_version >= if is_software { VULKAN_1_4 } else { vk::API_VERSION_1_3 }
}
