//! The table of ids.

use bumpalo::Bump;
use sinopia_spirv_grammar::Op;

use super::{Context, Id, Inst};

/// What is known about one id.
#[derive(Clone, Copy)]
pub(crate) struct Def {
    /// Where it is defined, in words; 0 until then.
    pub offset: u32,
    /// The summary of the type that it has, as an index into `Context::types`.
    pub value_type: u32,
    /// For a type, import, global variable, function or label: its index in the `Context`'s list of
    /// those. For a pointer that is derived from another: the id that it all starts from.
    pub index: u32,
    /// The block that defines it, counted from 1 across the module; 0 at module scope.
    pub block: u32,
    /// Where its decorations start in `Context::decorations`.
    pub first_decoration: u32,
    /// Which decorations it has, as a quick filter.
    pub decorations: u64,
    pub op: Op,
    pub marks: Marks,
}

bitflags::bitflags! {
    /// What makes an id more than an ordinary value, whose uses need no second look.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(crate) struct Marks: u16 {
        const DEFINED = 1 << 0;
        const TYPE = 1 << 1;
        /// Neither a type nor a value: a label, string, import or decoration group.
        const TYPELESS = 1 << 2;
        const FUNCTION = 1 << 3;
        const FUNCTION_TYPE = 1 << 4;
        const NON_SEMANTIC = 1 << 5;
        const GLOBAL = 1 << 6;
        const LOGICAL_POINTER = 1 << 7;
        /// An 8- or 16-bit value that the module may store but not compute with.
        const STORAGE_ONLY = 1 << 8;
        const SAMPLED_IMAGE = 1 << 9;
        /// Named by `OpTypeForwardPointer`.
        const FORWARD_POINTER = 1 << 10;
        const BUILT_IN_CONSTANT = 1 << 11;
    }
}

const BLANK: Def = Def {
    offset: 0,
    value_type: 0,
    index: 0,
    block: 0,
    first_decoration: 0,
    decorations: 0,
    op: Op::Nop,
    marks: Marks::empty(),
};

/// An array indexed by id. Ids beyond the module's length are hashed, so that a bound costs nothing.
///
/// The hashing is spelled out since a call to a map, however cold, would cost every caller registers.
#[derive(Default)]
pub(crate) struct Ids<'a> {
    dense: &'a mut [Def],
    /// Open addressing, with `Id::NONE` for a free slot. It has a slot for each word, so it never fills.
    sparse: Vec<(Id, Def)>,
    module_words: usize,
    bound: u32,
}

impl<'a> Ids<'a> {
    pub fn new(bound: u32, module_words: usize, arena: &'a Bump) -> Self {
        let dense = arena.alloc_slice_fill_copy(module_words.min(bound as usize).max(1), BLANK);
        Ids { dense, sparse: Vec::new(), module_words, bound }
    }

    /// Whether an instruction may define `id`.
    #[inline]
    pub fn is_in_bound(&self, id: Id) -> bool {
        id != Id::NONE && id.0 < self.bound
    }

    pub fn bound(&self) -> u32 {
        self.bound
    }

    #[inline(always)]
    pub fn get(&self, id: Id) -> &Def {
        match self.dense.get(id.0 as usize) {
            Some(def) => def,
            None => {
                std::hint::cold_path();
                self.sparse.get(self.slot(id)).map_or(&BLANK, |(_, def)| def)
            }
        }
    }

    /// The entry of an id that is in the bound.
    #[inline]
    pub fn get_mut(&mut self, id: Id) -> &mut Def {
        if (id.0 as usize) < self.dense.len() {
            &mut self.dense[id.0 as usize]
        } else {
            self.insert(id)
        }
    }

    /// The entry of an id that is below the bound and not defined yet, unless it is a sparse one.
    #[inline]
    pub fn unused(&mut self, id: Id) -> Option<&mut Def> {
        self.dense.get_mut(id.0 as usize).filter(|def| def.offset == 0 && id != Id::NONE)
    }

    /// Where a sparse id is, or would be put.
    #[inline(always)]
    fn slot(&self, id: Id) -> usize {
        let mask = self.sparse.len().wrapping_sub(1);
        let mut slot = (u64::from(id.0).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize & mask;
        while self.sparse.get(slot).is_some_and(|&(key, _)| key != id && key != Id::NONE) {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[cold]
    #[inline(never)]
    fn insert(&mut self, id: Id) -> &mut Def {
        self.sparse.resize(self.module_words.next_power_of_two(), (Id::NONE, BLANK));
        let slot = self.slot(id);
        self.sparse[slot].0 = id;
        &mut self.sparse[slot].1
    }
}

impl<'a> Context<'a> {
    /// The instruction that defines `id`.
    #[inline]
    pub fn def(&self, id: Id) -> Inst<'a> {
        self.inst_at(self.ids.get(id).offset)
    }

    /// The opcode that defines `id`.
    #[inline]
    pub fn op(&self, id: Id) -> Op {
        self.ids.get(id).op
    }

    /// The index of a module-scope variable in `globals`.
    #[inline]
    pub fn global_index(&self, id: Id) -> Option<usize> {
        let def = self.ids.get(id);
        def.marks.contains(Marks::GLOBAL).then_some(def.index as usize)
    }

    /// The pointer that access chains and copies made this one from.
    #[inline]
    pub fn root(&self, pointer: Id) -> Id {
        let def = self.ids.get(pointer);
        if base_operand(def.op).is_some() && def.index != 0 { Id(def.index) } else { pointer }
    }

    /// Whether `id` is what the specification calls a memory object declaration, if it is a
    /// pointer.
    pub fn is_memory_object(&self, id: Id) -> bool {
        matches!(
            self.op(id),
            Op::Variable | Op::UntypedVariableKHR | Op::FunctionParameter | Op::BufferPointerEXT
        )
    }

    #[inline]
    pub fn is_type(&self, id: Id) -> bool {
        self.ids.get(id).marks.contains(Marks::TYPE)
    }
}

/// The operand that an instruction derives its result from, if that is a pointer.
#[inline]
pub(crate) fn base_operand(op: Op) -> Option<usize> {
    match op {
        Op::AccessChain
        | Op::InBoundsAccessChain
        | Op::PtrAccessChain
        | Op::InBoundsPtrAccessChain
        | Op::CopyObject => Some(0),
        Op::UntypedAccessChainKHR
        | Op::UntypedInBoundsAccessChainKHR
        | Op::UntypedPtrAccessChainKHR
        | Op::UntypedInBoundsPtrAccessChainKHR => Some(1),
        _ => None,
    }
}
