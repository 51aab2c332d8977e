//! The `ir_module` fuzz target.
#![no_main]

sinopia_fuzz::libfuzzer_target!(IR_MODULE);
