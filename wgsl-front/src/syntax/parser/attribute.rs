//! Attributes and diagnostic filters.

use super::Parser;
use crate::Span;
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::syntax::ast::{
    Attribute, AttributeArguments, AttributeName, AttributeName as A, DiagnosticControl, List,
    StatementAttributes,
};
use crate::syntax::token::TokenKind as T;

/// The arguments that an attribute takes.
#[derive(Clone, Copy)]
enum Form {
    None,
    /// From one up to this many expressions.
    Expressions(usize),
    /// One or two context-dependent names.
    Words,
    Diagnostic,
}

const ATTRIBUTES: [(&str, AttributeName, Form); 19] = [
    ("group", A::Group, Form::Expressions(1)),
    ("binding", A::Binding, Form::Expressions(1)),
    ("location", A::Location, Form::Expressions(1)),
    ("builtin", A::Builtin, Form::Words),
    ("compute", A::Compute, Form::None),
    ("fragment", A::Fragment, Form::None),
    ("vertex", A::Vertex, Form::None),
    ("workgroup_size", A::WorkgroupSize, Form::Expressions(3)),
    ("interpolate", A::Interpolate, Form::Words),
    ("align", A::Align, Form::Expressions(1)),
    ("size", A::Size, Form::Expressions(1)),
    ("id", A::Id, Form::Expressions(1)),
    ("diagnostic", A::Diagnostic, Form::Diagnostic),
    ("invariant", A::Invariant, Form::None),
    ("must_use", A::MustUse, Form::None),
    ("blend_src", A::BlendSrc, Form::Expressions(1)),
    ("subgroup_size", A::SubgroupSize, Form::Expressions(1)),
    ("color", A::Color, Form::Expressions(1)),
    ("input_attachment_index", A::InputAttachmentIndex, Form::Expressions(1)),
];

impl AttributeName {
    /// The name as it is written after `@`.
    pub fn spelling(self) -> &'static str {
        ATTRIBUTES.iter().find(|(_, name, _)| *name == self).map_or("", |(text, ..)| text)
    }
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn attributes(&mut self) -> Result<List<Attribute>> {
        if self.at(T::At) { self.attribute_list() } else { Ok(List::EMPTY) }
    }

    #[inline(never)]
    fn attribute_list(&mut self) -> Result<List<Attribute>> {
        let start = self.ast.pools.attributes.len();
        while self.at(T::At) {
            let attribute = self.attribute()?;
            self.ast.pools.attributes.push(attribute);
        }
        Ok(List::new(start, self.ast.pools.attributes.len()))
    }

    /// Records attributes that affect the text from `start` to here.
    pub(super) fn attach(&mut self, attributes: List<Attribute>, start: u32) {
        if !attributes.is_empty() {
            let range = self.span_from(start);
            self.ast.statement_attributes.push(StatementAttributes { attributes, range });
        }
    }

    /// Reports any attributes, as `what` takes none.
    pub(super) fn forbid(&mut self, attributes: List<Attribute>, what: &str) {
        if let Some(first) = self.ast[attributes].first() {
            self.sink.error(first.span, format!("{what} cannot have attributes"));
        }
    }

    fn attribute(&mut self) -> Result<Attribute> {
        let start = self.bump().span.start;
        if !matches!(self.token.kind, T::Identifier | T::Diagnostic | T::Const) {
            return Err(self.unexpected("the name of an attribute"));
        }
        let word = self.bump().span;
        let text = self.ast.text(word);
        let Some(&(_, name, form)) = ATTRIBUTES.iter().find(|(known, ..)| *known == text) else {
            return Err(self.unknown_attribute(word));
        };
        let arguments = match form {
            Form::None if self.at(T::LeftParen) => {
                let message = format!("`@{text}` takes no arguments and no parentheses");
                return Err(self.sink.error(self.token.span, message));
            }
            Form::None => AttributeArguments::None,
            Form::Expressions(most) => self.expression_arguments(text, most)?,
            Form::Words => self.word_arguments()?,
            Form::Diagnostic => AttributeArguments::Diagnostic(self.diagnostic_control()?),
        };
        Ok(Attribute { name, arguments, span: self.span_from(start) })
    }

    fn expression_arguments(&mut self, name: &str, most: usize) -> Result<AttributeArguments> {
        if !self.at(T::LeftParen) {
            return Err(self.missing(T::LeftParen));
        }
        let start = self.token.span.start;
        let arguments = self.full_expression_list(T::RightParen)?;
        if arguments.is_empty() || arguments.len() > most {
            let count = if most == 1 { "1 argument" } else { &format!("1 to {most} arguments") };
            let message = format!("`@{name}` takes {count}, but has {}", arguments.len());
            return Err(self.sink.error(self.span_from(start), message));
        }
        Ok(AttributeArguments::Expressions(arguments))
    }

    fn word_arguments(&mut self) -> Result<AttributeArguments> {
        let opening = self.token.span;
        self.expect(T::LeftParen)?;
        let first = self.ident("a name")?;
        let mut second = None;
        if self.eat(T::Comma) && !self.at(T::RightParen) {
            second = Some(self.ident("a name")?);
            self.eat(T::Comma);
        }
        self.close(T::RightParen, opening)?;
        Ok(AttributeArguments::Words(first, second))
    }

    pub(super) fn diagnostic_control(&mut self) -> Result<DiagnosticControl> {
        let opening = self.token.span;
        self.expect(T::LeftParen)?;
        let severity = self.ident("a severity")?;
        self.expect(T::Comma)?;
        let (mut category, mut rule) = (None, self.ident("the name of a rule")?);
        if self.eat(T::Dot) {
            (category, rule) = (Some(rule), self.ident("the name of a rule")?);
        }
        self.eat(T::Comma);
        self.close(T::RightParen, opening)?;
        Ok(DiagnosticControl { severity, category, rule })
    }

    #[cold]
    fn unknown_attribute(&mut self, word: Span) -> Reported {
        let text = self.ast.text(word);
        self.sink.report(match text {
            "const" => Diagnostic::error(word, "only built-in functions can be `@const`"),
            _ => Diagnostic::error(word, format!("unknown attribute `@{text}`"))
                .with_suggestion(text, ATTRIBUTES.map(|(known, ..)| known)),
        })
    }
}
