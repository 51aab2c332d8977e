//! Types. Each is declared when it is first used.

use rspirv::spirv::{Capability, CooperativeMatrixUse, Decoration, Op, Scope, StorageClass};
use sinopia_ir_core::{
    AddressSpace, Array, Function, Length, MatrixRole, Pointer, Scalar, Struct, SubgroupMatrix,
    Type, TypeFlags, TypeKind,
};

use crate::limits;
use crate::printer::{Printer, Word, Words, shortened};

#[inline]
pub(crate) fn storage_class(space: AddressSpace) -> Option<StorageClass> {
    Some(match space {
        AddressSpace::Function => StorageClass::Function,
        AddressSpace::Private => StorageClass::Private,
        AddressSpace::Workgroup => StorageClass::Workgroup,
        AddressSpace::Uniform => StorageClass::Uniform,
        AddressSpace::Storage => StorageClass::StorageBuffer,
        AddressSpace::Immediate => StorageClass::PushConstant,
        AddressSpace::Handle => StorageClass::UniformConstant,
        AddressSpace::Device => StorageClass::PhysicalStorageBuffer,
        AddressSpace::Input => StorageClass::Input,
        AddressSpace::Output => StorageClass::Output,
        AddressSpace::PixelLocal => return None,
    })
}

/// The capabilities for 8-bit and for 16-bit numbers in an address space.
#[inline]
fn small_storage(space: AddressSpace) -> [Option<Capability>; 2] {
    use Capability::*;
    match space {
        AddressSpace::Storage | AddressSpace::Device => {
            [Some(StorageBuffer8BitAccess), Some(StorageBuffer16BitAccess)]
        }
        AddressSpace::Uniform => {
            [Some(UniformAndStorageBuffer8BitAccess), Some(UniformAndStorageBuffer16BitAccess)]
        }
        AddressSpace::Immediate => [Some(StoragePushConstant8), Some(StoragePushConstant16)],
        AddressSpace::Input | AddressSpace::Output => [None, Some(StorageInputOutput16)],
        _ => [None, None],
    }
}

impl Printer<'_> {
    #[inline(always)]
    pub fn type_id(&mut self, ty: Type) -> Word {
        match self.ids.types[ty.index()] {
            0 => self.new_type(ty),
            id => id,
        }
    }

    #[inline(never)]
    fn new_type(&mut self, ty: Type) -> Word {
        let id = match (ty.scalar(), self.module.types.as_pointer(ty)) {
            (Some(scalar), _) if ty.is_scalar() => self.scalar_type(scalar),
            (Some(_), _) => {
                let (op, count) = if ty.is_matrix() {
                    (Op::TypeMatrix, ty.columns())
                } else {
                    (Op::TypeVector, ty.width())
                };
                let (component, id) = (self.type_id(ty.component()), self.fresh_id());
                self.declarations.emit(op, [id, component, count.into()]);
                id
            }
            (_, Some(pointer)) => self.pointer_type(pointer),
            _ => self.other_type(ty),
        };
        self.ids.types[ty.index()] = id;
        id
    }

    #[inline(never)]
    fn other_type(&mut self, ty: Type) -> Word {
        let types = &self.module.types;
        match types.kind(ty) {
            TypeKind::Void => self.declare_type(Op::TypeVoid, &[]),
            TypeKind::Atomic(inner) => {
                self.type_id(if inner.is_vector() { Type::U64 } else { inner })
            }
            TypeKind::Array(array) => self.array_type(array),
            TypeKind::Struct(id) => self.struct_type(&types[id]),
            TypeKind::Sampler { .. } => self.sampler_type(),
            TypeKind::Image(image) => self.image_type(image),
            TypeKind::Combined(image) => self.type_around(Op::TypeSampledImage, image, &[]),
            TypeKind::BindingArray { element, length } => {
                if length == Length::Runtime {
                    self.require(Capability::RuntimeDescriptorArray);
                }
                self.array_type(Array { element, length, stride: 0, explicit_layout: false })
            }
            TypeKind::SubgroupMatrix(matrix) => self.subgroup_matrix_type(matrix),
            _ => {
                self.not_raised(format_args!("type `{}`", types.display(ty)));
                self.fresh_id()
            }
        }
    }

    #[inline(always)]
    pub fn declare_type(&mut self, op: Op, operands: &[u32]) -> Word {
        let id = self.fresh_id();
        self.declarations.emit_list(op, [id], operands);
        id
    }

    #[inline(always)]
    fn type_around(&mut self, op: Op, inner: Type, operands: &[u32]) -> Word {
        let (inner, id) = (self.type_id(inner), self.fresh_id());
        self.declarations.emit_list(op, [id, inner], operands);
        id
    }

    fn scalar_type(&mut self, scalar: Scalar) -> Word {
        match scalar {
            Scalar::Bool => return self.declare_type(Op::TypeBool, &[]),
            Scalar::I32 | Scalar::U32 | Scalar::F32 => {}
            Scalar::I8 | Scalar::U8 => self.require(Capability::Int8),
            Scalar::I16 | Scalar::U16 => self.require(Capability::Int16),
            Scalar::I64 | Scalar::U64 => self.require(Capability::Int64),
            Scalar::F16 => self.require(Capability::Float16),
            Scalar::F64 => self.require(Capability::Float64),
            Scalar::AbstractInt | Scalar::AbstractFloat => self.not_raised("abstract numbers"),
        }
        if scalar.is_float() {
            self.declare_type(Op::TypeFloat, &[scalar.bits()])
        } else {
            self.declare_type(Op::TypeInt, &[scalar.bits(), scalar.is_signed().into()])
        }
    }

    /// Both kinds of sampler are one type, and SPIR-V forbids declaring it twice.
    fn sampler_type(&mut self) -> Word {
        if self.sampler == 0 {
            self.sampler = self.declare_type(Op::TypeSampler, &[]);
        }
        self.sampler
    }

    fn array_type(&mut self, array: Array) -> Word {
        let length = match array.length {
            Length::Fixed(count) => Some(self.u32_id(count)),
            Length::Deferred(count) => Some(self.constant_id(count)),
            Length::Runtime => None,
        };
        let op = if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray };
        let id = self.type_around(op, array.element, length.as_slice());
        if array.explicit_layout {
            self.decorate(id, Decoration::ArrayStride, [array.stride]);
        }
        id
    }

    fn struct_type(&mut self, structure: &Struct) -> Word {
        self.check(limits::MEMBERS, structure.members.len());
        structure.members.iter().for_each(|member| _ = self.type_id(member.ty));
        let id = self.fresh_id();
        self.declarations.begin(Op::TypeStruct as u16, [id], structure.members.len());
        let members = structure.members.iter().map(|member| self.ids.types[member.ty.index()]);
        self.declarations.words.extend(members);
        self.describe_struct(id, structure);
        id
    }

    /// Not inlined, to keep the frames of the recursion over types small.
    #[inline(never)]
    fn describe_struct(&mut self, id: Word, structure: &Struct) {
        self.name(id, &structure.name);
        if structure.block {
            self.decorate(id, Decoration::Block, []);
        }
        for (index, member) in (0..).zip(&structure.members) {
            if self.options.debug_info {
                self.names.emit_text(Op::MemberName, [id, index], shortened(&member.name));
            }
            if !structure.explicit_layout {
                continue;
            }
            let out = &mut self.decorations;
            out.emit(
                Op::MemberDecorate,
                [id, index, Decoration::Offset as u32, member.layout.offset],
            );
            let leaf = self.module.types.innermost_element(member.ty);
            if let Some(scalar) = leaf.scalar().filter(|_| leaf.is_matrix()) {
                let stride =
                    structure.rules.matrix(scalar.bytes(), leaf.columns(), leaf.width()).stride;
                out.emit(Op::MemberDecorate, [id, index, Decoration::ColMajor as u32]);
                out.emit(Op::MemberDecorate, [id, index, Decoration::MatrixStride as u32, stride]);
            }
        }
    }

    fn pointer_type(&mut self, Pointer { space, pointee, .. }: Pointer) -> Word {
        let class = storage_class(space).unwrap_or_else(|| {
            self.not_raised(format_args!("address space `{space}`"));
            StorageClass::Private
        });
        let flags = self.module.types.flags(pointee);
        let sizes = [TypeFlags::BITS_8, TypeFlags::BITS_16];
        if flags.intersects(sizes[0] | sizes[1]) {
            for (size, capability) in sizes.into_iter().zip(small_storage(space)) {
                if let Some(capability) = capability.filter(|_| flags.contains(size)) {
                    self.require(capability);
                }
            }
        }
        let (pointee_id, id) = (self.type_id(pointee), self.fresh_id());
        self.declarations.emit(Op::TypePointer, [id, class as u32, pointee_id]);
        if space == AddressSpace::Device {
            self.require(Capability::PhysicalStorageBufferAddresses);
            if let Ok(layout) = self.module.types.layout(pointee)
                && !flags.contains(TypeFlags::RUNTIME_SIZED)
            {
                self.decorate(
                    id,
                    Decoration::ArrayStride,
                    [layout.size.next_multiple_of(layout.align)],
                );
            }
        }
        id
    }

    fn subgroup_matrix_type(&mut self, matrix: SubgroupMatrix) -> Word {
        self.require(Capability::CooperativeMatrixKHR);
        let role = match matrix.role {
            MatrixRole::Left => CooperativeMatrixUse::MatrixAKHR,
            MatrixRole::Right => CooperativeMatrixUse::MatrixBKHR,
            MatrixRole::Result => CooperativeMatrixUse::MatrixAccumulatorKHR,
        };
        let operands = [Scope::Subgroup as u32, matrix.rows, matrix.columns, role as u32]
            .map(|n| self.u32_id(n));
        self.type_around(Op::TypeCooperativeMatrixKHR, matrix.scalar.ty(), &operands)
    }

    pub fn function_type(&mut self, function: &Function) -> Word {
        self.check(limits::PARAMETERS, function.params.len());
        if function.result == Type::VOID && function.params.is_empty() {
            if self.procedure == 0 {
                self.procedure = self.type_around(Op::TypeFunction, Type::VOID, &[]);
            }
            return self.procedure;
        }
        let mut signature = Words::new();
        signature.push(self.type_id(function.result));
        function.params.iter().for_each(|param| signature.push(self.type_id(param.ty)));
        if let Some(&id) = self.function_types.get(&signature) {
            return id;
        }
        let id = self.declare_type(Op::TypeFunction, &signature);
        self.function_types.insert(signature, id);
        id
    }
}
