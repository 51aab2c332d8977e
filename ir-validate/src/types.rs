//! The rules for one type whose parts are sound.

use sinopia_ir_core::limits::MAX_TYPE_DEPTH;
use sinopia_ir_core::{
    Access, AddressSpace, Array, Dimension, Length, Module, Pointer, Scalar, Struct, Texture,
    TextureClass, Type, TypeFlags as F, TypeKind, Types,
};

use crate::{Capabilities, ErrorKind, Verdict};

/// The rule that is broken, if one is.
type Rule = Result<(), &'static str>;

fn rule(holds: bool, text: &'static str) -> Rule {
    if holds { Ok(()) } else { Err(text) }
}

/// What no array or struct can hold.
const NOT_DATA: F = F::HANDLE.union(F::POINTER).union(F::VOID).union(F::BUFFER);

pub(crate) fn name(module: &Module, ty: Type) -> String {
    module.types.display(ty).to_string()
}

pub(crate) fn is_integer(ty: Type) -> bool {
    ty.is_scalar() && ty.scalar().is_some_and(Scalar::is_integer)
}

pub(crate) fn check(module: &Module, capabilities: Capabilities, ty: Type) -> Verdict {
    let types = &module.types;
    capabilities.require(match types.kind(ty) {
        TypeKind::Image(_) => Capabilities::ALLOW_IMAGE_TYPES,
        TypeKind::Array(array) if array.explicit_layout => Capabilities::ALLOW_EXPLICIT_LAYOUT,
        TypeKind::Struct(id) if types[id].explicit_layout || types[id].block => {
            Capabilities::ALLOW_EXPLICIT_LAYOUT
        }
        TypeKind::Pointer(Pointer {
            space: AddressSpace::Input | AddressSpace::Output, ..
        }) => Capabilities::ALLOW_IO_VARIABLES,
        _ => Capabilities::empty(),
    })?;
    structure_of(module, ty).map_err(|broken| ErrorKind::BadType(name(module, ty), broken))
}

fn structure_of(module: &Module, ty: Type) -> Rule {
    let types = &module.types;
    rule(types.depth(ty) <= MAX_TYPE_DEPTH, "it nests too deep")?;
    match types.kind(ty) {
        TypeKind::Atomic(inner) => {
            let is_wide_number = |scalar: Scalar| scalar != Scalar::Bool && scalar.bytes() >= 4;
            let is_scalar = inner.is_scalar() && inner.scalar().is_some_and(is_wide_number);
            let is_pair = inner == Type::vector(Scalar::U32, 2);
            rule(is_scalar || is_pair, "an atomic is a 32- or 64-bit number, or a `vec2<u32>`")
        }
        TypeKind::Array(inner) => length(module, inner.length).and(array(types, inner)),
        TypeKind::Struct(id) => structure(types, &types[id]),
        TypeKind::Pointer(inner) => pointer(types, inner),
        TypeKind::Texture(inner) => texture(inner),
        TypeKind::Image(image) => texel(image.scalar),
        TypeKind::Combined(inner) => {
            rule(can_be_sampled(types.kind(inner)), "only a sampled texture has a sampler")
        }
        TypeKind::BindingArray { element, length: count } => {
            length(module, count)?;
            rule(!matches!(count, Length::Deferred(_)), "its length cannot be deferred")?;
            let is_external = |texture: Texture| texture.class == TextureClass::External;
            let is_handle = types.flags(element) == F::HANDLE
                && types.descriptors(element).0 == element
                && !types.as_texture(element).is_some_and(is_external);
            let is_buffer = types.flags(element).is_host_shareable();
            rule(is_handle || is_buffer, "each element must be one descriptor")
        }
        TypeKind::Buffer(bytes) => length(module, bytes),
        TypeKind::SubgroupMatrix(matrix) => {
            rule(matrix.columns > 0 && matrix.rows > 0, "it is empty")?;
            let is_number = matrix.scalar != Scalar::Bool && !matrix.scalar.is_abstract();
            rule(is_number, "a subgroup matrix is made of numbers")
        }
        _ => Ok(()),
    }
}

fn length(module: &Module, length: Length) -> Rule {
    match length {
        Length::Fixed(count) => rule(count > 0, "it is empty"),
        Length::Runtime => Ok(()),
        Length::Deferred(count) => rule(
            module.constants.is_deferred(count) && is_integer(module.constants.ty(count)),
            "a deferred length is an integer that depends on an override",
        ),
    }
}

/// An alignment that every set of rules asks for.
fn least_alignment(types: &Types, ty: Type) -> u32 {
    match types.kind(ty) {
        TypeKind::Atomic(_) => types.size(ty),
        _ if types.flags(ty).intersects(F::BITS_64 | F::ADDRESS) => 8,
        _ if types.flags(ty).contains(F::BITS_8) => 1,
        _ if types.flags(ty).contains(F::BITS_16) => 2,
        _ => 4,
    }
}

fn array(types: &Types, array: Array) -> Rule {
    let refused = NOT_DATA | F::RUNTIME_SIZED | F::DEFERRED_SIZED;
    rule(
        !types.flags(array.element).intersects(refused),
        "its elements must be data of fixed size",
    )?;
    rule(types.check_array(array).is_ok(), "its elements overlap, or it is too large")?;
    let is_aligned = array.stride.is_multiple_of(least_alignment(types, array.element));
    rule(is_aligned, "its stride leaves scalars unaligned")
}

fn structure(types: &Types, structure: &Struct) -> Rule {
    rule(!structure.members.is_empty(), "it is empty")?;
    rule(structure.layout.align.is_power_of_two(), "its alignment is not a power of two")?;
    let mut end = 0;
    for (index, member) in structure.members.iter().enumerate() {
        let (flags, offset) = (types.flags(member.ty), member.layout.offset);
        rule(!flags.intersects(NOT_DATA), "its members must be data")?;
        let is_tail = index + 1 == structure.members.len() && types.as_array(member.ty).is_some();
        rule(
            is_tail || !flags.contains(F::RUNTIME_SIZED),
            "only its last member, an array, can be runtime-sized",
        )?;
        rule(
            is_tail && structure.block || !flags.contains(F::DEFERRED_SIZED),
            "a member's length cannot be deferred",
        )?;
        rule(
            offset.is_multiple_of(least_alignment(types, member.ty)),
            "an offset leaves scalars unaligned",
        )?;
        rule(end <= u64::from(offset), "its members overlap")?;
        let layout = types.layout_under(structure.rules, member.ty);
        end = u64::from(offset)
            + u64::from(layout.map_err(|_| "a stride is too small for its rules")?.size);
    }
    rule(end <= structure.layout.size.into(), "its members do not fit in its size")
}

fn pointer(types: &Types, Pointer { space, pointee, access }: Pointer) -> Rule {
    use AddressSpace::*;
    let flags = types.flags(match space {
        Handle | Uniform | Storage => types.descriptors(pointee).0,
        _ => pointee,
    });
    let can_hold = match space {
        Handle => flags == F::HANDLE,
        Device => flags.is_host_shareable() && !flags.intersects(F::BUFFER | F::DEFERRED_SIZED),
        _ if space.is_host_shared() => flags.is_host_shareable(),
        _ => !flags.intersects(F::HANDLE | F::POINTER | F::VOID),
    };
    rule(can_hold, "its address space cannot hold what it points at")?;
    let is_free = matches!(space, Storage | Device | Handle);
    let is_output = (space, access) == (Output, Access::Write);
    rule(
        is_free || is_output || access == space.default_access(),
        "its address space does not have that access",
    )
}

fn texel(scalar: Scalar) -> Rule {
    let is_texel = matches!(scalar, Scalar::F32 | Scalar::I32 | Scalar::U32);
    rule(is_texel, "texels are made of `f32`, `i32` or `u32`")
}

fn texture(Texture { dimension, class }: Texture) -> Rule {
    use {Dimension::*, TextureClass::*};
    let shapes: &[Dimension] = match class {
        Sampled(_) => Dimension::ALL,
        Depth => &[D2, D2Array, Cube, CubeArray],
        Storage(..) => &[D1, D2, D2Array, D3],
        TexelBuffer(..) => &[D1],
        Multisampled(_) | DepthMultisampled | External | InputAttachment(_) => &[D2],
    };
    rule(shapes.contains(&dimension), "that kind of texture does not come in that shape")?;
    texel(class.texel_scalar())
}

fn can_be_sampled(kind: TypeKind) -> bool {
    match kind {
        TypeKind::Texture(texture) => {
            matches!(texture.class, TextureClass::Sampled(_) | TextureClass::Depth)
        }
        TypeKind::Image(image) => image.format.is_none(),
        _ => false,
    }
}
