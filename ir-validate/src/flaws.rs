//! What is wrong with each type and constant. Each is judged once, after its parts, and a flaw
//! counts only where it is used: front ends and passes leave unused ones behind.

use sinopia_ir_core::{Const, Module, Scalar, Type, TypeFlags};

use crate::{Capabilities, ErrorKind, Verdict, constants, types};

/// A position in [`Flaws::reasons`].
#[derive(Clone, Copy)]
pub(crate) struct Flaw(u32);

const UNKNOWN_TYPE: Flaw = Flaw(0);
const UNKNOWN_CONSTANT: Flaw = Flaw(1);
const ABSTRACT: Flaw = Flaw(2);
const BAD_MATRIX: Flaw = Flaw(3);

pub(crate) struct Flaws {
    /// Each is taken out when it is reported.
    reasons: Vec<Option<ErrorKind>>,
    types: Vec<Option<Flaw>>,
    constants: Vec<Option<Flaw>>,
}

impl Flaws {
    pub(crate) fn find(module: &Module, capabilities: Capabilities) -> Self {
        let shared = [
            ErrorKind::Unknown("type"),
            ErrorKind::Unknown("constant"),
            ErrorKind::AbstractNumber,
            ErrorKind::BadType("mat".into(), "a matrix is made of floats, in two to four rows"),
        ];
        let mut flaws = Self {
            reasons: shared.map(Some).into(),
            types: vec![None; module.types.bound()],
            constants: vec![None; module.constants.bound()],
        };
        flaws.judge_types(module, capabilities);
        for constant in module.constants.iter() {
            let mut flaw = flaws.of_type(module, module.constants.ty(constant));
            module.constants.for_each_part(constant, |part| {
                let is_earlier = part.index() < constant.index();
                flaw = flaw.or(flaws.of_constant(module, part));
                flaw = flaw.or((!is_earlier).then_some(UNKNOWN_CONSTANT));
            });
            flaws.constants[constant.index()] =
                flaw.or_else(|| flaws.note(constants::check(module, capabilities, constant)));
        }
        // Only now are the flaws of lengths known. No sound constant has such a type.
        if module.types.any(TypeFlags::DEFERRED_SIZED) {
            flaws.judge_types(module, capabilities);
        }
        flaws
    }

    fn judge_types(&mut self, module: &Module, capabilities: Capabilities) {
        for ty in module.types.iter() {
            let length = module.types.deferred_length(ty);
            let mut flaw = length.and_then(|length| self.of_constant(module, length));
            module.types.for_each_part(ty, |part| flaw = flaw.or(self.of_type(module, part)));
            self.types[ty.index()] =
                flaw.or_else(|| self.note(types::check(module, capabilities, ty)));
        }
    }

    fn note(&mut self, verdict: Verdict) -> Option<Flaw> {
        self.reasons.push(Some(verdict.err()?));
        Some(Flaw(self.reasons.len() as u32 - 1))
    }

    #[inline]
    pub(crate) fn of_type(&self, module: &Module, ty: Type) -> Option<Flaw> {
        match ty.scalar() {
            Some(Scalar::AbstractInt | Scalar::AbstractFloat) => Some(ABSTRACT),
            Some(scalar) => {
                (ty.is_matrix() && !(scalar.is_float() && ty.width() > 1)).then_some(BAD_MATRIX)
            }
            None if module.types.contains(ty) => self.types[ty.index()],
            None => Some(UNKNOWN_TYPE),
        }
    }

    #[inline]
    pub(crate) fn of_constant(&self, module: &Module, constant: Const) -> Option<Flaw> {
        if module.constants.contains(constant) {
            self.constants[constant.index()]
        } else {
            Some(UNKNOWN_CONSTANT)
        }
    }

    /// The reason for a flaw, unless it has been taken before.
    pub(crate) fn take(&mut self, flaw: Flaw) -> Option<ErrorKind> {
        self.reasons[flaw.0 as usize].take()
    }
}
