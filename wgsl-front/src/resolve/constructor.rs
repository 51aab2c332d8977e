//! Value constructors and conversions.

use sinopia_ir_core::{Builtin, Length, Literal, Op, Scalar, Type, TypeFlags, TypeKind};

use super::Resolver;
use super::operand::{Operand, Phase, Typed};
use super::predeclared::Generator;
use crate::Span;
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::limits::{MAX_ARRAY_VALUE_ELEMENTS, MAX_CONSTRUCTOR_ELEMENTS};

impl Resolver<'_> {
    /// Resolves `T(arguments)`.
    pub(super) fn construct(
        &mut self,
        ty: Type,
        arguments: &mut [Typed],
        span: Span,
    ) -> Result<Typed> {
        self.check_constructible(ty, "made by a constructor", span)?;
        if self.module.types.flags(ty).contains(TypeFlags::SUBGROUP_MATRIX) {
            return self.construct_with_subgroup_matrix(ty, arguments, span);
        }
        match arguments {
            [] => self.check_value_size(ty, span).and_then(|()| self.zero(ty, span)),
            [only] if ty.is_numeric() && same_shape(only.ty, ty) => {
                self.cast(Typed { span, ..*only }, ty)
            }
            _ => self.construct_from_parts(ty, arguments, span),
        }
    }

    /// Resolves `vec3(..)`, `mat2x2(..)` or `array(..)`, whose arguments give the rest of the type.
    pub(super) fn construct_inferred(
        &mut self,
        generator: Generator,
        name: Operand,
        arguments: &mut [Typed],
        span: Span,
    ) -> Result<Typed> {
        let (shape, least) = match generator {
            Generator::Vector(width) => (Type::vector(Scalar::AbstractInt, width), None),
            Generator::Matrix { columns, rows } if !arguments.is_empty() => {
                (Type::matrix(Scalar::AbstractFloat, columns, rows), Some(Type::ABSTRACT_FLOAT))
            }
            Generator::Array if !arguments.is_empty() => {
                let element = self.agree(None, arguments, |ty| ty)?;
                self.check_constructible(element, "an element of an array", arguments[0].span)?;
                let ty = self.array_of(element, Length::Fixed(arguments.len() as u32), span)?;
                return self.construct(ty, arguments, span);
            }
            _ => return self.as_type(name).and_then(|ty| self.construct(ty, arguments, span)),
        };
        let scalar_of = |ty: Type| ty.scalar().map_or(ty, Scalar::ty);
        let scalar = if arguments.is_empty() {
            Type::ABSTRACT_INT
        } else {
            self.agree(least, arguments, scalar_of)?
        };
        match scalar.scalar() {
            Some(scalar) => self.construct(shape.with_scalar(scalar), arguments, span),
            None => {
                let message =
                    format!("cannot make {} from `{}`", self.quote(name.span), self.show(scalar));
                Err(self.sink.error(arguments[0].span, message))
            }
        }
    }

    /// The first type that `least`, and the `part` of each argument's type, all convert to.
    fn agree(
        &mut self,
        least: Option<Type>,
        arguments: &[Typed],
        part: impl Fn(Type) -> Type,
    ) -> Result<Type> {
        let mut decider = least.is_none().then_some(arguments[0]);
        let mut common = least.unwrap_or(part(arguments[0].ty));
        for &argument in arguments {
            match self.common_type(common, part(argument.ty)) {
                Some(ty) if ty != common => (common, decider) = (ty, Some(argument)),
                Some(_) => {}
                None => return Err(self.disagreement(decider, argument)),
            }
        }
        Ok(common)
    }

    #[cold]
    fn disagreement(&mut self, decider: Option<Typed>, argument: Typed) -> Reported {
        let found = self.show(argument.ty);
        let Some(decider) = decider else {
            return self
                .sink
                .error(argument.span, format!("a matrix holds floats, found `{found}`"));
        };
        let error = Diagnostic::error(argument.span, "the arguments have no type in common")
            .with_label(format!("`{found}`"))
            .with_related(decider.span, format!("`{}`", self.show(decider.ty)));
        self.sink.report(error)
    }

    fn construct_from_parts(&mut self, ty: Type, parts: &mut [Typed], span: Span) -> Result<Typed> {
        match self.module.types.kind(ty) {
            TypeKind::Vector { scalar, .. } => self.convert_components(ty, scalar, parts, span)?,
            TypeKind::Matrix { columns, rows, .. } => {
                let from_scalars = parts[0].ty.is_scalar();
                let part = if from_scalars { ty.component().component() } else { ty.component() };
                let count = if from_scalars { columns * rows } else { columns };
                let noun = if from_scalars { "component" } else { "column" };
                self.check_count(ty, count.into(), noun, parts.len(), span)?;
                self.convert_all(parts, part)?;
            }
            TypeKind::Array(array) => {
                let count = array.length.fixed().unwrap_or(0) as usize;
                self.check_count(ty, count, "element", parts.len(), span)?;
                if count > MAX_CONSTRUCTOR_ELEMENTS {
                    let message = format!(
                        "a constructor can list at most {MAX_CONSTRUCTOR_ELEMENTS} elements"
                    );
                    return Err(self.sink.error(span, message));
                }
                self.convert_all(parts, array.element)?;
            }
            TypeKind::Struct(id) => {
                self.check_count(
                    ty,
                    self.module.types[id].members.len(),
                    "member",
                    parts.len(),
                    span,
                )?;
                for (index, part) in parts.iter_mut().enumerate() {
                    *part = self.convert(*part, self.module.types[id].members[index].ty)?;
                }
            }
            _ => {
                self.check_count(ty, 1, "argument", parts.len(), span)?;
                let message =
                    format!("cannot convert `{}` to `{}`", self.show(parts[0].ty), self.show(ty));
                return Err(self.sink.error(parts[0].span, message));
            }
        }
        self.apply(Op::Construct, ty, parts, span)
    }

    /// Checks the scalars and smaller vectors that make up the vector `ty`.
    fn convert_components(
        &mut self,
        ty: Type,
        scalar: Scalar,
        parts: &mut [Typed],
        span: Span,
    ) -> Result {
        let mut total = 0;
        for part in parts.iter_mut() {
            let width = if part.ty.is_vector() { part.ty.width() } else { 1 };
            *part = self.convert(*part, Type::vector(scalar, width))?;
            total += usize::from(width);
        }
        if total == 1 {
            Ok(())
        } else {
            self.check_count(ty, ty.width().into(), "component", total, span)
        }
    }

    fn convert_all(&mut self, parts: &mut [Typed], ty: Type) -> Result {
        for part in parts {
            *part = self.convert(*part, ty)?;
        }
        Ok(())
    }

    fn check_count(
        &mut self,
        ty: Type,
        wanted: usize,
        noun: &str,
        found: usize,
        span: Span,
    ) -> Result {
        if found == wanted {
            return Ok(());
        }
        let (ty, wanted) = (self.show(ty), counted(wanted, noun));
        Err(self.sink.error(span, format!("`{ty}` needs {wanted}, found {found}")))
    }

    fn check_value_size(&mut self, ty: Type, span: Span) -> Result {
        if ty.is_numeric() || !self.holds_long_array(ty) {
            return Ok(());
        }
        let message =
            format!("an array value can have at most {MAX_ARRAY_VALUE_ELEMENTS} elements");
        Err(self.sink.error(span, message))
    }

    /// A subgroup makes such a value together, so even a zero is an instruction.
    fn construct_with_subgroup_matrix(
        &mut self,
        ty: Type,
        arguments: &mut [Typed],
        span: Span,
    ) -> Result<Typed> {
        if self.evaluation.deadline != Phase::Runtime {
            return Err(self.sink.report(self.too_late(span)));
        }
        match (self.module.types.kind(ty), &arguments[..]) {
            (_, []) => self.apply_at_runtime(Op::Construct, ty, &[], span),
            (TypeKind::SubgroupMatrix(matrix), _) => {
                self.check_count(ty, 1, "argument", arguments.len(), span)?;
                let fill = self.matrix_component(arguments[0], matrix.scalar)?;
                self.apply_at_runtime(Op::Construct, ty, &[fill], span)
            }
            _ => self.construct_from_parts(ty, arguments, span),
        }
    }

    /// An 8-bit component is given in 32 bits, and clamped.
    fn matrix_component(&mut self, value: Typed, scalar: Scalar) -> Result<Typed> {
        let (given, range) = match scalar {
            Scalar::I8 => (Scalar::I32, [i8::MIN.into(), i8::MAX.into()]),
            Scalar::U8 => (Scalar::U32, [0, u8::MAX.into()]),
            _ => return self.convert(value, scalar.ty()),
        };
        let value = self.convert(value, given.ty())?;
        let [low, high] = range.map(|end| self.literal(Literal::from_int(given, end), value.span));
        let clamped =
            self.apply(Op::Builtin(Builtin::Clamp), value.ty, &[value, low, high], value.span)?;
        self.cast(clamped, scalar.ty())
    }
}

fn same_shape(a: Type, b: Type) -> bool {
    (a.columns(), a.width()) == (b.columns(), b.width())
}

/// "1 column", "2 columns".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
