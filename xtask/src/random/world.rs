//! The types and variables of a random program, and what its buffers hold.

use sinopia::ir::{AddressSpace, BindingPoint, Const, GlobalId, Literal, Scalar, Type};
use sinopia::raise::{Options, Safety};

use super::numbers::numeric_type;
use super::recipe::Dice;

/// Memory that the host provides.
#[derive(Clone, Debug)]
pub(super) struct Buffer {
    pub space: AddressSpace,
    pub binding: BindingPoint,
    pub bytes: Vec<u8>,
    /// The offset and the type of each scalar. All else is padding.
    pub scalars: Vec<(usize, Scalar)>,
}

/// A variable that a program may use freely.
#[derive(Clone, Copy)]
pub(super) struct Root {
    pub global: GlobalId,
    /// Where invocations share the memory, this holds the index of their own element.
    pub own_index: Option<GlobalId>,
    pub reach: Reach,
}

/// How a program gets from a global to its memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Direct,
    /// The global is an untyped buffer, to be viewed through a pointer of this type.
    View(Type),
    /// The global holds a device address, of this type.
    Address(Type),
}

pub(super) struct World {
    pub options: Options,
    /// Decides which steps are common and which are missing, so that each program has a theme.
    pub theme: u64,
    pub workgroup_size: u32,
    pub workgroups: u32,
    /// The scalars in use, apart from `bool`.
    pub scalars: Vec<Scalar>,
    /// The arrays and structs that values may have.
    pub composites: Vec<Type>,
    pub roots: Vec<Root>,
    pub buffers: Vec<Buffer>,
    pub deferred: Vec<Const>,
    /// The values of specialization constants, by `@id`.
    pub specialized: Vec<(u16, Literal)>,
    /// The private variables with the invocation's global and local index.
    pub indices: [GlobalId; 2],
    /// A word for each invocation, into which it mixes the values that it computes.
    pub sums: GlobalId,
    /// An atomic that every invocation adds to.
    pub tally: GlobalId,
}

impl World {
    pub fn is_safe(&self, measure: Safety) -> bool {
        self.options.safety.contains(measure)
    }

    pub fn any_type(&self, dice: &mut Dice) -> Type {
        match dice.within(0..=9) {
            // With few types, values meet more often.
            1.. if self.theme.is_multiple_of(3) => dice.pick(&[Type::U32, Type::U32, Type::I32]),
            0..=2 if !self.composites.is_empty() => dice.pick(&self.composites),
            3 => Type::vector(Scalar::Bool, dice.pick(&[1, 1, 2, 3, 4])),
            _ => numeric_type(dice, &self.scalars),
        }
    }
}
