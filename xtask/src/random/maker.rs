//! Makes up the [`World`] of a seed.

use sinopia::ir::layout::{Placement, Rules};
use sinopia::ir::{
    Access, AddressSpace, BinaryOp, BindingPoint, Const, Global, GlobalId, Length, Literal, Member,
    Module, Op, Override, Scalar, Span, Type, TypeFlags, TypeKind, Types,
};
use sinopia::raise::{Features, Options, Remap, Safety};

use super::numbers::{constant, literal, numeric_type};
use super::recipe::Dice;
use super::world::{Buffer, Reach, Root, World};

/// The size of an untyped buffer: room for any type, at an offset below 128.
const VIEWED_BYTES: u32 = 640;

/// What a type may hold.
#[derive(Clone, Copy)]
struct Allowed {
    rules: Rules,
    flags: TypeFlags,
}

struct Maker<'m> {
    module: &'m mut Module,
    dice: Dice,
    options: Options,
    scalars: Vec<Scalar>,
    made: Vec<(Rules, Type)>,
    buffers: Vec<Buffer>,
}

impl World {
    pub fn new(module: &mut Module, options: &Options, seed: u64) -> Self {
        use Scalar::*;
        let mut dice = Dice::new(seed);
        let mut scalars = vec![I32, U32, F32];
        scalars.extend(dice.one_in(3).then_some(F16));
        if dice.one_in(3) {
            scalars
                .extend([I8, U8, I16, U16, I64, U64, F64].into_iter().filter(|_| dice.one_in(3)));
        }
        let (workgroup_size, workgroups) =
            if dice.one_in(2) { (1, 1) } else { (dice.within(1..=11), dice.within(1..=2)) };
        let (options, theme) = (options.clone(), dice.bits());
        let mut maker =
            Maker { module, dice, options, scalars, made: Vec::new(), buffers: Vec::new() };

        let indices = ["global_index", "local_index"]
            .map(|name| maker.global(name, AddressSpace::Private, Type::U32, Access::ReadWrite));
        let invocations = workgroup_size * workgroups;
        let words = maker.array(Rules::Wgsl, Type::U32, invocations.into());
        let sums = maker.buffer("sums", AddressSpace::Storage, words, Access::ReadWrite);
        let counter = maker.module.types.intern(TypeKind::Atomic(Type::U32));
        let tally = maker.buffer("tally", AddressSpace::Storage, counter, Access::ReadWrite);
        let shared = |index, count| (invocations > 1).then_some((index, count));
        let mut roots =
            maker.roots(shared(indices[0], invocations), shared(indices[1], workgroup_size));
        if maker.dice.one_in(4) {
            roots.extend(maker.views(invocations == 1));
        }
        if maker.dice.one_in(6) {
            roots.push(maker.addressed(indices[0], invocations));
        }
        let (deferred, specialized) = maker.overrides();

        let Maker { module, options, scalars, made, buffers, .. } = maker;
        let composites = made
            .iter()
            .map(|made| made.1)
            .filter(|&ty| module.types.flags(ty).is_constructible())
            .collect();
        Self {
            options,
            theme,
            workgroup_size,
            workgroups,
            scalars,
            composites,
            roots,
            buffers,
            deferred,
            specialized,
            indices,
            sums,
            tally,
        }
    }
}

impl Maker<'_> {
    fn roots(
        &mut self,
        by_global: Option<(GlobalId, u32)>,
        by_local: Option<(GlobalId, u32)>,
    ) -> Vec<Root> {
        use AddressSpace::*;
        let mut spaces =
            vec![(Storage, Access::ReadWrite), (Storage, Access::Read), (Uniform, Access::Read)];
        for extra in
            [(Storage, Access::ReadWrite), (Uniform, Access::Read), (Immediate, Access::Read)]
        {
            spaces.extend(self.dice.one_in(3).then_some(extra));
        }
        for space in [Private, Private, Workgroup, Workgroup] {
            spaces.extend((!self.dice.one_in(3)).then_some((space, Access::ReadWrite)));
        }
        let root = |(index, (space, access))| {
            let shared = match (space, access) {
                (Storage, Access::ReadWrite) => by_global,
                (Workgroup, _) => by_local,
                _ => None,
            };
            let global = self.variable(
                &format!("{space}{index}"),
                space,
                access,
                shared.map(|shared| shared.1),
            );
            Root { global, own_index: shared.map(|shared| shared.0), reach: Reach::Direct }
        };
        spaces.into_iter().enumerate().map(root).collect()
    }

    /// Two views of one untyped buffer. They hold only integers, of which any bits are good.
    fn views(&mut self, may_write: bool) -> [Root; 2] {
        let (space, access) = match self.dice.within(0..=3) {
            0 => (AddressSpace::Uniform, Access::Read),
            1 | 2 if may_write => (AddressSpace::Storage, Access::ReadWrite),
            _ => (AddressSpace::Storage, Access::Read),
        };
        let integers = self.scalars.iter().copied().filter(|scalar| scalar.is_integer()).collect();
        let outer =
            (std::mem::replace(&mut self.scalars, integers), std::mem::take(&mut self.made));
        let pointers = [(); 2].map(|()| {
            let mut ty = self.ty(Allowed { rules: Rules::Wgsl, flags: TypeFlags::ARRAY }, 2);
            if self.dice.one_in(2) {
                ty = self.array(Rules::Wgsl, ty, Length::Runtime);
            }
            self.module.types.pointer(space, ty, access)
        });
        self.scalars = outer.0;
        self.made.extend(outer.1);

        let is_sized = space == AddressSpace::Uniform || self.dice.one_in(2);
        let length = if is_sized { Length::Fixed(VIEWED_BYTES) } else { Length::Runtime };
        let ty = self.module.types.intern(TypeKind::Buffer(length));
        let global = self.global("bytes", space, ty, access);
        let words = self.array(Rules::Wgsl, Type::U32, (VIEWED_BYTES / 4).into());
        self.module.globals[global].binding = Some(self.provide(space, words, None));
        pointers.map(|pointer| Root { global, own_index: None, reach: Reach::View(pointer) })
    }

    /// An array that is reached through its address, which is in the buffer before it.
    fn addressed(&mut self, index: GlobalId, invocations: u32) -> Root {
        let global = self.buffer("address", AddressSpace::Uniform, Type::U64, Access::Read);
        let element =
            self.ty(Allowed { rules: Rules::Wgsl, flags: TypeFlags::ARRAY | TypeFlags::ATOMIC }, 3);
        let array = self.array(Rules::Wgsl, element, invocations.into());
        self.provide(AddressSpace::Device, array, None);
        let pointer = self.module.types.pointer(AddressSpace::Device, element, Access::ReadWrite);
        Root { global, own_index: Some(index), reach: Reach::Address(pointer) }
    }

    fn variable(
        &mut self,
        name: &str,
        space: AddressSpace,
        access: Access,
        copies: Option<u32>,
    ) -> GlobalId {
        let allowed = self.allowed(space, access);
        let mut ty = self.whole_type(allowed);
        while space == AddressSpace::Immediate && self.module.types.size(ty) > 128 {
            ty = self.whole_type(allowed);
        }
        if let Some(copies) = copies {
            let sized = space == AddressSpace::Workgroup || self.dice.one_in(2);
            ty = self.array(allowed.rules, ty, if sized { copies.into() } else { Length::Runtime });
        } else if space == AddressSpace::Storage && self.dice.one_in(2) {
            let tail = self.array(allowed.rules, ty, Length::Runtime);
            let head = self.dice.one_in(2).then(|| self.ty(allowed, 1));
            ty = head.map_or(tail, |head| self.structure(allowed.rules, &[head, tail]));
        }
        let global = self.global(name, space, ty, access);
        if space.is_host_shared() {
            let binding = self.provide(space, ty, copies);
            self.module.globals[global].binding =
                (space != AddressSpace::Immediate).then_some(binding);
        }
        if space == AddressSpace::Private && self.dice.one_in(2) {
            self.module.globals[global].initializer =
                Some(constant(self.module, &mut self.dice, ty));
        }
        global
    }

    fn allowed(&mut self, space: AddressSpace, access: Access) -> Allowed {
        let zeroed = self.options.safety.contains(Safety::WORKGROUP_ZEROING);
        let flags = match (space, access) {
            (AddressSpace::Immediate, _) => TypeFlags::empty(),
            (AddressSpace::Storage, Access::ReadWrite) => TypeFlags::ARRAY | TypeFlags::ATOMIC,
            (AddressSpace::Workgroup, _) if zeroed => {
                TypeFlags::ARRAY | TypeFlags::ATOMIC | TypeFlags::BOOL
            }
            (AddressSpace::Workgroup | AddressSpace::Private, _) => {
                TypeFlags::ARRAY | TypeFlags::BOOL
            }
            _ => TypeFlags::ARRAY,
        };
        let rules = match self.dice.within(0..=11) {
            0 => Rules::Std140,
            1 => Rules::Std430,
            2 if self.options.features.contains(Features::SCALAR_BLOCK_LAYOUT) => Rules::Scalar,
            _ => Rules::Wgsl,
        };
        Allowed { rules, flags }
    }

    /// Only a struct says which rules it follows.
    fn whole_type(&mut self, allowed: Allowed) -> Type {
        let ty = self.ty(allowed, 3);
        let is_struct = self.module.types.as_struct(ty).is_some();
        if allowed.rules == Rules::Wgsl || is_struct {
            ty
        } else {
            self.structure(allowed.rules, &[ty])
        }
    }

    fn ty(&mut self, allowed: Allowed, depth: u16) -> Type {
        let types = &self.module.types;
        let refused = (TypeFlags::ARRAY | TypeFlags::ATOMIC | TypeFlags::BOOL) - allowed.flags;
        let suits = |&&(rules, ty): &&(Rules, Type)| {
            rules == allowed.rules
                && types.depth(ty) <= depth
                && !types.flags(ty).intersects(refused)
        };
        let known: Vec<_> = self.made.iter().filter(suits).map(|made| made.1).collect();
        let nests = depth > 0 && !self.dice.one_in(u32::from(depth) * 2);
        let ty = match self.dice.within(0..=9) {
            0..=2 if !known.is_empty() => return self.dice.pick(&known),
            0..=5 if nests && allowed.flags.contains(TypeFlags::ARRAY) => {
                let (element, length) = (self.ty(allowed, depth - 1), self.dice.within(1..=4));
                self.array(allowed.rules, element, length.into())
            }
            _ if nests => {
                let members: Vec<_> =
                    (0..self.dice.within(1..=4)).map(|_| self.ty(allowed, depth - 1)).collect();
                self.structure(allowed.rules, &members)
            }
            3 if allowed.flags.contains(TypeFlags::BOOL) => {
                return Type::vector(Scalar::Bool, self.dice.width(1..=4));
            }
            4 if allowed.flags.contains(TypeFlags::ATOMIC) => {
                let integers =
                    self.scalars.iter().filter(|scalar| scalar.is_integer() && scalar.bytes() >= 4);
                let scalar = self.dice.pick(&integers.copied().collect::<Vec<_>>());
                return self.module.types.intern(TypeKind::Atomic(scalar.ty()));
            }
            _ => return numeric_type(&mut self.dice, &self.scalars),
        };
        // Drivers take long to compile copies of large values.
        if self.module.types.size(ty) > 400 {
            return numeric_type(&mut self.dice, &self.scalars);
        }
        self.made.push((allowed.rules, ty));
        ty
    }

    fn array(&mut self, rules: Rules, element: Type, length: Length) -> Type {
        self.module.types.array_under(rules, element, length).expect("the array is small")
    }

    fn structure(&mut self, rules: Rules, types: &[Type]) -> Type {
        let member = |(index, &ty)| {
            let layout = self.module.types.layout_under(rules, ty).expect("the type can be stored");
            let is_sized = !self.module.types.flags(ty).contains(TypeFlags::RUNTIME_SIZED);
            let align = self.dice.one_in(8).then(|| layout.align << self.dice.within(1..=2));
            let size =
                (is_sized && self.dice.one_in(8)).then(|| layout.size + self.dice.within(1..=20));
            Member {
                placement: Placement { align, size, offset: None },
                ..Member::new(format!("m{index}"), ty)
            }
        };
        let members = types.iter().enumerate().map(member).collect();
        let name = format!("S{}", self.module.types.iter().count());
        self.module.types.structure_under(rules, name, members).expect("the struct is small")
    }

    fn global(&mut self, name: &str, space: AddressSpace, ty: Type, access: Access) -> GlobalId {
        let pointer = self.module.types.pointer(space, ty, access);
        self.module.globals.add(Global::new(name, pointer))
    }

    fn buffer(&mut self, name: &str, space: AddressSpace, ty: Type, access: Access) -> GlobalId {
        let global = self.global(name, space, ty, access);
        self.module.globals[global].binding = Some(self.provide(space, ty, None));
        global
    }

    /// Adds a buffer with random contents. `elements` is the least length of a runtime-sized array.
    fn provide(&mut self, space: AddressSpace, ty: Type, elements: Option<u32>) -> BindingPoint {
        let binding = BindingPoint::new(0, self.buffers.len() as u32);
        if matches!(space, AddressSpace::Uniform | AddressSpace::Storage) && self.dice.one_in(6) {
            let to = BindingPoint::new(1, 20 - binding.binding);
            self.options.bindings.remap.push(Remap { from: binding, to });
        }
        let types = &self.module.types;
        let tail = types.as_array(types.members(ty).last().map_or(ty, |last| last.ty));
        let stride =
            tail.filter(|tail| tail.length == Length::Runtime).map_or(0, |tail| tail.stride);
        let further = elements.unwrap_or_else(|| self.dice.within(1..=4)) - 1;
        let size = (types.binding_size(ty) + further * stride).next_multiple_of(4) as usize;
        let mut bytes: Vec<u8> = (0..size).map(|_| self.dice.bits() as u8).collect();
        let mut scalars = Vec::new();
        list_scalars(types, ty, Rules::Wgsl, 0..size, &mut scalars);
        for &(offset, scalar) in &scalars {
            let value = literal(&mut self.dice, scalar).bits().to_le_bytes();
            bytes[offset..][..scalar.bytes().into()]
                .copy_from_slice(&value[..scalar.bytes().into()]);
        }
        self.buffers.push(Buffer { space, binding, bytes, scalars });
        binding
    }

    fn overrides(&mut self) -> (Vec<Const>, Vec<(u16, Literal)>) {
        let (mut deferred, mut specialized) = (Vec::new(), Vec::new());
        for index in 0..self.dice.pick(&[0, 1, 2]) {
            let scalar = self.dice.pick(&[Scalar::I32, Scalar::U32, Scalar::F32, Scalar::Bool]);
            let (name, ty) = (format!("override{index}"), scalar.ty());
            let default = Some(constant(self.module, &mut self.dice, ty));
            let given = literal(&mut self.dice, scalar);
            match self.dice.within(0..=2) {
                0 => self.options.overrides.extend([(name.clone(), given.to_float())]),
                1 if self.options.specialization_constants => specialized.push((index, given)),
                _ => {}
            }
            let id = self.module.overrides.add(Override {
                name: name.into(),
                ty,
                id: Some(index),
                default,
                span: Span::NONE,
            });
            let value = self.module.constants.of_override(ty, id);
            deferred.push(value);
            if scalar.is_integer() {
                let op = self.dice.pick(&[
                    BinaryOp::Add,
                    BinaryOp::Multiply,
                    BinaryOp::Xor,
                    BinaryOp::Less,
                ]);
                let operands = [value, constant(self.module, &mut self.dice, ty)];
                let ty = if op.is_comparison() { Type::BOOL } else { ty };
                deferred.push(self.module.constants.deferred(
                    Op::Binary(op),
                    ty,
                    &operands,
                    Span::NONE,
                ));
            }
        }
        (deferred, specialized)
    }
}

/// Lists the scalars of a `ty` that starts where `room` does.
fn list_scalars(
    types: &Types,
    ty: Type,
    rules: Rules,
    room: std::ops::Range<usize>,
    out: &mut Vec<(usize, Scalar)>,
) {
    let mut inner = |ty, rules, offset: u32| {
        list_scalars(types, ty, rules, room.start + offset as usize..room.end, out)
    };
    match types.kind(ty) {
        TypeKind::Scalar(scalar) => out.push((room.start, scalar)),
        TypeKind::Atomic(ty) => inner(ty, rules, 0),
        TypeKind::Vector { scalar, width } => {
            (0..width).for_each(|i| inner(scalar.ty(), rules, (i * scalar.bytes()).into()))
        }
        TypeKind::Matrix { scalar, columns, rows } => {
            let stride = rules.matrix(scalar.bytes(), columns, rows).stride;
            (0..columns.into()).for_each(|i: u32| inner(ty.component(), rules, i * stride));
        }
        TypeKind::Array(array) => {
            let length = array.length.fixed().unwrap_or(room.len() as u32 / array.stride);
            (0..length).for_each(|i| inner(array.element, rules, i * array.stride));
        }
        TypeKind::Struct(id) => {
            types[id].members.iter().for_each(|m| inner(m.ty, types[id].rules, m.layout.offset))
        }
        _ => unreachable!("buffers hold numbers"),
    }
}
