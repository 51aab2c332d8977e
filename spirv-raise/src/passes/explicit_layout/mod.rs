//! Forks each type that is in a buffer.
//!
//! Vulkan wants `Offset` and `ArrayStride` on the types in buffers, and forbids them elsewhere. So
//! a buffer holds twins of the module's types, and a composite is copied from one form to the other
//! as it is loaded or stored.

mod twins;

use rspirv::spirv::Op as S;
use rustc_hash::FxHashMap;
use sinopia_ir_core::{
    Body, Builder, FunctionId, Inst, LocalIndex, Module, Op, OpKind, OpSet, Type, TypeFlags, Value,
    typing,
};
use sinopia_ir_validate::Capabilities;
use smallvec::SmallVec;

use self::twins::{Form, Twins};
use crate::support::dialect::spirv;
use crate::support::{Budget, compose, for_each_part, helper, is_large, part_of, part_type, reset};
use crate::{Options, Pass, RaiseError};

/// Gives buffers types with an explicit layout, and marks the outermost struct of each as a block.
pub const PASS: Pass = Pass::new("explicit_layout", run)
    .adding(Capabilities::ALLOW_EXPLICIT_LAYOUT.union(Capabilities::ALLOW_SPIRV_INSTRUCTIONS));

const LOADS: OpSet = OpSet::of(&[OpKind::Load]);

/// The operations that can have an array or a struct as an operand.
const TAKE_COMPOSITES: OpSet = {
    use OpKind::*;
    OpSet::of(&[Var, Store, Access, Insert, Construct, Call, Mention, Spirv, Glsl])
        .union(OpSet::of(&[Loop, Exit, Continue, Repeat, BreakIf, Return]))
};

fn run(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
    let mut twins = Twins::default();
    let has_addresses = module.types.any(TypeFlags::ADDRESS);
    let mut buffers = SmallVec::<[_; 16]>::new();
    for (id, global) in module.globals.iter() {
        let pointer = module.pointer_of(global);
        if pointer.space.is_host_shared() {
            buffers.push((id, pointer));
        }
    }
    if has_addresses {
        module.map_types(|types, ty| twins.of(types, ty, Form::Plain));
    } else if buffers.is_empty() {
        return Ok(());
    }
    for &(id, pointer) in &buffers {
        let block = twins.of(&mut module.types, pointer.pointee, Form::Block);
        module.globals[id].ty = module.types.repoint(pointer, block);
    }

    let mut copier = Copier {
        has_copy_logical: options.target.spirv_version() >= (1, 4),
        budget: Budget::default(),
        helpers: FxHashMap::default(),
    };
    module.rewrite_if(
        const { OpSet::of(&[OpKind::Access]) },
        yields_composite_in_buffer,
        retype_access,
    );
    for index in 0..module.functions.bound() {
        let Some(id) = module.functions.id_at(index) else { continue };
        let body = &module.functions[id].body;
        if body.matching(LOADS).any(|load| {
            !body.ty(load).is_numeric() && is_mismatched(module, body, load, load.into())
        }) {
            module.edit(id, |b| copier.rewrite_loads(b));
        }
    }
    let stores_twin = |module: &Module, body: &Body, store| {
        is_mismatched(module, body, store, body.operands(store)[1])
    };
    module.rewrite_if(const { OpSet::of(&[OpKind::Store]) }, stores_twin, |b, store| {
        let [pointer, value] = b.args(store);
        copier.store(b, pointer, value);
        b.body.remove(store);
    });
    copier.budget.finish("copying values to and from buffers")
}

#[inline]
fn yields_composite_in_buffer(module: &Module, body: &Body, access: Inst) -> bool {
    let (types, ty) = (&module.types, body.ty(access));
    types.as_pointer(ty).is_some_and(|it| !it.pointee.is_numeric() && it.space.is_host_shared())
        && types.as_pointer(module.type_of(body, body.operands(access)[0])).is_some()
}

/// Whether the value that is loaded or stored is the twin of what the pointer now points at.
#[inline]
fn is_mismatched(module: &Module, body: &Body, inst: Inst, value: Value) -> bool {
    let ty = module.type_of(body, value);
    !ty.is_numeric() && module.types.pointee(module.type_of(body, body.operands(inst)[0])) != ty
}

/// Accesses are combined, so the base of each has its final type already.
fn retype_access(b: &mut Builder<'_>, access: Inst) {
    if let Some(ty) = typing::result_type(b.module, &b.body, Op::Access, b.body.operands(access)) {
        b.body.set_type(access, ty);
    }
}

/// A composite that is loaded from a buffer as it lies there.
struct Loaded {
    load: Inst,
    plain: Type,
    copy: Option<Value>,
}

struct Copier {
    has_copy_logical: bool,
    budget: Budget,
    /// The function that copies from one large type to another.
    helpers: FxHashMap<(Type, Type), FunctionId>,
}

impl Copier {
    /// Without `OpCopyLogical` an array is copied in a loop, which has to index it where it lies:
    /// no variable may have its twin's type.
    fn is_copied_in_place(&self, b: &Builder<'_>, ty: Type) -> bool {
        !self.has_copy_logical && b.module.types.flags(ty).contains(TypeFlags::ARRAY)
    }

    fn rewrite_loads(&mut self, b: &mut Builder<'_>) {
        // For each load that now gives a twin, its position in `loads` plus one.
        let (mut positions, mut loads) = (Vec::new(), SmallVec::<[Loaded; 16]>::new());
        b.rewrite(LOADS, |b, load| {
            let (plain, pointer) = (b.body.ty(load), b.body.operand(load, 0));
            if plain.is_numeric() || b.pointee(pointer) == plain {
            } else if self.is_copied_in_place(b, plain) {
                let value = self.load(b, pointer, plain);
                b.replace(load, value);
            } else {
                if positions.is_empty() {
                    reset(&mut positions, b.body.inst_bound());
                }
                loads.push(Loaded { load, plain, copy: None });
                positions[load.index()] = loads.len() as u32;
                b.body.set_type(load, b.pointee(pointer));
            }
        });
        if !loads.is_empty() {
            self.copy_for_users(b, &positions, &mut loads);
        }
    }

    /// Gives the users of each load the form that they need. Most take out a number, or store the
    /// whole in a buffer again, and need no copy.
    fn copy_for_users(&mut self, b: &mut Builder<'_>, positions: &[u32], loads: &mut [Loaded]) {
        b.rewrite(TAKE_COMPOSITES, |b, user| {
            for at in 0..b.body.operands(user).len() {
                let operands = b.body.operands(user);
                let Some(&position @ 1..) = positions.get(operands[at].local_index()) else {
                    continue;
                };
                let Loaded { load, plain, ref mut copy } = loads[position as usize - 1];
                let needs_copy = match b.body.op(user) {
                    Op::Access => {
                        !b.body.ty(user).is_numeric()
                            || operands[1..].iter().any(|&index| b.module.as_index(index).is_none())
                    }
                    Op::Store => b.pointee(operands[0]) == plain,
                    _ => true,
                };
                if needs_copy {
                    let copy =
                        copy.get_or_insert_with(|| self.copy(b.after(load), load.into(), plain));
                    b.body.operands_mut(user)[at] = *copy;
                }
            }
        });
    }

    fn load(&mut self, b: &mut Builder<'_>, pointer: Value, plain: Type) -> Value {
        if !self.is_copied_in_place(b, plain) || !self.has_room(b, plain) {
            let value = b.load(pointer);
            return self.copy(b, value, plain);
        }
        compose(b, plain, &mut |b, index| {
            let part = b.index(pointer, index);
            self.load(b, part, part_type(b, plain, index))
        })
    }

    fn store(&mut self, b: &mut Builder<'_>, pointer: Value, value: Value) {
        let ty = b.ty(value);
        if !self.is_copied_in_place(b, ty) || !self.has_room(b, ty) {
            let copy = self.copy(b, value, b.pointee(pointer));
            return b.store(pointer, copy);
        }
        for_each_part(b, ty, &mut |b, index| {
            let (pointer, value) = (b.index(pointer, index), part_of(b, value, index));
            self.store(b, pointer, value);
        });
    }

    /// `value` as its twin `ty`.
    fn copy(&mut self, b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
        if b.ty(value) == ty || !self.has_room(b, ty) {
            return value;
        }
        if self.has_copy_logical {
            return b.emit(spirv(S::CopyLogical), ty, &[value]);
        }
        let from = b.ty(value);
        if !is_large(&b.module.types, ty) {
            return self.copy_parts(b, value, ty);
        }
        let copier = self.helpers.get(&(from, ty)).copied().unwrap_or_else(|| {
            helper(b.module, "copy_layout", [("", from)], ty, |b, [value]| {
                let copy = self.copy_parts(b, value, ty);
                b.ret(copy);
            })
        });
        self.helpers.insert((from, ty), copier);
        b.call(copier, &[value])
    }

    fn copy_parts(&mut self, b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
        compose(b, ty, &mut |b, index| {
            let part = part_of(b, value, index);
            self.copy(b, part, part_type(b, ty, index))
        })
    }

    fn has_room(&mut self, b: &Builder<'_>, ty: Type) -> bool {
        self.budget.spend_on_parts(&b.module.types, ty)
    }
}
