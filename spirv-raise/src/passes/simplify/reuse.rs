//! Values that have been computed or loaded already.

use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;

use rustc_hash::FxHasher;
use sinopia_ir_core::{Access, AddressSpace, Builder, Inst, Op, Value, ValueKind};

use super::Scopes;
use crate::support::{reset, root_of};

/// An instruction, and when the walk passed it. For a load it may be a store to the same pointer.
#[derive(Clone, Copy)]
struct Seen {
    inst: Inst,
    time: NonZeroU32,
}

/// A cache with one entry to a slot. A collision loses a chance to reuse, and never more.
#[derive(Default)]
pub(super) struct Available {
    slots: Vec<Option<Seen>>,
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
        reset(&mut self.slots, b.body.inst_bound().next_power_of_two().clamp(32, 1 << 12) * 2);
    }

    pub fn forget_memory(&mut self) {
        self.time += 1;
        self.all_written = self.time;
    }

    /// Takes note of `inst`, and gives an earlier value that it equals.
    #[inline]
    pub fn visit(&mut self, b: &Builder<'_>, inst: Inst, scopes: &Scopes) -> Option<Value> {
        use Op::*;
        match b.body.op(inst) {
            Access | Insert | Swizzle(_) | Construct | Convert | Bitcast | Unary(_) | Binary(_) => {
            }
            Builtin(builtin) if builtin.is_pure() => {}
            Load => return self.load(b, inst, scopes),
            Store => {
                self.store(b, inst);
                return None;
            }
            Builtin(builtin) if !builtin.has_side_effects() => return None,
            Exit(_) | Continue(_) | Return | Switch(_) | Loop(_) => return None,
            _ => {
                self.forget_memory();
                return None;
            }
        }
        let (op, operands) = (b.body.op(inst), b.body.operands(inst));
        let slot = self.slot(op, operands);
        if let Some(Seen { inst: earlier, .. }) = *slot
            && b.body.ty(earlier) == b.body.ty(inst)
            && b.body.operands(earlier).iter().eq(operands)
            && b.body.op(earlier) == op
            && scopes.sees(earlier.into())
        {
            return Some(earlier.into());
        }
        *slot = Some(Seen { inst, time: NonZeroU32::MIN });
        None
    }

    #[inline(always)]
    fn slot(&mut self, op: Op, operands: &[Value]) -> &mut Option<Seen> {
        let mut hasher = FxHasher::default();
        operands.iter().for_each(|operand| operand.hash(&mut hasher));
        op.hash(&mut hasher);
        // The high bits of a product are the well-mixed ones.
        let mixed = hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let index = mixed as usize & (self.slots.len() - 1);
        &mut self.slots[index]
    }

    fn load(&mut self, b: &Builder<'_>, inst: Inst, scopes: &Scopes) -> Option<Value> {
        let pointer = b.body.operands(inst)[0];
        if let Some(seen) = *self.slot(Op::Load, &[pointer])
            && matches!(b.body.op(seen.inst), Op::Load | Op::Store)
            && b.body.operands(seen.inst)[0] == pointer
            && scopes.sees(seen.inst.into())
            && seen.time.get() > self.last_write(memory_of(b, pointer))
        {
            return Some(b.body.operands(seen.inst).get(1).copied().unwrap_or(seen.inst.into()));
        }
        *self.slot(Op::Load, &[pointer]) = Some(Seen { inst, time: self.now() });
        None
    }

    /// A time after every write so far.
    fn now(&self) -> NonZeroU32 {
        NonZeroU32::MIN.saturating_add(self.time)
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

    fn store(&mut self, b: &Builder<'_>, inst: Inst) {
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
        *self.slot(Op::Load, &[pointer]) = Some(Seen { inst, time: self.now() });
    }
}
