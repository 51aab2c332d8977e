//! Operands.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{Const, GlobalId, Id, Inst};

/// An operand: a [`ValueKind`] packed into four bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Value(u32);

/// What an operand refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueKind {
    /// The result of an instruction of the same function, or a parameter.
    Inst(Inst),
    /// A constant.
    Const(Const),
    /// The pointer to a global variable.
    Global(GlobalId),
    /// A word that is printed as it is. Only instructions of the SPIR-V dialect take these.
    Immediate(u32),
}

const PAYLOAD_BITS: u32 = 30;
const PAYLOAD: u32 = (1 << PAYLOAD_BITS) - 1;

impl Value {
    /// The largest word that [`Value::immediate`] holds.
    pub const MAX_IMMEDIATE: u32 = PAYLOAD;

    /// A literal operand of a SPIR-V instruction.
    ///
    /// # Panics
    /// If `word` is above [`Self::MAX_IMMEDIATE`].
    pub const fn immediate(word: u32) -> Self {
        assert!(word <= Self::MAX_IMMEDIATE, "an immediate has 30 bits");
        Self(3 << PAYLOAD_BITS | word)
    }

    /// What the operand refers to.
    #[inline]
    pub fn kind(self) -> ValueKind {
        let payload = self.0 & PAYLOAD;
        match self.0 >> PAYLOAD_BITS {
            0 => ValueKind::Inst(Inst::from_raw(payload.into())),
            1 => ValueKind::Const(Id::from_bits(payload)),
            2 => ValueKind::Global(Id::from_bits(payload)),
            _ => ValueKind::Immediate(payload),
        }
    }

    /// The instruction, if the operand is one's result.
    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        (self.0 <= PAYLOAD).then(|| Inst::from_raw(self.0.into()))
    }

    /// The index of an instruction. For any other operand it is above that of every instruction,
    /// so one look-up in a side table also tells the two apart.
    #[inline]
    pub fn local_index(self) -> usize {
        self.0 as usize
    }

    /// The constant, if the operand is one.
    #[inline]
    pub fn as_const(self) -> Option<Const> {
        (self.0 >> PAYLOAD_BITS == 1).then(|| Id::from_bits(self.0 & PAYLOAD))
    }

    /// The global, if the operand is the pointer to one.
    #[inline]
    pub fn as_global(self) -> Option<GlobalId> {
        (self.0 >> PAYLOAD_BITS == 2).then(|| Id::from_bits(self.0 & PAYLOAD))
    }
}

impl From<Inst> for Value {
    #[inline]
    fn from(inst: Inst) -> Self {
        Self(inst.into_raw().into_u32())
    }
}

impl From<Const> for Value {
    #[inline]
    fn from(constant: Const) -> Self {
        Self(1 << PAYLOAD_BITS | constant.bits())
    }
}

impl From<GlobalId> for Value {
    #[inline]
    fn from(global: GlobalId) -> Self {
        Self(2 << PAYLOAD_BITS | global.bits())
    }
}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Leaves out the bits that hold a module's tag.
        state.write_u32(self.0 & (!PAYLOAD | (crate::id::MAX_ITEMS as u32 - 1)));
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}
