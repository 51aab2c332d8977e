//! Values that have been computed or loaded already.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use sinopia_ir_core::{
    Access, AddressSpace, Body, Builder, Inst, LocalIndex, Op, Value, ValueKind,
};

use super::Scopes;
use crate::support::{reset, root_of};

/// An instruction, and when the walk passed it. For a load it may be a store to the same pointer.
#[derive(Clone, Copy, Default)]
struct Seen {
    /// The instruction's index plus one, so that an empty cache is all zeros.
    number: u32,
    time: u32,
}

impl Seen {
    #[inline]
    fn new(inst: Inst, time: u32) -> Self {
        Self { number: inst.index() as u32 + 1, time }
    }

    #[inline]
    fn inst(self) -> Option<Inst> {
        self.number.checked_sub(1).map(|index| Inst::from_raw(index.into()))
    }
}

/// A cache with one entry to a slot. A collision loses a chance to reuse, and never more.
#[derive(Default)]
pub(super) struct Available {
    slots: Vec<Seen>,
    /// It runs on from one function to the next, so that the times below need no reset.
    time: u32,
    /// When each private global was last stored to.
    private_written: Vec<u32>,
    /// When any other memory was, which may all overlap.
    shared_written: u32,
    /// When anything at all may have been.
    all_written: u32,
}

enum Memory {
    ReadOnly,
    Private(usize),
    Shared,
    /// Reached through a parameter, so that it may be any of the above.
    Unknown,
}

fn memory_of(b: &Builder<'_>, pointer: Value) -> Memory {
    let Some(ty) = b.module.types.as_pointer(b.ty(pointer)) else { return Memory::Unknown };
    match (ty.space, ty.access) {
        (AddressSpace::Device, _) => Memory::Shared,
        (AddressSpace::Handle, _) | (_, Access::Read) => Memory::ReadOnly,
        (AddressSpace::Private, _) => match root_of(&b.body, pointer).kind() {
            ValueKind::Global(global) => Memory::Private(global.index()),
            _ => Memory::Unknown,
        },
        _ => Memory::Shared,
    }
}

impl Available {
    pub fn reset(&mut self, b: &Builder<'_>) {
        reset(&mut self.slots, b.body.inst_bound().next_power_of_two().clamp(16, 1 << 12) * 2);
    }

    pub fn forget_memory(&mut self) {
        self.time += 1;
        self.all_written = self.time;
    }

    /// Takes note of an instruction without effects, and gives an earlier one that is the same.
    #[inline(always)]
    pub fn compute(&mut self, body: &Body, inst: Inst, scopes: &Scopes) -> Option<Value> {
        let (op, operands) = (body.op(inst), body.operands(inst));
        let slot = self.slot(op, operands);
        if let Some(earlier) = slot.inst()
            && body.operands(earlier).iter().eq(operands)
            && (body.op(earlier), body.ty(earlier)) == (op, body.ty(inst))
            && scopes.sees(body, earlier.into())
        {
            return Some(earlier.into());
        }
        *slot = Seen::new(inst, 0);
        None
    }

    #[inline(always)]
    fn slot(&mut self, op: Op, operands: &[Value]) -> &mut Seen {
        let mut hasher = FxHasher::default();
        operands.iter().for_each(|operand| operand.hash(&mut hasher));
        op.hash(&mut hasher);
        // The high bits of a product are the well-mixed ones.
        let mixed = hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let index = mixed as usize & (self.slots.len() - 1);
        &mut self.slots[index]
    }

    /// Takes note of a load, and gives the value that is known to be there.
    #[inline(always)]
    pub fn load(&mut self, b: &Builder<'_>, inst: Inst, scopes: &Scopes) -> Option<Value> {
        let (pointer, now) = (b.body.operands(inst)[0], self.time);
        let seen = *self.slot(Op::Load, &[pointer]);
        if let Some(earlier) = seen.inst()
            && matches!(b.body.op(earlier), Op::Load | Op::Store)
            && b.body.operands(earlier)[0] == pointer
            && scopes.sees(&b.body, earlier.into())
            && seen.time >= self.last_write(memory_of(b, pointer))
        {
            return Some(b.body.operands(earlier).get(1).copied().unwrap_or(earlier.into()));
        }
        *self.slot(Op::Load, &[pointer]) = Seen::new(inst, now);
        None
    }

    fn last_write(&self, memory: Memory) -> u32 {
        match memory {
            Memory::ReadOnly => 0,
            Memory::Private(global) => self
                .private_written
                .get(global)
                .map_or(self.all_written, |&own| own.max(self.all_written)),
            Memory::Shared => self.shared_written.max(self.all_written),
            Memory::Unknown => self.time,
        }
    }

    /// Takes note of a store.
    pub fn store(&mut self, b: &Builder<'_>, inst: Inst) {
        let pointer = b.body.operands(inst)[0];
        self.time += 1;
        match memory_of(b, pointer) {
            Memory::Private(global) => {
                self.private_written.resize(b.module.globals.bound(), 0);
                self.private_written[global] = self.time;
            }
            Memory::Shared => self.shared_written = self.time,
            Memory::ReadOnly | Memory::Unknown => self.all_written = self.time,
        }
        *self.slot(Op::Load, &[pointer]) = Seen::new(inst, self.time);
    }
}
