//! Traces every pointer to its variable.
//!
//! Without variable pointers, SPIR-V passes only whole function and private variables. So a
//! function that takes any other pointer is copied for each way in which its callers derive that
//! pointer. The copy takes the indices in its place, and derives the pointer itself.

use rustc_hash::FxHashMap;
use sinopia_ir_core::{
    AddressSpace, Body, Builder, Builtin, FunctionId, Inst, Module, Op, OpKind, OpSet, Operands,
    Param, Type, TypeFlags, TypeKind, Value,
};

use crate::support::{Budget, part_type};
use crate::{Options, Pass, RaiseError, Workarounds};

/// Specialises functions on their pointer arguments, and where needed on their handles.
pub const PASS: Pass = Pass::new("direct_variable_access", run);

/// How a caller derives an argument.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    root: Input,
    /// The instructions that lead on from the root, each without its first operand.
    steps: Vec<(Op, Type, Vec<Input>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Input {
    /// A global, or the index of a struct's member.
    Known(Value),
    /// A value of this type that each call passes.
    Passed(Type),
    /// The same, for an index that the copy marks as non-uniform again.
    NonUniform(Type),
}

struct Specialiser {
    traces_handles: bool,
    copies: FxHashMap<(FunctionId, Vec<Option<Shape>>), FunctionId>,
    /// The functions whose calls are yet to be looked at.
    pending: Vec<FunctionId>,
    is_reached: Vec<bool>,
    budget: Budget,
}

fn run(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
    let is_reference = |param: &Param| {
        module.types.flags(param.ty).intersects(TypeFlags::POINTER | TypeFlags::HANDLE)
    };
    if !module.functions.values().any(|function| function.params.iter().any(is_reference)) {
        return Ok(());
    }
    // The mark of a non-uniform descriptor does not cross a call.
    let has_non_uniform = module
        .functions
        .values()
        .any(|function| function.body.ops().contains_kind(OpKind::NonUniform));
    let mut specialiser = Specialiser {
        traces_handles: has_non_uniform
            || options.workarounds.contains(Workarounds::NO_HANDLE_PARAMETERS),
        copies: FxHashMap::default(),
        pending: Vec::new(),
        is_reached: Vec::new(),
        budget: Budget::default(),
    };
    // Functions that take no reference count as roots, so that the pass also works on a library.
    for (id, _) in
        module.functions.iter().filter(|(_, function)| !function.params.iter().any(is_reference))
    {
        specialiser.reach(id);
    }
    while let Some(function) = specialiser.pending.pop() {
        let calls: Vec<Inst> =
            module.functions[function].body.matching(OpSet::of(&[OpKind::Call])).collect();
        module.edit(function, |b| calls.into_iter().for_each(|call| specialiser.redirect(b, call)));
    }
    module.functions.retain(|id, _| specialiser.is_reached.get(id.index()) == Some(&true));
    specialiser.budget.finish("specialising functions on their pointer arguments")
}

impl Specialiser {
    fn reach(&mut self, function: FunctionId) {
        self.is_reached.resize(self.is_reached.len().max(function.index() + 1), false);
        if !std::mem::replace(&mut self.is_reached[function.index()], true) {
            self.pending.push(function);
        }
    }

    fn redirect(&mut self, b: &mut Builder<'_>, call: Inst) {
        let Op::Call(callee) = b.body.op(call) else { return };
        if !b.body.operands(call).iter().any(|&argument| self.must_trace(b, argument)) {
            return self.reach(callee);
        }
        let mut passed = Operands::new();
        let mut shapes = Vec::new();
        for argument in b.operands(call) {
            let shape = self.must_trace(b, argument).then(|| trace(b, argument, &mut passed));
            passed.extend(shape.is_none().then_some(argument));
            shapes.push(shape);
        }
        let key = (callee, shapes);
        let copy = match self.copies.get(&key) {
            Some(&copy) => copy,
            None if self
                .budget
                .spend(b.module.functions[callee].body.inst_bound() + passed.len() + 32) =>
            {
                let copy = specialise(b.module, callee, &key.1);
                self.copies.insert(key, copy);
                copy
            }
            None => return,
        };
        b.body.rewrite(call, Op::Call(copy), b.body.ty(call), &passed);
        self.reach(copy);
    }

    fn must_trace(&self, b: &Builder<'_>, argument: Value) -> bool {
        let ty = b.ty(argument);
        match b.module.types.kind(ty) {
            TypeKind::Pointer(pointer) => match pointer.space {
                AddressSpace::Device => false,
                AddressSpace::Function | AddressSpace::Private => {
                    b.body.defined_by(argument, Op::Access).is_some()
                }
                _ => true,
            },
            TypeKind::BindingArray { .. } | TypeKind::Combined(_) => true,
            _ => self.traces_handles && b.module.types.flags(ty).contains(TypeFlags::HANDLE),
        }
    }
}

/// The shape of `argument`. What the call must pass for it is added to `passed`.
fn trace(b: &Builder<'_>, argument: Value, passed: &mut Operands) -> Shape {
    let derives = |inst: &Inst| {
        matches!(
            b.body.op(*inst),
            Op::Access
                | Op::Load
                | Op::Bitcast
                | Op::Builtin(Builtin::BufferView | Builtin::BufferArrayView)
        )
    };
    let (mut chain, mut root) = (Vec::new(), argument);
    while let Some(inst) = root.as_inst().filter(derives) {
        chain.push(inst);
        root = b.body.operand(inst, 0);
    }
    let mut input = |value: Value, is_known: bool| match b.body.defined_by(value, Op::NonUniform) {
        _ if is_known => Input::Known(value),
        marker => {
            passed.push(marker.map_or(value, |marker| b.body.operand(marker, 0)));
            if marker.is_some() {
                Input::NonUniform(b.ty(value))
            } else {
                Input::Passed(b.ty(value))
            }
        }
    };
    let root = input(root, root.as_global().is_some());
    let mut step = |inst: Inst| {
        let (op, operands) = (b.body.op(inst), b.body.operands(inst));
        let mut indexed = b.pointee(operands[0]);
        let inputs = operands[1..].iter().map(|&index| {
            let is_member = op == Op::Access && b.module.types.as_struct(indexed).is_some();
            indexed = part_type(b, indexed, index);
            input(index, is_member)
        });
        (op, b.body.ty(inst), inputs.collect())
    };
    Shape { root, steps: chain.into_iter().rev().map(&mut step).collect() }
}

/// A copy of `original` that derives the arguments that have a shape.
fn specialise(module: &mut Module, original: FunctionId, shapes: &[Option<Shape>]) -> FunctionId {
    let mut function = module.functions[original].clone();
    let declared = std::mem::take(&mut function.params);
    let copy = module.functions.add(function);
    module.edit(copy, |b| {
        let values = b.body.params(Body::ENTRY).to_vec();
        b.body.set_params(Body::ENTRY, &[]);
        b.position = b.body.start_of(Body::ENTRY);
        for ((param, old), shape) in declared.iter().zip(values).zip(shapes) {
            let whole = Shape { root: Input::Passed(param.ty), steps: Vec::new() };
            let shape = shape.as_ref().unwrap_or(&whole);
            let mut value = receive(b, shape.root, param);
            for (op, ty, inputs) in &shape.steps {
                let mut operands = Operands::from_slice(&[value]);
                operands.extend(inputs.iter().map(|&input| receive(b, input, param)));
                value = b.emit(*op, *ty, &operands);
            }
            old.as_inst().inspect(|&old| b.replace(old, value));
        }
    });
    copy
}

fn receive(b: &mut Builder<'_>, input: Input, origin: &Param) -> Value {
    match input {
        Input::Known(value) => value,
        Input::Passed(ty) => {
            b.module.functions[b.function].params.push(Param::new(origin.name.clone(), ty));
            b.body.add_param(Body::ENTRY, ty)
        }
        Input::NonUniform(ty) => {
            let index = receive(b, Input::Passed(ty), origin);
            b.infer(Op::NonUniform, &[index])
        }
    }
}
