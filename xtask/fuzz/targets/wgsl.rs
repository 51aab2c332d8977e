//! The `wgsl` fuzz target.
#![no_main]

sinopia_fuzz::libfuzzer_target!(WGSL);
