//! What the grammar says about instructions, operand kinds and enumerants.

use std::fmt;
use std::ops::Range;

use crate::generated::enumerants::{ENUMERANTS, KINDS};
use crate::generated::instructions::INSTRUCTIONS;
use crate::{Capability, Extension, OperandKind, Version};

/// An opcode. The constants drop the `Op` prefix: `Op::IAdd`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(pub u16);

/// The grammar of one instruction, core or extended.
#[derive(Debug)]
#[non_exhaustive]
pub struct InstructionInfo {
    /// The name in assembly, such as `OpIAdd` or `FAbs`.
    pub name: &'static str,
    /// The opcode, or the number within an extended set.
    pub opcode: u16,
    /// The specification's section for the instruction.
    pub class: Class,
    /// Other names for the same opcode.
    pub aliases: &'static [&'static str],
    /// The operands. For a core instruction they include the result type and the result.
    pub operands: &'static [OperandInfo],
    /// What a module needs in order to use it.
    pub requires: Requirements,
}

/// The grammar of one value of an enumeration, or of one bit of a mask.
#[derive(Debug)]
#[non_exhaustive]
pub struct EnumerantInfo {
    /// The enumeration that it belongs to.
    pub kind: OperandKind,
    /// The name in assembly.
    pub name: &'static str,
    /// The value in a module.
    pub value: u32,
    /// Other names for the same value.
    pub aliases: &'static [&'static str],
    /// The operands that follow it.
    pub parameters: &'static [OperandInfo],
    /// What a module needs in order to use it. For a capability, `capabilities` are those that it
    /// implies.
    pub requires: Requirements,
}

/// The grammar of one operand.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OperandInfo {
    /// What the operand is.
    pub kind: OperandKind,
    /// How often it appears.
    pub quantifier: Quantifier,
    /// The specification's name for it; empty where the kind says it all.
    pub name: &'static str,
}

/// The versions, capabilities and extensions that enable an instruction or an enumerant.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Requirements {
    /// The first version that has it in core; `None` if only an extension brings it.
    pub version: Option<Version>,
    /// The last version that has it, if it was removed.
    pub last_version: Option<Version>,
    /// Any one of these enables it; none is needed if this is empty.
    pub capabilities: &'static [Capability],
    /// Any one of these brings it to earlier versions.
    pub extensions: &'static [Extension],
}

/// How often an operand appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// Exactly once.
    One,
    /// Once, unless the instruction ends before it.
    Optional,
    /// Until the instruction ends.
    Any,
}

/// How an operand kind is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// One word: an id.
    Id,
    /// A number or a string.
    Literal,
    /// A pair of operands.
    Composite,
    /// One enumerant, then its parameters.
    ValueEnum,
    /// A mask, then the parameters of its bits from the lowest up.
    BitEnum,
}

/// The section of the specification that an instruction is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    /// "Miscellaneous Instructions".
    Miscellaneous,
    /// "Debug Instructions".
    Debug,
    /// "Annotation Instructions".
    Annotation,
    /// "Extension Instructions".
    Extension,
    /// "Mode-Setting Instructions".
    ModeSetting,
    /// "Type-Declaration Instructions".
    Type,
    /// "Constant-Creation Instructions".
    Constant,
    /// "Memory Instructions".
    Memory,
    /// "Function Instructions".
    Function,
    /// "Image Instructions".
    Image,
    /// "Conversion Instructions".
    Conversion,
    /// "Composite Instructions".
    Composite,
    /// "Arithmetic Instructions".
    Arithmetic,
    /// "Bit Instructions".
    Bit,
    /// "Relational and Logical Instructions".
    Relational,
    /// "Derivative Instructions".
    Derivative,
    /// "Control-Flow Instructions".
    ControlFlow,
    /// "Atomic Instructions".
    Atomic,
    /// "Primitive Instructions".
    Primitive,
    /// "Barrier Instructions".
    Barrier,
    /// "Group and Subgroup Instructions".
    Group,
    /// "Device-Side Enqueue Instructions".
    DeviceSideEnqueue,
    /// "Pipe Instructions".
    Pipe,
    /// "Non-Uniform Instructions".
    NonUniform,
    /// "Tensor Instructions".
    Tensor,
    /// "Graph Instructions".
    Graph,
    /// Extended instructions, and those of extensions that the specification leaves unsorted.
    Other,
}

pub(crate) struct KindInfo {
    pub name: &'static str,
    pub category: Category,
    pub enumerants: Range<usize>,
}

impl Op {
    /// The grammar of this opcode, if it has one.
    #[inline]
    pub fn info(self) -> Option<&'static InstructionInfo> {
        self.shape().info()
    }

    /// The name in assembly, such as `OpIAdd`; `OpUnknown` for an opcode outside the grammar.
    pub fn name(self) -> &'static str {
        self.info().map_or("OpUnknown", |info| info.name)
    }

    /// The grammar of every core instruction, by rising opcode.
    pub fn all() -> &'static [InstructionInfo] {
        &INSTRUCTIONS
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.info() {
            Some(info) => f.pad(info.name),
            None => write!(f, "opcode {}", self.0),
        }
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl EnumerantInfo {
    /// Whether one of its parameters is an id.
    pub fn takes_ids(&self) -> bool {
        self.parameters.iter().any(|operand| operand.kind.is_id_use())
    }
}

impl OperandInfo {
    /// The specification's name for the operand, or else the name of its kind.
    pub fn label(&self) -> &'static str {
        if self.name.is_empty() { self.kind.name() } else { self.name }
    }
}

impl Requirements {
    /// Whether every module may use it.
    #[inline]
    pub const fn is_free(&self) -> bool {
        matches!(self.version, Some(Version::V1_0))
            && self.last_version.is_none()
            && self.capabilities.is_empty()
            && self.extensions.is_empty()
    }
}

impl OperandKind {
    /// The grammar's name for the kind.
    pub fn name(self) -> &'static str {
        KINDS[self as usize].name
    }

    /// How the kind is encoded.
    #[inline]
    pub const fn category(self) -> Category {
        KINDS[self as usize].category
    }

    /// Whether the operand refers to an id that another instruction defines.
    #[inline]
    pub const fn is_id_use(self) -> bool {
        matches!(self, Self::IdRef | Self::IdResultType | Self::IdScope | Self::IdMemorySemantics)
    }

    /// Every value of an enumeration; empty for other kinds.
    pub fn enumerants(self) -> &'static [EnumerantInfo] {
        &ENUMERANTS[KINDS[self as usize].enumerants.clone()]
    }

    /// The enumerant with this value, or the mask's bit with this value.
    #[inline]
    pub fn enumerant(self, value: u32) -> Option<&'static EnumerantInfo> {
        let mut slot = first_slot(self, value);
        loop {
            let info = ENUMERANTS.get(usize::from(SLOTS[slot]))?;
            if info.value == value && info.kind == self {
                return Some(info);
            }
            slot = (slot + 1) % SLOTS.len();
        }
    }

    /// Writes a value as assembly does: a name, or the names of a mask's bits joined by `|`.
    pub(crate) fn write_value(self, value: u32, out: &mut dyn fmt::Write) -> fmt::Result {
        match self.enumerant(value) {
            Some(info) => out.write_str(info.name),
            None if self.category() == Category::BitEnum && value.count_ones() > 1 => {
                mask_bits(value).enumerate().try_for_each(|(index, bit)| {
                    out.write_str(if index > 0 { "|" } else { "" })?;
                    self.write_value(bit, out)
                })
            }
            None => write!(out, "{value}"),
        }
    }
}

/// The set bits of a mask, each as a mask, from the lowest up.
#[inline]
pub fn mask_bits(mut mask: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = mask & mask.wrapping_neg();
        mask ^= bit;
        (bit != 0).then_some(bit)
    })
}

const SLOT_BITS: u32 = 12;

/// Values are too sparse to index by, so this is an open-addressed hash table into `ENUMERANTS`.
static SLOTS: [u16; 1 << SLOT_BITS] = {
    let mut slots = [u16::MAX; 1 << SLOT_BITS];
    assert!(ENUMERANTS.len() < slots.len() / 2);
    let mut index = 0;
    while index < ENUMERANTS.len() {
        let mut slot = first_slot(ENUMERANTS[index].kind, ENUMERANTS[index].value);
        while slots[slot] != u16::MAX {
            slot = (slot + 1) % slots.len();
        }
        slots[slot] = index as u16;
        index += 1;
    }
    slots
};

#[inline]
const fn first_slot(kind: OperandKind, value: u32) -> usize {
    ((value ^ (kind as u32) << 16).wrapping_mul(0x9E37_79B1) >> (32 - SLOT_BITS)) as usize
}
