//! Promotion and simplification, in one walk.

use sinopia_ir_core::OpSet;

use super::promote_locals::Promotion;
use super::simplify::Simplifier;
use crate::Pass;

/// Does the work of [`promote_locals`](super::promote_locals) and then of
/// [`simplify`](super::simplify).
pub const PASS: Pass = Pass::new("optimize", |module, _| {
    let (mut promotion, mut simplifier) = (Promotion::default(), Simplifier::default());
    module.edit_each(OpSet::ALL, |b| {
        let promotes = promotion.survey(b);
        simplifier.run(b, promotes.then_some(&mut promotion));
    });
    Ok(())
})
.when(|options| options.optimize);
