//! The attributes that connect a declaration to the pipeline, checked apart from any entry point.

use rustc_hash::FxHashMap;
use sinopia_ir_core::limits::MAX_CLIP_DISTANCES;
use sinopia_ir_core::{
    self as ir, BuiltinValue, DepthMode, Interpolation, Io, Length, Sampling, Scalar, Span, Type,
};

use super::Resolver;
use crate::Features;
use crate::diagnostic::{Diagnostic, Result, one_of};
use crate::syntax::ast::{self, Attribute, AttributeArguments, AttributeName as A, Ident, List};

/// How many colour attachments `@color` can name.
const COLOR_ATTACHMENTS: u32 = 8;

/// The features that a built-in value needs, if WGSL has it.
fn features_of(builtin: BuiltinValue) -> Option<Features> {
    use BuiltinValue::*;
    Some(match builtin {
        PointSize => return None,
        ClipDistances => Features::CLIP_DISTANCES,
        PrimitiveIndex => Features::PRIMITIVE_INDEX,
        BarycentricCoord => Features::CHROMIUM_EXPERIMENTAL_BARYCENTRIC_COORD,
        GlobalInvocationIndex | WorkgroupIndex => Features::LINEAR_INDEXING,
        SubgroupInvocationId | SubgroupSize => Features::SUBGROUPS,
        SubgroupId | NumSubgroups => Features::SUBGROUPS | Features::SUBGROUP_ID,
        _ => Features::empty(),
    })
}

/// Whether a type is made of integers, which cannot be interpolated.
pub(super) fn is_integer(ty: Type) -> bool {
    matches!(ty.scalar(), Some(Scalar::I32 | Scalar::U32))
}

impl Resolver<'_> {
    /// What a member, a parameter or a return value of type `ty` connects to.
    pub(super) fn io_attributes(&mut self, list: List<Attribute>, ty: Type) -> Result<Io> {
        let mut io = Io::default();
        for attribute in &self.ast[list] {
            match (attribute.name, attribute.arguments) {
                (A::Builtin, AttributeArguments::Words(name, mode)) => {
                    let builtin = self.builtin_value(name, ty)?;
                    io.builtin = Some(builtin);
                    io.depth_mode = mode.map(|mode| self.depth_mode(builtin, mode)).transpose()?;
                }
                (A::Interpolate, AttributeArguments::Words(kind, sampling)) => {
                    let interpolation = self.interpolation(kind, ty)?;
                    io.interpolation = Some(interpolation);
                    io.sampling =
                        sampling.map(|it| self.sampling(interpolation, it)).transpose()?;
                }
                (A::Location, _) => io.location = self.slot(list, attribute, ty, u32::MAX)?,
                (A::Color, _) => {
                    io.color = self.slot(list, attribute, ty, COLOR_ATTACHMENTS - 1)?
                }
                (A::BlendSrc, _) => {
                    io.blend_src = self.slot(list, attribute, ty, 1)?.map(|it| it as u8)
                }
                (A::Invariant, _) => io.invariant = true,
                _ => {}
            }
        }
        let (attribute, partner) = if io.invariant && io.builtin != Some(BuiltinValue::Position) {
            (A::Invariant, "@builtin(position)")
        } else if io.location.is_none() && io.interpolation.is_some() {
            (A::Interpolate, "@location")
        } else if io.location.is_none() && io.blend_src.is_some() {
            (A::BlendSrc, "@location")
        } else {
            return Ok(io);
        };
        let message = format!("`@{}` goes only with `{partner}`", attribute.spelling());
        Err(self.attribute_error(list, attribute, message))
    }

    /// The number in `@location`, `@color` or `@blend_src`.
    fn slot(
        &mut self,
        list: List<Attribute>,
        attribute: &Attribute,
        ty: Type,
        highest: u32,
    ) -> Result<Option<u32>> {
        let slot = self.number_attribute(list, attribute.name)?;
        let name = || attribute.name.spelling();
        let is_numeric =
            ty.scalar().is_some_and(|scalar| scalar != Scalar::Bool) && !ty.is_matrix();
        if !is_numeric {
            let message = format!("`@{}` cannot be applied to `{}`", name(), self.show(ty));
            let error = Diagnostic::error(attribute.span, message);
            return Err(self
                .sink
                .report(error.with_note("only numbers and vectors of them have one")));
        }
        if let Some(slot) = slot.filter(|&slot| slot > highest) {
            let message = format!("`@{}` can be at most {highest}, found {slot}", name());
            return Err(self.sink.error(attribute.span, message));
        }
        Ok(slot)
    }

    fn builtin_value(&mut self, name: Ident, ty: Type) -> Result<BuiltinValue> {
        let text = &self.ast[name.symbol];
        let found = BuiltinValue::from_name(text).and_then(|it| Some((it, features_of(it)?)));
        let Some((builtin, features)) = found else {
            let all = BuiltinValue::ALL.iter().filter(|&&it| features_of(it).is_some());
            let error = Diagnostic::error(name.span, format!("unknown built-in value `{text}`"));
            return Err(self.sink.report(error.with_suggestion(text, all.map(|it| it.name()))));
        };
        for feature in features - self.ast.features {
            self.require(feature, name.span, format_args!("`{builtin}`"))?;
        }
        let expected = if builtin == BuiltinValue::ClipDistances {
            if let Some(array) = self.module.types.as_array(ty)
                && let (true, Length::Fixed(..=MAX_CLIP_DISTANCES)) =
                    (array.element == builtin.ty(), array.length)
            {
                return Ok(builtin);
            }
            format!("an array of at most {MAX_CLIP_DISTANCES} `f32`")
        } else if ty == builtin.ty() {
            return Ok(builtin);
        } else {
            format!("`{}`", self.show(builtin.ty()))
        };
        let message = format!("`{builtin}` must be {expected}, not `{}`", self.show(ty));
        Err(self.sink.error(name.span, message))
    }

    fn depth_mode(&mut self, builtin: BuiltinValue, mode: Ident) -> Result<DepthMode> {
        if builtin != BuiltinValue::FragDepth {
            let message = format!("`{builtin}` takes no second argument; only `frag_depth` does");
            return Err(self.sink.error(mode.span, message));
        }
        self.require(Features::FRAGMENT_DEPTH, mode.span, "a depth mode")?;
        self.word(mode, "depth mode", DepthMode::from_name, DepthMode::ALL)
    }

    fn interpolation(&mut self, word: Ident, ty: Type) -> Result<Interpolation> {
        let kind =
            self.word(word, "interpolation type", Interpolation::from_name, Interpolation::ALL)?;
        if kind != Interpolation::Flat && is_integer(ty) {
            let message = format!("`{}` cannot be interpolated", self.show(ty));
            let error = Diagnostic::error(word.span, message);
            return Err(self.sink.report(error.with_help("integers need `@interpolate(flat)`")));
        }
        Ok(kind)
    }

    fn sampling(&mut self, kind: Interpolation, word: Ident) -> Result<Sampling> {
        let allowed: &[_] = match kind {
            Interpolation::Flat => &[Sampling::First, Sampling::Either],
            _ => &[Sampling::Center, Sampling::Centroid, Sampling::Sample],
        };
        let sampling = self.word(word, "interpolation sampling", Sampling::from_name, allowed)?;
        if !allowed.contains(&sampling) {
            let message = format!("`{sampling}` sampling does not go with `{kind}` interpolation");
            let error = Diagnostic::error(word.span, message);
            return Err(self.sink.report(error.with_help(format!("write {}", one_of(allowed)))));
        }
        Ok(sampling)
    }

    /// No two members share a location, but for the pair that dual-source blending takes.
    pub(super) fn check_struct_locations(
        &mut self,
        declaration: &ast::Struct,
        members: &[ir::Member],
    ) -> Result {
        let pairs = self.ast[declaration.members].iter().zip(members);
        let located = pairs.filter(|(_, member)| member.io.location.is_some());
        if members.iter().any(|member| member.io.blend_src.is_some()) {
            return self.check_dual_source(declaration.name.span, &located.collect::<Vec<_>>());
        }
        if located.clone().is_sorted_by(|(_, a), (_, b)| a.io.location < b.io.location) {
            return Ok(());
        }
        let mut taken = FxHashMap::default();
        for (written, member) in located {
            let span = self.attribute_span(written.attributes, A::Location);
            if let (Some(other), Some(location)) =
                (taken.insert(member.io.location, span), member.io.location)
            {
                let error =
                    Diagnostic::error(span, format!("two members have `@location({location})`"));
                return Err(self.sink.report(error.with_related(other, "the other one")));
            }
        }
        Ok(())
    }

    fn check_dual_source(&mut self, name: Span, located: &[(&ast::Member, &ir::Member)]) -> Result {
        let is_source =
            |member: &ir::Member| member.io.location == Some(0) && member.io.blend_src.is_some();
        let error = match *located {
            _ if let Some((stray, _)) = located.iter().find(|(_, member)| !is_source(member)) => {
                Diagnostic::error(stray.name.span, "this member is not a source for blending")
            }
            [(_, a), (second, b)] if a.io.blend_src != b.io.blend_src => {
                if a.ty == b.ty {
                    return Ok(());
                }
                let [a, b] = [a, b].map(|member| self.show(member.ty));
                let message = format!("the sources for blending differ in type: `{a}` and `{b}`");
                Diagnostic::error(self.ast[second.ty].span, message)
            }
            _ => Diagnostic::error(name, "this structure lacks one of each source for blending"),
        };
        Err(self.sink.report(error.with_note(
            "a structure that uses `@blend_src` has exactly two locations, of one type: \
             `@location(0) @blend_src(0)` and `@location(0) @blend_src(1)`",
        )))
    }
}
