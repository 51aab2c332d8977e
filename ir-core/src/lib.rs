//! A structured SSA intermediate representation for shaders.

#![forbid(unsafe_code)]

pub mod builtin;
