//! The printer alone: raised IR text in, assembly out.

use sinopia_ir_core::Module;
use sinopia_spirv_print::spirv::Capability;
use sinopia_spirv_print::{Binary, Options, PrintError, limits, print};

fn printed(text: &str, version: (u8, u8)) -> Result<Binary, PrintError> {
    let module: Module = text.parse().unwrap_or_else(|error| panic!("{error}"));
    print(&module, &Options { version, debug_info: true, validate: true, ..Options::default() })
}

fn assembly(text: &str) -> String {
    let binary = printed(text, (1, 3)).unwrap();
    sinopia_harness::assert_valid(&binary.words, "vulkan1.1", &[]);
    sinopia_spirv_grammar::disassemble(&binary.words).unwrap()
}

#[test]
fn control_flow_takes_few_blocks_and_phis() {
    insta::assert_snapshot!(assembly(
        "
        @location(0) var<output> $out: u32
        @fragment fn main() {
          %last = loop (%i = 0u) {
            %done = ge %i, 8u
            if %done { exit_loop %i }
            %step = switch %i {
              case 1u, 2u { exit_switch 2u }
              default { exit_switch 1u }
            }
            continue %step
          } continuing (%by: u32) {
            %next = add %i, %by
            repeat %next
          }
          store $out, %last
          return
        }"
    ));
}

#[test]
fn only_what_is_reached_is_declared() {
    insta::assert_snapshot!(assembly(
        "
        var<private> $unused: f64
        fn never_called() -> i64 { return 0i64 }
        @fragment fn main() { return }"
    ));
}

#[test]
fn an_extension_is_declared_only_until_it_is_core() {
    let text = "@fragment fn main() { spirv.DemoteToHelperInvocation; return }";
    let requirements = |version| printed(text, version).unwrap().requirements;
    assert_eq!(
        requirements((1, 5)).capabilities(),
        [Capability::Shader, Capability::DemoteToHelperInvocation]
    );
    assert_eq!(requirements((1, 5)).extensions(), ["SPV_EXT_demote_to_helper_invocation"]);
    assert!(requirements((1, 6)).extensions().is_empty());
}

#[test]
fn what_is_not_raised_is_refused() {
    for body in ["%x = sin 1.0f", "discard", "%v = add vec2<f32>(1.0), 2.0f"] {
        let result = printed(&format!("@fragment fn main() {{ {body}; return }}"), (1, 3));
        assert!(matches!(result, Err(PrintError::NotRaised { .. })), "{body}: {result:?}");
    }
    assert_eq!(printed("fn helper() { return }", (1, 3)), Err(PrintError::NoEntryPoint));
}

#[test]
fn nesting_may_reach_the_limit_but_not_pass_it() {
    let nested = |depth: usize| {
        let (open, close) = ("if true {\n".repeat(depth), "exit_if }\n".repeat(depth));
        printed(&format!("@fragment fn main() {{\n{open}{close}return }}"), (1, 3))
    };
    assert!(nested(limits::NESTING.most).is_ok());
    assert!(matches!(
        nested(limits::NESTING.most + 1),
        Err(PrintError::PastLimit { limit: limits::NESTING, .. })
    ));
}

#[test]
fn an_insert_may_not_have_too_many_indices() {
    let depth = limits::INDICES.most;
    let ty = format!("{}vec2<u32>{}", "array<".repeat(depth), ", 1>".repeat(depth));
    let indices = ", 0u".repeat(depth + 1);
    let text = format!("@fragment fn main() {{ %x = insert {ty}(), 1u{indices}; return }}");
    let result = printed(&text, (1, 3));
    assert!(matches!(result, Err(PrintError::PastLimit { limit: limits::INDICES, .. })));
}

#[test]
fn rspirv_reads_the_output() {
    let binary = printed("@fragment fn main() { return }", (1, 3)).unwrap();
    assert_eq!(binary.to_rspirv().unwrap().functions.len(), 1);
}
