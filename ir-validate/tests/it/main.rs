//! Tests of `ir-validate` through its public interface.

mod builder;

use std::fmt::Write;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use sinopia_ir_core::limits::MAX_MODULE_STAGE_VALUES;
use sinopia_ir_core::{Body, Inst, Module, Op, Position, SourceMap, Span, Type, Value};
use sinopia_ir_validate::limits::MAX_ERRORS;
use sinopia_ir_validate::{Capabilities, ErrorKind, validate};

const VALID: &str = include_str!("valid.ir");

fn parse(text: &str) -> Module {
    text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[test]
fn a_module_that_uses_everything_is_valid() {
    validate(&parse(VALID), Capabilities::ALLOW_OVERRIDES).unwrap();
}

/// Each case is a comment with its name and `[capabilities]`, and then its module.
#[test]
fn every_broken_rule_is_reported() {
    let mut report = String::new();
    for case in include_str!("invalid.ir").split("// ").skip(1) {
        let (title, text) = case.split_once('\n').unwrap();
        let names = title.split_once('[').map_or("", |(_, names)| names.trim_end_matches(']'));
        let errors =
            validate(&parse(text), bitflags::parser::from_str(names).unwrap()).unwrap_err();
        let errors = errors.to_string();
        let shown =
            errors.lines().filter(|line| !line.starts_with("  ") || line.starts_with("    "));
        writeln!(report, "// {title}\n{}\n", shown.collect::<Vec<_>>().join("\n")).unwrap();
    }
    insta::assert_snapshot!(report);
}

#[test]
fn an_error_names_its_place_in_the_source() {
    let text = "fn f() {\n  store 1u, 1u\n  return\n}";
    let mut module = parse(text);
    module.source = Some(Arc::new(SourceMap::new("f.ir", text)));
    insta::assert_snapshot!(validate(&module, Capabilities::empty()).unwrap_err(), @r"
    error: expected a pointer, but found the `u32` 1
      at f.ir:2:3
      in `f`, line 2 of the IR:
        store 1u, 1u
              ^^
    ");
}

#[test]
fn misuse_of_the_editing_methods_is_reported() {
    let first_error = |edit: fn(&mut Body, [Inst; 3])| {
        let mut module = parse("fn f() { %a = not true; %b = not %a; if %b { exit_if }; return }");
        let body = &mut module.functions.iter_mut().next().unwrap().1.body;
        let insts: Vec<_> = body.insts(Body::ENTRY).collect();
        edit(body, [insts[0], insts[1], insts[2]]);
        validate(&module, Capabilities::empty()).unwrap_err()[0].kind.clone()
    };
    assert_eq!(first_error(|body, [a, ..]| body.remove(a)), ErrorKind::RemovedOperand);
    let swap = |body: &mut Body, [a, b, _]: [Inst; 3]| body.move_to(b, Position::Before(a));
    assert_eq!(first_error(swap), ErrorKind::NotDominated);
    let malformed: [fn(&mut Body, [Inst; 3]); 4] = [
        |body, _| *body = Body::default(),
        |body, [a, _, branch]| body.set_op(a, body.op(branch)),
        |body, [.., branch]| body.rewrite(branch, Op::Discard, Type::VOID, &[]),
        |body, _| _ = body.add_param(Body::ENTRY, Type::F32),
    ];
    for edit in malformed {
        assert!(matches!(first_error(edit), ErrorKind::MalformedBody(_)));
    }
}

#[test]
fn depth_costs_no_stack() {
    let depth = 20_000;
    let blocks = "loop {\n".repeat(depth) + "discard\n" + &"exit_loop }\n".repeat(depth);
    let mut text =
        format!("fn f0() {{ {blocks} return }}\n@vertex fn main() {{ call f{depth}(); return }}");
    (0..depth).for_each(|n| writeln!(text, "fn f{}() {{ call f{n}(); return }}", n + 1).unwrap());
    let test = move || validate(&parse(&text), Capabilities::empty()).unwrap_err();
    let errors =
        std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
    assert!(matches!(&errors[..], [only] if matches!(only.kind, ErrorKind::WrongStage(..))));
}

#[test]
fn errors_stop_at_their_limit() {
    let module = parse(&format!("fn f() {{ {} }} fn g() {{}}", "load;".repeat(2 * MAX_ERRORS)));
    assert_eq!(validate(&module, Capabilities::empty()).unwrap_err().len(), MAX_ERRORS);
}

#[test]
fn entry_points_share_a_limit_on_inputs_and_outputs() {
    let mut text = "struct S {".to_owned();
    (0..1024).for_each(|n| write!(text, "@location({n}) m{n}: f32,").unwrap());
    text.push('}');
    for n in 0..=MAX_MODULE_STAGE_VALUES / 1024 {
        write!(text, "@fragment fn f{n}(%s: S) {{ return }}").unwrap();
    }
    let errors = validate(&parse(&text), Capabilities::empty()).unwrap_err();
    assert!(matches!(&errors[..], [only] if only.kind == ErrorKind::TooManyStageValues));
}

/// Every operation, type and operand of a module's functions.
fn parts(module: &Module) -> Vec<(Op, Type, Vec<Value>)> {
    let bodies = module.functions.values().map(|function| &function.body);
    let part = |body: &Body, inst| (body.op(inst), body.ty(inst), body.operands(inst).to_vec());
    bodies.flat_map(|body| body.unordered().map(move |inst| part(body, inst))).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_scrambled_module_never_panics(edits: [(u8, [Index; 3]); 3]) {
        let mut module = parse(VALID);
        let parts = [parts(&module), parts(&module), parts(&parse(VALID))].concat();
        for (edit, [function, inst, part]) in edits {
            let id = module.functions.id_at(function.index(module.functions.bound())).unwrap();
            let body = &mut module.functions[id].body;
            let insts: Vec<_> = body.unordered().collect();
            let (inst, other) = (*inst.get(&insts), *part.get(&insts));
            let (op, ty, operands) = part.get(&parts);
            match (edit % 7, body.block_of(other)) {
                (0, _) => body.set_op(inst, *op),
                (1, _) => body.set_type(inst, *ty),
                (2, _) => body.set_operands(inst, operands),
                (3, Some(block)) => body.set_params(block, operands),
                (4, Some(block)) => body.move_to(inst, Position::End(block)),
                (5, Some(_)) => _ = body.insert(Position::Before(other), *op, *ty, operands, Span::NONE),
                _ => body.operands_mut(inst).iter_mut().zip(operands).for_each(|(to, from)| *to = *from),
            }
        }
        if let Err(errors) = validate(&module, Capabilities::all()) {
            prop_assert!(errors.to_string().starts_with("error: "));
        }
    }
}
