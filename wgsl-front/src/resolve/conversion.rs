//! The automatic conversions of abstract values.

use sinopia_ir_core::builtin::ResultStruct;
use sinopia_ir_core::{Op, Scalar, Type, TypeFlags, TypeKind};

use super::Resolver;
use super::operand::{Phase, Typed};
use crate::Span;
use crate::diagnostic::{Diagnostic, Result};

impl Resolver<'_> {
    /// Whether a value of type `from` may stand where a `to` is needed.
    pub(super) fn converts(&self, from: Type, to: Type) -> bool {
        if from == to {
            return true;
        }
        if let (Some(source), Some(target)) = (from.scalar(), to.scalar()) {
            return from.with_scalar(target) == to && scalar_converts(source, target);
        }
        let types = &self.module.types;
        match (types.kind(from), types.kind(to)) {
            (TypeKind::Array(from), TypeKind::Array(to)) => {
                from.length == to.length && self.converts(from.element, to.element)
            }
            _ => match (ResultStruct::of(types, from), ResultStruct::of(types, to)) {
                (Some((kind, from)), Some((other, to))) => kind == other && self.converts(from, to),
                _ => false,
            },
        }
    }

    /// The first type that both `a` and `b` convert to.
    pub(super) fn common_type(&self, a: Type, b: Type) -> Option<Type> {
        if self.converts(a, b) { Some(b) } else { self.converts(b, a).then_some(a) }
    }

    #[inline]
    pub(super) fn convert(&mut self, value: Typed, to: Type) -> Result<Typed> {
        self.convert_for(value, to, |error| error)
    }

    /// Converts a value, and lets `explain` add to the error why `to` is needed.
    #[inline]
    pub(super) fn convert_for(
        &mut self,
        value: Typed,
        to: Type,
        explain: impl FnOnce(Diagnostic) -> Diagnostic,
    ) -> Result<Typed> {
        if value.ty == to {
            return Ok(value);
        }
        if !self.converts(value.ty, to) {
            return Err(self.sink.report(explain(self.mismatch(value, to))));
        }
        self.cast(value, to)
    }

    /// Converts a value to a type of the same shape, whether or not WGSL would do so unasked.
    #[inline]
    pub(super) fn cast(&mut self, value: Typed, to: Type) -> Result<Typed> {
        if value.ty == to { Ok(value) } else { self.change_type(value, to) }
    }

    fn change_type(&mut self, value: Typed, to: Type) -> Result<Typed> {
        match value.phase {
            Phase::Const => self.fold(Op::Convert, to, &[value], value.span),
            _ => self.apply(Op::Convert, to, &[value], value.span),
        }
    }

    /// Gives an abstract value the type that it takes when nothing else decides.
    #[inline]
    pub(super) fn concretize(&mut self, value: Typed) -> Result<Typed> {
        if value.phase != Phase::Const {
            return Ok(value);
        }
        let ty = self.concrete_type(value.ty, value.span)?;
        self.cast(value, ty)
    }

    pub(super) fn concrete_type(&mut self, ty: Type, span: Span) -> Result<Type> {
        if !self.module.types.flags(ty).contains(TypeFlags::ABSTRACT) {
            return Ok(ty);
        }
        if let Some(array) = self.module.types.as_array(ty) {
            if let Some(&known) = self.concrete_arrays.get(&ty) {
                return Ok(known);
            }
            let element = self.concrete_type(array.element, span)?;
            let concrete = self.array_of(element, array.length, span)?;
            self.concrete_arrays.insert(ty, concrete);
            return Ok(concrete);
        }
        if let Some((kind, operand)) = ResultStruct::of(&self.module.types, ty) {
            return Ok(kind.intern(&mut self.module.types, operand.with_scalar(Scalar::F32)));
        }
        let is_integer = ty.scalar().is_some_and(Scalar::is_integer);
        Ok(ty.with_scalar(if is_integer { Scalar::I32 } else { Scalar::F32 }))
    }

    /// The error for `value` where an `expected` is needed.
    #[cold]
    pub(super) fn mismatch(&self, value: Typed, expected: Type) -> Diagnostic {
        let types = &self.module.types;
        let (wanted, found) = (self.show(expected), self.show(value.ty));
        let error = Diagnostic::error(value.span, format!("expected `{wanted}`, found `{found}`"));
        let same_shape = expected.scalar().is_some_and(|s| value.ty.with_scalar(s) == expected);
        if wanted == found {
            error.with_note("sizes that overrides set are the same only if both name one override")
        } else if same_shape && value.ty.is_numeric() {
            error.with_help(format!("convert it with `{wanted}(..)`"))
        } else if expected.is_vector() && self.converts(value.ty, expected.component()) {
            error.with_help(format!("repeat it in each component with `{wanted}(..)`"))
        } else if types.as_pointer(expected).is_some_and(|pointer| pointer.pointee == value.ty) {
            error.with_help("take its address with `&`")
        } else if types.as_pointer(value.ty).is_some_and(|pointer| pointer.pointee == expected) {
            error.with_help("read through the pointer with `*`")
        } else {
            error
        }
    }
}

fn scalar_converts(from: Scalar, to: Scalar) -> bool {
    match from {
        Scalar::AbstractInt => to.is_float() || matches!(to, Scalar::I32 | Scalar::U32),
        Scalar::AbstractFloat => to.is_float(),
        _ => false,
    }
}
