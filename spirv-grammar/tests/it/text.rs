use sinopia_spirv_grammar::*;

fn plain() -> DisassembleOptions {
    DisassembleOptions { header: false, indent: false, ..Default::default() }
}

fn reprint(text: &str) -> String {
    disassemble_with(&assemble(text).unwrap(), plain()).unwrap()
}

#[test]
fn canonical_text_is_a_fixed_point() {
    let text = r#"OpCapability Shader
%1 = OpExtInstImport "GLSL.std.450"
%2 = OpExtInstImport "NonSemantic.Mine"
OpName %a_b "a\"b"
OpName %a_b_0 "a\\b"
OpName %_12 "12"
OpDecorate %gl_WorkGroupID BuiltIn WorkgroupId
%long = OpTypeInt 64 1
%float = OpTypeFloat 32
%v3float = OpTypeVector %float 3
%_ptr_Input_v3float = OpTypePointer Input %v3float
%long_n5 = OpConstant %long -5
%12 = OpSpecConstantOp %long IAdd %long_n5 %long_n5
%13 = OpExtInst %float %1 FAbs %a_b
%14 = OpExtInst %float %2 7 %a_b %13
OpLoopMerge %a_b %a_b Unroll|DependencyLength 3
OpSwitch %long_n5 %a_b -4294967297 %_12
"#;
    assert_eq!(reprint(text), text);
}

#[test]
fn literals_have_the_bits_of_their_type() {
    let cases: &[(&str, &str, &[u32], &str)] = &[
        ("Int 8 1", "0xff", &[u32::MAX], "-1"),
        ("Int 32 0", "010", &[8], "8"),
        ("Int 64 1", "-9223372036854775808", &[0, 1 << 31], "-9223372036854775808"),
        ("Int 16 0", "!0x10000", &[0x10000], "!0x00010000"),
        ("Float 32", "0.1", &[0x3DCC_CCCD], "0.1"),
        ("Float 32", "-0.0", &[1 << 31], "-0"),
        ("Float 32", "-0x1.8p+128", &[0xFFC0_0000], "-0x1.8p+128"),
        ("Float 32", "0x0.8p-148", &[1], "0x1p-149"),
        ("Float 64", "1e300", &[0x8800_759C, 0x7E37_E43C], "1e300"),
        ("Float 16", "1.5", &[0x3E00], "0x1.8p+0"),
        ("Float 16 BFloat16KHR", "1", &[0x3F80], "0x1p+0"),
        ("Float 8 Float8E4M3EXT", "448", &[0x7E], "0x1.cp+8"),
        ("Float 4 Float4E2M1EXT", "6", &[7], "0x1.8p+2"),
        ("Float 8 Float8UnsignedE8M0EXT", "4", &[0x81], "0x1p+2"),
        ("Float 8 MXInt8EXT", "-0.875", &[0xC8], "-0x1.cp-1"),
    ];
    for (ty, literal, words, printed) in cases {
        let text = format!("%t = OpType{ty}\n%c = OpConstant %t {literal}");
        assert!(assemble(&text).unwrap().ends_with(words), "{text}");
        assert!(reprint(&text).ends_with(&format!(" {printed}\n")), "{}", reprint(&text));
    }
}

#[test]
fn errors_name_their_place_and_cause() {
    let cases = [
        ("OpNop\r\nOpFoo", "2:1: `OpFoo` is not a known instruction"),
        ("OpNop\rOpName %a \"é\" 4", "2:15: expected a new instruction, found `4`"),
        ("OpCapability Shaders", "1:14: `Shaders` is not a known Capability"),
        ("%a = OpIAdd %t %x\nOpNop", "1:6: OpIAdd lacks its Operand 2 operand"),
        ("OpTypeVoid", "1:1: OpTypeVoid has a result: write `%name = OpTypeVoid`"),
        ("OpNop\n%a =", "2:5: expected a new instruction, but the text ends"),
        ("OpNop\u{a0}", "1:1: `OpNop\\u{a0}` is not a known instruction"),
        ("%a = OpNop", "1:1: this instruction has no result to assign"),
        ("OpName %a \"open\\\"", "1:11: this string is never closed"),
        (
            "%t = OpTypeInt 8 1 %c = OpConstant %t 128",
            "1:39: `128` is not a valid 8-bit signed integer",
        ),
        ("%t = OpTypeFloat 16 %c = OpConstant %t 1e5", "1:40: `1e5` is not a valid 16-bit float"),
        ("%t = OpTypeFloat 32 %c = OpConstant %t 1e39", "1:40: `1e39` is not a valid 32-bit float"),
        ("OpUnknown(9999, 3) 1", "1:1: the instruction claims 3 words, but has 2"),
    ];
    for (text, message) in cases {
        assert_eq!(assemble(text).unwrap_err().to_string(), message);
    }
    let long = format!("%s = OpTypeStruct{}", " %m".repeat(0xFFFF));
    assert_eq!(assemble(&long).unwrap_err().kind, AssembleErrorKind::TooLong(0x10001));
}

#[test]
fn the_header_follows_options_and_comments() {
    let header = |text, options| Header::parse(&assemble_with(text, options).unwrap()).unwrap();
    let text = "; SPIR-V\n; Version: 1.3\n%7 = OpTypeVoid\n%b = OpTypeBool";
    let default = header(text, AssembleOptions::default());
    assert_eq!((default.version, default.bound), (Version::V1_3, 3));
    let chosen =
        header(text, AssembleOptions { version: Some(Version::V1_0), preserve_numeric_ids: true });
    assert_eq!((chosen.version, chosen.bound), (Version::V1_0, 8));
}

#[test]
fn line_endings_do_not_change_the_module() {
    let text = "OpNop ; comment\n%s = OpString \"two\nlines\"\n";
    assert_eq!(assemble(&text.replace('\n', "\r\n")), assemble(text));
    assert!(reprint("OpNop\n%s = OpString \"kept\r\n\"").contains("kept\r\n"));
}

#[test]
fn unknown_instructions_fail_or_are_kept() {
    let words = assemble("OpNop\nOpUnknown(9999, 3) 1 2").unwrap();
    assert_eq!(
        disassemble(&words).unwrap_err().to_string(),
        "instruction 1: opcode 9999 is not a SPIR-V instruction"
    );
    let kept = disassemble_with(&words, DisassembleOptions { keep_unknown: true, ..plain() });
    assert_eq!(kept.unwrap(), "OpNop\nOpUnknown(9999, 3) 1 2\n");
}

#[test]
fn names_that_double_stay_short() {
    let text: String =
        (1..100).map(|level| format!("%t{level} = OpTypeArray %t{0} %t{0}\n", level - 1)).collect();
    assert!(reprint(&text).len() < 100 * 4 * limits::MAX_NAME_BYTES);
}

#[test]
fn blocks_are_ordered_and_indented_by_their_structure() {
    let text = "%1 = OpLabel  OpLoopMerge %2 %3 None  OpBranch %4
        %2 = OpLabel  OpReturn  %3 = OpLabel  OpBranch %1
        %4 = OpLabel  OpSelectionMerge %5 None  OpBranchConditional %6 %7 %8
        %9 = OpLabel  OpUnreachable  %8 = OpLabel  OpBranch %2
        %5 = OpLabel  OpBranch %3  %7 = OpLabel  OpBranch %5";
    let options = DisassembleOptions { nested_indent: true, reorder_blocks: true, ..plain() };
    let printed = disassemble_with(&assemble(text).unwrap(), options).unwrap();
    let labels: Vec<_> = printed.lines().filter(|line| line.ends_with("OpLabel")).collect();
    let expected = [
        "%1 = OpLabel",
        "%4 =     OpLabel",
        "%7 =         OpLabel",
        "%8 =         OpLabel",
        "%5 =     OpLabel",
        "%3 =   OpLabel",
        "%2 = OpLabel",
        "%9 = OpLabel",
    ];
    assert_eq!(labels, expected);
}

#[test]
fn comments_repeat_decorations_and_cannot_be_left() {
    let text = "OpName %v \"v\"  OpDecorate %v Flat  OpDecorateString %v UserSemantic \"a\nOpKill\"
        %t = OpTypeBool  %v = OpUndef %t";
    let words = assemble(text).unwrap();
    let printed =
        disassemble_with(&words, DisassembleOptions { comments: true, ..plain() }).unwrap();
    for comment in ["; id %1\n", "\n; Annotations\n", "; Flat, UserSemantic \"a OpKill\"\n"] {
        assert!(printed.contains(comment), "{printed}");
    }
    assert_eq!(assemble(&printed).unwrap(), words);
}

#[test]
fn colours_mark_each_kind_of_token() {
    let words = assemble("%s = OpString \"; %1\"  OpLine %s 7 8").unwrap();
    let printed =
        disassemble_with(&words, DisassembleOptions { color: true, comments: true, ..plain() });
    assert_eq!(
        printed.unwrap().replace("\x1b[0m", ">").replace("\x1b[", "<"),
        "\n<90m; Debug Information>\n<34m%1> = OpString <32m\"; %1\">\nOpLine <33m%1> <31m7> <31m8>\n"
    );
}
