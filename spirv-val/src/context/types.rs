//! A summary of each type, made once from the summaries of its parts.

use sinopia_spirv_grammar::{
    AddressingModel, Capability, Decoration, FPEncoding, Op, StorageClass,
};

use super::{Context, Id, Inst, Marks};
use crate::shape::Shape;

#[derive(Clone, Copy)]
pub(crate) struct Type {
    pub id: Id,
    pub op: Op,
    pub shape: Shape,
    /// The component of a vector, cooperative matrix or tensor, the column of a matrix, the element
    /// of an array, the pointee, the image of a sampled image, an image's sampled type, or a return
    /// type.
    pub element: Id,
    /// What is left under every level of array: the type itself if it is no array.
    pub innermost: Id,
    /// The scalar that a numeric type is made of, or is.
    pub scalar: Id,
    /// The bits of that scalar; 0 for a boolean.
    pub width: u32,
    pub encoding: Option<FPEncoding>,
    /// Components, columns, members or elements (saturated); 1 for a scalar, and 0 if not known
    /// yet.
    pub count: u32,
    /// Of a pointer.
    pub storage: StorageClass,
    /// What it is or holds by value, at any depth.
    pub contains: Contains,
    /// The decorations numbered below 64 on its own members: see [`Type::has_member_with`].
    pub member_decorations: u64,
    /// Structures in structures, 1 for the innermost.
    pub depth: u32,
    /// The size of the widest scalar or physical pointer in it, in bytes.
    pub widest: u32,
    /// How many interface locations it takes (saturated).
    pub locations: u32,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(crate) struct Contains: u32 {
        const BOOL = 1 << 0;
        const INT8 = 1 << 1;
        const INT16 = 1 << 2;
        const FLOAT16 = 1 << 3;
        const BFLOAT16 = 1 << 4;
        const FLOAT8 = 1 << 5;
        /// A 4- or 6-bit float.
        const SUB_BYTE_FLOAT = 1 << 6;
        /// An 8- or 16-bit scalar whose arithmetic capability is not declared.
        const STORAGE_ONLY = 1 << 7;
        const MATRIX = 1 << 8;
        const RUNTIME_ARRAY = 1 << 9;
        const LOGICAL_POINTER = 1 << 10;
        const PHYSICAL_BUFFER_POINTER = 1 << 11;
        const COOPERATIVE_MATRIX = 1 << 12;
        /// An `OpTypeVectorIdEXT`.
        const ID_VECTOR = 1 << 13;
        const SPEC_SIZED_VECTOR = 1 << 14;
        const LONG_VECTOR = 1 << 15;
        /// An image, sampler or sampled image.
        const TEXTURE = 1 << 16;
        const ACCELERATION_STRUCTURE = 1 << 17;
        /// What a descriptor heap can hold.
        const DESCRIPTOR = 1 << 18;
        /// An opaque type that is no descriptor.
        const OTHER_OPAQUE = 1 << 19;
        const TENSOR = 1 << 20;
        /// A structure decorated with `Block` or `BufferBlock`.
        const BLOCK = 1 << 21;
        /// An offset or stride decoration.
        const LAYOUT = 1 << 22;
        /// Something that `OpConstantNull` cannot make.
        const NO_NULL = 1 << 23;
        const BUILT_IN_MEMBER = 1 << 24;
        const LOCATED_MEMBER = 1 << 25;
        /// Something that takes no interface locations.
        const UNLOCATABLE = 1 << 26;
        const WORKGROUP_POINTER = 1 << 27;
        /// A logical pointer into a storage class that has no variable pointers.
        const FIXED_POINTER = 1 << 28;
        const SAMPLED_IMAGE = 1 << 29;
        const BUFFER_BLOCK = 1 << 30;
    }
}

impl Type {
    pub const BLANK: Type = Type {
        id: Id::NONE,
        op: Op::Nop,
        shape: Shape::OTHER,
        element: Id::NONE,
        innermost: Id::NONE,
        scalar: Id::NONE,
        width: 0,
        encoding: None,
        count: 0,
        storage: StorageClass(u32::MAX),
        contains: Contains::empty(),
        member_decorations: 0,
        depth: 0,
        widest: 0,
        locations: 0,
    };

    #[inline]
    pub fn is(&self, shape: Shape) -> bool {
        shape.contains(self.shape)
    }

    #[inline]
    pub fn holds(&self, any: Contains) -> bool {
        self.contains.intersects(any)
    }

    /// Typed or untyped.
    #[inline]
    pub fn is_pointer(&self) -> bool {
        matches!(self.op, Op::TypePointer | Op::TypeUntypedPointerKHR)
    }

    /// Sized or runtime.
    #[inline]
    pub fn is_array(&self) -> bool {
        matches!(self.op, Op::TypeArray | Op::TypeRuntimeArray)
    }

    #[inline]
    pub fn is_vector(&self) -> bool {
        matches!(self.op, Op::TypeVector | Op::TypeVectorIdEXT)
    }

    #[inline]
    pub fn is_cooperative_matrix(&self) -> bool {
        matches!(self.op, Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
    }

    /// Whether one of a structure's own members has this core decoration.
    #[inline]
    pub fn has_member_with(&self, kind: Decoration) -> bool {
        self.member_decorations.checked_shr(kind.0).is_some_and(|bits| bits & 1 != 0)
    }

    fn absorb(&mut self, part: &Type) {
        self.contains |= part.contains;
        self.widest = self.widest.max(part.widest);
    }

    fn made_of(&mut self, part: &Type, shape: Shape, count: u32) {
        *self = Type {
            id: self.id,
            op: self.op,
            innermost: self.id,
            element: part.id,
            shape,
            count,
            ..*part
        };
    }
}

impl<'a> Context<'a> {
    /// The type that `id` is.
    #[inline]
    pub fn ty(&self, id: Id) -> &Type {
        self.types.get(self.type_index(id)).unwrap_or(&Type::BLANK)
    }

    /// The index in `types` of the type that `id` is.
    #[inline]
    pub fn type_index(&self, id: Id) -> usize {
        let def = self.ids.get(id);
        if def.marks.contains(Marks::TYPE) { def.index as usize } else { 0 }
    }

    /// The type that `id` has.
    #[inline]
    pub fn type_of(&self, id: Id) -> &Type {
        self.types.get(self.ids.get(id).value_type as usize).unwrap_or(&Type::BLANK)
    }

    /// The types of a structure's members.
    #[inline]
    pub fn members(&self, ty: &Type) -> &'a [u32] {
        if ty.op == Op::TypeStruct { self.def(ty.id).args } else { &[] }
    }

    /// The type of what a typed or untyped variable holds.
    #[inline(always)]
    pub fn data_type(&self, variable: Inst) -> &Type {
        self.ty(if variable.op == Op::UntypedVariableKHR {
            variable.id(1)
        } else {
            self.ty(variable.result_type).element
        })
    }

    /// Whether pointers into this storage class have no address.
    #[inline]
    pub fn is_logical(&self, storage: StorageClass) -> bool {
        matches!(
            self.addressing,
            AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64
        ) && storage != StorageClass::PhysicalStorageBuffer
    }

    pub fn summarise(&self, inst: Inst) -> Type {
        let mut ty = Type { id: inst.result, op: inst.op, innermost: inst.result, ..Type::BLANK };
        let part = || self.ty(inst.id(0));
        match inst.op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => self.summarise_scalar(&mut ty, inst),
            Op::TypeVector | Op::TypeVectorIdEXT => self.summarise_vector(&mut ty, inst),
            Op::TypeMatrix => {
                ty.made_of(part(), part().shape.matrices(), inst.word(1));
                ty.contains |= Contains::MATRIX;
                ty.locations = ty.locations.saturating_mul(ty.count);
            }
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => {
                ty.made_of(part(), Shape::of_cooperative_matrix(part().shape), 0);
                ty.contains |= Contains::COOPERATIVE_MATRIX;
            }
            Op::TypeArray | Op::TypeRuntimeArray | Op::TypeNodePayloadArrayAMDX => {
                self.summarise_array(&mut ty, inst)
            }
            Op::TypeStruct => self.summarise_struct(&mut ty, inst),
            Op::TypePointer | Op::TypeUntypedPointerKHR => {
                return Type {
                    op: inst.op,
                    ..self.pointer_type(ty.id, StorageClass(inst.word(0)), inst.id(1))
                };
            }
            Op::TypeImage | Op::TypeSampledImage | Op::TypeSampler => {
                ty.element = inst.id(0);
                ty.contains = Contains::TEXTURE | Contains::DESCRIPTOR | Contains::NO_NULL;
                ty.contains.set(Contains::SAMPLED_IMAGE, inst.op == Op::TypeSampledImage);
            }
            Op::TypeAccelerationStructureKHR => {
                ty.contains =
                    Contains::ACCELERATION_STRUCTURE | Contains::DESCRIPTOR | Contains::NO_NULL;
            }
            Op::TypeBufferEXT => ty.contains = Contains::DESCRIPTOR | Contains::NO_NULL,
            Op::TypeTensorARM => {
                ty.element = inst.id(0);
                ty.contains = Contains::TENSOR | Contains::DESCRIPTOR;
                ty.contains.set(Contains::NO_NULL, !inst.has(2));
            }
            Op::TypeEvent | Op::TypeDeviceEvent | Op::TypeReserveId | Op::TypeQueue => {
                ty.contains = Contains::OTHER_OPAQUE
            }
            Op::TypeOpaque | Op::TypePipe | Op::TypePipeStorage | Op::TypeNamedBarrier => {
                ty.contains = Contains::OTHER_OPAQUE | Contains::NO_NULL;
            }
            Op::TypeFunction => (ty.element, ty.contains) = (inst.id(0), Contains::NO_NULL),
            _ => ty.contains = Contains::NO_NULL,
        }
        let is_passed = ty.is(Shape::NUMBER.or_vector().or_matrix());
        if !is_passed && !matches!(ty.op, Op::TypeArray | Op::TypeStruct) {
            ty.contains |= Contains::UNLOCATABLE;
        }
        ty
    }

    fn summarise_scalar(&self, ty: &mut Type, inst: Inst) {
        (ty.scalar, ty.count, ty.width, ty.widest) = (ty.id, 1, inst.word(0), inst.word(0) / 8);
        ty.locations = 1;
        ty.encoding = (inst.op == Op::TypeFloat && inst.has(1)).then(|| FPEncoding(inst.word(1)));
        ty.shape = match inst.op {
            Op::TypeBool => Shape::of_bool(),
            Op::TypeInt => Shape::of_int(ty.width, inst.word(1) != 0),
            _ => Shape::of_float(ty.width, ty.encoding),
        };
        let unless = |capability| {
            if self.has(capability) { Contains::empty() } else { Contains::STORAGE_ONLY }
        };
        ty.contains = match (inst.op, ty.width, ty.encoding) {
            (Op::TypeBool, ..) => Contains::BOOL,
            (Op::TypeInt, 8, _) => Contains::INT8 | unless(Capability::Int8),
            (Op::TypeInt, 16, _) => Contains::INT16 | unless(Capability::Int16),
            (Op::TypeFloat, 16, None) => Contains::FLOAT16 | unless(Capability::Float16),
            (Op::TypeFloat, 16, _) => Contains::BFLOAT16,
            (Op::TypeFloat, 8, _) => Contains::FLOAT8,
            (Op::TypeFloat, 4 | 6, _) => Contains::SUB_BYTE_FLOAT,
            _ => Contains::empty(),
        };
        if !self.is_shader() {
            ty.contains -= Contains::STORAGE_ONLY;
        }
    }

    fn summarise_vector(&self, ty: &mut Type, inst: Inst) {
        let component = self.ty(inst.id(0));
        let count =
            if inst.op == Op::TypeVector { Some(inst.word(1)) } else { self.count(inst.id(1)) };
        ty.made_of(component, Shape::of_vector(component.shape, count), count.unwrap_or(0));
        ty.contains.set(Contains::ID_VECTOR, inst.op == Op::TypeVectorIdEXT);
        ty.contains.set(Contains::SPEC_SIZED_VECTOR, count.is_none());
        ty.contains.set(Contains::LONG_VECTOR, ty.count > 4);
        ty.locations = if ty.width == 64 && ty.count > 2 { 2 } else { 1 };
    }

    fn summarise_array(&self, ty: &mut Type, inst: Inst) {
        let element = self.part(inst.id(0));
        ty.absorb(&element);
        (ty.element, ty.count) = (element.id, self.count(inst.id(1)).unwrap_or(0));
        ty.innermost = element.innermost;
        ty.locations = element.locations.saturating_mul(ty.count.max(1));
        if inst.op == Op::TypeRuntimeArray {
            ty.contains |= Contains::RUNTIME_ARRAY | Contains::NO_NULL;
        }
        if self.is_decorated(ty.id, Decoration::ArrayStride)
            || self.is_decorated(ty.id, Decoration::ArrayStrideIdEXT)
        {
            ty.contains |= Contains::LAYOUT;
        }
    }

    fn summarise_struct(&self, ty: &mut Type, inst: Inst) {
        for member in inst.ids(0).map(|member| self.part(member)) {
            ty.absorb(&member);
            ty.depth = ty.depth.max(member.depth);
            ty.locations = ty.locations.saturating_add(member.locations);
        }
        (ty.count, ty.depth) = (inst.args.len() as u32, ty.depth + 1);
        for applied in self.decorations_of(ty.id) {
            if applied.member.is_some() {
                ty.member_decorations |= 1u64.checked_shl(applied.kind.0).unwrap_or(0);
            }
            ty.contains |= match applied.kind {
                Decoration::Block => Contains::BLOCK,
                Decoration::BufferBlock => Contains::BLOCK | Contains::BUFFER_BLOCK,
                Decoration::Location => Contains::LOCATED_MEMBER,
                Decoration::Offset
                | Decoration::OffsetIdEXT
                | Decoration::MatrixStride
                | Decoration::RowMajor
                | Decoration::ColMajor => Contains::LAYOUT,
                Decoration::BuiltIn => Contains::BUILT_IN_MEMBER,
                _ => Contains::empty(),
            };
        }
    }

    #[inline(always)]
    pub fn pointer_type(&self, id: Id, storage: StorageClass, element: Id) -> Type {
        let pointer =
            Type { id, op: Op::TypePointer, innermost: id, storage, element, ..Type::BLANK };
        let kind = match storage {
            StorageClass::PhysicalStorageBuffer => {
                let contains = Contains::PHYSICAL_BUFFER_POINTER | Contains::NO_NULL;
                return Type { contains, widest: 8, locations: 1, ..pointer };
            }
            _ if !self.is_logical(storage) => Contains::empty(),
            StorageClass::StorageBuffer => Contains::LOGICAL_POINTER,
            StorageClass::Workgroup => Contains::LOGICAL_POINTER | Contains::WORKGROUP_POINTER,
            _ => Contains::LOGICAL_POINTER | Contains::FIXED_POINTER,
        };
        Type { contains: kind | Contains::UNLOCATABLE, ..pointer }
    }

    /// The summary of a member or element, which may be a pointer that is only declared so far.
    #[inline]
    fn part(&self, id: Id) -> Type {
        let def = self.ids.get(id);
        if def.marks != Marks::FORWARD_POINTER {
            return *self.ty(id);
        }
        self.pointer_type(id, StorageClass(def.index), Id::NONE)
    }

    fn count(&self, length: Id) -> Option<u32> {
        self.constant(length).map(|count| count.try_into().unwrap_or(u32::MAX))
    }
}
