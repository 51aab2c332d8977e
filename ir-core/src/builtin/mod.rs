//! Built-in functions, and the one table of their overloads and those of the operators.

mod function;

pub use function::{Builtin, BuiltinExtension, BuiltinFlags, Stages, Uniformity};
