//! A summary of each opcode's operands, so that most instructions need no walk through the grammar.

use std::ops::Range;

use crate::generated::instructions::{INSTRUCTIONS, OPCODE_LIMIT};
use crate::{InstructionInfo, Op, OperandKind, Quantifier};

/// What one table look-up tells about an opcode.
///
/// Most instructions are *plain*: a result type and a result if they have them, then ids, then
/// literal words. For those, [`Shape::plain_ids`] is all the decoding that there is to do.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    index: u16,
    flags: u8,
    min_words: u8,
    /// The longest that the instruction can be and still be plain.
    max_plain_words: u16,
    /// Where the leading run of ids stops.
    ids_end: u16,
}

const HAS_TYPE: u8 = 1;
const HAS_RESULT: u8 = 2;
const FREE: u8 = 4;
const PAIRS: u8 = 8;

const UNKNOWN: Shape =
    Shape { index: u16::MAX, flags: 0, min_words: 1, max_plain_words: 0, ids_end: 0 };

static SHAPES: [Shape; OPCODE_LIMIT] = {
    let mut shapes = [UNKNOWN; OPCODE_LIMIT];
    let mut index = 0;
    while index < INSTRUCTIONS.len() {
        shapes[INSTRUCTIONS[index].opcode as usize] = Shape::of(index);
        index += 1;
    }
    shapes
};

impl Op {
    /// The summary of this opcode's operands. An unknown opcode has no result and is never plain.
    #[inline]
    pub fn shape(self) -> Shape {
        *SHAPES.get(usize::from(self.0)).unwrap_or(&UNKNOWN)
    }
}

impl Shape {
    /// The word positions of the ids that follow the result, if an instruction of this many words
    /// is plain. It is then well formed, and has no enumerant or string.
    #[inline]
    pub fn plain_ids(self, word_count: usize) -> Option<Range<usize>> {
        let fits = (self.min_words()..=usize::from(self.max_plain_words)).contains(&word_count);
        let whole =
            self.flags & PAIRS == 0 || word_count.wrapping_sub(self.min_words()).is_multiple_of(2);
        (fits && whole).then(|| self.first_operand()..word_count.min(usize::from(self.ids_end)))
    }

    /// Whether word 1 is a result type.
    #[inline]
    pub fn has_result_type(self) -> bool {
        self.flags & HAS_TYPE != 0
    }

    /// Whether the instruction defines an id, in the word before [`Shape::first_operand`].
    #[inline]
    pub fn has_result(self) -> bool {
        self.flags & HAS_RESULT != 0
    }

    /// Whether every module may use the opcode, whatever its version and capabilities.
    #[inline]
    pub fn is_free(self) -> bool {
        self.flags & FREE != 0
    }

    /// The position of the first word after the opcode, the result type and the result.
    #[inline]
    pub fn first_operand(self) -> usize {
        1 + usize::from(self.has_result_type()) + usize::from(self.has_result())
    }

    /// The fewest words that the instruction can have, with the opcode's.
    #[inline]
    pub fn min_words(self) -> usize {
        usize::from(self.min_words)
    }

    /// The full grammar, unless the opcode is unknown.
    #[inline]
    pub fn info(self) -> Option<&'static InstructionInfo> {
        INSTRUCTIONS.get(usize::from(self.index))
    }

    const fn of(index: usize) -> Shape {
        let info = &INSTRUCTIONS[index];
        let flags = if info.requires.is_free() { FREE } else { 0 };
        let mut shape =
            Shape { index: index as u16, flags, min_words: 1, max_plain_words: 1, ids_end: 1 };
        let mut plain = true;
        let mut position = 0;
        while position < info.operands.len() {
            let operand = &info.operands[position];
            let is_id = match operand.kind {
                OperandKind::IdResultType => shape.set(HAS_TYPE),
                OperandKind::IdResult => shape.set(HAS_RESULT),
                OperandKind::PairIdRefIdRef => shape.set(PAIRS),
                kind => kind.is_id_use(),
            };
            let in_id_run = is_id && shape.ids_end == shape.max_plain_words;
            plain &= in_id_run || matches!(operand.kind, OperandKind::LiteralInteger);
            if plain {
                let repeats = matches!(operand.quantifier, Quantifier::Any);
                shape.max_plain_words = if repeats { u16::MAX } else { shape.max_plain_words + 1 };
                if in_id_run {
                    shape.ids_end = shape.max_plain_words;
                }
            }
            shape.min_words += matches!(operand.quantifier, Quantifier::One) as u8;
            position += 1;
        }
        shape
    }

    const fn set(&mut self, flag: u8) -> bool {
        self.flags |= flag;
        true
    }
}
