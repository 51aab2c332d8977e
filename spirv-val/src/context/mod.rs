//! What the scan learns about a module, for the rules to ask.
//!
//! Every query is total: an unknown id has a blank definition and a blank type, and an operand past
//! an instruction's end is 0. So rules need no guard against modules that break other rules.

mod calls;
mod constants;
mod decorations;
mod ids;
mod inst;
mod stages;
mod types;
mod users;

use std::cell::{OnceCell, RefCell};

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use sinopia_spirv_grammar::{
    AddressingModel, Capability, CapabilitySet, ExtInstSet, Extension, ExtensionSet, MemoryModel,
    Version,
};

pub(crate) use calls::{Block, Call, CrossUse, Function, GlobalUse};
pub(crate) use decorations::{Applied, WHOLE};
pub(crate) use ids::{Ids, Marks, base_operand};
pub(crate) use inst::{ID_MARK, Id, Inst};
pub(crate) use stages::{Demand, EntryPoint, Mode, Stages};
pub(crate) use types::{Contains, Type};

use crate::fault::Findings;
use crate::rules::Likeness;
use crate::{Api, Options, limits};

/// A vector in the arena.
pub(crate) type List<'a, T> = bumpalo::collections::Vec<'a, T>;

/// Room for all the tables of a module.
///
/// A small module is spared dozens of allocations. For a large one, an allocator keeps one block
/// for the next call where it would give many back to the system, and fresh pages cost more than
/// the rules do.
pub(crate) fn arena_for(words: &[u32]) -> Bump {
    const BYTES_PER_WORD: usize = 120;
    Bump::with_capacity(planned_words(words) * BYTES_PER_WORD)
}

fn planned_words(words: &[u32]) -> usize {
    words.len().clamp(128, limits::PLANNED_WORDS)
}

pub(crate) struct Context<'a> {
    pub words: &'a [u32],
    pub options: &'a Options,
    pub arena: &'a Bump,
    pub version: Version,
    /// With those that they imply.
    pub capabilities: CapabilitySet,
    pub extensions: ExtensionSet,
    pub addressing: AddressingModel,
    pub memory_model: MemoryModel,
    /// The size of an image or sampler, from `OpSamplerImageAddressingModeNV`.
    pub handle_bytes: Option<u32>,
    pub ids: Ids<'a>,
    /// In order of declaration, after the blank type.
    pub types: List<'a, Type>,
    /// The known sets that the module imports, after a blank.
    pub imports: List<'a, Option<ExtInstSet>>,
    /// Sorted by target, then member, with groups expanded.
    pub decorations: List<'a, Applied<'a>>,
    /// The instructions whose opcodes have rules, already split up.
    pub to_check: List<'a, Inst<'a>>,
    pub entry_points: List<'a, EntryPoint<'a>>,
    /// Sorted by function, then mode.
    pub modes: List<'a, Mode<'a>>,
    /// The execution models of all entry points together.
    pub all_stages: Stages,
    /// The module-scope variables.
    pub globals: List<'a, Inst<'a>>,
    /// For each of those: the last function to use it, counted from 1.
    pub global_users: List<'a, u32>,
    pub local_variables: usize,
    /// The logical pointers that are neither variables nor plain access chains.
    pub unusual_pointers: List<'a, Id>,
    pub functions: List<'a, Function>,
    /// The next five lists are in the module's order; a [`Function`] has its range of each.
    pub blocks: List<'a, Block>,
    pub calls: List<'a, Call>,
    pub global_uses: List<'a, GlobalUse>,
    pub cross_uses: List<'a, CrossUse>,
    pub phis: List<'a, u32>,
    pub findings: RefCell<Findings>,
    /// The pairs of types that have been compared, and whether they match.
    pub matches: RefCell<FxHashMap<(Likeness, Id, Id), bool>>,
    users: OnceCell<Vec<users::Use>>,
    offenders: RefCell<stages::Offenders>,
}

impl<'a> Context<'a> {
    #[inline]
    pub fn new(words: &'a [u32], options: &'a Options, arena: &'a Bump) -> Self {
        // A list that grows leaves its old room unused, so each starts with more than most need.
        let one_in = |count: usize| planned_words(words) / count;
        let mut types = List::with_capacity_in(one_in(8), arena);
        types.push(Type::BLANK);
        let mut imports = List::with_capacity_in(4, arena);
        imports.push(None);
        Context {
            words,
            options,
            arena,
            version: Version::V1_0,
            capabilities: CapabilitySet::new(),
            extensions: ExtensionSet::new(),
            addressing: AddressingModel::Logical,
            memory_model: MemoryModel::Simple,
            handle_bytes: None,
            ids: Ids::default(),
            types,
            imports,
            decorations: List::with_capacity_in(one_in(5), arena),
            to_check: List::with_capacity_in(one_in(3), arena),
            entry_points: List::with_capacity_in(1, arena),
            modes: List::with_capacity_in(2, arena),
            all_stages: Stages::empty(),
            globals: List::with_capacity_in(one_in(16), arena),
            global_users: List::with_capacity_in(one_in(16), arena),
            local_variables: 0,
            unusual_pointers: List::new_in(arena),
            functions: List::with_capacity_in(one_in(32), arena),
            blocks: List::with_capacity_in(one_in(5), arena),
            calls: List::with_capacity_in(one_in(8), arena),
            global_uses: List::with_capacity_in(one_in(16), arena),
            cross_uses: List::with_capacity_in(one_in(8), arena),
            phis: List::with_capacity_in(one_in(8), arena),
            findings: RefCell::default(),
            matches: RefCell::default(),
            users: OnceCell::new(),
            offenders: RefCell::default(),
        }
    }

    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(capability)
    }

    #[inline]
    pub fn has_any(&self, capabilities: &[Capability]) -> bool {
        self.capabilities.contains_any(capabilities)
    }

    #[inline]
    pub fn has_extension(&self, extension: Extension) -> bool {
        self.extensions.contains(extension)
    }

    #[inline]
    pub fn is_vulkan(&self) -> bool {
        self.options.environment.api() == Api::Vulkan
    }

    #[inline]
    pub fn is_opencl(&self) -> bool {
        self.options.environment.api() == Api::OpenCl
    }

    #[inline]
    pub fn is_shader(&self) -> bool {
        self.has(Capability::Shader)
    }
}
