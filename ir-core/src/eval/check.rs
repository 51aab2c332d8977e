//! WGSL's rules for the constant operands of an operation that is not constant as a whole.

use super::functions::{check_clamp, check_edges, check_exponent};
use super::{EvalError, Mode, Numeric, Result, bits};
use crate::builtin::{self, Role};
use crate::{BinaryOp, Builtin, Const, Constants, Length, Literal, Op, Type, TypeKind, Types};

/// Checks those operands that are const-expressions or override-expressions: `x / 0`, `x << 32`,
/// `clamp(x, 2, 1)`, an index out of bounds, a texel offset, a view past its buffer, and the like.
///
/// `ty` is the type of the result. `values` has an entry for each of `operand_types`; those that
/// are `None` or deferred count as unknown.
pub fn check_operands(
    types: &Types,
    constants: &Constants,
    op: Op,
    ty: Type,
    operand_types: &[Type],
    values: &[Option<Const>],
) -> Result<()> {
    let operands = Operands { types, constants, operand_types, values };
    let Some(&first) = operand_types.first() else { return Ok(()) };
    match (op, ty.scalar()) {
        (Op::Access, _) => operands.indices(first),
        (Op::Binary(BinaryOp::Divide | BinaryOp::Remainder), Some(scalar))
            if scalar.is_integer() =>
        {
            operands.each(1, |divisor| {
                Mode::Const.forbid(divisor.bits() == 0, || EvalError::DivisionByZero)
            })
        }
        (Op::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight), Some(scalar))
            if !scalar.is_abstract() =>
        {
            operands.each(1, |amount| Mode::Const.check_shift(scalar, amount.bits() as u32))
        }
        (Op::Builtin(Builtin::Clamp), _) => {
            operands.pairs(1, |low, high| check_clamp(Mode::Const, low, high))
        }
        (Op::Builtin(Builtin::Smoothstep), _) => {
            operands.pairs(0, |a, b| check_edges(Mode::Const, a, b))
        }
        (Op::Builtin(Builtin::Ldexp), Some(scalar)) => {
            operands.each(1, |exponent| check_exponent(Mode::Const, scalar, exponent))
        }
        (Op::Builtin(Builtin::ExtractBits | Builtin::InsertBits), Some(scalar)) => operands
            .pairs(values.len().saturating_sub(2), |offset, count| {
                bits::field(Mode::Const, scalar, offset, count).map(drop)
            }),
        (Op::Builtin(builtin), _) if !builtin.is_const() => {
            operands.ranges(op)?;
            match (builtin, operand_types) {
                (Builtin::BufferView | Builtin::BufferArrayView, _) => operands.view(first, ty),
                (Builtin::SubgroupMatrixLoad, _) => operands.matrix_memory(first, ty, 2),
                (Builtin::SubgroupMatrixStore, &[_, _, matrix, ..]) => {
                    operands.matrix_memory(first, matrix, 3)
                }
                _ => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

struct Operands<'a> {
    types: &'a Types,
    constants: &'a Constants,
    operand_types: &'a [Type],
    values: &'a [Option<Const>],
}

impl Operands<'_> {
    fn value(&self, index: usize) -> Option<Const> {
        *self.values.get(index)?
    }

    fn numeric(&self, index: usize) -> Option<Numeric> {
        Numeric::load(self.constants, self.value(index)?).ok()
    }

    fn literal(&self, index: usize) -> Option<Literal> {
        self.constants.as_literal(self.value(index)?)
    }

    fn natural(&self, index: usize) -> Option<u32> {
        self.constants.as_index(self.value(index)?)
    }

    fn each(&self, index: usize, check: impl Fn(Literal) -> Result<()>) -> Result<()> {
        self.numeric(index).map_or(Ok(()), |value| value.lanes().try_for_each(check))
    }

    /// Checks the lanes of the operand at `index` with those of the next.
    fn pairs(&self, index: usize, check: impl Fn(Literal, Literal) -> Result<()>) -> Result<()> {
        let (Some(a), Some(b)) = (self.numeric(index), self.numeric(index + 1)) else {
            return Ok(());
        };
        a.lanes().zip(b.lanes()).try_for_each(|(a, b)| check(a, b))
    }

    fn indices(&self, base: Type) -> Result<()> {
        let mut ty = self.types.pointee(base);
        for position in 1..self.operand_types.len() {
            let element =
                match (self.literal(position), self.types.length(ty).and_then(Length::fixed)) {
                    (Some(index), Some(length)) => Mode::Const.index(index, length)?,
                    (Some(index), None) if index.to_int() < 0 => {
                        return Err(EvalError::Index { index, length: None });
                    }
                    _ => 0,
                };
            let Some(inner) = self.types.element(ty, element) else { break };
            ty = inner;
        }
        Ok(())
    }

    /// The ranges that the overload table gives.
    fn ranges(&self, op: Op) -> Result<()> {
        let is_integer = |(value, ty): (&Option<Const>, &Type)| {
            value.is_some() && ty.scalar().is_some_and(|scalar| scalar.is_integer())
        };
        if !self.values.iter().zip(self.operand_types).any(is_integer) {
            return Ok(());
        }
        let Some(signature) = builtin::signature(self.types, op, self.operand_types) else {
            return Ok(());
        };
        for (index, role) in signature.roles().enumerate() {
            let Some(range) = signature.range(index) else { continue };
            let (min, max) =
                (Some(*range.start()), Some(*range.end()).filter(|&max| max < u32::MAX.into()));
            self.each(index, |value| {
                let outside = !range.contains(&(value.to_int() as i64));
                Mode::Const.forbid(outside, || EvalError::ArgumentRange { role, value, min, max })
            })?;
        }
        Ok(())
    }

    fn view(&self, buffer: Type, view: Type) -> Result<()> {
        let viewed = self.types.pointee(view);
        let Ok(layout) = self.types.layout(viewed) else { return Ok(()) };
        let (offset, align) = (self.natural(1).unwrap_or(0), layout.align);
        Mode::Const.forbid(offset % align != 0, || EvalError::Misaligned { offset, align })?;

        let (start, last) = match self.types.members(viewed).last() {
            Some(member) => (member.layout.offset, member.ty),
            None => (0, viewed),
        };
        let mut needed = u64::from(self.types.least_size(viewed));
        if let Some(array) =
            self.types.as_array(last).filter(|array| array.length == Length::Runtime)
        {
            let stride = array.stride;
            if let Some(size) = self.natural(2) {
                check_room(needed, size.into())?;
                let partial = !(size - start).is_multiple_of(stride);
                Mode::Const.forbid(partial, || EvalError::PartialElement {
                    size,
                    start,
                    stride,
                })?;
                needed = size.into();
            }
        }
        match self.types.kind(self.types.pointee(buffer)) {
            TypeKind::Buffer(Length::Fixed(bytes)) => {
                check_room(u64::from(offset) + needed, bytes.into())
            }
            _ => Ok(()),
        }
    }

    /// The stride is at `stride_index`, and the majorness follows it.
    fn matrix_memory(&self, pointer: Type, matrix: Type, stride_index: usize) -> Result<()> {
        let array = self.types.as_array(self.types.pointee(pointer));
        let (Some(array), TypeKind::SubgroupMatrix(matrix)) = (array, self.types.kind(matrix))
        else {
            return Ok(());
        };
        let (scalar, element) = (matrix.scalar, u64::from(array.stride));
        if element < scalar.bytes().into() {
            return Err(EvalError::NarrowElements { stride: array.stride, scalar });
        }
        let (lines, line_length) =
            match self.literal(stride_index + 1).is_some_and(Literal::to_bool) {
                true => (matrix.columns, matrix.rows),
                false => (matrix.rows, matrix.columns),
            };
        let line_bytes = u64::from(line_length) * u64::from(scalar.bytes());
        let least = line_bytes.div_ceil(element);
        let stride = self.literal(stride_index);
        if let Some(value) = stride.filter(|stride| stride.bits() < least) {
            return Err(EvalError::ArgumentRange {
                role: Role::Stride,
                value,
                min: Some(least as i64),
                max: None,
            });
        }
        let Some(length) = array.length.fixed() else { return Ok(()) };
        let skipped =
            stride.map_or(least, Literal::bits).saturating_mul(lines.saturating_sub(1).into());
        let last_line = skipped.saturating_add(self.natural(1).unwrap_or(0).into());
        check_room(
            last_line.saturating_mul(element).saturating_add(line_bytes),
            u64::from(length) * element,
        )
    }
}

fn check_room(needed: u64, available: u64) -> Result<()> {
    Mode::Const.forbid(needed > available, || EvalError::TooSmall { needed, available })
}
