//! Why text is not a module.

use crate::limits::{MAX_TEXT_BYTES, MAX_TEXT_TOKENS, MAX_TYPE_DEPTH};
use crate::{Location, Span, TypeError};

/// The first thing that is wrong with a text, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{}: {kind}", location.line, location.column)]
pub struct ParseError {
    /// What is wrong.
    pub kind: ParseErrorKind,
    /// The bytes at fault.
    pub span: Span,
    /// The line and column where they start.
    pub location: Location,
}

/// What is wrong with a text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseErrorKind {
    /// A token that the grammar has no place for.
    #[error("expected {expected}, but found {found}")]
    Unexpected {
        /// What could stand there.
        expected: String,
        /// What does.
        found: String,
    },
    /// A `"` with no partner on its line.
    #[error("this quote is not closed on its line")]
    UnclosedQuote,
    /// A backslash that begins none of Rust's escapes.
    #[error(r#"the escapes are \0, \t, \n, \r, \\, \", \' and \u{{..}}"#)]
    BadEscape,
    /// A label that has no definition.
    #[error("`{0}` is not defined before this use")]
    Undefined(String),
    /// A label with two definitions.
    #[error("`{0}` is already defined; a suffix such as `.1` tells equal names apart")]
    Redefined(String),
    /// An attribute that does not exist, is repeated, or does not apply where it stands.
    #[error("`@{0}` is unknown, repeated or out of place")]
    BadAttribute(String),
    /// A number that its type cannot hold.
    #[error("`{number}` is not a value of type {ty}")]
    BadNumber {
        /// The number as written.
        number: String,
        /// The type that it should have.
        ty: crate::Scalar,
    },
    /// A constant whose parts do not make up its type.
    #[error("these are not the parts of a constant of type {0}")]
    BadConstant(String),
    /// An array or a struct that has no layout.
    #[error(transparent)]
    BadType(#[from] TypeError),
    /// A result with no type written, and operands that do not decide one.
    #[error("the operands do not decide the type of the result; mend them, or write the type")]
    UnknownResultType,
    /// A jump with nothing to jump to.
    #[error("`{0}` is not inside such an instruction")]
    NoTarget(String),
    /// A type or a constant that nests too deep.
    #[error("types and constants nest at most {MAX_TYPE_DEPTH} deep")]
    TooDeep,
    /// A text past a limit on its size.
    #[error("the text is longer than {MAX_TEXT_BYTES} bytes or {MAX_TEXT_TOKENS} tokens")]
    TooLong,
}
