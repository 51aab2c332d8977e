//! Chooses the Vulkan memory model where the options ask for it or subgroup matrices need it.

use sinopia_ir_core::TypeFlags;

use crate::support::dialect::LOWERED;
use crate::{Features, Pass};

/// The pass.
pub const PASS: Pass = Pass::new("memory_model", |module, options| {
    let holds_matrix =
        |ty| module.types.flags(module.types.pointee(ty)).contains(TypeFlags::SUBGROUP_MATRIX);
    // The table of types also holds those of code that has been removed.
    let needed = module.types.any(TypeFlags::SUBGROUP_MATRIX)
        && (module.globals.values().any(|global| holds_matrix(global.ty))
            || module.functions.values().any(|function| {
                let body = &function.body;
                let mut values = body
                    .unordered()
                    .flat_map(|inst| body.operands(inst).iter().copied().chain([inst.into()]));
                holds_matrix(function.result)
                    || values.any(|value| holds_matrix(module.type_of(body, value)))
            }));
    module.vulkan_memory_model |=
        needed || options.features.contains(Features::VULKAN_MEMORY_MODEL);
    Ok(())
})
.accepting(LOWERED);
