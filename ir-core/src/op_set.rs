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

impl OpBit {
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
pub struct OpSet([u64; 4]);

impl OpSet {
    /// No operation.
    pub const EMPTY: Self = Self([0; 4]);
    /// Every operation.
    pub const ALL: Self = Self([u64::MAX; 4]);
    /// Every binary operator.
    pub const ALL_BINARY: Self = Self::binary(BinaryOp::ALL);
    /// Every builtin.
    pub const ALL_BUILTINS: Self = Self::builtins(Builtin::ALL);

    /// The operations of the given kinds.
    pub const fn of(mut kinds: &[OpKind]) -> Self {
        let mut set = Self::EMPTY;
        while let [kind, rest @ ..] = kinds {
            set.insert(OpBit(*kind as u8));
            kinds = rest;
        }
        set
    }

    /// The given binary operators.
    pub const fn binary(mut ops: &[BinaryOp]) -> Self {
        let mut set = Self::EMPTY;
        while let [op, rest @ ..] = ops {
            set.insert(OpBit::of(Op::Binary(*op)));
            ops = rest;
        }
        set
    }

    /// The given builtins.
    pub const fn builtins(mut builtins: &[Builtin]) -> Self {
        let mut set = Self::EMPTY;
        while let [builtin, rest @ ..] = builtins {
            set.insert(OpBit::of(Op::Builtin(*builtin)));
            builtins = rest;
        }
        set
    }

    /// The operations of either set.
    pub const fn union(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self([a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]])
    }

    /// Whether the sets share an operation.
    #[inline]
    pub const fn intersects(&self, other: Self) -> bool {
        let (a, b) = (&self.0, other.0);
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
        self.0[bit as usize / 64] >> (bit % 64) & 1 != 0
    }

    #[inline]
    pub(crate) const fn insert(&mut self, OpBit(bit): OpBit) {
        self.0[bit as usize / 64] |= 1 << (bit % 64);
    }
}
