//! The limits of this crate.

/// The most words that an instruction can have: its word count is a 16-bit field.
pub const MAX_INSTRUCTION_WORDS: usize = 0xFFFF;

/// Friendly names are cut to this many bytes. Types are named after their parts, so a small module
/// could otherwise ask for names of exponential length.
pub const MAX_NAME_BYTES: usize = 256;

/// Nested blocks are indented by at most this many columns, or the text would grow quadratically.
pub const MAX_INDENT: usize = 256;
