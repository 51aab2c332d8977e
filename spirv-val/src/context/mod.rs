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

use sinopia_spirv_grammar::{
    AddressingModel, Capability, CapabilitySet, ExtInstSet, Extension, ExtensionSet, MemoryModel,
    Version,
};
use smallvec::SmallVec;

pub(crate) use calls::{Block, Call, CrossUse, Function, GlobalUse};
pub(crate) use decorations::{Applied, WHOLE};
pub(crate) use ids::{Ids, Marks, base_operand};
pub(crate) use inst::{ID_MARK, Id, Inst};
pub(crate) use stages::{Demand, EntryPoint, Mode, Stages};
pub(crate) use types::{Contains, Type};

use crate::fault::Findings;
use crate::{Api, Options};

pub(crate) struct Context<'a> {
    pub words: &'a [u32],
    pub options: &'a Options,
    pub version: Version,
    /// With those that they imply.
    pub capabilities: CapabilitySet,
    pub extensions: ExtensionSet,
    pub addressing: AddressingModel,
    pub memory_model: MemoryModel,
    /// The size of an image or sampler, from `OpSamplerImageAddressingModeNV`.
    pub handle_bytes: Option<u32>,
    pub ids: Ids,
    /// In order of declaration, after the blank type.
    pub types: Vec<Type>,
    /// The known sets that the module imports, after a blank.
    pub imports: SmallVec<[Option<ExtInstSet>; 8]>,
    /// Sorted by target, then member, with groups expanded.
    pub decorations: Vec<Applied<'a>>,
    /// The instructions whose opcodes have rules, already split up.
    pub to_check: Vec<Inst<'a>>,
    pub entry_points: Vec<EntryPoint<'a>>,
    /// Sorted by function, then mode.
    pub modes: Vec<Mode<'a>>,
    /// The execution models of all entry points together.
    pub all_stages: Stages,
    /// The module-scope variables.
    pub globals: Vec<Inst<'a>>,
    /// For each of those: the last function to use it, counted from 1.
    pub global_users: Vec<u32>,
    pub local_variables: usize,
    /// The logical pointers that are neither variables nor plain access chains.
    pub unusual_pointers: Vec<Id>,
    pub functions: Vec<Function>,
    /// The next five lists are in the module's order; a [`Function`] has its range of each.
    pub blocks: Vec<Block>,
    pub calls: Vec<Call>,
    pub global_uses: Vec<GlobalUse>,
    pub cross_uses: Vec<CrossUse>,
    pub phis: Vec<u32>,
    pub findings: RefCell<Findings>,
    /// The pairs of types found to match logically.
    pub logical_matches: RefCell<rustc_hash::FxHashSet<(Id, Id)>>,
    users: OnceCell<Vec<users::Use>>,
    offenders: RefCell<stages::Offenders>,
}

impl<'a> Context<'a> {
    #[inline]
    pub fn new(words: &'a [u32], options: &'a Options) -> Self {
        let mut types = Vec::with_capacity(64);
        types.push(Type::BLANK);
        Context {
            words,
            options,
            version: Version::V1_0,
            capabilities: CapabilitySet::new(),
            extensions: ExtensionSet::new(),

            addressing: AddressingModel::Logical,
            memory_model: MemoryModel::Simple,
            handle_bytes: None,
            ids: Ids::default(),
            types,
            imports: smallvec::smallvec![None],
            decorations: Vec::with_capacity(48),
            to_check: Vec::new(),
            entry_points: Vec::new(),
            modes: Vec::new(),
            all_stages: Stages::empty(),
            globals: Vec::with_capacity(24),
            global_users: Vec::with_capacity(24),
            local_variables: 0,
            unusual_pointers: Vec::new(),
            functions: Vec::new(),
            blocks: Vec::with_capacity(32),
            calls: Vec::new(),
            global_uses: Vec::with_capacity(32),
            cross_uses: Vec::new(),
            phis: Vec::new(),
            findings: RefCell::default(),
            logical_matches: RefCell::default(),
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
