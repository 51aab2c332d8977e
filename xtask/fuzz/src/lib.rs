//! What must hold on any input. `cargo xtask fuzz` runs each [`Target`] under libFuzzer, and the
//! tests here run it on seeded changes to its samples.

mod ir_edits;
mod mutate;
mod options;
mod properties;
mod samples;

/// A property of all byte strings, with good places to start looking for one that breaks it.
pub struct Target {
    /// The name of its binary.
    pub name: &'static str,
    /// Panics if the property does not hold.
    pub check: fn(&[u8]),
    /// An input that gets far, if one can be made from this.
    pub sample: fn(&Origin) -> Option<Vec<u8>>,
    /// Makes a small change that respects the input's structure.
    pub mutate: fn(&[u8], &mut fastrand::Rng) -> Vec<u8>,
}

/// WGSL never causes a panic, and what is accepted is valid IR and compiles to valid SPIR-V.
pub const WGSL: Target =
    Target { name: "wgsl", check: properties::wgsl, sample: samples::wgsl, mutate: mutate::tokens };

/// Under any options, a module that the IR validator and `can_generate` accept compiles to valid
/// SPIR-V. An input is a seed for the options, one for edits that text cannot express, and IR text.
pub const IR_MODULE: Target = Target {
    name: "ir_module",
    check: properties::ir_module,
    sample: samples::ir_module,
    mutate: mutate::seeds_or_tokens,
};

/// The IR parser never panics, and a valid module reads back from its printed text.
pub const IR_TEXT: Target = Target {
    name: "ir_text",
    check: properties::ir_text,
    sample: samples::ir_text,
    mutate: mutate::tokens,
};

/// The assembler never panics, nor does anything that reads its output.
pub const SPIRV_ASSEMBLY: Target = Target {
    name: "spirv_assembly",
    check: properties::spirv_assembly,
    sample: samples::spirv_assembly,
    mutate: mutate::tokens,
};

/// The validator and the disassembler never panic, and the text of a valid module assembles.
pub const SPIRV_WORDS: Target = Target {
    name: "spirv_words",
    check: properties::spirv_words,
    sample: samples::spirv_words,
    mutate: mutate::words,
};

/// Every target.
pub const TARGETS: [Target; 5] = [WGSL, IR_MODULE, IR_TEXT, SPIRV_ASSEMBLY, SPIRV_WORDS];

pub use fastrand::Rng;

pub use self::options::validator_flags;
pub use self::samples::Origin;

/// Defines libFuzzer's entry points for a target. One change in four is libFuzzer's own.
#[macro_export]
macro_rules! libfuzzer_target {
    ($target:ident) => {
        libfuzzer_sys::fuzz_target!(|input: &[u8]| ($crate::$target.check)(input));

        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            if seed % 4 == 0 {
                return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
            }
            let mut random = $crate::Rng::with_seed(seed.into());
            let changed = ($crate::$target.mutate)(&data[..size], &mut random);
            let size = changed.len().min(max_size);
            data[..size].copy_from_slice(&changed[..size]);
            size
        });
    };
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, prop};
    use proptest::test_runner::{Config, RngSeed, TestRunner};

    use super::*;

    fn holds_on_changed_samples(target: &Target) {
        let shaders = sinopia_harness::kernels::all_sources().into_iter().map(Origin::Wgsl);
        let samples: Vec<_> = shaders.map(|origin| (target.sample)(&origin).unwrap()).collect();
        let config =
            Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let inputs = (0..samples.len(), prop::collection::vec(any::<u64>(), 1..4));
        let outcome = TestRunner::new(config).run(&inputs, |(sample, seeds)| {
            let change = |input: Vec<u8>, seed| (target.mutate)(&input, &mut Rng::with_seed(seed));
            (target.check)(&seeds.into_iter().fold(samples[sample].clone(), change));
            Ok(())
        });
        outcome.unwrap();
    }

    #[test]
    fn wgsl() {
        holds_on_changed_samples(&WGSL);
    }

    #[test]
    fn ir_module() {
        holds_on_changed_samples(&IR_MODULE);
    }

    #[test]
    fn ir_text() {
        holds_on_changed_samples(&IR_TEXT);
    }

    #[test]
    fn spirv_assembly() {
        holds_on_changed_samples(&SPIRV_ASSEMBLY);
    }

    #[test]
    fn spirv_words() {
        holds_on_changed_samples(&SPIRV_WORDS);
    }
}
