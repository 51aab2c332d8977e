//! What an expression stands for.

use sinopia_ir_core::{
    Access, AddressSpace, Builtin, Const, FunctionId, Pointer, Swizzle, Type, Value,
};

use super::predeclared::{Enumerant, Generator};
use crate::Span;

/// The result of an expression, or the meaning of a name.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub meaning: Meaning,
    /// The type of a value, the stored type of a reference, a type itself, or the template argument
    /// of a built-in function. Otherwise [`Type::VOID`].
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Value(Value, Phase),
    Reference(Reference),
    /// The result of calling a function that returns nothing.
    Void,
    Type,
    Generator(Generator),
    Enumerant(Enumerant),
    Function {
        id: FunctionId,
        must_use: bool,
    },
    /// A built-in function, and whether its template list asks for column-major order.
    Builtin(Builtin, Option<bool>),
    Bitcast,
    /// A word that has not been looked up yet.
    Unresolved,
    /// A name whose declaration has an error.
    Invalid,
    /// A local that a `continuing` block must not use, because the `continue` here skips it.
    Skipped(Span),
}

/// When the value of an expression is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    /// Now: it is a const-expression.
    #[default]
    Const,
    /// At pipeline creation: it is a deferred constant.
    Override,
    /// At run time. The IR value can still be a constant, as after `let x = 1;`.
    Runtime,
}

/// A place in memory. Its indices wait on a stack, so that `a.b[i].c` becomes one instruction.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub root: Value,
    /// How many of the waiting indices, counted from the top, lead from `root` to the place.
    pub path_len: u16,
    pub space: AddressSpace,
    pub access: Access,
    pub part: Part,
}

/// How a reference relates to a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    /// It is not part of one.
    Whole,
    /// It is one component, which has no address in WGSL.
    Component,
    /// It is some components of the vector, of this width, that the path leads to.
    Swizzle(Swizzle, u8),
}

/// An operand that is known to be a value.
#[derive(Clone, Copy)]
pub(super) struct Typed {
    pub value: Value,
    pub phase: Phase,
    pub ty: Type,
    pub span: Span,
}

impl Operand {
    pub const fn of(meaning: Meaning) -> Self {
        Self { meaning, ty: Type::VOID, span: Span::NONE }
    }

    pub const fn of_type(ty: Type) -> Self {
        Self { meaning: Meaning::Type, ty, span: Span::NONE }
    }

    /// The reference to all that `pointer`, of type `ty`, points at.
    pub fn pointee(pointer: Value, ty: Pointer) -> Self {
        let Pointer { space, pointee, access } = ty;
        let reference = Reference { root: pointer, path_len: 0, space, access, part: Part::Whole };
        Self { meaning: Meaning::Reference(reference), ty: pointee, span: Span::NONE }
    }

    pub const fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }
}

impl Typed {
    pub fn constant(constant: Const, ty: Type, span: Span) -> Self {
        Self { value: constant.into(), phase: Phase::Const, ty, span }
    }

    pub fn runtime(value: Value, ty: Type, span: Span) -> Self {
        Self { value, phase: Phase::Runtime, ty, span }
    }

    /// The value of a const-expression.
    pub fn as_const(self) -> Option<Const> {
        self.value.as_const().filter(|_| self.phase == Phase::Const)
    }

    /// The value of a const-expression, or the deferred constant of an override-expression.
    pub fn as_early(self) -> Option<Const> {
        self.value.as_const().filter(|_| self.phase != Phase::Runtime)
    }
}

impl From<Typed> for Operand {
    fn from(Typed { value, phase, ty, span }: Typed) -> Self {
        Self { meaning: Meaning::Value(value, phase), ty, span }
    }
}
