//! The tables that `cargo xtask codegen` writes, and the short words that they are written in.

#![allow(missing_docs, non_upper_case_globals, non_camel_case_types)]

#[rustfmt::skip]
pub(crate) mod enumerants;
#[rustfmt::skip]
pub(crate) mod extended;
#[rustfmt::skip]
pub(crate) mod instructions;
#[rustfmt::skip]
pub(crate) mod names;

mod prelude {
    pub use crate::OperandKind::*;
    pub(crate) use crate::tables::KindInfo;
    pub use crate::{
        Capability as C, Category, Class, EnumerantInfo, Extension as E, InstructionInfo,
    };
    use crate::{OperandInfo, OperandKind, Quantifier, Requirements, Version};

    pub const NONE: Option<Version> = None;
    pub const V1_0: Option<Version> = Some(Version::V1_0);
    pub const V1_1: Option<Version> = Some(Version::V1_1);
    pub const V1_2: Option<Version> = Some(Version::V1_2);
    pub const V1_3: Option<Version> = Some(Version::V1_3);
    pub const V1_4: Option<Version> = Some(Version::V1_4);
    pub const V1_5: Option<Version> = Some(Version::V1_5);
    pub const V1_6: Option<Version> = Some(Version::V1_6);
    pub const FREE: Requirements = needs(V1_0, NONE, &[], &[]);
    pub const TYPE: OperandInfo = one(IdResultType, "Result Type");
    pub const RESULT: OperandInfo = one(IdResult, "Result");

    pub const fn needs(
        version: Option<Version>,
        last_version: Option<Version>,
        capabilities: &'static [C],
        extensions: &'static [E],
    ) -> Requirements {
        Requirements { version, last_version, capabilities, extensions }
    }

    pub const fn one(kind: OperandKind, name: &'static str) -> OperandInfo {
        OperandInfo { kind, quantifier: Quantifier::One, name }
    }

    pub const fn opt(kind: OperandKind, name: &'static str) -> OperandInfo {
        OperandInfo { kind, quantifier: Quantifier::Optional, name }
    }

    pub const fn many(kind: OperandKind, name: &'static str) -> OperandInfo {
        OperandInfo { kind, quantifier: Quantifier::Any, name }
    }

    pub const fn inst(
        name: &'static str,
        opcode: u16,
        class: Class,
        aliases: &'static [&'static str],
        operands: &'static [OperandInfo],
        requires: Requirements,
    ) -> InstructionInfo {
        InstructionInfo { name, opcode, class, aliases, operands, requires }
    }

    pub const fn item(
        kind: OperandKind,
        name: &'static str,
        value: u32,
        aliases: &'static [&'static str],
        parameters: &'static [OperandInfo],
        requires: Requirements,
    ) -> EnumerantInfo {
        EnumerantInfo { kind, name, value, aliases, parameters, requires }
    }

    pub(crate) const fn kind(
        name: &'static str,
        category: Category,
        enumerants: std::ops::Range<usize>,
    ) -> KindInfo {
        KindInfo { name, category, enumerants }
    }
}
