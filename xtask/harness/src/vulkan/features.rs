//! Creating a device with every feature that a shader could ask for.

use std::ffi::CStr;
use std::{mem, ptr};

use anyhow::Result;
use ash::{ext, khr, vk};

use super::driver::Driver;

/// Declares [`Features`] from the list of structures, each with the extension that brings it.
macro_rules! features {
    ($($field:ident: $structure:ident $(from $extension:path)?,)*) => {
        /// What a device has switched on. A field is zero where the device lacks its extension.
        #[derive(Clone, Debug, Default)]
        #[allow(missing_docs)]
        pub struct Features {
            pub core: vk::PhysicalDeviceFeatures,
            $(pub $field: vk::$structure<'static>,)*
        }

        const EXTENSIONS: &[&CStr] = &[$($($extension,)?)*];

        impl Features {
            /// Calls `action` with the structures that these extensions allow, chained.
            fn chained<T>(
                &mut self,
                extensions: &[&CStr],
                action: impl FnOnce(&mut vk::PhysicalDeviceFeatures2<'_>) -> T,
            ) -> T {
                let mut head = vk::PhysicalDeviceFeatures2::default().features(self.core);
                $(if true $(&& extensions.contains(&$extension))? {
                    head = head.push_next(&mut self.$field);
                })*
                let result = action(&mut head);
                self.core = head.features;
                $(self.$field.p_next = ptr::null_mut();)*
                result
            }
        }
    };
}

features! {
    vulkan11: PhysicalDeviceVulkan11Features,
    vulkan12: PhysicalDeviceVulkan12Features,
    vulkan13: PhysicalDeviceVulkan13Features,
    atomic_float: PhysicalDeviceShaderAtomicFloatFeaturesEXT from ext::shader_atomic_float::NAME,
    atomic_float2: PhysicalDeviceShaderAtomicFloat2FeaturesEXT from ext::shader_atomic_float2::NAME,
    barycentric: PhysicalDeviceFragmentShaderBarycentricFeaturesKHR
        from khr::fragment_shader_barycentric::NAME,
    cooperative_matrix: PhysicalDeviceCooperativeMatrixFeaturesKHR
        from khr::cooperative_matrix::NAME,
    image_atomic_int64: PhysicalDeviceShaderImageAtomicInt64FeaturesEXT
        from ext::shader_image_atomic_int64::NAME,
    interlock: PhysicalDeviceFragmentShaderInterlockFeaturesEXT
        from ext::fragment_shader_interlock::NAME,
    maximal_reconvergence: PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR
        from khr::shader_maximal_reconvergence::NAME,
    robustness2: PhysicalDeviceRobustness2FeaturesEXT from ext::robustness2::NAME,
    uniform_control_flow: PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR
        from khr::shader_subgroup_uniform_control_flow::NAME,
    workgroup_layout: PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR
        from khr::workgroup_memory_explicit_layout::NAME,
}

impl Features {
    fn switch_off_robustness(&mut self) {
        self.core.robust_buffer_access = vk::FALSE;
        self.vulkan13.robust_image_access = vk::FALSE;
        self.robustness2.robust_buffer_access2 = vk::FALSE;
        self.robustness2.robust_image_access2 = vk::FALSE;
        self.cooperative_matrix.cooperative_matrix_robust_buffer_access = vk::FALSE;
    }
}

impl Driver {
    /// Creates a device with one queue of this family.
    pub fn create_device(&self, family: u32, robust: bool) -> Result<(ash::Device, Features)> {
        let Self { instance, physical, .. } = self;
        // SAFETY: the handles are live.
        let offered = unsafe { instance.enumerate_device_extension_properties(*physical) }?;
        let offered = offered.iter().filter_map(|it| it.extension_name_as_c_str().ok());
        let extensions: Vec<&CStr> = offered.filter(|name| EXTENSIONS.contains(name)).collect();

        let mut features = Features::default();
        // SAFETY: the chain holds only structures that the device knows.
        features.chained(&extensions, |head| unsafe {
            instance.get_physical_device_features2(*physical, head);
        });
        if !robust {
            features.switch_off_robustness();
        }

        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(family);
        let queues = [queue.queue_priorities(&[1.0])];
        let device = features.chained(&extensions, |head| {
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
            let info = info.enabled_extension_names(&names).push_next(head);
            // SAFETY: the device reported each of these features and extensions.
            unsafe { instance.create_device(*physical, &info, None) }
        })?;
        Ok((device, features))
    }

    /// The shapes and types that the device multiplies. It has to have cooperative matrices.
    pub fn matrix_shapes(&self) -> Result<Vec<vk::CooperativeMatrixPropertiesKHR<'static>>> {
        let functions = khr::cooperative_matrix::Instance::new(&self.entry, &self.instance);
        // SAFETY: the handle is live. The structures point at nothing, so any lifetime suits them.
        unsafe {
            let shapes =
                functions.get_physical_device_cooperative_matrix_properties(self.physical)?;
            Ok(mem::transmute::<
                Vec<vk::CooperativeMatrixPropertiesKHR<'_>>,
                Vec<vk::CooperativeMatrixPropertiesKHR<'static>>,
            >(shapes))
        }
    }
}
