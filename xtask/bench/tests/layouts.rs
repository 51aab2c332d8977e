//! Layouts under WGSL's rules agree with naga's, on random structs.

use std::fmt::Write;

use sinopia::layout::{Kind, Rules, Type};
use sinopia::{Shader, reflect};
use sinopia_harness::structs::{self, Shape};

fn wgsl(shape: &Shape) -> String {
    match shape {
        Shape::Numbers { scalar, columns: 1, rows: 1 } => scalar.to_string(),
        Shape::Numbers { scalar, columns: 1, rows } => format!("vec{rows}<{scalar}>"),
        Shape::Numbers { scalar, columns, rows } => format!("mat{columns}x{rows}<{scalar}>"),
        Shape::Array(element, count) => format!("array<{}, {count}>", wgsl(element)),
        Shape::Struct(index) => format!("S{index}"),
    }
}

fn source() -> String {
    let mut source = "enable f16;\n".to_owned();
    for (index, members) in
        structs::random(0, 1000, &["f16", "f32", "i32", "u32"]).iter().enumerate()
    {
        writeln!(source, "struct S{index} {{").unwrap();
        for (at, shape) in members.iter().enumerate() {
            let attribute = match (shape, (index + at) % 7) {
                // naga forgets a member's `@align` once its struct is nested, against the
                // specification.
                (_, 0 | 2) if structs::is_outermost(index) => "@align(32)",
                (Shape::Numbers { .. }, 1) => "@size(70)",
                _ => "",
            };
            writeln!(source, "  {attribute} m{at}: {},", wgsl(shape)).unwrap();
        }
        source += "}\n";
    }
    source
}

fn our_stride(ty: &Type) -> Option<u32> {
    if let Kind::Array { stride, .. } = ty.kind { Some(stride) } else { None }
}

#[test]
fn layouts_agree_with_naga() {
    let source = source();
    let theirs = naga::front::wgsl::parse_str(&source).unwrap();
    let their_stride = |ty| match theirs.types[ty].inner {
        naga::TypeInner::Array { stride, .. } => Some(stride),
        _ => None,
    };
    let (shader, _) = Shader::from_wgsl(&source, &Default::default()).unwrap();
    // As the front end laid them out, and afresh.
    for rules in [None, Some(Rules::Wgsl)] {
        let (schema, _) = reflect::layouts(shader.module(), rules).unwrap();
        assert_eq!(schema.structs().len(), 1000);
        for ours in schema.structs() {
            let (_, ty) =
                theirs.types.iter().find(|(_, ty)| ty.name.as_ref() == Some(&ours.name)).unwrap();
            let naga::TypeInner::Struct { members, span } = &ty.inner else { panic!("{ty:?}") };
            let expected: Vec<_> =
                members.iter().map(|it| (it.offset, their_stride(it.ty))).collect();
            let found: Vec<_> =
                ours.members.iter().map(|it| (it.layout.offset, our_stride(&it.ty))).collect();
            assert_eq!((found, ours.layout.size), (expected, *span), "{}", schema.draw(ours));
        }
    }
}
