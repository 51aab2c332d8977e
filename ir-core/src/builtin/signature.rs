//! The overload that a call resolves to.

use std::ops::RangeInclusive;

use super::Role;
use super::pattern::{Overload, Param};
use crate::Type;

/// The most arguments that an operator or a built-in function takes.
pub const MAX_ARGUMENTS: usize = 7;

/// One overload of an operator or a built-in function.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// The type of the call, or [`Type::VOID`].
    pub result: Type,
    pub(super) params: [Type; MAX_ARGUMENTS],
    pub(super) len: u8,
    /// A bit for each of the family's parameters that this overload has.
    pub(super) present: u8,
    pub(super) family: &'static Overload,
}

impl Signature {
    /// The type that each argument must be converted to.
    #[inline]
    pub fn params(&self) -> &[Type] {
        &self.params[..self.len.into()]
    }

    /// What each argument is for.
    pub fn roles(&self) -> impl Iterator<Item = Role> {
        self.declared().map(|param| param.role)
    }

    /// What the argument at `index` is for.
    pub fn role(&self, index: usize) -> Option<Role> {
        self.roles().nth(index)
    }

    /// Where the argument with the given role is, if the overload has one.
    pub fn position(&self, role: Role) -> Option<usize> {
        self.roles().position(|other| other == role)
    }

    /// Whether the argument at `index` must be a const-expression.
    pub fn must_be_const(&self, index: usize) -> bool {
        self.declared().nth(index).and_then(|param| param.limit).is_some_and(|l| l.must_be_const)
    }

    /// What each component of the argument at `index` must lie in, if it is a constant.
    pub fn range(&self, index: usize) -> Option<RangeInclusive<i64>> {
        let limit = self.declared().nth(index)?.limit?;
        Some(limit.min.into()..=limit.max.into())
    }

    fn declared(&self) -> impl Iterator<Item = &'static Param> {
        let present = self.present;
        let params = self.family.params.iter().enumerate();
        params.filter(move |(index, _)| present >> index & 1 != 0).map(|(_, param)| param)
    }
}
