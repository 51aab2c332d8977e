//! Splits an instruction into operands by the grammar.

use crate::{
    Category, DecodeError, EnumerantInfo, ExtInstSet, Instruction, Op, OperandInfo, OperandKind,
    Quantifier, mask_bits, string_words,
};

/// What earlier instructions decide about how a later one is encoded.
pub trait Context {
    /// The bit width of `id` if it is an integer or floating-point type.
    fn type_width(&self, id: u32) -> Option<u32>;

    /// The bit width of the type of `id` if that is an integer: `id` is the selector of an
    /// `OpSwitch`.
    fn selector_width(&self, id: u32) -> Option<u32>;

    /// The set that `id` imports.
    fn ext_inst_set(&self, id: u32) -> Option<ExtInstSet>;
}

/// One operand of an instruction. A pair comes as two operands.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Operand<'a> {
    /// What it is. The case values of `OpSwitch` are `LiteralContextDependentNumber`.
    pub kind: OperandKind,
    /// The specification's name for it; empty where the kind says it all.
    pub name: &'static str,
    /// The position of its first word in the instruction.
    pub position: usize,
    /// Its words: one, except for strings and wide numbers.
    pub words: &'a [u32],
    /// The grammar of its value, if it is an enumerant. For a mask see [`mask_bits`].
    pub enumerant: Option<&'static EnumerantInfo>,
}

impl Operand<'_> {
    /// The first word.
    #[inline]
    pub fn word(&self) -> u32 {
        self.words[0]
    }
}

impl<'a> Instruction<'a> {
    /// Calls `visit` for each operand in order, from the result type on, and checks that the
    /// instruction is well formed: every enumerant is known, and no word is missing or left over.
    #[inline]
    pub fn for_each_operand(
        self,
        context: &impl Context,
        visit: impl FnMut(Operand<'a>),
    ) -> Result<(), DecodeError> {
        let info = self.op().info().ok_or(DecodeError::UnknownOpcode(self.op()))?;
        let mut walk = Walk { words: self.words(), position: 1, context, visit };
        walk.list(info.operands)?;
        if walk.has_more() {
            return Err(DecodeError::ExtraWords {
                expected: walk.position,
                found: walk.words.len(),
            });
        }
        Ok(())
    }
}

/// The operands that follow the opcode in an `OpSpecConstantOp`.
pub(crate) fn spec_constant_operands(opcode: u32) -> Option<&'static [OperandInfo]> {
    let op = Op(u16::try_from(opcode).ok()?);
    let nests = matches!(op, Op::SpecConstantOp | Op::ExtInst | Op::ExtInstWithForwardRefsKHR);
    op.info().filter(|_| op.shape().has_result_type() && !nests)?.operands.get(2..)
}

/// The two halves of a pair.
pub(crate) fn pair(kind: OperandKind) -> [OperandKind; 2] {
    match kind {
        OperandKind::PairLiteralIntegerIdRef => {
            [OperandKind::LiteralContextDependentNumber, OperandKind::IdRef]
        }
        OperandKind::PairIdRefLiteralInteger => [OperandKind::IdRef, OperandKind::LiteralInteger],
        _ => [OperandKind::IdRef; 2],
    }
}

struct Walk<'a, 'c, C, F> {
    words: &'a [u32],
    position: usize,
    context: &'c C,
    visit: F,
}

impl<'a, C: Context, F: FnMut(Operand<'a>)> Walk<'a, '_, C, F> {
    fn has_more(&self) -> bool {
        self.position < self.words.len()
    }

    fn list(&mut self, operands: &'static [OperandInfo]) -> Result<(), DecodeError> {
        for info in operands {
            if info.quantifier != Quantifier::One && !self.has_more() {
                continue;
            }
            loop {
                self.operand(info.kind, info)?;
                if info.quantifier != Quantifier::Any || !self.has_more() {
                    break;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn operand(
        &mut self,
        kind: OperandKind,
        info: &'static OperandInfo,
    ) -> Result<(), DecodeError> {
        let Some(&word) = self.words.get(self.position) else {
            return Err(DecodeError::MissingOperand(info.label()));
        };
        match kind.category() {
            Category::Id => self.take(kind, info, 1, None),
            Category::ValueEnum => {
                let enumerant = enumerant(kind, word)?;
                self.take(kind, info, 1, Some(enumerant))?;
                if enumerant.parameters.is_empty() {
                    Ok(())
                } else {
                    self.list(enumerant.parameters)
                }
            }
            Category::BitEnum => {
                mask_bits(word).try_for_each(|bit| enumerant(kind, bit).map(drop))?;
                self.take(kind, info, 1, None)?;
                mask_bits(word).try_for_each(|bit| self.list(enumerant(kind, bit)?.parameters))
            }
            Category::Literal => self.literal(kind, info, word),
            Category::Composite => self.pair(kind, info),
        }
    }

    fn pair(&mut self, kind: OperandKind, info: &'static OperandInfo) -> Result<(), DecodeError> {
        pair(kind).into_iter().try_for_each(|half| self.operand(half, info))
    }

    #[inline(always)]
    fn literal(
        &mut self,
        kind: OperandKind,
        info: &'static OperandInfo,
        word: u32,
    ) -> Result<(), DecodeError> {
        let length = match kind {
            OperandKind::LiteralString => {
                string_words(&self.words[self.position..]).ok_or(DecodeError::UnterminatedString)?
            }
            OperandKind::LiteralContextDependentNumber => {
                let id = self.words[1];
                let is_switch = Op(self.words[0] as u16) == Op::Switch;
                let width = if is_switch {
                    self.context.selector_width(id)
                } else {
                    self.context.type_width(id)
                };
                width.ok_or(DecodeError::UntypedLiteral(id))?.div_ceil(32).max(1) as usize
            }
            OperandKind::LiteralExtInstInteger => return self.extended(info, word),
            OperandKind::LiteralSpecConstantOpInteger => {
                let operands =
                    spec_constant_operands(word).ok_or(DecodeError::BadSpecConstantOp(word))?;
                self.take(kind, info, 1, None)?;
                return self.list(operands);
            }
            _ => 1,
        };
        self.take(kind, info, length, None)
    }

    /// The number of an extended instruction, and the operands that its set gives it.
    fn extended(&mut self, info: &'static OperandInfo, number: u32) -> Result<(), DecodeError> {
        let import = self.words[self.position - 1];
        let set = self.context.ext_inst_set(import).ok_or(DecodeError::NotAnExtInstSet(import))?;
        let operands = extended_operands(set, number).ok_or(DecodeError::UnknownExtInst(number))?;
        self.take(info.kind, info, 1, None)?;
        operands.into_iter().try_for_each(|operands| self.list(operands))
    }

    #[inline(always)]
    fn take(
        &mut self,
        kind: OperandKind,
        info: &'static OperandInfo,
        length: usize,
        enumerant: Option<&'static EnumerantInfo>,
    ) -> Result<(), DecodeError> {
        let position = self.position;
        let Some(words) = self.words[position..].get(..length) else {
            return Err(DecodeError::MissingOperand(info.label()));
        };
        self.position += length;
        (self.visit)(Operand { kind, name: info.name, position, words, enumerant });
        Ok(())
    }
}

/// The operands of an extended instruction, then the further ones that its set tolerates.
pub(crate) fn extended_operands(
    set: ExtInstSet,
    number: u32,
) -> Option<[&'static [OperandInfo]; 2]> {
    const IDS: &[OperandInfo] =
        &[OperandInfo { kind: OperandKind::IdRef, quantifier: Quantifier::Any, name: "Operand" }];
    match set.instruction(number) {
        // Later versions of a non-semantic set may add instructions and operands, which are all
        // ids.
        Some(info) => Some([info.operands, if set.is_non_semantic() { IDS } else { &[] }]),
        None => set.is_non_semantic().then_some([&[], IDS]),
    }
}

#[inline]
fn enumerant(kind: OperandKind, value: u32) -> Result<&'static EnumerantInfo, DecodeError> {
    kind.enumerant(value).ok_or(DecodeError::UnknownEnumerant { kind, value })
}
