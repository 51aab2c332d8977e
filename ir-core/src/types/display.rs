//! Types as WGSL spells them, for messages.

use std::fmt::{self, Display};

use super::{Array, Length, Pointer, Texture, TextureClass, Type, TypeKind, Types};
use crate::limits::MAX_TYPE_DEPTH;

/// Many messages can name one struct, so a longer name is cut.
const LONGEST_NAME: usize = 256;

impl Types {
    /// The type as WGSL spells it, for a message.
    pub fn display(&self, ty: Type) -> impl Display {
        fmt::from_fn(move |f| if self.contains(ty) { self.write(f, ty) } else { f.write_str("?") })
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, ty: Type) -> fmt::Result {
        let show = |inner| self.display(inner);
        match self.kind(ty) {
            _ if self.depth(ty) > MAX_TYPE_DEPTH => f.write_str(".."),
            TypeKind::Void => f.write_str("void"),
            TypeKind::Scalar(scalar) => scalar.fmt(f),
            TypeKind::Vector { scalar, width } => write!(f, "vec{width}<{scalar}>"),
            TypeKind::Matrix { scalar, columns, rows } => {
                write!(f, "mat{columns}x{rows}<{scalar}>")
            }
            TypeKind::Atomic(inner) => write!(f, "atomic<{}>", show(inner)),
            TypeKind::Array(Array { element, length, .. }) => {
                write!(f, "array<{}{}>", show(element), after_comma(length))
            }
            TypeKind::Struct(id) => write!(f, "{:.LONGEST_NAME$}", self[id].name.as_str()),
            TypeKind::Pointer(Pointer { space, pointee, access }) => {
                write!(f, "ptr<{space}, {}, {access}>", show(pointee))
            }
            TypeKind::Sampler { comparison: false } => f.write_str("sampler"),
            TypeKind::Sampler { comparison: true } => f.write_str("sampler_comparison"),
            TypeKind::Texture(texture) => texture.fmt(f),
            TypeKind::Combined(texture) => write!(f, "combined<{}>", show(texture)),
            TypeKind::BindingArray { element, length } => {
                write!(f, "binding_array<{}{}>", show(element), after_comma(length))
            }
            TypeKind::Buffer(Length::Runtime) => f.write_str("buffer"),
            TypeKind::Buffer(Length::Fixed(bytes)) => write!(f, "buffer<{bytes}>"),
            TypeKind::Buffer(Length::Deferred(_)) => f.write_str("buffer<override>"),
            TypeKind::SubgroupMatrix(m) => {
                write!(f, "subgroup_matrix_{}<{}, {}, {}>", m.role, m.scalar, m.columns, m.rows)
            }
            TypeKind::Image(image) => write!(f, "image<{}, {}>", image.scalar, image.dim),
        }
    }
}

fn after_comma(length: Length) -> impl Display {
    fmt::from_fn(move |f| match length {
        Length::Fixed(count) => write!(f, ", {count}"),
        Length::Runtime => Ok(()),
        Length::Deferred(_) => f.write_str(", override"),
    })
}

impl Display for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dimension = self.dimension;
        match self.class {
            TextureClass::Sampled(scalar) => write!(f, "texture_{dimension}<{scalar}>"),
            TextureClass::Multisampled(scalar) => {
                write!(f, "texture_multisampled_{dimension}<{scalar}>")
            }
            TextureClass::Depth => write!(f, "texture_depth_{dimension}"),
            TextureClass::DepthMultisampled => write!(f, "texture_depth_multisampled_{dimension}"),
            TextureClass::Storage(format, access) => {
                write!(f, "texture_storage_{dimension}<{format}, {access}>")
            }
            TextureClass::External => f.write_str("texture_external"),
            TextureClass::TexelBuffer(format, access) => {
                write!(f, "texel_buffer<{format}, {access}>")
            }
            TextureClass::InputAttachment(scalar) => write!(f, "input_attachment<{scalar}>"),
        }
    }
}
