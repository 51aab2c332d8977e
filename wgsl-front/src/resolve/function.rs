//! Function declarations.

use sinopia_ir_core::{
    AddressSpace, Block, Body, Function, Inst, LocalIndex, Op, Param, Type, TypeFlags,
};

use super::Resolver;
use super::control_flow::Jumps;
use super::operand::{Meaning, Operand, Typed};
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::limits::MAX_PARAMETERS;
use crate::syntax::Behaviors;
use crate::syntax::ast::{self, AttributeName, FullExpr, LocalId, Locals, Variable};
use crate::{Features, Span};

/// The function whose body is being lowered.
pub(super) struct FunctionState {
    pub body: Body,
    /// The block that instructions go to.
    pub block: Block,
    /// The terminator of that block, once it has one. What follows cannot be reached.
    pub terminator: Option<Inst>,
    /// The return type and its place, if there is one.
    pub result: Option<(Type, Span)>,
    pub jumps: Jumps,
    pub locals: Locals,
}

impl Default for FunctionState {
    fn default() -> Self {
        Self {
            body: Body::default(),
            block: Body::ENTRY,
            terminator: None,
            result: None,
            jumps: Jumps::default(),
            locals: Locals::default(),
        }
    }
}

impl Resolver<'_> {
    /// `steps` is the number of expressions in the declaration, a guide to the size of its body.
    pub(super) fn function(&mut self, declared: &ast::Function, steps: usize) -> Result<Operand> {
        let params = self.parameters(declared);
        let result = declared.return_type.map(|ty| self.return_type(ty)).transpose();
        let (params, result) = (params?, result?);
        let mut function = Function {
            name: self.ast[declared.name.symbol].into(),
            params,
            result: result.map_or(Type::VOID, |(ty, _)| ty),
            result_io: Default::default(),
            entry_point: None,
            body: Body::default(),
            span: declared.name.span,
        };
        _ = self.function_attributes(declared, &mut function);

        // An entry point's inputs and outputs become instructions later.
        let spare = if function.entry_point.is_some() { 12 } else { 0 };
        let body = Body::with_capacity(steps / 2 + declared.statement_count as usize * 3 + spare);
        self.function =
            FunctionState { body, result, locals: declared.locals(), ..Default::default() };
        for (local, param) in declared.parameters().zip(&function.params) {
            let value = self.function.body.add_param(Body::ENTRY, param.ty);
            if let Some(inst) = value.as_inst() {
                self.function.body.set_span(inst, self.ast[local].name.span);
            }
            self.locals[local.index()] = Typed::runtime(value, param.ty, Span::NONE).into();
        }
        self.function_body(declared);
        function.body = std::mem::take(&mut self.function).body;

        let must_use = self.ast.attribute(declared.attributes, AttributeName::MustUse).is_some();
        Ok(Operand::of(Meaning::Function { id: self.module.functions.add(function), must_use }))
    }

    fn parameters(&mut self, declared: &ast::Function) -> Result<Vec<Param>> {
        if let Some(extra) = declared.parameters().nth(MAX_PARAMETERS) {
            let message = format!("a function can have at most {MAX_PARAMETERS} parameters");
            return Err(self.sink.error(self.ast[extra].name.span, message));
        }
        let mut params = Vec::with_capacity(declared.parameters().len());
        params.extend(declared.parameters().filter_map(|local| self.parameter(local).ok()));
        if params.len() == declared.parameters().len() { Ok(params) } else { Err(Reported) }
    }

    fn parameter(&mut self, local: LocalId) -> Result<Param> {
        let Variable { name, ty, .. } = self.ast[local];
        let expr = ty.expect("the parser requires a type");
        let (ty, span) = (self.type_of(expr)?, self.ast[expr].span);
        match self.module.types.as_pointer(ty).map(|pointer| pointer.space) {
            Some(AddressSpace::Function | AddressSpace::Private) => {}
            Some(space) => {
                let what = format_args!("a parameter that points into `{space}`");
                self.require(Features::UNRESTRICTED_POINTER_PARAMETERS, span, what)?;
            }
            None if self.module.types.flags(ty).contains(TypeFlags::HANDLE) => {}
            None => self.check_constructible(ty, "the type of a parameter", span)?,
        }
        Ok(Param::new(&self.ast[name.symbol], ty))
    }

    fn return_type(&mut self, expr: FullExpr) -> Result<(Type, Span)> {
        let (ty, span) = (self.type_of(expr)?, self.ast[expr].span);
        self.check_constructible(ty, "returned from a function", span)?;
        Ok((ty, span))
    }

    fn function_body(&mut self, declared: &ast::Function) {
        self.statements(declared.body);
        let closing_brace = Span::new(declared.span.end - 1, declared.span.end);
        if let Some((ty, span)) = self.function.result
            && self.ast.behaviors(declared.body).contains(Behaviors::NEXT)
        {
            let message =
                format!("`{}` can end without returning a value", &self.ast[declared.name.symbol]);
            let error = Diagnostic::error(closing_brace, message)
                .with_label("expected a `return` before this")
                .with_related(span, format!("it must return `{}`", self.show(ty)));
            self.sink.report(error);
        }
        self.end_block(Op::Return, closing_brace);
    }
}
