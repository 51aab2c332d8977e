//! Builds the functions of a random program, one step at a time.

use std::iter::repeat_n;

use sinopia::ir::{
    Access, AddressSpace, Body, Builder, Builtin, BuiltinValue, EntryPoint, Function, FunctionId,
    Io, Module, Op, Param, Scalar, Stage, Type, Value, eval,
};
use sinopia::raise::Safety;

use super::control::Scope;
use super::memory::Route;
use super::recipe::{Dice, Recipe};
use super::world::World;

/// The most instructions that a function may have once its calls are inlined, as drivers do.
const MAX_INLINED: usize = 1200;

/// A module with one compute entry point, `main`, whose result is fully defined.
pub(super) struct Program {
    pub module: Module,
    pub world: World,
}

/// A function that others may call.
pub(super) struct Helper {
    id: FunctionId,
    tag: u64,
    params: Vec<Argument>,
    inlined_size: usize,
}

enum Argument {
    Value(Type),
    /// A pointer to a function variable of this type, or into one.
    Local(Type),
    Global(Route),
}

/// A value that later steps may use.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub value: Value,
    pub ty: Type,
    /// The same for as long as the step that made the value is in the recipe.
    pub tag: u64,
}

/// A function under construction.
pub(super) struct Writer<'w, 'm> {
    pub b: &'w mut Builder<'m>,
    pub world: &'w World,
    helpers: &'w [Helper],
    /// Mixes a word into the invocation's sum.
    pub observer: FunctionId,
    pub dice: Dice,
    pub pool: Vec<Entry>,
    pub scopes: Vec<Scope>,
    /// Whether every invocation of the workgroup is sure to get here, outside all scopes.
    pub converged: bool,
    inlined: usize,
}

impl Program {
    pub fn new(recipe: &Recipe) -> Self {
        let mut module = Module::new();
        let world = World::new(&mut module, &recipe.options, recipe.world);
        let observer = add_observer(&mut module, &world);
        let mut helpers = Vec::new();
        for (seed, steps) in &recipe.helpers {
            let id = module.functions.add(Function::new(format!("f{}", helpers.len()), Type::VOID));
            let helper = module.edit(id, |b| {
                Writer::new(b, &world, &helpers, observer, *seed).helper(*seed, steps)
            });
            helpers.push(helper);
        }
        let size = [world.workgroup_size, 1, 1].map(|size| module.constants.scalar(size));
        let entry_point =
            Some(EntryPoint { workgroup_size: Some(size), ..EntryPoint::new(Stage::Compute) });
        let main =
            module.functions.add(Function { entry_point, ..Function::new("main", Type::VOID) });
        module.edit(main, |b| {
            Writer::new(b, &world, &helpers, observer, recipe.world).main(&recipe.main)
        });
        drop_unused_globals(&mut module);
        Self { module, world }
    }
}

/// So that a program that has been shrunk is short.
fn drop_unused_globals(module: &mut Module) {
    let bodies = module.functions.values().map(|function| &function.body);
    let operands = bodies.flat_map(|body| body.unordered().flat_map(|inst| body.operands(inst)));
    let used: Vec<_> = operands.filter_map(|operand| operand.as_global()).collect();
    module.globals.retain(|id, _| used.contains(&id));
}

fn add_observer(module: &mut Module, world: &World) -> FunctionId {
    let mut function = Function::new("observe", Type::VOID);
    let word = function.add_param(Param::new("word", Type::U32));
    let id = module.functions.add(function);
    module.edit(id, |b| {
        let index = b.load(world.indices[0]);
        let place = b.index(world.sums, index);
        let sum = b.load(place);
        let scaled = b.mul(sum, 0x0100_0193u32);
        let mixed = b.add(scaled, word);
        b.store(place, mixed);
        b.terminate(Op::Return, &[]);
    });
    id
}

impl<'w, 'm> Writer<'w, 'm> {
    fn new(
        b: &'w mut Builder<'m>,
        world: &'w World,
        helpers: &'w [Helper],
        observer: FunctionId,
        seed: u64,
    ) -> Self {
        let (dice, pool, scopes) = (Dice::new(seed), Vec::new(), Vec::new());
        Self { b, world, helpers, observer, dice, pool, scopes, converged: false, inlined: 0 }
    }

    fn main(mut self, steps: &[u64]) {
        let global_id =
            self.param(Type::vector(Scalar::U32, 3), Io::builtin(BuiltinValue::GlobalInvocationId));
        let global = self.b.index(global_id, 0u32);
        // Without a parameter for it, workgroup zeroing has to add one.
        let local = match self.dice.one_in(2) {
            true => self.param(Type::U32, Io::builtin(BuiltinValue::LocalInvocationIndex)),
            false => self.b.rem(global, self.world.workgroup_size),
        };
        for (variable, index) in self.world.indices.into_iter().zip([global, local]) {
            self.b.store(variable, index);
            self.keep(index);
        }
        if !self.world.is_safe(Safety::WORKGROUP_ZEROING) {
            self.initialize_workgroup_memory();
        }
        // Otherwise most programs would hold functions that never run.
        for helper in self.helpers.iter().rev().take(2) {
            self.call_to(helper);
        }
        self.converged = true;
        self.body(steps);
    }

    fn helper(mut self, tag: u64, steps: &[u64]) -> Helper {
        if !self.dice.one_in(3) {
            self.b.module.functions[self.b.function].result = self.world.any_type(&mut self.dice);
        }
        let params = (0..self.dice.within(0..=4)).map(|_| self.helper_param()).collect();
        self.body(steps);
        Helper { id: self.b.function, tag, params, inlined_size: self.size() }
    }

    fn helper_param(&mut self) -> Argument {
        let ty = self.world.any_type(&mut self.dice);
        let (argument, ty) = match self.dice.within(0..=3) {
            0 => (
                Argument::Local(ty),
                self.b.module.types.pointer(AddressSpace::Function, ty, Access::ReadWrite),
            ),
            1 => {
                let (route, pointer) = self.route();
                (Argument::Global(route), pointer)
            }
            _ => (Argument::Value(ty), ty),
        };
        self.param(ty, Io::default());
        argument
    }

    fn param(&mut self, ty: Type, io: Io) -> Value {
        let params = &mut self.b.module.functions[self.b.function].params;
        params.push(Param { io, ..Param::new(format!("p{}", params.len()), ty) });
        let value = self.b.body.add_param(Body::ENTRY, ty);
        self.keep(value)
    }

    fn size(&self) -> usize {
        self.b.body.inst_bound() + self.inlined
    }

    fn body(&mut self, steps: &[u64]) {
        for &seed in steps {
            self.dice = Dice::new(seed);
            self.step();
        }
        self.dice = Dice::new(0);
        while !self.scopes.is_empty() {
            self.close();
        }
        self.leave_function();
    }

    fn step(&mut self) {
        let mut theme = Dice::new(self.world.theme);
        let steps = [
            (18, Self::compute as fn(&mut Self)),
            (6, Self::reshape),
            (6, Self::do_again),
            (12, Self::load),
            (14, Self::store),
            (6, Self::declare),
            (2, Self::point),
            (7, Self::call),
            (2, Self::synchronize),
            (6, Self::open_if),
            (2, Self::open_bounds_check),
            (4, Self::open_loop),
            (2, Self::open_switch),
            (6, Self::jump),
        ];
        let weighted = steps
            .into_iter()
            .flat_map(|(weight, step)| repeat_n(step, weight * theme.pick(&[0, 1, 1, 1, 3])));
        let choices: Vec<_> = weighted.chain(repeat_n(Self::close as fn(&mut Self), 16)).collect();
        self.dice.pick(&choices)(self);
    }

    /// Repeats an instruction, which may or may not give what it gave before.
    fn do_again(&mut self) {
        let body = &self.b.body;
        let insts = self.pool.iter().filter_map(|entry| Some((entry.tag, entry.value.as_inst()?)));
        let repeatable = insts
            .filter(|&(_, inst)| body.op(inst) == Op::Load || eval::is_evaluable(body.op(inst)));
        let values =
            repeatable.filter(|&(_, inst)| self.b.module.types.as_pointer(body.ty(inst)).is_none());
        let Some(inst) = self.dice.pick_tagged(values) else { return self.load() };
        let again = self.b.emit(body.op(inst), body.ty(inst), &self.b.operands(inst));
        self.publish(again);
    }

    fn call(&mut self) {
        let room = MAX_INLINED.saturating_sub(self.size());
        let small = self.helpers.iter().filter(|helper| helper.inlined_size <= room);
        let Some(helper) = self.dice.pick_tagged(small.map(|helper| (helper.tag, helper))) else {
            return self.load();
        };
        self.call_to(helper);
    }

    fn call_to(&mut self, helper: &Helper) {
        self.inlined += helper.inlined_size;
        let argument = |param: &Argument| match param {
            Argument::Value(ty) => self.value(*ty),
            Argument::Local(ty) => self.local_pointer(*ty),
            Argument::Global(route) => self.follow(route),
        };
        let arguments: Vec<_> = helper.params.iter().map(argument).collect();
        let result = self.b.call(helper.id, &arguments);
        if self.b.ty(result) != Type::VOID {
            self.publish(result);
        }
    }

    /// Reads a neighbour's workgroup memory between two barriers, or else adds to the tally.
    fn synchronize(&mut self) {
        if !(self.converged && self.scopes.is_empty()) {
            let amount = self.value(Type::U32);
            self.b.builtin_as(Builtin::AtomicAdd, Type::U32, &[self.world.tally.into(), amount]);
            return;
        }
        self.b.builtin_as(Builtin::WorkgroupBarrier, Type::VOID, &[]);
        let kept = self.pool.len();
        self.read_neighbour();
        // To repeat that load after the barrier would be a race.
        self.pool.truncate(kept);
        self.b.builtin_as(Builtin::WorkgroupBarrier, Type::VOID, &[]);
    }

    /// Lets later steps use a value.
    pub fn keep(&mut self, value: Value) -> Value {
        self.pool.push(Entry { value, ty: self.b.ty(value), tag: self.dice.bits() });
        value
    }

    /// Keeps a value, and mostly lets it show in the output.
    pub fn publish(&mut self, value: Value) {
        self.keep(value);
        if !self.dice.one_in(4) {
            self.observe(value);
        }
    }

    /// A value that is in scope and whose type `suits`, more often a recent one.
    pub fn existing(&mut self, suits: impl Fn(Type) -> bool) -> Option<Value> {
        let matching = self.pool.iter().rev().filter(|entry| suits(entry.ty));
        let reach = if self.dice.one_in(2) { 2 } else { usize::MAX };
        self.dice.pick_tagged(matching.take(reach).map(|entry| (entry.tag, entry.value)))
    }
}
