//! Types.

use sinopia_layout::Rules;

use super::lex::{Token, TokenKind};
use super::{ParseErrorKind as Kind, Parsed, Parser};
use crate::limits::MAX_TYPE_DEPTH;
use crate::text::words::is_type_keyword;
use crate::{
    Access, AddressSpace, Array, Dimension, Image, ImageDim, Length, MatrixRole, Pointer, Scalar,
    SubgroupMatrix, TexelFormat, Texture, TextureClass, Type, TypeKind,
};

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let name = self.tokens.expect_kind(TokenKind::Word, "a type")?;
        let word = self.tokens.text(name);
        if !is_type_keyword(word) {
            return self.types.find(&self.tokens, name);
        }
        self.descend()?;
        let kind = match word {
            "array" => self.array(name),
            "ptr" => self.pointer(),
            "atomic" | "combined" | "binding_array" => self.wrapper(word),
            _ => self.leaf(name),
        }?;
        self.depth -= 1;
        let ty = self.module.types.intern(kind);
        if self.module.types.depth(ty) > MAX_TYPE_DEPTH {
            return Err(self.tokens.error(name.span, Kind::TooDeep));
        }
        Ok(ty)
    }

    fn array(&mut self, name: Token) -> Parsed<TypeKind> {
        self.tokens.expect("<")?;
        let element = self.ty()?;
        self.array_of(name, element).map(TypeKind::Array)
    }

    fn array_of(&mut self, name: Token, element: Type) -> Parsed<Array> {
        let (mut length, mut stride, mut explicit_layout) = (Length::Runtime, None, false);
        while self.tokens.has_item(">", false)? {
            if self.tokens.eat("stride") {
                self.tokens.expect("(")?;
                stride = Some(self.tokens.number()?);
                self.tokens.expect(")")?;
            } else if self.tokens.eat("explicit") {
                explicit_layout = true;
            } else if length == Length::Runtime {
                length = self.length()?;
            } else {
                return Err(self.tokens.unexpected("`stride` or `explicit`"));
            }
        }
        let types = &self.module.types;
        let stride = stride.map_or_else(|| types.default_stride(Rules::Wgsl, element), Ok);
        stride
            .and_then(|stride| {
                types.check_array(Array { element, length, stride, explicit_layout })
            })
            .map_err(|error| self.tokens.error(self.tokens.span_from(name), error.into()))
    }

    fn length(&mut self) -> Parsed<Length> {
        match self.tokens.peek().kind {
            TokenKind::Global => self.count().map(Length::Deferred),
            _ => self.tokens.number().map(Length::Fixed),
        }
    }

    fn pointer(&mut self) -> Parsed<TypeKind> {
        self.tokens.expect("<")?;
        let space = self.address_space()?;
        self.tokens.expect(",")?;
        let pointee = self.ty()?;
        Ok(TypeKind::Pointer(Pointer { space, pointee, access: self.closing_access(space)? }))
    }

    pub(super) fn address_space(&mut self) -> Parsed<AddressSpace> {
        self.tokens.keyword(AddressSpace::from_name, "an address space")
    }

    /// `, access>` or `>`
    pub(super) fn closing_access(&mut self, space: AddressSpace) -> Parsed<Access> {
        let access = if self.tokens.eat(",") { self.access()? } else { space.default_access() };
        self.tokens.expect(">")?;
        Ok(access)
    }

    fn access(&mut self) -> Parsed<Access> {
        self.tokens.keyword(Access::from_name, "`read`, `write` or `read_write`")
    }

    fn wrapper(&mut self, word: &str) -> Parsed<TypeKind> {
        self.tokens.expect("<")?;
        let element = self.ty()?;
        let kind = match word {
            "atomic" => TypeKind::Atomic(element),
            "combined" => TypeKind::Combined(element),
            _ if self.tokens.eat(",") => TypeKind::BindingArray { element, length: self.length()? },
            _ => TypeKind::BindingArray { element, length: Length::Runtime },
        };
        self.tokens.expect(">")?;
        Ok(kind)
    }

    /// A type with no other type inside it.
    fn leaf(&mut self, name: Token) -> Parsed<TypeKind> {
        let word = self.tokens.text(name);
        if let Some(scalar) = Scalar::from_name(word) {
            return Ok(TypeKind::Scalar(scalar));
        }
        if let Some(role) = word.strip_prefix("subgroup_matrix_").and_then(MatrixRole::from_name) {
            return self.angled(|this| this.subgroup_matrix(role)).map(TypeKind::SubgroupMatrix);
        }
        Ok(match word.as_bytes() {
            b"void" => TypeKind::Void,
            b"sampler" => TypeKind::Sampler { comparison: false },
            b"sampler_comparison" => TypeKind::Sampler { comparison: true },
            b"buffer" if self.tokens.peek_text() != "<" => TypeKind::Buffer(Length::Runtime),
            b"buffer" => TypeKind::Buffer(self.angled(Self::length)?),
            b"image" => TypeKind::Image(self.angled(Self::image)?),
            [b'v', b'e', b'c', width @ b'1'..=b'4'] => {
                TypeKind::Vector { scalar: self.angled(Self::scalar)?, width: width - b'0' }
            }
            [b'm', b'a', b't', columns @ b'1'..=b'4', b'x', rows @ b'1'..=b'4'] => {
                let scalar = self.angled(Self::scalar)?;
                TypeKind::Matrix { scalar, columns: columns - b'0', rows: rows - b'0' }
            }
            _ => TypeKind::Texture(self.texture(name)?),
        })
    }

    pub(super) fn angled<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.tokens.expect("<")?;
        let value = inside(self)?;
        self.tokens.expect(">")?;
        Ok(value)
    }

    pub(super) fn scalar(&mut self) -> Parsed<Scalar> {
        self.tokens.keyword(Scalar::from_name, "a scalar type")
    }

    fn subgroup_matrix(&mut self, role: MatrixRole) -> Parsed<SubgroupMatrix> {
        let scalar = self.scalar()?;
        let mut extent = || self.tokens.expect(",").and_then(|()| self.tokens.number());
        Ok(SubgroupMatrix { role, scalar, columns: extent()?, rows: extent()? })
    }

    fn texture(&mut self, name: Token) -> Parsed<Texture> {
        use TextureClass as Class;
        let word = self.tokens.text(name);
        let shape = |prefix| word.strip_prefix(prefix).and_then(Dimension::from_name);
        let (dimension, class) = if let Some(dimension) = shape("texture_") {
            (dimension, Class::Sampled(self.angled(Self::scalar)?))
        } else if let Some(dimension) = shape("texture_multisampled_") {
            (dimension, Class::Multisampled(self.angled(Self::scalar)?))
        } else if let Some(dimension) = shape("texture_depth_") {
            (dimension, Class::Depth)
        } else if let Some(dimension) = shape("texture_depth_multisampled_") {
            (dimension, Class::DepthMultisampled)
        } else if let Some(dimension) = shape("texture_storage_") {
            (dimension, self.formatted(Class::Storage)?)
        } else {
            match word {
                "texture_external" => (Dimension::D2, Class::External),
                "texel_buffer" => (Dimension::D1, self.formatted(Class::TexelBuffer)?),
                "input_attachment" => {
                    (Dimension::D2, Class::InputAttachment(self.angled(Self::scalar)?))
                }
                _ => return Err(self.tokens.error(name.span, Kind::Undefined(word.into()))),
            }
        };
        Ok(Texture { dimension, class })
    }

    fn formatted(
        &mut self,
        class: fn(TexelFormat, Access) -> TextureClass,
    ) -> Parsed<TextureClass> {
        self.angled(|this| {
            let format = this.tokens.keyword(TexelFormat::from_name, "a texel format")?;
            this.tokens.expect(",")?;
            Ok(class(format, this.access()?))
        })
    }

    fn image(&mut self) -> Parsed<Image> {
        let scalar = self.scalar()?;
        self.tokens.expect(",")?;
        let dim = self.tokens.keyword(ImageDim::from_name, "the shape of an image")?;
        let mut image =
            Image { scalar, dim, depth: false, arrayed: false, multisampled: false, format: None };
        while self.tokens.eat(",") {
            if self.tokens.eat("depth") {
                image.depth = true;
            } else if self.tokens.eat("arrayed") {
                image.arrayed = true;
            } else if self.tokens.eat("multisampled") {
                image.multisampled = true;
            } else {
                let expected = "`depth`, `arrayed`, `multisampled` or a texel format";
                image.format = Some(self.tokens.keyword(TexelFormat::from_name, expected)?);
            }
        }
        Ok(image)
    }
}
