//! The state of one printing, and the assembly of its sections into a module.

use rspirv::spirv::{self, AddressingModel, Capability, Decoration, MemoryModel, Op};
use rustc_hash::FxHashMap;
use sinopia_ir_core::{FunctionId, GlobalId, Module, Span, TypeFlags};
use smallvec::SmallVec;

use crate::function::FunctionState;
use crate::ids::Ids;
pub(crate) use crate::ids::Word;
use crate::limits::{self, Limit};
use crate::requirements::Extension;
use crate::section::Section;
use crate::{Binary, Options, PrintError, Requirements};

pub(crate) type Words = SmallVec<[Word; 8]>;

pub(crate) struct Printer<'m> {
    pub module: &'m Module,
    pub options: Options,
    pub requirements: Requirements,
    pub ids: Ids<'m>,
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
    /// Whether a load or a store may need more than its pointer and value.
    pub has_memory_operands: bool,
    /// Whether a barrier orders accesses to buffers or images.
    pub has_resource_barrier: bool,
    /// The `u32`s that types need and that the module has no constant for.
    pub numbers: FxHashMap<u32, Word>,
    /// The type of a function that takes and gives nothing, as every entry point does.
    pub procedure: Word,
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

impl<'m> Printer<'m> {
    #[inline]
    pub fn new(module: &'m Module, options: Options, ids: Ids<'m>) -> Self {
        let insts: usize =
            module.functions.values().map(|function| function.body.inst_bound()).sum();
        Self {
            module,
            options,
            requirements: Requirements::of_any_shader(),
            ids,
            function: FunctionState::default(),
            next_id: 1,
            error: None,
            span: Span::NONE,
            function_types: FxHashMap::default(),
            functions: SmallVec::new(),
            globals: SmallVec::new(),
            locals: 0,
            has_memory_operands: module.vulkan_memory_model || module.types.any(TypeFlags::ADDRESS),
            has_resource_barrier: false,
            numbers: FxHashMap::default(),
            procedure: 0,
            sampler: 0,
            glsl: 0,
            printf: 0,
            file: 0,
            strings: Section::default(),
            names: Section::default(),
            decorations: Section::with_capacity(250),
            declarations: Section::with_capacity(250.max(insts)),
            // The other sections end up in front of it.
            code: Section::with_capacity(250.max(200 + insts * 7)),
        }
    }

    pub fn print(&mut self) -> Result<Binary, PrintError> {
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
        self.assemble(entry_points)
    }

    fn assemble(&mut self, mut out: Section) -> Result<Binary, PrintError> {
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

        let entry_point_words = out.words.len();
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

        let sections = [&out, &self.strings, &self.names, &self.decorations, &self.declarations];
        let is_overlong = sections.iter().any(|it| it.is_overlong);
        let (entry_points, preamble) = out.words.split_at(entry_point_words);
        let [_, strings, names, decorations, declarations] = sections.map(|it| &it.words[..]);
        let front = [preamble, entry_points, strings, names, decorations, declarations];
        let words = prepend(&front, std::mem::take(&mut self.code.words));

        self.span = Span::NONE;
        if is_overlong {
            self.past(limits::INSTRUCTION_WORDS);
        }
        self.check(limits::IDS, self.next_id as usize);
        self.check(limits::GLOBALS, self.globals.len());
        self.check(limits::LOCALS, self.locals);
        let requirements = std::mem::take(&mut self.requirements);
        self.error.take().map_or(Ok(Binary { words, requirements }), Err)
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

    #[inline]
    pub fn require(&mut self, capability: Capability) {
        if capability != Capability::Shader {
            self.requirements.add_capability(capability, self.options.version);
        }
    }

    pub fn require_extension(&mut self, extension: Extension) {
        self.requirements.add_extension(extension, self.options.version);
    }

    #[inline(always)]
    pub fn decorate<const N: usize>(
        &mut self,
        id: Word,
        decoration: Decoration,
        operands: [u32; N],
    ) {
        let head = [id, decoration as u32];
        match operands[..] {
            [operand] => self.decorations.emit(Op::Decorate, [head[0], head[1], operand]),
            _ => self.decorations.emit_list(Op::Decorate, head, &operands),
        }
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
            self.past(limit);
        }
        count <= limit.most
    }

    #[cold]
    pub fn past(&mut self, limit: Limit) {
        self.error.get_or_insert(PrintError::PastLimit { limit, span: self.span });
    }

    #[cold]
    pub fn not_raised(&mut self, what: impl std::fmt::Display) {
        self.error.get_or_insert_with(|| PrintError::NotRaised {
            what: what.to_string(),
            span: self.span,
        });
    }
}

/// Puts `parts` in front of `words`, in place.
fn prepend(parts: &[&[u32]], mut words: Vec<u32>) -> Vec<u32> {
    let (length, added) = (words.len(), parts.iter().map(|part| part.len()).sum());
    words.reserve_exact(added);
    words.resize(length + added, 0);
    words.copy_within(..length, added);
    let mut at = 0;
    for part in parts.iter().filter(|part| !part.is_empty()) {
        words[at..][..part.len()].copy_from_slice(part);
        at += part.len();
    }
    words
}

pub(crate) fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(limits::MAX_NAME_BYTES)]
}
