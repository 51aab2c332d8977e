//! The `spirv_assembly` fuzz target.
#![no_main]

sinopia_fuzz::libfuzzer_target!(SPIRV_ASSEMBLY);
