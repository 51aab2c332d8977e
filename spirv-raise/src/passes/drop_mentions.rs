//! Removes the marks of static use.

use sinopia_ir_core::{OpKind, OpSet};

use crate::Pass;

/// Removes every `mention`. They matter only until the overrides are checked.
pub const PASS: Pass = Pass::new("drop_mentions", |module, _| {
    module.rewrite(OpSet::of(&[OpKind::Mention]), |b, mention| b.body.remove(mention));
    Ok(())
});
