use super::*;
use crate::Scalar::*;
use crate::{
    Access, AddressSpace, BinaryOp, Dimension, Length, MatrixRole, Op, Scalar, SubgroupMatrix,
    TexelFormat, Texture, TextureClass, Type, TypeKind, Types,
};

const INT: Type = Type::ABSTRACT_INT;
const FLOAT: Type = Type::ABSTRACT_FLOAT;
const MULTIPLY: Op = Op::Binary(BinaryOp::Multiply);

fn result(op: Op, args: &[Type], all_const: bool) -> Option<Type> {
    resolve(&mut Types::default(), op, None, args, all_const).map(|signature| signature.result)
}

fn texture(types: &mut Types, dimension: Dimension, class: TextureClass) -> Type {
    types.intern(TypeKind::Texture(Texture { dimension, class }))
}

#[test]
fn names_round_trip_and_every_overload_renders() {
    for (index, &builtin) in Builtin::ALL.iter().enumerate() {
        assert_eq!((builtin as usize, Builtin::from_name(builtin.name())), (index, Some(builtin)));
        let candidates = candidates(&Types::default(), Op::Builtin(builtin), &[]);
        assert!(!candidates.is_empty() && candidates.iter().all(|c| c.starts_with(builtin.name())));
    }
}

#[test]
fn abstract_numbers_take_the_lowest_rank() {
    assert_eq!(result(MULTIPLY, &[INT, INT], true), Some(INT));
    assert_eq!(result(MULTIPLY, &[INT, FLOAT], true), Some(FLOAT));
    assert_eq!(result(MULTIPLY, &[INT, Type::F16], true), Some(Type::F16));
    assert_eq!(result(MULTIPLY, &[FLOAT, Type::I32], true), None);
    assert_eq!(result(Op::Builtin(Builtin::Sin), &[INT], true), Some(FLOAT));
    assert_eq!(result(Op::Builtin(Builtin::CountOneBits), &[INT], true), Some(Type::I32));
}

#[test]
fn a_run_time_argument_makes_the_others_concrete() {
    assert_eq!(result(Op::Binary(BinaryOp::ShiftLeft), &[INT, Type::U32], true), Some(INT));
    assert_eq!(result(Op::Binary(BinaryOp::ShiftLeft), &[INT, Type::U32], false), Some(Type::I32));
    assert_eq!(
        result(Op::Builtin(Builtin::Select), &[INT, FLOAT, Type::BOOL], false),
        Some(Type::F32)
    );
}

#[test]
fn ldexp_keeps_an_abstract_fraction_in_a_constant() {
    assert_eq!(result(Op::Builtin(Builtin::Ldexp), &[INT, INT], true), Some(FLOAT));
    assert_eq!(result(Op::Builtin(Builtin::Ldexp), &[FLOAT, Type::I32], true), Some(FLOAT));
    assert_eq!(result(Op::Builtin(Builtin::Ldexp), &[FLOAT, Type::I32], false), Some(Type::F32));
}

#[test]
fn matrix_products_need_matching_dimensions() {
    let (m2x3, m4x2) = (Type::matrix(F32, 2, 3), Type::matrix(F32, 4, 2));
    assert_eq!(result(MULTIPLY, &[m2x3, m4x2], false), Some(Type::matrix(F32, 4, 3)));
    assert_eq!(result(MULTIPLY, &[m4x2, m2x3], false), None);
    assert_eq!(result(MULTIPLY, &[m2x3, Type::vector(F32, 2)], false), Some(Type::vector(F32, 3)));
    assert_eq!(result(MULTIPLY, &[Type::vector(F32, 3), m2x3], false), Some(Type::vector(F32, 2)));
}

#[test]
fn the_texture_decides_which_arguments_follow() {
    let mut types = Types::default();
    let sample = Op::Builtin(Builtin::TextureSampleLevel);
    let layers = texture(&mut types, Dimension::D2Array, TextureClass::Sampled(F32));
    let sampler = types.intern(TypeKind::Sampler { comparison: false });
    let args =
        [layers, sampler, Type::vector(F32, 2), Type::U32, INT, Type::vector(AbstractInt, 2)];
    let found = resolve(&mut types, sample, None, &args, false).unwrap();
    assert_eq!(found.params()[3..], [Type::U32, Type::F32, Type::vector(I32, 2)]);
    assert_eq!((found.position(Role::Level), found.position(Role::Bias)), (Some(4), None));
    assert!(found.must_be_const(5) && !found.must_be_const(4));
    assert_eq!(found.range(5), Some(-8..=7));

    let combined = types.intern(TypeKind::Combined(layers));
    let found = signature(&types, sample, &[combined, args[2], Type::I32, Type::F32]).unwrap();
    assert_eq!(found.position(Role::Coords), Some(1));

    let cube = texture(&mut types, Dimension::Cube, TextureClass::Sampled(F32));
    let args = [cube, sampler, Type::vector(F32, 3), Type::F32, Type::vector(I32, 3)];
    assert!(
        signature(&types, sample, &args[..4]).is_some()
            && signature(&types, sample, &args).is_none()
    );
}

#[test]
fn storage_textures_need_the_right_access_and_channel() {
    let mut types = Types::default();
    let image = texture(
        &mut types,
        Dimension::D1,
        TextureClass::Storage(TexelFormat::R32Uint, Access::Write),
    );
    let store = |value| {
        check(&types, Op::Builtin(Builtin::TextureStore), &[image, Type::I32, value], Type::VOID)
    };
    assert!(store(Type::vector(U32, 4)).is_some() && store(Type::vector(F32, 4)).is_none());
    assert!(signature(&types, Op::Builtin(Builtin::TextureLoad), &[image, Type::I32]).is_none());
}

#[test]
fn check_wants_exact_types() {
    let mut types = Types::default();
    assert!(check(&types, MULTIPLY, &[Type::U64, Type::U64], Type::U64).is_some());
    assert!(check(&types, MULTIPLY, &[Type::U32, INT], Type::U32).is_none());
    assert!(check(&types, MULTIPLY, &[Type::U32, Type::U32], Type::I32).is_none());
    let parts = ResultStruct::Frexp.intern(&mut types, Type::F32);
    assert_eq!(ResultStruct::of(&types, parts), Some((ResultStruct::Frexp, Type::F32)));
    assert!(check(&types, Op::Builtin(Builtin::Frexp), &[Type::F32], parts).is_some());
    assert!(check(&types, Op::Builtin(Builtin::Modf), &[Type::F32], parts).is_none());
}

#[test]
fn template_arguments_shape_the_result() {
    let mut types = Types::default();
    let mut matrix = |role, scalar: Scalar, columns, rows| {
        types.intern(TypeKind::SubgroupMatrix(SubgroupMatrix { role, scalar, columns, rows }))
    };
    let args = [matrix(MatrixRole::Left, F16, 4, 8), matrix(MatrixRole::Right, F16, 16, 4)];
    let product = matrix(MatrixRole::Result, F32, 16, 8);
    let multiply = Op::Builtin(Builtin::SubgroupMatrixMultiply);
    assert_eq!(
        resolve(&mut types, multiply, Some(Type::F32), &args, false).unwrap().result,
        product
    );
    assert!(resolve(&mut types, multiply, Some(Type::I32), &args, false).is_none());
    assert!(check(&types, multiply, &args, product).is_some());

    let buffer = types.intern(TypeKind::Buffer(Length::Runtime));
    let args = [types.pointer(AddressSpace::Storage, buffer, Access::Read), Type::U32];
    let view = types.pointer(AddressSpace::Storage, Type::F32, Access::Read);
    assert!(check(&types, Op::Builtin(Builtin::BufferView), &args, view).is_some());
    assert!(resolve(&mut types, Op::Builtin(Builtin::BufferView), None, &args, false).is_none());
    assert!(resolve(&mut types, MULTIPLY, Some(INT), &[INT, INT], true).is_none());
}

#[test]
fn bitcast_picks_a_concrete_type_of_the_right_size() {
    assert_eq!(
        bitcast_operand(Type::vector(AbstractFloat, 2), Type::U32),
        Some(Type::vector(F16, 2))
    );
    assert_eq!(bitcast_operand(INT, Type::F32), Some(Type::I32));
    assert_eq!(bitcast_operand(INT, Type::U32), Some(INT));
    assert_eq!(bitcast_operand(INT, Type::vector(U32, 2)), None);
    assert_eq!(bitcast_operand(Type::BOOL, Type::U32), None);
    assert_eq!(bitcast_operand(Type::U64, Type::vector(U16, 4)), Some(Type::U64));
}

#[test]
fn the_nearest_candidate_comes_first() {
    let mut types = Types::default();
    let cube = texture(&mut types, Dimension::Cube, TextureClass::Depth);
    assert_eq!(
        candidates(&types, Op::Builtin(Builtin::TextureSample), &[cube, Type::F32])[0],
        "textureSample(texture: texture_depth_cube, sampler: sampler, coords: vec3<f32>) -> f32"
    );
    assert_eq!(
        candidates(&types, MULTIPLY, &[Type::matrix(F32, 2, 3), Type::vector(F32, 3)])[0],
        "matCxR<T> * vecC<T> -> vecR<T>, where T is AbstractFloat, f32 or f16"
    );
}
