//! Checks given offsets and strides against a set of rules.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::{Kind, Member, Schema, Struct, Type};
use crate::Rules;

/// A place where a layout breaks the rules. Its message says how to mend it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{path}` {fault}")]
pub struct Violation {
    /// `Struct.member`, or the type that was checked.
    pub path: String,
    /// What is wrong there.
    pub fault: Fault,
}

/// How a layout breaks the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A member whose offset is not a multiple of its alignment.
    #[error(
        "is at offset {offset}, which is not a multiple of {align}: \
         put {} bytes of padding before it, or give it @align({align})",
        align - offset % align
    )]
    Offset {
        /// Where it is.
        offset: u32,
        /// What the rules ask for.
        align: u32,
    },
    /// A member that starts in the one before it, or in the padding that ends an aggregate.
    #[error(
        "is at offset {offset}, but the member before it reaches to {earliest}: \
         put {} bytes of padding before it",
        earliest - u64::from(*offset)
    )]
    Overlap {
        /// Where it is.
        offset: u32,
        /// The first free byte.
        earliest: u64,
    },
    /// An array or a matrix whose stride is not a multiple of its alignment.
    #[error(
        "has a stride of {stride}, which is not a multiple of {align}: \
         make each element or column {} bytes, with a wider type or a padded struct",
        u64::from(*stride).next_multiple_of(u64::from(*align))
    )]
    Stride {
        /// The bytes from one element or column to the next.
        stride: u32,
        /// What the rules ask for.
        align: u32,
    },
}

impl Schema {
    /// Every place in `ty`, and in the structs that it holds, that breaks `rules`.
    pub fn check(&self, ty: &Type, rules: Rules) -> Vec<Violation> {
        Checker { schema: self, rules, extents: Vec::new() }.run(ty)
    }
}

/// The alignment that the rules ask of a type, and where its last scalar ends.
#[derive(Clone, Copy, Default)]
struct Extent {
    align: u32,
    end: u64,
}

struct Checker<'a> {
    schema: &'a Schema,
    rules: Rules,
    /// That of each struct.
    extents: Vec<Extent>,
}

impl Checker<'_> {
    fn run(mut self, root: &Type) -> Vec<Violation> {
        let structs = &self.schema.structs[..root.innermost_struct().map_or(0, |last| last + 1)];
        let mut is_held = vec![false; structs.len()];
        for (index, structure) in structs.iter().enumerate().rev() {
            is_held[index] |= index + 1 == structs.len();
            if is_held[index] {
                let inner = structure.members.iter().filter_map(|m| m.ty.innermost_struct());
                inner.for_each(|inner| is_held[inner] = true);
            }
        }
        let mut violations = Vec::new();
        for (structure, is_held) in structs.iter().zip(is_held) {
            let extent = if is_held {
                self.structure(structure, &mut violations)
            } else {
                Extent::default()
            };
            self.extents.push(extent);
        }
        let at_root = |fault| Violation { path: format!("{}", self.schema.display(root)), fault };
        violations.extend(self.bad_stride(root).map(at_root));
        violations
    }

    fn structure(&self, structure: &Struct, violations: &mut Vec<Violation>) -> Extent {
        let (mut whole, mut earliest) =
            (Extent { align: self.rules.aggregate_align(1), end: 0 }, 0);
        for member in &structure.members {
            let Extent { align, end } = self.extent(&member.ty);
            let faults = [self.bad_offset(member, align, earliest), self.bad_stride(&member.ty)];
            let path = || format!("{}.{}", structure.name, member.name);
            violations.extend(
                faults.into_iter().flatten().map(|fault| Violation { path: path(), fault }),
            );

            whole = Extent {
                align: whole.align.max(align),
                end: u64::from(member.layout.offset) + end,
            };
            let owns_padding = self.rules != Rules::Scalar
                && matches!(
                    member.ty.kind,
                    Kind::Matrix { .. } | Kind::Array { .. } | Kind::Struct { .. }
                );
            earliest = whole.end.next_multiple_of(if owns_padding { align.into() } else { 1 });
        }
        whole
    }

    fn bad_offset(&self, member: &Member, align: u32, earliest: u64) -> Option<Fault> {
        let offset = member.layout.offset;
        if !offset.is_multiple_of(align) {
            return Some(Fault::Offset { offset, align });
        }
        (u64::from(offset) < earliest).then_some(Fault::Overlap { offset, earliest })
    }

    fn bad_stride(&self, ty: &Type) -> Option<Fault> {
        let align = self.extent(ty).align;
        ty.nested().find_map(|ty| match ty.kind {
            Kind::Array { stride, .. } | Kind::Matrix { stride, .. } => {
                (!stride.is_multiple_of(align)).then_some(Fault::Stride { stride, align })
            }
            _ => None,
        })
    }

    fn extent(&self, ty: &Type) -> Extent {
        let numbers = |bytes, width| {
            let layout = self.rules.vector(bytes, width);
            Extent { align: layout.align, end: layout.size.into() }
        };
        let repeated = |one: Extent, count: u32, stride: u32| Extent {
            align: self.rules.aggregate_align(one.align),
            end: u64::from(count.saturating_sub(1)) * u64::from(stride) + one.end,
        };
        match ty.kind {
            Kind::Scalar { scalar } => numbers(scalar.bytes(), 1),
            Kind::Vector { scalar, width } => numbers(scalar.bytes(), width),
            Kind::Matrix { scalar, columns, rows, stride } => {
                repeated(numbers(scalar.bytes(), rows), columns.into(), stride)
            }
            Kind::Array { ref element, count, stride } => {
                repeated(self.extent(element), count.unwrap_or(1), stride)
            }
            Kind::Struct { index } => self.extents[index],
            Kind::Bytes => Extent { align: ty.layout.align.max(1), end: ty.layout.size.into() },
        }
    }
}
