//! Range analysis: what is known about integers at each point of a function.
//!
//! One forward walk gives each integer an interval. Branches narrow the intervals for the code that
//! they guard, and loop counters are recognised by their shape, so nothing is visited twice.

mod condition;
mod counter;
mod inputs;
mod range;

use sinopia_ir_core::{
    Block, Body, Builder, Builtin, ConstKind, Control, Inst, LocalIndex, Op, Scalar, Step, Type,
    Value, ValueKind, Walk,
};
use smallvec::SmallVec;

use self::condition::{Relation, relations, truth_after};
use self::inputs::{builtin_range, input_range};
pub(crate) use self::range::Range;

/// The default is all zeros, and says nothing.
#[derive(Clone, Copy, Default)]
struct Fact {
    range: Range,
    /// Without a range, the value may be anything that its type holds.
    has_range: bool,
    /// The index plus one of an `arrayLength` that the value is less than.
    below: u32,
}

/// One visit to a block.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    depth: u32,
    visit: u32,
}

/// What is known at the current point of a walk. The buffers serve every function in turn.
#[derive(Default)]
pub(crate) struct Ranges {
    facts: Vec<Fact>,
    /// The facts to put back as blocks end.
    undo: SmallVec<[(Inst, Fact); 8]>,
    /// For each open block, where its part of `undo` begins, and the number of the visit.
    marks: SmallVec<[(usize, u32); 16]>,
    visits: u32,
    is_finite_loop: bool,
}

impl Ranges {
    /// Calls `visit` on each instruction, with what is known just before it, until it gives
    /// `false`. To keep what is known about a result, `visit` changes the instruction and does not
    /// replace it.
    pub fn walk(
        &mut self,
        b: &mut Builder<'_>,
        mut visit: impl FnMut(&mut Builder<'_>, Inst, &Self) -> bool,
    ) {
        super::reset(&mut self.facts, b.body.inst_bound());
        self.undo.clear();
        self.marks.clear();
        let mut walk = Walk::new(Body::ENTRY);
        while let Some(step) = walk.next(&b.body) {
            match step {
                Step::Enter(block) => self.enter(b, block),
                Step::Leave(_) => {
                    let (mark, _) = self.marks.pop().unwrap_or_default();
                    for &(inst, fact) in self.undo[mark..].iter().rev() {
                        self.facts[inst.index()] = fact;
                    }
                    self.undo.truncate(mark);
                }
                Step::End(control) => {
                    let inst = b.body.control_inst(control);
                    if let Op::If(_) = b.body.op(inst)
                        && let Some(truth) = truth_after(&b.body, control)
                    {
                        self.assume(b, &relations(&b.body, b.body.operand(inst, 0), truth));
                    }
                }
                Step::Inst(inst) => {
                    if let Op::Loop(control) = b.body.op(inst) {
                        self.find_counters(b, control);
                    } else if !matches!(b.body.op(inst), Op::Load)
                        && let Some(whole) = b.body.ty(inst).scalar().and_then(Range::of_type)
                    {
                        let range = self.result_range(b, inst).filter(|range| range.within(whole));
                        self.set_range(inst.into(), range);
                    }
                    if !visit(b, inst, self) {
                        break;
                    }
                }
            }
        }
    }

    /// The block that the walk is in.
    pub fn scope(&self) -> Scope {
        let visit = self.marks.last().map_or(0, |&(_, visit)| visit);
        Scope { depth: self.marks.len() as u32 - 1, visit }
    }

    /// Whether the walk is still inside a block, so that what was made there can be used.
    pub fn is_inside(&self, Scope { depth, visit }: Scope) -> bool {
        self.marks.get(depth as usize).is_some_and(|&(_, open)| open == visit)
    }

    /// The range of an integer, or of all components of an integer vector.
    #[inline(always)]
    pub fn of(&self, b: &Builder<'_>, value: Value) -> Option<Range> {
        match self.facts.get(value.local_index()) {
            Some(fact) if fact.has_range => Some(fact.range),
            _ => self.without_fact(b, value),
        }
    }

    fn without_fact(&self, b: &Builder<'_>, value: Value) -> Option<Range> {
        let constants = &b.module.constants;
        let whole = || Range::of_type(b.ty(value).scalar()?);
        match value.kind() {
            ValueKind::Inst(inst) => Range::of_type(b.body.ty(inst).scalar()?),
            ValueKind::Const(constant)
                if let (Some(number), Type::U32 | Type::I32) =
                    (constants.as_index(constant), constants.ty(constant)) =>
            {
                Some(Range::exactly(number.into()))
            }
            ValueKind::Const(constant) => match constants.kind(constant) {
                ConstKind::Scalar(literal) => Range::of_type(literal.scalar())
                    .map(|_| Range::exactly(literal.to_int() as i64)),
                ConstKind::Splat(component) if b.ty(value).is_vector() => {
                    self.of(b, component.into())
                }
                ConstKind::Composite(components) if b.ty(value).is_vector() => {
                    self.hull(b, components.iter().map(|&c| c.into()))
                }
                _ => whole(),
            },
            ValueKind::Global(_) | ValueKind::Immediate(_) => None,
        }
    }

    /// The pointer to a runtime-sized array whose length `value` is known to be less than.
    pub fn array_above(&self, body: &Body, value: Value) -> Option<Value> {
        let length = self.facts.get(value.local_index())?.below.checked_sub(1)?;
        Some(body.operand(Inst::from_raw(length.into()), 0))
    }

    /// Whether the loop being visited provably ends.
    pub fn is_finite_loop(&self) -> bool {
        self.is_finite_loop
    }

    fn hull(&self, b: &Builder<'_>, mut values: impl Iterator<Item = Value>) -> Option<Range> {
        let first = self.of(b, b.body.resolve(values.next()?))?;
        values.try_fold(first, |hull, value| Some(hull.hull(self.of(b, b.body.resolve(value))?)))
    }

    #[inline]
    fn set_range(&mut self, value: Value, range: Option<Range>) {
        if let Some((fact, range)) = self.facts.get_mut(value.local_index()).zip(range) {
            (fact.range, fact.has_range) = (range, true);
        }
    }

    fn enter(&mut self, b: &Builder<'_>, block: Block) {
        self.visits += 1;
        self.marks.push((self.undo.len(), self.visits));
        let Some(control) = b.body.owner(block) else {
            for (param, &value) in
                b.module.functions[b.function].params.iter().zip(b.body.params(block))
            {
                self.set_range(
                    value,
                    param.io.builtin.and_then(|builtin| builtin_range(b, builtin, None)),
                );
            }
            return;
        };
        let (inst, is_first) =
            (b.body.control_inst(control), block == b.body.blocks(control).start());
        match b.body.op(inst) {
            Op::If(_) => self.assume(b, &relations(&b.body, b.body.operand(inst, 0), is_first)),
            Op::Loop(_) if !is_first => self.assume(b, &counter::entry_relations(&b.body, control)),
            _ => {}
        }
    }

    fn find_counters(&mut self, b: &Builder<'_>, control: Control) {
        let counters = counter::counters(b, self, control);
        self.is_finite_loop = !counters.is_empty();
        for counter in counters {
            self.set_range(counter.param, Some(counter.range));
        }
    }

    /// Narrows ranges until the current block ends.
    fn assume(&mut self, b: &Builder<'_>, relations: &[Relation]) {
        for &relation in relations {
            let (Relation::Ordered { small: left, large: right, .. }
            | Relation::Unequal(left, right)) = relation;
            let Some((x, y)) = self.of(b, left).zip(self.of(b, right)) else { continue };
            match relation {
                Relation::Ordered { gap, .. } => {
                    let below = b
                        .body
                        .defined_by(right, Op::Builtin(Builtin::ArrayLength))
                        .filter(|_| gap == 1);
                    self.narrow(left, Range::new(x.low, x.high.min(y.high - gap)), below);
                    self.narrow(right, Range::new(y.low.max(x.low + gap), y.high), None);
                }
                Relation::Unequal(..) if y == Range::exactly(x.low) => {
                    self.narrow(left, Range::new(x.low + 1, x.high), None)
                }
                Relation::Unequal(..) => {}
            }
        }
    }

    fn narrow(&mut self, value: Value, range: Range, below: Option<Inst>) {
        // An empty range marks code that never runs, which may as well keep its checks.
        if let Some(inst) = value.as_inst().filter(|_| range.low <= range.high)
            && let Some(fact) = self.facts.get_mut(inst.index())
        {
            self.undo.push((inst, *fact));
            let below = below.map_or(fact.below, |length| length.index() as u32 + 1);
            *fact = Fact { range, has_range: true, below };
        }
    }

    /// The exact range of an integer result, before any wrapping.
    #[inline(always)]
    fn result_range(&self, b: &Builder<'_>, inst: Inst) -> Option<Range> {
        let (ty, operands) = (b.body.ty(inst), b.body.operands(inst));
        match (b.body.op(inst), operands) {
            (Op::Binary(op), &[left, right]) => {
                Range::apply(op, self.of(b, left)?, self.of(b, right)?, ty.scalar()?.bits())
            }
            _ => self.other_range(b, inst),
        }
    }

    #[inline(never)]
    fn other_range(&self, b: &Builder<'_>, inst: Inst) -> Option<Range> {
        let (ty, operands) = (b.body.ty(inst), b.body.operands(inst));
        let operand = |index| self.of(b, b.body.operand(inst, index));
        let bits = ty.scalar()?.bits();
        match b.body.op(inst) {
            Op::Convert if b.ty(operands[0]).scalar() == Some(Scalar::Bool) => {
                Some(Range::new(0, 1))
            }
            Op::Bitcast if b.ty(operands[0]).width() != ty.width() => None,
            Op::Convert | Op::Bitcast | Op::Swizzle(_) | Op::NonUniform => operand(0),
            Op::Access => input_range(b, inst).or_else(|| operand(0)),
            Op::Construct => self.hull(b, operands.iter().copied()),
            Op::Builtin(Builtin::Select) => Some(operand(0)?.hull(operand(1)?)),
            Op::Builtin(Builtin::Min) => Some(operand(0)?.min(operand(1)?)),
            Op::Builtin(Builtin::Max) => Some(operand(0)?.max(operand(1)?)),
            Op::Builtin(Builtin::Clamp) => Some(operand(0)?.max(operand(1)?).min(operand(2)?)),
            Op::Builtin(
                Builtin::CountOneBits | Builtin::CountLeadingZeros | Builtin::CountTrailingZeros,
            ) => Some(Range::new(0, bits.into())),
            _ => None,
        }
    }
}
