use half::f16;

use super::*;
use crate::BinaryOp::*;
use crate::Builtin::*;
use crate::{
    Access, AddressSpace, BinaryOp, Length, Literal, Module, Override, Scalar, Span, TypeKind,
    builtin,
};

fn vector<T: Into<Literal> + Copy>(lanes: &[T]) -> Numeric {
    let ty = Type::vector(lanes[0].into().scalar(), lanes.len() as u8);
    Numeric::try_from_fn(ty, |i| Ok(lanes[i].into())).unwrap()
}

fn matrix(columns: u8, lanes: &[f32]) -> Numeric {
    let ty = Type::matrix(Scalar::F32, columns, lanes.len() as u8 / columns);
    Numeric::try_from_fn(ty, |i| Ok(lanes[i].into())).unwrap()
}

fn one(value: impl Into<Literal>) -> Numeric {
    value.into().into()
}

fn int(value: i64) -> Literal {
    Literal::from_int(Scalar::AbstractInt, value)
}

fn run(mode: Mode, op: Op, args: &[Numeric]) -> Result<Numeric> {
    let types: Vec<_> = args.iter().map(Numeric::ty).collect();
    let signature = builtin::resolve(&mut Types::default(), op, None, &types, true).unwrap();
    apply(mode, op, signature.result, args)
}

fn call(builtin: Builtin, args: &[Numeric]) -> Result<Numeric> {
    run(Mode::Const, Op::Builtin(builtin), args)
}

/// The run-time result of an operator that is an error in a constant expression.
fn only_at_run_time(op: BinaryOp, a: impl Into<Literal>, b: impl Into<Literal>) -> Literal {
    let (a, b) = (a.into(), b.into());
    assert!(Mode::Const.binary(op, a, b).is_err());
    Mode::Runtime.binary(op, a, b).unwrap()
}

#[test]
fn division_and_shifts_are_defined_at_run_time() {
    assert_eq!(only_at_run_time(Divide, 7, 0), 7.into());
    assert_eq!(only_at_run_time(Remainder, 7u32, 0u32), 0u32.into());
    assert_eq!(only_at_run_time(Divide, i32::MIN, -1), i32::MIN.into());
    assert_eq!(only_at_run_time(Remainder, i64::MIN, -1i64), 0i64.into());
    assert_eq!(only_at_run_time(ShiftRight, -8, 33u32), (-4).into());
    assert_eq!(only_at_run_time(ShiftLeft, 1, 31u32), i32::MIN.into());
    assert_eq!(only_at_run_time(ShiftLeft, 3u8, 7u32), 128u8.into());
    assert_eq!(only_at_run_time(Multiply, f32::MAX, 2f32), f32::INFINITY.into());
    assert_eq!(Mode::Const.binary(Remainder, (-7).into(), 2.into()), Ok((-1).into()));
    assert_eq!(Mode::Const.binary(Remainder, (-7.5f32).into(), 2f32.into()), Ok((-1.5f32).into()));
}

#[test]
fn the_remainder_of_halves_does_not_overflow_on_the_way() {
    let [large, small] = [16.0, 1.0 / 4096.0].map(|x| Literal::from(f16::from_f32(x)));
    assert_eq!(Mode::Const.binary(Remainder, large, small), Ok(f16::ZERO.into()));
}

#[test]
fn only_abstract_integers_overflow() {
    assert_eq!(Mode::Const.add(i32::MAX.into(), 1.into()), Ok(i32::MIN.into()));
    assert_eq!(Mode::Const.mul(u64::MAX.into(), u64::MAX.into()), Ok(1u64.into()));
    let error = Mode::Const.add(int(i64::MAX), int(1)).unwrap_err();
    assert_eq!(error.to_string(), "9223372036854775807 + 1 overflows AbstractInt");
    assert_eq!(Mode::Const.binary(ShiftLeft, int(-1), 63u32.into()), Ok(int(i64::MIN)));
    assert_eq!(Mode::Const.binary(ShiftLeft, int(0), 100u32.into()), Ok(int(0)));
    assert_eq!(Mode::Const.binary(ShiftRight, int(-5), 100u32.into()), Ok(int(-1)));
    assert!(Mode::Const.binary(ShiftLeft, int(-1), 64u32.into()).is_err());
}

#[test]
fn conversions_clamp_to_what_both_types_hold() {
    let convert = |value: Literal, to| Mode::Const.convert(value, to);
    assert_eq!(convert(1e20f32.into(), Scalar::U32), Ok(4294967040u32.into()));
    assert_eq!(convert(1e20f32.into(), Scalar::I32), Ok(2147483520.into()));
    assert_eq!(convert(1e20f64.into(), Scalar::I32), Ok(i32::MAX.into()));
    assert_eq!(convert((-1e20f32).into(), Scalar::I32), Ok(i32::MIN.into()));
    assert_eq!(convert((-3.9f32).into(), Scalar::U32), Ok(0u32.into()));
    assert_eq!(convert(f16::MAX.into(), Scalar::I16), Ok(32752i16.into()));
    assert_eq!(convert((-1).into(), Scalar::U32), Ok(u32::MAX.into()));
    assert_eq!(convert((-0f32).into(), Scalar::Bool), Ok(false.into()));
    assert!(convert(int(-1), Scalar::U32).is_err() && convert(int(65505), Scalar::F16).is_err());
}

#[test]
fn functions_give_the_specified_values() {
    let cases: &[(Builtin, &[Numeric], Numeric)] = &[
        (Abs, &[vector(&[i32::MIN, -3])], vector(&[i32::MIN, 3])),
        (Sign, &[vector(&[-2f32, 0.0, 9.0])], vector(&[-1f32, 0.0, 1.0])),
        (Round, &[vector(&[2.5f32, 3.5])], vector(&[2f32, 4.0])),
        (Mix, &[vector(&[0f32, 4.0]), vector(&[8f32, 0.0]), one(0.25f32)], vector(&[2f32, 3.0])),
        (Smoothstep, &[one(2f32), one(0f32), one(0.5f32)], one(0.84375f32)),
        (Ldexp, &[one(3f32), one(-1)], one(1.5f32)),
        (
            Cross,
            &[vector(&[1f32, 2.0, 3.0]), vector(&[4f32, 5.0, 6.0])],
            vector(&[-3f32, 6.0, -3.0]),
        ),
        (Distance, &[vector(&[4f32, 5.0]), vector(&[1f32, 1.0])], one(5f32)),
        (Reflect, &[vector(&[1f32, -1.0]), vector(&[0f32, 1.0])], vector(&[1f32, 1.0])),
        (Refract, &[vector(&[1f32, 0.0]), vector(&[0f32, 1.0]), one(2f32)], vector(&[0f32, 0.0])),
        (Determinant, &[matrix(3, &[2.0, 0.0, 1.0, 1.0, 3.0, 2.0, 1.0, 1.0, 4.0])], one(18f32)),
        (
            Transpose,
            &[matrix(2, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])],
            matrix(3, &[1.0, 4.0, 2.0, 5.0, 3.0, 6.0]),
        ),
        (FirstLeadingBit, &[vector(&[0, -1, -5, 8])], vector(&[-1, -1, 2, 3])),
        (ExtractBits, &[one(0xf0), one(4u32), one(4u32)], one(-1)),
        (InsertBits, &[one(0xffffu32), one(0x15u32), one(4u32), one(4u32)], one(0xff5fu32)),
        (Pack4x8snorm, &[vector(&[-2f32, 0.0, 0.5, 1.0])], one(0x7f40_0081u32)),
        (Pack2x16float, &[vector(&[1f32, -2.0])], one(0xc000_3c00u32)),
        (Unpack2x16snorm, &[one(0x7fff_8000u32)], vector(&[-1f32, 1.0])),
        (Dot4I8Packed, &[one(0x0000_02ffu32), one(0x0000_0307u32)], one(-1)),
    ];
    for (builtin, args, expected) in cases {
        assert_eq!(call(*builtin, args), Ok(*expected), "{builtin}");
    }
    assert_eq!(split(Frexp, &one(12f32)), Ok([one(0.75f32), one(4)]));
    assert_eq!(split(Modf, &one(-1.25f32)), Ok([one(-0.25f32), one(-1f32)]));
}

#[test]
fn functions_name_what_is_wrong() {
    let cases: &[(Builtin, &[Numeric], &str)] = &[
        (Log, &[one(0f32)], "`log` needs a number above 0, but got 0.0"),
        (Exp, &[one(f16::from_f32(12.0))], "the result of `exp` overflows f16"),
        (Pow, &[one(-1f32), one(2f32)], "`pow` needs a base that is at least 0, but got -1.0"),
        (Length, &[vector(&[1e38f32, 0.0])], "1e38 * 1e38 overflows f32"),
        (Ldexp, &[one(0f32), one(129)], "`e2` must be at most 128, but is 129"),
        (Unpack2x16float, &[one(0x7c00u32)], "the bits 0x7c00 are not a finite f16"),
        (QuantizeToF16, &[one(65505f32)], "65505.0 does not fit in f16"),
    ];
    for (builtin, args, expected) in cases {
        assert_eq!(call(*builtin, args).unwrap_err().to_string(), *expected);
        assert!(run(Mode::Runtime, Op::Builtin(*builtin), args).is_ok());
    }
}

#[test]
fn every_const_function_is_evaluated() {
    let shapes = [
        one(0.5f32),
        one(1u32),
        one(true),
        vector(&[1, 2, 3, 4]),
        vector(&[1u32, 2, 3, 4]),
        matrix(2, &[1.0; 4]),
    ];
    let vectors = [2, 3, 4].map(|width| vector(&[0.5f32; 4][..width]));
    for &builtin in Builtin::ALL.iter().filter(|b| b.is_const() && !matches!(b, Frexp | Modf)) {
        let op = Op::Builtin(builtin);
        let mut calls = shapes.iter().chain(&vectors).flat_map(|&first| {
            shapes
                .into_iter()
                .flat_map(move |last| (0..4).map(move |n| [vec![first; n], vec![last]].concat()))
                .chain([vec![first], vec![first; 2], vec![first; 3]])
        });
        let matches = |args: &Vec<Numeric>| {
            builtin::signature(
                &Types::default(),
                op,
                &args.iter().map(Numeric::ty).collect::<Vec<_>>(),
            )
            .is_some()
        };
        assert!(run(Mode::Runtime, op, &calls.find(matches).unwrap()).is_ok(), "{builtin}");
    }
}

#[test]
fn matrices_multiply_by_columns() {
    let m = matrix(2, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let times = |a, b| run(Mode::Const, Op::Binary(Multiply), &[a, b]);
    assert_eq!(times(m, vector(&[1f32, 10.0])), Ok(vector(&[41f32, 52.0, 63.0])));
    assert_eq!(times(vector(&[1f32, 10.0, 100.0]), m), Ok(vector(&[321f32, 654.0])));
    assert_eq!(
        times(m, matrix(2, &[0.0, 1.0, 2.0, 0.0])),
        Ok(matrix(2, &[4.0, 5.0, 6.0, 2.0, 4.0, 6.0]))
    );
}

#[test]
fn bitcast_is_little_endian() {
    let halves = vector(&[f16::ONE, f16::NEG_ONE]);
    assert_eq!(apply(Mode::Const, Op::Bitcast, Type::U32, &[halves]), Ok(one(0xbc00_3c00u32)));
    assert_eq!(apply(Mode::Const, Op::Bitcast, halves.ty(), &[one(0xbc00_3c00u32)]), Ok(halves));
    assert_eq!(
        apply(Mode::Const, Op::Bitcast, Type::U32, &[one(int(0xffff_ffff))]),
        Ok(one(u32::MAX))
    );
    assert!(apply(Mode::Const, Op::Bitcast, Type::F32, &[one(-1)]).is_err());
}

#[test]
fn a_huge_array_is_converted_and_indexed_in_place() {
    let Module { mut types, mut constants, .. } = Module::new();
    let [from, to] = [Type::ABSTRACT_INT, Type::F32].map(|ty| types.array(ty, 1 << 28).unwrap());
    let seven = constants.scalar(int(7));
    let array = constants.splat(from, seven);
    let array = convert(&types, &mut constants, Mode::Const, array, to).unwrap();
    let [inside, outside, expected] =
        [int(12345), int(1 << 28), 7f32.into()].map(|x| constants.scalar(x));
    let mut at = |index| {
        evaluate(&types, &mut constants, Mode::Const, Op::Access, Type::F32, &[array, index])
    };
    assert_eq!(at(inside), Ok(expected));
    assert!(matches!(at(outside), Err(EvalError::Index { .. })));
    assert!(constants.bound() < 10);
}

#[test]
fn an_insertion_changes_one_lane() {
    let Module { types, mut constants, .. } = Module::new();
    let operands = [matrix(2, &[1.0; 4]), one(5f32), one(1u32), one(0u32)];
    let [whole, part, column, row] = operands.map(|x| x.intern(&types, &mut constants));
    let changed = evaluate(
        &types,
        &mut constants,
        Mode::Runtime,
        Op::Insert,
        operands[0].ty(),
        &[whole, part, column, row],
    );
    assert_eq!(Numeric::load(&constants, changed.unwrap()), Ok(matrix(2, &[1.0, 1.0, 5.0, 1.0])));
}

#[test]
fn constant_operands_are_checked_alone() {
    let Module { mut types, mut constants, .. } = Module::new();
    let buffer = types.intern(TypeKind::Buffer(Length::Fixed(32)));
    let [buffer, view] = [buffer, Type::vector(Scalar::F32, 4)]
        .map(|pointee| types.pointer(AddressSpace::Storage, pointee, Access::Read));
    let mut passes = |op, ty, first, rest: &[u32]| {
        let operand_types = [vec![first], vec![Type::U32; rest.len()]].concat();
        let values: Vec<_> =
            [None].into_iter().chain(rest.iter().map(|&x| Some(constants.scalar(x)))).collect();
        check_operands(&types, &constants, op, ty, &operand_types, &values).is_ok()
    };
    let cases: &[(_, _, _, &[u32], &[u32])] = &[
        (Op::Binary(Divide), Type::U32, Type::U32, &[1], &[0]),
        (Op::Binary(ShiftLeft), Type::I32, Type::I32, &[31], &[32]),
        (Op::Builtin(Clamp), Type::U32, Type::U32, &[2, 2], &[2, 1]),
        (Op::Builtin(ExtractBits), Type::U32, Type::U32, &[30, 2], &[u32::MAX, 2]),
        (Op::Builtin(SubgroupShuffle), Type::F32, Type::F32, &[127], &[128]),
        (Op::Builtin(BufferView), view, buffer, &[16], &[32]),
        (Op::Builtin(BufferView), view, buffer, &[0], &[4]),
        (Op::Access, Type::F32, Type::matrix(Scalar::F32, 2, 3), &[1, 2], &[2, 1]),
    ];
    for &(op, ty, first, good, bad) in cases {
        assert!(passes(op, ty, first, good) && !passes(op, ty, first, bad), "{op:?}");
    }
}

#[test]
fn deferred_constants_are_lazy_and_may_be_deep() {
    let mut module = Module::new();
    let declared =
        Override { name: "n".into(), ty: Type::I32, id: None, default: None, span: Span::NONE };
    let id = module.overrides.add(declared);
    let constants = &mut module.constants;
    let (n, step) = (constants.of_override(Type::I32, id), constants.scalar(1));
    let sum = (0..50_000)
        .fold(n, |sum, _| constants.deferred(Op::Binary(Add), Type::I32, &[sum, step], Span::NONE));
    let unknown = constants.deferred(Op::Binary(Less), Type::BOOL, &[n, step], Span::NONE);
    let no = constants.scalar(false);
    let guarded =
        constants.deferred(Op::Binary(LogicalAnd), Type::BOOL, &[no, unknown], Span::NONE);

    assert_eq!(Resolver::default().resolve(&mut module, guarded), Ok(no));
    let missing = Resolver::default().resolve(&mut module, sum).unwrap_err();
    assert_eq!(missing.error, EvalError::MissingOverride { name: "n".into() });
    let total = Resolver::new([(id, 5.into())]).resolve(&mut module, sum).unwrap();
    assert_eq!(module.constants.as_literal(total), Some(50_005.into()));
}
