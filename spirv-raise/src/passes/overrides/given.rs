//! The values that the options give to overrides.

use rustc_hash::FxHashMap;
use sinopia_ir_core::{Literal, Module, OverrideId, Scalar};

use crate::{Options, RaiseError};

/// Finds the override for each key, and converts each number to its type.
pub(super) fn values(
    module: &Module,
    options: &Options,
) -> Result<FxHashMap<OverrideId, Literal>, RaiseError> {
    let mut values = FxHashMap::default();
    if options.overrides.is_empty() {
        return Ok(values);
    }
    let mut by_key = FxHashMap::default();
    for (id, declared) in module.overrides.iter() {
        by_key.insert(declared.name.to_string(), id);
        by_key.extend(declared.id.map(|number| (number.to_string(), id)));
    }
    for (key, &value) in &options.overrides {
        let Some(&id) = by_key.get(key) else {
            let available =
                module.overrides.values().map(|declared| declared.name.clone()).collect();
            return Err(RaiseError::UnknownOverride { key: key.clone(), available });
        };
        let declared = &module.overrides[id];
        let (name, span, ty) =
            (declared.name.clone(), declared.span, declared.ty.scalar().unwrap_or(Scalar::Bool));
        let Some(literal) = convert(ty, value) else {
            return Err(RaiseError::OverrideOutOfRange { name, ty, value, span });
        };
        if values.insert(id, literal).is_some() {
            return Err(RaiseError::OverrideGivenTwice { name, span });
        }
    }
    Ok(values)
}

/// Converts as WebGPU does: an integer drops its fraction, a float is rounded, and both must fit.
fn convert(scalar: Scalar, value: f64) -> Option<Literal> {
    let literal = Literal::from_float(scalar, value);
    let fits = match scalar {
        Scalar::Bool => true,
        _ if scalar.is_float() => literal.to_float().is_finite(),
        _ => literal.to_int() == value as i128,
    };
    (value.is_finite() && fits).then_some(literal)
}
