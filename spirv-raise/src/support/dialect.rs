//! Writing instructions of the SPIR-V dialect.

use rspirv::spirv;
use sinopia_ir_core::{Op, Value};
use sinopia_ir_validate::Capabilities;

/// What a module holds once lowering has begun.
pub const LOWERED: Capabilities = Capabilities::ALLOW_SPIRV_INSTRUCTIONS
    .union(Capabilities::ALLOW_IMAGE_TYPES)
    .union(Capabilities::ALLOW_ANY_INPUT_ATTACHMENT_INDEX_TYPE)
    .union(Capabilities::ALLOW_EXPLICIT_LAYOUT);

/// A core SPIR-V instruction as an operation.
pub const fn spirv(op: spirv::Op) -> Op {
    Op::Spirv(op as u16)
}

/// A `GLSL.std.450` instruction as an operation.
pub const fn glsl(op: spirv::GlslStd450Op) -> Op {
    Op::Glsl(op as u16)
}

/// An operand that is printed as it is.
pub const fn word(word: u32) -> Value {
    Value::immediate(word)
}
