//! Making arrays, structs and handles.

use sinopia_layout::{LayoutError, Rules};

use super::{
    Access, AddressSpace, Array, Dimension, Length, Member, Scalar, Struct, Texture, TextureClass,
    Type, TypeKind, Types,
};
use crate::limits::MAX_TYPE_DEPTH;
use crate::{Name, Span};

/// Why an array or a struct could not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TypeError {
    /// The type as a whole has no layout.
    #[error(transparent)]
    Layout(#[from] LayoutError),
    /// One member of a struct has no layout.
    #[error("member {index}: {error}")]
    Member {
        /// The position of the member, from 0.
        index: usize,
        /// What is wrong with it.
        error: LayoutError,
    },
    /// The type nests deeper than [`MAX_TYPE_DEPTH`].
    #[error("types nest more than {MAX_TYPE_DEPTH} deep")]
    TooDeep,
}

/// Making types.
impl Types {
    /// An array with WGSL's stride.
    pub fn array(&mut self, element: Type, length: impl Into<Length>) -> Result<Type, TypeError> {
        self.array_under(Rules::Wgsl, element, length)
    }

    /// An array with the stride that `rules` give it.
    pub fn array_under(
        &mut self,
        rules: Rules,
        element: Type,
        length: impl Into<Length>,
    ) -> Result<Type, TypeError> {
        self.strided_array(element, length, self.default_stride(rules, element)?)
    }

    /// The stride that `rules` give an array of `element`.
    pub fn default_stride(&self, rules: Rules, element: Type) -> Result<u32, TypeError> {
        Ok(rules.array(self.layout_under(rules, element)?, None)?.stride)
    }

    /// An array with the given stride.
    pub fn strided_array(
        &mut self,
        element: Type,
        length: impl Into<Length>,
        stride: u32,
    ) -> Result<Type, TypeError> {
        let array = Array { element, length: length.into(), stride, explicit_layout: false };
        Ok(self.intern(TypeKind::Array(self.check_array(array)?)))
    }

    /// Gives `array` back if it has a layout and is not too deep.
    pub fn check_array(&self, array: Array) -> Result<Array, TypeError> {
        self.check_depth(array.element)?;
        // Scalar rules give the least room that an element can need.
        self.array_layout(Rules::Scalar, array)?;
        Ok(array)
    }

    /// An atomic.
    pub fn atomic(&mut self, scalar: Scalar) -> Type {
        self.intern(TypeKind::Atomic(scalar.ty()))
    }

    /// A texture.
    pub fn texture(&mut self, dimension: Dimension, class: TextureClass) -> Type {
        self.intern(TypeKind::Texture(Texture { dimension, class }))
    }

    /// A sampler, which may compare with a depth reference.
    pub fn sampler(&mut self, comparison: bool) -> Type {
        self.intern(TypeKind::Sampler { comparison })
    }

    /// A texture together with its sampler.
    pub fn combined(&mut self, texture: Type) -> Type {
        self.intern(TypeKind::Combined(texture))
    }

    /// The buffer device address of a `pointee` that can be read and written.
    pub fn address(&mut self, pointee: Type) -> Type {
        self.pointer(AddressSpace::Device, pointee, Access::ReadWrite)
    }

    /// An array of descriptors.
    pub fn binding_array(&mut self, element: Type, length: impl Into<Length>) -> Type {
        self.intern(TypeKind::BindingArray { element, length: length.into() })
    }

    /// A new struct, laid out by WGSL's rules and each member's [`Member::placement`].
    pub fn structure(
        &mut self,
        name: impl Into<Name>,
        members: Vec<Member>,
    ) -> Result<Type, TypeError> {
        self.structure_under(Rules::Wgsl, name, members)
    }

    /// A new struct, laid out by `rules`. The arrays and structs in it keep their own strides and
    /// offsets, so make them under the same rules.
    pub fn structure_under(
        &mut self,
        rules: Rules,
        name: impl Into<Name>,
        members: Vec<Member>,
    ) -> Result<Type, TypeError> {
        Ok(self.add_struct(self.lay_out(rules, name, members)?))
    }

    /// Works out the layout of a struct, for [`Self::add_struct`].
    pub fn lay_out(
        &self,
        rules: Rules,
        name: impl Into<Name>,
        mut members: Vec<Member>,
    ) -> Result<Struct, TypeError> {
        let mut layouter = rules.structure();
        for (index, member) in members.iter_mut().enumerate() {
            self.check_depth(member.ty)?;
            member.layout = self
                .layout_under(rules, member.ty)
                .and_then(|layout| layouter.add(layout, member.placement))
                .map_err(|error| TypeError::Member { index, error })?;
        }
        let (name, layout) = (name.into(), layouter.finish()?);
        Ok(Struct {
            name,
            members,
            rules,
            layout,
            explicit_layout: false,
            block: false,
            span: Span::NONE,
        })
    }

    /// A new struct whose layout is already worked out.
    pub fn add_struct(&mut self, structure: Struct) -> Type {
        let id = self.structs.add(structure, 0);
        self.insert(TypeKind::Struct(id))
    }

    fn check_depth(&self, inner: Type) -> Result<(), TypeError> {
        if self.depth(inner) < MAX_TYPE_DEPTH { Ok(()) } else { Err(TypeError::TooDeep) }
    }
}
