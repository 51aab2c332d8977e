//! A structured SSA intermediate representation for shaders.
//!
//! A [`Module`] holds types, constants, variables and functions. Build one with a [`Builder`], or
//! read one from [`text`]:
//!
//! ```
//! use sinopia_ir_core::{Access, Builtin, BuiltinValue, Expression, Length, Module, Type};
//!
//! let mut module = Module::new();
//! let floats = module.types.array(Type::F32, Length::Runtime)?;
//! let x = module.storage("x", (0, 0), floats, Access::Read);
//! let y = module.storage("y", (0, 1), floats, Access::ReadWrite);
//! module.compute("saxpy", [64, 1, 1], |b| {
//!     let i = b.builtin_input(BuiltinValue::GlobalInvocationId).field("x");
//!     b.if_(i.less(Builtin::ArrayLength.of((y,))), |b| {
//!         b.assign(y.at(i), 2.0 * x.at(i) + y.at(i));
//!     });
//! });
//! assert!(module.to_string().contains("= mul 2.0f, %"));
//! # Ok::<(), sinopia_ir_core::TypeError>(())
//! ```
//!
//! Nothing here refuses an ill-formed module: `sinopia-ir-validate` says what is wrong with it.

#![forbid(unsafe_code)]

mod body;
mod builder;
pub mod builtin;
mod call_graph;
mod constant;
pub mod eval;
mod global_uses;
mod id;
mod io;
mod keyword;
pub mod limits;
mod literal;
mod module;
mod op;
mod op_set;
mod reach;
mod source;
pub mod text;
mod types;
pub mod typing;
mod value;

pub use sinopia_layout as layout;

pub use self::body::*;
pub use self::builder::{Argument, Arguments, Builder, Expr, Expression, Operand, Operands};
pub use self::builtin::Builtin;
pub use self::call_graph::CallGraph;
pub use self::constant::*;
pub use self::global_uses::{Clash, EntryGlobals, GlobalUses};
pub use self::id::{Id, Table};
pub use self::io::*;
pub use self::literal::Literal;
pub use self::module::*;
pub use self::op::*;
pub use self::op_set::{OpKind, OpSet};
pub use self::reach::Reach;
pub use self::source::*;
pub use self::types::*;
pub use self::value::*;

/// The name of a declaration. Short ones need no allocation, and all are cheap to clone.
pub type Name = smol_str::SmolStr;
