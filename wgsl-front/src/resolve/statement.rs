//! Statements in general, and local declarations.

use sinopia_ir_core::{Access, AddressSpace, LocalIndex, Op, Pointer, Type, TypeKind, Value};

use super::Resolver;
use super::memory::StoreUse;
use super::operand::{Meaning, Operand, Phase, Typed};
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::syntax::Behaviors;
use crate::syntax::ast::{
    Block, ExprKind, FullExpr, LocalId, Stmt, StmtKind, Variable, VariableKind,
};
use crate::{Features, Span};

impl Resolver<'_> {
    /// Lowers statements into the current block. An error in one does not stop the next.
    pub(super) fn statements(&mut self, block: Block) {
        for statement in self.ast.statements(block) {
            if self.sink.is_full() {
                return;
            }
            if let Some(terminator) = self.function.terminator {
                self.note_dead_tail(terminator, statement.span);
            }
            _ = self.statement(statement);
            if !statement.behaviors.contains(Behaviors::NEXT) {
                self.end_block(Op::Unreachable, statement.span);
            }
        }
    }

    fn statement(&mut self, statement: &Stmt) -> Result {
        let span = statement.span;
        match statement.kind {
            StmtKind::Block(block) => self.statements(block),
            StmtKind::Declare(local) => self.local_declaration(local)?,
            StmtKind::Assign { target, op, value } => self.assign(target, op, value, span)?,
            StmtKind::Increment { target, op } => self.increment(target, op, span)?,
            StmtKind::Phony(value) => self.phony(value)?,
            StmtKind::Call(call) => self.call_statement(call)?,
            StmtKind::ConstAssert(condition) => self.const_assert(condition)?,
            StmtKind::If { clauses, otherwise } => self.if_statement(clauses, otherwise, span),
            StmtKind::Switch { selector, clauses } => {
                self.switch_statement(selector, clauses, span)
            }
            StmtKind::Loop { body, continuing } => {
                self.loop_statement(statement, None, body, continuing)
            }
            StmtKind::For { init, condition, update, body } => {
                self.statements(init);
                self.loop_statement(statement, condition, body, update);
            }
            StmtKind::Break => self.break_statement(span)?,
            StmtKind::BreakIf(condition) => self.break_if(condition),
            StmtKind::Continue => self.continue_statement(span)?,
            StmtKind::Return(value) => self.return_statement(value, span)?,
            StmtKind::Discard => _ = self.emit(Op::Discard, Type::VOID, &[], span),
        }
        Ok(())
    }

    fn local_declaration(&mut self, local: LocalId) -> Result {
        let variable = &self.ast[local];
        self.locals[local.index()] = match variable.kind {
            VariableKind::Var => self.local_variable(variable)?,
            VariableKind::Let => self.let_declaration(variable)?.into(),
            _ => self.const_declaration(variable)?,
        };
        Ok(())
    }

    fn local_variable(&mut self, variable: &Variable) -> Result<Operand> {
        if let Some((space, _)) = self.variable_space(variable)?
            && space != AddressSpace::Function
        {
            let message = format!("a `{space}` variable cannot be declared in a function");
            let error = Diagnostic::error(self.ast[self.ast[variable.template][0]].span, message);
            return Err(self.sink.report(error.with_help("move it to module scope")));
        }
        let (pointee, value) = self.type_and_value(variable, Phase::Runtime)?;
        let pointer = function_pointer(pointee);
        self.check_store_type(pointer, StoreUse::Variable, self.type_span(variable))?;
        let address = self.new_variable(pointee, value, variable.name.span);
        self.name_for_debugging(address, variable);
        Ok(Operand::pointee(address, pointer))
    }

    fn new_variable(&mut self, ty: Type, initial: Option<Typed>, span: Span) -> Value {
        let ty = self.module.types.intern(TypeKind::Pointer(function_pointer(ty)));
        self.emit(Op::Var, ty, initial.map(|initial| initial.value).as_slice(), span).into()
    }

    fn let_declaration(&mut self, variable: &Variable) -> Result<Typed> {
        let (ty, value) = self.type_and_value(variable, Phase::Runtime)?;
        let mut value = value.expect("the parser requires an initializer");
        let span = self.type_span(variable);
        match self.module.types.kind(ty) {
            TypeKind::Pointer(_) => {}
            TypeKind::Texture(_) | TypeKind::Sampler { .. } => {
                self.require(
                    Features::TEXTURE_AND_SAMPLER_LET,
                    span,
                    "a `let` of a texture or sampler",
                )?;
            }
            _ => self.check_constructible(ty, "the type of a `let`", span)?,
        }
        // Pipeline creation checks each operation on an override against its constant operands. A
        // `let` is a run-time value, which those checks must not see through.
        if value.phase == Phase::Override
            || value.phase == Phase::Const && ty.is_numeric() && !self.module.overrides.is_empty()
        {
            let address = self.new_variable(ty, Some(value), variable.name.span);
            value = Typed::runtime(self.emit(Op::Load, ty, &[address], span).into(), ty, span);
        }
        self.mention(value);
        self.name_for_debugging(value.value, variable);
        Ok(Typed { phase: Phase::Runtime, ..value })
    }

    fn name_for_debugging(&mut self, value: Value, variable: &Variable) {
        if self.options.debug_file.is_some()
            && let Some(inst) = value.as_inst()
            && self.function.body.op(inst) != Op::Param
            && self.function.body.name(inst).is_none()
        {
            self.function.body.set_name(inst, &self.ast[variable.name.symbol]);
        }
    }

    fn phony(&mut self, expr: FullExpr) -> Result {
        let value = self.value(expr)?;
        if let TypeKind::BindingArray { .. } = self.module.types.kind(value.ty) {
            self.check_constructible(value.ty, "assigned to `_`", value.span)?;
        }
        self.mention(value);
        Ok(())
    }

    fn call_statement(&mut self, call: FullExpr) -> Result {
        let result = self.evaluate(call, Phase::Runtime)?;
        let callee = self.ast[call.first()];
        let ExprKind::Global(name) = callee.kind else { return Ok(()) };
        match self.globals[name.index()].meaning {
            Meaning::Function { must_use: false, .. } => Ok(()),
            Meaning::Builtin(builtin, _) if !builtin.must_use() => Ok(()),
            _ => Err(self.unused_result(callee.span, result.span)),
        }
    }

    #[cold]
    fn unused_result(&mut self, callee: Span, call: Span) -> Reported {
        let error =
            Diagnostic::error(call, format!("the result of {} must be used", self.quote(callee)));
        self.sink.report(error.with_help("to drop it on purpose, write `_ = ..;`"))
    }
}

fn function_pointer(pointee: Type) -> Pointer {
    Pointer { space: AddressSpace::Function, pointee, access: Access::ReadWrite }
}
