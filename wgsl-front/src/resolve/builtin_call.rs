//! Calls of built-in functions.

use sinopia_ir_core::builtin::{self, Signature};
use sinopia_ir_core::{Builtin, Op, Type};
use smallvec::SmallVec;

use super::Resolver;
use super::expression::Arguments;
use super::operand::{Meaning, Operand, Phase, Typed};
use super::predeclared::Enumerant;
use crate::Span;
use crate::diagnostic::{Diagnostic, Reported, Result};

/// How many overloads an error lists.
const SHOWN_CANDIDATES: usize = 3;

/// The template list that a built-in function needs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Template {
    None,
    Type,
    Order,
    TypeAndOrder,
}

impl Template {
    fn of(callee: Meaning) -> Self {
        use Builtin::*;
        match callee {
            Meaning::Builtin(BufferView | BufferArrayView | SubgroupMatrixMultiply, _)
            | Meaning::Bitcast => Self::Type,
            Meaning::Builtin(SubgroupMatrixLoad, _) => Self::TypeAndOrder,
            Meaning::Builtin(SubgroupMatrixStore, _) => Self::Order,
            _ => Self::None,
        }
    }
}

impl Resolver<'_> {
    /// Resolves `name<arguments>` for a built-in function.
    pub(super) fn builtin_template(
        &mut self,
        name: Operand,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let (ty, order) = match (Template::of(name.meaning), arguments) {
            (Template::None, _) => return Err(self.takes_no_template(name, span)),
            (Template::Type, &[ty]) => (self.as_type(ty)?, None),
            (Template::Order, &[order]) => (Type::VOID, Some(self.is_column_major(order)?)),
            (Template::TypeAndOrder, &[ty, order]) => {
                (self.as_type(ty)?, Some(self.is_column_major(order)?))
            }
            _ => return Err(self.bad_builtin_template(name, span)),
        };
        let meaning = match name.meaning {
            Meaning::Builtin(builtin, _) => Meaning::Builtin(builtin, order),
            other => other,
        };
        Ok(Operand { meaning, ty, span })
    }

    fn is_column_major(&mut self, operand: Operand) -> Result<bool> {
        match operand.meaning {
            Meaning::Enumerant(Enumerant::Majorness { column_major }) => Ok(column_major),
            _ => Err(self.wrong_kind("`row_major` or `col_major`", operand)),
        }
    }

    #[cold]
    fn bad_builtin_template(&mut self, name: Operand, span: Span) -> Reported {
        let list = match Template::of(name.meaning) {
            Template::Order => "`<row_major>` or `<col_major>`",
            Template::TypeAndOrder => "`<T, row_major>` or `<T, col_major>`",
            _ => "`<T>`",
        };
        self.sink.error(span, format!("{} needs the template list {list}", self.quote(name.span)))
    }

    pub(super) fn bitcast(
        &mut self,
        callee: Operand,
        arguments: &[Typed],
        span: Span,
    ) -> Result<Typed> {
        if callee.ty == Type::VOID {
            return Err(self.bad_builtin_template(callee, callee.span));
        }
        let &[value] = arguments else {
            let message = format!("`bitcast` takes 1 argument, found {}", arguments.len());
            return Err(self.sink.error(span, message));
        };
        let operand = builtin::bitcast_operand(value.ty, callee.ty);
        let Some(operand) = operand.filter(|_| self.is_constructible(callee.ty)) else {
            let message =
                format!("cannot bitcast `{}` to `{}`", self.show(value.ty), self.show(callee.ty));
            let note =
                "both types must be numbers or vectors of numbers, with the same size in bits";
            return Err(self.sink.report(Diagnostic::error(span, message).with_note(note)));
        };
        let value = self.cast(value, operand)?;
        if operand == callee.ty {
            return Ok(Typed { span, ..value });
        }
        self.apply(Op::Bitcast, callee.ty, &[value], span)
    }

    /// `column_major` comes from the template list, and is the last operand in IR.
    pub(super) fn call_builtin(
        &mut self,
        builtin: Builtin,
        callee: Operand,
        column_major: Option<bool>,
        arguments: &mut Arguments,
        span: Span,
    ) -> Result<Typed> {
        let template = Some(callee.ty).filter(|&ty| ty != Type::VOID);
        if Template::of(callee.meaning) != Template::None
            && template.is_none()
            && column_major.is_none()
        {
            return Err(self.bad_builtin_template(callee, callee.span));
        }
        if let Some(column_major) = column_major {
            arguments.push(self.literal(column_major.into(), callee.span));
        }
        if let (Builtin::BufferView | Builtin::BufferArrayView, [pointer, ..]) =
            (builtin, &arguments[..])
        {
            self.check_view(builtin, callee, *pointer)?;
        }
        let op = Op::Builtin(builtin);
        let types: SmallVec<[Type; 8]> = arguments.iter().map(|argument| argument.ty).collect();
        let all_const = arguments.iter().all(|argument| argument.phase == Phase::Const);
        let Some(signature) =
            builtin::resolve(&mut self.module.types, op, template, &types, all_const)
        else {
            return Err(self.no_overload(
                builtin,
                &types[..types.len() - usize::from(column_major.is_some())],
                span,
            ));
        };
        for (argument, &ty) in arguments.iter_mut().zip(signature.params()) {
            *argument = self.cast(*argument, ty)?;
        }
        if builtin.is_const() {
            return self.apply(op, signature.result, arguments, span);
        }
        self.check_const_arguments(builtin, &signature, arguments)?;
        if matches!(builtin, Builtin::BufferView | Builtin::BufferArrayView) {
            self.note_view(callee.ty, arguments, span);
        }
        self.apply_at_runtime(op, signature.result, arguments, span)
    }

    fn check_const_arguments(
        &mut self,
        builtin: Builtin,
        signature: &Signature,
        arguments: &[Typed],
    ) -> Result {
        for (index, argument) in arguments.iter().enumerate() {
            if argument.phase != Phase::Const && signature.must_be_const(index) {
                let message =
                    format!("argument {} of `{builtin}` must be a const-expression", index + 1);
                return Err(self.sink.error(argument.span, message));
            }
        }
        Ok(())
    }

    #[cold]
    fn no_overload(&mut self, builtin: Builtin, types: &[Type], span: Span) -> Reported {
        let shown: Vec<_> =
            types.iter().take(builtin::MAX_ARGUMENTS + 1).map(|&ty| self.show(ty)).collect();
        let rest = if shown.len() < types.len() { ", .." } else { "" };
        let message = format!("no overload of `{builtin}` takes `({}{rest})`", shown.join(", "));
        let error =
            self.with_candidates(Diagnostic::error(span, message), Op::Builtin(builtin), types);
        self.sink.report(error)
    }

    /// Adds the overloads of `op` that come nearest to taking `types`.
    #[cold]
    pub(super) fn with_candidates(&self, error: Diagnostic, op: Op, types: &[Type]) -> Diagnostic {
        let candidates = builtin::candidates(&self.module.types, op, types);
        let mut note = match candidates.len() {
            1 => "the only overload is:".to_owned(),
            ..=SHOWN_CANDIDATES => "the overloads are:".to_owned(),
            count => format!("the nearest of its {count} overloads are:"),
        };
        for candidate in candidates.iter().take(SHOWN_CANDIDATES) {
            note.extend(["\n  ", candidate]);
        }
        error.with_note(note)
    }
}
