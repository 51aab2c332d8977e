//! Attributes. Each is followed by a space.

use std::fmt::{Display, Write};

use super::put;
use crate::Io;

pub(super) fn flag(out: &mut String, name: &str, is_set: bool) {
    if is_set {
        put!(out, "@{name} ");
    }
}

pub(super) fn optional(out: &mut String, name: &str, argument: Option<impl Display>) {
    if let Some(argument) = argument {
        put!(out, "@{name}({argument}) ");
    }
}

fn pair(out: &mut String, name: &str, first: Option<impl Display>, second: Option<impl Display>) {
    match (first, second) {
        (Some(first), Some(second)) => put!(out, "@{name}({first}, {second}) "),
        (first, None) => optional(out, name, first),
        (None, second) => optional(out, name, second),
    }
}

pub(super) fn io(out: &mut String, io: Io) {
    pair(out, "builtin", io.builtin, io.depth_mode);
    optional(out, "location", io.location);
    optional(out, "color", io.color);
    optional(out, "blend_src", io.blend_src);
    pair(out, "interpolate", io.interpolation, io.sampling);
    flag(out, "invariant", io.invariant);
}
