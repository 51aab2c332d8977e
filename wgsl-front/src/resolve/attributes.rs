//! Which attributes go where, and the values of their arguments.

use sinopia_ir_core::layout::Placement;
use sinopia_ir_core::{
    AddressSpace, BindingPoint, Global, Io, Literal, Span, TextureClass, Type, TypeFlags,
};

use super::Resolver;
use super::operand::{Phase, Typed};
use crate::Features;
use crate::diagnostic::{Diagnostic, Reported, Result, one_of};
use crate::syntax::Number;
use crate::syntax::ast::{
    self, Attribute, AttributeArguments, AttributeName, AttributeName as A, Expr, ExprKind,
    FullExpr, List,
};

/// Something that attributes are written on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Member,
    GlobalVariable,
    Override,
    Function,
    /// A parameter or the return type of an entry point.
    StageIo,
    /// A parameter or the return type of any other function.
    Signature,
}

impl Target {
    const ALL: [Self; 6] = [
        Self::Member,
        Self::GlobalVariable,
        Self::Override,
        Self::Function,
        Self::StageIo,
        Self::Signature,
    ];

    const fn takes(self, name: AttributeName) -> bool {
        match name {
            A::Align | A::Size | A::BlendSrc => matches!(self, Self::Member),
            A::Builtin | A::Color | A::Interpolate | A::Invariant | A::Location => {
                matches!(self, Self::Member | Self::StageIo)
            }
            A::Binding | A::Group | A::InputAttachmentIndex => matches!(self, Self::GlobalVariable),
            A::Id => matches!(self, Self::Override),
            A::Compute
            | A::Diagnostic
            | A::Fragment
            | A::MustUse
            | A::SubgroupSize
            | A::Vertex
            | A::WorkgroupSize => matches!(self, Self::Function),
        }
    }

    const fn description(self) -> &'static str {
        match self {
            Self::Member => "a member of a structure",
            Self::GlobalVariable => "a module-scope variable",
            Self::Override => "an `override` declaration",
            Self::Function => "a function",
            Self::StageIo => "a parameter or the return type of an entry point",
            Self::Signature => "the signature of a function that is not an entry point",
        }
    }
}

/// The extension that an attribute comes with.
const fn extension(name: AttributeName) -> Features {
    match name {
        A::BlendSrc => Features::DUAL_SOURCE_BLENDING,
        A::Color => Features::CHROMIUM_EXPERIMENTAL_FRAMEBUFFER_FETCH,
        A::InputAttachmentIndex => Features::CHROMIUM_INTERNAL_INPUT_ATTACHMENTS,
        A::SubgroupSize => Features::SUBGROUP_SIZE_CONTROL,
        _ => Features::empty(),
    }
}

impl<'a> Resolver<'a> {
    /// Checks that each attribute suits its target, is enabled, and is there only once.
    pub(super) fn check_attributes(&mut self, list: List<Attribute>, target: Target) -> Result {
        let (attributes, mut seen, mut outcome) = (&self.ast[list], 0_u32, Ok(()));
        for attribute in attributes {
            let (name, bit) = (attribute.name, 1 << attribute.name as u32);
            if self.sink.is_full() {
                return Err(Reported);
            } else if !target.takes(name) {
                outcome = Err(self.misplaced(attribute, target));
            } else if seen & bit != 0 && name != A::Diagnostic {
                let first = self.ast.attribute(list, name).unwrap_or(attribute);
                let error = Diagnostic::error(
                    attribute.span,
                    format!("`@{}` is repeated", name.spelling()),
                );
                outcome = Err(self.sink.report(error.with_related(first.span, "first given here")));
            } else if !extension(name).is_empty() {
                let what = format_args!("`@{}`", name.spelling());
                outcome = outcome.and(self.require(extension(name), attribute.span, what));
            }
            seen |= bit;
        }
        outcome
    }

    #[cold]
    fn misplaced(&mut self, attribute: &Attribute, target: Target) -> Reported {
        let name = attribute.name.spelling();
        let places = Target::ALL.into_iter().filter(|place| place.takes(attribute.name));
        let mut places: Vec<_> = places.map(Target::description).collect();
        places
            .extend((attribute.name == A::Diagnostic).then_some("a block or a control statement"));
        let message = format!("`@{name}` cannot be applied to {}", target.description());
        let mut error = Diagnostic::error(attribute.span, message)
            .with_note(format!("it belongs on {}", places.join(", or on ")));
        if target == Target::Signature && Target::StageIo.takes(attribute.name) {
            error = error.with_help("mark the function `@vertex`, `@fragment` or `@compute`");
        }
        self.sink.report(error)
    }

    /// An error about the attribute called `name`.
    #[cold]
    pub(super) fn attribute_error(
        &mut self,
        list: List<Attribute>,
        name: AttributeName,
        message: impl Into<String>,
    ) -> Reported {
        let span = self.attribute_span(list, name);
        self.sink.error(span, message)
    }

    pub(super) fn attribute_span(&self, list: List<Attribute>, name: AttributeName) -> Span {
        self.ast.attribute(list, name).map_or(Span::NONE, |attribute| attribute.span)
    }

    pub(super) fn attribute_expressions(&self, attribute: &Attribute) -> &'a [FullExpr] {
        match attribute.arguments {
            AttributeArguments::Expressions(list) => &self.ast[list],
            _ => &[],
        }
    }

    /// An argument of an integer type, which may be abstract, that is known by `deadline`.
    pub(super) fn integer_argument(
        &mut self,
        name: AttributeName,
        argument: FullExpr,
        deadline: Phase,
    ) -> Result<Typed> {
        let value = self.value_by(argument, deadline)?;
        if matches!(value.ty, Type::I32 | Type::U32 | Type::ABSTRACT_INT) {
            return Ok(value);
        }
        let (name, ty) = (name.spelling(), self.show(value.ty));
        Err(self.sink.error(value.span, format!("`@{name}` needs `i32` or `u32`, found `{ty}`")))
    }

    /// The value of an integer, unless it depends on an override.
    pub(super) fn known_integer(&self, value: Typed) -> Option<i128> {
        self.module.as_literal(value.value).map(Literal::to_int)
    }

    /// The argument of the attribute called `name`, if it is there: a constant that is not
    /// negative.
    pub(super) fn number_attribute(
        &mut self,
        list: List<Attribute>,
        name: AttributeName,
    ) -> Result<Option<u32>> {
        let Some(attribute) = self.ast.attribute(list, name) else { return Ok(None) };
        let argument = self.attribute_expressions(attribute)[0];
        // Nearly always a small literal, which need not become a constant of the module.
        if let Expr { kind: ExprKind::Number, span, .. } = self.ast[argument]
            && let Ok(Number::AbstractInt(small @ 0..=0xFFFF)) = Number::parse(self.ast.text(span))
        {
            return Ok(Some(small as u32));
        }
        let value = self.integer_argument(name, argument, Phase::Const)?;
        let number = self.known_integer(value).unwrap_or_default();
        if number > i32::MAX.into() {
            self.concretize(value)?;
        }
        u32::try_from(number).map(Some).map_err(|_| {
            self.sink.error(
                value.span,
                format!("`@{}` cannot be negative, found {number}", name.spelling()),
            )
        })
    }

    /// Looks up a context-dependent name.
    pub(super) fn word<T: Copy + std::fmt::Display>(
        &mut self,
        word: ast::Ident,
        what: &str,
        from_name: impl Fn(&str) -> Option<T>,
        all: &[T],
    ) -> Result<T> {
        let text = &self.ast[word.symbol];
        from_name(text).ok_or_else(|| {
            let error = Diagnostic::error(word.span, format!("unknown {what} `{text}`"))
                .with_help(format!("write {}", one_of(all)));
            self.sink.report(error.with_suggestion(text, all.iter().map(T::to_string)))
        })
    }

    /// Where a member of a structure asks to lie, and what it connects to.
    pub(super) fn member_attributes(
        &mut self,
        member: &ast::Member,
        ty: Type,
    ) -> Result<(Placement, Io)> {
        let list = member.attributes;
        if list.is_empty() {
            return Ok(Default::default());
        }
        self.check_attributes(list, Target::Member)?;
        let placement = self.placement(list, ty);
        let io = self.io_attributes(list, ty);
        Ok((placement?, io?))
    }

    fn placement(&mut self, list: List<Attribute>, ty: Type) -> Result<Placement> {
        let align = self.number_attribute(list, A::Align)?;
        let size = self.number_attribute(list, A::Size)?;
        let (natural, flags) = (self.module.types.layout(ty).ok(), self.module.types.flags(ty));
        let unsized_flags = TypeFlags::RUNTIME_SIZED | TypeFlags::DEFERRED_SIZED;
        let name = || self.show(ty);
        let (attribute, message) = match (align, size, natural) {
            (Some(align), ..) if !align.is_power_of_two() => {
                (A::Align, format!("`@align` must be a power of two, found {align}"))
            }
            (Some(align), _, Some(natural)) if align < natural.align => {
                (A::Align, format!("`{}` needs an alignment of at least {}", name(), natural.align))
            }
            (_, Some(_), _) if flags.intersects(unsized_flags) => (
                A::Size,
                format!("`@size` cannot be applied to `{}`, whose size is not fixed", name()),
            ),
            // WGSL gives a subgroup matrix no size, so any room will do.
            (_, Some(size @ 1..), Some(natural)) if flags.contains(TypeFlags::SUBGROUP_MATRIX) => {
                return Ok(Placement { align, size: Some(size.max(natural.size)), offset: None });
            }
            (_, Some(size), Some(natural)) if size < natural.size => {
                (A::Size, format!("`{}` needs a size of at least {}", name(), natural.size))
            }
            _ => return Ok(Placement { align, size, offset: None }),
        };
        Err(self.attribute_error(list, attribute, message))
    }

    /// The `@id` of an `override`, which no other may have.
    pub(super) fn override_id(&mut self, declaration: &ast::Variable) -> Result<Option<u16>> {
        let list = declaration.attributes;
        self.check_attributes(list, Target::Override)?;
        let Some(id) = self.number_attribute(list, A::Id)? else { return Ok(None) };
        let span = self.attribute_span(list, A::Id);
        let Ok(id) = u16::try_from(id) else {
            return Err(self
                .sink
                .error(span, format!("`@id` can be at most {}, found {id}", u16::MAX)));
        };
        let Some(other) = self.override_ids.insert(id, span) else { return Ok(Some(id)) };
        let error = Diagnostic::error(span, format!("two overrides have `@id({id})`"));
        Err(self.sink.report(error.with_related(other, "the other one")))
    }

    /// Checks the attributes of a module-scope `var`, and records where it is bound.
    pub(super) fn global_attributes(
        &mut self,
        variable: &ast::Variable,
        global: &mut Global,
    ) -> Result {
        self.check_attributes(variable.attributes, Target::GlobalVariable)?;
        let pointer = self.module.pointer_of(global);
        global.binding = self.binding(variable, pointer.space)?;
        global.input_attachment_index = self.input_attachment_index(variable, pointer.pointee)?;
        Ok(())
    }

    fn binding(
        &mut self,
        variable: &ast::Variable,
        space: AddressSpace,
    ) -> Result<Option<BindingPoint>> {
        let list = variable.attributes;
        let group = self.number_attribute(list, A::Group)?;
        let binding = self.number_attribute(list, A::Binding)?;
        let is_resource =
            matches!(space, AddressSpace::Uniform | AddressSpace::Storage | AddressSpace::Handle);
        let missing = match (is_resource, group, binding) {
            (true, Some(group), Some(binding)) => return Ok(Some(BindingPoint { group, binding })),
            (false, None, None) => return Ok(None),
            (false, ..) => {
                let name = if group.is_some() { A::Group } else { A::Binding };
                let message = format!(
                    "a variable in `{space}` is not a resource, so it has no `@{}`",
                    name.spelling()
                );
                return Err(self.attribute_error(list, name, message));
            }
            (true, None, None) => "`@group` and `@binding`",
            (true, None, _) => "`@group` as well",
            (true, ..) => "`@binding` as well",
        };
        Err(self.sink.error(variable.name.span, format!("this resource needs {missing}")))
    }

    fn input_attachment_index(
        &mut self,
        variable: &ast::Variable,
        ty: Type,
    ) -> Result<Option<u32>> {
        let (list, name) = (variable.attributes, A::InputAttachmentIndex);
        let class = self.module.types.as_texture(ty).map(|texture| texture.class);
        match (
            matches!(class, Some(TextureClass::InputAttachment(_))),
            self.number_attribute(list, name)?,
        ) {
            (true, None) => Err(self
                .sink
                .error(variable.name.span, "an input attachment needs `@input_attachment_index`")),
            (false, Some(_)) => Err(self.attribute_error(
                list,
                name,
                "only an `input_attachment` has such an index",
            )),
            (_, index) => Ok(index),
        }
    }
}
