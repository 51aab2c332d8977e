//! Directives and declarations.

use super::Parser;
use crate::Features;
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::syntax::ast::{
    Attribute, Decl, DeclKind, Function, Ident, List, Member, Struct, Variable, VariableKind, id,
};
use crate::syntax::token::TokenKind as T;

impl Parser<'_, '_> {
    pub(super) fn module(&mut self) {
        let mut directives_allowed = true;
        while !self.at(T::End) && !self.sink.is_full() {
            let start = self.token.span.start;
            let parsed = if matches!(self.token.kind, T::Enable | T::Requires | T::Diagnostic) {
                if !directives_allowed {
                    self.sink
                        .error(self.token.span, "directives must come before all declarations");
                }
                self.directive()
            } else {
                directives_allowed = false;
                if self.eat(T::Semicolon) { Ok(()) } else { self.declaration() }
            };
            if parsed.is_err() {
                self.skip_declaration(start);
            }
        }
    }

    fn directive(&mut self) -> Result {
        let keyword = self.bump().kind;
        if keyword == T::Diagnostic {
            let control = self.diagnostic_control()?;
            self.ast.global_filters.push(control);
            return self.expect(T::Semicolon);
        }
        let kind = if keyword == T::Enable { Features::EXTENSIONS } else { Features::LANGUAGE };
        loop {
            let name = self.ident("the name of an extension")?;
            match Features::from_wgsl_name(&self.ast[name.symbol]) {
                Some(feature) if (kind & self.allowed).contains(feature) => {
                    self.ast.features |= feature.with_implied();
                }
                _ if self.sink.is_full() => return Err(Reported),
                feature => self.unavailable_feature(name, feature, kind),
            }
            if !self.eat(T::Comma) || self.at(T::Semicolon) {
                return self.expect(T::Semicolon);
            }
        }
    }

    /// `kind` is the set of features that the directive can name.
    #[cold]
    fn unavailable_feature(&mut self, name: Ident, feature: Option<Features>, kind: Features) {
        let text = &self.ast[name.symbol];
        let (noun, other_noun, other_directive) = match kind {
            Features::EXTENSIONS => ("extension", "a language feature", "requires"),
            _ => ("language feature", "an extension", "enable"),
        };
        let error = |message| Diagnostic::error(name.span, message);
        self.sink.report(match feature {
            None => {
                error(format!("unknown {noun} `{text}`")).with_suggestion(text, kind.wgsl_names())
            }
            Some(feature) if kind.contains(feature) => {
                error(format!("the {noun} `{text}` is not allowed in this environment"))
            }
            Some(_) => error(format!("`{text}` is {other_noun}"))
                .with_help(format!("write `{other_directive} {text};`")),
        });
    }

    fn declaration(&mut self) -> Result {
        let (start, first_expr) = (self.token.span.start, self.ast.exprs.len() as u32);
        let attributes = self.attributes()?;
        let kind = match self.token.kind {
            T::Var => DeclKind::Variable(self.variable(VariableKind::Var, attributes)?),
            T::Override => DeclKind::Variable(self.variable(VariableKind::Override, attributes)?),
            T::Const => {
                self.forbid(attributes, "a `const` declaration");
                DeclKind::Variable(self.variable(VariableKind::Const, List::EMPTY)?)
            }
            T::Alias => {
                self.forbid(attributes, "an alias");
                self.bump();
                let name = self.ident("the name of the alias")?;
                self.expect(T::Equal)?;
                DeclKind::Alias { name, ty: self.type_specifier()? }
            }
            T::ConstAssert => {
                self.forbid(attributes, "an assertion");
                self.bump();
                DeclKind::ConstAssert(self.full_expression()?)
            }
            T::Struct => {
                self.forbid(attributes, "a structure");
                DeclKind::Struct(self.structure()?)
            }
            T::Fn => DeclKind::Function(self.function(attributes, start)?),
            _ => return Err(self.not_a_declaration()),
        };
        if !matches!(kind, DeclKind::Struct(_) | DeclKind::Function(_)) {
            self.expect(T::Semicolon)?;
        }
        self.declare_global(Decl { kind, exprs: first_expr..self.ast.exprs.len() as u32 });
        Ok(())
    }

    #[cold]
    fn not_a_declaration(&mut self) -> Reported {
        let help = match self.ast.text(self.token.span) {
            "let" => "`let` belongs in functions; at module scope, write `const`",
            "type" | "typedef" | "using" => "name a type with `alias Name = T;`",
            "}" => "no `{` is open here",
            _ => "declarations start with `fn`, `struct`, `var`, `const`, `override` or `alias`",
        };
        self.unexpected_with_help("a declaration", help)
    }

    /// Parses from the keyword of a variable or value declaration up to its semicolon.
    pub(super) fn variable(
        &mut self,
        kind: VariableKind,
        attributes: List<Attribute>,
    ) -> Result<Variable> {
        self.bump();
        let mut template = List::EMPTY;
        if kind == VariableKind::Var && self.at(T::TemplateStart) {
            template = self.full_expression_list(T::TemplateEnd)?;
            self.require_template_arguments(template.len())?;
        }
        let name = self.ident("a name")?;
        let ty = if self.eat(T::Colon) { Some(self.type_specifier()?) } else { None };
        let initializer = if self.eat(T::Equal) { Some(self.full_expression()?) } else { None };
        if initializer.is_none() && matches!(kind, VariableKind::Let | VariableKind::Const) {
            let help = match self.token.kind {
                T::Identifier => "the type comes after the name, as in `x: f32`",
                _ => "only `var` and `override` can be declared without a value",
            };
            return Err(self.unexpected_with_help("`=`", help));
        }
        Ok(Variable { kind, name, attributes, template, ty, initializer })
    }

    fn structure(&mut self) -> Result<Struct> {
        self.bump();
        let name = self.ident("the name of the structure")?;
        if !self.at(T::LeftBrace) {
            return Err(self.missing(T::LeftBrace));
        }
        let first = self.ast.pools.members.len();
        self.list(T::RightBrace, |parser| {
            let member = parser.typed_name("the name of a member")?;
            parser.ast.pools.members.push(member);
            Ok(())
        })
        .inspect_err(|_| self.skip_rest_of_block())?;
        let members = List::new(first, self.ast.pools.members.len());
        if members.is_empty() {
            self.sink.error(name.span, "a structure needs at least one member");
        }
        Ok(Struct { name, members })
    }

    /// Parses `@attributes name: type`, the form of members and parameters.
    fn typed_name(&mut self, what: &str) -> Result<Member> {
        let attributes = self.attributes()?;
        let name = self.ident(what)?;
        if !self.eat(T::Colon) {
            let help = "the type comes after the name, as in `x: f32`";
            return Err(self.unexpected_with_help("`:`", help));
        }
        Ok(Member { name, attributes, ty: self.type_specifier()? })
    }

    fn function(&mut self, attributes: List<Attribute>, start: u32) -> Result<Function> {
        self.bump();
        let name = self.ident("the name of the function")?;
        if !self.at(T::LeftParen) {
            return Err(self.missing(T::LeftParen));
        }
        let first_local = self.ast.locals.len() as u32;
        self.list(T::RightParen, Self::parameter)?;
        let parameters = first_local..self.ast.locals.len() as u32;
        let (mut return_attributes, mut return_type) = (List::EMPTY, None);
        if self.eat(T::Arrow) {
            return_attributes = self.attributes()?;
            return_type = Some(self.type_specifier()?);
        }
        let first_statement = self.ast.statements.len();
        // Parameters come into scope only here, and share the scope of the body.
        let body = self.scoped(|parser| {
            parameters.clone().for_each(|parameter| parser.declare_local(id(parameter)));
            parser.block_in_this_scope()
        })?;
        Ok(Function {
            name,
            attributes,
            locals: first_local..self.ast.locals.len() as u32,
            parameter_count: parameters.len() as u32,
            return_attributes,
            return_type,
            body,
            statement_count: (self.ast.statements.len() - first_statement) as u32,
            span: self.span_from(start),
        })
    }

    fn parameter(&mut self) -> Result {
        let Member { name, attributes, ty } = self.typed_name("the name of a parameter")?;
        self.ast.locals.alloc(Variable {
            kind: VariableKind::Parameter,
            name,
            attributes,
            template: List::EMPTY,
            ty: Some(ty),
            initializer: None,
        });
        Ok(())
    }
}
