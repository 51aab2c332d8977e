//! Alias analysis: no call may reach one variable under two names if it writes through either.

use rustc_hash::FxHashMap;
use sinopia_ir_core::{
    Body, Builtin, Function, FunctionId, GlobalId, Inst, LocalIndex, Module, Op, OpKind, OpSet,
    Span, Value, ValueKind,
};
use smallvec::SmallVec;

use super::Program;
use super::pointers::root;
use crate::diagnostic::{Diagnostic, Sink};

/// The most that a function does with some memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Unused,
    Read,
    Written,
}

impl Usage {
    fn conflicts_with(self, other: Self) -> bool {
        self.max(other) == Self::Written && self.min(other) != Self::Unused
    }

    fn verb(self) -> &'static str {
        if self == Self::Written { "writes" } else { "reads" }
    }

    /// What an operation other than a call does through its first operand.
    fn of(op: Op) -> Self {
        use Builtin::*;
        match op {
            Op::Load | Op::Builtin(AtomicLoad | WorkgroupUniformLoad | SubgroupMatrixLoad) => {
                Self::Read
            }
            Op::Store | Op::Builtin(SubgroupMatrixStore) => Self::Written,
            Op::Builtin(builtin) if builtin.is_atomic() => Self::Written,
            _ => Self::Unused,
        }
    }
}

/// A pointer that a call passes and that its callee uses.
#[derive(Clone, Copy)]
struct Argument {
    root: Value,
    usage: Usage,
    param: usize,
}

/// A call that passes a pointer into a global, which its callee may also use by name.
struct GlobalArgument {
    global: GlobalId,
    callee: FunctionId,
    argument: Argument,
    call: Span,
}

/// What concerns up to 64 globals, each with its bit.
#[derive(Default)]
struct Batch<'a> {
    accesses: Vec<(FunctionId, usize, Usage)>,
    arguments: Vec<(&'a GlobalArgument, usize)>,
}

struct Aliasing<'a> {
    program: &'a Program<'a>,
    /// What each function does through each parameter; empty if it takes no pointer.
    params: Vec<SmallVec<[Usage; 16]>>,
    global_arguments: Vec<GlobalArgument>,
}

pub(super) fn check(program: &Program<'_>, sink: &mut Sink) {
    let module = program.module;
    if !module.functions.values().any(|function| takes_pointer(module, function)) {
        return;
    }
    let params = program.per_function(SmallVec::new());
    let mut aliasing = Aliasing { program, params, global_arguments: Vec::new() };
    for id in program.callees_first() {
        let function = &module.functions[id];
        for call in function.body.matching(OpSet::of(&[OpKind::Call])) {
            aliasing.check_call(function, call, sink);
        }
        if takes_pointer(module, function) {
            aliasing.params[id.index()] = aliasing.usage_of_params(&function.body);
        }
    }
    aliasing.check_global_arguments(sink);
}

fn takes_pointer(module: &Module, function: &Function) -> bool {
    function.params.iter().any(|param| module.types.as_pointer(param.ty).is_some())
}

impl Aliasing<'_> {
    fn arguments(
        &self,
        body: &Body,
        call: Inst,
        callee: FunctionId,
    ) -> impl Iterator<Item = Argument> {
        let pairs = body.operands(call).iter().zip(&self.params[callee.index()]).enumerate();
        pairs
            .filter(|(_, (_, usage))| **usage != Usage::Unused)
            .map(|(param, (&pointer, &usage))| Argument { root: root(body, pointer), usage, param })
    }

    /// Gives the root of each read and write in a body, with those through the calls' arguments.
    fn for_each_access(&self, body: &Body, mut visit: impl FnMut(Value, Usage)) {
        for inst in body.unordered() {
            match body.op(inst) {
                Op::Call(callee) => {
                    self.arguments(body, inst, callee).for_each(|it| visit(it.root, it.usage));
                }
                op if Usage::of(op) == Usage::Unused => {}
                op => visit(root(body, body.operands(inst)[0]), Usage::of(op)),
            }
        }
    }

    fn usage_of_params(&self, body: &Body) -> SmallVec<[Usage; 16]> {
        let params = body.params(Body::ENTRY);
        let mut usages = SmallVec::from_elem(Usage::Unused, params.len());
        let order = |value: &Value| value.as_inst().map(LocalIndex::index);
        self.for_each_access(body, |root, usage| {
            if let Ok(index) = params.binary_search_by_key(&order(&root), order) {
                usages[index] = usage.max(usages[index]);
            }
        });
        usages
    }

    fn check_call(&mut self, caller: &Function, call: Inst, sink: &mut Sink) {
        let body = &caller.body;
        let (Op::Call(callee), false) = (body.op(call), sink.is_full()) else { return };
        let arguments: SmallVec<[_; 4]> = self.arguments(body, call, callee).collect();
        let call = body.span(call);
        for (position, &argument) in arguments.iter().enumerate() {
            let clashes = |earlier: &&Argument| {
                earlier.root == argument.root && earlier.usage.conflicts_with(argument.usage)
            };
            if let Some(&earlier) = arguments[..position].iter().find(clashes) {
                sink.report(self.two_arguments(caller, call, callee, earlier, argument));
                return;
            }
            if let Some(global) = argument.root.as_global() {
                self.global_arguments.push(GlobalArgument { global, callee, argument, call });
            }
        }
    }

    /// Follows the globals that are both passed by pointer and used by name up the call graph, 64
    /// at a time.
    fn check_global_arguments(&self, sink: &mut Sink) {
        if self.global_arguments.is_empty() {
            return;
        }
        let graph = &self.program.graph;
        let functions = graph.reachable(self.global_arguments.iter().map(|passed| passed.callee));
        for batch in self.batches(&functions) {
            let mut usages = self.program.per_function(Usages::default());
            for (function, bit, usage) in batch.accesses {
                usages[function.index()].add(bit, usage);
            }
            for &function in &functions {
                for callee in graph.callees(function) {
                    usages[function.index()] =
                        usages[function.index()].union(usages[callee.index()]);
                }
            }
            for (passed, bit) in batch.arguments {
                let by_name = usages[passed.callee.index()].get(bit);
                if by_name.conflicts_with(passed.argument.usage) && !sink.is_full() {
                    sink.report(self.argument_and_global(passed, by_name));
                }
            }
        }
    }

    fn batches(&self, functions: &[FunctionId]) -> Vec<Batch<'_>> {
        let mut numbers: FxHashMap<GlobalId, Option<usize>> =
            self.global_arguments.iter().map(|passed| (passed.global, None)).collect();
        let (mut batches, mut count) = (Vec::<Batch>::new(), 0);
        for &id in functions {
            self.for_each_access(&self.program.module.functions[id].body, |root, usage| {
                let Some(number) = root.as_global().and_then(|it| numbers.get_mut(&it)) else {
                    return;
                };
                let number = *number.get_or_insert(count);
                count = count.max(number + 1);
                batches.resize_with(count.div_ceil(64), Batch::default);
                batches[number / 64].accesses.push((id, number % 64, usage));
            });
        }
        for passed in &self.global_arguments {
            if let Some(number) = numbers[&passed.global] {
                batches[number / 64].arguments.push((passed, number % 64));
            }
        }
        batches
    }

    #[cold]
    fn two_arguments(
        &self,
        caller: &Function,
        call: Span,
        callee: FunctionId,
        first: Argument,
        second: Argument,
    ) -> Diagnostic {
        let (module, body) = (self.program.module, &caller.body);
        let param = body.params(Body::ENTRY).iter().position(|&param| param == first.root);
        let name = match (param, first.root.kind()) {
            (Some(index), _) => caller.params[index].name.as_str(),
            (_, ValueKind::Global(global)) => module.globals[global].name.as_str(),
            _ => first.root.as_inst().map_or("", |var| self.program.text(body.span(var))),
        };
        let callee = &module.functions[callee];
        let [first, second] = [first, second].map(|argument| through(callee, argument));
        let message = format!("two arguments of `{}` point into `{name}`", callee.name);
        Diagnostic::error(call, message)
            .with_label(format!("{first}, and {second}"))
            .with_note(RULE)
    }

    #[cold]
    fn argument_and_global(&self, passed: &GlobalArgument, by_name: Usage) -> Diagnostic {
        let module = self.program.module;
        let (callee, global) = (&module.functions[passed.callee], &module.globals[passed.global]);
        let (name, verb) = (&global.name, by_name.verb());
        let message =
            format!("`{}` gets a pointer into `{name}`, which it also uses by name", callee.name);
        Diagnostic::error(passed.call, message)
            .with_label(format!("{}, and {verb} `{name}`", through(callee, passed.argument)))
            .with_related(global.span, "declared here")
            .with_note(RULE)
    }
}

const RULE: &str = "a call may reach a variable in two ways only if it writes through neither";

fn through(callee: &Function, argument: Argument) -> String {
    format!("{} through `{}`", argument.usage.verb(), callee.params[argument.param].name)
}

/// The usage of each of 64 globals.
#[derive(Clone, Copy, Default)]
struct Usages {
    used: u64,
    written: u64,
}

impl Usages {
    fn add(&mut self, bit: usize, usage: Usage) {
        self.used |= 1 << bit;
        self.written |= u64::from(usage == Usage::Written) << bit;
    }

    fn union(self, other: Self) -> Self {
        Self { used: self.used | other.used, written: self.written | other.written }
    }

    fn get(self, bit: usize) -> Usage {
        match (self.written >> bit & 1, self.used >> bit & 1) {
            (1, _) => Usage::Written,
            (_, 1) => Usage::Read,
            _ => Usage::Unused,
        }
    }
}
