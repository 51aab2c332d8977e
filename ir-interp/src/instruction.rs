//! The instructions that do not steer control flow.

use sinopia_ir_core::eval::{self, Mode, Numeric};
use sinopia_ir_core::{Builtin, Length, Literal, LocalIndex, Name, Op, Type, TypeKind};

use crate::data::Data;
use crate::invocation::Frame;
use crate::memory::{Place, loaded_size};
use crate::workgroup::Machine;
use crate::{Error, Printed, Result};

impl<'p> Machine<'p, '_> {
    /// The type of an operand of the current instruction.
    pub fn operand_type(&self, frame: &Frame<'p>, index: usize) -> Type {
        self.program.module.type_of(frame.body(), frame.body().operand(frame.inst, index))
    }

    pub fn compute(&mut self, frame: &mut Frame<'p>, op: Op, operands: &[Data]) -> Result<Data> {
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
            (Op::Printf(format), _) => self.print(&module.strings[format], operands),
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
            (Op::Construct, _) => self.reserve_result(frame).and_then(|()| construct(ty, operands)),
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

    fn print(&mut self, format: &Name, arguments: &[Data]) -> Result<Data> {
        // Twice the record, since the list of them grows by doubling.
        self.memory
            .keep((2 * size_of::<Printed>() + arguments.len() * size_of::<Numeric>()) as u64)?;
        let (format, mut arguments) = (format.clone(), numerics(arguments)?);
        arguments.shrink_to_fit();
        self.report.printed.push(Printed { format, arguments });
        Ok(Data::Nothing)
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
