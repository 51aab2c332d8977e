use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sinopia_ir_core::limits::MAX_TEXT_TOKENS;
use sinopia_ir_core::text::{ParseErrorKind, parse, print};
use sinopia_ir_core::{
    Access, AddressSpace, Function, Global, Literal, Member, Module, Op, Param, Scalar, Type,
};

const EVERYTHING: &str = include_str!("everything.ir");

fn reprint(text: &str) -> String {
    print(&parse(text).unwrap_or_else(|error| panic!("{error}")))
}

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn every_construct_prints_as_it_was_written() {
    assert_eq!(reprint(EVERYTHING), EVERYTHING);
    assert_eq!(reprint(EVERYTHING.replace('\n', "\r\n").trim_end()), EVERYTHING);
}

#[test]
fn what_can_be_inferred_can_be_left_out() {
    insta::assert_snapshot!(reprint("
        struct Unused { x: f32 }
        const $ones = vec2<f32>(1)
        fn f(%c: bool) {
          %v = var $ones; %p = access %v, 1 // comments are dropped
          %r = if %c { exit_if 0xffu } else { exit_if 2u }
          switch %r { case 1 { exit_switch } default { return } }
          loop (%i = 1i) { continue } continuing { repeat %i }
          return
        }"), @r"
    fn f(%c: bool) {
      %v: ptr<function, vec2<f32>> = var vec2<f32>(1.0)
      %p: ptr<function, f32> = access %v, 1u
      %r: u32 = if %c {
        exit_if 255u
      } else {
        exit_if 2u
      }
      switch %r {
        case 1u {
          exit_switch
        }
        default {
          return
        }
      }
      loop (%i: i32 = 1i) {
        continue
      } continuing {
        repeat %i
      }
      return
    }
    ");
}

#[test]
fn errors_name_their_place_and_cause() {
    let errors = [
        "fn f() {\n  %é = add %b, 1u\n}",
        "fn f() { return 1 }",
        "fn f() { return 256u8 }",
        "fn f() { exit_loop }",
        "fn f() { %a = construct 1u }",
        "fn f(%a: u32, %a: u32) {}",
        "fn f() { frobnicate }",
        "fn f() {",
        "@align(4) fn f() {}",
        "struct S { @size(2) a: f32 }",
        "const $a = vec3<f32>(1, 2)",
        "var $\"open: sampler",
        "\u{feff}fn f() {}",
    ];
    let messages = errors.map(|text| parse(text).unwrap_err().to_string());
    insta::assert_snapshot!(messages.join("\n"), @r#"
    2:12: `%b` is not defined before this use
    1:17: expected a number with its type, such as `1u`, `1i` or `1f`, but found `1`
    1:17: `256u8` is not a value of type u8
    1:10: `exit_loop` is not inside such an instruction
    1:10: the operands do not decide the type of the result; mend them, or write the type
    1:15: `%a` is already defined; a suffix such as `.1` tells equal names apart
    1:10: expected an operation, but found `frobnicate`
    1:9: expected `}`, but found the end of the text
    1:2: `@align` is unknown, repeated or out of place
    1:8: member 0: size 2 is less than the 4 bytes that the type needs
    1:12: these are not the parts of a constant of type vec3<f32>
    1:5: this quote is not closed on its line
    1:1: expected `fn`, `var`, `struct`, `override`, `const`, `alias` or `enable`, but found a byte order mark
    "#);
}

#[test]
fn numbered_labels_come_in_any_order_and_once_each() {
    let printed = reprint("fn f(%1: u32, %0: i32, %01: f32, %2: bool) { mention %0, %1, %01, %2 }");
    assert!(printed.contains("mention %1, %0, %2, %3"), "{printed}");
    for params in ["%0: u32, %0: u32", "%1: u32, %0: u32, %1: u32"] {
        let error = parse(&format!("fn f({params}) {{}}")).unwrap_err();
        assert!(matches!(error.kind, ParseErrorKind::Redefined(_)), "{error}");
    }
}

#[test]
fn a_constant_that_doubles_at_each_level_stays_short() {
    let mut text = "struct S0 { a: f32 }\nconst $c0 = S0(1)\n".to_owned();
    for (inner, outer) in (0..28).zip(1..) {
        writeln!(text, "struct S{outer} {{ a: S{inner}, b: S{inner} }}").unwrap();
        writeln!(text, "const $c{outer} = S{outer}($c{inner}, $c{inner})").unwrap();
    }
    let printed = reprint(&(text + "var<private> $v: S28 = $c28"));
    assert!(printed.len() < 4000, "{printed}");
    assert_eq!(reprint(&printed), printed);
}

#[test]
fn a_long_name_of_a_struct_is_not_repeated() {
    let name = "n".repeat(1000);
    let printed = reprint(&format!("struct {name} {{ a: u32 }} fn f(%a: {name}, %b: {name}) {{}}"));
    assert!(printed.contains("fn f(%a: Alias, %b: Alias)"), "{printed}");
    assert_eq!(reprint(&printed), printed);
}

#[test]
fn text_has_a_limited_number_of_tokens() {
    let error = |tokens| parse(&",".repeat(tokens)).unwrap_err().kind;
    assert!(matches!(error(MAX_TEXT_TOKENS), ParseErrorKind::Unexpected { .. }));
    assert_eq!(error(MAX_TEXT_TOKENS + 1), ParseErrorKind::TooLong);
}

#[test]
fn depth_costs_no_stack() {
    on_a_small_stack(|| {
        let depth = 10_000;
        let blocks = "if true {\n".repeat(depth) + &"exit_if }\n".repeat(depth);
        let mut text = format!("override $c0: u32\nfn f() {{ {blocks} return $c{depth} }}\n");
        (0..depth).for_each(|n| writeln!(text, "const $c{}: u32 = add $c{n}, 1u", n + 1).unwrap());
        let printed = reprint(&text);
        assert!(printed.len() < 300 * depth);
        assert_eq!(reprint(&printed), printed);

        let arrays = |n| format!("var<private> $v: {}f32{}", "array<".repeat(n), ", 1>".repeat(n));
        let printed = reprint(&arrays(255));
        assert_eq!(reprint(&printed), printed);
        assert_eq!(parse(&arrays(depth)).unwrap_err().kind, ParseErrorKind::TooDeep);
        let constants = format!("const $c = {}", "f32(".repeat(depth));
        assert_eq!(parse(&constants).unwrap_err().kind, ParseErrorKind::TooDeep);
    });
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_name_survives(name in prop_oneof!["(?s).{0,6}", "[a1.\"\\\\%$_]{0,4}", "f32|fn|override|default|mat.x2"]) {
        let mut module = Module::new();
        let ty = module.types.structure(&name, vec![Member::new(&name, Type::F32)]).unwrap();
        let pointer = module.types.pointer(AddressSpace::Private, ty, Access::ReadWrite);
        let format = module.strings.add(name.as_str().into());
        for _ in 0..2 {
            let global = module.globals.add(Global::new(&name, pointer));
            let mut function = Function::new(&name, Type::VOID);
            let param = function.add_param(Param::new(&name, ty));
            let id = module.functions.add(function);
            module.edit(id, |b| b.emit(Op::Printf(format), Type::VOID, &[param, global.into()]));
        }

        let parsed = parse(&print(&module)).unwrap();
        let last = parsed.functions.values().next_back().unwrap();
        let structure = parsed.types.as_struct(last.params[0].ty).unwrap();
        let global = parsed.globals.values().next_back().unwrap();
        let format = parsed.strings.values().next().unwrap();
        let member = &structure.members[0];
        for read in [&last.name, &last.params[0].name, &structure.name, &member.name, &global.name, format] {
            prop_assert_eq!(read, &name);
        }
    }

    #[test]
    fn any_number_survives(scalar in proptest::sample::select(Scalar::ALL), bits: u64) {
        let (mut module, literal) = (Module::new(), Literal::from_bits(scalar, bits));
        let ty = module.types.pointer(AddressSpace::Private, scalar.ty(), Access::ReadWrite);
        let initializer = Some(module.constants.scalar(literal));
        module.globals.add(Global { initializer, ..Global::new("g", ty) });

        let parsed = parse(&print(&module)).unwrap();
        let read = parsed.globals.values().next().unwrap().initializer.unwrap();
        prop_assert_eq!(parsed.constants.as_literal(read), Some(literal));
    }

    #[test]
    fn damaged_text_is_refused_or_prints(edits: [(prop::sample::Index, prop::sample::Index); 2]) {
        let mut words: Vec<_> = EVERYTHING.split_inclusive([' ', '\n', '<', '(']).collect();
        for (from, to) in edits {
            let to = to.index(words.len());
            words[to] = words[from.index(words.len())];
        }
        let text = words.concat();
        match parse(&text) {
            Ok(module) => prop_assert!(!print(&module).is_empty()),
            Err(error) => prop_assert!(text.get(error.span.range()).is_some()),
        }
    }
}
