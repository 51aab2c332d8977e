//! SPIR-V grammar tables, decoder, assembler and disassembler.

#![forbid(unsafe_code)]
