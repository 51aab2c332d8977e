//! The table of ids.

use rustc_hash::FxHashMap;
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

/// An array indexed by id. Ids beyond the module's length go to a map, so that a bound costs
/// nothing.
#[derive(Default)]
pub(crate) struct Ids {
    dense: Vec<Def>,
    sparse: FxHashMap<Id, Def>,
}

impl Ids {
    pub fn new(bound: u32, module_words: usize) -> Ids {
        Ids { dense: vec![BLANK; module_words.min(bound as usize)], sparse: FxHashMap::default() }
    }

    #[inline]
    pub fn get(&self, id: Id) -> &Def {
        self.dense.get(id.0 as usize).unwrap_or_else(|| self.get_sparse(id))
    }

    #[inline]
    pub fn get_mut(&mut self, id: Id) -> &mut Def {
        #[cold]
        #[inline(never)]
        fn entry(sparse: &mut FxHashMap<Id, Def>, id: Id) -> &mut Def {
            sparse.entry(id).or_insert(BLANK)
        }
        self.dense.get_mut(id.0 as usize).unwrap_or_else(|| entry(&mut self.sparse, id))
    }

    /// The entry of an id that is below the bound and not defined yet, unless it is a sparse one.
    #[inline]
    pub fn unused(&mut self, id: Id) -> Option<&mut Def> {
        self.dense.get_mut(id.0 as usize).filter(|def| def.offset == 0 && id != Id::NONE)
    }

    #[cold]
    #[inline(never)]
    fn get_sparse(&self, id: Id) -> &Def {
        self.sparse.get(&id).unwrap_or(&BLANK)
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
