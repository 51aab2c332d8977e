//! From text to a syntax tree whose names are bound and whose declarations are in order of use.

pub(crate) mod ast;
mod behavior;
mod chunk;
mod lexer;
mod number;
mod order;
mod parser;
mod symbols;
mod token;

pub(crate) use behavior::Behaviors;
pub(crate) use lexer::line_break_len;
pub(crate) use number::Number;
pub(crate) use order::sort_by_use;
pub(crate) use parser::parse;
pub(crate) use symbols::Symbol;
