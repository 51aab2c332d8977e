//! The steps that declare, load and store. No two invocations race.

use sinopia::ir::{
    Access, AddressSpace, BinaryOp, Builtin, Length, Op, Pointer, Scalar, Type, TypeKind, Value,
};
use sinopia::raise::{Features, Safety};

use super::program::Writer;
use super::world::{Reach, Root};

/// A way into a global that gives the same type of pointer whatever the indices.
pub(super) struct Route {
    root: Root,
    /// The member to take of each struct on the way, and `None` for each array or matrix.
    path: Vec<Option<u32>>,
}

impl Writer<'_, '_> {
    pub fn declare(&mut self) {
        let ty = self.world.any_type(&mut self.dice);
        self.new_variable(ty);
    }

    fn new_variable(&mut self, ty: Type) -> Value {
        let initial = self.dice.one_in(2).then(|| self.value(ty));
        let variable = match initial {
            Some(initial) => self.b.var(initial),
            None => self.b.zeroed_var(ty),
        };
        self.keep(variable)
    }

    /// Keeps a pointer into something, for later steps to go on from.
    pub fn point(&mut self) {
        let pointer = self.any_pointer(Access::Read);
        if let Some(inner) = self.descend(pointer) {
            self.keep(inner);
        }
    }

    pub fn load(&mut self) {
        let pointer = self.any_pointer(Access::Read);
        self.load_within(pointer);
    }

    fn load_within(&mut self, pointer: Value) {
        let pointer = self.accessible_part(pointer);
        let value = match self.b.module.types.kind(self.b.pointee(pointer)) {
            TypeKind::Atomic(ty) => self.b.builtin_as(Builtin::AtomicLoad, ty, &[pointer]),
            _ => self.b.load(pointer),
        };
        self.publish(value);
    }

    pub fn store(&mut self) {
        let pointer = self.any_pointer(Access::Write);
        let pointer = self.accessible_part(pointer);
        match self.b.module.types.kind(self.b.pointee(pointer)) {
            TypeKind::Atomic(ty) => self.update_atomic(pointer, ty),
            _ => {
                let value = self.value(self.b.pointee(pointer));
                self.b.store(pointer, value);
            }
        }
    }

    fn update_atomic(&mut self, pointer: Value, ty: Type) {
        use Builtin::*;
        let builtin = self.dice.pick(&[
            AtomicAdd,
            AtomicAnd,
            AtomicCompareExchangeWeak,
            AtomicExchange,
            AtomicMax,
            AtomicMin,
            AtomicOr,
            AtomicStore,
            AtomicSub,
            AtomicXor,
        ]);
        let mut operands = vec![pointer, self.value(ty)];
        operands.extend((builtin == AtomicCompareExchangeWeak).then(|| self.value(ty)));
        let result = self.b.infer(Op::Builtin(builtin), &operands);
        if builtin != AtomicStore {
            let old = if operands.len() == 3 {
                self.b.index(result, self.dice.within(0..=1))
            } else {
                result
            };
            self.publish(old);
        }
    }

    pub fn initialize_workgroup_memory(&mut self) {
        for root in self.workgroup_roots() {
            let own = self.own_part(root);
            let zero = self.b.zero(self.b.pointee(own));
            self.b.store(own, zero);
        }
    }

    pub fn read_neighbour(&mut self) {
        let roots = self.workgroup_roots();
        if roots.is_empty() {
            return;
        }
        let root = self.dice.pick(&roots);
        let whole = root.global.into();
        let pointee = self.b.pointee(whole);
        if self.dice.one_in(3) && self.b.module.types.flags(pointee).is_constructible() {
            let first = if root.own_index.is_some() { self.b.index(whole, 0u32) } else { whole };
            let value = self.b.infer(Op::Builtin(Builtin::WorkgroupUniformLoad), &[first]);
            return self.publish(value);
        }
        let neighbour = root.own_index.and_then(|_| self.descend(whole));
        self.load_within(neighbour.unwrap_or(whole));
    }

    fn workgroup_roots(&self) -> Vec<Root> {
        let in_workgroup =
            |root: &Root| self.pointer_type(root.global.into()).space == AddressSpace::Workgroup;
        self.world.roots.iter().copied().filter(in_workgroup).collect()
    }

    fn pointer_type(&self, pointer: Value) -> Pointer {
        self.b.module.types.as_pointer(self.b.ty(pointer)).expect("the value is a pointer")
    }

    fn own_part(&mut self, root: Root) -> Value {
        let index = root.own_index.map(|variable| self.b.load(variable));
        match root.reach {
            Reach::Direct => self.b.access(root.global, index.as_slice()),
            Reach::View(pointer) => self.view(root.global.into(), pointer),
            Reach::Address(pointer) => {
                let address = self.b.load(root.global);
                let first = self.b.bitcast(pointer, address);
                index.map_or(first, |index| self.b.emit(Op::Offset, pointer, &[first, index]))
            }
        }
    }

    fn own_type(&mut self, root: Root) -> Type {
        let whole = self.pointer_type(root.global.into());
        let types = &mut self.b.module.types;
        match root.reach {
            Reach::View(pointer) | Reach::Address(pointer) => pointer,
            Reach::Direct => {
                let element = root.own_index.and_then(|_| types.element(whole.pointee, 0));
                types.repoint(whole, element.unwrap_or(whole.pointee))
            }
        }
    }

    fn view(&mut self, buffer: Value, pointer: Type) -> Value {
        let types = &self.b.module.types;
        let array =
            types.as_array(types.pointee(pointer)).filter(|array| array.length == Length::Runtime);
        let may_overreach = self.world.is_safe(Safety::INDEX_CLAMPING) && self.dice.one_in(4);
        let mut bounded = |mask: u32| {
            let any = self.value(Type::U32);
            if may_overreach { any } else { self.b.and(any, mask) }
        };
        let (offset, extra) = (bounded(127), bounded(63));
        match array.filter(|_| self.dice.one_in(2)) {
            Some(array) => {
                let size = self.b.add(extra, array.stride);
                self.b.builtin_as(Builtin::BufferArrayView, pointer, &[buffer, offset, size])
            }
            None => self.b.builtin_as(Builtin::BufferView, pointer, &[buffer, offset]),
        }
    }

    fn any_pointer(&mut self, access: Access) -> Value {
        let roots: Vec<_> =
            self.world.roots.iter().map(|&root| (root, self.own_type(root))).collect();
        let types = &self.b.module.types;
        let allows =
            |ty| types.as_pointer(ty).is_some_and(|p| access == Access::Read || p.access.writes());
        let known: Vec<_> =
            self.pool.iter().map(|entry| entry.ty).filter(|&ty| allows(ty)).collect();
        let (root, _) =
            self.dice.pick(&roots.into_iter().filter(|root| allows(root.1)).collect::<Vec<_>>());
        let existing = self.existing(|ty| known.contains(&ty)).filter(|_| !self.dice.one_in(3));
        existing.unwrap_or_else(|| self.own_part(root))
    }

    /// A pointer to a value or an atomic inside what `pointer` points at.
    fn accessible_part(&mut self, mut pointer: Value) -> Value {
        loop {
            let is_value = self.b.module.types.flags(self.b.pointee(pointer)).is_constructible();
            let inner = if is_value && self.dice.one_in(3) { None } else { self.descend(pointer) };
            match inner {
                Some(inner) => pointer = inner,
                None if self.dice.one_in(2) => return self.keep(pointer),
                None => return pointer,
            }
        }
    }

    /// A random part of a composite, or the pointer to one.
    pub fn descend(&mut self, base: Value) -> Option<Value> {
        let ty = self.b.pointee(base);
        let length = self.b.module.types.length(ty)?;
        let index = match (self.b.module.types.members(ty).len() as u32).checked_sub(1) {
            Some(last) => self.b.value(self.dice.within(0..=last)),
            None => self.index_into(base, length),
        };
        Some(self.b.index(base, index))
    }

    fn index_into(&mut self, base: Value, length: Length) -> Value {
        if let Some(length) = length.fixed().filter(|_| self.dice.one_in(3)) {
            return self.b.value(self.dice.within(0..=length - 1));
        }
        if !self.may_overreach() || self.dice.one_in(5) {
            let (any, count) = (self.value(Type::U32), self.count(base, length));
            return self.b.rem(any, count);
        }
        let integers: Vec<_> =
            self.world.scalars.iter().copied().filter(|scalar| scalar.is_integer()).collect();
        let scalar = if self.dice.one_in(4) {
            self.dice.pick(&integers)
        } else {
            self.dice.pick(&[Scalar::I32, Scalar::U32])
        };
        self.near_bounds(scalar.ty())
    }

    /// What a robust device does out of bounds is up to the device.
    fn may_overreach(&self) -> bool {
        self.world.is_safe(Safety::INDEX_CLAMPING)
            && !self.world.options.features.contains(Features::ROBUST_BUFFER_ACCESS)
    }

    /// Opens an `if` that checks an index, perhaps wrongly, and uses the index inside it.
    pub fn open_bounds_check(&mut self) {
        use BinaryOp::*;
        let pointer = self.any_pointer(Access::Read);
        let (types, ty) = (&self.b.module.types, self.b.pointee(pointer));
        let length =
            types.length(ty).filter(|_| types.as_struct(ty).is_none() && self.may_overreach());
        let Some(length) = length else { return self.open_if() };
        let count = self.count(pointer, length);
        let scalar = self.dice.pick(&[Scalar::U32, Scalar::U32, Scalar::I32]);
        let (index, count) = (self.near_bounds(scalar.ty()), self.b.convert(scalar, count));
        let op = self.dice.pick(&[Less, Less, LessEqual, GreaterEqual, Greater, NotEqual]);
        let condition = if self.dice.one_in(4) {
            self.b.binary(op, count, index)
        } else {
            self.b.binary(op, index, count)
        };
        if self.open_if_on(condition) && self.dice.one_in(2) {
            // The index is used in the other block, or after an early exit.
            self.jump();
            if self.dice.one_in(2) {
                self.close();
            }
        }
        let element = self.b.index(pointer, index);
        self.load_within(element);
    }

    fn count(&mut self, base: Value, length: Length) -> Value {
        match length.fixed() {
            Some(length) => self.b.value(length),
            None => self.b.builtin_as(Builtin::ArrayLength, Type::U32, &[base]),
        }
    }

    /// An integer that is often almost, or just, provably small.
    pub fn near_bounds(&mut self, ty: Type) -> Value {
        let mut value = self.value(ty);
        for _ in 0..self.dice.pick(&[0, 0, 1, 1, 2, 3]) {
            let small = self.b.int(ty, self.dice.within(1..=4).into());
            value = match self.dice.within(0..=15) {
                0 | 1 => self.b.and(value, small),
                2 => self.b.rem(value, small),
                3 => self.b.min(value, small),
                4 => self.b.add(value, small),
                5 => self.b.sub(value, small),
                6 => self.b.mul(value, small),
                7 => self.b.div(value, small),
                8 => self.b.or(value, small),
                9 => self.b.xor(value, small),
                10 => self.b.sub(small, value),
                11 => self.b.builtin_as(Builtin::Max, ty, &[value, small]),
                12 => self.b.builtin_as(Builtin::Abs, ty, &[value]),
                13 => {
                    let condition = self.value(Type::BOOL);
                    self.b.select(value, small, condition)
                }
                14 => {
                    let other = self.b.convert(self.dice.pick(&[Scalar::I32, Scalar::U32]), value);
                    self.b.convert(ty.scalar().expect("it is an integer"), other)
                }
                _ => {
                    let bits = ty.scalar().map_or(32, Scalar::bits);
                    let amount = self
                        .b
                        .int(ty.with_scalar(Scalar::U32), (bits - self.dice.within(1..=3)).into());
                    self.b.shr(value, amount)
                }
            };
        }
        value
    }

    /// A way into a global, and the type of the pointer that it gives.
    pub fn route(&mut self) -> (Route, Type) {
        let root = self.dice.pick(&self.world.roots);
        let own = self.own_type(root);
        let types = &mut self.b.module.types;
        let pointer = types.as_pointer(own).expect("a root gives a pointer");
        let mut ty = pointer.pointee;
        let mut path = Vec::new();
        while !ty.is_vector() && types.length(ty).is_some() && !self.dice.one_in(3) {
            let member = (types.members(ty).len() as u32)
                .checked_sub(1)
                .map(|last| self.dice.within(0..=last));
            ty = types.element(ty, member.unwrap_or(0)).expect("the type has a length");
            path.push(member);
        }
        (Route { root, path }, types.repoint(pointer, ty))
    }

    pub fn follow(&mut self, route: &Route) -> Value {
        let start = self.own_part(route.root);
        let end = route.path.iter().fold(start, |pointer, member| match member {
            Some(member) => self.b.index(pointer, *member),
            None => self.descend(pointer).expect("the route leads through an array or a matrix"),
        });
        let ty = self.b.ty(end);
        self.existing(|other| other == ty).filter(|_| self.dice.one_in(2)).unwrap_or(end)
    }

    pub fn local_pointer(&mut self, pointee: Type) -> Value {
        let ty = self.b.module.types.pointer(AddressSpace::Function, pointee, Access::ReadWrite);
        if let Some(pointer) = self.existing(|other| other == ty) {
            return pointer;
        }
        if self.b.module.types.size(pointee) > 64 || self.dice.one_in(2) {
            return self.new_variable(pointee);
        }
        let array = self.b.module.types.array(pointee, 3).expect("the array is small");
        let variable = self.new_variable(array);
        self.descend(variable).expect("an array has elements")
    }
}
