//! The `ir_text` fuzz target.
#![no_main]

sinopia_fuzz::libfuzzer_target!(IR_TEXT);
