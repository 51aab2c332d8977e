//! SPIR-V assembly, in the syntax of the Khronos tools.

mod assemble;
mod blocks;
mod color;
mod comments;
mod definitions;
mod disassemble;
mod lexer;
mod names;
mod number;

pub use assemble::{AssembleError, AssembleErrorKind, AssembleOptions, assemble, assemble_with};
pub use disassemble::{
    DisassembleError, DisassembleOptions, Disassembler, disassemble, disassemble_with,
};
