//! Subgroup matrices, which are SPIR-V's cooperative matrices.

use rspirv::spirv::{
    CooperativeMatrixLayout, CooperativeMatrixOperands, GlslStd450Op, MemoryAccess, Op as S,
};
use sinopia_ir_core::{Builder, Builtin, Inst, Operands, Scalar, Type, TypeKind, Value};

use crate::support::dialect::{glsl, spirv, word};
use crate::support::values::is_zero;

pub fn lower(b: &mut Builder<'_>, inst: Inst, builtin: Builtin) {
    use Builtin::*;
    let ty = b.body.ty(inst);
    let (op, operands) = match (builtin, &b.operands(inst)[..]) {
        (SubgroupMatrixLoad, &[array, offset, stride, column_major]) => {
            (S::CooperativeMatrixLoadKHR, transfer(b, [array, offset, stride, column_major], None))
        }
        (SubgroupMatrixStore, &[array, offset, matrix, stride, column_major]) => {
            let operands = transfer(b, [array, offset, stride, column_major], Some(matrix));
            (S::CooperativeMatrixStoreKHR, operands)
        }
        (SubgroupMatrixMultiply, &[left, right]) => {
            let zero = b.zero(ty);
            (S::CooperativeMatrixMulAddKHR, product(b, [left, right, zero]))
        }
        (SubgroupMatrixMultiplyAccumulate, &[left, right, sum]) => {
            (S::CooperativeMatrixMulAddKHR, product(b, [left, right, sum]))
        }
        (SubgroupMatrixScalarMultiply, &[matrix, value]) => {
            (S::MatrixTimesScalar, Operands::from_slice(&[matrix, narrow(b, ty, value)]))
        }
        (SubgroupMatrixScalarAdd | SubgroupMatrixScalarSubtract, &[matrix, value]) => {
            let ops =
                if component(b, ty).is_float() { [S::FAdd, S::FSub] } else { [S::IAdd, S::ISub] };
            let op = ops[usize::from(builtin == SubgroupMatrixScalarSubtract)];
            let value = narrow(b, ty, value);
            (op, Operands::from_slice(&[matrix, b.construct(ty, &[value])]))
        }
        _ => return,
    };
    b.body.rewrite(inst, spirv(op), ty, &operands);
}

/// The operands of a load, or of a store of `stored`.
fn transfer(b: &mut Builder<'_>, place: [Value; 4], stored: Option<Value>) -> Operands {
    use CooperativeMatrixLayout::{ColumnMajorKHR, RowMajorKHR};
    let [array, offset, stride, column_major] = place;
    let layout = if is_zero(b, column_major) { RowMajorKHR } else { ColumnMajorKHR };
    let (start, stride) = address(b, array, offset, stride);
    let mut operands = Operands::from_slice(&[start]);
    operands.extend(stored);
    operands.extend([b.value(layout as u32), stride]);
    if b.module.types.as_pointer(b.ty(array)).is_some_and(|pointer| pointer.access.writes()) {
        operands.push(word(MemoryAccess::NON_PRIVATE_POINTER.bits()));
    }
    operands
}

/// The pointer to where a matrix starts, and its stride. SPIR-V counts that in sizes of the pointee
/// and ignores the array's padding, so with padding both go down to scalars.
fn address(b: &mut Builder<'_>, pointer: Value, offset: Value, stride: Value) -> (Value, Value) {
    let types = &b.module.types;
    let array = types.as_array(b.pointee(pointer)).expect("a matrix lies in an array");
    if array.stride == types.size(array.element) {
        return (b.index(pointer, offset), stride);
    }
    let scalars = array.stride / types.size(array.element.component());
    let (path, scale) = ([offset, b.value(0u32)], b.int(b.ty(stride), scalars.into()));
    let depth = 1 + usize::from(array.element.is_vector());
    (b.access(pointer, &path[..depth]), b.mul(stride, scale))
}

/// SPIR-V takes the components of a product as unsigned unless it is told otherwise.
fn product(b: &Builder<'_>, matrices: [Value; 3]) -> Operands {
    use CooperativeMatrixOperands as Signed;
    let flags = [
        Signed::MATRIX_A_SIGNED_COMPONENTS_KHR,
        Signed::MATRIX_B_SIGNED_COMPONENTS_KHR,
        Signed::MATRIX_C_SIGNED_COMPONENTS_KHR | Signed::MATRIX_RESULT_SIGNED_COMPONENTS_KHR,
    ];
    let signed: Signed = std::iter::zip(matrices, flags)
        .filter_map(|(matrix, flag)| component(b, b.ty(matrix)).is_signed().then_some(flag))
        .collect();
    matrices.into_iter().chain((!signed.is_empty()).then(|| word(signed.bits()))).collect()
}

/// A scalar as a component of `matrix`. One for 8-bit integers comes in 32 bits, and is clamped.
fn narrow(b: &mut Builder<'_>, matrix: Type, value: Value) -> Value {
    let (scalar, ty) = (component(b, matrix), b.ty(value));
    let (clamp, low, high) = match scalar {
        Scalar::I8 => (GlslStd450Op::SClamp, i8::MIN.into(), i8::MAX.into()),
        Scalar::U8 => (GlslStd450Op::UClamp, 0, u8::MAX.into()),
        _ => return value,
    };
    let operands = [value, b.int(ty, low), b.int(ty, high)];
    let clamped = b.emit(glsl(clamp), ty, &operands);
    b.convert(scalar, clamped)
}

fn component(b: &Builder<'_>, ty: Type) -> Scalar {
    match b.module.types.kind(ty) {
        TypeKind::SubgroupMatrix(matrix) => matrix.scalar,
        _ => unreachable!("the function takes and gives subgroup matrices"),
    }
}
