//! The largest inputs that the front end takes. Past any of these it reports an error.
//!
//! Chains are not nesting: a run of operators, of `else if` clauses, of calls from one function to
//! the next, or of declarations that use each other is limited only by [`MAX_TOKENS`].

/// The size of a module's text.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// The words, numbers and marks in a module. It is this that bounds time and memory.
pub const MAX_TOKENS: usize = 1 << 21;

/// The distinct values that a module's literals and const-expressions have, their parts included.
pub const MAX_CONSTANTS: usize = sinopia_ir_core::limits::MAX_CONSTANTS;

/// The size of the uniformity analysis's graphs for a module. It is about the number of
/// assignments times the depth of their nesting, plus the pairs of pointers that calls connect.
pub const MAX_UNIFORMITY_NODES: usize = 8_000_000;

/// How deeply parentheses, indices, call arguments and template lists may nest.
pub const MAX_EXPRESSION_DEPTH: u16 = 256;

/// How deeply braces may nest in a function, counting those of its body. WGSL asks for 127.
pub const MAX_STATEMENT_DEPTH: u16 = 128;

/// How deeply arrays and structures may nest. WGSL asks for 15.
pub const MAX_TYPE_DEPTH: u16 = sinopia_ir_core::limits::MAX_TYPE_DEPTH;

/// The members of one structure. WGSL asks for 1,023; this is SPIR-V's limit.
pub const MAX_STRUCT_MEMBERS: usize = 16_383;

/// The parameters of one function. This is both WGSL's minimum and SPIR-V's limit.
pub const MAX_PARAMETERS: usize = 255;

/// The inputs of one entry point, and likewise its outputs. Devices allow a few dozen.
pub const MAX_STAGE_VALUES: usize = 1_023;

/// The inputs and outputs of all entry points together.
pub const MAX_MODULE_STAGE_VALUES: usize = sinopia_ir_core::limits::MAX_MODULE_STAGE_VALUES;

/// The case selectors of one `switch`. WGSL asks for 1,023; this is SPIR-V's limit.
pub const MAX_CASE_SELECTORS: usize = 16_383;

/// The elements of an array value made by a constructor. WGSL asks for 2,047.
pub const MAX_CONSTRUCTOR_ELEMENTS: usize = 32_767;

/// The elements of an array that is a value or lies outside a buffer.
pub const MAX_ARRAY_VALUE_ELEMENTS: u32 = 65_535;

/// The errors reported for one module, and likewise the warnings. Later ones are dropped.
pub const MAX_DIAGNOSTICS: usize = 50;

/// The length of a message, a label or a note. A longer one, which takes a very long name, loses
/// its middle.
pub const MAX_MESSAGE_BYTES: usize = 2_000;
