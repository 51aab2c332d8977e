//! Gives a stride to the matrices that device addresses point at.
//!
//! SPIR-V has a matrix stride only for the members of structs, and a driver knows it only in an
//! access that starts at the struct.

use rustc_hash::FxHashMap;
use sinopia_ir_core::layout::Rules;
use sinopia_ir_core::{
    AddressSpace, Builder, Inst, Member, Module, Op, OpSet, Type, TypeFlags, Types, Value,
};

use crate::support::part_type;
use crate::{Options, Pass, RaiseError};

/// Reaches a matrix, or an array of them, that is known only by its address through a struct with
/// WGSL's layout. It refuses to let the address of a matrix with another stride become a value.
pub const PASS: Pass = Pass::new("wrap_matrix_addresses", run);

fn run(module: &mut Module, _: &Options) -> Result<(), RaiseError> {
    if !module.types.any(TypeFlags::ADDRESS) {
        return Ok(());
    }
    let (mut wrappers, mut outcome) = (FxHashMap::default(), Ok(()));
    module.rewrite(OpSet::ALL, |b, inst| {
        if outcome.is_ok() {
            outcome = rewrite(b, inst, &mut wrappers);
        }
    });
    outcome
}

fn rewrite(
    b: &mut Builder<'_>,
    inst: Inst,
    wrappers: &mut FxHashMap<Type, Type>,
) -> Result<(), RaiseError> {
    let dereferences = matches!(b.body.op(inst), Op::Access | Op::Load | Op::Store);
    for (at, operand) in b.operands(inst).into_iter().enumerate() {
        let Some(matrix) = addressed_matrix(&b.module.types, b.ty(operand)) else { continue };
        match (at == 0 && dereferences, rules_around(b, operand)) {
            (true, None) => wrap(b, inst, operand, wrappers)?,
            (false, Some(rules)) if stride(rules, matrix) != stride(Rules::Wgsl, matrix) => {
                return Err(RaiseError::MatrixAddressEscapes { span: b.span });
            }
            _ => {}
        }
    }
    Ok(())
}

fn wrap(
    b: &mut Builder<'_>,
    user: Inst,
    address: Value,
    wrappers: &mut FxHashMap<Type, Type>,
) -> Result<(), RaiseError> {
    let ty = b.ty(address);
    if let (None, Some(pointer)) = (wrappers.get(&ty), b.module.types.as_pointer(ty)) {
        let wrapper =
            b.module.types.structure("matrices", vec![Member::new("inner", pointer.pointee)]);
        let wrapper = wrapper.map_err(|error| RaiseError::BadType { error, span: b.span })?;
        wrappers.insert(ty, b.module.types.repoint(pointer, wrapper));
    }
    let (wrapped, mut operands) = (b.bitcast(wrappers[&ty], address), b.operands(user));
    if b.body.op(user) == Op::Access {
        operands[0] = b.value(0u32);
        operands.insert(0, wrapped);
    } else {
        operands[0] = b.index(wrapped, 0u32);
    }
    b.body.set_operands(user, &operands);
    Ok(())
}

/// The matrix that a device address points at, directly or through arrays.
fn addressed_matrix(types: &Types, ty: Type) -> Option<Type> {
    let pointer = types.as_pointer(ty).filter(|pointer| pointer.space == AddressSpace::Device)?;
    let inward =
        std::iter::successors(Some(pointer.pointee), |&ty| Some(types.as_array(ty)?.element));
    inward.last().filter(|ty| ty.is_matrix())
}

/// The rules of the last struct on the way to an address, if it comes from an access to memory.
fn rules_around(b: &Builder<'_>, address: Value) -> Option<Rules> {
    let operands = b.operands(b.body.defined_by(address, Op::Access)?);
    let (mut ty, mut rules) = (b.module.types.as_pointer(b.ty(operands[0]))?.pointee, Rules::Wgsl);
    for &index in &operands[1..] {
        rules = b.module.types.as_struct(ty).map_or(rules, |structure| structure.rules);
        ty = part_type(b, ty, index);
    }
    Some(rules)
}

fn stride(rules: Rules, matrix: Type) -> Option<u32> {
    Some(rules.matrix(matrix.scalar()?.bytes(), matrix.columns(), matrix.width()).stride)
}
