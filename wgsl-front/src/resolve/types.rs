//! Type expressions.

use sinopia_ir_core::{
    Access, AddressSpace, Dimension, Length, Pointer, Scalar, SubgroupMatrix, TexelFormat, Texture,
    TextureClass, Type, TypeError, TypeFlags, TypeKind,
};

use super::Resolver;
use super::memory::StoreUse;
use super::operand::{Meaning, Operand, Phase};
use super::predeclared::{Enumerant, Generator};
use crate::diagnostic::{Diagnostic, Reported, Result, one_of};
use crate::syntax::ast::FullExpr;
use crate::{Features, Span};

const VECTOR_SCALARS: &[Scalar] =
    &[Scalar::F32, Scalar::I32, Scalar::U32, Scalar::Bool, Scalar::F16];
const MATRIX_SCALARS: &[Scalar] = &[Scalar::F32, Scalar::F16];
const TEXEL_SCALARS: &[Scalar] = &[Scalar::F32, Scalar::I32, Scalar::U32];
const SUBGROUP_MATRIX_SCALARS: &[Scalar] =
    &[Scalar::F32, Scalar::F16, Scalar::I32, Scalar::U32, Scalar::I8, Scalar::U8];

impl Generator {
    /// The template list that it takes, for messages.
    fn parameters(self) -> &'static str {
        match self {
            Self::Array => "<T, N>` or `<T>",
            Self::Pointer => "<space, T>` or `<space, T, access>",
            Self::StorageTexture(_) | Self::TexelBuffer => "<format, access>",
            Self::BindingArray => "<T, N>",
            Self::Buffer => "<bytes>",
            Self::SubgroupMatrix(_) => "<T, columns, rows>",
            _ => "<T>",
        }
    }
}

impl Resolver<'_> {
    pub(super) fn type_of(&mut self, expr: FullExpr) -> Result<Type> {
        let operand = self.evaluate(expr, Phase::Override)?;
        self.as_type(operand)
    }

    #[inline]
    pub(super) fn as_type(&mut self, operand: Operand) -> Result<Type> {
        match operand.meaning {
            Meaning::Type => Ok(operand.ty),
            Meaning::Generator(Generator::Buffer) => {
                Ok(self.module.types.intern(TypeKind::Buffer(Length::Runtime)))
            }
            Meaning::Generator(generator) => {
                Err(self.bad_template(generator, operand.span, operand.span))
            }
            _ => Err(self.wrong_kind("a type", operand)),
        }
    }

    /// Resolves `name<arguments>`.
    pub(super) fn template(
        &mut self,
        name: Operand,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        match name.meaning {
            Meaning::Generator(generator) => {
                Ok(Operand::of_type(self.generate(generator, name.span, arguments, span)?).at(span))
            }
            Meaning::Builtin(..) | Meaning::Bitcast => self.builtin_template(name, arguments, span),
            _ => Err(self.takes_no_template(name, span)),
        }
    }

    #[cold]
    pub(super) fn takes_no_template(&mut self, name: Operand, span: Span) -> Reported {
        let error =
            Diagnostic::error(span, format!("{} takes no template list", self.quote(name.span)));
        self.sink.report(match name.meaning {
            Meaning::Value(..) => error
                .with_note("WGSL reads `a < b, c > d` and `a < b > c` as template lists")
                .with_help("put each comparison in parentheses"),
            _ => error,
        })
    }

    #[cold]
    pub(super) fn bad_template(
        &mut self,
        generator: Generator,
        name: Span,
        span: Span,
    ) -> Reported {
        let message =
            format!("{} needs the template list `{}`", self.quote(name), generator.parameters());
        self.sink.error(span, message)
    }

    fn generate(
        &mut self,
        generator: Generator,
        name: Span,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Type> {
        let texture = |dimension, class| TypeKind::Texture(Texture { dimension, class });
        let kind = match (generator, arguments) {
            (Generator::Vector(width), &[scalar]) => {
                return Ok(Type::vector(self.scalar_among(scalar, VECTOR_SCALARS)?, width));
            }
            (Generator::Matrix { columns, rows }, &[scalar]) => {
                return Ok(Type::matrix(self.scalar_among(scalar, MATRIX_SCALARS)?, columns, rows));
            }
            (Generator::Array, &[element]) => return self.array_type(element, None, span),
            (Generator::Array, &[element, count]) => {
                return self.array_type(element, Some(count), span);
            }
            (Generator::Atomic, &[inner]) => TypeKind::Atomic(self.atomic_operand(inner)?),
            (Generator::Pointer, &[space, pointee]) => self.pointer_type(space, pointee, None)?,
            (Generator::Pointer, &[space, pointee, access]) => {
                self.pointer_type(space, pointee, Some(access))?
            }
            (Generator::SampledTexture(dimension), &[scalar]) => {
                texture(dimension, TextureClass::Sampled(self.scalar_among(scalar, TEXEL_SCALARS)?))
            }
            (Generator::MultisampledTexture, &[scalar]) => {
                let scalar = self.scalar_among(scalar, TEXEL_SCALARS)?;
                texture(Dimension::D2, TextureClass::Multisampled(scalar))
            }
            (Generator::InputAttachment, &[scalar]) => {
                let scalar = self.scalar_among(scalar, TEXEL_SCALARS)?;
                texture(Dimension::D2, TextureClass::InputAttachment(scalar))
            }
            (Generator::StorageTexture(dimension), &[format, access]) => {
                texture(dimension, self.storage_texture(format, access)?)
            }
            (Generator::TexelBuffer, &[format, access]) => {
                texture(Dimension::D1, self.texel_buffer(format, access)?)
            }
            (Generator::BindingArray, &[element, count]) => self.binding_array(element, count)?,
            (Generator::Buffer, &[size]) => TypeKind::Buffer(self.buffer_size(size)?),
            (Generator::SubgroupMatrix(role), &[scalar, columns, rows]) => {
                TypeKind::SubgroupMatrix(SubgroupMatrix {
                    role,
                    scalar: self.scalar_among(scalar, SUBGROUP_MATRIX_SCALARS)?,
                    columns: self.fixed_count(columns)?,
                    rows: self.fixed_count(rows)?,
                })
            }
            _ => return Err(self.bad_template(generator, name, span)),
        };
        Ok(self.module.types.intern(kind))
    }

    fn scalar_among(&mut self, operand: Operand, allowed: &[Scalar]) -> Result<Scalar> {
        let ty = self.as_type(operand)?;
        allowed.iter().copied().find(|scalar| scalar.ty() == ty).ok_or_else(|| {
            let message = format!("expected {}, found `{}`", one_of(allowed), self.show(ty));
            self.sink.error(operand.span, message)
        })
    }

    fn atomic_operand(&mut self, operand: Operand) -> Result<Type> {
        if matches!(operand.meaning, Meaning::Type) && operand.ty == Type::vector(Scalar::U32, 2) {
            self.require(Features::ATOMIC_VEC2U_MIN_MAX, operand.span, "`atomic<vec2<u32>>`")?;
            return Ok(operand.ty);
        }
        self.scalar_among(operand, &[Scalar::I32, Scalar::U32]).map(Scalar::ty)
    }

    fn array_type(&mut self, element: Operand, count: Option<Operand>, span: Span) -> Result<Type> {
        let ty = self.as_type(element)?;
        self.check_part(ty, false, "an element of an array", element.span)?;
        let length = count.map_or(Ok(Length::Runtime), |count| self.count(count))?;
        self.array_of(ty, length, span)
    }

    pub(super) fn array_of(&mut self, element: Type, length: Length, span: Span) -> Result<Type> {
        self.module.types.array(element, length).map_err(|error| self.bad_composite(error, span))
    }

    #[cold]
    pub(super) fn bad_composite(&mut self, error: TypeError, span: Span) -> Reported {
        match error {
            TypeError::Member { error, .. } => self.sink.error(span, error.to_string()),
            _ => self.sink.error(span, error.to_string()),
        }
    }

    /// Checks that `ty` can be `what`: an element or a member. `is_last` says that it is the last
    /// member of a structure, which may be a runtime-sized array.
    pub(super) fn check_part(&mut self, ty: Type, is_last: bool, what: &str, span: Span) -> Result {
        use TypeFlags as F;
        let flags = self.module.types.flags(ty);
        let rule = if flags.intersects(F::HANDLE | F::POINTER | F::BUFFER) {
            "textures, samplers, pointers and buffers cannot be inside other types"
        } else if flags.contains(F::BITS_8) {
            EIGHT_BITS
        } else if flags.contains(F::DEFERRED_SIZED) {
            "an array that an override sizes can only be the whole type of a `workgroup` variable"
        } else if flags.contains(F::RUNTIME_SIZED)
            && !(is_last && self.module.types.as_array(ty).is_some())
        {
            "a runtime-sized array can only be the last member of an outermost structure"
        } else {
            return Ok(());
        };
        let error = Diagnostic::error(span, format!("`{}` cannot be {what}", self.show(ty)));
        Err(self.sink.report(error.with_note(rule)))
    }

    /// Whether values of the type can be made, copied and returned.
    pub(super) fn is_constructible(&self, ty: Type) -> bool {
        let flags = self.module.types.flags(ty);
        flags.is_constructible() && !flags.contains(TypeFlags::BITS_8)
    }

    /// Checks that `ty` is constructible, as `what` must be.
    #[inline]
    pub(super) fn check_constructible(&mut self, ty: Type, what: &str, span: Span) -> Result {
        if self.is_constructible(ty) { Ok(()) } else { Err(self.not_constructible(ty, what, span)) }
    }

    #[cold]
    fn not_constructible(&mut self, ty: Type, what: &str, span: Span) -> Reported {
        let error = Diagnostic::error(span, format!("`{}` cannot be {what}", self.show(ty)));
        self.sink.report(error.with_note(self.why_not_constructible(ty)))
    }

    #[cold]
    pub(super) fn why_not_constructible(&self, ty: Type) -> &'static str {
        const REASONS: [(TypeFlags, &str); 6] = [
            (TypeFlags::POINTER, "a pointer can only be passed to a function or named by `let`"),
            (TypeFlags::HANDLE, "textures and samplers cannot be copied, only passed on"),
            (TypeFlags::BUFFER, "a buffer is reached only through `bufferView` and its kin"),
            (TypeFlags::ATOMIC, "atomics exist only in memory, where atomic functions reach them"),
            (TypeFlags::RUNTIME_SIZED, "a runtime-sized array exists only in memory"),
            (TypeFlags::DEFERRED_SIZED, "an array that an override sizes exists only in memory"),
        ];
        let flags = self.module.types.flags(ty);
        REASONS.iter().find(|(flag, _)| flags.contains(*flag)).map_or(EIGHT_BITS, |(_, why)| why)
    }

    /// The size in a template list: a positive constant, or an override-expression.
    fn count(&mut self, operand: Operand) -> Result<Length> {
        let count = self.as_value(operand)?;
        if !matches!(count.ty, Type::I32 | Type::U32 | Type::ABSTRACT_INT) {
            let message = format!("a size must be an integer, found `{}`", self.show(count.ty));
            return Err(self.sink.error(count.span, message));
        }
        let Some(constant) = count.as_early() else {
            let message = "a size must be a const- or override-expression";
            return Err(self.sink.error(count.span, message));
        };
        let Some(literal) = self.module.constants.as_literal(constant) else {
            return Ok(Length::Deferred(constant));
        };
        let largest = if count.ty == Type::U32 { u32::MAX } else { i32::MAX.cast_unsigned() };
        match u32::try_from(literal.to_int()) {
            Ok(count) if (1..=largest).contains(&count) => Ok(Length::Fixed(count)),
            _ => {
                let message =
                    format!("a size must be from 1 to {largest}, found {}", literal.to_int());
                Err(self.sink.error(count.span, message))
            }
        }
    }

    fn fixed_count(&mut self, operand: Operand) -> Result<u32> {
        let count = self.count(operand)?.fixed();
        count.ok_or_else(|| self.sink.error(operand.span, "this size must be a const-expression"))
    }

    fn buffer_size(&mut self, operand: Operand) -> Result<Length> {
        let size = self.count(operand)?;
        let unit = if self.ast.features.contains(Features::F16) { 2 } else { 4 };
        self.module.word_sized_buffers |= unit == 4 && size.fixed().is_none();
        match size.fixed() {
            Some(bytes) if bytes % unit != 0 => {
                let message =
                    format!("a buffer's size must be a multiple of {unit}, found {bytes}");
                Err(self.sink.error(operand.span, message))
            }
            _ => Ok(size),
        }
    }

    fn binding_array(&mut self, operand: Operand, count: Operand) -> Result<TypeKind> {
        let element = self.as_type(operand)?;
        let class = self.module.types.as_texture(element).map(|texture| texture.class);
        if !matches!(class, Some(TextureClass::Sampled(_))) {
            let message = format!("expected a sampled texture, found `{}`", self.show(element));
            return Err(self.sink.error(operand.span, message));
        }
        Ok(TypeKind::BindingArray { element, length: Length::Fixed(self.fixed_count(count)?) })
    }

    fn pointer_type(
        &mut self,
        space: Operand,
        pointee: Operand,
        access: Option<Operand>,
    ) -> Result<TypeKind> {
        let (space, access) = self.space_and_access(space, access)?;
        let pointer = Pointer { space, pointee: self.as_type(pointee)?, access };
        self.check_store_type(pointer, StoreUse::Pointer, pointee.span)?;
        Ok(TypeKind::Pointer(pointer))
    }

    /// Resolves the address space and access mode of a pointer or a variable.
    pub(super) fn space_and_access(
        &mut self,
        space: Operand,
        access: Option<Operand>,
    ) -> Result<(AddressSpace, Access)> {
        let Meaning::Enumerant(Enumerant::AddressSpace(space)) = space.meaning else {
            return Err(self.wrong_kind("an address space", space));
        };
        let Some(operand) = access else { return Ok((space, space.default_access())) };
        let error = match (space, self.access_mode(operand)?) {
            (AddressSpace::Storage, Access::Write) => {
                Diagnostic::error(operand.span, "a storage buffer cannot be write-only")
                    .with_help("write `read_write`")
            }
            (AddressSpace::Storage, access) => return Ok((space, access)),
            _ => Diagnostic::error(operand.span, format!("`{space}` takes no access mode"))
                .with_note(format!(
                    "it is always `{}`; only `storage` has a choice",
                    space.default_access()
                )),
        };
        Err(self.sink.report(error))
    }

    fn access_mode(&mut self, operand: Operand) -> Result<Access> {
        match operand.meaning {
            Meaning::Enumerant(Enumerant::Access(access)) => Ok(access),
            _ => Err(self.wrong_kind("an access mode", operand)),
        }
    }

    fn texel_format(&mut self, operand: Operand) -> Result<TexelFormat> {
        match operand.meaning {
            Meaning::Enumerant(Enumerant::TexelFormat(format)) => Ok(format),
            _ => Err(self.wrong_kind("a texel format", operand)),
        }
    }

    fn storage_texture(&mut self, format: Operand, mode: Operand) -> Result<TextureClass> {
        let (format, access) = (self.texel_format(format)?, self.access_mode(mode)?);
        if access.reads() {
            let feature = Features::READONLY_AND_READWRITE_STORAGE_TEXTURES;
            self.require(feature, mode.span, "a storage texture that can be read")?;
        }
        Ok(TextureClass::Storage(format, access))
    }

    fn texel_buffer(&mut self, format: Operand, mode: Operand) -> Result<TextureClass> {
        match (self.texel_format(format)?, self.access_mode(mode)?) {
            (_, Access::Write) => {
                Err(self.sink.error(mode.span, "a texel buffer cannot be write-only"))
            }
            (format, access) => Ok(TextureClass::TexelBuffer(format, access)),
        }
    }
}

pub(super) const EIGHT_BITS: &str =
    "`i8` and `u8` are only for the components of subgroup matrices";
