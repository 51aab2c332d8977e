//! Expressions: operands that are written with Rust's operators, and built where they are used.

use std::ops;

use smallvec::SmallVec;

use super::{Builder, Operand, Operands};
use crate::eval::Mode;
use crate::{
    AddressSpace, BinaryOp, Builtin, Const, FunctionId, GlobalId, Literal, Op, Scalar, Swizzle,
    Type, UnaryOp, Value, builtin,
};

/// An operation that has not been built yet, on the operands `A`.
///
/// It is built anew each time that it is used as an [`Operand`], and [`Builder::read`] is the
/// `let` that builds it once. It reads as WGSL does: a pointer that stands where a value is needed
/// is loaded, and a Rust `i32` or `f64` takes the type that the other operands ask for.
#[derive(Clone, Copy, Debug)]
#[must_use = "an expression does nothing until it is given to a builder"]
pub struct Expr<A> {
    action: Action,
    operands: A,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    /// An operator or a built-in function.
    Overloaded(Op),
    Call(FunctionId),
    Index,
    Field(&'static str),
    Load,
    Convert(Scalar),
    Bitcast(Type),
    Construct(Type),
}

/// An operand that has been built, or a number that waits for its type.
#[derive(Clone, Copy, Debug)]
pub enum Argument {
    /// It has a type.
    Value(Value),
    /// A Rust `i32` or `f64`.
    Number(Literal),
}

/// A tuple of up to seven [`Operand`]s.
pub trait Arguments: Copy {
    /// Builds the operands from left to right.
    fn build(self, builder: &mut Builder<'_>) -> SmallVec<[Argument; 4]>;
}

macro_rules! tuples {
    ($(($($name:ident),*))*) => {$(
        impl<$($name: Operand),*> Arguments for ($($name,)*) {
            #[allow(non_snake_case, unused_variables)]
            fn build(self, builder: &mut Builder<'_>) -> SmallVec<[Argument; 4]> {
                let ($($name,)*) = self;
                SmallVec::from_slice(&[$($name.into_argument(builder)),*])
            }
        }
    )*};
}

tuples! { () (A) (A, B) (A, B, C) (A, B, C, D) (A, B, C, D, E) (A, B, C, D, E, F) (A, B, C, D, E, F, G) }

impl Builtin {
    /// A call with a tuple of arguments: `Builtin::Max.of((x, 0.0))`, `Builtin::Sqrt.of((x,))`.
    pub fn of<A: Arguments>(self, arguments: A) -> Expr<A> {
        Expr { action: Action::Overloaded(Op::Builtin(self)), operands: arguments }
    }
}

impl FunctionId {
    /// A call with a tuple of arguments.
    pub fn of<A: Arguments>(self, arguments: A) -> Expr<A> {
        Expr { action: Action::Call(self), operands: arguments }
    }
}

impl Type {
    /// A composite of this type, from a tuple of parts.
    pub fn of<A: Arguments>(self, parts: A) -> Expr<A> {
        Expr { action: Action::Construct(self), operands: parts }
    }
}

fn binary<L, R>(op: BinaryOp, left: L, right: R) -> Expr<(L, R)> {
    Expr { action: Action::Overloaded(Op::Binary(op)), operands: (left, right) }
}

macro_rules! comparisons {
    ($($method:ident $op:ident $symbol:literal,)*) => {$(
        #[doc = concat!("`self ", $symbol, " other`")]
        fn $method<R: Operand>(self, other: R) -> Expr<(Self, R)> {
            binary(BinaryOp::$op, self, other)
        }
    )*};
}

/// The parts of an [`Expr`] that Rust has no operator for.
pub trait Expression: Operand {
    /// `self[index]`, of a value or through a pointer.
    fn at<I: Operand>(self, index: I) -> Expr<(Self, I)> {
        Expr { action: Action::Index, operands: (self, index) }
    }

    /// `self.name`: a member of a struct, or components of a vector such as `"xy"`.
    fn field(self, name: &'static str) -> Expr<(Self,)> {
        Expr { action: Action::Field(name), operands: (self,) }
    }

    /// What a pointer or a device address points at.
    fn load(self) -> Expr<(Self,)> {
        Expr { action: Action::Load, operands: (self,) }
    }

    /// The same numbers, made of `scalar`.
    fn to(self, scalar: Scalar) -> Expr<(Self,)> {
        Expr { action: Action::Convert(scalar), operands: (self,) }
    }

    /// The same bits, as a `ty`.
    fn bitcast(self, ty: Type) -> Expr<(Self,)> {
        Expr { action: Action::Bitcast(ty), operands: (self,) }
    }

    comparisons! {
        equal Equal "==",
        not_equal NotEqual "!=",
        less Less "<",
        less_equal LessEqual "<=",
        greater Greater ">",
        greater_equal GreaterEqual ">=",
    }
}

impl<T: Operand> Expression for T {}

macro_rules! binary_operators {
    ($($trait:ident $method:ident $op:ident,)*) => {$(
        binary_operators!(@one $trait $method $op, [R: Operand] Value, R);
        binary_operators!(@one $trait $method $op, [R: Operand] GlobalId, R);
        binary_operators!(@one $trait $method $op, [R: Operand] Const, R);
        binary_operators!(@one $trait $method $op, [A: Arguments, R: Operand] Expr<A>, R);
        binary_operators!(@one $trait $method $op, [] i32, Value);
        binary_operators!(@one $trait $method $op, [] f64, Value);
        binary_operators!(@one $trait $method $op, [A: Arguments] i32, Expr<A>);
        binary_operators!(@one $trait $method $op, [A: Arguments] f64, Expr<A>);
    )*};
    (@one $trait:ident $method:ident $op:ident, [$($generics:tt)*] $left:ty, $right:ty) => {
        impl<$($generics)*> ops::$trait<$right> for $left {
            type Output = Expr<($left, $right)>;

            fn $method(self, right: $right) -> Self::Output {
                binary(BinaryOp::$op, self, right)
            }
        }
    };
}

binary_operators! {
    Add add Add,
    Sub sub Subtract,
    Mul mul Multiply,
    Div div Divide,
    Rem rem Remainder,
    BitAnd bitand And,
    BitOr bitor Or,
    BitXor bitxor Xor,
    Shl shl ShiftLeft,
    Shr shr ShiftRight,
}

macro_rules! unary_operators {
    ($($trait:ident $method:ident $op:ident for [$($generics:tt)*] $operand:ty,)*) => {$(
        impl<$($generics)*> ops::$trait for $operand {
            type Output = Expr<($operand,)>;

            fn $method(self) -> Self::Output {
                Expr { action: Action::Overloaded(Op::Unary(UnaryOp::$op)), operands: (self,) }
            }
        }
    )*};
}

unary_operators! {
    Neg neg Negate for [] Value,
    Neg neg Negate for [A: Arguments] Expr<A>,
    Not not Not for [] Value,
    Not not Not for [A: Arguments] Expr<A>,
}

impl<A: Arguments> Operand for Expr<A> {
    fn into_value(self, builder: &mut Builder<'_>) -> Value {
        let arguments = self.operands.build(builder);
        builder.apply(self.action, &arguments)
    }
}

impl Builder<'_> {
    /// `place = value`, with the conveniences of an [`Expr`].
    pub fn assign(&mut self, place: impl Operand, value: impl Operand) {
        let (place, value) = (self.value(place), value.into_argument(self));
        let stored = self.pointee(place);
        let value = match value {
            Argument::Value(address)
                if self
                    .module
                    .types
                    .as_pointer(self.ty(address))
                    .is_some_and(|it| it.pointee == stored) =>
            {
                self.load(address)
            }
            _ => self.settle(value, stored.scalar()),
        };
        self.store(place, value);
    }

    /// WGSL's `let`: the value of an operand, or what it points at if it is a pointer and no device
    /// address. [`Self::value`] keeps the pointer.
    pub fn read(&mut self, operand: impl Operand) -> Value {
        let argument = operand.into_argument(self);
        self.settle(argument, None)
    }

    /// Builds an expression for its effect: a call, a barrier or an atomic operation.
    pub fn run<A: Arguments>(&mut self, expression: Expr<A>) {
        self.value(expression);
    }

    /// An argument as a value. A number is made of `wanted` if that can hold it, and is otherwise
    /// an `i32` or an `f32`.
    pub(super) fn settle(&mut self, argument: Argument, wanted: Option<Scalar>) -> Value {
        let number = match argument {
            Argument::Value(value) => {
                let pointer = self.module.types.as_pointer(self.ty(value));
                let is_place = pointer.is_some_and(|pointer| pointer.space != AddressSpace::Device);
                return if is_place { self.load(value) } else { value };
            }
            Argument::Number(number) => number,
        };
        let is_float = number.scalar().is_float();
        let wanted = wanted.filter(|wanted| wanted.is_float() || wanted.is_integer() && !is_float);
        let mut choices =
            wanted.into_iter().chain([if is_float { Scalar::F32 } else { Scalar::I32 }]);
        let fitting = choices.find_map(|scalar| Mode::Const.convert(number, scalar).ok());
        self.value(fitting.unwrap_or(number))
    }

    fn apply(&mut self, action: Action, arguments: &[Argument]) -> Value {
        let first = |this: &mut Self| match arguments[0] {
            Argument::Value(value) => value,
            number => this.settle(number, None),
        };
        match action {
            Action::Overloaded(op) => self.overloaded(op, arguments),
            Action::Construct(ty) => self.composite(ty, arguments),
            Action::Call(callee) => self.call_with(callee, arguments),
            Action::Index => {
                let (base, index) = (first(self), self.settle(arguments[1], Some(Scalar::U32)));
                self.index(base, index)
            }
            Action::Field(name) => {
                let base = first(self);
                self.field(base, name)
            }
            Action::Load => {
                let pointer = first(self);
                self.load(pointer)
            }
            Action::Convert(scalar) => {
                let value = self.settle(arguments[0], Some(scalar));
                self.convert(scalar, value)
            }
            Action::Bitcast(ty) => {
                let value = self.settle(arguments[0], None);
                self.bitcast(ty, value)
            }
        }
    }

    fn overloaded(&mut self, op: Op, arguments: &[Argument]) -> Value {
        let types = &self.module.types;
        let type_of = |argument: &Argument| match *argument {
            Argument::Value(value) => self.ty(value),
            Argument::Number(number) => number.scalar().ty(),
        };
        let mut given: SmallVec<[Type; 4]> = arguments.iter().map(type_of).collect();
        // A built-in function that takes a pointer takes it first.
        let pointer = given.first().copied();
        given.iter_mut().for_each(|ty| *ty = types.pointee(*ty));
        let mut signature = builtin::signature(types, op, &given);
        let takes_pointer = signature.is_none() && matches!(op, Op::Builtin(_));
        if let Some(pointer) = pointer.filter(|_| takes_pointer) {
            given[0] = pointer;
            signature = builtin::signature(types, op, &given);
        }
        let is_bits = given.first().and_then(|ty| ty.scalar()).is_some_and(Scalar::is_integer);
        let op = if op == Op::Unary(UnaryOp::Not) && is_bits {
            Op::Unary(UnaryOp::Complement)
        } else {
            op
        };

        let operands = arguments.iter().enumerate().map(|(index, &argument)| match argument {
            Argument::Value(value) if index == 0 && takes_pointer && signature.is_some() => value,
            Argument::Value(value) if self.module.types.as_pointer(self.ty(value)).is_some() => {
                self.load(value)
            }
            _ => self.settle(argument, signature.and_then(|found| found.params()[index].scalar())),
        });
        let operands: Operands = operands.collect();
        self.infer(op, &operands)
    }

    fn call_with(&mut self, callee: FunctionId, arguments: &[Argument]) -> Value {
        let operands = arguments.iter().enumerate().map(|(index, &argument)| {
            let param = self.module.functions.get(callee).and_then(|f| f.params.get(index));
            match (argument, param.map(|param| param.ty)) {
                (Argument::Value(value), Some(ty)) if self.ty(value) == ty => value,
                (_, ty) => self.settle(argument, ty.and_then(Type::scalar)),
            }
        });
        let operands: Operands = operands.collect();
        self.call(callee, &operands)
    }

    fn composite(&mut self, ty: Type, parts: &[Argument]) -> Value {
        let parts = (0..).zip(parts).map(|(index, &part)| {
            let wanted = self.module.types.element(ty, index).and_then(Type::scalar);
            self.settle(part, wanted)
        });
        let parts: Operands = parts.collect();
        // Some operands, such as the offset of a texel, must be constants.
        let constants: Option<SmallVec<[Const; 4]>> = (parts.iter())
            .map(|part| {
                part.as_const().filter(|&part| self.module.constants.as_literal(part).is_some())
            })
            .collect();
        let fits = |part: &Value| self.ty(*part) == ty.component();
        match constants {
            Some(constants)
                if ty.is_vector()
                    && parts.iter().all(fits)
                    && [1, ty.width().into()].contains(&parts.len()) =>
            {
                self.module.constants.composite(&self.module.types, ty, &constants).into()
            }
            _ if parts.is_empty()
                && let Some(zero) = self.module.zero(ty) =>
            {
                zero.into()
            }
            _ => self.construct(ty, &parts),
        }
    }

    /// A name that the type lacks becomes an index that it lacks, for the validator to report.
    fn field(&mut self, base: Value, name: &str) -> Value {
        let ty = self.pointee(base);
        if ty.is_vector()
            && let Some(swizzle) = Swizzle::from_letters(name)
        {
            let components: SmallVec<[u8; 4]> = swizzle.components().collect();
            let is_pointer = self.ty(base) != ty;
            let base = if is_pointer && components.len() > 1 { self.load(base) } else { base };
            return self.swizzle(base, &components);
        }
        match self.module.types.members(ty).iter().position(|member| member.name == name) {
            Some(index) => self.index(base, index as u32),
            None => {
                let index = self.value(u32::MAX);
                let misuse = self.emit(Op::Access, Type::VOID, &[base, index]);
                self.named(name, misuse)
            }
        }
    }
}
