//! The checks. Each also renders any error that it gets, since rendering must not panic either.

use std::hint::black_box;

use fastrand::Rng;
use sinopia::Options;
use sinopia::ir::{Module, text};
use sinopia::ir_validate::{self, Capabilities};
use sinopia::val::Environment;
use sinopia_harness::khronos;
use sinopia_spirv_grammar::{assemble, disassemble, disassemble_with};

use crate::{ir_edits, options};

/// The bytes before an `ir_module` input's text: four for the options, and four for the edits.
pub const SEED_BYTES: usize = 8;

pub fn wgsl(input: &[u8]) {
    let source = String::from_utf8_lossy(input);
    let module = match sinopia::wgsl::parse(&source, &Default::default()) {
        Ok(parsed) => parsed.module,
        Err(errors) => return drop(black_box(errors.render("input", &source))),
    };
    if let Err(errors) = ir_validate::validate(&module, Capabilities::ALLOW_OVERRIDES) {
        panic!("{source}\nthe front end made invalid IR:\n{errors}");
    }
    compiles_or_is_refused(module, Options::default());
}

pub fn ir_module(input: &[u8]) {
    let Some((seeds, source)) = input.split_first_chunk::<SEED_BYTES>() else { return };
    let Ok(mut module) = text::parse(&String::from_utf8_lossy(source)) else { return };
    let seeds = u64::from_le_bytes(*seeds);
    let (option_seed, edit_seed) = (seeds & 0xFFFF_FFFF, seeds >> 32);
    let mut random = Rng::with_seed(edit_seed);
    for _ in 0..edit_seed % 3 {
        ir_edits::edit(&mut module, &mut random);
    }
    let options = options::arbitrary(&module, &mut Rng::with_seed(option_seed));
    match ir_validate::validate(&module, Capabilities::ALLOW_OVERRIDES) {
        Ok(()) => compiles_or_is_refused(module, options),
        Err(errors) => drop(black_box(errors.to_string())),
    }
}

pub fn ir_text(input: &[u8]) {
    let module = match text::parse(&String::from_utf8_lossy(input)) {
        Ok(module) => module,
        Err(error) => return drop(black_box(error.to_string())),
    };
    let printed = module.to_string();
    if ir_validate::validate(&module, Capabilities::all()).is_ok() {
        let reread = text::parse(&printed).unwrap_or_else(|error| panic!("{printed}\n{error}"));
        assert_eq!(reread.to_string(), printed);
    }
}

pub fn spirv_assembly(input: &[u8]) {
    match assemble(&String::from_utf8_lossy(input)) {
        Ok(words) => read_words(&words),
        Err(error) => drop(black_box(error.to_string())),
    }
}

pub fn spirv_words(input: &[u8]) {
    read_words(&sinopia_harness::words_from_bytes(input));
}

fn read_words(words: &[u32]) {
    let text = disassemble(words).map_err(|error| error.to_string());
    drop(black_box(disassemble_with(words, options::disassembly(words))));
    for environment in [Environment::Spirv1_6, Environment::Vulkan1_4] {
        match sinopia::val::validate(words, &sinopia::val::Options::new(environment)) {
            Ok(()) => {
                let text = text.as_ref().expect("a valid module disassembles");
                assemble(text).unwrap_or_else(|error| panic!("{text}\n{error}"));
            }
            Err(errors) => drop(black_box(errors.to_string())),
        }
    }
}

fn compiles_or_is_refused(module: Module, options: Options) {
    let options = Options { validate: true, ..options };
    match sinopia::generate(module.clone(), &options) {
        Ok(words) => khronos::assert_valid(
            &words,
            options.target.name(),
            &options::validator_flags(&options),
        ),
        Err(error) if error.is_internal() => panic!("{module}\n{options:?}\n{error}"),
        Err(error) => drop(black_box(error.to_string())),
    }
}
