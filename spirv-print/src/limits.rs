//! SPIR-V's universal limits, as far as a valid IR module can pass them.

/// The most that SPIR-V allows of something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// What is counted.
    pub what: &'static str,
    /// The highest count allowed.
    pub most: usize,
}

/// The words of one instruction, which bound the elements of an array that is written out.
pub const INSTRUCTION_WORDS: Limit = Limit { what: "words in an instruction", most: 65_535 };
/// The id bound.
pub const IDS: Limit = Limit { what: "ids", most: 4_194_303 };
/// The nesting of `if`, `loop` and `switch`.
pub const NESTING: Limit = Limit { what: "levels of nested control flow", most: 1023 };
/// The variables outside functions.
pub const GLOBALS: Limit = Limit { what: "global variables", most: 65_535 };
/// The variables of all functions.
pub const LOCALS: Limit = Limit { what: "function variables", most: 524_287 };
/// The indices of one access.
pub const INDICES: Limit = Limit { what: "indices in an access", most: 255 };
/// The parameters of one function.
pub const PARAMETERS: Limit = Limit { what: "parameters of a function", most: 255 };
/// The selectors of one `switch`.
pub const SELECTORS: Limit = Limit { what: "selectors in a switch", most: 16_383 };
/// The members of one struct.
pub const MEMBERS: Limit = Limit { what: "members in a struct", most: 16_383 };

/// The longest debug name that is printed. A longer one is cut, as no limit should hang on names.
pub const MAX_NAME_BYTES: usize = 4096;
