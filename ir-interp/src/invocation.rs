//! One invocation: its calls, its control flow and its instructions.

use sinopia_ir_core::eval::{self, Mode, Numeric};
use sinopia_ir_core::{
    Block, Body, Builtin, Control, Function, FunctionId, Inst, Length, Literal, LocalIndex, Op,
    Type, TypeKind, Value, ValueKind,
};

use crate::data::Data;
use crate::memory::{Place, loaded_size};
use crate::workgroup::Machine;
use crate::{Error, Printed, Result};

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
    values: Vec<Data>,
    stack_base: usize,
    /// The bytes that the frame holds outside the stack.
    reserved: u64,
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

    /// The type of an operand of the current instruction.
    pub fn operand_type(&self, frame: &Frame<'p>, index: usize) -> Type {
        self.program.module.type_of(frame.body(), frame.body().operand(frame.inst, index))
    }

    fn compute(&mut self, frame: &mut Frame<'p>, op: Op, operands: &[Data]) -> Result<Data> {
        let (module, ty) = (&*self.program.module, frame.body().ty(frame.inst));
        match (op, operands) {
            (Op::Var, _) => self.variable(frame, module.types.pointee(ty), operands.first()),
            (Op::Load, [pointer]) => self.load(frame, pointer.place()?),
            (Op::Store, [pointer, value]) => {
                self.memory.store(module, pointer.place()?, self.operand_type(frame, 1), value)?;
                Ok(Data::Nothing)
            }
            (Op::Access, [base, indices @ ..]) => self.access(frame, base.clone(), indices),
            (Op::Insert, [whole, part, indices @ ..]) => {
                self.reserve_result(frame)?;
                self.insert(whole, ty, part, indices)
            }
            (Op::Mention, _) => Ok(Data::Nothing),
            (Op::NonUniform, [index]) => Ok(index.clone()),
            (Op::Printf(format), _) => {
                let format = module.strings[format].clone();
                self.report.printed.push(Printed { format, arguments: numerics(operands)? });
                Ok(Data::Nothing)
            }
            (Op::Offset, [address, count]) => {
                let layout =
                    module.types.layout(module.types.pointee(ty)).map_err(|_| Error::Invalid)?;
                let stride = u64::from(layout.size).next_multiple_of(layout.align.into());
                let distance = (count.literal()?.to_int() as u64).wrapping_mul(stride);
                Ok(Data::Pointer(Place::at_address(address.place()?.offset.wrapping_add(distance))))
            }
            (Op::Bitcast, [Data::Pointer(place)]) => {
                Ok(match module.types.kind(module.types.pointee(ty)) {
                    _ if ty.is_numeric() => {
                        reinterpret(ty, Literal::from(place.offset).into())?.into()
                    }
                    TypeKind::Buffer(Length::Fixed(bytes)) => {
                        let end = place.end.min(place.offset + u64::from(bytes));
                        Data::Pointer(Place::new(place.region, place.offset, end))
                    }
                    _ => Data::Pointer(Place::new(place.region, place.offset, place.end)),
                })
            }
            (Op::Bitcast, [address]) if !ty.is_numeric() => {
                let address = reinterpret(Type::U64, *address.numeric()?)?;
                Ok(Data::Pointer(Place::at_address(address.lane(0).bits())))
            }
            (Op::Construct, _) => construct(ty, operands),
            (Op::Builtin(builtin @ (Builtin::Frexp | Builtin::Modf)), [value]) => {
                Ok(Data::Composite(eval::split(builtin, value.numeric()?)?.map(Data::from).into()))
            }
            (_, [a, b]) if eval::is_evaluable(op) => {
                Ok(eval::apply(Mode::Runtime, op, ty, &[*a.numeric()?, *b.numeric()?])?.into())
            }
            _ if eval::is_evaluable(op) => {
                Ok(eval::apply(Mode::Runtime, op, ty, &numerics(operands)?)?.into())
            }
            (Op::Builtin(builtin), _) => {
                self.builtin(builtin, ty, self.operand_type(frame, 0), operands)
            }
            _ => Err(Error::Unsupported(format!("`{op}`"))),
        }
    }

    /// The value of the current instruction's type that lies at `place`.
    pub fn load(&mut self, frame: &mut Frame<'p>, place: Place) -> Result<Data> {
        self.reserve_result(frame)?;
        self.memory.load(&self.program.module, place, frame.body().ty(frame.inst))
    }

    /// Counts the room for the current instruction's result, the first time that it runs.
    fn reserve_result(&mut self, frame: &mut Frame<'p>) -> Result<()> {
        if matches!(frame.values[frame.inst.index()], Data::Nothing) {
            let bytes = loaded_size(&self.program.module.types, frame.body().ty(frame.inst));
            self.memory.reserve(bytes)?;
            frame.reserved += bytes;
        }
        Ok(())
    }

    fn insert(&mut self, whole: &Data, ty: Type, part: &Data, indices: &[Data]) -> Result<Data> {
        let Some((index, deeper)) = indices.split_first() else { return Ok(part.clone()) };
        let (module, index) = (&*self.program.module, index.literal()?.bits() as u32);
        let length = module.types.length(ty).and_then(Length::fixed).ok_or(Error::Invalid)?;
        self.memory.spend(length.into())?;
        let elements = (0..length).map(|i| whole.element(&module.constants, i));
        let mut elements = elements.collect::<Result<Vec<_>>>()?;
        let (slot, inner) = elements
            .get_mut(index as usize)
            .zip(module.types.element(ty, index))
            .ok_or(Error::Invalid)?;
        *slot = self.insert(slot, inner, part, deeper)?;
        construct(ty, &elements)
    }

    fn variable(&mut self, frame: &Frame<'p>, ty: Type, initial: Option<&Data>) -> Result<Data> {
        let module = &*self.program.module;
        let place = match frame.values[frame.inst.index()] {
            Data::Pointer(earlier) => {
                self.memory.spend(earlier.bytes_left() / 1024)?;
                self.memory.stack[earlier.offset as usize..earlier.end as usize].fill(0);
                earlier
            }
            _ => self.memory.push(module.types.size(ty).into())?,
        };
        match initial {
            Some(Data::Constant(constant)) if module.constants.is_zero(*constant) => {}
            Some(value) => self.memory.store(module, place, ty, value)?,
            None => {}
        }
        Ok(Data::Pointer(place))
    }

    fn access(&mut self, frame: &Frame<'p>, mut base: Data, indices: &[Data]) -> Result<Data> {
        let module = &*self.program.module;
        let mut ty = module.types.pointee(self.operand_type(frame, 0));
        let through_pointer = matches!(base, Data::Pointer(_));
        for index in indices {
            if through_pointer {
                let place = base.place()?;
                let index =
                    self.index(frame, index.literal()?, place.length(&module.types, ty)?)?;
                let (place, element) = place.element(&module.types, ty, index)?;
                (base, ty) = (Data::Pointer(place), element);
            } else {
                let length =
                    module.types.length(ty).and_then(Length::fixed).ok_or(Error::Invalid)?;
                let index = self.index(frame, index.literal()?, length)?;
                base = base.element(&module.constants, index)?;
                ty = module.types.element(ty, index).ok_or(Error::Invalid)?;
            }
        }
        Ok(base)
    }

    fn index(&mut self, frame: &Frame<'p>, index: Literal, length: u32) -> Result<u32> {
        Mode::Const.index(index, length).or_else(|error| {
            if self.settings.strict_bounds {
                let (function, span) = (frame.function.name.clone(), frame.body().span(frame.inst));
                return Err(Error::OutOfBounds { function, span, error });
            }
            self.report.clamped_indices += 1;
            Ok(Mode::Runtime.index(index, length)?)
        })
    }
}

fn construct(ty: Type, parts: &[Data]) -> Result<Data> {
    match ty.is_numeric() {
        true => Ok(eval::apply(Mode::Runtime, Op::Construct, ty, &numerics(parts)?)?.into()),
        false => Ok(Data::Composite(parts.into())),
    }
}

pub(crate) fn numerics(operands: &[Data]) -> Result<Vec<Numeric>> {
    operands.iter().map(|operand| operand.numeric().copied()).collect()
}

pub(crate) fn reinterpret(ty: Type, value: Numeric) -> Result<Numeric> {
    Ok(eval::apply(Mode::Runtime, Op::Bitcast, ty, &[value])?)
}
