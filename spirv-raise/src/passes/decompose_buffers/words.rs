//! Loads and stores at byte offsets in a buffer of plain integers.

use sinopia_ir_core::layout::Rules;
use sinopia_ir_core::{Builder, GlobalId, Operands, Scalar, Type, TypeKind, Value};

use crate::support::{Budget, compose, for_each_part, length_of, part_of, part_type, placeholder};

/// A place in a decomposed buffer.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub global: GlobalId,
    /// Which buffer, if the global is an array of them.
    pub descriptor: Option<Value>,
    /// The type of the buffer's elements: an unsigned scalar, or `vec4<u32>` in a uniform buffer.
    pub unit: Type,
    /// The part of the byte offset that is known only at run time.
    pub dynamic: Option<Value>,
    pub constant: u32,
    /// The rules of the innermost struct around the place, which give its matrices their stride.
    pub rules: Rules,
    /// Whether every vector in the buffer is aligned as WGSL's rules have it.
    pub is_aligned: bool,
    /// Whether each element that is reached is first brought inside the buffer.
    pub is_clamped: bool,
}

impl Place {
    /// The place of part `index` of the `ty` that is here.
    pub fn part(self, b: &mut Builder<'_>, ty: Type, index: Value) -> Self {
        let types = &b.module.types;
        let stride = match types.kind(ty) {
            TypeKind::Struct(id) => {
                let offset =
                    types[id].members[b.module.as_index(index).unwrap_or(0) as usize].layout.offset;
                return Self { rules: types[id].rules, ..self.plus(offset) };
            }
            TypeKind::BindingArray { .. } => return Self { descriptor: Some(index), ..self },
            TypeKind::Array(array) => array.stride,
            TypeKind::Matrix { scalar, columns, rows } => {
                self.rules.matrix(scalar.bytes(), columns, rows).stride
            }
            _ => types.size(ty.component()),
        };
        self.plus_times(b, index, stride)
    }

    /// The pointer to the whole buffer.
    pub fn buffer(self, b: &mut Builder<'_>) -> Value {
        b.access(self.global, self.descriptor.as_slice())
    }

    fn plus(self, bytes: u32) -> Self {
        Self { constant: self.constant.wrapping_add(bytes), ..self }
    }

    /// The place `count * stride` bytes further on.
    pub fn plus_times(self, b: &mut Builder<'_>, count: Value, stride: u32) -> Self {
        if let Some(count) = b.module.as_literal(count) {
            return self.plus((count.bits() as u32).wrapping_mul(stride));
        }
        let count = b.convert(Scalar::U32, count);
        let bytes = if stride == 1 { count } else { b.mul(count, stride) };
        Self { dynamic: Some(self.dynamic.map_or(bytes, |before| b.add(before, bytes))), ..self }
    }

    /// The byte offset, divided by `divisor` and then taken modulo `modulus`. Both are powers of
    /// two.
    pub fn offset(self, b: &mut Builder<'_>, divisor: u32, modulus: Option<u32>) -> Value {
        let mask = modulus.map_or(u32::MAX, |modulus| modulus - 1);
        let Some(mut offset) = self.dynamic else {
            return b.value((self.constant / divisor) & mask);
        };
        if self.constant != 0 {
            offset = b.add(offset, self.constant);
        }
        if divisor != 1 {
            offset = b.shr(offset, divisor.ilog2());
        }
        if modulus.is_some() { b.and(offset, mask) } else { offset }
    }

    /// The bytes in the scalar that the buffer is made of.
    fn word_size(self, b: &Builder<'_>) -> u32 {
        b.module.types.size(self.unit.component())
    }

    /// The pointer to the scalar that holds this place.
    fn word(mut self, b: &mut Builder<'_>) -> Value {
        if self.dynamic.is_some() {
            (self.dynamic, self.constant) = (Some(self.offset(b, 1, None)), 0);
        }
        let element = self.offset(b, b.module.types.size(self.unit), None);
        let component = self.unit.is_vector().then(|| self.offset(b, 4, Some(4)));
        self.pointer(b, element, component)
    }

    fn pointer(self, b: &mut Builder<'_>, mut element: Value, component: Option<Value>) -> Value {
        if self.is_clamped {
            let buffer = self.buffer(b);
            let length = length_of(b, buffer);
            let last = b.sub(length, 1u32);
            element = b.min(element, last);
        }
        let mut indices = Operands::from_slice(self.descriptor.as_slice());
        indices.push(element);
        indices.extend(component);
        b.access(self.global, &indices)
    }

    /// Loads a vector that lies within one `vec4<u32>` of a uniform buffer. It takes only the words
    /// that it needs, since the buffer's last element may reach past what is bound.
    fn load_aligned_vector(self, b: &mut Builder<'_>, ty: Type, scalar: Scalar) -> Value {
        let words = b.module.types.size(ty).div_ceil(4) as u8;
        let element = self.offset(b, 16, None);
        let bits = if words == 4 {
            let pointer = self.pointer(b, element, None);
            b.load(pointer)
        } else {
            let first = if words == 3 { b.value(0u32) } else { self.offset(b, 4, Some(4)) };
            let word = |index: u32| {
                let component = match b.module.as_index(first) {
                    Some(first) => b.value(first + index),
                    None if index == 0 => first,
                    None => b.add(first, index),
                };
                let pointer = self.pointer(b, element, Some(component));
                b.load(pointer)
            };
            let parts: Operands = (0..words.into()).map(word).collect();
            if words == 1 {
                parts[0]
            } else {
                b.construct(Type::vector(Scalar::U32, words), &parts)
            }
        };
        let width = words * 4 / scalar.bytes();
        let padded = b.bitcast(Type::vector(scalar, width), bits);
        if width == ty.width() { padded } else { b.swizzle(padded, &[0, 1, 2]) }
    }

    pub fn load(self, b: &mut Builder<'_>, ty: Type, budget: &mut Budget) -> Value {
        let (size, word_size) = (b.module.types.size(ty), self.word_size(b));
        let bits = if !budget.spend(8) {
            return placeholder(b, ty);
        } else if let Some(scalar) =
            ty.scalar().filter(|_| ty.is_vector() && (3..=16).contains(&size))
            && self.unit.is_vector()
            && self.is_aligned
        {
            return self.load_aligned_vector(b, ty, scalar);
        } else if !ty.is_numeric() && b.module.types.length(ty).is_some() || ty.width() > 1 {
            return compose(b, ty, &mut |b, index| {
                let part = part_type(b, ty, index);
                self.part(b, ty, index).load(b, part, budget)
            });
        } else if size > word_size {
            let half = unsigned(size / 2);
            let halves = [self, self.plus(size / 2)].map(|place| place.load(b, half.ty(), budget));
            b.construct(Type::vector(half, 2), &halves)
        } else {
            let pointer = self.word(b);
            let word = b.load(pointer);
            if let Some(scalar) = ty.scalar().filter(|_| size < word_size) {
                let lanes = b.bitcast(Type::vector(scalar, (word_size / size) as u8), word);
                let lane = self.offset(b, size, Some(word_size / size));
                return b.index(lanes, lane);
            }
            word
        };
        // An address is made only from a `u64`.
        let bits = if ty.is_numeric() { bits } else { b.bitcast(Type::U64, bits) };
        b.bitcast(ty, bits)
    }

    /// The buffer's scalars are no larger than any that is stored, so that no store reads first.
    pub fn store(self, b: &mut Builder<'_>, value: Value, budget: &mut Budget) {
        let ty = b.ty(value);
        let size = b.module.types.size(ty);
        if !budget.spend(8) {
        } else if b.module.types.length(ty).is_some() {
            for_each_part(b, ty, &mut |b, index| {
                let part = part_of(b, value, index);
                self.part(b, ty, index).store(b, part, budget);
            });
        } else if size > self.word_size(b) {
            let value = if ty.is_numeric() { value } else { b.bitcast(Type::U64, value) };
            let halves = b.bitcast(Type::vector(unsigned(size / 2), 2), value);
            self.store(b, halves, budget);
        } else {
            let (pointer, word) = (self.word(b), b.bitcast(self.unit, value));
            b.store(pointer, word);
        }
    }
}

pub(super) fn unsigned(bytes: u32) -> Scalar {
    match bytes {
        1 => Scalar::U8,
        2 => Scalar::U16,
        _ => Scalar::U32,
    }
}
