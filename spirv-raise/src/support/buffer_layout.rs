//! Whether a type's offsets and strides are ones that Vulkan allows in a buffer.

use rustc_hash::FxHashMap;
use sinopia_ir_core::layout::Rules;
use sinopia_ir_core::{Type, TypeKind, Types};

/// Checks types against Vulkan's "Offset and Stride Assignment", with the relaxed rule for vectors
/// that Vulkan 1.1 made core. `Std140` stands for extended alignment and `Std430` for base
/// alignment.
#[derive(Debug)]
pub struct LayoutCheck<'t> {
    types: &'t Types,
    rules: Rules,
    structs: FxHashMap<Type, Option<u32>>,
}

impl<'t> LayoutCheck<'t> {
    /// A check of a module's types against one set of rules.
    #[inline]
    pub fn new(types: &'t Types, rules: Rules) -> Self {
        Self { types, rules, structs: FxHashMap::default() }
    }

    /// Whether a buffer may hold `ty`.
    pub fn allows(&mut self, ty: Type) -> bool {
        self.alignment(ty, Rules::Wgsl, false).is_some()
    }

    /// The alignment that `ty` needs, or `None` if something inside it is misplaced. Its matrices
    /// were laid out by `made_by`.
    fn alignment(&mut self, ty: Type, made_by: Rules, is_nested: bool) -> Option<u32> {
        let rules = self.rules;
        let strided = |stride: u32, align: u32| {
            Some(rules.aggregate_align(align)).filter(|&align| stride.is_multiple_of(align))
        };
        match self.types.kind(ty) {
            TypeKind::Matrix { scalar, columns, rows } => strided(
                made_by.matrix(scalar.bytes(), columns, rows).stride,
                rules.vector(scalar.bytes(), rows).align,
            ),
            TypeKind::Array(array) => {
                strided(array.stride, self.alignment(array.element, made_by, true)?)
            }
            TypeKind::BindingArray { element, .. } => self.alignment(element, made_by, false),
            // Only a nested struct can be met twice, so a flat buffer needs no map.
            TypeKind::Struct(_) if !is_nested => self.struct_alignment(ty),
            TypeKind::Struct(_) => self.structs.get(&ty).copied().unwrap_or_else(|| {
                let alignment = self.struct_alignment(ty);
                self.structs.insert(ty, alignment);
                alignment
            }),
            _ => Some(self.types.layout_under(rules, ty).ok()?.align),
        }
    }

    fn struct_alignment(&mut self, ty: Type) -> Option<u32> {
        let structure = self.types.as_struct(ty)?;
        let (mut widest, mut free_from) = (1, 0);
        for member in &structure.members {
            let align = self.alignment(member.ty, structure.rules, true)?;
            let offset = member.layout.offset;
            let size = self.types.layout_under(structure.rules, member.ty).ok()?.size;
            let is_placed_well = match member.ty.scalar() {
                Some(scalar) if member.ty.is_vector() && self.rules != Rules::Scalar => {
                    let straddles =
                        if size <= 16 { offset % 16 + size > 16 } else { offset % 16 != 0 };
                    offset.is_multiple_of(scalar.bytes().into()) && !straddles
                }
                _ => offset.is_multiple_of(align),
            };
            if !is_placed_well || u64::from(offset) < free_from {
                return None;
            }
            let end = u64::from(offset) + u64::from(size);
            let is_padded =
                self.rules != Rules::Scalar && (member.ty.is_matrix() || !member.ty.is_numeric());
            free_from = if is_padded { end.next_multiple_of(align.into()) } else { end };
            widest = widest.max(align);
        }
        Some(self.rules.aggregate_align(widest))
    }
}
