//! SPIR-V grammar tables, decoder, assembler and disassembler.

#![forbid(unsafe_code)]

mod binary;
mod ext_inst;
mod generated;
mod macros;
mod operands;
mod sets;
mod shape;
mod tables;

pub use binary::{
    DecodeError, Header, Instruction, Instructions, MAGIC, Version, native_order, string,
    string_bytes, string_words, words_from_bytes,
};
pub use ext_inst::ExtInstSet;
pub use generated::names::*;
pub use operands::{Context, Operand};
pub use sets::{CapabilitySet, ExtensionSet};
pub use shape::Shape;
pub use tables::{
    Category, Class, EnumerantInfo, InstructionInfo, Op, OperandInfo, Quantifier, Requirements,
    mask_bits,
};
