//! Writing instructions, with their types inferred.

mod control;
mod declare;
mod edit;
mod expr;
mod operand;
mod ops;

pub use self::expr::{Argument, Arguments, Expr, Expression};
pub use self::operand::Operand;
use crate::{
    Body, FunctionId, Inst, Literal, Module, Name, Op, OpSet, Position, Scan, Span, Type, Value,
    typing,
};

/// Adds instructions to one function. [`Module::function`] and its kin make one for a new function,
/// and [`Module::edit`] and [`Module::rewrite`] for one that exists.
///
/// It builds what it is told to. An instruction whose operands do not fit gets the type `void`, and
/// validation reports it with its span.
#[derive(Debug)]
pub struct Builder<'m> {
    /// The module. The function's own body is not in it, but in [`Self::body`].
    pub module: &'m mut Module,
    /// The body being changed.
    pub body: Body,
    /// The function being changed.
    pub function: FunctionId,
    /// Where the next instruction goes.
    pub position: Position,
    /// The span that new instructions get.
    pub span: Span,
}

/// A copy of an instruction's operands.
pub type Operands = smallvec::SmallVec<[Value; 8]>;

/// For passes.
impl Builder<'_> {
    /// Calls `change` on each instruction that does one of `ops`, with the builder placed just
    /// before it. They come in the order of their creation, without those added on the way.
    #[inline]
    pub fn rewrite(&mut self, ops: OpSet, mut change: impl FnMut(&mut Self, Inst)) {
        let mut scan = Scan::new(&self.body, ops);
        while let Some(inst) = scan.next(&self.body) {
            self.before(inst);
            change(self, inst);
        }
    }

    /// Places the builder just before `inst`, and takes its span.
    #[inline]
    pub fn before(&mut self, inst: Inst) -> &mut Self {
        (self.position, self.span) = (Position::Before(inst), self.body.span(inst));
        self
    }

    /// Places the builder just after `inst`, and takes its span.
    pub fn after(&mut self, inst: Inst) -> &mut Self {
        (self.position, self.span) = (self.body.after(inst), self.body.span(inst));
        self
    }

    /// Builds at another position, and then comes back.
    pub fn at<R>(&mut self, position: Position, build: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.position, position);
        let result = build(self);
        self.position = outer;
        result
    }

    /// The first `N` operands of an instruction, with aliases resolved.
    #[inline]
    pub fn args<const N: usize>(&self, inst: Inst) -> [Value; N] {
        std::array::from_fn(|index| self.body.operand(inst, index))
    }

    /// All operands of an instruction, with aliases resolved.
    #[inline]
    pub fn operands(&self, inst: Inst) -> Operands {
        let (operands, mut few) = (self.body.operands(inst), [Value::immediate(0); 8]);
        let resolved = operands.iter().map(|&value| self.body.resolve(value));
        if operands.len() > few.len() {
            return resolved.collect();
        }
        // This is several times as quick as collecting.
        few.iter_mut().zip(resolved).for_each(|(slot, value)| *slot = value);
        Operands::from_buf_and_len(few, operands.len())
    }

    /// Removes `inst`, and gives its uses `value`.
    #[inline]
    pub fn replace(&mut self, inst: Inst, value: Value) {
        self.body.replace(inst, value);
    }

    /// Adds an instruction of the given type.
    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.body.insert(self.position, op, ty, operands, self.span).into()
    }

    /// Adds an instruction whose operands decide its type. If they do not fit the operation, the
    /// type is `void`, and validation reports the instruction.
    pub fn infer(&mut self, op: Op, operands: &[Value]) -> Value {
        let ty = typing::result_type(self.module, &self.body, op, operands);
        self.emit(op, ty.unwrap_or(Type::VOID), operands)
    }
}

/// Values.
impl Builder<'_> {
    /// The type of a value.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.module.type_of(&self.body, value)
    }

    /// The type that a pointer value points at.
    #[inline]
    pub fn pointee(&self, pointer: Value) -> Type {
        self.module.types.pointee(self.ty(pointer))
    }

    /// An operand as a value.
    #[inline]
    pub fn value(&mut self, operand: impl Operand) -> Value {
        operand.into_value(self)
    }

    /// Like [`Self::value`], with a name for IR text and debuggers.
    pub fn named(&mut self, name: impl Into<Name>, operand: impl Operand) -> Value {
        let value = self.value(operand);
        if let Some(inst) = value.as_inst() {
            self.body.set_name(inst, name);
        }
        value
    }

    /// Gives `span` to all that `build` adds, so that errors and line information point there.
    pub fn spanned<R>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.span, span);
        let result = build(self);
        self.span = outer;
        result
    }

    /// The constant of a scalar or vector type that has the integer `number` in every component.
    pub fn int(&mut self, ty: Type, number: i64) -> Value {
        let scalar = ty.scalar().expect("the type is a scalar or a vector");
        self.filled(ty, Literal::from_int(scalar, number))
    }

    /// The constant of a scalar or vector type that has `number` in every component.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        let scalar = ty.scalar().expect("the type is a scalar or a vector");
        self.filled(ty, Literal::from_float(scalar, number))
    }

    fn filled(&mut self, ty: Type, literal: Literal) -> Value {
        let component = self.module.constants.scalar(literal);
        self.module.constants.splat(ty, component).into()
    }

    /// The zero of a type.
    ///
    /// # Panics
    /// If the type has no values that can be written down.
    pub fn zero(&mut self, ty: Type) -> Value {
        self.module.zero(ty).expect("the type has a zero").into()
    }
}
