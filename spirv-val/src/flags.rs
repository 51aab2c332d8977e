//! The command-line spelling of the options, which is that of Khronos's `spirv-val`.

use crate::{DescriptorLayout, Options, UnknownEnvironment};

/// A command-line flag that sets one of the [`Options`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Flag {
    /// The name, without its two hyphens.
    pub name: &'static str,
    /// What it does, in one line.
    pub help: &'static str,
    target: Target,
}

#[derive(Clone, Copy, Debug)]
enum Target {
    Environment,
    Switch(fn(&mut Options) -> &mut bool),
    Number(fn(&mut Options) -> &mut u32),
    Descriptor(fn(&mut Options) -> &mut Option<DescriptorLayout>),
}

/// Why flags do not make [`Options`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FlagError {
    /// No flag has this name.
    #[error("unknown flag {0:?}")]
    Unknown(String),
    /// The value is missing or malformed.
    #[error("--{flag} takes {expected}, not {found:?}")]
    Value {
        /// The flag's name.
        flag: &'static str,
        /// What it takes.
        expected: &'static str,
        /// What it was given.
        found: String,
    },
    /// The value of `--target-env` is unknown.
    #[error(transparent)]
    Environment(#[from] UnknownEnvironment),
}

macro_rules! flags {
    ($($name:literal $target:ident $($field:ident).+, $help:literal;)*) => {
        &[
            Flag { name: "target-env", help: "The environment to validate for", target: Target::Environment },
            $(Flag { name: $name, help: $help, target: Target::$target(|options| &mut options.$($field).+) },)*
        ]
    };
}

impl Flag {
    /// Every flag.
    pub const ALL: &[Flag] = flags! {
        "max-struct-members" Number limits.struct_members, "The most members in a structure";
        "max-struct-depth" Number limits.struct_depth, "The deepest nesting of structures";
        "max-local-variables" Number limits.local_variables, "The most local variables";
        "max-global-variables" Number limits.global_variables, "The most global variables";
        "max-switch-branches" Number limits.switch_branches, "The most cases in a switch";
        "max-function-args" Number limits.function_args, "The most parameters of a function";
        "max-control-flow-nesting-depth" Number limits.control_flow_nesting_depth, "The deepest nesting of control flow";
        "max-access-chain-indexes" Number limits.access_chain_indexes, "The most indexes in an access chain";
        "max-id-bound" Number limits.id_bound, "The largest id bound";
        "relax-logical-pointer" Switch relax_logical_pointer, "Let variables and functions hold any logical pointer";
        "relax-struct-store" Switch relax_struct_store, "Allow stores between structures of the same layout";
        "relax-block-layout" Switch relax_block_layout, "Assume VK_KHR_relaxed_block_layout, as Vulkan 1.1 does";
        "uniform-buffer-standard-layout" Switch uniform_buffer_standard_layout, "Assume uniformBufferStandardLayout";
        "scalar-block-layout" Switch scalar_block_layout, "Assume scalarBlockLayout";
        "workgroup-scalar-block-layout" Switch workgroup_scalar_block_layout, "Assume scalar layout in workgroup blocks";
        "skip-block-layout" Switch skip_block_layout, "Leave offsets and strides unchecked";
        "allow-localsizeid" Switch allow_local_size_id, "Allow LocalSizeId, as maintenance4 does";
        "allow-offset-texture-operand" Switch allow_offset_texture_operand, "Allow the Offset image operand, as maintenance8 does";
        "allow-vulkan-32-bit-bitwise" Switch allow_vulkan_32_bit_bitwise, "Allow bit instructions at any width, as maintenance9 does";
        "before-hlsl-legalization" Switch before_hlsl_legalization, "Allow what HLSL compilers emit before legalising it";
        "strict-built-ins" Switch strict_built_ins, "Also check the vendors' built-ins that the Khronos validator skips";
        "buffer-descriptor-layout" Descriptor buffer_descriptor_layout, "How a descriptor heap holds buffers and acceleration structures";
        "image-descriptor-layout" Descriptor image_descriptor_layout, "How a descriptor heap holds images and sampled images";
        "sampler-descriptor-layout" Descriptor sampler_descriptor_layout, "How a descriptor heap holds samplers";
        "tensor-descriptor-layout" Descriptor tensor_descriptor_layout, "How a descriptor heap holds tensors";
    };

    /// A placeholder for the flag's value, if it takes one.
    pub fn value_name(&self) -> Option<&'static str> {
        match self.target {
            Target::Environment => Some("ENV"),
            Target::Switch(_) => None,
            Target::Number(_) => Some("N"),
            Target::Descriptor(_) => Some("SIZE:ALIGN"),
        }
    }

    /// Sets the flag's option. A flag that takes no value ignores `value`.
    pub fn apply(&self, options: &mut Options, value: &str) -> Result<(), FlagError> {
        let expected =
            |expected| FlagError::Value { flag: self.name, expected, found: value.to_owned() };
        match self.target {
            Target::Environment => options.environment = value.parse()?,
            Target::Switch(field) => *field(options) = true,
            Target::Number(field) => {
                *field(options) = value.parse().map_err(|_| expected("a 32-bit number"))?
            }
            Target::Descriptor(field) => {
                let layout = descriptor_layout(value)
                    .ok_or_else(|| expected("a size and an alignment, such as 32:16"))?;
                *field(options) = Some(layout);
            }
        }
        Ok(())
    }
}

fn descriptor_layout(text: &str) -> Option<DescriptorLayout> {
    let (size, alignment) = text.split_once(':')?;
    Some(DescriptorLayout { size: size.parse().ok()?, alignment: alignment.parse().ok()? })
}

impl Options {
    /// Options from the name of an environment and further [flags](Flag), one argument in each
    /// item.
    ///
    /// ```
    /// # use sinopia_spirv_val::Options;
    /// let options = Options::from_flags("vulkan1.2", ["--max-struct-depth", "8"])?;
    /// assert_eq!(options.limits.struct_depth, 8);
    /// # Ok::<(), sinopia_spirv_val::FlagError>(())
    /// ```
    pub fn from_flags(
        environment: &str,
        arguments: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Options, FlagError> {
        let mut options = Options::new(environment.parse()?);
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            let argument = argument.as_ref();
            let flag = Flag::ALL.iter().find(|flag| argument.strip_prefix("--") == Some(flag.name));
            let flag = flag.ok_or_else(|| FlagError::Unknown(argument.to_owned()))?;
            let value = flag.value_name().and_then(|_| arguments.next());
            flag.apply(&mut options, value.as_ref().map_or("", AsRef::as_ref))?;
        }
        Ok(options)
    }
}
