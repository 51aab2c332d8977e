//! The state of one printing, and the assembly of its sections into a module.

use rspirv::spirv::{self, AddressingModel, Capability, Decoration, MemoryModel, Op};
use rustc_hash::FxHashMap;
use sinopia_ir_core::{FunctionId, GlobalId, Module, Span, Type};
use smallvec::SmallVec;

use crate::function::FunctionState;
use crate::limits::{self, Limit};
use crate::requirements::Extension;
use crate::section::Section;
use crate::{Binary, Options, PrintError, Requirements};

/// A SPIR-V id. Zero stands for one that has not been given out.
pub(crate) type Word = u32;

pub(crate) type Words = SmallVec<[Word; 8]>;

pub(crate) struct Printer<'m> {
    pub module: &'m Module,
    pub options: Options,
    pub requirements: Requirements,
    pub ids: Ids,
    pub function: FunctionState,
    next_id: Word,
    /// The first error. Printing goes on regardless, so that the hot paths return plain ids.
    error: Option<PrintError>,
    /// Where the instruction being printed came from.
    pub span: Span,

    pub function_types: FxHashMap<Words, Word>,
    /// The functions that have an id, in the order in which they are printed.
    pub functions: SmallVec<[FunctionId; 8]>,
    pub globals: SmallVec<[GlobalId; 16]>,
    pub locals: usize,
    /// Whether a barrier orders accesses to buffers or images.
    pub has_resource_barrier: bool,
    /// The `u32`s that types need and that the module has no constant for.
    pub numbers: FxHashMap<u32, Word>,
    pub nulls: FxHashMap<Type, Word>,
    pub sampler: Word,
    pub glsl: Word,
    pub printf: Word,
    pub file: Word,

    pub strings: Section,
    pub names: Section,
    pub decorations: Section,
    pub declarations: Section,
    pub code: Section,
}

/// The ids of a module's items, in one allocation.
pub(crate) struct Ids {
    all: Vec<Word>,
    starts: [usize; 4],
}

/// The kinds of item that [`Ids`] holds.
#[derive(Clone, Copy)]
pub(crate) enum Item {
    Type,
    Constant,
    Global,
    Function,
}

impl Ids {
    fn new(module: &Module) -> Self {
        let constants = module.types.bound();
        let globals = constants + module.constants.bound();
        let functions = globals + module.globals.bound();
        Self {
            all: vec![0; functions + module.functions.bound()],
            starts: [0, constants, globals, functions],
        }
    }

    #[inline]
    pub fn slot(&mut self, item: Item, index: usize) -> &mut Word {
        &mut self.all[self.starts[item as usize] + index]
    }
}

impl<'m> Printer<'m> {
    pub fn new(module: &'m Module, options: Options) -> Self {
        let insts: usize =
            module.functions.values().map(|function| function.body.inst_bound()).sum();
        Self {
            module,
            options,
            requirements: Requirements::default(),
            ids: Ids::new(module),
            function: FunctionState::default(),
            next_id: 1,
            error: None,
            span: Span::NONE,
            function_types: FxHashMap::default(),
            functions: SmallVec::new(),
            globals: SmallVec::new(),
            locals: 0,
            has_resource_barrier: false,
            numbers: FxHashMap::default(),
            nulls: FxHashMap::default(),
            sampler: 0,
            glsl: 0,
            printf: 0,
            file: 0,
            strings: Section::default(),
            names: Section::default(),
            decorations: Section::with_capacity(250),
            declarations: Section::with_capacity(250 + insts / 2),
            code: Section::with_capacity(32 + insts * 3),
        }
    }

    pub fn print(mut self) -> Result<Binary, PrintError> {
        self.require(Capability::Shader);
        for (id, ..) in self.module.entry_points() {
            self.function_id(id);
        }
        if self.functions.is_empty() {
            return Err(PrintError::NoEntryPoint);
        }
        let mut printed = 0;
        while let Some(&id) = self.functions.get(printed) {
            self.print_function(id);
            printed += 1;
        }
        self.decorate_coherent_globals();
        let entry_points = self.entry_points();
        self.assemble(&entry_points)
    }

    fn assemble(mut self, entry_points: &Section) -> Result<Binary, PrintError> {
        let memory_model = if self.module.vulkan_memory_model {
            self.require(Capability::VulkanMemoryModel);
            MemoryModel::Vulkan
        } else {
            MemoryModel::GLSL450
        };
        let has_addresses =
            self.requirements.capabilities().contains(&Capability::PhysicalStorageBufferAddresses);
        let addressing = if has_addresses {
            AddressingModel::PhysicalStorageBuffer64
        } else {
            AddressingModel::Logical
        };

        let sections = [
            entry_points,
            &self.strings,
            &self.names,
            &self.decorations,
            &self.declarations,
            &self.code,
        ];
        let longest = sections.iter().map(|section| section.longest).max().unwrap_or(0);
        let mut out = Section::with_capacity(
            48 + sections.iter().map(|section| section.words.len()).sum::<usize>(),
        );
        let (major, minor) = self.options.version;
        out.words.extend([
            spirv::MAGIC_NUMBER,
            u32::from_be_bytes([0, major, minor, 0]),
            0,
            self.next_id,
            0,
        ]);
        for &capability in self.requirements.capabilities() {
            out.emit(Op::Capability, [capability as u32]);
        }
        for extension in self.requirements.extensions() {
            out.emit_text(Op::Extension, [], extension);
        }
        for (id, name) in [(self.glsl, "GLSL.std.450"), (self.printf, "NonSemantic.DebugPrintf")] {
            if id != 0 {
                out.emit_text(Op::ExtInstImport, [id], name);
            }
        }
        out.emit(Op::MemoryModel, [addressing as u32, memory_model as u32]);
        for section in sections {
            out.words.extend_from_slice(&section.words);
        }

        self.span = Span::NONE;
        self.check(limits::INSTRUCTION_WORDS, longest);
        self.check(limits::IDS, self.next_id as usize);
        self.check(limits::GLOBALS, self.globals.len());
        self.check(limits::LOCALS, self.locals);
        self.error.map_or(Ok(Binary { words: out.words, requirements: self.requirements }), Err)
    }

    #[inline]
    pub fn fresh_id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }

    /// The id in the field that `slot` picks, which gets a fresh one if it has none.
    #[inline(always)]
    pub fn id_in(&mut self, slot: impl Fn(&mut Self) -> &mut Word) -> Word {
        let fresh = self.next_id;
        let slot = slot(self);
        if *slot != 0 {
            return *slot;
        }
        *slot = fresh;
        self.fresh_id()
    }

    pub fn require(&mut self, capability: Capability) {
        self.requirements.add_capability(capability, self.options.version);
    }

    pub fn require_extension(&mut self, extension: Extension) {
        self.requirements.add_extension(extension, self.options.version);
    }

    #[inline]
    pub fn decorate<const N: usize>(
        &mut self,
        id: Word,
        decoration: Decoration,
        operands: [u32; N],
    ) {
        self.decorations.emit_list(Op::Decorate, [id, decoration as u32], &operands);
    }

    #[inline]
    pub fn name(&mut self, id: Word, name: &str) {
        if self.options.debug_info && !name.is_empty() {
            self.names.emit_text(Op::Name, [id], shortened(name));
        }
    }

    pub fn string(&mut self, text: &str) -> Word {
        let id = self.fresh_id();
        self.strings.emit_text(Op::String, [id], text);
        id
    }

    /// Whether `count` is within `limit`. If it is not, that is the error.
    #[inline]
    pub fn check(&mut self, limit: Limit, count: usize) -> bool {
        if count > limit.most {
            self.error.get_or_insert(PrintError::PastLimit { limit, span: self.span });
        }
        count <= limit.most
    }

    #[cold]
    pub fn not_raised(&mut self, what: impl std::fmt::Display) {
        self.error.get_or_insert_with(|| PrintError::NotRaised {
            what: what.to_string(),
            span: self.span,
        });
    }
}

pub(crate) fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(limits::MAX_NAME_BYTES)]
}
