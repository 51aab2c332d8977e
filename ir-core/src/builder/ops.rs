//! Instructions that have no blocks.

use super::{Builder, Operand, Operands};
use crate::{
    Access, AddressSpace, BinaryOp, Builtin, FunctionId, Op, Scalar, Swizzle, Type, UnaryOp, Value,
};

macro_rules! binary_methods {
    ($($method:ident $op:ident $symbol:literal,)*) => {$(
        #[doc = concat!("`left ", $symbol, " right`")]
        pub fn $method(&mut self, left: impl Operand, right: impl Operand) -> Value {
            self.binary(BinaryOp::$op, left, right)
        }
    )*};
}

/// Arithmetic.
impl Builder<'_> {
    /// An operator with one operand.
    pub fn unary(&mut self, op: UnaryOp, operand: impl Operand) -> Value {
        let operand = self.value(operand);
        self.infer(Op::Unary(op), &[operand])
    }

    /// An operator with two operands.
    pub fn binary(&mut self, op: BinaryOp, left: impl Operand, right: impl Operand) -> Value {
        let operands = [self.value(left), self.value(right)];
        self.infer(Op::Binary(op), &operands)
    }

    binary_methods! {
        add Add "+",
        sub Subtract "-",
        mul Multiply "*",
        div Divide "/",
        rem Remainder "%",
        and And "&",
        or Or "|",
        xor Xor "^",
        shl ShiftLeft "<<",
        shr ShiftRight ">>",
        eq Equal "==",
        ne NotEqual "!=",
        lt Less "<",
        le LessEqual "<=",
        gt Greater ">",
        ge GreaterEqual ">=",
    }

    /// A call of a built-in function that yields `ty`.
    #[inline]
    pub fn builtin_as(&mut self, builtin: Builtin, ty: Type, arguments: &[Value]) -> Value {
        self.emit(Op::Builtin(builtin), ty, arguments)
    }

    /// A call of a built-in function, with its type inferred. [`Builtin::of`] takes expressions.
    pub fn builtin(&mut self, builtin: Builtin, arguments: &[Value]) -> Value {
        self.infer(Op::Builtin(builtin), arguments)
    }

    /// The lesser of two numbers.
    pub fn min(&mut self, left: impl Operand, right: impl Operand) -> Value {
        let arguments = [self.value(left), self.value(right)];
        self.builtin_as(Builtin::Min, self.ty(arguments[0]), &arguments)
    }

    /// `if_true` where `condition` holds, and `if_false` elsewhere. The order is WGSL's.
    pub fn select(
        &mut self,
        if_false: impl Operand,
        if_true: impl Operand,
        condition: impl Operand,
    ) -> Value {
        let arguments = [self.value(if_false), self.value(if_true), self.value(condition)];
        self.builtin_as(Builtin::Select, self.ty(arguments[0]), &arguments)
    }

    /// The same numbers, made of `scalar`.
    #[inline]
    pub fn convert(&mut self, scalar: Scalar, operand: impl Operand) -> Value {
        let value = self.value(operand);
        self.cast(Op::Convert, self.ty(value).with_scalar(scalar), value)
    }

    /// The same bits, as a `ty`.
    pub fn bitcast(&mut self, ty: Type, operand: impl Operand) -> Value {
        let value = self.value(operand);
        self.cast(Op::Bitcast, ty, value)
    }

    #[inline]
    fn cast(&mut self, op: Op, ty: Type, value: Value) -> Value {
        if self.ty(value) == ty { value } else { self.emit(op, ty, &[value]) }
    }

    /// A call of a function of the module.
    pub fn call(&mut self, callee: FunctionId, arguments: &[Value]) -> Value {
        self.infer(Op::Call(callee), arguments)
    }
}

/// Composites.
impl Builder<'_> {
    /// A composite made of `parts`.
    pub fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        self.emit(Op::Construct, ty, parts)
    }

    /// A vector with a scalar in each of `width` components. A value that already has that width
    /// stays as it is.
    pub fn splat(&mut self, width: u8, operand: impl Operand) -> Value {
        let value = self.value(operand);
        let Some(scalar) = self.ty(value).scalar().filter(|_| self.ty(value).width() != width)
        else {
            return value;
        };
        let ty = Type::vector(scalar, width);
        match value.as_const().filter(|&constant| !self.module.constants.is_deferred(constant)) {
            Some(constant) => self.module.constants.splat(ty, constant).into(),
            None => self.construct(ty, &[value; 4][..width.into()]),
        }
    }

    /// One element or member of a composite, or the pointer to one.
    pub fn index(&mut self, base: impl Operand, index: impl Operand) -> Value {
        let operands = [self.value(base), self.value(index)];
        self.infer(Op::Access, &operands)
    }

    /// A nested part of a composite, or the pointer to one. With no indices it is `base`.
    pub fn access(&mut self, base: impl Operand, indices: &[Value]) -> Value {
        let mut operands = Operands::from_slice(&[self.value(base)]);
        operands.extend_from_slice(indices);
        if indices.is_empty() { operands[0] } else { self.infer(Op::Access, &operands) }
    }

    /// Components of a vector, where 0 is `x`. One component gives a scalar.
    pub fn swizzle(&mut self, vector: impl Operand, components: &[u8]) -> Value {
        let vector = self.value(vector);
        match *components {
            [only] => self.index(vector, u32::from(only)),
            _ => self.infer(Op::Swizzle(Swizzle::new(components)), &[vector]),
        }
    }
}

/// Memory.
impl Builder<'_> {
    /// A function variable that starts as `initial`.
    pub fn var(&mut self, initial: impl Operand) -> Value {
        let initial = self.read(initial);
        let ty = self.local_pointer(self.ty(initial));
        self.emit(Op::Var, ty, &[initial])
    }

    /// A function variable that starts as zero.
    pub fn zeroed_var(&mut self, ty: Type) -> Value {
        let ty = self.local_pointer(ty);
        self.emit(Op::Var, ty, &[])
    }

    fn local_pointer(&mut self, pointee: Type) -> Type {
        self.module.types.pointer(AddressSpace::Function, pointee, Access::ReadWrite)
    }

    /// What a pointer points at.
    pub fn load(&mut self, pointer: impl Operand) -> Value {
        let pointer = self.value(pointer);
        self.infer(Op::Load, &[pointer])
    }

    /// The device address `count` elements after `address`.
    pub fn offset(&mut self, address: impl Operand, count: impl Operand) -> Value {
        let operands = [self.read(address), self.read(count)];
        self.infer(Op::Offset, &operands)
    }

    /// An index into a binding array that may differ between invocations.
    pub fn non_uniform(&mut self, index: impl Operand) -> Value {
        let index = self.read(index);
        self.infer(Op::NonUniform, &[index])
    }

    /// Prints through the validation layer, with `%u`, `%f` and so on in `format`.
    pub fn printf(&mut self, format: &str, arguments: &[Value]) {
        let format = self.module.strings.add(format.into());
        self.emit(Op::Printf(format), Type::VOID, arguments);
    }

    /// Writes through a pointer.
    #[inline]
    pub fn store(&mut self, pointer: impl Operand, value: impl Operand) {
        let operands = [self.value(pointer), self.value(value)];
        self.emit(Op::Store, Type::VOID, &operands);
    }
}
