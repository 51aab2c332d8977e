//! What a pipeline needs to know about a compiled module.
//!
//! ```
//! use sinopia::{Shader, reflect::Resource};
//!
//! let module = "
//!     @group(0) @binding(1) var<storage, read_write> $counts: array<u32, 16>
//!     @compute @workgroup_size(8, 8) fn main() { mention $counts; return }"
//!     .parse()?;
//! let (words, reflection) = Shader::new(module)?.reflect(&Default::default())?;
//! let binding = &reflection.entry_points[0].bindings[0];
//! assert!(matches!(binding.resource, Resource::StorageBuffer { min_size: 64, .. }));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With the feature `serde`, a [`Reflection`] serializes to what `--emit reflection` prints.

mod collect;
mod data;
#[cfg(feature = "serde")]
mod json;
mod layouts;
mod views;
mod vulkan;

use sinopia_spirv_raise::{PIPELINE, passes, run_passes};

pub use self::data::*;
pub use self::layouts::layouts;
use crate::{Error, Options, Raised, Shader, can_generate};

impl Shader {
    /// Gives the SPIR-V that [`Self::generate`] does, and describes it.
    ///
    /// An entry point is said to use all that it names, as in WebGPU, even where optimisation
    /// removes the use. So a pipeline layout does not depend on how well a shader is optimised.
    pub fn reflect(self, options: &Options) -> Result<(Vec<u32>, Reflection), Error> {
        let mut module = self.module;
        can_generate(&module, options)?;
        let source = collect::Source::new(&module);

        // After this pass the interface is settled, and still has the types of the source.
        let last = PIPELINE.iter().position(|pass| pass.name == passes::depth_clamping::PASS.name);
        let (settling, rest) = PIPELINE.split_at(last.map_or(0, |last| last + 1));
        run_passes(&mut module, options, settling)?;
        let mut reflection = collect::reflection(&module, source, &views::sizes(&module, options)?);
        let mut needs = vulkan::Needs::of_core(&module, options, &reflection.entry_points);

        let known_globals = module.globals.bound();
        run_passes(&mut module, options, rest)?;
        collect::add_color_attachments(&module, known_globals, &mut reflection);
        let binary = Raised { module, options }.print()?;
        needs.add_printed(&binary.requirements);
        reflection.vulkan = needs.finish();
        Ok((binary.words, reflection))
    }
}
