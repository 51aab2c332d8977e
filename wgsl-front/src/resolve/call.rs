//! Calls, and those of the module's own functions in particular.

use sinopia_ir_core::{FunctionId, Length, Op, Pointer, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::Resolver;
use super::constructor::counted;
use super::expression::Arguments;
use super::operand::{Meaning, Operand, Typed};
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::{Features, Span};

impl Resolver<'_> {
    /// Resolves `callee(operands)`.
    pub(super) fn call(
        &mut self,
        callee: Operand,
        operands: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let mut arguments = Arguments::new();
        for &operand in operands {
            arguments.push(self.as_value(operand)?);
        }
        let arguments = &mut arguments;
        let result = match callee.meaning {
            Meaning::Type => self.construct(callee.ty, arguments, span)?,
            Meaning::Generator(generator) => {
                self.construct_inferred(generator, callee, arguments, span)?
            }
            Meaning::Function { id, .. } => self.call_function(id, arguments, span)?,
            Meaning::Builtin(builtin, order) => {
                self.call_builtin(builtin, callee, order, arguments, span)?
            }
            Meaning::Bitcast => self.bitcast(callee, arguments, span)?,
            _ => return Err(self.wrong_kind("a function or a type", callee)),
        };
        Ok(if result.ty == Type::VOID {
            Operand::of(Meaning::Void).at(span)
        } else {
            result.into()
        })
    }

    fn call_function(&mut self, id: FunctionId, arguments: &[Typed], span: Span) -> Result<Typed> {
        let function = &self.module.functions[id];
        let (result, declared) = (function.result, function.span);
        if function.entry_point.is_some() || function.params.len() != arguments.len() {
            return Err(self.bad_call(id, arguments.len(), span));
        }
        let mut values = SmallVec::<[Value; 8]>::new();
        for (index, &argument) in arguments.iter().enumerate() {
            let ty = self.module.functions[id].params[index].ty;
            let argument = match self.module.types.as_pointer(ty) {
                Some(pointer) => {
                    self.check_room(argument, id, index)?;
                    self.pointer_argument(argument, pointer, ty)?
                }
                None => argument,
            };
            let explain = |error: Diagnostic| {
                error.with_related(declared, format!("as parameter {} of this function", index + 1))
            };
            values.push(self.convert_for(argument, ty, explain)?.value);
        }
        Ok(Typed::runtime(self.emit(Op::Call(id), result, &values, span).into(), result, span))
    }

    #[cold]
    fn bad_call(&mut self, id: FunctionId, found: usize, span: Span) -> Reported {
        let function = &self.module.functions[id];
        let name = &function.name;
        let error = if function.entry_point.is_some() {
            Diagnostic::error(span, format!("`{name}` is an entry point, so it cannot be called"))
                .with_help("move what it does into a function that both can call")
        } else {
            let wanted = counted(function.params.len(), "argument");
            Diagnostic::error(span, format!("`{name}` takes {wanted}, found {found}"))
        };
        self.sink.report(error.with_related(function.span, "declared here"))
    }

    /// Checks an argument for a pointer parameter of type `ty`. A pointer to a buffer may pass for
    /// one to a smaller buffer, or to one of unknown size.
    fn pointer_argument(&mut self, argument: Typed, wanted: Pointer, ty: Type) -> Result<Typed> {
        let Some(given) = self.module.types.as_pointer(argument.ty) else { return Ok(argument) };
        let unrestricted = Features::UNRESTRICTED_POINTER_PARAMETERS;
        if argument.value.as_inst().is_some_and(|inst| self.function.body.op(inst) == Op::Access) {
            self.require(unrestricted, argument.span, "passing a pointer to part of a variable")?;
        }
        let types = &self.module.types;
        let shrinks = match (types.kind(given.pointee), types.kind(wanted.pointee)) {
            (TypeKind::Buffer(Length::Fixed(from)), TypeKind::Buffer(Length::Fixed(to))) => {
                to < from
            }
            (TypeKind::Buffer(from), TypeKind::Buffer(Length::Runtime)) => from != Length::Runtime,
            _ => false,
        };
        if shrinks && (given.space, given.access) == (wanted.space, wanted.access) {
            return self.apply_at_runtime(Op::Bitcast, ty, &[argument], argument.span);
        }
        Ok(argument)
    }
}
