//! Module-scope declarations, and what local ones share with them.

use sinopia_ir_core::layout::Rules;
use sinopia_ir_core::{
    Access, AddressSpace, Global, Member, Override, Pointer, Scalar, Struct, Type, TypeError,
    TypeFlags,
};

use super::Resolver;
use super::access::SEARCHED_MEMBERS;
use super::expression::expect_early;
use super::memory::StoreUse;
use super::operand::{Meaning, Operand, Phase, Typed};
use crate::Span;
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::limits::MAX_STRUCT_MEMBERS;
use crate::syntax::ast::{self, Decl, DeclKind, FullExpr, Variable, VariableKind};

impl Resolver<'_> {
    pub(super) fn declaration(&mut self, decl: &Decl) {
        let meaning = match &decl.kind {
            DeclKind::Variable(variable) => match variable.kind {
                VariableKind::Var => self.global_variable(variable),
                VariableKind::Override => self.override_declaration(variable),
                _ => self.const_declaration(variable),
            },
            DeclKind::Alias { ty, .. } => self.type_of(*ty).map(Operand::of_type),
            DeclKind::Struct(structure) => self.structure(structure).map(Operand::of_type),
            DeclKind::Function(function) => self.function(function, decl.exprs().len()),
            DeclKind::ConstAssert(condition) => {
                self.const_assert(*condition).map(|()| Operand::of(Meaning::Void))
            }
        };
        if let Some(name) = decl.name() {
            self.globals[name.symbol.index()] = meaning.unwrap_or(Operand::of(Meaning::Invalid));
        }
    }

    pub(super) fn const_assert(&mut self, expr: FullExpr) -> Result {
        let condition = self.condition(expr, Phase::Const)?;
        if !self.module.constants.is_zero(expect_early(condition)) {
            return Ok(());
        }
        let mut error =
            Diagnostic::error(condition.span, "assertion failed").with_label("this is false");
        for side in self.compared_values(expr).into_iter().flatten() {
            let literal = self.module.constants.as_literal(expect_early(side));
            let value = literal.map(|literal| match literal.scalar() {
                Scalar::Bool => literal.to_bool().to_string(),
                Scalar::F32 => format!("{:?}", literal.to_float() as f32),
                scalar if scalar.is_float() => format!("{:?}", literal.to_float()),
                _ => literal.to_int().to_string(),
            });
            if let Some(value) = value.filter(|value| value != self.ast.text(side.span)) {
                error = error.with_note(format!("{} is {value}", self.quote(side.span)));
            }
        }
        Err(self.sink.report(error))
    }

    /// Resolves the type and the initializer of a declaration, and converts the one to the other.
    /// Only a `const` can stay abstract.
    pub(super) fn type_and_value(
        &mut self,
        variable: &Variable,
        deadline: Phase,
    ) -> Result<(Type, Option<Typed>)> {
        let ty = variable.ty.map(|ty| self.type_of(ty)).transpose();
        let value = variable.initializer.map(|value| self.value_by(value, deadline)).transpose();
        let value = match (ty?, value?) {
            (Some(ty), None) => return Ok((ty, None)),
            (Some(ty), Some(value)) => {
                let declared = self.type_span(variable);
                self.convert_for(value, ty, |error| {
                    error.with_related(declared, "because of this type")
                })?
            }
            (None, Some(value)) if variable.kind == VariableKind::Const => value,
            (None, Some(value)) => self.concretize(value)?,
            (None, None) => {
                let name = self.ast.name(variable.name.symbol);
                let message = format!("`{name}` needs a type or an initializer");
                return Err(self.sink.error(variable.name.span, message));
            }
        };
        Ok((value.ty, Some(value)))
    }

    /// Where a declaration gets its type from.
    pub(super) fn type_span(&self, variable: &Variable) -> Span {
        variable.ty.or(variable.initializer).map_or(variable.name.span, |expr| self.ast[expr].span)
    }

    pub(super) fn const_declaration(&mut self, variable: &Variable) -> Result<Operand> {
        let (_, value) = self.type_and_value(variable, Phase::Const)?;
        Ok(value.expect("the parser requires an initializer").into())
    }

    fn override_declaration(&mut self, variable: &Variable) -> Result<Operand> {
        let (ty, value) = self.type_and_value(variable, Phase::Override)?;
        if !ty.is_scalar() || !self.is_constructible(ty) {
            let message = format!("an `override` must be a scalar, found `{}`", self.show(ty));
            return Err(self.sink.error(self.type_span(variable), message));
        }
        let span = variable.name.span;
        let id = self.override_id(variable).unwrap_or_default();
        let (name, default) = (self.ast[variable.name.symbol].into(), value.map(expect_early));
        let id = self.module.overrides.add(Override { name, ty, id, default, span });
        let value = self.module.constants.of_override(ty, id).into();
        Ok(Typed { value, phase: Phase::Override, ty, span }.into())
    }

    /// The address space and access mode after `var`, if there are any.
    pub(super) fn variable_space(
        &mut self,
        variable: &Variable,
    ) -> Result<Option<(AddressSpace, Access)>> {
        let (space, access) = match self.ast[variable.template] {
            [] => return Ok(None),
            [space] => (space, None),
            [space, access] => (space, Some(access)),
            [_, _, extra, ..] => {
                let message = "`var` takes only an address space and an access mode";
                return Err(self.sink.error(self.ast[extra].span, message));
            }
        };
        let space = self.evaluate(space, Phase::Override)?;
        let access = access.map(|access| self.evaluate(access, Phase::Override)).transpose()?;
        self.space_and_access(space, access).map(Some)
    }

    fn global_variable(&mut self, variable: &Variable) -> Result<Operand> {
        let written = self.variable_space(variable);
        let (pointee, value) = self.type_and_value(variable, Phase::Override)?;
        let is_handle = self.module.types.flags(pointee).contains(TypeFlags::HANDLE);
        let (space, access) = match written? {
            None if is_handle => (AddressSpace::Handle, Access::Read),
            None | Some((AddressSpace::Function, _)) => return Err(self.needs_space(variable)),
            Some(written) => written,
        };
        let pointer = Pointer { space, pointee, access };
        self.check_store_type(pointer, StoreUse::Variable, self.type_span(variable))?;
        if let Some(value) = value.filter(|_| space != AddressSpace::Private) {
            let message = format!("a `{space}` variable cannot have an initializer");
            let note = "only `private` and `function` variables can";
            self.sink.report(Diagnostic::error(value.span, message).with_note(note));
        }
        let ty = self.module.types.pointer(space, pointee, access);
        let mut global = Global::new(&self.ast[variable.name.symbol], ty);
        (global.initializer, global.span) = (value.map(expect_early), variable.name.span);
        _ = self.global_attributes(variable, &mut global);
        Ok(Operand::pointee(self.module.globals.add(global).into(), pointer))
    }

    #[cold]
    fn needs_space(&mut self, variable: &Variable) -> Reported {
        let error = match self.ast[variable.template].first() {
            Some(&space) => {
                let message = "a module-scope variable cannot be in the `function` address space";
                Diagnostic::error(self.ast[space].span, message)
            }
            None => Diagnostic::error(
                variable.name.span,
                "a module-scope variable needs an address space",
            ),
        };
        let help = "write `var<private>`, `var<workgroup>`, `var<uniform>` or `var<storage>`";
        self.sink.report(error.with_help(help))
    }

    fn structure(&mut self, structure: &ast::Struct) -> Result<Type> {
        let declared = &self.ast[structure.members];
        if let Some(extra) = declared.get(MAX_STRUCT_MEMBERS) {
            let message = format!("a structure can have at most {MAX_STRUCT_MEMBERS} members");
            return Err(self.sink.error(extra.name.span, message));
        }
        let mut members = Vec::with_capacity(declared.len());
        for (index, member) in declared.iter().enumerate() {
            members.extend(self.struct_member(member, index + 1 == declared.len()));
        }
        if members.len() < declared.len() {
            return Err(Reported);
        }
        self.check_struct_locations(structure, &members)?;
        match self.module.types.lay_out(Rules::Wgsl, &self.ast[structure.name.symbol], members) {
            Ok(laid_out) => {
                let ty =
                    self.module.types.add_struct(Struct { span: structure.name.span, ..laid_out });
                self.index_members(ty, declared).map(|()| ty)
            }
            Err(error @ TypeError::Member { index, .. }) => {
                Err(self.bad_composite(error, declared[index].name.span))
            }
            Err(error) => Err(self.bad_composite(error, structure.name.span)),
        }
    }

    fn struct_member(&mut self, member: &ast::Member, is_last: bool) -> Result<Member> {
        let ty = self.type_of(member.ty)?;
        let what = if is_last { "a member of a structure" } else { "this member of a structure" };
        self.check_part(ty, is_last, what, self.ast[member.ty].span)?;
        let (placement, io) = self.member_attributes(member, ty)?;
        Ok(Member { placement, io, ..Member::new(&self.ast[member.name.symbol], ty) })
    }

    /// Checks that the members' names differ, and makes those of a large structure quick to find.
    fn index_members(&mut self, ty: Type, members: &[ast::Member]) -> Result {
        for (index, ast::Member { name, .. }) in members.iter().enumerate() {
            let earlier = if members.len() > SEARCHED_MEMBERS {
                self.member_indices.insert((ty, name.symbol), index as u32).map(|at| at as usize)
            } else {
                members[..index].iter().position(|earlier| earlier.name.symbol == name.symbol)
            };
            if let Some(earlier) = earlier {
                let message = format!("two members are called `{}`", &self.ast[name.symbol]);
                let error = Diagnostic::error(name.span, message);
                return Err(self
                    .sink
                    .report(error.with_related(members[earlier].name.span, "the first")));
            }
        }
        Ok(())
    }
}
