//! The spellings that the printer and the parser share.

use std::fmt::{self, Display};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{BinaryOp, Builtin, Op, Scalar, Swizzle, UnaryOp};

/// The operations that are one fixed word.
const PLAIN_OPS: &[(&str, Op)] = &[
    ("load", Op::Load),
    ("store", Op::Store),
    ("access", Op::Access),
    ("insert", Op::Insert),
    ("var", Op::Var),
    ("construct", Op::Construct),
    ("convert", Op::Convert),
    ("bitcast", Op::Bitcast),
    ("return", Op::Return),
    ("repeat", Op::Repeat),
    ("break_if", Op::BreakIf),
    ("terminate", Op::Terminate),
    ("unreachable", Op::Unreachable),
    ("mention", Op::Mention),
    ("discard", Op::Discard),
    ("offset", Op::Offset),
    ("non_uniform", Op::NonUniform),
    ("begin_interlock", Op::BeginInterlock),
    ("end_interlock", Op::EndInterlock),
];

/// The word that begins the instruction in IR text.
impl Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Op::Unary(op) => op.name(),
            Op::Binary(op) => op.name(),
            Op::Builtin(builtin) => builtin.name(),
            Op::Call(_) => "call",
            Op::Printf(_) => "printf",
            Op::If(_) => "if",
            Op::Loop(_) => "loop",
            Op::Switch(_) => "switch",
            Op::Exit(_) => "exit",
            Op::Continue(_) => "continue",
            Op::Param => "param",
            Op::Result => "result",
            Op::Swizzle(swizzle) => {
                f.write_str("swizzle.")?;
                let mut components = swizzle.components().map(usize::from);
                return components.try_for_each(|index| f.write_str(&"xyzw"[index..=index]));
            }
            Op::Spirv(number) => {
                return match spirv::Op::from_u32(number.into()) {
                    Some(op) => write!(f, "spirv.{op:?}"),
                    None => write!(f, "spirv.{number}"),
                };
            }
            Op::Glsl(number) => {
                return match spirv::GlslStd450Op::from_u32(number.into()) {
                    Some(op) => write!(f, "glsl.{op:?}"),
                    None => write!(f, "glsl.{number}"),
                };
            }
            op => PLAIN_OPS.iter().find(|plain| plain.1 == op).map_or("removed", |plain| plain.0),
        })
    }
}

/// The operation that is spelt `word`, unless it refers to a function, a string or a block.
pub(super) fn op_from_word(word: &str) -> Option<Op> {
    static DIALECT: LazyLock<FxHashMap<String, Op>> = LazyLock::new(|| {
        let core = (0..=u16::MAX).filter(|&n| spirv::Op::from_u32(n.into()).is_some());
        let glsl = (0..=255).filter(|&n| spirv::GlslStd450Op::from_u32(u32::from(n)).is_some());
        core.map(Op::Spirv).chain(glsl.map(Op::Glsl)).map(|op| (op.to_string(), op)).collect()
    });
    let by_name = || DIALECT.get(word).copied();
    match word.split_once('.') {
        None => (PLAIN_OPS.iter().find(|plain| plain.0 == word).map(|plain| plain.1))
            .or_else(|| BinaryOp::from_name(word).map(Op::Binary))
            .or_else(|| UnaryOp::from_name(word).map(Op::Unary))
            .or_else(|| Builtin::from_name(word).map(Op::Builtin)),
        Some(("swizzle", letters)) => Swizzle::from_letters(letters).map(Op::Swizzle),
        Some(("spirv", name)) => name.parse().ok().map(Op::Spirv).or_else(by_name),
        Some(("glsl", name)) => name.parse().ok().map(Op::Glsl).or_else(by_name),
        Some(_) => None,
    }
}

/// The words that leave an `if`, a `loop` and a `switch`, by [`control_kind`].
pub(super) const EXITS: [&str; 3] = ["exit_if", "exit_loop", "exit_switch"];

/// The [`control_kind`] of a loop.
pub(super) const LOOP: usize = 1;

/// The [`control_kind`] of a `switch`.
pub(super) const SWITCH: usize = 2;

/// Numbers the three kinds of control instruction.
pub(super) fn control_kind(op: Op) -> usize {
    match op {
        Op::Loop(_) => LOOP,
        Op::Switch(_) => SWITCH,
        _ => 0,
    }
}

/// What follows a number of the given type.
pub(super) fn suffix(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::I32 => "i",
        Scalar::U32 => "u",
        Scalar::F32 => "f",
        Scalar::F16 => "h",
        Scalar::Bool => "",
        other => other.name(),
    }
}

/// Whether a word has a meaning of its own where a type may stand, so that a struct of that name
/// needs quotes.
pub(super) fn is_type_keyword(word: &str) -> bool {
    let is_shape = |rest: &str| matches!(rest.as_bytes(), [b'1'..=b'4'] | [_, b'x', b'1'..=b'4']);
    Scalar::from_name(word).is_some()
        || word.strip_prefix("vec").or_else(|| word.strip_prefix("mat")).is_some_and(is_shape)
        || ["texture_", "subgroup_matrix_"].iter().any(|prefix| word.starts_with(prefix))
        || matches!(word, "void" | "atomic" | "array" | "ptr" | "buffer" | "binding_array")
        || matches!(word, "sampler" | "sampler_comparison" | "combined" | "image")
        || matches!(word, "texel_buffer" | "input_attachment" | "true" | "false" | "bitcast")
}

/// Whether a character can be part of a name without quotes.
pub(super) fn is_name_char(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

/// Whether a name needs no quotes.
pub(super) fn is_bare(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_name_char)
}
