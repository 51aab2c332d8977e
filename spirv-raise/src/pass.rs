//! What a pass is.

use sinopia_ir_core::Module;
use sinopia_ir_validate::{Capabilities, validate};

use crate::{Options, RaiseError};

/// One transformation of a module, with what it takes and what it leaves.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// Its name, for errors and logs.
    pub name: &'static str,
    /// What its input may hold beyond core IR.
    pub accepts: Capabilities,
    /// What its output may hold that its input did not.
    pub adds: Capabilities,
    /// What its output no longer holds.
    pub removes: Capabilities,
    /// Whether a pipeline with these options runs it.
    pub enabled: fn(&Options) -> bool,
    /// The transformation, which may assume valid input.
    pub run: fn(&mut Module, &Options) -> Result<(), RaiseError>,
}

impl Pass {
    /// What a pass on core IR accepts, unless it says otherwise: it does not care about these.
    pub const CORE: Capabilities = Capabilities::ALLOW_OVERRIDES
        .union(Capabilities::ALLOW_DUPLICATE_BINDINGS)
        .union(Capabilities::ALLOW_WORKGROUP_INITIALIZERS)
        .union(Capabilities::ALLOW_IO_VARIABLES)
        .union(Capabilities::ALLOW_SPIRV_INSTRUCTIONS);

    /// A pass that always runs, accepts [`Self::CORE`], and adds and removes nothing.
    pub const fn new(
        name: &'static str,
        run: fn(&mut Module, &Options) -> Result<(), RaiseError>,
    ) -> Self {
        let none = Capabilities::empty();
        Self { name, accepts: Self::CORE, adds: none, removes: none, enabled: |_| true, run }
    }

    /// The same pass, which also accepts `capabilities`.
    pub const fn accepting(self, capabilities: Capabilities) -> Self {
        Self { accepts: self.accepts.union(capabilities), ..self }
    }

    /// The same pass, whose output needs `capabilities`.
    pub const fn adding(self, capabilities: Capabilities) -> Self {
        Self { adds: self.adds.union(capabilities), ..self }
    }

    /// The same pass, whose output no longer needs `capabilities`.
    pub const fn removing(self, capabilities: Capabilities) -> Self {
        Self { removes: self.removes.union(capabilities), ..self }
    }

    /// The same pass, run only where `enabled` says so.
    pub const fn when(self, enabled: fn(&Options) -> bool) -> Self {
        Self { enabled, ..self }
    }

    /// The capabilities that a module needs after this pass, if it needed `before`.
    pub const fn after(&self, before: Capabilities) -> Capabilities {
        before.difference(self.removes).union(self.adds)
    }

    /// Runs the pass, enabled or not. With [`Options::validate`], it checks its input first.
    #[inline(always)]
    pub fn apply(&self, module: &mut Module, options: &Options) -> Result<(), RaiseError> {
        if options.validate {
            check_input(module, self.name, self.accepts)?;
        }
        (self.run)(module, options)
    }

    #[inline(always)]
    pub(crate) fn apply_if_enabled(
        &self,
        module: &mut Module,
        options: &Options,
    ) -> Result<(), RaiseError> {
        if (self.enabled)(options) { self.apply(module, options) } else { Ok(()) }
    }
}

#[cold]
fn check_input(
    module: &Module,
    pass: &'static str,
    accepts: Capabilities,
) -> Result<(), RaiseError> {
    validate(module, accepts).map_err(|errors| RaiseError::InvalidInput { pass, errors })
}
