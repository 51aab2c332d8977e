//! Looks up names, and explains those that are unknown or the wrong kind of thing.

use sinopia_ir_core::LocalIndex;

use super::Resolver;
use super::operand::{Meaning, Operand, Phase};
use super::predeclared::{Enumerant, Predeclared};
use crate::Span;
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::syntax::Symbol;
use crate::syntax::ast::{DeclKind, ExprKind, LocalId, Variable};

impl<'a> Resolver<'a> {
    #[inline]
    pub(super) fn push_local(&mut self, local: LocalId, span: Span) -> Result {
        match self.locals[local.index()].meaning {
            Meaning::Invalid => return Err(Reported),
            Meaning::Skipped(jump) => return Err(self.skipped_declaration(local, jump, span)),
            _ => self.push(self.locals[local.index()]),
        }
        self.finish_name(ExprKind::Local(local), span)
    }

    #[inline]
    pub(super) fn push_global(&mut self, symbol: Symbol, span: Span) -> Result {
        match self.globals[symbol.index()].meaning {
            Meaning::Invalid => return Err(Reported),
            // Declarations are resolved before their uses, so this is none of them.
            Meaning::Unresolved => {
                let found = self.predeclared(symbol, span);
                self.globals[symbol.index()] = found.unwrap_or(Operand::of(Meaning::Invalid));
                found?;
            }
            _ => {}
        }
        self.push(self.globals[symbol.index()]);
        self.finish_name(ExprKind::Global(symbol), span)
    }

    #[inline(never)]
    fn predeclared(&mut self, symbol: Symbol, span: Span) -> Result<Operand> {
        let name = self.ast.name(symbol);
        let Some(predeclared) = Predeclared::named(name) else {
            return Err(self.unknown_name(name, span));
        };
        self.require(predeclared.feature(), span, format_args!("`{name}`"))?;
        Ok(match predeclared {
            Predeclared::Numeric(ty) => Operand::of_type(ty),
            Predeclared::Handle(kind) => Operand::of_type(self.module.types.intern(kind)),
            Predeclared::Generator(generator) => Operand::of(Meaning::Generator(generator)),
            Predeclared::Enumerant(enumerant) => Operand::of(Meaning::Enumerant(enumerant)),
            Predeclared::Builtin(builtin) => Operand::of(Meaning::Builtin(builtin, None)),
            Predeclared::Bitcast => Operand::of(Meaning::Bitcast),
        })
    }

    /// Gives the name on top of the stack its place, and checks that what it stands for is known as
    /// early as the current expression must be.
    #[inline(always)]
    fn finish_name(&mut self, name: ExprKind, span: Span) -> Result {
        self.top().span = span;
        if self.evaluation.deadline == Phase::Runtime {
            return Ok(());
        }
        let phase = match self.top().meaning {
            Meaning::Value(_, phase) => phase,
            Meaning::Reference(_) | Meaning::Function { .. } => Phase::Runtime,
            Meaning::Builtin(builtin, _) if !builtin.is_const() => Phase::Runtime,
            _ => Phase::Const,
        };
        if phase <= self.evaluation.deadline { Ok(()) } else { Err(self.late(span, name)) }
    }

    #[cold]
    fn late(&mut self, span: Span, name: ExprKind) -> Reported {
        let error = self.too_late(span);
        self.sink.report(match self.variable_named(name) {
            Some(variable) => {
                let remark = format!("it is declared here as {}", variable.kind.noun());
                error.with_related(variable.name.span, remark)
            }
            None => error.with_note("only constructors and `@const` built-in functions run early"),
        })
    }

    /// The error for using the text at `span` in an expression that is evaluated before it can be.
    #[cold]
    pub(super) fn too_late(&self, span: Span) -> Diagnostic {
        let (needed, when) = match self.evaluation.deadline {
            Phase::Const => ("a const-expression", "shader"),
            _ => ("a const- or override-expression", "pipeline"),
        };
        Diagnostic::error(span, format!("{} cannot be used in {needed}", self.quote(span)))
            .with_label(format!("this must be known when the {when} is created"))
    }

    /// The declaration of the variable or value that an expression names, if it names one.
    pub(super) fn variable_named(&self, name: ExprKind) -> Option<&'a Variable> {
        match name {
            ExprKind::Local(local) => Some(&self.ast[local]),
            ExprKind::Global(symbol) => match &self.ast[self.ast.symbols[symbol].declaration?].kind
            {
                DeclKind::Variable(variable) => Some(variable),
                _ => None,
            },
            _ => None,
        }
    }

    #[cold]
    fn skipped_declaration(&mut self, local: LocalId, jump: Span, span: Span) -> Reported {
        let name = self.ast.text(span);
        let message = format!("`continuing` uses `{name}`, whose declaration a `continue` skips");
        let error = Diagnostic::error(span, message)
            .with_related(jump, "this jumps to `continuing`")
            .with_related(self.ast[local].name.span, format!("before `{name}` is declared"))
            .with_help("move the declaration above the `continue`");
        self.sink.report(error)
    }

    #[cold]
    fn unknown_name(&mut self, name: &str, span: Span) -> Reported {
        if self.sink.is_full() {
            return Reported;
        }
        let ast = self.ast;
        let error = Diagnostic::error(span, format!("cannot find `{name}` in this scope"));
        let locals = self.function.locals.clone().map(|local| ast[local].name);
        if let Some(local) = locals.clone().find(|local| &ast[local.symbol] == name) {
            let remark = if local.span.start < span.start {
                "this declaration is not in scope there"
            } else {
                "it is not declared until here"
            };
            return self.sink.report(error.with_related(local.span, remark));
        }
        if let Some(wgsl) = wgsl_for(name) {
            return self.sink.report(error.with_help(format!("in WGSL, write `{wgsl}`")));
        }
        let predeclared: Vec<_> = Predeclared::names().collect();
        let earlier: Vec<_> = locals.take_while(|local| local.span.start < span.start).collect();
        let candidates = earlier
            .into_iter()
            .rev()
            .chain(ast.decls.values().filter_map(|decl| decl.name()))
            .map(|declared| ast.name(declared.symbol))
            .chain(predeclared.iter().map(String::as_str));
        self.sink.report(error.with_suggestion(name, candidates))
    }

    /// The text at `span` in backquotes, or a stand-in if it is too long for a message.
    #[cold]
    pub(super) fn quote(&self, span: Span) -> String {
        let text = self.ast.text(span);
        if text.len() > 48 || text.contains(char::is_control) {
            return "this expression".to_owned();
        }
        format!("`{text}`")
    }

    /// Reports that `found` is not the `expected` kind of thing, such as "a type".
    #[cold]
    pub(super) fn wrong_kind(&mut self, expected: &str, found: Operand) -> Reported {
        let text = self.quote(found.span);
        let description = match found.meaning {
            Meaning::Value(..) | Meaning::Reference(_) => {
                format!("a value of type `{}`", self.show(found.ty))
            }
            Meaning::Type | Meaning::Generator(_) => format!("the type {text}"),
            Meaning::Enumerant(Enumerant::AddressSpace(_)) => format!("the address space {text}"),
            Meaning::Enumerant(Enumerant::Access(_)) => format!("the access mode {text}"),
            Meaning::Enumerant(Enumerant::TexelFormat(_)) => format!("the texel format {text}"),
            Meaning::Enumerant(Enumerant::Majorness { .. }) => format!("the matrix order {text}"),
            Meaning::Void => "a call that returns nothing".to_owned(),
            _ => format!("the function {text}"),
        };
        let mut error =
            Diagnostic::error(found.span, format!("expected {expected}, found {description}"));
        let name = self.ast.text(found.span);
        if matches!(found.meaning, Meaning::Value(..) | Meaning::Reference(_))
            && Predeclared::named(name).is_some()
        {
            error = error.with_note(format!("a declaration hides the predeclared `{name}`"));
        } else if expected == "a value"
            && !matches!(found.meaning, Meaning::Enumerant(_) | Meaning::Void)
        {
            error = error.with_help(format!("to call it, add parentheses: `{name}(..)`"));
        }
        self.sink.report(error)
    }
}

/// WGSL's word for something that GLSL or HLSL spells differently.
fn wgsl_for(name: &str) -> Option<&'static str> {
    Some(match name {
        "float" => "f32",
        "half" => "f16",
        "int" => "i32",
        "uint" => "u32",
        "float2" => "vec2f",
        "float3" => "vec3f",
        "float4" => "vec4f",
        "ivec2" | "int2" => "vec2i",
        "ivec3" | "int3" => "vec3i",
        "ivec4" | "int4" => "vec4i",
        "uvec2" | "uint2" => "vec2u",
        "uvec3" | "uint3" => "vec3u",
        "uvec4" | "uint4" => "vec4u",
        "mat2" | "float2x2" => "mat2x2f",
        "mat3" | "float3x3" => "mat3x3f",
        "mat4" | "float4x4" => "mat4x4f",
        "lerp" => "mix",
        "rsqrt" => "inverseSqrt",
        "dFdx" | "ddx" => "dpdx",
        "dFdy" | "ddy" => "dpdy",
        "push_constant" => "immediate",
        _ => return None,
    })
}
