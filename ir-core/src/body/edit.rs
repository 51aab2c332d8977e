//! Changing a body. Nothing here checks types; [`Builder`](crate::Builder) does.

use super::{
    Block, BlockData, Body, Case, Control, ControlData, Inst, InstData, Link, List, Position, id_at,
};
use crate::op_set::OpBit;
use crate::{Name, Op, Span, Type, Value};

/// Adding.
impl Body {
    /// Adds an instruction. Control instructions come from [`Self::insert_if`] and its kin.
    #[inline]
    pub fn insert(
        &mut self,
        position: Position,
        op: Op,
        ty: Type,
        operands: &[Value],
        span: Span,
    ) -> Inst {
        let link = self.make_room(id_at(self.insts.len()), position);
        self.create(op, ty, operands, span, link)
    }

    /// Adds an `if` with two empty blocks.
    pub fn insert_if(&mut self, position: Position, condition: Value, span: Span) -> Control {
        self.insert_control(position, Op::If, &[condition], 2, span)
    }

    /// Adds a `loop` with an empty body and an empty continuing block.
    pub fn insert_loop(&mut self, position: Position, initial: &[Value], span: Span) -> Control {
        self.insert_control(position, Op::Loop, initial, 2, span)
    }

    /// Adds a `switch` with `cases` empty blocks. Each needs a [`Self::set_case`].
    pub fn insert_switch(
        &mut self,
        position: Position,
        selector: Value,
        cases: usize,
        span: Span,
    ) -> Control {
        self.insert_control(position, Op::Switch, &[selector], cases, span)
    }

    fn insert_control(
        &mut self,
        position: Position,
        op: fn(Control) -> Op,
        operands: &[Value],
        blocks: usize,
        span: Span,
    ) -> Control {
        let control = id_at(self.controls.len());
        let inst = self.insert(position, op(control), Type::VOID, operands, span);
        let block = BlockData { owner: Some(control).into(), ..BlockData::default() };
        let blocks = self.blocks.alloc_many(std::iter::repeat_n(block, blocks));
        self.controls.alloc(ControlData { inst, blocks, results: List::default() })
    }

    /// Says when a block of a `switch` runs.
    pub fn set_case(&mut self, block: Block, case: Case<'_>) {
        self.blocks[block].selectors = self.pooled(case.selectors);
        self.blocks[block].is_default = case.is_default;
    }

    /// Gives a block one more parameter.
    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.create(Op::Param, ty, &[], Span::NONE, Link::default()).into();
        self.blocks[block].params = self.extended(self.blocks[block].params, &[param]);
        param
    }

    /// Gives a control instruction one more result.
    pub fn add_result(&mut self, control: Control, ty: Type) -> Value {
        let result = self.create(Op::Result, ty, &[], Span::NONE, Link::default()).into();
        self.controls[control].results = self.extended(self.controls[control].results, &[result]);
        result
    }

    #[inline(always)]
    fn create(&mut self, op: Op, ty: Type, operands: &[Value], span: Span, link: Link) -> Inst {
        let (operands, bit) = (self.pooled(operands), OpBit::of(op));
        self.ops.insert(bit);
        self.index.insert(id_at(self.insts.len()), bit);
        self.insts.alloc(InstData { op, ty, operands, link, span, bit })
    }

    #[inline]
    pub(super) fn pooled(&mut self, values: &[Value]) -> List {
        let start = self.pool.len() as u32;
        // Most lists are too short to be worth a call to `memcpy`.
        match *values {
            [] => {}
            [a] => self.pool.push(a),
            [a, b] => self.pool.extend([a, b]),
            [a, b, c] => self.pool.extend([a, b, c]),
            _ => self.pool.extend_from_slice(values),
        }
        List { start, len: values.len() as u32 }
    }

    /// A list can grow only at the end of the pool, so it moves there unless it is there already.
    fn extended(&mut self, mut list: List, more: &[Value]) -> List {
        if list.range().end != self.pool.len() {
            let start = self.pool.len() as u32;
            self.pool.extend_from_within(list.range());
            list.start = start;
        }
        list.len += self.pooled(more).len;
        list
    }
}

/// Changing.
impl Body {
    /// Makes an instruction do something else. Its uses stay as they are.
    #[inline(always)]
    pub fn rewrite(&mut self, inst: Inst, op: Op, ty: Type, operands: &[Value]) {
        self.set_op(inst, op);
        self.set_type(inst, ty);
        self.set_operands(inst, operands);
    }

    /// Changes what an instruction does, and keeps its type and operands.
    #[inline(always)]
    pub fn set_op(&mut self, inst: Inst, op: Op) {
        let data = &mut self.insts[inst];
        (data.op, data.bit) = (op, OpBit::of(op));
        self.ops.insert(data.bit);
        self.index.insert(inst, data.bit);
    }

    /// Changes the type of an instruction's result.
    #[inline]
    pub fn set_type(&mut self, inst: Inst, ty: Type) {
        self.insts[inst].ty = ty;
    }

    /// Changes all of an instruction's operands.
    #[inline(always)]
    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        let list = &mut self.insts[inst].operands;
        if operands.len() <= list.len as usize {
            list.len = operands.len() as u32;
            self.pool[list.range()]
                .iter_mut()
                .zip(operands)
                .for_each(|(slot, &operand)| *slot = operand);
        } else {
            self.insts[inst].operands = self.pooled(operands);
        }
    }

    /// Adds operands after those that an instruction has.
    pub fn push_operands(&mut self, inst: Inst, more: &[Value]) {
        self.insts[inst].operands = self.extended(self.insts[inst].operands, more);
    }

    /// An instruction's operands, to change.
    #[inline]
    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Value] {
        &mut self.pool[self.insts[inst].operands.range()]
    }

    /// Changes which parameters a block has.
    pub fn set_params(&mut self, block: Block, params: &[Value]) {
        self.blocks[block].params = self.pooled(params);
    }

    /// Changes which results a control instruction has.
    pub fn set_results(&mut self, control: Control, results: &[Value]) {
        self.controls[control].results = self.pooled(results);
    }

    /// Names an instruction's result.
    pub fn set_name(&mut self, inst: Inst, name: impl Into<Name>) {
        self.names.insert(inst, name.into());
    }

    /// Says where an instruction came from.
    pub fn set_span(&mut self, inst: Inst, span: Span) {
        self.insts[inst].span = span;
    }

    /// Passes the type of every instruction through `map`.
    #[inline]
    pub fn map_types(&mut self, mut map: impl FnMut(Type) -> Type) {
        for data in self.insts.values_mut() {
            data.ty = map(data.ty);
        }
    }
}

/// Removing.
impl Body {
    /// Removes an instruction that nothing uses, with all that is in any blocks that it owns.
    #[inline]
    pub fn remove(&mut self, inst: Inst) {
        if let Some(control) = self.op(inst).control() {
            self.remove_contents(control);
        }
        self.retire(inst);
    }

    fn remove_contents(&mut self, control: Control) {
        let mut pending = vec![control];
        while let Some(control) = pending.pop() {
            self.retire_all(self.controls[control].results);
            for block in self.blocks(control) {
                self.retire_all(self.blocks[block].params);
                while let Some(inner) = self.last(block) {
                    pending.extend(self.op(inner).control());
                    self.retire(inner);
                }
            }
        }
    }

    /// Retires parameters or results, but keeps what any of them was replaced with.
    fn retire_all(&mut self, list: List) {
        for index in list.range() {
            if let Some(inst) =
                self.pool[index].as_inst().filter(|&inst| self.op(inst) != Op::Removed)
            {
                self.retire(inst);
            }
        }
    }

    #[inline(always)]
    pub(super) fn retire(&mut self, inst: Inst) {
        self.unlink(inst);
        let data = &mut self.insts[inst];
        (data.op, data.bit, data.operands.len) = (Op::Removed, OpBit::of(Op::Removed), 0);
    }
}
