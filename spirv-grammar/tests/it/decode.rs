use sinopia_spirv_grammar::*;

/// Every id is a 64-bit integer type, a 64-bit selector and the GLSL import at once.
struct Wide;

impl Context for Wide {
    fn type_width(&self, _: u32) -> Option<u32> {
        Some(64)
    }

    fn selector_width(&self, _: u32) -> Option<u32> {
        Some(64)
    }

    fn ext_inst_set(&self, _: u32) -> Option<ExtInstSet> {
        Some(ExtInstSet::Glsl)
    }
}

fn operands(op: Op, operands: &[u32]) -> Result<Vec<(OperandKind, usize)>, DecodeError> {
    let words = [&[(operands.len() as u32 + 1) << 16 | u32::from(op.0)], operands].concat();
    let mut found = Vec::new();
    Instruction::first_of(&words)?
        .for_each_operand(&Wide, |operand| found.push((operand.kind, operand.position)))?;
    Ok(found)
}

#[test]
fn shapes_agree_with_the_grammar() {
    for info in Op::all() {
        let op = Op(info.opcode);
        assert_eq!(op.name(), info.name);
        for length in 1..20 {
            let Some(ids) = op.shape().plain_ids(length) else { continue };
            let walked =
                operands(op, &vec![1; length - 1]).unwrap_or_else(|error| panic!("{op}: {error}"));
            for &(kind, position) in &walked[ids.start - 1..] {
                assert!(
                    if ids.contains(&position) {
                        kind.is_id_use()
                    } else {
                        kind == OperandKind::LiteralInteger
                    },
                    "{op}"
                );
            }
        }
    }
    assert_eq!(Op::CompositeExtract.shape().plain_ids(6), Some(3..4));
    assert_eq!(Op::Load.shape().plain_ids(5), None);
    assert_eq!(Op::Phi.shape().plain_ids(6), None);
    assert_eq!(Op(9999).shape().plain_ids(1), None);
}

#[test]
fn enumerants_are_found_by_value() {
    for kind in [
        OperandKind::Capability,
        OperandKind::Decoration,
        OperandKind::ComponentType,
        OperandKind::LoopControl,
    ] {
        for info in kind.enumerants() {
            assert_eq!(kind.enumerant(info.value).map(|found| found.name), Some(info.name));
        }
    }
    assert!(Decoration(12).info().is_none());
    assert_eq!(
        ExtInstSet::OpenCl.instruction(OpenClOp::printf.0).map(|info| info.name),
        Some("printf")
    );
    assert_eq!((MemoryAccess::Volatile | MemoryAccess::Aligned).to_string(), "Volatile|Aligned");
}

#[test]
fn a_capability_brings_those_it_implies() {
    let mut set = CapabilitySet::new();
    set.declare(Capability::Geometry);
    set.declare(Capability(u32::MAX));
    assert_eq!(
        set.iter().collect::<Vec<_>>(),
        [Capability::Matrix, Capability::Shader, Capability::Geometry]
    );
    assert_eq!(Extension::from_name("SPV_KHR_multiview"), Some(Extension::SPV_KHR_multiview));
}

#[test]
fn operands_depend_on_masks_and_context() {
    use OperandKind::*;
    assert_eq!(
        operands(Op::Store, &[1, 2, 2, 16]),
        Ok(vec![(IdRef, 1), (IdRef, 2), (MemoryAccess, 3), (LiteralInteger, 4)])
    );
    assert_eq!(
        operands(Op::Switch, &[1, 2, 7, 0, 3]).unwrap()[2..],
        [(LiteralContextDependentNumber, 3), (IdRef, 5)]
    );
}

#[test]
fn malformed_instructions_are_named() {
    assert_eq!(operands(Op::IAdd, &[1, 2, 3]), Err(DecodeError::MissingOperand("Operand 2")));
    assert_eq!(
        operands(Op::ExtInst, &[1, 2, 3, 4, 5, 6]),
        Err(DecodeError::ExtraWords { expected: 6, found: 7 })
    );
    assert_eq!(operands(Op::ExtInst, &[1, 2, 3, 999]), Err(DecodeError::UnknownExtInst(999)));
    assert_eq!(operands(Op::Name, &[1, 0x4141_4141]), Err(DecodeError::UnterminatedString));
    assert_eq!(operands(Op::SpecConstantOp, &[1, 2, 52]), Err(DecodeError::BadSpecConstantOp(52)));
}

#[test]
fn bytes_come_in_either_order_and_any_alignment() {
    let words = assemble("OpName %a \"order\"").unwrap();
    for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
        for skip in 0..4 {
            let bytes: Vec<u8> = std::iter::repeat_n(0, skip)
                .chain(words.iter().copied().flat_map(to_bytes))
                .collect();
            assert_eq!(words_from_bytes(&bytes[skip..]).unwrap(), words);
        }
    }
    assert_eq!(words_from_bytes(&[0; 5]), Err(DecodeError::PartialWord(5)));
}
