//! The environments that a module can be validated for.

use std::fmt;
use std::str::FromStr;

use sinopia_spirv_grammar::Version;

/// The client API of an [`Environment`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Api {
    /// None: only the rules of the SPIR-V specification apply.
    Universal,
    /// Vulkan.
    Vulkan,
    /// OpenGL with `GL_ARB_gl_spirv`.
    OpenGl,
    /// OpenCL, in its full or embedded profile.
    OpenCl,
}

macro_rules! environments {
    ($($variant:ident $name:literal $api:ident $release:literal $version:ident,)*) => {
        /// What will consume a module. It sets the newest SPIR-V version and the client API's
        /// rules.
        ///
        /// It parses from, and prints as, the names that `--target-env` takes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Environment {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Environment {
            /// Every environment.
            pub const ALL: &[Environment] = &[$(Self::$variant),*];
        }

        const ROWS: &[(&str, Api, u8, Version)] = &[$(($name, Api::$api, $release, Version::$version)),*];
    };
}

environments! {
    Spirv1_0 "spv1.0" Universal 10 V1_0,
    Spirv1_1 "spv1.1" Universal 11 V1_1,
    Spirv1_2 "spv1.2" Universal 12 V1_2,
    Spirv1_3 "spv1.3" Universal 13 V1_3,
    Spirv1_4 "spv1.4" Universal 14 V1_4,
    Spirv1_5 "spv1.5" Universal 15 V1_5,
    Spirv1_6 "spv1.6" Universal 16 V1_6,
    Vulkan1_0 "vulkan1.0" Vulkan 10 V1_0,
    Vulkan1_1 "vulkan1.1" Vulkan 11 V1_3,
    Vulkan1_1Spirv1_4 "vulkan1.1spv1.4" Vulkan 11 V1_4,
    Vulkan1_2 "vulkan1.2" Vulkan 12 V1_5,
    Vulkan1_3 "vulkan1.3" Vulkan 13 V1_6,
    Vulkan1_4 "vulkan1.4" Vulkan 14 V1_6,
    OpenGl4_0 "opengl4.0" OpenGl 40 V1_0,
    OpenGl4_1 "opengl4.1" OpenGl 41 V1_0,
    OpenGl4_2 "opengl4.2" OpenGl 42 V1_0,
    OpenGl4_3 "opengl4.3" OpenGl 43 V1_0,
    OpenGl4_5 "opengl4.5" OpenGl 45 V1_0,
    OpenCl1_2 "opencl1.2" OpenCl 12 V1_0,
    OpenCl2_0 "opencl2.0" OpenCl 20 V1_0,
    OpenCl2_1 "opencl2.1" OpenCl 21 V1_0,
    OpenCl2_2 "opencl2.2" OpenCl 22 V1_2,
    OpenCl1_2Embedded "opencl1.2embedded" OpenCl 12 V1_0,
    OpenCl2_0Embedded "opencl2.0embedded" OpenCl 20 V1_0,
    OpenCl2_1Embedded "opencl2.1embedded" OpenCl 21 V1_0,
    OpenCl2_2Embedded "opencl2.2embedded" OpenCl 22 V1_2,
}

impl Environment {
    /// The name that `--target-env` takes, such as `vulkan1.2`.
    pub const fn name(self) -> &'static str {
        ROWS[self as usize].0
    }

    /// The client API.
    pub const fn api(self) -> Api {
        ROWS[self as usize].1
    }

    /// The newest version of SPIR-V that the environment takes.
    pub const fn version(self) -> Version {
        ROWS[self as usize].3
    }

    /// The API's release in tenths: 12 for Vulkan 1.2.
    pub(crate) const fn release(self) -> u8 {
        ROWS[self as usize].2
    }

    pub(crate) fn is_embedded(self) -> bool {
        self.name().ends_with("embedded")
    }
}

impl fmt::Display for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is no [`Environment`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown environment {0:?}; expected one of {names}", names = ROWS.iter().map(|row| row.0).collect::<Vec<_>>().join(", "))]
pub struct UnknownEnvironment(pub String);

impl FromStr for Environment {
    type Err = UnknownEnvironment;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL
            .iter()
            .copied()
            .find(|known| known.name() == name)
            .ok_or_else(|| UnknownEnvironment(name.to_owned()))
    }
}
