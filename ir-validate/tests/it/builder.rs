//! What the builder makes is valid, and its misuse is reported.

use sinopia_ir_core::{
    Access, AddressSpace, Builtin, BuiltinValue, Dimension, EntryPoint, Expression, Interlock, Io,
    Length, Member, Module, Scalar, Span, Stage, TextureClass, Type,
};
use sinopia_ir_validate::{Capabilities, validate};

const VEC2F: Type = Type::vector(Scalar::F32, 2);
const VEC4F: Type = Type::vector(Scalar::F32, 4);

#[test]
fn a_kernel_reads_like_its_wgsl() {
    let mut module = Module::new();
    let counter = module.types.atomic(Scalar::U32);
    let numbers = module.types.array(Type::U32, Length::Runtime).unwrap();
    let members = vec![Member::new("longest", counter), Member::new("numbers", numbers)];
    let data = module.types.structure("Data", members).unwrap();
    let data = module.storage("data", (0, 0), data, Access::ReadWrite);
    let limit = module.overridable("limit", 0, 1000u32);
    let total = module.variable("total", AddressSpace::Private, Type::F32);

    let steps = module.function("steps", |b| {
        let start = b.param("start", Type::U32);
        let n = b.var(start);
        b.for_range(0, limit, 1, |b, i| {
            b.if_(n.equal(1), |b| b.ret(i));
            b.switch(n & 1, &[&[0]], |b, case| match case {
                Some(_) => b.assign(n, n >> 1),
                None => b.assign(n, 3 * n + 1),
            });
        });
        b.ret(limit);
    });
    module.compute("main", [64, 1, 1], |b| {
        let i = b.builtin_input(BuiltinValue::LocalInvocationIndex);
        let start = b.read(data.field("numbers").at(i));
        let count = b.call(steps, &[start]);
        b.run(Builtin::AtomicMax.of((data.field("longest"), !count)));
        b.while_(total.less(10), |b| {
            b.assign(total, -Builtin::Max.of((count.to(Scalar::F32), 0.5)) + total);
            b.if_else(total.equal(0), |b| b.continue_(), |b| b.break_());
        });
    });
    validate(&module, Capabilities::ALLOW_OVERRIDES).unwrap();
    insta::assert_snapshot!(module);
}

#[test]
fn stages_take_inputs_and_return_outputs() {
    let mut module = Module::new();
    let texture = module.types.texture(Dimension::D2, TextureClass::Sampled(Scalar::F32));
    let combined = module.types.combined(texture);
    let image = module.handle("image", (0, 0), combined);
    module.entry_point("vertex", Stage::Vertex, |b| {
        let xy = b.input("xy", VEC2F, Io::location(0));
        let position = b.named("position", VEC4F.of((xy.field("yx"), 0, 1)));
        b.ret_outputs(&[
            ("position", Io::builtin(BuiltinValue::Position), position),
            ("uv", Io::location(0), xy),
        ]);
    });
    module.entry_point("fragment", Stage::Fragment, |b| {
        let uv = b.input("uv", VEC2F, Io::location(0));
        let offset = Type::vector(Scalar::I32, 2).of((1, -1));
        b.if_else(
            uv.field("x").less(0.5),
            |b| b.ret_output(Io::location(0), Builtin::TextureSample.of((image, uv, offset))),
            |b| b.ret_output(Io::location(0), VEC4F.of(())),
        );
    });
    validate(&module, Capabilities::empty()).unwrap();
    insta::assert_snapshot!(module);
}

#[test]
fn misuse_names_the_instruction_and_its_span_once() {
    let mut module = Module::new();
    let point = module.types.structure("Point", vec![Member::new("x", Type::F32)]).unwrap();
    module.function("f", |b| {
        let (n, point) = (b.param("n", Type::U32), b.param("point", point));
        let sum = b.spanned(Span::new(10, 17), |b| b.value(n + 0.5));
        b.value(sum * sum);
        b.value(point.field("y") * 2);
        b.if_(true, |b| b.ret(n));
        b.if_(true, |b| b.break_());
    });
    insta::assert_snapshot!(validate(&module, Capabilities::empty()).unwrap_err());
}

#[test]
fn addresses_are_followed_only_where_their_pointee_is_needed() {
    let mut module = Module::new();
    let address = module.types.address(Type::F32);
    let pair = module.types.array(address, 2).unwrap();
    let pair = module.variable("pair", AddressSpace::Immediate, pair);
    let entry_point =
        EntryPoint { interlock: Some(Interlock::PixelOrdered), ..Stage::Fragment.into() };
    module.entry_point("main", entry_point, |b| {
        let (cursor, to, sum) = (b.var(pair.at(0)), b.read(pair.at(1)), b.var(0.0));
        b.for_range(0, 4, 1, |b, _| {
            let from = b.read(cursor);
            b.assign(sum, sum + from);
            b.interlocked(|b| b.assign(to, from));
            let next = b.offset(cursor, 1);
            b.assign(cursor, next);
        });
        b.if_(sum.less(0), |b| b.discard());
    });
    validate(&module, Capabilities::empty()).unwrap();
}
