//! The built-in functions that take a pointer: atomics, lengths and buffer views.

use sinopia_ir_core::eval::{self, Mode, Numeric};
use sinopia_ir_core::{BinaryOp, Builtin, Literal, Op, Type};

use crate::data::Data;
use crate::instruction::reinterpret;
use crate::memory::Place;
use crate::workgroup::Machine;
use crate::{Error, Result};

impl Machine<'_, '_> {
    /// `pointer` is the type of the first operand.
    pub fn builtin(
        &mut self,
        builtin: Builtin,
        ty: Type,
        pointer: Type,
        operands: &[Data],
    ) -> Result<Data> {
        let types = &self.program.module.types;
        match (builtin, operands) {
            (Builtin::ArrayLength, [Data::Pointer(place)]) => {
                Ok(Literal::from(place.length(types, types.pointee(pointer))?).into())
            }
            (Builtin::BufferLength, [Data::Pointer(place)]) => {
                Ok(Literal::from(place.bytes_left() as u32).into())
            }
            (
                Builtin::BufferView | Builtin::BufferArrayView,
                [Data::Pointer(place), offset, size @ ..],
            ) => {
                let size = size.first().map(Data::literal).transpose()?;
                self.view(*place, types.pointee(ty), offset.literal()?, size)
            }
            (_, [Data::Pointer(place), values @ ..]) if builtin.is_atomic() => {
                self.atomic(builtin, *place, types.pointee(pointer), values)
            }
            _ => Err(Error::Unsupported(format!("`{builtin}`"))),
        }
    }

    /// A view that does not fit starts where the buffer does, and is as small as can be.
    fn view(
        &self,
        buffer: Place,
        ty: Type,
        offset: Literal,
        size: Option<Literal>,
    ) -> Result<Data> {
        let types = &self.program.module.types;
        let align = types.layout(ty).map_err(|_| Error::Invalid)?.align;
        let (offset, least) = (offset.bits() & !u64::from(align - 1), types.least_size(ty).into());
        let needed = size.map_or(0, Literal::bits).max(least);
        let (offset, needed) =
            if offset + needed <= buffer.bytes_left() { (offset, needed) } else { (0, least) };
        let start = buffer.offset + offset;
        Ok(Data::Pointer(Place::new(
            buffer.region,
            start,
            size.map_or(buffer.end, |_| start + needed),
        )))
    }

    fn atomic(
        &mut self,
        builtin: Builtin,
        place: Place,
        ty: Type,
        values: &[Data],
    ) -> Result<Data> {
        use Builtin::*;
        let module = &*self.program.module;
        let old = *self.memory.load(module, place, ty)?.numeric()?;
        let Some(value) = values.last().map(Data::numeric).transpose()?.copied() else {
            return Ok(old.into());
        };
        let mut result = old.into();
        let new = match builtin {
            AtomicStore | AtomicExchange => value,
            AtomicCompareExchangeWeak => {
                let exchanged = *values[0].numeric()? == old;
                result = Data::Composite([result, Literal::from(exchanged).into()].into());
                if exchanged { value } else { old }
            }
            AtomicStoreMax | AtomicStoreMin => {
                let wide =
                    combine(builtin, reinterpret(Type::U64, old)?, reinterpret(Type::U64, value)?)?;
                reinterpret(old.ty(), wide)?
            }
            _ => combine(builtin, old, value)?,
        };
        self.memory.store(module, place, ty, &new.into())?;
        Ok(result)
    }
}

/// One step of an atomic or a subgroup operation.
pub(crate) fn combine(builtin: Builtin, a: Numeric, b: Numeric) -> Result<Numeric> {
    use Builtin::*;
    let op = match builtin {
        AtomicAdd | SubgroupAdd | SubgroupExclusiveAdd | SubgroupInclusiveAdd => {
            Op::Binary(BinaryOp::Add)
        }
        SubgroupMul | SubgroupExclusiveMul | SubgroupInclusiveMul => Op::Binary(BinaryOp::Multiply),
        AtomicSub => Op::Binary(BinaryOp::Subtract),
        AtomicAnd | SubgroupAnd | SubgroupAll => Op::Binary(BinaryOp::And),
        AtomicOr | SubgroupOr | SubgroupAny => Op::Binary(BinaryOp::Or),
        AtomicXor | SubgroupXor => Op::Binary(BinaryOp::Xor),
        AtomicMax | AtomicStoreMax | SubgroupMax => Op::Builtin(Max),
        AtomicMin | AtomicStoreMin | SubgroupMin => Op::Builtin(Min),
        _ => return Err(Error::Unsupported(format!("`{builtin}`"))),
    };
    Ok(eval::apply(Mode::Runtime, op, a.ty(), &[a, b])?)
}
