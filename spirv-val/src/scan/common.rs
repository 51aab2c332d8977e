//! Short cuts for the commonest instructions.
//!
//! Each takes only what is well formed and unremarkable, and leaves the rest to the general path.

use std::ops::Range;

use sinopia_spirv_grammar::{
    Capability, Decoration, ExtInstSet, Op, OperandInfo, OperandKind, StorageClass, string_words,
};

use super::sections::{Place, Section};
use super::{Scanner, requirements};
use crate::context::{Applied, Contains, Id, Inst, Marks, WHOLE};
use crate::shape::Shape;

impl<'a> Scanner<'_, 'a> {
    /// Takes in a run of names or decorations, and gives the position after it.
    #[inline(never)]
    pub(super) fn annotations(&mut self, offset: usize) -> usize {
        self.take_while(offset, Self::annotation)
    }

    /// Takes in a run of accesses and arithmetic within a block, and gives the position after it.
    #[inline(never)]
    pub(super) fn computations(&mut self, offset: usize) -> usize {
        self.take_while(
            offset,
            #[inline(always)]
            |scanner, words, offset| scanner.computation(words, offset).is_some(),
        )
    }

    /// Takes in a run of 32-bit constants, pointer types and variables, and gives the position after it.
    #[inline(never)]
    pub(super) fn declarations(&mut self, offset: usize) -> usize {
        self.take_while(
            offset,
            #[inline(always)]
            |scanner, words, offset| {
                match Op(words[0] as u16) {
                    Op::Variable => scanner.declaration(Op::Variable, words, offset),
                    Op::TypePointer => scanner.declaration(Op::TypePointer, words, offset),
                    Op::Constant => scanner.declaration(Op::Constant, words, offset),
                    _ => None,
                }
                .is_some()
            },
        )
    }

    #[inline(always)]
    fn declaration(&mut self, op: Op, words: &'a [u32], offset: u32) -> Option<()> {
        let &[_, a, b, c] = words else { return None };
        let is_global = self.place == Place::Module;
        let inst = match op {
            Op::TypePointer => {
                Inst { args: &words[2..], result_type: Id::NONE, result: Id(a), offset, op }
            }
            _ => Inst { args: &words[3..], result_type: Id(a), result: Id(b), offset, op },
        };
        let named = self.cx.ids.get(Id(if op == Op::TypePointer { c } else { a }));
        let ty = (named.marks == Marks::DEFINED | Marks::TYPE).then_some(named.index)?;
        self.cx.ids.unused(inst.result)?;
        let (value_type, (marks, index)) = match op {
            Op::Constant
                if is_global
                    && Shape::NUMBER.bits(32).contains(self.cx.types[ty as usize].shape) =>
            {
                (ty, self.note_value(&inst, ty))
            }
            Op::Variable => {
                self.enumerant(inst.offset, OperandKind::StorageClass, c)?;
                (ty, self.note_value(&inst, ty))
            }
            Op::TypePointer if is_global => {
                self.enumerant(inst.offset, OperandKind::StorageClass, b)?;
                self.cx.types.push(self.cx.pointer_type(Id(a), StorageClass(b), Id(c)));
                (0, (Marks::TYPE, self.cx.types.len() as u32 - 1))
            }
            _ => return None,
        };
        self.enter_result(&inst, value_type, marks, index);
        // A 32-bit number has no spare bits, and needs no capability.
        if op != Op::Constant {
            self.check_soon(inst);
        }
        Some(())
    }

    #[inline(always)]
    fn take_while(
        &mut self,
        mut offset: usize,
        take: impl Fn(&mut Self, &'a [u32], u32) -> bool,
    ) -> usize {
        let module = self.cx.words;
        while let Some(words @ [_, ..]) =
            module.get(offset).and_then(|first| module.get(offset..offset + (first >> 16) as usize))
            && take(self, words, offset as u32)
        {
            offset += words.len();
        }
        offset
    }

    /// Each arm names its opcode again, so that what it inlines is specialised for it.
    #[inline(always)]
    fn computation(&mut self, words: &'a [u32], offset: u32) -> Option<()> {
        match (Op(words[0] as u16), words) {
            (Op::Load, [_, _, _, _]) => self.value(Op::Load, words, offset, 3..4),
            (Op::CompositeExtract, [_, _, _, _, ..]) => {
                self.value(Op::CompositeExtract, words, offset, 3..4)
            }
            (Op::AccessChain, [_, _, _, _, ..]) => {
                self.value(Op::AccessChain, words, offset, 3..words.len())
            }
            (Op::Store, &[_, pointer, value]) => {
                let op = Op::Store;
                (self.use_ordinary(op, offset, Id(pointer))
                    && self.use_ordinary(op, offset, Id(value)))
                .then(|| self.check_soon(Inst { args: &words[1..], offset, op, ..Inst::NONE }))
            }
            (op, _) => {
                let ids = match op {
                    Op::ExtInst => self.glsl_ids(words.get(3..)?),
                    Op::VectorShuffle | Op::CompositeConstruct => op.shape().plain_ids(words.len()),
                    _ if (Op::ConvertFToU..=Op::BitCount).contains(&op) && self.is_enabled(op) => {
                        op.shape().plain_ids(words.len())
                    }
                    _ => None,
                };
                self.value(op, words, offset, ids?)
            }
        }
    }

    #[inline(always)]
    fn is_enabled(&self, op: Op) -> bool {
        op.shape().is_free()
            || (Op::MatrixTimesScalar..=Op::OuterProduct).contains(&op)
                && self.cx.has(Capability::Matrix)
    }

    /// The positions of the operands of a well-formed `GLSL.std.450` instruction, which are all ids.
    #[inline(always)]
    fn glsl_ids(&self, args: &[u32]) -> Option<Range<usize>> {
        let &[set, number, ref operands @ ..] = args else { return None };
        let info = ExtInstSet::Glsl.instruction(number)?;
        let is_glsl = self.cx.imported_set(Id(set)) == Some(ExtInstSet::Glsl);
        (is_glsl && info.operands.len() == operands.len()).then_some(5..5 + operands.len())
    }

    /// Takes in an instruction that has a result type, a result, and ids at these positions.
    #[inline(always)]
    fn value(&mut self, op: Op, words: &'a [u32], offset: u32, ids: Range<usize>) -> Option<()> {
        let &[_, result_type, result, ref args @ ..] = words else { return None };
        let inst = Inst { args, result_type: Id(result_type), result: Id(result), offset, op };
        let declared = self.cx.ids.get(inst.result_type);
        let value_type =
            (declared.marks == Marks::DEFINED | Marks::TYPE).then_some(declared.index)?;
        let ty = self.cx.types.get(value_type as usize)?;
        let (marks, index) =
            match (op, ty.holds(Contains::STORAGE_ONLY | Contains::LOGICAL_POINTER)) {
                (Op::AccessChain, true) if ty.is_pointer() => {
                    (Marks::LOGICAL_POINTER, self.cx.root(inst.id(0)).0)
                }
                (Op::AccessChain, _) | (_, true) => return None,
                _ => (Marks::empty(), 0),
            };
        for &id in words.get(ids)? {
            self.use_ordinary(op, offset, Id(id)).then_some(())?;
        }
        self.cx.ids.unused(inst.result)?;
        self.enter_result(&inst, value_type, marks, index);
        self.check_soon(inst);
        Some(())
    }

    #[inline(always)]
    fn check_soon(&mut self, inst: Inst<'a>) {
        if !crate::rules::passes_at_once(self.cx, inst) {
            self.cx.to_check.push(inst);
        }
    }

    #[inline(always)]
    fn annotation(&mut self, words: &'a [u32], offset: u32) -> bool {
        let op = Op(words[0] as u16);
        let is_taken = match (self.section, op, words) {
            (Section::Names, Op::Name, [_, _, text @ ..])
            | (Section::Names, Op::MemberName, [_, _, _, text @ ..]) => is_string(text),
            (Section::Annotations, Op::Decorate, &[_, target, kind, ref parameters @ ..]) => self
                .decoration(
                    offset,
                    Applied {
                        target: Id(target),
                        member: WHOLE,
                        kind: Decoration(kind),
                        parameters,
                    },
                ),
            (
                Section::Annotations,
                Op::MemberDecorate,
                &[_, target, member, kind, ref parameters @ ..],
            ) => self.decoration(
                offset,
                Applied {
                    target: Id(target),
                    member: Some(member),
                    kind: Decoration(kind),
                    parameters,
                },
            ),
            _ => false,
        };
        if is_taken {
            self.forward.push((Id(words[1]), offset));
            if op != Op::Name {
                self.cx.to_check.push(Inst { args: &words[1..], offset, op, ..Inst::NONE });
            }
        }
        is_taken
    }

    #[inline(always)]
    fn decoration(&mut self, offset: u32, applied: Applied<'a>) -> bool {
        let Some(info) = applied.kind.info() else { return false };
        let is_simple = match (info.parameters, applied.parameters) {
            ([_], &[value]) if applied.kind == Decoration::BuiltIn => {
                self.enumerant(offset, OperandKind::BuiltIn, value).is_some()
            }
            (expected, given) => are_numbers(expected, given),
        };
        if is_simple {
            requirements::enumerant(self.cx, &mut self.excused, offset, info);
            self.cx.decorations.push(applied);
        }
        is_simple
    }

    /// The positions of an instruction's ids among its words, if it has nothing else to decode.
    #[inline(always)]
    pub(super) fn common_ids(&mut self, inst: &Inst) -> Option<Range<usize>> {
        match (inst.op, inst.args) {
            (Op::Capability, &[value]) => {
                self.enumerant(inst.offset, OperandKind::Capability, value).map(|()| 0..0)
            }
            (Op::Source, &[language, _]) => {
                self.enumerant(inst.offset, OperandKind::SourceLanguage, language).map(|()| 0..0)
            }
            (Op::MemoryModel, &[addressing, model]) => {
                self.enumerant(inst.offset, OperandKind::AddressingModel, addressing)?;
                self.enumerant(inst.offset, OperandKind::MemoryModel, model).map(|()| 0..0)
            }
            (Op::Extension | Op::SourceExtension | Op::ExtInstImport, text) => {
                is_string(text).then_some(0..0)
            }
            (Op::EntryPoint, &[model, function, ref rest @ ..]) => {
                let name = string_words(rest)?;
                self.enumerant(inst.offset, OperandKind::ExecutionModel, model)?;
                self.forward.push((Id(function), inst.offset));
                Some(3 + name..3 + rest.len())
            }
            (Op::ExecutionMode, &[_, mode, ref parameters @ ..]) => {
                let info = OperandKind::ExecutionMode.enumerant(mode)?;
                are_numbers(info.parameters, parameters).then_some(())?;
                requirements::enumerant(self.cx, &mut self.excused, inst.offset, info);
                Some(1..2)
            }
            (Op::Function, [0, _]) => Some(4..5),
            (Op::SelectionMerge, [_, 0]) => Some(1..2),
            (Op::LoopMerge, [_, _, 0]) => Some(1..3),
            _ => None,
        }
    }

    #[inline(always)]
    fn enumerant(&mut self, offset: u32, kind: OperandKind, value: u32) -> Option<()> {
        let info = kind.enumerant(value)?;
        requirements::enumerant(self.cx, &mut self.excused, offset, info);
        Some(())
    }
}

/// Whether the parameters are plain numbers, and each has its word.
#[inline(always)]
fn are_numbers(parameters: &[OperandInfo], words: &[u32]) -> bool {
    parameters.len() == words.len()
        && parameters.iter().all(|it| it.kind == OperandKind::LiteralInteger)
}

/// Whether the words are one string, whole.
#[inline(always)]
fn is_string(words: &[u32]) -> bool {
    string_words(words) == Some(words.len())
}
