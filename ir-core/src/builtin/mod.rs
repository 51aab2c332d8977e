//! Built-in functions, and the one table of their overloads and those of the operators.
//!
//! A front end calls [`resolve`], a validator calls [`check`], and a pass that wants to know which
//! argument is which calls [`signature`]. When nothing matches, [`candidates`] says what would.
//!
//! ```
//! use sinopia_ir_core::{Builtin, Op, Scalar, Type, Types, builtin};
//!
//! let vec3f = Type::vector(Scalar::F32, 3);
//! let arguments = [vec3f, vec3f, Type::ABSTRACT_FLOAT];
//! let op = Op::Builtin(Builtin::Mix);
//! let mix = builtin::resolve(&mut Types::default(), op, None, &arguments, false);
//! assert_eq!(mix.unwrap().params(), [vec3f, vec3f, Type::F32]);
//! ```

mod explain;
mod function;
mod matcher;
mod pattern;
mod result_struct;
mod signature;
mod table;
#[cfg(test)]
mod tests;

pub use self::explain::candidates;
pub use self::function::{Builtin, BuiltinExtension, BuiltinFlags, Stages, Uniformity};
pub use self::matcher::{bitcast_operand, check, resolve, signature};
pub use self::pattern::Role;
pub use self::result_struct::ResultStruct;
pub use self::signature::{MAX_ARGUMENTS, Signature};
