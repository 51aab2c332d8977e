//! The attributes of functions, and the inputs and outputs of entry points.

use sinopia_ir_core::builtin::Stages;
use sinopia_ir_core::{self as ir, BuiltinValue, Const, EntryPoint, Io, Span, Stage, Type};
use smallvec::SmallVec;

use super::Resolver;
use super::attributes::Target;
use super::expression::expect_early;
use super::io::{builtin_rule, is_integer};
use super::operand::{Phase, Typed};
use crate::diagnostic::{Diagnostic, Result};
use crate::limits::MAX_STAGE_VALUES;
use crate::syntax::ast::{self, Attribute, AttributeName as A, DeclKind, List};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Input,
    Output,
}

impl std::fmt::Display for Direction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::Input { "input" } else { "output" })
    }
}

/// What no two inputs, and no two outputs, may share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Builtin(BuiltinValue),
    Location(u32, Option<u8>),
    Color(u32),
}

impl std::fmt::Display for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Builtin(builtin) => write!(f, "`@builtin({builtin})`"),
            Self::Location(location, _) => write!(f, "`@location({location})`"),
            Self::Color(color) => write!(f, "`@color({color})`"),
        }
    }
}

/// A parameter or the return value of an entry point, or a member of one.
#[derive(Clone, Copy)]
struct Item {
    io: Io,
    ty: Type,
    /// The parameter or return type.
    span: Span,
    /// The structure and position of a member.
    member: Option<(Type, usize)>,
}

/// The inputs, or the outputs, of an entry point.
struct Interface {
    stage: Stage,
    direction: Direction,
    slots: SmallVec<[(Slot, Item); 8]>,
}

impl Interface {
    fn new(stage: Stage, direction: Direction) -> Self {
        Self { stage, direction, slots: SmallVec::new() }
    }

    /// The slot that an item takes, or what is wrong with it.
    fn slot(&self, item: Item) -> std::result::Result<Slot, String> {
        let (Self { stage, direction, .. }, io) = (self, item.io);
        let slot = match (io.builtin, io.location, io.color) {
            (Some(builtin), None, None) => Slot::Builtin(builtin),
            (None, Some(location), None) => Slot::Location(location, io.blend_src),
            (None, None, Some(color)) => Slot::Color(color),
            (None, None, None) if *stage == Stage::Compute => {
                return Err(format!("an {direction} of a compute shader needs `@builtin`"));
            }
            (None, None, None) => {
                return Err(format!(
                    "an {direction} of an entry point needs `@location` or `@builtin`"
                ));
            }
            _ => {
                return Err(format!(
                    "an {direction} can have only one of `@location`, `@builtin` and `@color`"
                ));
            }
        };
        let is_allowed = match slot {
            Slot::Builtin(builtin) => builtin_rule(builtin).is_some_and(|rule| {
                let stages =
                    if *direction == Direction::Input { rule.input_of } else { rule.output_of };
                stages.contains(Stages::of(*stage))
            }),
            Slot::Location(..) => *stage != Stage::Compute,
            Slot::Color(_) => (*stage, *direction) == (Stage::Fragment, Direction::Input),
        };
        if !is_allowed {
            return Err(format!("{slot} cannot be an {direction} of a {stage} shader"));
        }
        let is_interpolated = matches!(
            (stage, direction),
            (Stage::Vertex, Direction::Output) | (Stage::Fragment, Direction::Input)
        );
        if io.blend_src.is_some() && (*stage, *direction) != (Stage::Fragment, Direction::Output) {
            Err(format!("`@blend_src` cannot be on an {direction} of a {stage} shader"))
        } else if is_interpolated
            && io.location.is_some()
            && io.interpolation.is_none()
            && is_integer(item.ty)
        {
            Err(format!("an integer {direction} of a {stage} shader needs `@interpolate(flat)`"))
        } else {
            Ok(slot)
        }
    }
}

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

    fn inputs(
        &mut self,
        stage: Stage,
        declaration: &ast::Function,
        function: &mut ir::Function,
    ) -> Result {
        let (mut interface, mut outcome) = (Interface::new(stage, Direction::Input), Ok(()));
        for (written, param) in declaration.parameters().zip(&mut function.params) {
            let ast::Variable { attributes, name, .. } = self.ast[written];
            let io = self.connect(&mut interface, attributes, param.ty, name.span);
            outcome = outcome.and(io.map(|io| param.io = io));
        }
        outcome.and(self.check_distinct(&mut interface))
    }

    fn outputs(
        &mut self,
        stage: Stage,
        declaration: &ast::Function,
        function: &mut ir::Function,
    ) -> Result {
        let mut interface = Interface::new(stage, Direction::Output);
        let span = declaration.return_type.map_or(declaration.name.span, |ty| self.ast[ty].span);
        if declaration.return_type.is_some() {
            if stage == Stage::Compute {
                return Err(self.sink.error(span, "a compute shader cannot return a value"));
            }
            let attributes = declaration.return_attributes;
            function.result_io = self.connect(&mut interface, attributes, function.result, span)?;
        }
        let position = Slot::Builtin(BuiltinValue::Position);
        if stage == Stage::Vertex && !interface.slots.iter().any(|&(slot, _)| slot == position) {
            return Err(self.sink.error(span, "a vertex shader must return `@builtin(position)`"));
        }
        self.check_distinct(&mut interface)
    }

    /// Adds a parameter or the return value to an interface.
    fn connect(
        &mut self,
        interface: &mut Interface,
        attributes: List<Attribute>,
        ty: Type,
        span: Span,
    ) -> Result<Io> {
        let io = self.io_attributes(attributes, ty)?;
        let members = self.module.types.members(ty).iter().enumerate();
        let members = members.map(|(index, it)| Item {
            io: it.io,
            ty: it.ty,
            span,
            member: Some((ty, index)),
        });
        let whole = (members.len() == 0).then_some(Item { io, ty, span, member: None });
        for item in members.chain(whole) {
            let slot = match self.module.types.as_struct(item.ty) {
                _ if interface.slots.len() == MAX_STAGE_VALUES => Err(format!(
                    "an entry point can have at most {MAX_STAGE_VALUES} {}s",
                    interface.direction
                )),
                Some(_) => {
                    Err(format!("structures cannot be nested in an {}", interface.direction))
                }
                None => interface.slot(item),
            };
            match slot {
                Ok(slot) => interface.slots.push((slot, item)),
                Err(message) => {
                    let error = self.item_error(item, message);
                    return Err(self.sink.report(error));
                }
            }
        }
        Ok(io)
    }

    fn check_distinct(&mut self, interface: &mut Interface) -> Result {
        interface.slots.sort_by_key(|&(slot, _)| slot);
        let Some(&[(slot, first), (_, second)]) =
            interface.slots.array_windows().find(|[a, b]| a.0 == b.0)
        else {
            return Ok(());
        };
        let error = self.item_error(second, format!("two {}s have {slot}", interface.direction));
        Err(self.sink.report(error.with_related(self.item_span(first), "the other one")))
    }

    #[cold]
    fn item_error(&self, item: Item, message: String) -> Diagnostic {
        let error = Diagnostic::error(self.item_span(item), message);
        match item.member {
            Some(_) => error.with_related(item.span, "the entry point uses the structure here"),
            None => error,
        }
    }

    /// The name of a member in its structure's declaration, or else the item's own span.
    fn item_span(&self, item: Item) -> Span {
        let Some((ty, index)) = item.member else { return item.span };
        let declared = self.ast.decls.values().find_map(|decl| match &decl.kind {
            DeclKind::Struct(it) if self.globals[it.name.symbol.index()].ty == ty => {
                Some(it.members)
            }
            _ => None,
        });
        declared.map_or(item.span, |members| self.ast[members][index].name.span)
    }
}
