//! Ids and instructions, as the rules see them.

use std::borrow::Cow;
use std::fmt;

use sinopia_spirv_grammar::{self as grammar, Class, ExtInstSet, Header, Instruction, Op, Operand};

use super::Context;

/// An id. In a message it prints as its number between two [`ID_MARK`]s, for `explain` to name.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(pub u32);

/// A control character, so that text from the module, which messages quote with `{:?}`, never has
/// it.
pub(crate) const ID_MARK: char = '\u{1}';

impl Id {
    pub const NONE: Id = Id(0);
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{ID_MARK}{}{ID_MARK}", self.0)
    }
}

/// One instruction.
#[derive(Clone, Copy)]
pub(crate) struct Inst<'a> {
    /// The words after the opcode, the result type and the result.
    pub args: &'a [u32],
    pub result_type: Id,
    pub result: Id,
    /// The position in the module, in words.
    pub offset: u32,
    pub op: Op,
}

impl<'a> Inst<'a> {
    /// The definition of an unknown id, and the place of a fault that is the whole module's.
    pub const NONE: Inst<'static> =
        Inst { args: &[], result_type: Id::NONE, result: Id::NONE, offset: 0, op: Op::Nop };

    #[inline]
    pub fn new(instruction: Instruction<'a>, offset: u32) -> Self {
        let (op, words) = (instruction.op(), instruction.words());
        let (result_type, result, args) = match (op.shape().first_operand(), words) {
            (3, [_, ty, id, args @ ..]) => (*ty, *id, args),
            (2, [_, id, args @ ..]) => (0, *id, args),
            _ => (0, 0, &words[1..]),
        };
        Inst { args, result_type: Id(result_type), result: Id(result), offset, op }
    }

    #[inline]
    pub fn word(self, index: usize) -> u32 {
        self.args.get(index).copied().unwrap_or(0)
    }

    #[inline]
    pub fn id(self, index: usize) -> Id {
        Id(self.word(index))
    }

    /// Whether an optional operand is present.
    #[inline]
    pub fn has(self, index: usize) -> bool {
        index < self.args.len()
    }

    /// The words from `index` on.
    #[inline]
    pub fn rest(self, index: usize) -> &'a [u32] {
        self.args.get(index..).unwrap_or_default()
    }

    /// The words from `index` on, as ids.
    #[inline]
    pub fn ids(
        self,
        index: usize,
    ) -> impl ExactSizeIterator<Item = Id> + DoubleEndedIterator + Clone + use<'a> {
        self.rest(index).iter().map(|&word| Id(word))
    }

    pub fn string(self, index: usize) -> Cow<'a, str> {
        grammar::string(self.rest(index))
    }

    #[inline]
    pub fn class(self) -> Class {
        self.op.info().map_or(Class::Other, |info| info.class)
    }

    #[inline]
    pub fn is_variable(self) -> bool {
        matches!(self.op, Op::Variable | Op::UntypedVariableKHR)
    }

    #[inline]
    pub fn is_ext_inst(self) -> bool {
        matches!(self.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(
            self.op,
            Op::Branch
                | Op::BranchConditional
                | Op::Switch
                | Op::Return
                | Op::ReturnValue
                | Op::Kill
                | Op::Unreachable
                | Op::TerminateInvocation
                | Op::TerminateRayKHR
                | Op::IgnoreIntersectionKHR
                | Op::EmitMeshTasksEXT
                | Op::AbortKHR
        )
    }
}

impl<'a> Context<'a> {
    /// The instruction that starts at this word.
    #[inline]
    pub fn inst_at(&self, offset: u32) -> Inst<'a> {
        self.instruction_at(offset).map_or(Inst::NONE, |instruction| Inst::new(instruction, offset))
    }

    #[inline]
    fn instruction_at(&self, offset: u32) -> Option<Instruction<'a>> {
        Instruction::first_of(self.words.get(offset as usize..).filter(|_| offset != 0)?).ok()
    }

    /// The instructions from this word to the module's end.
    #[inline]
    pub fn instructions_from(&self, mut offset: u32) -> impl Iterator<Item = Inst<'a>> {
        std::iter::from_fn(move || {
            let instruction = self.instruction_at(offset)?;
            let inst = Inst::new(instruction, offset);
            offset += instruction.words().len() as u32;
            Some(inst)
        })
    }

    #[inline]
    pub fn instructions(&self) -> impl Iterator<Item = Inst<'a>> {
        self.instructions_from(Header::WORDS as u32)
    }

    /// The instruction that follows.
    #[inline]
    pub fn after(&self, inst: Inst) -> Inst<'a> {
        self.inst_at(inst.offset + (self.words[inst.offset as usize] >> 16))
    }

    /// The set that `id` imports.
    #[inline]
    pub fn imported_set(&self, id: Id) -> Option<ExtInstSet> {
        let def = self.ids.get(id);
        if def.op == Op::ExtInstImport { self.imports[def.index as usize] } else { None }
    }

    /// The set of an extended instruction, or `None` for any other.
    #[inline]
    pub fn ext_inst_set(&self, inst: Inst) -> Option<ExtInstSet> {
        if inst.is_ext_inst() { self.imported_set(inst.id(0)) } else { None }
    }

    pub fn is_non_semantic(&self, inst: Inst) -> bool {
        self.ext_inst_set(inst).is_some_and(ExtInstSet::is_non_semantic)
    }

    /// Whether the instruction only describes the program: debug information or a non-semantic set.
    pub fn is_descriptive(&self, inst: Inst) -> bool {
        self.ext_inst_set(inst).is_some_and(|set| set.is_non_semantic() || set.is_debug_info())
    }

    /// Visits each operand after the result, with its index in `args`.
    pub fn for_each_operand(&self, inst: Inst, mut visit: impl FnMut(usize, Operand<'a>)) {
        let Some(instruction) = self.instruction_at(inst.offset) else { return };
        // Counted from the end, this also fits the operation inside an `OpSpecConstantOp`.
        let first = instruction.words().len() - inst.args.len();
        // The scan reports what does not decode.
        let _ = instruction.for_each_operand(self, |operand| {
            operand.position.checked_sub(first).into_iter().for_each(|index| visit(index, operand));
        });
    }

    /// Visits each id that the instruction uses, with its index in `args`; the result type has
    /// none.
    pub fn for_each_id(&self, inst: Inst, mut visit: impl FnMut(Id, Option<usize>)) {
        if inst.result_type != Id::NONE {
            visit(inst.result_type, None);
        }
        self.for_each_operand(inst, |index, operand| {
            if operand.kind.is_id_use() {
                visit(Id(operand.word()), Some(index));
            }
        });
    }

    /// The name of the opcode, or of the extended instruction.
    pub fn inst_name(&self, inst: Inst) -> &'static str {
        self.ext_inst_set(inst)
            .and_then(|set| set.instruction(inst.word(1)))
            .map_or(inst.op.name(), |info| info.name)
    }

    /// The grammar's name for an operand.
    pub fn operand_name(&self, inst: Inst, index: usize) -> &'static str {
        let mut name = "operand";
        self.for_each_operand(inst, |at, operand| {
            if at == index && !operand.name.is_empty() {
                name = operand.name;
            }
        });
        name
    }
}

impl grammar::Context for Context<'_> {
    fn type_width(&self, id: u32) -> Option<u32> {
        let ty = self.ty(Id(id));
        matches!(ty.op, Op::TypeInt | Op::TypeFloat).then_some(ty.width)
    }

    fn selector_width(&self, id: u32) -> Option<u32> {
        let ty = self.type_of(Id(id));
        (ty.op == Op::TypeInt).then_some(ty.width)
    }

    #[inline]
    fn ext_inst_set(&self, id: u32) -> Option<ExtInstSet> {
        self.imported_set(Id(id))
    }
}
