//! Types and constants. Each is spelt once, after its parts and without recursion. A long one is
//! declared and goes by its label from then on, so that text grows no faster than the module.

use std::fmt::{self, Display, Write};

use sinopia_layout::Rules;

use super::names::{Labels, spell};
use super::{attributes, end_paragraph, put};
use crate::text::words::suffix;
use crate::{
    Array, Const, ConstKind, Image, Length, Literal, Module, Name, Pointer, Scalar, Struct, Type,
    TypeKind,
};

/// The longest spelling that is repeated at each use.
const MAX_INLINE: usize = 100;

#[derive(Clone, Copy)]
enum Term {
    Type(Type),
    Const(Const),
}

pub(super) struct Terms<'a> {
    module: &'a Module,
    pub(super) labels: Labels<'a>,
    /// The declarations of the terms that were spelt since this was last taken.
    pub(super) declarations: String,
    types: Vec<Option<Name>>,
    constants: Vec<Option<Name>>,
}

impl<'a> Terms<'a> {
    pub(super) fn new(module: &'a Module, labels: Labels<'a>) -> Self {
        Self {
            module,
            labels,
            declarations: String::new(),
            types: vec![None; module.types.bound()],
            constants: vec![None; module.constants.bound()],
        }
    }

    pub(super) fn ty(&mut self, ty: Type) -> &str {
        self.require(Term::Type(ty))
    }

    pub(super) fn constant(&mut self, constant: Const) -> &str {
        self.require(Term::Const(constant))
    }

    fn require(&mut self, root: Term) -> &str {
        let mut pending = Vec::new();
        pending.extend(self.spelling(root).is_none().then_some((root, false)));
        while let Some((term, has_parts)) = pending.pop() {
            if has_parts {
                self.finish(term);
            } else if self.spelling(term).is_none() {
                // Ids from another module can close a cycle, which this placeholder cuts.
                *self.slot(term) = Some("?".into());
                pending.push((term, true));
                pending.extend(self.parts(term).into_iter().rev().map(|part| (part, false)));
            }
        }
        self.spelt(root)
    }

    fn spelling(&self, term: Term) -> Option<&str> {
        match term {
            Term::Type(ty) if self.module.types.contains(ty) => self.types[ty.index()].as_deref(),
            Term::Const(constant) if self.module.constants.contains(constant) => {
                self.constants[constant.index()].as_deref()
            }
            _ => Some("?"),
        }
    }

    fn spelt(&self, term: Term) -> &str {
        self.spelling(term).unwrap_or("?")
    }

    fn slot(&mut self, term: Term) -> &mut Option<Name> {
        match term {
            Term::Type(ty) => &mut self.types[ty.index()],
            Term::Const(constant) => &mut self.constants[constant.index()],
        }
    }

    fn parts(&self, term: Term) -> Vec<Term> {
        let Module { types, constants, .. } = self.module;
        let mut parts = Vec::new();
        match term {
            Term::Type(ty) => {
                types.for_each_part(ty, |part| parts.push(Term::Type(part)));
                parts.extend(types.deferred_length(ty).map(Term::Const));
            }
            Term::Const(constant) => {
                parts.push(Term::Type(constants.ty(constant)));
                if !self.is_empty_call(constant) {
                    constants.for_each_part(constant, |part| parts.push(Term::Const(part)));
                }
            }
        }
        parts
    }

    /// Whether a constant is a zero that is spelt `T()`.
    fn is_empty_call(&self, constant: Const) -> bool {
        let constants = &self.module.constants;
        let ty = constants.ty(constant);
        constants.is_zero(constant) && !ty.is_scalar() && !ty.is_vector()
    }

    fn finish(&mut self, term: Term) {
        let spelling = match term {
            Term::Type(ty) => {
                let text = match self.module.types.as_struct(ty) {
                    Some(structure) => self.declare_struct(structure).into(),
                    None => self.type_text(ty),
                };
                self.abbreviate_type(text)
            }
            Term::Const(constant) => self.constant_spelling(constant),
        };
        *self.slot(term) = Some(spelling);
    }

    fn abbreviate_type(&mut self, text: String) -> Name {
        if text.len() <= MAX_INLINE {
            return text.into();
        }
        let label = self.labels.types.label("Alias");
        put!(self.declarations, "alias {label} = {text}\n");
        label
    }

    fn type_text(&self, ty: Type) -> String {
        let show = |inner| self.spelt(Term::Type(inner));
        match self.module.types.kind(ty) {
            TypeKind::Atomic(inner) => format!("atomic<{}>", show(inner)),
            TypeKind::Combined(inner) => format!("combined<{}>", show(inner)),
            TypeKind::Array(array) => self.array_text(array),
            TypeKind::Pointer(Pointer { space, pointee, access }) => {
                if access == space.default_access() {
                    format!("ptr<{space}, {}>", show(pointee))
                } else {
                    format!("ptr<{space}, {}, {access}>", show(pointee))
                }
            }
            TypeKind::BindingArray { element, length } => {
                format!("binding_array<{}{}>", show(element), self.length(", ", length))
            }
            TypeKind::Buffer(Length::Runtime) => "buffer".into(),
            TypeKind::Buffer(length) => format!("buffer<{}>", self.length("", length)),
            TypeKind::Image(image) => image_text(image),
            _ => self.module.types.display(ty).to_string(),
        }
    }

    fn array_text(&self, array: Array) -> String {
        let element = self.spelt(Term::Type(array.element));
        let mut text = format!("array<{element}{}", self.length(", ", array.length));
        if self.module.types.default_stride(Rules::Wgsl, array.element) != Ok(array.stride) {
            put!(text, ", stride({})", array.stride);
        }
        text + if array.explicit_layout { ", explicit>" } else { ">" }
    }

    fn length(&self, lead: &'static str, length: Length) -> impl Display {
        fmt::from_fn(move |f| match length {
            Length::Fixed(count) => write!(f, "{lead}{count}"),
            Length::Runtime => Ok(()),
            Length::Deferred(count) => write!(f, "{lead}{}", self.spelt(Term::Const(count))),
        })
    }

    fn declare_struct(&mut self, structure: &'a Struct) -> Name {
        let Struct { name, members, rules, layout, explicit_layout, block, span: _ } = structure;
        let label = self.labels.types.label(name);
        let follows_rules = (self.module.types.lay_out(*rules, name.clone(), members.clone()))
            .is_ok_and(|computed| computed.layout == *layout && computed.members == *members);

        let mut out = String::new();
        attributes::flag(&mut out, "block", *block);
        attributes::flag(&mut out, "explicit", *explicit_layout);
        attributes::optional(&mut out, "rules", (*rules != Rules::Wgsl).then(|| rules.name()));
        if !follows_rules {
            put!(out, "@layout({}, {}) ", layout.size, layout.align);
        }
        put!(out, "struct {label} {{\n");
        for member in members {
            let place = member.layout;
            out += "  ";
            attributes::optional(&mut out, "offset", member.placement.offset);
            attributes::optional(&mut out, "align", member.placement.align);
            attributes::optional(&mut out, "size", member.placement.size);
            if !follows_rules {
                put!(out, "@layout({}, {}, {}) ", place.offset, place.size, place.align);
            }
            attributes::io(&mut out, member.io);
            put!(out, "{}: {},", spell(&member.name), self.spelt(Term::Type(member.ty)));
            if *explicit_layout && follows_rules && member.placement.offset.is_none() {
                put!(out, " // at {}", place.offset);
            }
            out.push('\n');
        }
        end_paragraph(&mut self.declarations);
        put!(self.declarations, "{out}}}\n\n");
        label
    }

    fn constant_spelling(&mut self, constant: Const) -> Name {
        let constants = &self.module.constants;
        let ty = self.spelt(Term::Type(constants.ty(constant)));
        let definition = match constants.kind(constant) {
            ConstKind::Scalar(value) => {
                return literal(value, suffix(value.scalar())).to_string().into();
            }
            ConstKind::Override(id) => return self.labels.of_override(id).into(),
            // Two equal expressions are still two constants, so each needs a label.
            ConstKind::Expr { op, operands, .. } => {
                format!(": {ty} = {op} {}", self.list(operands, None))
            }
            kind => {
                let implied = constants.ty(constant).scalar();
                let text = match kind {
                    _ if self.is_empty_call(constant) => format!("{ty}()"),
                    ConstKind::Splat(element) => {
                        format!("{ty}({})", self.list(&[element], implied))
                    }
                    ConstKind::Composite(parts) => format!("{ty}({})", self.list(parts, implied)),
                    _ => unreachable!("the other kinds are matched above"),
                };
                if text.len() <= MAX_INLINE {
                    return text.into();
                }
                format!(" = {text}")
            }
        };
        let label = self.labels.values.label("");
        put!(self.declarations, "const {label}{definition}\n");
        label
    }

    /// Constants with commas between them. Numbers of the `implied` type need no suffix.
    fn list(&self, items: &[Const], implied: Option<Scalar>) -> String {
        let constants = &self.module.constants;
        let mut text = String::new();
        for (index, &item) in items.iter().enumerate() {
            text += if index == 0 { "" } else { ", " };
            match constants.contains(item).then(|| constants.as_literal(item)).flatten() {
                Some(value) if Some(value.scalar()) == implied => {
                    put!(text, "{}", literal(value, ""))
                }
                _ => text += self.spelt(Term::Const(item)),
            }
        }
        text
    }
}

fn image_text(image: Image) -> String {
    let mut text = format!("image<{}, {}", image.scalar, image.dim);
    let flags =
        [("depth", image.depth), ("arrayed", image.arrayed), ("multisampled", image.multisampled)];
    let flags = flags.into_iter().filter_map(|(word, is_set)| is_set.then_some(word));
    for word in flags.chain(image.format.map(|format| format.name())) {
        put!(text, ", {word}");
    }
    text + ">"
}

/// The shortest text that reads back as the same bits.
fn literal(value: Literal, suffix: &'static str) -> impl Display {
    fmt::from_fn(move |f| match value.scalar() {
        Scalar::Bool => value.to_bool().fmt(f),
        scalar if scalar.is_integer() => write!(f, "{}{suffix}", value.to_int()),
        scalar if !value.to_float().is_finite() => {
            write!(f, "bitcast<{scalar}>({:#x})", value.bits())
        }
        Scalar::F16 | Scalar::F32 => write!(f, "{:?}{suffix}", value.to_float() as f32),
        _ => write!(f, "{:?}{suffix}", value.to_float()),
    })
}
