//! A workaround that packs and unpacks four normalised bytes with arithmetic.

use sinopia_ir_core::{Builder, Builtin, Inst, OpSet, Scalar, Type, Value};

use super::builtin_polyfills::{pack, unpack};
use crate::support::expand;
use crate::support::values::{apply, builtin_of, clamp};
use crate::{Pass, Workarounds};

/// The pass.
pub const PASS: Pass = Pass::new("norm_packing", |module, _| {
    expand(module, NORMALISED, "packing bytes with arithmetic", polyfill)
})
.when(|options| options.workarounds.contains(Workarounds::POLYFILL_4X8_NORM));

const NORMALISED: OpSet = OpSet::builtins(&[
    Builtin::Pack4x8snorm,
    Builtin::Pack4x8unorm,
    Builtin::Unpack4x8snorm,
    Builtin::Unpack4x8unorm,
]);

/// How a byte stands for a number from `least` to 1.
struct Encoding {
    integer: Scalar,
    least: f64,
    one: f64,
}

const SNORM: Encoding = Encoding { integer: Scalar::I32, least: -1.0, one: 127.0 };
const UNORM: Encoding = Encoding { integer: Scalar::U32, least: 0.0, one: 255.0 };

fn polyfill(b: &mut Builder<'_>, inst: Inst) {
    let [value] = b.args(inst);
    let result = match builtin_of(b, inst) {
        Builtin::Pack4x8snorm => SNORM.encode(b, value),
        Builtin::Pack4x8unorm => UNORM.encode(b, value),
        Builtin::Unpack4x8snorm => SNORM.decode(b, value),
        _ => UNORM.decode(b, value),
    };
    b.replace(inst, result);
}

impl Encoding {
    /// `floor(0.5 + one * clamp(value, least, 1))`
    fn encode(&self, b: &mut Builder<'_>, vector: Value) -> Value {
        let [one, half] = [self.one, 0.5].map(|number| b.float(b.ty(vector), number));
        let clamped = clamp(b, vector, self.least, 1.0);
        let scaled = b.mul(clamped, one);
        let raised = b.add(scaled, half);
        let rounded = apply(b, Builtin::Floor, &[raised]);
        let bytes = b.convert(self.integer, rounded);
        pack(b, bytes)
    }

    /// `max(byte / one, least)`
    fn decode(&self, b: &mut Builder<'_>, word: Value) -> Value {
        let bytes = unpack(b, Type::vector(self.integer, 4), word);
        let numbers = b.convert(Scalar::F32, bytes);
        let one = b.float(b.ty(numbers), self.one);
        let scaled = b.div(numbers, one);
        if self.integer.is_unsigned() {
            return scaled;
        }
        let least = b.float(b.ty(numbers), self.least);
        apply(b, Builtin::Max, &[scaled, least])
    }
}
