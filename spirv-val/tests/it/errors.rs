//! What errors say, and the forms that a module can come in.

use sinopia_spirv_grammar::assemble;
use sinopia_spirv_val::{Environment, Options, Rule, validate, validate_bytes};

use crate::tables::verdict;

fn module(declarations: &str, body: &str) -> String {
    format!(
        r#"OpCapability Shader  OpMemoryModel Logical GLSL450  OpEntryPoint Vertex %main "main"
        %file = OpString "lit.vert"  OpName %inner "inner"  OpName %outer "outer"
        %void = OpTypeVoid  %fn = OpTypeFunction %void  %float = OpTypeFloat 32
        %uint = OpTypeInt 32 0  %one = OpConstant %float 1  {declarations}
        %main = OpFunction %void None %fn  %a = OpLabel  %x = OpFunctionCall %void %outer  OpReturn  OpFunctionEnd
        %outer = OpFunction %void None %fn  %b = OpLabel  %y = OpFunctionCall %void %inner  OpReturn  OpFunctionEnd
        %inner = OpFunction %void None %fn  %c = OpLabel  {body}  OpReturn  OpFunctionEnd"#
    )
}

fn rules(declarations: &str, body: &str) -> Vec<Rule> {
    let errors = verdict(&module(declarations, body), &Options::default()).unwrap_err();
    errors.iter().map(|error| error.rule).collect()
}

#[test]
fn an_error_has_its_names_line_call_path_and_vuid() {
    let shared = "%p = OpTypePointer Workgroup %float  %shared = OpVariable %p Workgroup";
    let text = module(shared, "OpLine %file 12 5  OpStore %shared %one")
        .replace(r#""main""#, r#""main" %shared"#);
    let errors = verdict(
        &text.replacen("OpName", r#"OpName %shared "tile" OpName"#, 1),
        &Options::new(Environment::Vulkan1_2),
    );
    let expected = r#"error: the Workgroup storage class is only for the GLCompute, TaskNV, MeshNV, TaskEXT or MeshEXT execution model, but the Vertex entry point "main" reaches it
  instruction 27: OpStore %tile %float_1
  source: lit.vert:12:5
  call path: main -> %outer -> %inner
  rule: VUID-StandaloneSpirv-None-04645"#;
    assert_eq!(errors.unwrap_err().to_string(), expected);
}

#[test]
fn independent_errors_are_all_reported_in_order() {
    let body = "%p = OpIAdd %uint %one %one  %q = OpFAdd %float %one %missing  %r = OpFAdd %uint %one %one";
    assert_eq!(
        rules("%v = OpTypeVector %float 7", body),
        [Rule::Type, Rule::OperandType, Rule::Id, Rule::ResultType]
    );
}

#[test]
fn one_mistake_is_one_error() {
    let wrong_type =
        "%p = OpFAdd %uint %one %one  %q = OpFMul %float %p %one  %r = OpFMul %float %p %q";
    assert_eq!(rules("", wrong_type), [Rule::ResultType]);
    assert_eq!(
        rules("", "%p = OpFNegate %float %missing  %q = OpFNegate %float %missing"),
        [Rule::Id]
    );
    assert_eq!(rules("", "OpKill  %d = OpLabel  OpKill  %e = OpLabel"), [Rule::EntryPointLimit]);
    let needs_capability =
        "%p = OpQuantizeToF16 %float %one  %q = OpDPdxFine %float %p  %r = OpDPdyFine %float %p";
    assert_eq!(
        rules("", needs_capability).iter().filter(|&&rule| rule == Rule::Capability).count(),
        1
    );
}

#[test]
fn errors_stop_at_the_cap() {
    let body: String =
        (0..9).map(|index| format!("%v{index} = OpFAdd %uint %one %one\n")).collect();
    let mut options = Options::default();
    for (cap, count, is_truncated) in [(3, 3, true), (9, 9, false), (0, 1, true)] {
        options.max_errors = cap;
        let errors = verdict(&module("", &body), &options).unwrap_err();
        assert_eq!((errors.len(), errors.is_truncated()), (count, is_truncated));
    }
}

#[test]
fn bytes_come_in_either_order_and_at_any_alignment() {
    let (words, options) = (assemble(&module("", "")).unwrap(), Options::default());
    for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
        let bytes: Vec<u8> =
            [0].into_iter().chain(words.iter().copied().flat_map(to_bytes)).collect();
        assert_eq!(validate_bytes(&bytes[1..], &options), Ok(()));
        assert_eq!(
            validate_bytes(&bytes[1..bytes.len() - 1], &options).unwrap_err()[0].rule,
            Rule::Binary
        );
    }
}

#[test]
fn every_truncation_is_refused() {
    let words = assemble(&module("", "")).unwrap();
    assert!(
        (0..words.len()).all(|length| validate(&words[..length], &Options::default()).is_err())
    );
}

#[test]
fn a_large_bound_is_checked_and_never_allocated() {
    let (mut words, mut options) = (assemble(&module("", "")).unwrap(), Options::default());
    words[3] = u32::MAX;
    // The module's last label, which nothing refers to.
    let label = words.len() - 3;
    words[label] = u32::MAX - 1;
    assert_eq!(validate(&words, &options).unwrap_err()[0].rule, Rule::Limit);
    options.limits.id_bound = u32::MAX;
    assert_eq!(validate(&words, &options), Ok(()));
}

#[test]
fn a_module_too_new_for_its_environment_is_told_which_takes_it() {
    let words = assemble(&module("", "")).unwrap();
    let errors = validate(&words, &Options::new(Environment::Vulkan1_1)).unwrap_err();
    assert_eq!(
        errors[0].message,
        "the module is SPIR-V 1.6, but vulkan1.1 stops at 1.3 (vulkan1.3 takes it)"
    );
}

#[cfg(feature = "rspirv")]
#[test]
fn an_rspirv_module_gets_the_same_verdict() {
    for body in ["", "%p = OpFAdd %uint %one %one"] {
        let (words, options) = (assemble(&module("", body)).unwrap(), Options::default());
        let loaded = rspirv::dr::load_words(&words).unwrap();
        assert_eq!(
            sinopia_spirv_val::validate_module(&loaded, &options),
            validate(&words, &options)
        );
    }
}

#[test]
fn an_instruction_with_a_fault_in_every_operand_is_one_error() {
    let operands: String = (0..65_000).map(|index| format!(" %missing{index}")).collect();
    assert_eq!(rules("", &format!("%all = OpCompositeConstruct %float {operands}")), [Rule::Id]);
}

#[test]
fn a_long_name_is_cut_short_in_messages() {
    let text = module("", "OpKill").replace(r#""main""#, &format!("{:?}", "m".repeat(100_000)));
    assert!(verdict(&text, &Options::default()).unwrap_err()[0].message.len() < 400);
}

#[test]
fn decorations_on_one_id_have_a_limit() {
    let with = |count| {
        let decorations = r#"OpDecorateString %one UserSemantic "a" "#.repeat(count);
        verdict(
            &module("", "").replacen("%void =", &(decorations + "%void ="), 1),
            &Options::default(),
        )
    };
    assert_eq!(with(1_024), Ok(()));
    assert_eq!(with(1_025).unwrap_err()[0].rule, Rule::Limit);
}

#[test]
fn a_mismatch_deep_in_two_types_spoils_only_what_holds_it() {
    let types = "%f1 = OpTypeStruct %float  %f2 = OpTypeStruct %float  %u = OpTypeStruct %uint
        %p1 = OpTypeStruct %f1 %f1  %p2 = OpTypeStruct %f2 %u  %q1 = OpTypeStruct %p1  %q2 = OpTypeStruct %p2
        %f = OpUndef %f1  %p = OpUndef %p1  %q = OpUndef %q1";
    let copies = "%r = OpCopyLogical %q2 %q  %s = OpCopyLogical %p2 %p  %t = OpCopyLogical %f2 %f";
    assert_eq!(rules(types, copies), [Rule::ResultType; 2]);
}
