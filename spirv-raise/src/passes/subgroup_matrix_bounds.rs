//! Skips a load or a store of a subgroup matrix that does not fit its array, or whose rows or
//! columns would overlap. Such a load gives zeros.

use sinopia_ir_core::{Builder, Builtin, Inst, OpSet, Scalar, SubgroupMatrix, TypeKind, Value};

use crate::support::length_of;
use crate::support::values::{cast, is_zero, only_if};
use crate::{Pass, Safety};

/// The pass.
pub const PASS: Pass = Pass::new("subgroup_matrix_bounds", |module, _| {
    module.rewrite(
        OpSet::builtins(&[Builtin::SubgroupMatrixLoad, Builtin::SubgroupMatrixStore]),
        guard,
    );
    Ok(())
})
.when(|options| options.safety.contains(Safety::INDEX_CLAMPING));

/// The room that a matrix takes in an array.
#[derive(Clone, Copy)]
struct Footprint {
    /// The rows or columns that come after the first, each one stride further on.
    steps: u32,
    /// The elements of the array that each covers.
    run: u32,
}

impl Footprint {
    fn new(matrix: SubgroupMatrix, is_row_major: bool, element_bytes: u32) -> Self {
        let SubgroupMatrix { rows, columns, scalar, .. } = matrix;
        let (major, minor) = if is_row_major { (rows, columns) } else { (columns, rows) };
        let run = (u64::from(minor) * u64::from(scalar.bytes())).div_ceil(element_bytes.into());
        Self { steps: major.saturating_sub(1), run: run.try_into().unwrap_or(u32::MAX) }
    }

    /// The length that the array needs, unless the runs overlap or no array is that long.
    fn end(self, offset: u32, stride: u32) -> Option<u32> {
        let end = stride.checked_mul(self.steps)?.checked_add(offset)?.checked_add(self.run)?;
        (stride >= self.run).then_some(end)
    }
}

fn guard(b: &mut Builder<'_>, inst: Inst) {
    let [pointer, offset, ref stored @ .., stride, column_major] = b.operands(inst)[..] else {
        return;
    };
    let ty = stored.first().map_or(b.body.ty(inst), |&matrix| b.ty(matrix));
    let types = &b.module.types;
    let (TypeKind::SubgroupMatrix(matrix), Some(array)) =
        (types.kind(ty), types.as_array(b.pointee(pointer)))
    else {
        return;
    };
    let footprint = Footprint::new(matrix, is_zero(b, column_major), array.stride);
    let known = b.module.as_index(offset).zip(b.module.as_index(stride));
    let end = known.and_then(|(offset, stride)| footprint.end(offset, stride));
    if end.zip(array.length.fixed()).is_some_and(|(end, length)| end <= length) {
        return;
    }
    let length = length_of(b, pointer);
    let fits = match end {
        Some(end) => b.le(end, length),
        None => fits(b, footprint, [offset, stride], length),
    };
    only_if(b, fits, inst, |b, inst| b.zero(b.body.ty(inst)));
}

/// Compares by subtracting and dividing. Where a subtraction wraps, another test has failed.
fn fits(b: &mut Builder<'_>, footprint: Footprint, place: [Value; 2], length: Value) -> Value {
    let [offset, stride] = place.map(|value| cast(b, Scalar::U32, value));
    let last_start = b.sub(length, footprint.run);
    let room = b.sub(last_start, offset);
    let first = b.le(footprint.run, length);
    let mut others = vec![b.le(offset, last_start), b.ge(stride, footprint.run)];
    if footprint.steps > 0 {
        let widest = b.div(room, footprint.steps);
        others.push(b.le(stride, widest));
    }
    others.into_iter().fold(first, |all, test| b.and(all, test))
}
