//! References, pointers, and the parts of composites.

use sinopia_ir_core::{
    AddressSpace, Length, Op, Scalar, Swizzle, Type, TypeFlags, TypeKind, Value,
};
use smallvec::SmallVec;

use super::Resolver;
use super::operand::{Meaning, Operand, Part, Phase, Reference, Typed};
use crate::diagnostic::{Diagnostic, Reported, Result, one_of};
use crate::syntax::Symbol;
use crate::syntax::ast::Role;
use crate::{Features, Span};

/// Structures with more members than this have them in a hash table.
pub(super) const SEARCHED_MEMBERS: usize = 8;

/// What `.` and `[]` can be applied to.
enum Base {
    Value(Typed),
    Reference(Reference),
}

impl Resolver<'_> {
    /// The pointer to a place of type `ty`, or for a swizzle to its vector. This takes the
    /// reference's indices off their stack.
    #[inline]
    pub(super) fn pointer_to(&mut self, reference: Reference, ty: Type, span: Span) -> Value {
        if reference.path_len == 0 { reference.root } else { self.follow_path(reference, ty, span) }
    }

    fn follow_path(&mut self, reference: Reference, ty: Type, span: Span) -> Value {
        let ty = self.module.types.pointer(
            reference.space,
            stored_type(reference, ty),
            reference.access,
        );
        let (position, path) = (self.position(), &mut self.evaluation.path);
        // The root went on the stack with the first index.
        let start = path.len() - usize::from(reference.path_len) - 1;
        let inst = self.function.body.insert(position, Op::Access, ty, &path[start..], span);
        path.truncate(start);
        inst.into()
    }

    /// The reference to the element or member at `index`, which has type `ty`.
    pub(super) fn descend(
        &mut self,
        base: Reference,
        index: Value,
        part: Part,
        ty: Type,
    ) -> Operand {
        if base.path_len == 0 {
            self.evaluation.path.push(base.root);
        }
        self.evaluation.path.push(index);
        let reference = Reference { path_len: base.path_len + 1, part, ..base };
        Operand { meaning: Meaning::Reference(reference), ty, span: Span::NONE }
    }

    /// Reads the place of type `ty`.
    pub(super) fn load(&mut self, reference: Reference, ty: Type, span: Span) -> Result<Typed> {
        if !ty.is_numeric() {
            self.check_loadable(ty, span)?;
        }
        let pointer = self.pointer_to(reference, ty, span);
        let mut value = self.emit(Op::Load, stored_type(reference, ty), &[pointer], span).into();
        if let Part::Swizzle(swizzle, _) = reference.part {
            value = self.emit(Op::Swizzle(swizzle), ty, &[value], span).into();
        }
        Ok(Typed::runtime(value, ty, span))
    }

    fn check_loadable(&mut self, ty: Type, span: Span) -> Result {
        let flags = self.module.types.flags(ty);
        if flags.is_constructible() || flags.contains(TypeFlags::HANDLE) {
            return Ok(());
        }
        let error = Diagnostic::error(span, format!("cannot read a whole `{}`", self.show(ty)));
        let error = error.with_note(self.why_not_constructible(ty));
        Err(self.sink.report(match self.module.types.kind(ty) {
            TypeKind::Atomic(_) => error.with_help("read it with `atomicLoad(&..)`"),
            _ => error.with_help("use its parts one by one, or take its address with `&`"),
        }))
    }

    pub(super) fn address_of(&mut self, span: Span) -> Result<Typed> {
        let operand = self.pop();
        let Meaning::Reference(reference) = operand.meaning else {
            let value = self.as_value(operand)?;
            let message = format!("cannot take the address of {}", self.quote(value.span));
            let note =
                "only a `var` and its parts have addresses; a `let`, `const` or parameter has none";
            return Err(self.sink.report(Diagnostic::error(span, message).with_note(note)));
        };
        if reference.part != Part::Whole {
            return Err(self.sink.error(span, "cannot take the address of part of a vector"));
        }
        if reference.space == AddressSpace::Handle {
            let error =
                Diagnostic::error(span, "cannot take the address of a texture or a sampler");
            return Err(self.sink.report(error.with_help("pass it as it is, without `&`")));
        }
        let ty = self.module.types.pointer(reference.space, operand.ty, reference.access);
        let pointer = Typed::runtime(self.pointer_to(reference, operand.ty, span), ty, span);
        Ok(pointer)
    }

    pub(super) fn deref(&mut self, span: Span) -> Result<Operand> {
        let operand = self.pop();
        let operand = self.as_value(operand)?;
        match self.module.types.as_pointer(operand.ty) {
            Some(pointer) => Ok(Operand::pointee(operand.value, pointer).at(span)),
            None => {
                let message = format!("`*` needs a pointer, found `{}`", self.show(operand.ty));
                Err(self.sink.error(span, message))
            }
        }
    }

    /// The base of an access and its type. A pointer stands for what it points at.
    #[inline]
    fn base(&mut self, mut operand: Operand) -> Result<(Base, Type)> {
        if let Meaning::Value(value, _) = operand.meaning
            && let Some(pointer) = self.module.types.as_pointer(operand.ty)
        {
            let what = "access through a pointer without `*`";
            self.require(Features::POINTER_COMPOSITE_ACCESS, operand.span, what)?;
            operand = Operand::pointee(value, pointer);
        }
        match operand.meaning {
            Meaning::Reference(reference) => Ok((Base::Reference(reference), operand.ty)),
            _ => Ok((Base::Value(self.as_value(operand)?), operand.ty)),
        }
    }

    pub(super) fn index(&mut self, role: Role, span: Span) -> Result<Operand> {
        let (index, operand) = (self.pop(), self.pop());
        let (base, ty) = self.base(operand)?;
        let types = &self.module.types;
        let (Some(length), Some(element), None) =
            (types.length(ty), types.element(ty, 0), types.as_struct(ty))
        else {
            let error =
                Diagnostic::error(operand.span, format!("cannot index `{}`", self.show(ty)));
            let note = "only arrays, vectors and matrices take an index";
            return Err(self.sink.report(error.with_note(note)));
        };
        let index = self.checked_index(index, ty, length)?;
        let reference = match base {
            Base::Value(base) => return self.index_value(base, index, span).map(Operand::from),
            Base::Reference(reference) => reference,
        };
        let index = match reference.part {
            Part::Swizzle(..) if role != Role::Place => {
                let vector = self.load(reference, ty, operand.span)?;
                return self.index_value(vector, index, span).map(Operand::from);
            }
            Part::Swizzle(swizzle, _) => self.component_at(swizzle, index)?,
            _ => index,
        };
        let part = if ty.is_vector() { Part::Component } else { Part::Whole };
        Ok(self.descend(reference, index.value, part, element).at(span))
    }

    fn index_value(&mut self, base: Typed, index: Typed, span: Span) -> Result<Typed> {
        let base = if index.phase == Phase::Const { base } else { self.concretize(base)? };
        let element = self.module.types.element(base.ty, 0).unwrap_or(base.ty);
        self.apply(Op::Access, element, &[base, index], span)
    }

    /// Which component of a vector is at `index` in a swizzle of it.
    fn component_at(&mut self, swizzle: Swizzle, index: Typed) -> Result<Typed> {
        let (constants, ty) =
            (&mut self.module.constants, Type::vector(Scalar::U32, swizzle.width()));
        let components: SmallVec<[_; 4]> =
            swizzle.components().map(|component| constants.scalar(u32::from(component))).collect();
        let table = constants.composite(&self.module.types, ty, &components);
        self.index_value(Typed::constant(table, ty, index.span), index, index.span)
    }

    /// Checks that `index` is an integer, and within the bounds of `ty` if it is constant.
    fn checked_index(&mut self, index: Operand, ty: Type, length: Length) -> Result<Typed> {
        let index = self.as_value(index)?;
        if !matches!(index.ty, Type::I32 | Type::U32 | Type::ABSTRACT_INT) {
            let message =
                format!("an index must be `i32` or `u32`, found `{}`", self.show(index.ty));
            return Err(self.sink.error(index.span, message));
        }
        let index = self.concretize(index)?;
        if let Some(literal) =
            index.as_const().and_then(|index| self.module.constants.as_literal(index))
            && !(0..length.fixed().map_or(i128::MAX, i128::from)).contains(&literal.to_int())
        {
            let message =
                format!("index {} is out of bounds for `{}`", literal.to_int(), self.show(ty));
            let label = match length.fixed() {
                Some(count) => format!("must be from 0 to {}", count - 1),
                None => "cannot be negative".to_owned(),
            };
            self.fail_if_evaluated(Diagnostic::error(index.span, message).with_label(label))?;
            return self.zero(index.ty, index.span);
        }
        Ok(index)
    }

    pub(super) fn member(&mut self, name: Symbol, span: Span) -> Result<Operand> {
        let operand = self.pop();
        let (base, ty) = self.base(operand)?;
        if ty.is_vector() {
            let swizzle = match parse_swizzle(&self.ast[name], ty.width()) {
                Some(swizzle) => swizzle,
                None => return Err(self.bad_swizzle(ty, name, span)),
            };
            return self.swizzle(base, ty, swizzle, span);
        }
        let (members, text) = (self.module.types.members(ty), self.ast.name(name));
        let index = if members.len() > SEARCHED_MEMBERS {
            self.member_indices.get(&(ty, name)).copied()
        } else {
            members.iter().position(|member| member.name == text).map(|index| index as u32)
        };
        match index {
            Some(index) => self.part(base, index, Part::Whole, members[index as usize].ty, span),
            None => Err(self.no_member(ty, name, span)),
        }
    }

    /// The member or component of `base` at a fixed `index`, which has type `ty`.
    fn part(
        &mut self,
        base: Base,
        index: u32,
        part: Part,
        ty: Type,
        span: Span,
    ) -> Result<Operand> {
        let index = self.fixed_index(index, span);
        match base {
            Base::Value(base) => {
                self.apply(Op::Access, ty, &[base, index], span).map(Operand::from)
            }
            Base::Reference(base) => Ok(self.descend(base, index.value, part, ty).at(span)),
        }
    }

    pub(super) fn fixed_index(&mut self, index: u32, span: Span) -> Typed {
        let mut intern = || self.module.constants.scalar(index);
        let constant = match self.small_indices.get_mut(index as usize) {
            Some(cached) => *cached.get_or_insert_with(intern),
            None => intern(),
        };
        Typed::constant(constant, Type::U32, span)
    }

    fn swizzle(
        &mut self,
        base: Base,
        ty: Type,
        mut swizzle: Swizzle,
        span: Span,
    ) -> Result<Operand> {
        let mut width = ty.width();
        if let Base::Reference(Reference { part: Part::Swizzle(inner, whole), .. }) = base {
            (swizzle, width) = (compose(inner, swizzle), whole);
        }
        if let (1, Some(component)) = (swizzle.width(), swizzle.components().next()) {
            return self.part(base, component.into(), Part::Component, ty.component(), span);
        }
        let ty = with_width(ty, swizzle.width());
        match base {
            Base::Value(base) => {
                self.apply(Op::Swizzle(swizzle), ty, &[base], span).map(Operand::from)
            }
            Base::Reference(base) => {
                let reference = Reference { part: Part::Swizzle(swizzle, width), ..base };
                Ok(Operand { meaning: Meaning::Reference(reference), ty, span })
            }
        }
    }

    /// The error for a member that `ty` lacks, at the end of the expression at `span`.
    fn missing_member(&self, ty: Type, name: Symbol, span: Span) -> Diagnostic {
        let name = self.ast.name(name);
        let span = Span::new(span.end - name.len() as u32, span.end);
        Diagnostic::error(span, format!("`{}` has no member `{name}`", self.show(ty)))
    }

    #[cold]
    fn no_member(&mut self, ty: Type, name: Symbol, span: Span) -> Reported {
        let members = self.module.types.members(ty);
        let names = || members.iter().map(|member| &member.name);
        let mut error =
            self.missing_member(ty, name, span).with_suggestion(&self.ast[name], names());
        if error.help.is_none() && (1..=SEARCHED_MEMBERS).contains(&members.len()) {
            error = error.with_help(format!("use {}", one_of(names())));
        } else if self
            .module
            .types
            .as_array(ty)
            .is_some_and(|array| array.length == Length::Runtime)
        {
            error = error.with_help("`arrayLength(&..)` gives its length, and `[..]` an element");
        }
        self.sink.report(error)
    }

    #[cold]
    fn bad_swizzle(&mut self, ty: Type, name: Symbol, span: Span) -> Reported {
        let width = usize::from(ty.width());
        let (xyzw, rgba) = (&"xyzw"[..width], &"rgba"[..width]);
        let note =
            format!("a swizzle has one to four letters, all from `{xyzw}` or all from `{rgba}`");
        self.sink.report(self.missing_member(ty, name, span).with_note(note))
    }
}

/// The type in memory behind a reference of type `ty`.
fn stored_type(reference: Reference, ty: Type) -> Type {
    match reference.part {
        Part::Swizzle(_, width) => with_width(ty, width),
        _ => ty,
    }
}

fn with_width(vector: Type, width: u8) -> Type {
    vector.scalar().map_or(vector, |scalar| Type::vector(scalar, width))
}

fn parse_swizzle(name: &str, width: u8) -> Option<Swizzle> {
    let letters = if name.starts_with(['x', 'y', 'z', 'w']) { b"xyzw" } else { b"rgba" };
    let mut components = [0; 4];
    for (component, letter) in components.get_mut(..name.len())?.iter_mut().zip(name.bytes()) {
        *component = letters[..width.into()].iter().position(|&known| known == letter)? as u8;
    }
    Some(Swizzle::new(&components[..name.len()]))
}

/// The swizzle that does what `inner` and then `outer` do.
fn compose(inner: Swizzle, outer: Swizzle) -> Swizzle {
    let picked =
        outer.components().filter_map(|component| inner.components().nth(component.into()));
    Swizzle::new(&picked.collect::<SmallVec<[u8; 4]>>())
}
