//! How the fields of a reflection that are not plain data are serialized.

use std::fmt::Display;

use serde::{Serialize, Serializer};
use sinopia_ir_core::{Literal, Scalar};
use sinopia_layout::Schema;

type Written<S> = Result<<S as Serializer>::Ok, <S as Serializer>::Error>;

pub fn word<S: Serializer>(word: &impl Display, serializer: S) -> Written<S> {
    serializer.collect_str(word)
}

pub fn optional_word<S: Serializer>(word: &Option<impl Display>, serializer: S) -> Written<S> {
    word.as_ref().map(ToString::to_string).serialize(serializer)
}

pub fn structs<S: Serializer>(schema: &Schema, serializer: S) -> Written<S> {
    schema.structs().serialize(serializer)
}

pub fn literal<S: Serializer>(literal: &Option<Literal>, serializer: S) -> Written<S> {
    let Some(literal) = literal else { return serializer.serialize_none() };
    match literal.scalar() {
        Scalar::Bool => serializer.serialize_bool(literal.to_bool()),
        Scalar::F16 | Scalar::F32 => serializer.serialize_f32(literal.to_float() as f32),
        scalar if scalar.is_float() => serializer.serialize_f64(literal.to_float()),
        scalar if scalar.is_signed() => serializer.serialize_i64(literal.to_int() as i64),
        _ => serializer.serialize_u64(literal.bits()),
    }
}
