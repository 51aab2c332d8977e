//! Address spaces: what each can hold, and under which layout.

use sinopia_ir_core::{AddressSpace, Pointer, Span, Type, TypeFlags, TypeKind};

use super::Resolver;
use crate::Features;
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::limits::MAX_ARRAY_VALUE_ELEMENTS;

/// What an address space cannot hold, at any depth.
const fn excluded(space: AddressSpace) -> TypeFlags {
    use TypeFlags as F;
    let nowhere = F::HANDLE.union(F::POINTER).union(F::BITS_8);
    let shared = nowhere.union(F::SUBGROUP_MATRIX);
    let host = shared.union(F::BOOL).union(F::DEFERRED_SIZED);
    let no_value = F::ATOMIC.union(F::BUFFER).union(F::RUNTIME_SIZED).union(F::DEFERRED_SIZED);
    match space {
        AddressSpace::Function => nowhere.union(no_value),
        AddressSpace::Workgroup => shared,
        AddressSpace::Storage => host,
        AddressSpace::Uniform => host.union(F::ATOMIC),
        AddressSpace::Immediate => host.union(no_value).union(F::ARRAY),
        _ => shared.union(no_value),
    }
}

/// How to speak of each thing that some address space excludes, and where it can go instead.
const EXCLUSIONS: [(TypeFlags, &str); 10] = [
    (TypeFlags::BITS_8, super::types::EIGHT_BITS),
    (
        TypeFlags::HANDLE,
        "textures and samplers are declared at module scope, with no address space",
    ),
    (TypeFlags::POINTER, "pointers cannot be stored; a `let` can name one"),
    (TypeFlags::ATOMIC, "atomics can be only in `workgroup` and in `read_write` `storage`"),
    (TypeFlags::BUFFER, "buffers can be only in `storage`, `uniform` and `workgroup`"),
    (TypeFlags::RUNTIME_SIZED, "only a `storage` variable can be runtime-sized"),
    (TypeFlags::DEFERRED_SIZED, "only in `workgroup` can a size depend on an `override`"),
    (TypeFlags::BOOL, "`bool` is not host-shareable; use `u32`"),
    (TypeFlags::SUBGROUP_MATRIX, "subgroup matrices can be only in `function`"),
    (TypeFlags::ARRAY, "immediate data cannot hold arrays"),
];

/// The alignment of arrays and structures in `uniform`, without `uniform_buffer_standard_layout`.
const UNIFORM_ALIGN: u32 = 16;

/// What gives memory a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StoreUse {
    Variable,
    /// A pointer type, or a view of a buffer.
    Pointer,
}

/// A rule on all the types inside a type, which their flags do not settle.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum DeepRule {
    ArrayLength,
    AtomicWidth,
    UniformLayout,
}

impl Resolver<'_> {
    /// Checks that memory can hold its type.
    #[inline]
    pub(super) fn check_store_type(
        &mut self,
        pointer: Pointer,
        usage: StoreUse,
        span: Span,
    ) -> Result {
        match pointer.space {
            AddressSpace::Handle => Ok(()),
            AddressSpace::Function
                if pointer.pointee.is_numeric() && self.is_constructible(pointer.pointee) =>
            {
                Ok(())
            }
            _ => self.check_contents(pointer, usage, span),
        }
    }

    fn check_contents(&mut self, pointer: Pointer, usage: StoreUse, span: Span) -> Result {
        let Pointer { space, pointee, access } = pointer;
        // A view of a buffer can be runtime-sized wherever the buffer is.
        let is_view =
            usage == StoreUse::Pointer && self.ast.features.contains(Features::BUFFER_VIEW);
        let mut excluded = excluded(space);
        if space != AddressSpace::Storage && !is_view {
            excluded |= TypeFlags::RUNTIME_SIZED;
        }
        if !access.writes() {
            excluded |= TypeFlags::ATOMIC;
        }
        let flags = self.module.types.flags(pointee);
        if flags.intersects(excluded) {
            return Err(self.excluded_type(pointer, flags & excluded, span));
        }
        let rule = match space {
            AddressSpace::Workgroup if self.holds_wide_atomic(pointee) => {
                "`atomic<vec2<u32>>` can be only in `storage`".to_owned()
            }
            AddressSpace::PixelLocal if !self.is_pixel_local_type(pointee) => {
                "it holds only a structure of `i32`, `u32` and `f32` members".to_owned()
            }
            AddressSpace::Uniform if let Some(fault) = self.extended_layout_fault(pointee) => fault,
            AddressSpace::Storage => return Ok(()),
            _ if self.holds_long_array(pointee) => {
                format!(
                    "only in `storage` can an array have more than {MAX_ARRAY_VALUE_ELEMENTS} elements"
                )
            }
            _ => return Ok(()),
        };
        Err(self.store_type_error(pointer, span, rule))
    }

    #[cold]
    fn excluded_type(&mut self, pointer: Pointer, found: TypeFlags, span: Span) -> Reported {
        let (flag, rule) =
            EXCLUSIONS.into_iter().find(|&(flag, _)| found.contains(flag)).unwrap_or_default();
        let types = &self.module.types;
        let mut path = Vec::new();
        let mut ty = pointer.pointee;
        while let Some(inner) = match types.kind(ty) {
            TypeKind::Array(array) => Some(array.element),
            _ => types.members(ty).iter().find(|it| types.flags(it.ty).contains(flag)).map(|it| {
                path.push(it.name.as_str());
                it.ty
            }),
        } {
            ty = inner;
        }
        let place = if path.is_empty() {
            String::new()
        } else {
            format!(" (see member `{}`)", path.join("."))
        };
        self.store_type_error(pointer, span, format!("{rule}{place}"))
    }

    #[cold]
    fn store_type_error(&mut self, pointer: Pointer, span: Span, rule: String) -> Reported {
        let read_only = pointer.space == AddressSpace::Storage && !pointer.access.writes();
        let is_atomic = self.module.types.flags(pointer.pointee).contains(TypeFlags::ATOMIC);
        let message = format!(
            "`{}` cannot be in the {}`{}` address space",
            self.show(pointer.pointee),
            if read_only && is_atomic { "read-only " } else { "" },
            pointer.space
        );
        self.sink.report(Diagnostic::error(span, message).with_note(rule))
    }

    /// The first answer that `test` gives for a type or any type inside it. Each type is asked only
    /// once in a module.
    fn find_within<T>(
        &mut self,
        ty: Type,
        rule: DeepRule,
        test: impl Fn(&Self, Type) -> Option<T>,
    ) -> Option<T> {
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            if !self.checked_types.insert((rule, ty)) {
                continue;
            }
            if let Some(found) = test(self, ty) {
                return Some(found);
            }
            let types = &self.module.types;
            pending.extend(types.as_array(ty).map(|array| array.element));
            pending.extend(types.members(ty).iter().map(|member| member.ty));
        }
        None
    }

    pub(super) fn holds_long_array(&mut self, ty: Type) -> bool {
        let is_long = |this: &Self, ty| {
            this.module
                .types
                .as_array(ty)?
                .length
                .fixed()
                .filter(|&count| count > MAX_ARRAY_VALUE_ELEMENTS)
        };
        let types = &self.module.types;
        (types.size(ty) > MAX_ARRAY_VALUE_ELEMENTS
            || types.flags(ty).contains(TypeFlags::RUNTIME_SIZED))
            && self.find_within(ty, DeepRule::ArrayLength, is_long).is_some()
    }

    fn holds_wide_atomic(&mut self, ty: Type) -> bool {
        let is_wide = |this: &Self, ty| {
            matches!(this.module.types.kind(ty), TypeKind::Atomic(inner) if inner.is_vector())
                .then_some(())
        };
        self.ast.features.contains(Features::ATOMIC_VEC2U_MIN_MAX)
            && self.find_within(ty, DeepRule::AtomicWidth, is_wide).is_some()
    }

    fn is_pixel_local_type(&self, ty: Type) -> bool {
        self.module.types.as_struct(ty).is_some_and(|structure| {
            structure
                .members
                .iter()
                .all(|member| matches!(member.ty, Type::I32 | Type::U32 | Type::F32))
        })
    }

    /// How a type breaks the stricter layout of `uniform`, where that applies.
    fn extended_layout_fault(&mut self, ty: Type) -> Option<String> {
        if self.ast.features.contains(Features::UNIFORM_BUFFER_STANDARD_LAYOUT) {
            return None;
        }
        self.find_within(ty, DeepRule::UniformLayout, |this, ty| {
            let types = &this.module.types;
            if let Some(array) = types.as_array(ty).filter(|array| array.stride % UNIFORM_ALIGN != 0) {
                let (name, stride) = (this.show(ty), array.stride);
                return Some(format!("the stride of `{name}` is {stride}, not a multiple of {UNIFORM_ALIGN}"));
            }
            let mut earliest = 0;
            types.members(ty).iter().find_map(|member| {
                let (flags, offset) = (types.flags(member.ty), u64::from(member.layout.offset));
                let align = if flags.intersects(TypeFlags::ARRAY | TypeFlags::STRUCT) { UNIFORM_ALIGN } else { 1 };
                let needed = offset.max(earliest).next_multiple_of(align.into());
                if types.as_struct(member.ty).is_some() {
                    earliest = offset + u64::from(types.size(member.ty)).next_multiple_of(align.into());
                }
                (offset != needed).then(|| {
                    let (owner, name) = (this.show(ty), &member.name);
                    format!("`{owner}.{name}` is at offset {offset}; `@align({UNIFORM_ALIGN})` moves it to {needed}")
                })
            })
        })
    }
}
