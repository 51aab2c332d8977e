//! The attributes of functions, and of entry points in particular.

use sinopia_ir_core::{self as ir, Const, EntryPoint, Stage, Type};
use smallvec::SmallVec;

use super::Resolver;
use super::attributes::Target;
use super::expression::expect_early;
use super::operand::{Phase, Typed};
use crate::diagnostic::{Diagnostic, Result};
use crate::syntax::ast::{self, Attribute, AttributeName as A, List};

impl Resolver<'_> {
    /// Checks the attributes on a function and in its signature, and records what they say.
    pub(super) fn function_attributes(
        &mut self,
        declaration: &ast::Function,
        function: &mut ir::Function,
    ) -> Result {
        let list = declaration.attributes;
        self.check_attributes(list, Target::Function)?;
        if self.ast.attribute(list, A::MustUse).is_some() && declaration.return_type.is_none() {
            let message = "`@must_use` needs a function that returns a value";
            return Err(self.attribute_error(list, A::MustUse, message));
        }
        let stage = self.stage(list)?;
        let target = if stage.is_some() { Target::StageIo } else { Target::Signature };
        let mut outcome = self.check_attributes(declaration.return_attributes, target);
        for param in declaration.parameters() {
            outcome = outcome.and(self.check_attributes(self.ast[param].attributes, target));
        }
        let Some(stage) = stage else { return outcome };
        let mut entry_point = EntryPoint::new(stage);
        function.entry_point = Some(entry_point);
        outcome?;
        let inputs = self.inputs(stage, declaration, function);
        let outputs = self.outputs(stage, declaration, function);
        if stage == Stage::Compute {
            entry_point.workgroup_size = Some(self.workgroup_size(declaration)?);
            entry_point.subgroup_size = self.subgroup_size(list)?;
            function.entry_point = Some(entry_point);
        }
        inputs.and(outputs)
    }

    fn stage(&mut self, list: List<Attribute>) -> Result<Option<Stage>> {
        let mut stages = self.ast[list].iter().filter_map(|attribute| match attribute.name {
            A::Vertex => Some((Stage::Vertex, attribute.span)),
            A::Fragment => Some((Stage::Fragment, attribute.span)),
            A::Compute => Some((Stage::Compute, attribute.span)),
            _ => None,
        });
        let first = stages.next();
        if let (Some((_, first)), Some((_, second))) = (first, stages.next()) {
            let error =
                Diagnostic::error(second, "a function can be the entry point of only one stage");
            return Err(self.sink.report(error.with_related(first, "its first stage")));
        }
        let stage = first.map(|(stage, _)| stage);
        for name in [A::WorkgroupSize, A::SubgroupSize] {
            if stage != Some(Stage::Compute) && self.ast.attribute(list, name).is_some() {
                let message = format!("`@{}` goes only with `@compute`", name.spelling());
                return Err(self.attribute_error(list, name, message));
            }
        }
        Ok(stage)
    }

    fn workgroup_size(&mut self, declaration: &ast::Function) -> Result<[Const; 3]> {
        let Some(attribute) = self.ast.attribute(declaration.attributes, A::WorkgroupSize) else {
            let error =
                Diagnostic::error(declaration.name.span, "a compute shader needs a workgroup size");
            return Err(self
                .sink
                .report(error.with_help("add an attribute such as `@workgroup_size(64)`")));
        };
        let mut given = SmallVec::<[_; 3]>::new();
        for &argument in self.attribute_expressions(attribute) {
            given.push(self.integer_argument(A::WorkgroupSize, argument, Phase::Override)?);
        }
        let has = |ty| given.iter().any(|size: &Typed| size.ty == ty);
        let (ty, one) = match (has(Type::I32), has(Type::U32)) {
            (true, true) => {
                let message = "the arguments of `@workgroup_size` must be all `i32` or all `u32`";
                return Err(self.sink.error(attribute.span, message));
            }
            (_, true) => (Type::U32, self.module.constants.scalar(1_u32)),
            (_, false) => (Type::I32, self.module.constants.scalar(1_i32)),
        };
        let (mut sizes, mut invocations) = ([one; 3], 1);
        for (size, value) in sizes.iter_mut().zip(given) {
            *size = expect_early(self.convert(value, ty)?);
            match self.known_integer(value).unwrap_or(1) {
                known @ ..=0 => {
                    let message = format!("a workgroup size must be at least 1, found {known}");
                    return Err(self.sink.error(value.span, message));
                }
                known => invocations *= known,
            }
        }
        if invocations > u32::MAX.into() {
            let message = format!(
                "a workgroup of {invocations} invocations is too large to index with a `u32`"
            );
            return Err(self.sink.error(attribute.span, message));
        }
        Ok(sizes)
    }

    fn subgroup_size(&mut self, list: List<Attribute>) -> Result<Option<Const>> {
        let Some(attribute) = self.ast.attribute(list, A::SubgroupSize) else { return Ok(None) };
        let argument = self.attribute_expressions(attribute)[0];
        let size = self.integer_argument(A::SubgroupSize, argument, Phase::Override)?;
        let size = self.concretize(size)?;
        if let Some(known) = self.known_integer(size)
            && !u32::try_from(known).is_ok_and(u32::is_power_of_two)
        {
            let message = format!("`@subgroup_size` must be a power of two, found {known}");
            return Err(self.sink.error(size.span, message));
        }
        Ok(Some(expect_early(size)))
    }
}
