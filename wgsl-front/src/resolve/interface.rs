//! The inputs and outputs of entry points.

use sinopia_ir_core::builtin::Stages;
use sinopia_ir_core::{self as ir, BuiltinValue, Io, Span, Stage, Type};
use smallvec::SmallVec;

use super::Resolver;
use super::io::is_integer;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits::{MAX_MODULE_STAGE_VALUES, MAX_STAGE_VALUES};
use crate::syntax::ast::{self, Attribute, DeclKind, List};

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
            Slot::Builtin(builtin) => match direction {
                Direction::Input => builtin.input_of().contains(Stages::of(*stage)),
                Direction::Output => builtin.output_of().contains(Stages::of(*stage)),
            },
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
    pub(super) fn inputs(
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

    pub(super) fn outputs(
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
        self.stage_values += self.module.types.members(ty).len().max(1);
        if self.stage_values > MAX_MODULE_STAGE_VALUES {
            let message = "the module's entry points have too many inputs and outputs";
            return Err(self.sink.give_up(span, message, MAX_MODULE_STAGE_VALUES, "in all"));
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
