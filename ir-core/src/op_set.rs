//! Sets of operations, so that a pass with nothing to do costs one test.

use crate::{BinaryOp, Builtin, Op};

/// An [`Op`] without its payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant is the `Op` of the same name")]
pub enum OpKind {
    Param,
    Result,
    Var,
    Load,
    Store,
    Access,
    Insert,
    Swizzle,
    Construct,
    Convert,
    Bitcast,
    Unary,
    Call,
    Mention,
    Discard,
    Offset,
    NonUniform,
    Printf,
    BeginInterlock,
    EndInterlock,
    If,
    Loop,
    Switch,
    Exit,
    Continue,
    Repeat,
    BreakIf,
    Return,
    Terminate,
    Unreachable,
    Spirv,
    Glsl,
    Removed,
}

/// Each binary operator and each builtin has a bit of its own, after those of the kinds.
const FIRST_BINARY: u8 = OpKind::Removed as u8 + 1;
const FIRST_BUILTIN: u8 = 64;
const _: () = assert!(FIRST_BINARY as usize + BinaryOp::ALL.len() <= FIRST_BUILTIN as usize);
const _: () = assert!(FIRST_BUILTIN as usize + Builtin::ALL.len() <= 256);

/// The position of an operation in an [`OpSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OpBit(u8);

/// How many classes a body's index divides the operations into.
pub(crate) const CLASSES: usize = 16;

/// Operations that passes look for together share a class. Class 0 holds all that is not listed.
const CLASS_OF: [u8; 256] = {
    use BinaryOp::*;
    use OpKind::*;
    let kinds: [&[OpKind]; 11] = [
        &[Var],
        &[Load],
        &[Store],
        &[Access],
        &[Construct],
        &[Convert, Bitcast],
        &[Call, Mention, Spirv, Glsl],
        &[If, Loop, Switch],
        &[Exit, Continue],
        &[Return, Terminate, Unreachable, Discard],
        &[Unary],
    ];
    let (mut table, mut class) = ([0; 256], 0);
    while class < kinds.len() {
        let mut rest = kinds[class];
        class += 1;
        while let [kind, others @ ..] = rest {
            table[*kind as usize] = class as u8;
            rest = others;
        }
    }
    let mut bit = FIRST_BINARY as usize;
    while bit < FIRST_BUILTIN as usize + Builtin::ALL.len() {
        let binary = bit - FIRST_BINARY as usize;
        table[bit] = match bit.checked_sub(FIRST_BUILTIN as usize) {
            Some(builtin) if Builtin::ALL[builtin].is_const() => 12,
            Some(_) => 13,
            None if binary >= BinaryOp::ALL.len() => 0,
            None => match BinaryOp::ALL[binary] {
                Add | Subtract | Multiply => 14,
                Divide | Remainder | ShiftLeft | ShiftRight => 15,
                _ => 0,
            },
        };
        bit += 1;
    }
    table
};

impl OpBit {
    #[inline]
    pub(crate) const fn class(self) -> usize {
        CLASS_OF[self.0 as usize] as usize
    }

    #[inline]
    pub(crate) const fn of(op: Op) -> Self {
        Self(match op {
            Op::Binary(op) => return Self(FIRST_BINARY + op as u8),
            Op::Builtin(builtin) => return Self(FIRST_BUILTIN + builtin as u8),
            Op::Param => OpKind::Param,
            Op::Result => OpKind::Result,
            Op::Var => OpKind::Var,
            Op::Load => OpKind::Load,
            Op::Store => OpKind::Store,
            Op::Access => OpKind::Access,
            Op::Insert => OpKind::Insert,
            Op::Swizzle(_) => OpKind::Swizzle,
            Op::Construct => OpKind::Construct,
            Op::Convert => OpKind::Convert,
            Op::Bitcast => OpKind::Bitcast,
            Op::Unary(_) => OpKind::Unary,
            Op::Call(_) => OpKind::Call,
            Op::Mention => OpKind::Mention,
            Op::Discard => OpKind::Discard,
            Op::Offset => OpKind::Offset,
            Op::NonUniform => OpKind::NonUniform,
            Op::Printf(_) => OpKind::Printf,
            Op::BeginInterlock => OpKind::BeginInterlock,
            Op::EndInterlock => OpKind::EndInterlock,
            Op::If(_) => OpKind::If,
            Op::Loop(_) => OpKind::Loop,
            Op::Switch(_) => OpKind::Switch,
            Op::Exit(_) => OpKind::Exit,
            Op::Continue(_) => OpKind::Continue,
            Op::Repeat => OpKind::Repeat,
            Op::BreakIf => OpKind::BreakIf,
            Op::Return => OpKind::Return,
            Op::Terminate => OpKind::Terminate,
            Op::Unreachable => OpKind::Unreachable,
            Op::Spirv(_) => OpKind::Spirv,
            Op::Glsl(_) => OpKind::Glsl,
            Op::Removed => OpKind::Removed,
        } as u8)
    }
}

/// A set of operations. It tells binary operators and builtins apart, and ignores other payloads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OpSet {
    bits: [u64; 4],
    /// The classes that its operations are in.
    classes: u16,
}

impl OpSet {
    /// No operation.
    pub const EMPTY: Self = Self { bits: [0; 4], classes: 0 };
    /// Every operation but [`Op::Removed`], so that a search finds only live instructions.
    pub const ALL: Self =
        Self { bits: [!(1 << OpKind::Removed as u8), !0, !0, !0], classes: u16::MAX };
    /// Every builtin.
    pub const ALL_BUILTINS: Self = Self::builtins(Builtin::ALL);

    /// The operations that can take a pointer to a variable, and so use a global.
    pub const TAKE_POINTERS: Self = {
        use OpKind::*;
        let mut set = Self::of(&[Load, Store, Access, Call, Mention, Bitcast, Spirv, Glsl]);
        let mut rest = Builtin::ALL;
        while let [builtin, others @ ..] = rest {
            if !builtin.is_const() {
                set.insert(OpBit::of(Op::Builtin(*builtin)));
            }
            rest = others;
        }
        set
    };

    /// The operations of the given kinds.
    #[inline]
    pub const fn of(mut kinds: &[OpKind]) -> Self {
        let mut set = Self::EMPTY;
        while let [kind, rest @ ..] = kinds {
            set.insert(OpBit(*kind as u8));
            kinds = rest;
        }
        set
    }

    /// The given binary operators.
    #[inline]
    pub const fn binary(mut ops: &[BinaryOp]) -> Self {
        let mut set = Self::EMPTY;
        while let [op, rest @ ..] = ops {
            set.insert(OpBit::of(Op::Binary(*op)));
            ops = rest;
        }
        set
    }

    /// The given builtins.
    #[inline]
    pub const fn builtins(mut builtins: &[Builtin]) -> Self {
        let mut set = Self::EMPTY;
        while let [builtin, rest @ ..] = builtins {
            set.insert(OpBit::of(Op::Builtin(*builtin)));
            builtins = rest;
        }
        set
    }

    /// The operations of either set.
    #[inline]
    pub const fn union(self, other: Self) -> Self {
        let (a, b) = (self.bits, other.bits);
        Self {
            bits: [a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]],
            classes: self.classes | other.classes,
        }
    }

    /// Whether the sets share an operation.
    #[inline]
    pub const fn intersects(&self, other: Self) -> bool {
        let (a, b) = (&self.bits, other.bits);
        (a[0] & b[0]) | (a[1] & b[1]) | (a[2] & b[2]) | (a[3] & b[3]) != 0
    }

    /// Whether the set holds `op`.
    #[inline]
    pub const fn contains(&self, op: Op) -> bool {
        self.has(OpBit::of(op))
    }

    /// Whether the set holds the operations of a kind.
    #[inline]
    pub const fn contains_kind(&self, kind: OpKind) -> bool {
        self.has(OpBit(kind as u8))
    }

    #[inline]
    pub(crate) const fn has(&self, OpBit(bit): OpBit) -> bool {
        self.bits[bit as usize / 64] >> (bit % 64) & 1 != 0
    }

    #[inline]
    pub(crate) const fn insert(&mut self, OpBit(bit): OpBit) {
        self.bits[bit as usize / 64] |= 1 << (bit % 64);
        self.classes |= 1 << OpBit(bit).class();
    }

    #[inline]
    pub(crate) const fn classes(&self) -> u16 {
        self.classes
    }
}
