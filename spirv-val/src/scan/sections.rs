//! The logical layout of a module (section 2.4): its sections, functions and blocks.

use sinopia_spirv_grammar::{Class, DebugInfoOp, ExtInstSet, Op, ShaderDebugInfoOp};

use super::{Scanner, annotations};
use crate::Rule;
use crate::context::{Block, Function, Inst, Stages};
use crate::fault::{Check, bail, ensure, fault};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    AddressingMode,
    EntryPoints,
    Modes,
    Sources,
    Names,
    Processes,
    Annotations,
    Globals,
    Declarations,
    Definitions,
    Graphs,
}

impl Section {
    fn name(self) -> &'static str {
        match self {
            Self::Capabilities => "capabilities",
            Self::Extensions => "extensions",
            Self::Imports => "imports",
            Self::MemoryModel => "memory model",
            Self::AddressingMode => "sampler addressing mode",
            Self::EntryPoints => "entry points",
            Self::Modes => "execution modes",
            Self::Sources => "strings and sources",
            Self::Names => "names",
            Self::Processes => "processing notes",
            Self::Annotations => "annotations",
            Self::Globals => "types, constants and global variables",
            Self::Declarations => "function declarations",
            Self::Definitions => "function definitions",
            Self::Graphs => "graphs",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Module,
    Parameters,
    BetweenBlocks,
    /// At the start of a function's first block.
    Variables,
    /// At the start of any other block.
    Phis,
    Body,
}

/// The section of an instruction that can only be at module scope.
#[inline(always)]
fn home(op: Op) -> Option<Section> {
    if (Op::TypeVoid..=Op::SpecConstantOp).contains(&op) {
        Some(Section::Globals)
    } else if op == Op::Variable || (Op::VectorExtractDynamic..=Op::Unreachable).contains(&op) {
        None
    } else {
        rarer_home(op)
    }
}

#[inline(never)]
fn rarer_home(op: Op) -> Option<Section> {
    Some(match op {
        Op::Capability | Op::ConditionalCapabilityINTEL => Section::Capabilities,
        Op::Extension | Op::ConditionalExtensionINTEL => Section::Extensions,
        Op::ExtInstImport => Section::Imports,
        Op::MemoryModel => Section::MemoryModel,
        Op::SamplerImageAddressingModeNV => Section::AddressingMode,
        Op::EntryPoint | Op::ConditionalEntryPointINTEL => Section::EntryPoints,
        Op::ExecutionMode | Op::ExecutionModeId => Section::Modes,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
        Op::Name | Op::MemberName => Section::Names,
        Op::ModuleProcessed => Section::Processes,
        Op::ConstantStringAMDX
        | Op::SpecConstantStringAMDX
        | Op::ConstantFunctionPointerINTEL
        | Op::GraphConstantARM
        | Op::AsmTargetINTEL
        | Op::AsmINTEL => Section::Globals,
        _ => match op.info()?.class {
            Class::Annotation => Section::Annotations,
            Class::Type | Class::Constant => Section::Globals,
            Class::Graph => Section::Graphs,
            _ => return None,
        },
    })
}

impl<'a> Scanner<'_, 'a> {
    /// Moves on to `inst`, which must be allowed where it stands.
    #[inline(always)]
    pub(super) fn place(&mut self, inst: &Inst<'a>) -> Check {
        if self.place >= Place::Variables {
            self.place_in_block(inst)
        } else if self.place == Place::Module {
            self.place_in_module(inst)
        } else {
            self.place_between_blocks(inst)
        }
    }

    #[inline(always)]
    fn place_in_module(&mut self, inst: &Inst<'a>) -> Check {
        let section = match home(inst.op) {
            Some(section) => section,
            None if inst.op == Op::Variable => Section::Globals,
            None => self.section_of_guest(inst)?,
        };
        if section != self.section {
            self.enter(section, inst)?;
        } else if matches!(section, Section::MemoryModel | Section::AddressingMode) {
            bail!("a module has only one {}", inst.op);
        }
        let previous = std::mem::replace(&mut self.previous, inst.op);
        match inst.op {
            Op::Function => self.begin_function(inst),
            Op::SourceContinued if !matches!(previous, Op::Source | Op::SourceContinued) => {
                self.cx.report(
                    *inst,
                    Rule::Debug,
                    Err(fault!(
                        "OpSourceContinued must follow OpSource or another OpSourceContinued"
                    )),
                );
            }
            Op::GroupDecorate | Op::GroupMemberDecorate => self.groups.push(*inst),
            _ => {}
        }
        Ok(())
    }

    /// The section for a module-scope instruction that can also be elsewhere.
    #[inline(never)]
    fn section_of_guest(&self, inst: &Inst) -> Check<Section> {
        let here = self.section.max(Section::Globals);
        Ok(match inst.op {
            Op::Function => self.section.clamp(Section::Declarations, Section::Definitions),
            Op::UntypedVariableKHR | Op::Undef | Op::PoisonKHR => Section::Globals,
            Op::Line | Op::NoLine => here,
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => {
                self.section.clamp(Section::Annotations, Section::Globals)
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR | Op::CompositeExtract
                if here == Section::Graphs =>
            {
                here
            }
            _ if self.is_local_debug_info(inst) == Some(false) => Section::Globals,
            _ if self.is_local_debug_info(inst).is_none() && self.cx.is_non_semantic(*inst) => here,
            _ => bail!("{} must be in a function", self.cx.inst_name(*inst)),
        })
    }

    /// For debug information: whether it belongs in a function rather than among the globals.
    #[inline(never)]
    fn is_local_debug_info(&self, inst: &Inst) -> Option<bool> {
        let set = self.cx.ext_inst_set(*inst).filter(|set| set.is_debug_info())?;
        let in_every_set = matches!(
            DebugInfoOp(inst.word(1)),
            DebugInfoOp::DebugScope
                | DebugInfoOp::DebugNoScope
                | DebugInfoOp::DebugDeclare
                | DebugInfoOp::DebugValue
        );
        let in_shader_set = matches!(
            ShaderDebugInfoOp(inst.word(1)),
            ShaderDebugInfoOp::DebugLine
                | ShaderDebugInfoOp::DebugNoLine
                | ShaderDebugInfoOp::DebugFunctionDefinition
        );
        Some(in_every_set || in_shader_set && set == ExtInstSet::ShaderDebugInfo)
    }

    #[inline(never)]
    fn enter(&mut self, section: Section, inst: &Inst) -> Check {
        ensure!(
            section > self.section,
            "{} belongs with the {}, before the {}",
            self.cx.inst_name(*inst),
            section.name(),
            self.section.name()
        );
        ensure!(
            self.section >= Section::MemoryModel || section <= Section::MemoryModel,
            "OpMemoryModel must come before {}",
            self.cx.inst_name(*inst)
        );
        if self.section <= Section::Annotations && section > Section::Annotations {
            annotations::finish(self.cx, &self.groups)?;
            self.globals_offset = inst.offset - 1;
        }
        self.section = section;
        Ok(())
    }

    pub(super) fn end_sections(&mut self) -> Check {
        ensure!(self.section >= Section::MemoryModel, "the module has no OpMemoryModel");
        ensure!(
            self.place == Place::Module,
            "the module ends inside a function, without OpFunctionEnd"
        );
        if self.section <= Section::Annotations {
            annotations::finish(self.cx, &self.groups)
        } else {
            Ok(())
        }
    }

    fn begin_function(&mut self, inst: &Inst) {
        let cx = &mut *self.cx;
        let from = |start: usize| start..start;
        cx.functions.push(Function {
            id: inst.result,
            offset: inst.offset,
            end: u32::MAX,
            blocks: from(cx.blocks.len()),
            calls: from(cx.calls.len()),
            global_uses: from(cx.global_uses.len()),
            cross_uses: from(cx.cross_uses.len()),
            phis: from(cx.phis.len()),
            stages: Stages::empty(),
        });
        self.place = Place::Parameters;
        self.block = cx.blocks.len() as u32 + 1;
        (self.first_block, self.function_offset) = (self.block, inst.offset);
    }

    fn end_function(&mut self, inst: &Inst) {
        let cx = &mut *self.cx;
        if let Some(function) = cx.functions.last_mut() {
            function.end = inst.offset;
            function.blocks.end = cx.blocks.len();
            function.calls.end = cx.calls.len();
            function.global_uses.end = cx.global_uses.len();
            function.cross_uses.end = cx.cross_uses.len();
            function.phis.end = cx.phis.len();
        }
        (self.place, self.block, self.function_offset) = (Place::Module, 0, u32::MAX);
    }

    #[inline(never)]
    fn place_between_blocks(&mut self, inst: &Inst) -> Check {
        let is_first = self.place == Place::Parameters;
        match inst.op {
            Op::Label => {
                self.cx.blocks.push(Block { label: inst.offset, merge: 0, terminator: 0 });
                self.block = self.cx.blocks.len() as u32;
                self.place = if is_first { Place::Variables } else { Place::Phis };
                self.section = Section::Definitions;
            }
            Op::FunctionEnd => {
                let is_late = is_first && self.section == Section::Definitions;
                ensure!(!is_late, "a function without a body must come before all that have one");
                self.end_function(inst);
            }
            Op::FunctionParameter => {
                ensure!(is_first, "OpFunctionParameter must come before the function's first block")
            }
            Op::Line | Op::NoLine => {}
            _ if self.is_local_debug_info(inst) == Some(true) => {}
            Op::Function => bail!("OpFunctionEnd must come before the next OpFunction"),
            _ => {
                self.ensure_local(inst)?;
                bail!("{} must be in a block, which starts with OpLabel", self.cx.inst_name(*inst));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn place_in_block(&mut self, inst: &Inst) -> Check {
        let before = std::mem::replace(&mut self.place, Place::Body);
        let last = self.cx.blocks.len() - 1;
        match inst.op {
            Op::Load | Op::Store | Op::AccessChain => {}
            Op::Line | Op::NoLine => self.place = before,
            Op::Variable | Op::UntypedVariableKHR => {
                self.lead_block(
                    inst,
                    before,
                    Place::Variables,
                    "at the start of a function's first block",
                );
            }
            Op::Phi => {
                self.cx.phis.push(inst.offset);
                self.lead_block(
                    inst,
                    before,
                    Place::Phis,
                    "at the start of a block other than the first",
                );
            }
            Op::SelectionMerge | Op::LoopMerge => self.cx.blocks[last].merge = inst.offset,
            _ if inst.is_terminator() => {
                self.cx.blocks[last].terminator = inst.offset;
                self.place = Place::BetweenBlocks;
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => match self.is_local_debug_info(inst) {
                Some(false) => {
                    bail!("{} belongs with the types, not in a function", self.cx.inst_name(*inst))
                }
                Some(true) if !self.cx.is_non_semantic(*inst) => self.place = before,
                _ => {}
            },
            Op::Label | Op::FunctionEnd | Op::Function | Op::FunctionParameter => {
                bail!(
                    "the block before this {} does not end with a branch, a return or another terminator",
                    inst.op
                );
            }
            _ => self.ensure_local(inst)?,
        }
        Ok(())
    }

    #[inline]
    fn lead_block(&mut self, inst: &Inst, found: Place, wanted: Place, description: &str) {
        // One stray instruction does not also put the ones after it out of place.
        self.place = wanted;
        if found != wanted {
            self.cx.report(
                *inst,
                Rule::ModuleLayout,
                Err(fault!("{} must be {description}", inst.op)),
            );
        }
    }

    #[inline(always)]
    fn ensure_local(&self, inst: &Inst) -> Check {
        match home(inst.op) {
            Some(section) => {
                bail!("{} belongs with the {}, not in a function", inst.op, section.name())
            }
            None => Ok(()),
        }
    }
}
