//! SPIR-V grammar tables, decoder, assembler and disassembler.
//!
//! ```
//! use sinopia_spirv_grammar::{Capability, Instructions, Op, assemble, disassemble};
//!
//! let words = assemble("OpCapability Float64  %d = OpTypeFloat 64  %pi = OpConstant %d 3.14")?;
//! assert!(disassemble(&words)?.contains("%double_3_14 = OpConstant %double 3.14"));
//!
//! for instruction in Instructions::new(&words) {
//!     let instruction = instruction?;
//!     if let (Op::Capability, &[_, value]) = (instruction.op(), instruction.words()) {
//!         assert_eq!(Capability(value), Capability::Float64);
//!     }
//! }
//! assert_eq!(Op::DPdx.info().unwrap().requires.capabilities, [Capability::Shader]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - **Tables.** [`Op`], each enumeration such as [`StorageClass`], and each extended set such as
//!   [`GlslOp`] wrap a number and have a constant for every name. Their `info` gives operands,
//!   versions, capabilities and extensions in constant time.
//! - **Decoding.** [`words_from_bytes`], [`Header`] and [`Instructions`] borrow the module.
//!   [`Instruction::for_each_operand`] follows the grammar; [`Shape`] skips it for most
//!   instructions.
//! - **Text.** [`assemble`] and [`disassemble`] use the syntax of Khronos's `spirv-as` and
//!   `spirv-dis`.

#![forbid(unsafe_code)]

mod binary;
mod ext_inst;
mod generated;
pub mod limits;
mod macros;
mod operands;
mod sets;
mod shape;
mod tables;
mod text;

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
pub use text::{
    AssembleError, AssembleErrorKind, AssembleOptions, DisassembleError, DisassembleOptions,
    Disassembler, assemble, assemble_with, disassemble, disassemble_with,
};
