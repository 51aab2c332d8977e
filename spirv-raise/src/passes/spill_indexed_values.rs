//! Puts values in memory where they are indexed dynamically, which SPIR-V allows only for vectors.

use rustc_hash::FxHashMap;
use sinopia_ir_core::{
    Access, AddressSpace, Body, Builder, Const, FunctionId, Global, GlobalId, Inst, Module, Op,
    OpKind, OpSet, Position, Step, Type, TypeFlags, Value, ValueKind,
};
use sinopia_ir_validate::Capabilities;

use crate::Pass;

/// Gives each array or matrix value that has a dynamic index a variable, and indexes that. A
/// binding array is indexed through the variable that it was loaded from.
pub const PASS: Pass = Pass::new("spill_indexed_values", |module, _| {
    let mut spills = Spills::default();
    module.rewrite_if(const { OpSet::of(&[OpKind::Access]) }, needs_memory, |b, access| {
        let base = b.body.operands(access)[0];
        match b
            .body
            .defined_by(base, Op::Load)
            .filter(|_| is_descriptor_array(b.module, b.ty(base)))
        {
            Some(load) => load_through(b, access, b.body.operand(load, 0)),
            None => spills.spill(b, access),
        }
    });
    let holds_array =
        |global: &Global| is_descriptor_array(module, module.types.pointee(global.ty));
    if module.types.any(TypeFlags::HANDLE) && module.globals.values().any(holds_array) {
        module.rewrite(OpSet::of(&[OpKind::Load]), |b, load| {
            if is_descriptor_array(b.module, b.body.ty(load)) {
                b.body.remove(load);
            }
        });
    }
    Ok(())
})
.accepting(Capabilities::ALLOW_EXPLICIT_LAYOUT);

#[inline]
fn is_descriptor_array(module: &Module, ty: Type) -> bool {
    module.types.descriptors(ty).1.is_some()
}

#[inline]
fn needs_memory(module: &Module, body: &Body, access: Inst) -> bool {
    let operands = body.operands(access);
    if operands[0].as_global().is_some() {
        return false;
    }
    let base = module.type_of(body, operands[0]);
    !base.is_vector()
        && module.types.as_pointer(base).is_none()
        && (operands[1..].iter().any(|&index| module.as_index(index).is_none())
            || is_descriptor_array(module, base))
}

#[derive(Default)]
struct Spills {
    globals: FxHashMap<Const, GlobalId>,
    /// The function that the next two are about.
    function: Option<FunctionId>,
    variables: FxHashMap<Value, Value>,
    /// Where each parameter and result first has its value. It is filled when one is first spilled.
    joins: FxHashMap<Value, Position>,
}

impl Spills {
    fn spill(&mut self, b: &mut Builder<'_>, access: Inst) {
        let operands = b.body.operands(access);
        let Some(dynamic) =
            (1..operands.len()).find(|&at| b.module.as_index(operands[at]).is_none())
        else {
            return;
        };
        let operands = b.operands(access);
        let indexed = operands[1..dynamic].iter().try_fold(b.ty(operands[0]), |ty, &index| {
            b.module.types.element(ty, b.module.as_index(index)?)
        });
        if indexed.is_some_and(|ty| ty.is_vector()) {
            let vector = b.access(operands[0], &operands[1..dynamic]);
            return b.body.set_operands(access, &[vector, operands[dynamic]]);
        }
        let pointer = self.pointer_to(b, operands[0]);
        load_through(b, access, pointer);
    }

    /// A variable that holds `value`, filled just once, where the value is made.
    fn pointer_to(&mut self, b: &mut Builder<'_>, value: Value) -> Value {
        if let ValueKind::Const(constant) = value.kind() {
            let global = self.globals.entry(constant).or_insert_with(|| {
                let ty =
                    b.module.types.pointer(AddressSpace::Private, b.ty(value), Access::ReadWrite);
                b.module.globals.add(Global { initializer: Some(constant), ..Global::new("", ty) })
            });
            return (*global).into();
        }
        if self.function.replace(b.function) != Some(b.function) {
            (self.variables, self.joins) = Default::default();
        }
        if let Some(&variable) = self.variables.get(&value) {
            return variable;
        }
        let position = match value.as_inst().filter(|&inst| b.body.block_of(inst).is_some()) {
            Some(inst) => b.body.after(inst),
            None => self.position_of_join(&b.body, value),
        };
        let variable = b.at(position, |b| b.var(value));
        self.variables.insert(value, variable);
        variable
    }

    fn position_of_join(&mut self, body: &Body, value: Value) -> Position {
        if self.joins.is_empty() {
            for step in body.walk() {
                let (values, position) = match step {
                    Step::Enter(block) => (body.params(block), body.start_of(block)),
                    Step::End(control) => {
                        (body.results(control), body.after(body.control_inst(control)))
                    }
                    Step::Inst(_) | Step::Leave(_) => continue,
                };
                self.joins.extend(values.iter().map(|&value| (value, position)));
            }
        }
        self.joins[&value]
    }
}

/// Makes `access` a load of the same part of what `pointer` points at.
fn load_through(b: &mut Builder<'_>, access: Inst, pointer: Value) {
    let operands = b.operands(access);
    let part = b.access(pointer, &operands[1..]);
    b.body.rewrite(access, Op::Load, b.body.ty(access), &[part]);
}
