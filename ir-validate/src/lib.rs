//! The rules of Sinopia's IR, and the [`Capabilities`] that relax them.
//!
//! ```
//! use sinopia_ir_validate::{Capabilities, validate};
//!
//! let module = "fn half(%x: f32) -> f32 {
//!   %y: f32 = mul %x, 0.5f
//!   return 1u
//! }".parse()?;
//! let errors = validate(&module, Capabilities::empty()).unwrap_err();
//! assert_eq!(errors.to_string(), "\
//! error: expected `f32`, but found the `u32` 1
//!   at bytes 53..62 of the source
//!   in `half`, line 3 of the IR:
//!     return 1u
//!            ^^");
//! # Ok::<(), sinopia_ir_core::text::ParseError>(())
//! ```
//!
//! # Invariants
//!
//! Types and constants, as far as the module uses them:
//! - Every id names something in this module, and no number is abstract.
//! - Arrays and structs are not empty, and hold sized values that do not overlap. Only a struct's
//!   last member may be a runtime-sized array.
//! - A pointer's address space can hold its pointee, and allows its access.
//! - A constant has the parts that its type asks for. No override depends on itself.
//!
//! Variables:
//! - Resources have a binding, and nothing else does. Those of one entry point differ.
//! - Only private variables have an initializer.
//! - Input attachments have an `@input_attachment_index`, and nothing else does.
//!
//! Bodies:
//! - Every block ends in its only terminator, and every live instruction is in a block.
//! - A value is defined before its use, in the same block or one around it. A continuing block also
//!   sees what its loop's body defines before the first `continue`.
//! - Operands and results have the types that [`typing`](sinopia_ir_core::typing) gives.
//! - A jump passes only the instructions that its [`Op`](sinopia_ir_core::Op) allows, and nothing
//!   but `repeat` and `break_if` leaves a continuing block.
//! - No pointer or handle flows through a block's parameter, a result or a `return`, so each can be
//!   traced to its variable. Device addresses are plain values.
//! - A `switch` has distinct constant selectors, and one default.
//!
//! Functions:
//! - None calls itself, even through others, and none calls an entry point.
//! - Entry points have distinct names, and reach only what their stage has.
//! - Each input and output is one built-in value of the stage or one location, and is not repeated.
//!
//! Validation does not recurse, and does not panic on any module.

#![forbid(unsafe_code)]

mod body;
mod capabilities;
mod constants;
mod error;
mod flaws;
mod functions;
mod globals;
mod graph;
mod interface;
pub mod limits;
mod report;
mod types;

use sinopia_ir_core::text::Site;
use sinopia_ir_core::{Const, Module, Type};

pub use self::capabilities::Capabilities;
pub use self::error::ErrorKind;
use self::flaws::Flaws;
pub use self::report::{Error, Errors};

/// Checks a module against the rules of the IR, relaxed by `capabilities`.
pub fn validate(module: &Module, capabilities: Capabilities) -> Result<(), Errors> {
    let flaws = Flaws::find(module, capabilities);
    let mut validator =
        Validator { module, capabilities, flaws, found: Vec::new(), stage_values: 0 };
    validator.overrides();
    validator.globals();
    validator.functions();
    if validator.found.is_empty() { Ok(()) } else { Err(Errors::new(module, validator.found)) }
}

/// The outcome of one rule.
type Verdict = Result<(), ErrorKind>;

fn ensure(holds: bool, error: impl FnOnce() -> ErrorKind) -> Verdict {
    if holds { Ok(()) } else { Err(error()) }
}

struct Validator<'a> {
    module: &'a Module,
    capabilities: Capabilities,
    flaws: Flaws,
    found: Vec<(Site, ErrorKind)>,
    /// How many inputs and outputs the entry points so far have.
    stage_values: usize,
}

impl Validator<'_> {
    #[cold]
    fn report(&mut self, site: Site, kind: ErrorKind) {
        if !self.is_full() {
            self.found.push((site, kind));
        }
    }

    /// Whether further errors would be dropped, so that there is no point in looking for them.
    fn is_full(&self) -> bool {
        self.found.len() >= limits::MAX_ERRORS
    }

    /// Reports a rule that is broken, and says whether it holds.
    #[inline]
    fn check(&mut self, site: Site, verdict: Verdict) -> bool {
        verdict.map_err(|kind| self.report(site, kind)).is_ok()
    }

    /// Whether a type is sound. Its first use reports why not.
    #[inline]
    fn use_type(&mut self, site: Site, ty: Type) -> bool {
        self.flaws.of_type(self.module, ty).is_none_or(|flaw| self.report_flaw(site, flaw))
    }

    /// Whether a constant is sound. Its first use reports why not.
    #[inline]
    fn use_constant(&mut self, site: Site, constant: Const) -> bool {
        let flaw = self.flaws.of_constant(self.module, constant);
        flaw.is_none_or(|flaw| self.report_flaw(site, flaw))
    }

    #[cold]
    fn report_flaw(&mut self, site: Site, flaw: flaws::Flaw) -> bool {
        if let Some(kind) = self.flaws.take(flaw) {
            self.report(site, kind);
        }
        false
    }
}
