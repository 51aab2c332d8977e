//! Attributes. They are skipped at first, and read once it is known what they stand on.

use smallvec::SmallVec;

use super::lex::{Token, TokenKind};
use super::{ParseErrorKind as Kind, Parsed, Parser};
use crate::{BuiltinValue, DepthMode, Interpolation, Io, Sampling};

/// The attributes that have not been read yet: each one's name, and the position after it.
pub(super) struct Attributes(SmallVec<[(Token, usize); 4]>);

impl Parser<'_> {
    pub(super) fn attributes(&mut self) -> Parsed<Attributes> {
        let mut found = SmallVec::new();
        while self.tokens.eat("@") {
            let name = self.tokens.expect_kind(TokenKind::Word, "the name of an attribute")?;
            found.push((name, self.tokens.position));
            if self.tokens.peek_text() == "(" {
                self.skip_bracketed("(", ")")?;
            }
        }
        Ok(Attributes(found))
    }

    /// Reads the attribute `name` with `read`, if it is there.
    fn take<T>(
        &mut self,
        attributes: &mut Attributes,
        name: &str,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        let Some(index) = attributes.0.iter().position(|found| self.tokens.text(found.0) == name)
        else {
            return Ok(None);
        };
        let resume = std::mem::replace(&mut self.tokens.position, attributes.0.remove(index).1);
        let value = read(self)?;
        self.tokens.position = resume;
        Ok(Some(value))
    }

    pub(super) fn flag(&mut self, attributes: &mut Attributes, name: &str) -> Parsed<bool> {
        let no_arguments = |this: &mut Self| match this.tokens.peek_text() {
            "(" => Err(this.tokens.unexpected("no arguments")),
            _ => Ok(()),
        };
        Ok(self.take(attributes, name, no_arguments)?.is_some())
    }

    /// Reads what is between the parentheses of the attribute `name`, if it is there.
    pub(super) fn attribute<T>(
        &mut self,
        attributes: &mut Attributes,
        name: &str,
        arguments: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.take(attributes, name, |this| {
            this.tokens.expect("(")?;
            let value = arguments(this)?;
            this.tokens.expect(")")?;
            Ok(value)
        })
    }

    pub(super) fn number_attribute<T: std::str::FromStr>(
        &mut self,
        attributes: &mut Attributes,
        name: &str,
    ) -> Parsed<Option<T>> {
        self.attribute(attributes, name, |this| this.tokens.number())
    }

    /// An attribute with one keyword, the other, or both.
    fn pair<A, B>(
        &mut self,
        attributes: &mut Attributes,
        name: &str,
        first: fn(&str) -> Option<A>,
        second: fn(&str) -> Option<B>,
    ) -> Parsed<(Option<A>, Option<B>)> {
        let pair = self.attribute(attributes, name, |Parser { tokens, .. }| {
            let first = tokens.accept(first);
            if first.is_some() && !tokens.eat(",") {
                return Ok((first, None));
            }
            Ok((first, Some(tokens.keyword(second, &format!("an argument of `@{name}`"))?)))
        })?;
        Ok(pair.unwrap_or_default())
    }

    /// Reads the attributes of an input or output, which must be all that are left.
    pub(super) fn io(&mut self, mut attributes: Attributes) -> Parsed<Io> {
        let rest = &mut attributes;
        let (builtin, depth_mode) =
            self.pair(rest, "builtin", BuiltinValue::from_name, DepthMode::from_name)?;
        let (interpolation, sampling) =
            self.pair(rest, "interpolate", Interpolation::from_name, Sampling::from_name)?;
        let io = Io {
            builtin,
            depth_mode,
            interpolation,
            sampling,
            location: self.number_attribute(rest, "location")?,
            color: self.number_attribute(rest, "color")?,
            blend_src: self.number_attribute(rest, "blend_src")?,
            invariant: self.flag(rest, "invariant")?,
        };
        self.refuse(attributes)?;
        Ok(io)
    }

    /// Fails if any attribute is left.
    pub(super) fn refuse(&self, attributes: Attributes) -> Parsed<()> {
        attributes.0.first().map_or(Ok(()), |&(name, _)| {
            Err(self.tokens.error(name.span, Kind::BadAttribute(self.tokens.text(name).into())))
        })
    }
}
