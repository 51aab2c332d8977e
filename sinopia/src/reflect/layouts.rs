//! The IR's types, as `sinopia-layout` describes them.

use rustc_hash::FxHashMap;
use sinopia_ir_core::{self as ir, Module, Span, TypeKind, Types};
use sinopia_layout::{
    Field, Kind, Layout, Member, Placement, Rules, Scalar, Schema, SchemaError, Struct, Type,
};

/// The structs that a module's text declares, to check, draw or write as Rust, and their positions
/// in the schema in the order of that text.
///
/// With `rules` they are laid out afresh, and `@align` and `@size` count where they ask for more
/// than those rules give. Without, they keep the layout that they have.
pub fn layouts(module: &Module, rules: Option<Rules>) -> Result<(Schema, Vec<usize>), SchemaError> {
    let types = &module.types;
    let span = |ty| types.as_struct(ty).map_or(Span::NONE, |structure| structure.span);
    let mut structs: Vec<_> = types.iter().filter(|&ty| span(ty) != Span::NONE).collect();
    structs.sort_by_key(|&ty| span(ty).start);
    let mut describer = Describer::new(types, rules);
    let mut positions = Vec::new();
    for ty in structs {
        if let Kind::Struct { index } = describer.describe(ty, Rules::Wgsl)?.kind {
            positions.push(index);
        }
    }
    Ok((describer.schema, positions))
}

pub(super) struct Describer<'a> {
    types: &'a Types,
    /// The rules to lay out afresh by.
    rules: Option<Rules>,
    pub(super) schema: Schema,
    structs: FxHashMap<ir::Type, Type>,
}

impl<'a> Describer<'a> {
    pub(super) fn new(types: &'a Types, rules: Option<Rules>) -> Self {
        Self {
            types,
            rules,
            schema: Schema::new(rules.unwrap_or_default()),
            structs: FxHashMap::default(),
        }
    }

    /// Describes a type that lies in a struct with the rules `within`.
    pub(super) fn describe(&mut self, ty: ir::Type, within: Rules) -> Result<Type, SchemaError> {
        match self.types.kind(ty) {
            TypeKind::Struct(id) => self.structure(ty, &self.types[id]),
            TypeKind::Array(array) => {
                let element = self.describe(array.element, within)?;
                let stride = self.rules.is_none().then_some(array.stride);
                Schema::new(self.rules.unwrap_or(within)).array(
                    element,
                    array.length.fixed(),
                    stride,
                )
            }
            _ => Ok(self.leaf(ty, self.rules.unwrap_or(within))),
        }
    }

    fn leaf(&self, ty: ir::Type, rules: Rules) -> Type {
        let schema = Schema::new(rules);
        let known = |scalar: ir::Scalar| {
            Scalar::ALL
                .into_iter()
                .find(|known| known.name() == scalar.name())
                .unwrap_or(Scalar::U64)
        };
        match self.types.kind(ty) {
            TypeKind::Scalar(scalar) => schema.scalar(known(scalar)),
            TypeKind::Vector { scalar, width } => schema.vector(known(scalar), width),
            TypeKind::Matrix { scalar, columns, rows } => {
                schema.matrix(known(scalar), columns, rows)
            }
            // A pair that stands for 64 bits is aligned as they are under any rules.
            TypeKind::Atomic(inner) => self.leaf(inner, Rules::Wgsl),
            TypeKind::Pointer(_) => schema.scalar(Scalar::U64),
            _ => Type {
                kind: Kind::Bytes,
                layout: self.types.layout(ty).unwrap_or(Layout { size: 0, align: 1 }),
            },
        }
    }

    fn structure(&mut self, ty: ir::Type, structure: &ir::Struct) -> Result<Type, SchemaError> {
        if let Some(described) = self.structs.get(&ty) {
            return Ok(described.clone());
        }
        let mut members = Vec::with_capacity(structure.members.len());
        for member in &structure.members {
            let described = self.describe(member.ty, structure.rules);
            members.push(described.map_err(|error| at_member(error, structure, member))?);
        }
        let described = self.add(structure, members)?;
        self.structs.insert(ty, described.clone());
        Ok(described)
    }

    /// Not inlined, to keep the frames of the recursion over types small.
    #[inline(never)]
    fn add(&mut self, structure: &ir::Struct, types: Vec<Type>) -> Result<Type, SchemaError> {
        let (name, members) = (structure.name.to_string(), structure.members.iter().zip(types));
        if self.rules.is_none() {
            let members =
                members.map(|(m, ty)| Member { name: m.name.to_string(), layout: m.layout, ty });
            return Ok(self.schema.add(Struct {
                name,
                layout: structure.layout,
                members: members.collect(),
            }));
        }
        let fields = members.map(|(member, ty)| {
            let Placement { align, size, offset } = member.placement;
            let align = align.map(|align| align.max(ty.layout.align));
            let size = size.map(|size| size.max(ty.layout.size));
            Field {
                name: member.name.to_string(),
                ty,
                placement: Placement { align, size, offset },
            }
        });
        self.schema.structure(name, fields)
    }
}

/// An array has no name, so an error in one takes that of its member.
#[cold]
fn at_member(mut error: SchemaError, structure: &ir::Struct, member: &ir::Member) -> SchemaError {
    if error.path == "array" {
        error.path = format!("{}.{}", structure.name, member.name);
    }
    error
}
