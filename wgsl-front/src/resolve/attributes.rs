//! Attributes on declarations.

use sinopia_ir_core::layout::Placement;
use sinopia_ir_core::{Function, Global, Io, Pointer, Type};

use super::Resolver;
use crate::Span;
use crate::diagnostic::Result;
use crate::syntax::ast::{self, Variable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StoreUse {
    Variable,
    PointerType,
    View,
}

impl Resolver<'_> {
    pub(super) fn member_attributes(
        &mut self,
        _: &ast::Member,
        _: Type,
    ) -> Result<(Placement, Io)> {
        Ok(Default::default())
    }

    pub(super) fn global_attributes(&mut self, _: &Variable, _: &mut Global) -> Result {
        Ok(())
    }

    pub(super) fn override_id(&mut self, _: &Variable) -> Result<Option<u16>> {
        Ok(None)
    }

    pub(super) fn function_attributes(&mut self, _: &ast::Function, _: &mut Function) -> Result {
        Ok(())
    }

    pub(super) fn check_store_type(&mut self, _: Pointer, _: StoreUse, _: Span) -> Result {
        Ok(())
    }
}
