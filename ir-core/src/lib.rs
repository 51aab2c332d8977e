//! A structured SSA intermediate representation for shaders.

#![forbid(unsafe_code)]

mod body;
mod builder;
pub mod builtin;
mod call_graph;
mod constant;
pub mod eval;
mod id;
mod io;
mod keyword;
pub mod limits;
mod literal;
mod module;
mod op;
mod op_set;
mod source;
pub mod text;
mod types;
pub mod typing;
mod value;

pub use sinopia_layout as layout;

pub use self::body::*;
pub use self::builder::{Builder, Operand, Operands};
pub use self::builtin::Builtin;
pub use self::call_graph::CallGraph;
pub use self::constant::*;
pub use self::id::{Id, Table};
pub use self::io::*;
pub use self::literal::Literal;
pub use self::module::*;
pub use self::op::*;
pub use self::op_set::{OpKind, OpSet};
pub use self::source::*;
pub use self::types::*;
pub use self::value::*;

/// The name of a declaration. Short ones need no allocation, and all are cheap to clone.
pub type Name = smol_str::SmolStr;
