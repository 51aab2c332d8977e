//! Zeroes workgroup memory, which otherwise holds what another shader left there.

use std::collections::BTreeMap;

use sinopia_ir_core::{
    AddressSpace, Body, Builder, Builtin, BuiltinValue, Const, EntryGlobals, Global, GlobalId, Io,
    Length, Module, Param, Scalar, Stage, Type, TypeFlags, TypeKind, Value,
};
use sinopia_ir_validate::Capabilities;
use smallvec::SmallVec;

use crate::support::Budget;
use crate::{Features, Options, Pass, RaiseError, Safety};

/// Makes each compute shader start by zeroing the workgroup variables that it uses, with the work
/// shared among its invocations. Where the device can do it, variables get an initializer instead.
pub const PASS: Pass = Pass::new("zero_workgroup", run)
    .adding(Capabilities::ALLOW_WORKGROUP_INITIALIZERS)
    .when(|options| options.safety.contains(Safety::WORKGROUP_ZEROING));

fn run(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
    let needs_zeroing = |module: &Module, global: &Global| {
        module.pointer_of(global).space == AddressSpace::Workgroup && global.initializer.is_none()
    };
    if options.features.contains(Features::NATIVE_WORKGROUP_ZEROING) {
        let globals: Vec<_> = module
            .globals
            .iter()
            .filter(|(_, global)| needs_zeroing(module, global))
            .map(|(id, _)| id)
            .collect();
        for id in globals {
            // A type with atomics or a deferred length has no zero, and is left to the code below.
            module.globals[id].initializer =
                module.zero(module.pointer_of(&module.globals[id]).pointee);
        }
    }
    if !module.globals.values().any(|global| needs_zeroing(module, global)) {
        return Ok(());
    }
    let variables = EntryGlobals::new(module, |global| needs_zeroing(module, global));
    let mut budget = Budget::default();
    let mut plans = SmallVec::<[_; 1]>::new();
    for (entry_point, ..) in module.entry_points().filter(|(.., it)| it.stage == Stage::Compute) {
        let mut plan =
            Plan { module, budget: &mut budget, path: Vec::new(), stores: BTreeMap::new() };
        for id in variables.of(entry_point) {
            let once = Count { fixed: 1, deferred: None };
            plan.add(id, module.pointer_of(&module.globals[id]).pointee, once);
        }
        plans.push((entry_point, plan.stores));
    }
    for (entry_point, stores) in plans.iter().filter(|(_, stores)| !stores.is_empty()) {
        module.edit(*entry_point, |b| emit(b, stores));
    }
    budget.finish("zeroing workgroup memory")
}

/// How many times a store is repeated: the product of the lengths of the arrays on its path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Count {
    fixed: u32,
    /// Only the outermost array can have a deferred length.
    deferred: Option<Const>,
}

#[derive(Clone, Copy)]
enum Step {
    Member(u32),
    /// Each element of an array, which has this length unless it is the outermost.
    Element(u32),
}

struct Store {
    global: GlobalId,
    path: Vec<Step>,
}

/// The stores that zero some variables. Those with one count share a loop.
struct Plan<'a> {
    module: &'a Module,
    budget: &'a mut Budget,
    path: Vec<Step>,
    stores: BTreeMap<Count, Vec<Store>>,
}

impl Plan<'_> {
    fn add(&mut self, global: GlobalId, ty: Type, count: Count) {
        let types = &self.module.types;
        let has_parts = types.flags(ty).intersects(TypeFlags::ARRAY | TypeFlags::ATOMIC);
        match types.kind(ty) {
            _ if !self.budget.spend(self.path.len() + 2) => {}
            TypeKind::Array(array) => {
                let length = array.length.fixed().unwrap_or(1);
                let deferred = if let Length::Deferred(length) = array.length {
                    Some(length)
                } else {
                    count.deferred
                };
                self.add_part(
                    global,
                    Step::Element(length),
                    array.element,
                    Count { fixed: count.fixed * length, deferred },
                );
            }
            TypeKind::Struct(id) if has_parts => {
                for (index, member) in (0..).zip(&types[id].members) {
                    self.add_part(global, Step::Member(index), member.ty, count);
                }
            }
            _ => self
                .stores
                .entry(count)
                .or_default()
                .push(Store { global, path: self.path.clone() }),
        }
    }

    fn add_part(&mut self, global: GlobalId, step: Step, ty: Type, count: Count) {
        self.path.push(step);
        self.add(global, ty, count);
        self.path.pop();
    }
}

fn emit(b: &mut Builder<'_>, stores: &BTreeMap<Count, Vec<Store>>) {
    b.position = b.body.start_of(Body::ENTRY);
    let invocation = local_invocation_index(b);
    let invocations = invocation_count(b);
    for (count, stores) in stores {
        let zero_all =
            |b: &mut Builder<'_>, index| stores.iter().for_each(|store| zero(b, store, index));
        match (count.deferred, b.module.as_index(invocations)) {
            (None, Some(size)) if size == count.fixed => zero_all(b, invocation),
            (None, Some(size)) if size > count.fixed => {
                let has_work = b.lt(invocation, count.fixed);
                b.if_(has_work, |b| zero_all(b, invocation));
            }
            (None, _) => b.for_range(invocation, count.fixed, invocations, zero_all),
            (Some(length), _) => {
                let length = b.convert(Scalar::U32, length);
                let total = b.mul(length, count.fixed);
                b.for_range(invocation, total, invocations, zero_all);
            }
        }
    }
    b.builtin_as(Builtin::WorkgroupBarrier, Type::VOID, &[]);
}

/// Does repetition `index` of a store. Neighbouring invocations get neighbouring elements.
fn zero(b: &mut Builder<'_>, store: &Store, mut index: Value) {
    let outermost = store.path.iter().position(|step| matches!(step, Step::Element(_)));
    let mut indices = Vec::with_capacity(store.path.len());
    for (at, &step) in store.path.iter().enumerate().rev() {
        indices.push(match step {
            Step::Member(member) => b.value(member),
            Step::Element(_) if Some(at) == outermost => index,
            Step::Element(length) => {
                let element = b.rem(index, length);
                index = b.div(index, length);
                element
            }
        });
    }
    indices.reverse();
    let pointer = b.access(store.global, &indices);
    let ty = b.pointee(pointer);
    if let TypeKind::Atomic(inner) = b.module.types.kind(ty) {
        let zero = b.zero(inner);
        b.builtin_as(Builtin::AtomicStore, Type::VOID, &[pointer, zero]);
    } else {
        let zero = crate::support::placeholder(b, ty);
        b.store(pointer, zero);
    }
}

fn invocation_count(b: &mut Builder<'_>) -> Value {
    let size = b.module.functions[b.function].entry_point.and_then(|entry| entry.workgroup_size);
    let (mut known, mut deferred) = (1u32, Vec::new());
    for extent in size.into_iter().flatten() {
        match b.module.constants.as_index(extent) {
            Some(extent) => known = known.saturating_mul(extent),
            None => deferred.push(b.convert(Scalar::U32, extent)),
        }
    }
    deferred.into_iter().fold(b.value(known), |product, extent| b.mul(product, extent))
}

/// The entry point's `local_invocation_index`, which it is given if it lacks one.
fn local_invocation_index(b: &mut Builder<'_>) -> Value {
    let wanted = BuiltinValue::LocalInvocationIndex;
    for (param, &value) in
        b.module.functions[b.function].params.iter().zip(b.body.params(Body::ENTRY))
    {
        if param.io.builtin == Some(wanted) {
            return value;
        }
        if let Some(member) = b
            .module
            .types
            .members(param.ty)
            .iter()
            .position(|member| member.io.builtin == Some(wanted))
        {
            return b.index(value, member as u32);
        }
    }
    b.module.functions[b.function]
        .params
        .push(Param { io: Io::builtin(wanted), ..Param::new(wanted.name(), Type::U32) });
    b.body.add_param(Body::ENTRY, Type::U32)
}
