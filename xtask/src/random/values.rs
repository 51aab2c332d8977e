//! The steps that compute. Every result is exact, and so the same on every device.

use sinopia::ir::{BinaryOp, Builtin, Length, Op, Scalar, Type, UnaryOp, Value, builtin};
use sinopia::raise::Safety;

use super::numbers::{TAME, constant, numeric_type};
use super::program::Writer;

/// The functions that are exact on small whole numbers, once [`Writer::confine`] has had its say.
const EXACT: &[Builtin] = {
    use Builtin::*;
    &[
        Abs,
        All,
        Any,
        Ceil,
        Clamp,
        CountLeadingZeros,
        CountOneBits,
        CountTrailingZeros,
        Cross,
        Determinant,
        Dot,
        Dot4I8Packed,
        Dot4U8Packed,
        ExtractBits,
        FaceForward,
        FirstLeadingBit,
        FirstTrailingBit,
        Floor,
        Fma,
        Frexp,
        InsertBits,
        Ldexp,
        Max,
        Min,
        Mix,
        Modf,
        Pack2x16snorm,
        Pack2x16unorm,
        Pack4x8snorm,
        Pack4x8unorm,
        Pack4xI8,
        Pack4xI8Clamp,
        Pack4xU8,
        Pack4xU8Clamp,
        QuantizeToF16,
        Reflect,
        ReverseBits,
        Round,
        Saturate,
        Select,
        Select,
        Sign,
        Step,
        Transpose,
        Trunc,
        Unpack4x8snorm,
        Unpack4x8unorm,
        Unpack4xI8,
        Unpack4xU8,
    ]
};

impl Writer<'_, '_> {
    /// Some value of a type, old or new.
    pub fn value(&mut self, ty: Type) -> Value {
        if let Some(value) = self.existing(|other| other == ty).filter(|_| !self.dice.one_in(5)) {
            return value;
        }
        let constants = &self.b.module.constants;
        let deferred = self
            .world
            .deferred
            .iter()
            .find(|&&value| constants.ty(value) == ty && self.dice.one_in(2));
        if let Some(&deferred) = deferred {
            // As an index or a divisor, it would have to be in range when the pipeline is created.
            let variable = self.b.var(deferred);
            return self.b.load(variable);
        }
        let same_shape = |other: Type| {
            other.is_numeric() && Some(other) == other.scalar().map(|s| ty.with_scalar(s))
        };
        let source = self.existing(same_shape);
        let length = self.b.module.types.length(ty).and_then(Length::fixed);
        match (self.dice.within(0..=3), source.zip(ty.scalar()), length) {
            (0 | 1, Some((source, scalar)), _) => self.convert(source, scalar),
            (0..=2, _, Some(length)) => {
                let part = |index| {
                    self.value(self.b.module.types.element(ty, index).expect("it is in bounds"))
                };
                let parts: Vec<_> = (0..length).map(part).collect();
                self.b.construct(ty, &parts)
            }
            _ => constant(self.b.module, &mut self.dice, ty).into(),
        }
    }

    pub fn compute(&mut self) {
        let op = match self.dice.within(0..=9) {
            0 => Op::Unary(self.dice.pick(UnaryOp::ALL)),
            1 => Op::Binary(BinaryOp::Multiply),
            2..=5 => Op::Binary(self.dice.pick(&BinaryOp::ALL[..BinaryOp::LogicalAnd as usize])),
            _ => Op::Builtin(self.dice.pick(EXACT)),
        };
        let Some(types) = (0..200).find_map(|_| self.guess_operands(op)) else { return };
        let mut operands: Vec<_> = types.into_iter().map(|ty| self.value(ty)).collect();
        if !self.confine(op, &mut operands) {
            return;
        }
        let result = self.b.infer(op, &operands);
        let result = self.make_whole(op, result);
        let grows = !matches!(
            op,
            Op::Unary(_)
                | Op::Builtin(
                    Builtin::Abs
                        | Builtin::Min
                        | Builtin::Max
                        | Builtin::Select
                        | Builtin::Transpose
                )
        );
        let result = if grows { self.tame(result) } else { result };
        self.publish(result);
    }

    /// Types of operands that may suit `op`, if they do.
    fn guess_operands(&mut self, op: Op) -> Option<Vec<Type>> {
        let mut first = numeric_type(&mut self.dice, &self.world.scalars);
        if !first.is_matrix() && self.dice.one_in(8) {
            first = first.with_scalar(Scalar::Bool);
        }
        let scalar = first.scalar()?;
        let (width, columns) = (self.dice.width(2..=4), self.dice.width(2..=4));
        let others = [
            first,
            first,
            first,
            scalar.ty(),
            Type::U32,
            Type::BOOL,
            first.with_scalar(Scalar::U32),
            first.with_scalar(Scalar::I32),
            first.with_scalar(Scalar::Bool),
            Type::vector(scalar, width),
            Type::matrix(scalar, columns, width),
        ];
        let mut types = vec![first];
        match op {
            Op::Builtin(Builtin::InsertBits) => types.extend([first, Type::U32, Type::U32]),
            Op::Binary(_) => types.push(self.dice.pick(&others)),
            _ => types.extend((0..self.dice.within(0..=2)).map(|_| self.dice.pick(&others))),
        }
        builtin::signature(&self.b.module.types, op, &types).map(|_| types)
    }

    /// Changes operands for which the result would be undefined or inexact, if that can be done.
    fn confine(&mut self, op: Op, operands: &mut [Value]) -> bool {
        use {BinaryOp::*, Builtin::*};
        let (ty, last) = (self.b.ty(operands[0]), operands.len() - 1);
        let (scalar, last_ty) =
            (ty.scalar().expect("operands are numeric"), self.b.ty(operands[last]));
        match op {
            Op::Binary(Divide) if scalar.is_float() => operands[1] = self.b.float(last_ty, 0.5),
            Op::Binary(Remainder) if scalar.is_float() => {
                operands[1] = self.b.float(last_ty, self.dice.pick(&[4.0, -2.0]))
            }
            Op::Binary(Divide | Remainder) if !self.world.is_safe(Safety::DIVISION_GUARDS) => {
                let (low, one) = (self.masked(operands[1], 15), self.b.int(last_ty, 1));
                operands[1] = self.b.add(low, one);
            }
            Op::Binary(ShiftLeft | ShiftRight) if !self.world.is_safe(Safety::SHIFT_MASKING) => {
                operands[1] = self.masked(operands[1], (scalar.bits() - 1).into());
            }
            Op::Binary(Divide | Remainder | ShiftLeft | ShiftRight) if self.dice.one_in(2) => {
                operands[1] = self.near_bounds(last_ty)
            }
            Op::Builtin(ExtractBits | InsertBits) if !self.dice.one_in(4) => {
                operands[last] = self.masked(operands[last], 31);
                operands[last - 1] = self.masked(operands[last - 1], 31);
            }
            Op::Builtin(Clamp) if scalar.is_float() => {
                operands[2] = self.b.builtin_as(Max, ty, &[operands[1], operands[2]]);
            }
            Op::Builtin(Ceil | Floor | Round | Trunc | Modf) => {
                let quarter = self.b.float(ty, 0.25);
                operands[0] = self.b.mul(operands[0], quarter);
            }
            Op::Builtin(Ldexp) => operands[1] = self.masked(operands[1], 3),
            Op::Builtin(Determinant | Reflect) => return scalar != Scalar::F16,
            _ => {}
        }
        true
    }

    /// Scales a result that has fractions, or picks one of its members.
    fn make_whole(&mut self, op: Op, result: Value) -> Value {
        let (value, scale) = match op {
            Op::Builtin(Builtin::Frexp | Builtin::Modf) => {
                (self.b.index(result, self.dice.within(0..=1)), 16.0)
            }
            Op::Builtin(Builtin::Unpack4x8snorm) => (result, 127.0),
            Op::Builtin(Builtin::Unpack4x8unorm) => (result, 255.0),
            _ => return result,
        };
        let ty = self.b.ty(value);
        if !ty.scalar().is_some_and(Scalar::is_float) {
            return value;
        }
        let scale = self.b.float(ty, scale);
        let scaled = self.b.mul(value, scale);
        self.b.builtin_as(Builtin::Round, ty, &[scaled])
    }

    fn masked(&mut self, value: Value, mask: i64) -> Value {
        let mask = self.b.int(self.b.ty(value), mask);
        self.b.and(value, mask)
    }

    /// Brings floats back within [`TAME`].
    fn tame(&mut self, value: Value) -> Value {
        let ty = self.b.ty(value);
        if ty.is_matrix() {
            let column = |index: u32| {
                let column = self.b.index(value, index);
                self.tame(column)
            };
            let columns: Vec<_> = (0..ty.columns().into()).map(column).collect();
            return self.b.construct(ty, &columns);
        }
        if !ty.scalar().is_some_and(Scalar::is_float) {
            return value;
        }
        let (low, high) = (self.b.int(ty, -TAME), self.b.int(ty, TAME));
        if self.dice.one_in(3) {
            self.b.builtin_as(Builtin::Clamp, ty, &[value, low, high])
        } else {
            self.b.rem(value, high)
        }
    }

    fn convert(&mut self, mut value: Value, to: Scalar) -> Value {
        let ty = self.b.ty(value);
        let from = ty.scalar().expect("the value is numeric");
        if from.is_integer() && to.is_float() {
            let modulus = self.b.int(ty, TAME + 1);
            value = self.b.rem(value, modulus);
        } else if from.is_float()
            && to.is_integer()
            && !self.world.is_safe(Safety::CONVERSION_CLAMPING)
        {
            value = self.b.builtin_as(Builtin::Abs, ty, &[value]);
        } else if from.is_float() && to.is_integer() && self.dice.one_in(2) {
            let power = self.dice.within(0..=if from == Scalar::F16 { 11 } else { to.bits() });
            let scale = self.b.float(ty, 2f64.powi(power as i32));
            value = self.b.mul(value, scale);
        }
        self.b.convert(to, value)
    }

    /// Takes a composite apart, or puts one together.
    pub fn reshape(&mut self) {
        let ty = self.world.any_type(&mut self.dice);
        let whole = self.value(ty);
        let result = match self.dice.within(0..=5) {
            0 if ty.is_vector() => {
                let count = self.dice.within(2..=4);
                let components: Vec<_> =
                    (0..count).map(|_| self.dice.width(0..=ty.width() - 1)).collect();
                self.b.swizzle(whole, &components)
            }
            1 if ty.is_numeric() => self.assemble(ty),
            2 => self.insert(whole),
            3 if !ty.is_matrix() && ty.scalar().is_some_and(Scalar::is_integer) => {
                let shapes = self
                    .world
                    .scalars
                    .iter()
                    .flat_map(|&s| (1..=4).map(move |width| Type::vector(s, width)));
                let fits = |to: &Type| {
                    to.scalar().is_some_and(Scalar::is_integer)
                        && builtin::bitcast_operand(ty, *to).is_some()
                };
                self.b.bitcast(self.dice.pick(&shapes.filter(fits).collect::<Vec<_>>()), whole)
            }
            _ => self.descend(whole).unwrap_or(whole),
        };
        self.publish(result);
    }

    /// A matrix from scalars, or a vector from one scalar or from pieces.
    fn assemble(&mut self, ty: Type) -> Value {
        let scalar = ty.scalar().expect("the type is numeric");
        let mut left =
            if !ty.is_matrix() && self.dice.one_in(3) { 1 } else { ty.columns() * ty.width() };
        let mut parts = Vec::new();
        while left > 0 {
            let width =
                if ty.is_vector() { self.dice.width(1..=left.min(ty.width() - 1)) } else { 1 };
            parts.push(self.value(Type::vector(scalar, width)));
            left -= width;
        }
        if ty.is_scalar() { parts[0] } else { self.b.construct(ty, &parts) }
    }

    fn insert(&mut self, whole: Value) -> Value {
        let (mut ty, mut operands) = (self.b.ty(whole), vec![whole, whole]);
        while let Some(Length::Fixed(length)) = self.b.module.types.length(ty) {
            let index = self.dice.within(0..=length - 1);
            ty = self.b.module.types.element(ty, index).expect("it is in bounds");
            operands.push(self.b.value(index));
            if self.dice.one_in(2) {
                break;
            }
        }
        operands[1] = self.value(ty);
        if operands.len() == 2 {
            whole
        } else {
            self.b.emit(Op::Insert, self.b.ty(whole), &operands)
        }
    }

    /// Mixes a value, or a part of a large one, into the invocation's sum.
    pub fn observe(&mut self, mut value: Value) {
        while self.b.ty(value).columns() != 1 {
            let length = self.b.module.types.length(self.b.ty(value)).and_then(Length::fixed);
            value =
                self.b.index(value, self.dice.within(0..=length.expect("it is a composite") - 1));
        }
        let ty = self.b.ty(value);
        let scalar = ty.scalar().expect("the value is numeric");
        if scalar.is_float() {
            value = self.b.convert(Scalar::I32, value);
        } else if scalar.bytes() == 8 {
            let half = self.b.int(ty.with_scalar(Scalar::U32), 31);
            let high = self.b.shr(value, half);
            value = self.b.add(value, high);
        }
        value = self.b.convert(Scalar::U32, value);
        if ty.is_vector() {
            let weights = [1u32, 1009, 65_537, 16_777_259]
                .map(|weight| self.b.module.constants.scalar(weight));
            let module = &mut *self.b.module;
            let weights = module.constants.composite(
                &module.types,
                ty.with_scalar(Scalar::U32),
                &weights[..ty.width().into()],
            );
            value = self.b.builtin_as(Builtin::Dot, Type::U32, &[value, weights.into()]);
        }
        self.b.call(self.observer, &[value]);
    }
}
