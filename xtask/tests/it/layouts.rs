//! `sinopia-layout` on random structs: against glslang, and against rustc.

use std::fmt::Write;
use std::process::Command;

use sinopia::layout::{Field, Kind, Rules, Scalar, Schema, Type};
use sinopia_harness::structs::{self, Shape};
use sinopia_harness::{or_skip, tools};

fn lay_out(structs: &[Vec<Shape>], rules: Rules, name: impl Fn(usize) -> String) -> Schema {
    fn ty(schema: &Schema, made: &[Type], shape: &Shape) -> Type {
        let named = |name| Scalar::ALL.into_iter().find(|scalar| scalar.name() == name).unwrap();
        match *shape {
            Shape::Numbers { scalar, columns: 1, rows: 1 } => schema.scalar(named(scalar)),
            Shape::Numbers { scalar, columns: 1, rows } => schema.vector(named(scalar), rows),
            Shape::Numbers { scalar, columns, rows } => schema.matrix(named(scalar), columns, rows),
            Shape::Array(ref element, count) => {
                schema.array(ty(schema, made, element), Some(count), None).unwrap()
            }
            Shape::Struct(index) => made[index].clone(),
        }
    }
    let (mut schema, mut made) = (Schema::new(rules), Vec::new());
    for (index, members) in structs.iter().enumerate() {
        let field = |(at, shape)| Field::new(name(index + at), ty(&schema, &made, shape));
        let fields: Vec<_> = members.iter().enumerate().map(field).collect();
        made.push(schema.structure(name(index), fields).unwrap());
        assert_eq!(schema.check(&made[index], rules), []);
    }
    schema
}

fn glsl_member(shape: &Shape, name: &str) -> String {
    match *shape {
        Shape::Numbers { scalar, columns, rows } => match (scalar, columns, rows) {
            (short, 1, 1) => {
                let (kind, bits) = short.split_at(1);
                let kind =
                    [("i", "int"), ("u", "uint"), ("f", "float")].into_iter().find(|k| k.0 == kind);
                format!("{}{bits}_t {name}", kind.unwrap().1)
            }
            (short, 1, _) => format!("{short}vec{rows} {name}"),
            (short, ..) => format!("{short}mat{columns}x{rows} {name}"),
        },
        Shape::Array(ref element, count) => glsl_member(element, &format!("{name}[{count}]")),
        Shape::Struct(index) => format!("S{index} {name}"),
    }
}

/// The offset of each member of the struct `name`, and the strides of its arrays and its matrix.
fn decorations(module: &rspirv::dr::Module, name: &str) -> Vec<Vec<u32>> {
    use rspirv::dr::Operand::{Decoration as Is, IdRef, LiteralBit32, LiteralString};
    use rspirv::spirv::{Decoration, Op};
    let number = |head: &[rspirv::dr::Operand]| {
        let found = module.annotations.iter().find(|inst| inst.operands.starts_with(head));
        found.map(|inst| inst.operands[head.len()].unwrap_literal_bit32())
    };
    let definition =
        |id| module.types_global_values.iter().find(|inst| inst.result_id == Some(id)).unwrap();
    let named =
        module.debug_names.iter().find(|inst| inst.operands[1] == LiteralString(name.into()));
    let id = named.unwrap().operands[0].unwrap_id_ref();
    let member = |(index, ty): (u32, &rspirv::dr::Operand)| {
        let of_member = |decoration| number(&[IdRef(id), LiteralBit32(index), Is(decoration)]);
        let (mut numbers, mut ty) =
            (Vec::from_iter(of_member(Decoration::Offset)), ty.unwrap_id_ref());
        while definition(ty).class.opcode == Op::TypeArray {
            numbers.extend(number(&[IdRef(ty), Is(Decoration::ArrayStride)]));
            ty = definition(ty).operands[0].unwrap_id_ref();
        }
        numbers.into_iter().chain(of_member(Decoration::MatrixStride)).collect()
    };
    (0..).zip(&definition(id).operands).map(member).collect()
}

fn strides(ty: &Type) -> Vec<u32> {
    match &ty.kind {
        Kind::Array { element, stride, .. } => [vec![*stride], strides(element)].concat(),
        Kind::Matrix { stride, .. } => vec![*stride],
        _ => Vec::new(),
    }
}

#[test]
fn layouts_agree_with_glslang() {
    let glslang = or_skip!(tools::find("glslang"));
    for rules in [Rules::Std140, Rules::Std430, Rules::Scalar] {
        let structs = structs::random(rules as u64, 300, &Scalar::ALL.map(Scalar::name)[1..]);
        let mut source = "#version 460\n#extension GL_EXT_scalar_block_layout : require\n\
            #extension GL_EXT_shader_explicit_arithmetic_types : require\nvoid main() {}\n"
            .to_owned();
        for (index, members) in structs.iter().enumerate() {
            let members = members
                .iter()
                .enumerate()
                .map(|(at, shape)| glsl_member(shape, &format!("m{at}")) + "; ");
            writeln!(source, "struct S{index} {{ {} }};", members.collect::<String>()).unwrap();
            writeln!(
                source,
                "layout({}, binding = {index}) buffer B{index} {{ S{index} s{index}; }};",
                rules.name()
            )
            .unwrap();
        }
        let module =
            rspirv::dr::load_words(tools::compile_glsl(&glslang, "comp", &source).unwrap())
                .unwrap();
        let schema = lay_out(&structs, rules, |index| format!("S{index}"));
        for structure in schema.structs() {
            let ours =
                structure.members.iter().map(|m| [vec![m.layout.offset], strides(&m.ty)].concat());
            let theirs = decorations(&module, &structure.name);
            assert_eq!(ours.collect::<Vec<_>>(), theirs, "{rules:?}\n{}", schema.draw(structure));
        }
    }
}

/// The generated code asserts its own sizes and offsets, so that compiling it is the test.
#[test]
fn generated_rust_compiles_whatever_the_names() {
    const NAMES: [&str; 17] = [
        "type",
        "self",
        "self_",
        "Self",
        "u8",
        "usize",
        "gen",
        "_pad4",
        "é",
        "e\u{301}",
        "光",
        "a b",
        "1",
        "",
        "Padded",
        "core",
        "a\u{200d}b",
    ];
    let mut source = "#![deny(warnings, unsafe_code)]\n#![allow(uncommon_codepoints, mixed_script_confusables, confusable_idents)]
        extern crate self as bytemuck;
        #[allow(unsafe_code)] pub unsafe trait Zeroable: Sized { fn zeroed() -> Self { unsafe { core::mem::zeroed() } } }
        #[allow(unsafe_code)] pub unsafe trait Pod: Copy + Zeroable {}\n"
        .to_owned();
    for rules in Rules::ALL {
        let structs = structs::random(rules as u64, 40, &Scalar::ALL.map(Scalar::name));
        let schema = lay_out(&structs, rules, |index| NAMES[index % NAMES.len()].into());
        writeln!(source, "pub mod {} {{\n{}}}", rules.name(), schema.rust()).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("lib.rs"), source).unwrap();
    let mut rustc = Command::new("rustc");
    rustc
        .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "lib.rs"])
        .current_dir(&folder);
    let output = rustc.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
