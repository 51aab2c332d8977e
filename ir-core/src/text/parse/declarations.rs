//! What stands outside functions' bodies.

use sinopia_layout::{Layout, MemberLayout, Placement, Rules};
use smallvec::SmallVec;

use super::attributes::Attributes;
use super::lex::{Token, TokenKind};
use super::{ParseErrorKind as Kind, Parsed, Parser, PendingBody};
use crate::builtin::ResultStruct;
use crate::limits::MAX_TYPE_DEPTH;
use crate::text::words::{is_type_keyword, op_from_word};
use crate::{
    AddressSpace, BindingPoint, Body, Const, ConstKind, EntryPoint, Function, Global, Interlock,
    Io, Member, Override, Param, Span, Stage, Struct, Type,
};

impl Parser<'_> {
    /// Adds every override without its default, which may refer to any other.
    pub(super) fn find_overrides(&mut self) -> Parsed<()> {
        while self.tokens.peek().kind != TokenKind::End {
            if !self.tokens.eat("override") {
                self.tokens.advance();
            } else if self.tokens.peek().kind == TokenKind::Global {
                let label = self.tokens.advance();
                let (name, ty) = (self.tokens.name(label)?, self.annotation()?);
                let item = Override { name, ty, id: None, default: None, span: label.span };
                let id = self.module.overrides.add(item);
                let value = self.module.constants.of_override(ty, id);
                self.values.define(&self.tokens, label, value.into())?;
            }
        }
        self.tokens.position = 0;
        Ok(())
    }

    pub(super) fn declaration(&mut self) -> Parsed<()> {
        let attributes = self.attributes()?;
        let read = match self.tokens.peek_text() {
            "enable" => Self::enable,
            "struct" => Self::structure,
            "alias" => Self::alias,
            "const" => Self::named_constant,
            "override" => Self::override_declaration,
            "var" => Self::global,
            "fn" => Self::function,
            _ => {
                let expected = "`fn`, `var`, `struct`, `override`, `const`, `alias` or `enable`";
                return Err(self.tokens.unexpected(expected));
            }
        };
        self.tokens.advance();
        read(self, attributes)
    }

    /// `: type`
    pub(super) fn annotation(&mut self) -> Parsed<Type> {
        self.tokens.expect(":")?;
        self.ty()
    }

    fn value_label(&mut self) -> Parsed<Token> {
        self.tokens.expect_kind(TokenKind::Global, "a name that begins with `$`")
    }

    fn type_label(&mut self) -> Parsed<Token> {
        if is_type_keyword(self.tokens.peek_text()) {
            return Err(self.tokens.unexpected("a new name, or this one in quotes"));
        }
        self.tokens.expect_kind(TokenKind::Word, "a name")
    }

    fn initializer(&mut self, ty: Type) -> Parsed<Option<Const>> {
        self.tokens.eat("=").then(|| self.constant(ty.scalar())).transpose()
    }

    fn enable(&mut self, attributes: Attributes) -> Parsed<()> {
        self.refuse(attributes)?;
        let flag = match self.tokens.peek_text() {
            "vulkan_memory_model" => &mut self.module.vulkan_memory_model,
            "word_sized_buffers" => &mut self.module.word_sized_buffers,
            _ => {
                return Err(self
                    .tokens
                    .unexpected("`vulkan_memory_model` or `word_sized_buffers`"));
            }
        };
        *flag = true;
        self.tokens.advance();
        Ok(())
    }

    fn alias(&mut self, attributes: Attributes) -> Parsed<()> {
        self.refuse(attributes)?;
        let label = self.type_label()?;
        self.tokens.expect("=")?;
        let ty = self.ty()?;
        self.types.define(&self.tokens, label, ty)
    }

    fn named_constant(&mut self, attributes: Attributes) -> Parsed<()> {
        self.refuse(attributes)?;
        let label = self.value_label()?;
        let constant = if self.tokens.eat("=") {
            self.constant(None)?
        } else {
            let ty = self.annotation()?;
            self.tokens.expect("=")?;
            let op = self.tokens.keyword(op_from_word, "an operation")?;
            let mut operands = Vec::new();
            while self.has_operand(operands.is_empty()) {
                operands.push(self.constant(None)?);
            }
            self.module.constants.deferred(op, ty, &operands, self.tokens.span_from(label))
        };
        self.values.define(&self.tokens, label, constant.into())
    }

    fn override_declaration(&mut self, mut attributes: Attributes) -> Parsed<()> {
        let id = self.number_attribute(&mut attributes, "id")?;
        self.refuse(attributes)?;
        let (label, ty) = (self.value_label()?, self.annotation()?);
        let default = self.initializer(ty)?;
        if let Some(constant) = self.values.find(&self.tokens, label)?.as_const()
            && let ConstKind::Override(found) = self.module.constants.kind(constant)
        {
            let item = &mut self.module.overrides[found];
            (item.id, item.default) = (id, default);
        }
        Ok(())
    }

    fn global(&mut self, mut attributes: Attributes) -> Parsed<()> {
        let mut space = AddressSpace::Handle;
        let mut access = space.default_access();
        if self.tokens.eat("<") {
            space = self.address_space()?;
            access = self.closing_access(space)?;
        }
        let (label, stored) = (self.value_label()?, self.annotation()?);
        let group = self.number_attribute(&mut attributes, "group")?;
        let binding = self.number_attribute(&mut attributes, "binding")?;
        if group.is_some() != binding.is_some() {
            let (expected, found) = ("`@group` and `@binding`".into(), "only one of them".into());
            return Err(self.tokens.error(label.span, Kind::Unexpected { expected, found }));
        }
        let global = Global {
            name: self.tokens.name(label)?,
            ty: self.module.types.pointer(space, stored, access),
            initializer: self.initializer(stored)?,
            binding: group.zip(binding).map(|(group, binding)| BindingPoint { group, binding }),
            input_attachment_index: self
                .number_attribute(&mut attributes, "input_attachment_index")?,
            io: self.io(attributes)?,
            span: label.span,
        };
        let id = self.module.globals.add(global);
        self.values.define(&self.tokens, label, id.into())
    }

    fn structure(&mut self, mut attributes: Attributes) -> Parsed<()> {
        let block = self.flag(&mut attributes, "block")?;
        let explicit_layout = self.flag(&mut attributes, "explicit")?;
        let rules = self.attribute(&mut attributes, "rules", |this| {
            this.tokens.keyword(Rules::from_name, "`wgsl`, `std140`, `std430` or `scalar`")
        })?;
        let layout = self.attribute(&mut attributes, "layout", Self::numbers)?;
        self.refuse(attributes)?;

        let label = self.type_label()?;
        let (name, rules) = (self.tokens.name(label)?, rules.unwrap_or_default());
        self.tokens.expect("{")?;
        let members = self.list("}", |this| this.member(layout.is_some()))?;
        let structure = match layout {
            Some([size, align]) => Struct {
                name,
                members,
                rules,
                layout: Layout { size, align },
                explicit_layout,
                block,
                span: Span::NONE,
            },
            None => (self.module.types.lay_out(rules, name, members))
                .map_err(|error| self.tokens.error(label.span, error.into()))?,
        };
        let (types, structure) =
            (&mut self.module.types, Struct { explicit_layout, block, ..structure });
        // A label with a suffix is a second struct of that name, and so not the built-in one.
        let may_be_built_in = self.tokens.text(label) == structure.name;
        let built_in =
            may_be_built_in.then(|| ResultStruct::recognise(types, &structure)).flatten();
        let ty =
            built_in.unwrap_or_else(|| types.add_struct(Struct { span: label.span, ..structure }));
        if self.module.types.depth(ty) > MAX_TYPE_DEPTH {
            return Err(self.tokens.error(label.span, Kind::TooDeep));
        }
        self.types.define(&self.tokens, label, ty)
    }

    fn member(&mut self, has_layout: bool) -> Parsed<Member> {
        let mut attributes = self.attributes()?;
        let placement = Placement {
            align: self.number_attribute(&mut attributes, "align")?,
            size: self.number_attribute(&mut attributes, "size")?,
            offset: self.number_attribute(&mut attributes, "offset")?,
        };
        let mut layout = MemberLayout::default();
        if has_layout {
            let given = self.attribute(&mut attributes, "layout", Self::numbers)?;
            let [offset, size, align] =
                given.ok_or_else(|| self.tokens.unexpected("`@layout(offset, size, align)`"))?;
            layout = MemberLayout { offset, size, align };
        }
        let io = self.io(attributes)?;
        let label = self.tokens.expect_kind(TokenKind::Word, "the name of a member")?;
        Ok(Member { name: self.tokens.name(label)?, ty: self.annotation()?, placement, layout, io })
    }

    fn numbers<const N: usize>(&mut self) -> Parsed<[u32; N]> {
        let mut numbers = [self.tokens.number()?; N];
        for number in &mut numbers[1..] {
            self.tokens.expect(",")?;
            *number = self.tokens.number()?;
        }
        Ok(numbers)
    }

    fn function(&mut self, attributes: Attributes) -> Parsed<()> {
        let label = self.tokens.expect_kind(TokenKind::Word, "the name of the function")?;
        let (name, entry_point) = (self.tokens.name(label)?, self.entry_point(attributes)?);
        self.tokens.expect("(")?;
        let mut labels = SmallVec::new();
        let mut params = self.list(")", |this| {
            let attributes = this.attributes()?;
            let (io, label) = (this.io(attributes)?, this.local_label()?);
            labels.push(label);
            Ok(Param { name: this.tokens.name(label)?, ty: this.annotation()?, io })
        })?;
        params.shrink_to_fit();
        let (mut result, mut result_io) = (Type::VOID, Io::default());
        if self.tokens.eat("->") {
            let attributes = self.attributes()?;
            (result_io, result) = (self.io(attributes)?, self.ty()?);
        }
        let position = self.tokens.position;
        let mut body = Body::with_capacity(params.len() + self.skip_bracketed("{", "}")?);
        for param in &params {
            body.add_param(Body::ENTRY, param.ty);
        }
        let span = label.span;
        let function = Function { name, params, result, result_io, entry_point, body, span };
        let function = self.module.functions.add(function);
        self.bodies.push(PendingBody { function, params: labels, position });
        self.functions.define(&self.tokens, label, function)
    }

    fn entry_point(&mut self, mut attributes: Attributes) -> Parsed<Option<EntryPoint>> {
        let (rest, mut entry_point) = (&mut attributes, None);
        for &stage in Stage::ALL {
            if entry_point.is_none() && self.flag(rest, stage.name())? {
                entry_point = Some(EntryPoint {
                    stage,
                    workgroup_size: self.attribute(rest, "workgroup_size", Self::workgroup_size)?,
                    subgroup_size: self.attribute(rest, "subgroup_size", Self::count)?,
                    interlock: self.attribute(rest, "interlock", |this| {
                        this.tokens.keyword(Interlock::from_name, "a kind of interlock")
                    })?,
                });
            }
        }
        self.refuse(attributes)?;
        Ok(entry_point)
    }

    fn workgroup_size(&mut self) -> Parsed<[Const; 3]> {
        let mut size = [self.count()?; 3];
        for extent in &mut size[1..] {
            *extent = if self.tokens.eat(",") {
                self.count()?
            } else {
                self.module.constants.scalar(1u32)
            };
        }
        Ok(size)
    }
}
