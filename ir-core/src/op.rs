//! The operations of the IR.

use crate::keyword::keyword_enum;
use crate::{Builtin, Control, FunctionId, Id, Name};

/// What an instruction does. Each variant's docs begin with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A parameter of a function, or of a loop's body or continuing block. It is listed in
    /// [`Body::params`](crate::Body::params), not among the block's instructions.
    Param,
    /// A value that an `if`, `loop` or `switch` yields. It is listed in
    /// [`Body::results`](crate::Body::results), not among a block's instructions.
    Result,

    /// `[initial?]`: a pointer to a function variable, set to `initial` or zero each time that the
    /// instruction runs.
    Var,
    /// `[pointer]`
    Load,
    /// `[pointer, value]`
    Store,
    /// `[base, indices..]`: part of a composite value, or the pointer to part of a pointee. The
    /// index of a struct's member is a constant. Any other index may be out of range, even a
    /// constant one.
    Access,
    /// `[composite, part, indices..]`: the composite value with one part replaced. The indices are
    /// constants within range.
    Insert,
    /// `[vector]`: two to four of its components.
    Swizzle(Swizzle),
    /// `[parts..]`: a composite, from its elements or members. A vector may also be made from
    /// smaller vectors or from one scalar, a matrix from scalars, and a subgroup matrix from one
    /// scalar. With no parts it is the zero of a type that holds a subgroup matrix.
    Construct,
    /// `[value]`: the same numbers in the instruction's type, which has the same shape.
    Convert,
    /// `[value]`: the same bits in the instruction's type. Also turns a `u64` into a device
    /// address, and back, and a pointer to a buffer into a pointer to a smaller or an unsized one.
    Bitcast,
    /// `[value]`
    Unary(UnaryOp),
    /// `[left, right]`
    Binary(BinaryOp),
    /// `[arguments..]`
    Builtin(Builtin),
    /// `[arguments..]`
    Call(FunctionId),
    /// `[value]`: does nothing, but counts as a use of a global or of a deferred constant.
    Mention,
    /// Makes the fragment a helper invocation, which goes on running but has no effect.
    Discard,

    /// `[address, count]`: the device address `count` elements further on.
    Offset,
    /// `[index]`: the index, marked as differing between invocations, for a binding array.
    NonUniform,
    /// `[arguments..]`: prints through the validation layer, with a format from
    /// [`Module::strings`](crate::Module::strings).
    Printf(Id<Name>),
    /// Enters the critical section of a fragment shader.
    BeginInterlock,
    /// Leaves the critical section of a fragment shader.
    EndInterlock,

    /// `[condition]`: runs the first of its two blocks if the condition holds, or else the second.
    If(Control),
    /// `[initial..]`: runs its body, with `initial` for the body's parameters, then its continuing
    /// block, and repeats. The continuing block sees the values that the body itself defines
    /// before its first `continue`.
    Loop(Control),
    /// `[selector]`: runs the block whose [`Case`](crate::Case) holds the selector, or the default.
    Switch(Control),

    /// `[results..]`: leaves a control instruction. Only `if`s may lie in between, and none if the
    /// target is itself an `if`.
    Exit(Control),
    /// `[arguments..]`: goes from a loop's body to its continuing block, past any `if` or `switch`.
    Continue(Control),
    /// `[arguments..]`: ends a continuing block, and runs the loop's body again.
    Repeat,
    /// `[condition, arguments.., results..]`: ends a continuing block. Leaves the loop with
    /// `results` if the condition holds, or else runs the body again with `arguments`.
    BreakIf,
    /// `[value?]`
    Return,
    /// Ends the fragment's invocation.
    Terminate,
    /// Ends a block whose end is never reached.
    Unreachable,

    /// `[operands..]`: the SPIR-V instruction with this opcode. It has a result unless its type is
    /// `void`. Only the SPIR-V dialect has these.
    Spirv(u16),
    /// `[operands..]`: the `GLSL.std.450` instruction with this number. Only the SPIR-V dialect has
    /// these.
    Glsl(u16),

    /// What is left of an instruction that was removed or replaced. It is in no block.
    Removed,
}

impl Op {
    /// Whether the operation ends a block.
    #[inline]
    pub const fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Exit(_) | Continue(_) | Repeat | BreakIf | Return | Terminate | Unreachable)
    }

    /// The blocks and results of an `if`, `loop` or `switch`.
    #[inline]
    pub const fn control(self) -> Option<Control> {
        match self {
            Self::If(control) | Self::Loop(control) | Self::Switch(control) => Some(control),
            _ => None,
        }
    }
}

keyword_enum! {
    /// An operator with one operand.
    pub enum UnaryOp {
        /// `-x`:
        Negate = "neg",
        /// `!x`:
        Not = "not",
        /// `~x`:
        Complement = "complement",
    }
}

impl UnaryOp {
    /// The operator as WGSL writes it.
    pub const fn symbol(self) -> &'static str {
        ["-", "!", "~"][self as usize]
    }
}

keyword_enum! {
    /// An operator with two operands, as WGSL defines it.
    pub enum BinaryOp {
        Add = "add",
        Subtract = "sub",
        Multiply = "mul",
        Divide = "div",
        Remainder = "rem",
        And = "and",
        Or = "or",
        Xor = "xor",
        ShiftLeft = "shl",
        ShiftRight = "shr",
        Equal = "eq",
        NotEqual = "ne",
        Less = "lt",
        LessEqual = "le",
        Greater = "gt",
        GreaterEqual = "ge",
        /// Like `And`, but a deferred constant evaluates its right side only if it must:
        LogicalAnd = "logical_and",
        /// Like `Or`, but a deferred constant evaluates its right side only if it must:
        LogicalOr = "logical_or",
    }
}

impl BinaryOp {
    /// The operator as WGSL writes it.
    pub const fn symbol(self) -> &'static str {
        [
            "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">=",
            "&&", "||",
        ][self as usize]
    }

    /// Whether the operator compares its operands.
    pub const fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }
}

/// A choice of up to four components of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle {
    len: u8,
    packed: u8,
}

impl Swizzle {
    /// Takes the given components, where 0 is `x` and 3 is `w`.
    ///
    /// # Panics
    /// If there are more than four, or one is above 3.
    pub const fn new(components: &[u8]) -> Self {
        let (mut packed, mut i) = (0, 0);
        while i < components.len() {
            assert!(
                i < 4 && components[i] < 4,
                "a swizzle takes up to four components, each from 0 to 3"
            );
            packed |= components[i] << (2 * i);
            i += 1;
        }
        Self { len: components.len() as u8, packed }
    }

    /// The swizzle that is spelt with up to four of the letters `xyzw`.
    pub fn from_letters(letters: &str) -> Option<Self> {
        let mut components = [0; 4];
        for (index, letter) in letters.bytes().enumerate() {
            *components.get_mut(index)? = b"xyzw".iter().position(|&known| known == letter)? as u8;
        }
        Some(Self::new(&components[..letters.len()]))
    }

    /// The one swizzle that does this and then `next`.
    pub fn then(self, next: Self) -> Self {
        let picked = next.components().map(|at| self.packed >> (2 * at) & 3);
        let packed = picked.zip(0..).fold(0, |packed, (it, at)| packed | it << (2 * at));
        Self { len: next.len, packed }
    }

    /// How many components it takes.
    pub const fn width(self) -> u8 {
        self.len
    }

    /// The components, in order.
    #[inline]
    pub fn components(self) -> impl ExactSizeIterator<Item = u8> {
        (0..self.len).map(move |i| self.packed >> (2 * i) & 3)
    }
}
