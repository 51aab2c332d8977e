//! One invocation: its calls and its control flow.

use sinopia_ir_core::{
    Block, Body, Control, Function, FunctionId, Inst, Literal, LocalIndex, Op, Value, ValueKind,
};

use crate::data::Data;
use crate::workgroup::Machine;
use crate::{Error, Result};

/// An invocation that has not finished.
pub(crate) struct Invocation<'p> {
    /// Its `local_invocation_index`.
    pub index: u32,
    pub frame: Frame<'p>,
    pub callers: Vec<Frame<'p>>,
    /// Its stack, while another invocation runs.
    pub stack: Vec<u8>,
}

/// One call of a function.
pub(crate) struct Frame<'p> {
    pub id: FunctionId,
    pub function: &'p Function,
    /// The instruction that runs next, or that the frame waits at.
    pub inst: Inst,
    /// The last result of each instruction. For a loop, it is the number of the iteration.
    pub values: Vec<Data>,
    stack_base: usize,
    /// The bytes that the frame holds outside the stack.
    pub reserved: u64,
}

impl<'p> Frame<'p> {
    pub fn body(&self) -> &'p Body {
        &self.function.body
    }

    pub fn iteration(&self, inst: Inst) -> u64 {
        self.values[inst.index()].literal().map_or(0, Literal::bits)
    }

    /// Gives the current instruction its result, and goes on to the next.
    pub fn complete(&mut self, result: Data) -> Result<()> {
        self.values[self.inst.index()] = result;
        self.inst = self.body().next(self.inst).ok_or(Error::Invalid)?;
        Ok(())
    }

    fn assign(&mut self, targets: &[Value], values: &[Data]) -> Result<()> {
        for (target, value) in targets.iter().zip(values) {
            self.values[target.as_inst().ok_or(Error::Invalid)?.index()] = value.clone();
        }
        Ok(())
    }

    fn enter(&mut self, block: Block, arguments: &[Data]) -> Result<()> {
        self.inst = self.body().first(block).ok_or(Error::Invalid)?;
        self.assign(self.body().params(block), arguments)
    }

    fn exit(&mut self, control: Control, results: &[Data]) -> Result<()> {
        self.assign(self.body().results(control), results)?;
        self.inst = self.body().control_inst(control);
        self.complete(Data::Nothing)
    }

    /// The loop whose continuing block is running.
    fn current_loop(&self) -> Result<Control> {
        self.body()
            .block_of(self.inst)
            .and_then(|block| self.body().owner(block))
            .ok_or(Error::Invalid)
    }

    fn repeat(&mut self, control: Control, arguments: &[Data]) -> Result<()> {
        let inst = self.body().control_inst(control);
        self.values[inst.index()] = Literal::from(self.iteration(inst) + 1).into();
        self.enter(self.body().block_pair(control)[0], arguments)
    }

    fn break_if(&mut self, condition: bool, rest: &[Data]) -> Result<()> {
        let control = self.current_loop()?;
        let count = self.body().params(self.body().block_pair(control)[0]).len();
        let (arguments, results) = rest.split_at_checked(count).ok_or(Error::Invalid)?;
        if condition { self.exit(control, results) } else { self.repeat(control, arguments) }
    }
}

impl<'p> Machine<'p, '_> {
    pub fn call(&mut self, id: FunctionId, arguments: &[Data]) -> Result<Frame<'p>> {
        let function = &self.program.module.functions[id];
        let reserved = (function.body.inst_bound() * size_of::<Data>()) as u64;
        self.memory.reserve(reserved)?;
        let values = vec![Data::Nothing; function.body.inst_bound()];
        let inst = function.body.first(Body::ENTRY).ok_or(Error::Invalid)?;
        let mut frame =
            Frame { id, function, inst, values, stack_base: self.memory.stack.len(), reserved };
        frame.enter(Body::ENTRY, arguments)?;
        Ok(frame)
    }

    /// Runs an invocation until it must wait for others, and gives it back if so.
    pub fn resume(&mut self, mut invocation: Invocation<'p>) -> Result<Option<Invocation<'p>>> {
        self.memory.stack = std::mem::take(&mut invocation.stack);
        let mut operands = Vec::new();
        loop {
            self.memory.spend(1)?;
            let frame = &mut invocation.frame;
            self.read_operands(frame, &mut operands)?;
            match frame.body().op(frame.inst) {
                Op::Builtin(builtin) if builtin.uniformity().is_some() => {
                    invocation.stack = std::mem::take(&mut self.memory.stack);
                    return Ok(Some(invocation));
                }
                Op::Call(callee) => {
                    invocation.callers.push(std::mem::replace(frame, self.call(callee, &operands)?))
                }
                Op::Return => {
                    let base = if invocation.callers.is_empty() { 0 } else { frame.stack_base };
                    self.memory.bytes_used -=
                        frame.reserved + (self.memory.stack.len() - base) as u64;
                    self.memory.stack.truncate(base);
                    let Some(caller) = invocation.callers.pop() else { return Ok(None) };
                    *frame = caller;
                    frame.complete(operands.pop().unwrap_or_default())?;
                }
                op => self.step(frame, op, &operands)?,
            }
        }
    }

    pub fn read_operands(&self, frame: &Frame<'p>, operands: &mut Vec<Data>) -> Result<()> {
        operands.clear();
        for &operand in frame.body().operands(frame.inst) {
            operands.push(match frame.body().resolve(operand).kind() {
                ValueKind::Inst(inst) => frame.values[inst.index()].clone(),
                ValueKind::Const(constant) => self.program.constant(constant)?,
                ValueKind::Global(global) => Data::Pointer(self.program.globals[&global]),
                ValueKind::Immediate(word) => Literal::from(word).into(),
            });
        }
        Ok(())
    }

    fn step(&mut self, frame: &mut Frame<'p>, op: Op, operands: &[Data]) -> Result<()> {
        let body = frame.body();
        match (op, operands) {
            (Op::If(control), [condition]) => frame
                .enter(body.block_pair(control)[usize::from(!condition.literal()?.to_bool())], &[]),
            (Op::Switch(control), [selector]) => {
                frame.enter(self.case(body, control, selector.literal()?)?, &[])
            }
            (Op::Loop(control), _) => {
                frame.values[frame.inst.index()] = Data::Nothing;
                frame.enter(body.block_pair(control)[0], operands)
            }
            (Op::Exit(control), _) => frame.exit(control, operands),
            (Op::Continue(control), _) => frame.enter(body.block_pair(control)[1], operands),
            (Op::Repeat, _) => frame.repeat(frame.current_loop()?, operands),
            (Op::BreakIf, [condition, rest @ ..]) => {
                frame.break_if(condition.literal()?.to_bool(), rest)
            }
            (Op::Unreachable, _) => Err(Error::Unreachable(frame.function.name.clone())),
            _ => {
                let result = self.compute(frame, op, operands)?;
                frame.complete(result)
            }
        }
    }

    fn case(&self, body: &Body, switch: Control, selector: Literal) -> Result<Block> {
        let selects = |value: &Value| self.program.module.as_literal(*value) == Some(selector);
        let chosen =
            body.blocks(switch).find(|&block| body.case(block).selectors.iter().any(selects));
        chosen
            .or_else(|| body.blocks(switch).find(|&block| body.case(block).is_default))
            .ok_or(Error::Invalid)
    }
}
