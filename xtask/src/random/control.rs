//! The steps that open, leave and close `if`s, loops and switches. Every loop ends.

use sinopia::ir::{
    BinaryOp, Block, Case, Control, Literal, Op, Position, Scalar, Type, UnaryOp, Value,
};

use super::numbers::literal;
use super::program::Writer;

const MAX_DEPTH: usize = 6;
const MAX_LOOP_DEPTH: usize = 3;

/// A control instruction whose blocks are being filled.
pub(super) struct Scope {
    control: Control,
    /// The blocks after the current one, last first.
    remaining: Vec<Block>,
    /// The block that holds the instruction.
    outer: Position,
    /// How much of the pool was there before the instruction.
    outer_values: usize,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    If,
    Switch,
    /// `visible` is how much of the pool the continuing block sees, once there is a `continue`.
    Body {
        counter: Counter,
        visible: Option<usize>,
    },
    Continuing(Counter),
}

/// What makes a loop end.
#[derive(Clone, Copy)]
struct Counter {
    /// Its value in this iteration.
    value: Value,
    /// Its variable, unless it is the body's first parameter.
    variable: Option<Value>,
    step: (BinaryOp, Value),
    /// While this holds of the counter, the loop goes on.
    test: (BinaryOp, Value),
    tested_last: bool,
}

impl Writer<'_, '_> {
    pub fn open_if(&mut self) {
        let mut condition = self.condition();
        match self.dice.within(0..=7) {
            0 => condition = self.b.unary(UnaryOp::Not, condition),
            1 | 2 => {
                let other = self.condition();
                condition =
                    self.b.binary(self.dice.pick(&[BinaryOp::And, BinaryOp::Or]), condition, other);
            }
            _ => {}
        }
        self.open_if_on(condition);
    }

    /// Says whether there was room for it.
    pub fn open_if_on(&mut self, condition: Value) -> bool {
        let has_room = self.scopes.len() < MAX_DEPTH;
        if has_room {
            let control = self.b.body.insert_if(self.b.position, condition, self.b.span);
            self.open(control, Kind::If);
        }
        has_room
    }

    pub fn open_switch(&mut self) {
        if self.scopes.len() == MAX_DEPTH {
            return;
        }
        let scalar = self.dice.pick(&[Scalar::I32, Scalar::U32]);
        let mut selector = self.value(scalar.ty());
        if !self.dice.one_in(3) {
            let mask = self.b.int(scalar.ty(), 3);
            selector = self.b.and(selector, mask);
        }
        let count = self.dice.within(1..=4);
        let control =
            self.b.body.insert_switch(self.b.position, selector, count as usize, self.b.span);
        let (default, mut used) = (self.dice.within(0..=count - 1), Vec::<Literal>::new());
        for (index, block) in (0..).zip(self.b.body.blocks(control)) {
            let start = used.len();
            let wanted = start + self.dice.within(u32::from(index != default)..=2) as usize;
            while used.len() < wanted {
                let label = literal(&mut self.dice, scalar);
                used.extend((!used.contains(&label)).then_some(label));
            }
            let selectors: Vec<_> =
                used[start..].iter().map(|&label| self.b.value(label)).collect();
            self.b
                .body
                .set_case(block, Case { selectors: &selectors, is_default: index == default });
        }
        self.open(control, Kind::Switch);
    }

    pub fn open_loop(&mut self) {
        let loops = self
            .scopes
            .iter()
            .filter(|scope| matches!(scope.kind, Kind::Body { .. } | Kind::Continuing(_)));
        if self.scopes.len() == MAX_DEPTH || loops.count() == MAX_LOOP_DEPTH {
            return;
        }
        let mut counter = self.counter();
        let mut initial = Vec::from_iter(counter.variable.is_none().then_some(counter.value));
        let carried = self.some_types();
        initial.extend(carried.iter().map(|&ty| self.value(ty)));
        let control = self.b.body.insert_loop(self.b.position, &initial, self.b.span);
        let [body, continuing] = self.b.body.block_pair(control);
        self.open(control, Kind::If);
        counter.value = match counter.variable {
            Some(variable) => self.b.load(variable),
            None => self.b.body.add_param(body, self.b.ty(counter.value)),
        };
        for ty in carried {
            let param = self.b.body.add_param(body, ty);
            self.keep(param);
        }
        for ty in self.some_types() {
            self.b.body.add_param(continuing, ty);
        }
        self.keep(counter.value);
        self.scopes.last_mut().expect("it was just opened").kind =
            Kind::Body { counter, visible: None };
        if !counter.tested_last {
            let more = self.b.binary(counter.test.0, counter.value, counter.test.1);
            let results = self.values_like(self.b.body.results(control).to_vec());
            self.b.if_else(more, |_| {}, |b| b.terminate(Op::Exit(control), &results));
        }
    }

    /// A counter whose `value` is where it starts. It takes at most six steps.
    fn counter(&mut self) -> Counter {
        use BinaryOp::*;
        let ty = self.dice.pick(&[Type::I32, Type::U32]);
        let low = self.dice.pick(&[0, 0, 0, 1, if ty == Type::I32 { -2 } else { 2 }]);
        let (low, mut high) = (self.b.int(ty, low), self.b.int(ty, self.dice.within(0..=4).into()));
        if self.dice.one_in(3) {
            let (any, mask) = (self.value(ty), self.b.int(ty, 3));
            high = self.b.and(any, mask);
        }
        let (one, two) = (self.b.int(ty, 1), self.b.int(ty, 2));
        let tested_last = self.dice.one_in(3);
        let (value, step, test) = match self.dice.within(0..=7) {
            // These two end only because the counter wraps.
            6 => {
                let top: i64 = if ty == Type::I32 { i32::MAX.into() } else { u32::MAX.into() };
                // Lavapipe unrolls this loop wrongly if it can work out the start.
                let index = self.b.load(self.world.indices[0]);
                let sum = self.b.index(self.world.sums, index);
                let sum = self.b.load(sum);
                let opaque = self.b.convert(ty.scalar().expect("it is an integer"), sum);
                let (bit, near_top) = (self.b.and(opaque, one), self.b.int(ty, top - 2));
                (self.b.add(near_top, bit), (Add, one), (Greater, two))
            }
            7 if ty == Type::U32 => (high, (Subtract, one), (LessEqual, high)),
            0 if !tested_last => (high, (Subtract, one), (Greater, low)),
            1 if ty == Type::I32 => (high, (Subtract, one), (GreaterEqual, low)),
            2 => (low, (Add, one), (LessEqual, high)),
            3 => (low, (Add, two), (Less, high)),
            _ => (low, (Add, one), (Less, high)),
        };
        let variable = self.dice.one_in(2).then(|| self.b.var(value));
        Counter { value, variable, step, test, tested_last }
    }

    fn some_types(&mut self) -> Vec<Type> {
        (0..self.dice.pick(&[0, 0, 1, 2])).map(|_| self.world.any_type(&mut self.dice)).collect()
    }

    /// Other values of the same types.
    fn values_like(&mut self, models: Vec<Value>) -> Vec<Value> {
        models.into_iter().map(|model| self.value(self.b.ty(model))).collect()
    }

    fn open(&mut self, control: Control, kind: Kind) {
        for ty in self.some_types() {
            self.b.body.add_result(control, ty);
        }
        let mut remaining: Vec<_> = self.b.body.blocks(control).rev().collect();
        let first = remaining.pop().expect("a control instruction has a block");
        let outer = std::mem::replace(&mut self.b.position, Position::End(first));
        self.scopes.push(Scope { control, remaining, outer, outer_values: self.pool.len(), kind });
    }

    /// Ends the current block in the ordinary way.
    pub fn close(&mut self) {
        let Some(&Scope { control, kind, .. }) = self.scopes.last() else { return self.compute() };
        match kind {
            Kind::If | Kind::Switch => self.exit(control),
            Kind::Body { .. } => self.continue_at(self.scopes.len() - 1),
            Kind::Continuing(counter) => self.repeat(control, counter),
        }
        self.next_block();
    }

    /// Ends the current block with a `return`, a `break` or a `continue`.
    pub fn jump(&mut self) {
        let innermost =
            |test: fn(&Kind) -> bool| self.scopes.iter().rposition(|scope| test(&scope.kind));
        let continuing = innermost(|kind| matches!(kind, Kind::Continuing(_)));
        let breakable = innermost(|kind| matches!(kind, Kind::Switch | Kind::Body { .. }))
            .filter(|&at| Some(at) > continuing);
        let body =
            innermost(|kind| matches!(kind, Kind::Body { .. })).filter(|&at| Some(at) > continuing);
        match (self.dice.within(0..=4), breakable, body) {
            (0 | 1, _, Some(at)) => self.continue_at(at),
            (0..=3, Some(at), _) => self.exit(self.scopes[at].control),
            _ if continuing.is_none() && !self.scopes.is_empty() => {
                self.converged = false;
                self.leave_function();
            }
            _ => return self.compute(),
        }
        self.next_block();
    }

    pub fn leave_function(&mut self) {
        let ty = self.b.module.functions[self.b.function].result;
        let result = Vec::from_iter((ty != Type::VOID).then(|| self.value(ty)));
        self.b.terminate(Op::Return, &result);
    }

    fn exit(&mut self, control: Control) {
        let results = self.values_like(self.b.body.results(control).to_vec());
        self.b.terminate(Op::Exit(control), &results);
    }

    fn continue_at(&mut self, depth: usize) {
        let control = self.scopes[depth].control;
        let continuing = self.b.body.block_pair(control)[1];
        let arguments = self.values_like(self.b.body.params(continuing).to_vec());
        self.b.terminate(Op::Continue(control), &arguments);
        let defined =
            self.scopes.get(depth + 1).map_or(self.pool.len(), |inner| inner.outer_values);
        if let Kind::Body { visible, .. } = &mut self.scopes[depth].kind {
            visible.get_or_insert(defined);
        }
    }

    fn repeat(&mut self, control: Control, counter: Counter) {
        let current = counter.variable.map_or(counter.value, |variable| self.b.load(variable));
        let next = self.b.binary(counter.step.0, current, counter.step.1);
        let mut params = self.b.body.params(self.b.body.block_pair(control)[0]).to_vec();
        let mut operands = Vec::new();
        match counter.variable {
            Some(variable) => self.b.store(variable, next),
            None => {
                params.remove(0);
                operands.push(next);
            }
        }
        operands.extend(self.values_like(params));
        if !counter.tested_last {
            return self.b.terminate(Op::Repeat, &operands);
        }
        let more = self.b.binary(counter.test.0, next, counter.test.1);
        operands.insert(0, self.b.unary(UnaryOp::Not, more));
        operands.extend(self.values_like(self.b.body.results(control).to_vec()));
        self.b.terminate(Op::BreakIf, &operands);
    }

    /// Goes on to the scope's next block, or else to what follows the scope.
    fn next_block(&mut self) {
        let mut scope = self.scopes.pop().expect("a block has just ended");
        let mut in_scope = scope.outer_values;
        if let Kind::Body { counter, visible } = scope.kind {
            (scope.kind, in_scope) = (Kind::Continuing(counter), visible.unwrap_or(in_scope));
        }
        self.pool.truncate(in_scope);
        let (position, new_values) = match scope.remaining.pop() {
            Some(block) => (Position::End(block), self.b.body.params(block).to_vec()),
            None => (scope.outer, self.b.body.results(scope.control).to_vec()),
        };
        self.b.position = position;
        if position != scope.outer {
            self.scopes.push(scope);
        }
        new_values.into_iter().for_each(|value| self.publish(value));
    }

    /// Often a comparison with a small bound, after which the compared value is a likely index.
    fn condition(&mut self) -> Value {
        use BinaryOp::*;
        if self.dice.one_in(3) {
            return self.value(Type::BOOL);
        }
        let ty = self.dice.pick(&[Type::I32, Type::U32]);
        let (value, bound) = (self.value(ty), self.b.int(ty, self.dice.within(0..=5).into()));
        self.keep(value);
        let op = self.dice.pick(&[Less, Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual]);
        if self.dice.one_in(4) {
            self.b.binary(op, bound, value)
        } else {
            self.b.binary(op, value, bound)
        }
    }
}
