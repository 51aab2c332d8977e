use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use sinopia_spirv_grammar::*;

const EXACT: DisassembleOptions = DisassembleOptions {
    header: true,
    indent: true,
    friendly_names: false,
    offsets: true,
    keep_unknown: true,
    comments: true,
    nested_indent: true,
    reorder_blocks: false,
    color: false,
};

const PRELUDE: &str = r#"%1 = OpExtInstImport "OpenCL.DebugInfo.100"  %2 = OpTypeInt 64 1  %3 = OpTypeInt 8 1
    %4 = OpTypeFloat 16  %5 = OpTypeFloat 32  %6 = OpTypeFloat 64  %7 = OpTypeFloat 8 Float8E4M3EXT  %8 = OpUndef %2"#;

/// Words that are often, but not always, a well-formed instruction.
fn instruction() -> impl Strategy<Value = Vec<u32>> {
    let tricky = select(
        &[Op::Constant, Op::Switch, Op::ExtInst, Op::Name, Op::Decorate, Op::SpecConstantOp][..],
    );
    let op = prop_oneof![
        tricky.prop_map(|op| op.0),
        (0..Op::all().len()).prop_map(|index| Op::all()[index].opcode)
    ];
    let word = prop_oneof![4 => 0..10u32, 1 => 0..0x1_0000u32, 1 => any::<u32>()];
    (op, vec(word, 0..7)).prop_map(|(op, operands)| {
        [vec![(operands.len() as u32 + 1) << 16 | u32::from(op)], operands].concat()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_instruction_survives_the_text_form(instruction in instruction()) {
        // The assembler refuses imports that it does not know.
        prop_assume!(Op(instruction[0] as u16) != Op::ExtInstImport);
        let words = [assemble(PRELUDE).unwrap(), instruction].concat();
        let text = disassemble_with(&words, EXACT).unwrap();
        let back = assemble_with(&text, AssembleOptions { preserve_numeric_ids: true, version: None });
        prop_assert_eq!(back.as_ref().map(|back| &back[Header::WORDS..]), Ok(&words[Header::WORDS..]), "{}", text);
        let named = disassemble_with(&words, DisassembleOptions { friendly_names: true, ..EXACT }).unwrap();
        prop_assert!(named.len() >= PRELUDE.len());
    }

    #[test]
    fn any_blocks_are_each_shown_once(pieces in vec((0..7usize, 0..6, 0..6), 0..24)) {
        let piece = |&(kind, a, b): &(usize, i32, i32)| match kind {
            0 | 1 => format!("%{a} = OpLabel\n"),
            2 => format!("OpBranch %{a}\n"),
            3 => format!("OpBranchConditional %9 %{a} %{b}\n"),
            4 => format!("OpLoopMerge %{a} %{b} None\n"),
            5 => format!("OpSwitch %9 %{a}\n"),
            _ => "OpFunctionEnd\n".to_owned(),
        };
        let words = assemble(&pieces.iter().map(piece).collect::<String>()).unwrap();
        let sorted = |reorder_blocks| {
            let text = disassemble_with(&words, DisassembleOptions { reorder_blocks, color: true, ..EXACT }).unwrap();
            let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
            lines.sort();
            lines
        };
        prop_assert_eq!(sorted(true), sorted(false));
    }

    #[test]
    fn an_error_points_inside_the_text(tail in r#"( |\n|%[1-8a]|=|OpConstant|OpSwitch|OpName|OpUnknown\(|[-!"\\;,.)é]|0x|p|[0-9]{1,20}){0,12}"#) {
        let text = format!("{PRELUDE}\n%9 = OpConstant %4 {tail}");
        match assemble(&text) {
            Ok(words) => prop_assert!(Header::parse(&words).is_ok()),
            Err(error) => prop_assert!((3..=text.split('\n').count()).contains(&error.line)),
        }
    }
}
