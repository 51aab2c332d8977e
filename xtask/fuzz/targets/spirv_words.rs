//! The `spirv_words` fuzz target.
#![no_main]

sinopia_fuzz::libfuzzer_target!(SPIRV_WORDS);
