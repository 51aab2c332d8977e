//! The first pass: decodes the module into a [`Context`], and checks what needs no look ahead.

mod annotations;
mod common;
mod requirements;
mod sections;
mod uses;

use sinopia_spirv_grammar::{
    AddressingModel, Capability, Category, Class, Decoration, ExecutionMode, ExtInstSet, Extension,
    Header, Instruction, Instructions, MemoryModel, Op, OperandKind, Version, mask_bits,
};
use smallvec::SmallVec;

pub(crate) use self::requirements::STORAGE_16_BIT;
use self::sections::{Place, Section};
use crate::context::{
    Call, Contains, Context, EntryPoint, Id, Ids, Inst, List, Marks, Mode, Stages, Type,
    base_operand,
};
use crate::fault::{Check, Fault, fault};
use crate::{Environment, Remedy, Rule, limits};

/// Fills in `cx`, and says whether the module holds together well enough for the rules to run.
pub(crate) fn scan(cx: &mut Context) -> bool {
    let outcome = header(cx).and_then(|bound| {
        cx.ids = Ids::new(bound, cx.words.len(), cx.arena);
        declare_features(cx);
        Scanner::new(cx).run()
    });
    let sound = outcome.is_ok();
    cx.report(Inst::NONE, Rule::ModuleLayout, outcome);
    sound
}

fn header(cx: &mut Context) -> Check<u32> {
    let Header { version, bound, .. } =
        Header::parse(cx.words).map_err(|error| fault!("{error}").rule(Rule::Binary))?;
    let environment = cx.options.environment;
    if version != Version::new(1, version.minor()) || version > Version::LATEST {
        return Err(fault!("the header's version, {:#010x}, is no version of SPIR-V", version.0)
            .rule(Rule::Version));
    }
    if version > environment.version() {
        let newest = environment.version();
        let first = Environment::ALL
            .iter()
            .find(|other| other.api() == environment.api() && other.version() >= version);
        let hint = first.map_or(String::new(), |other| format!(" ({other} takes it)"));
        return Err(fault!(
            "the module is SPIR-V {version}, but {environment} stops at {newest}{hint}"
        )
        .rule(Rule::Version));
    }
    if bound > cx.options.limits.id_bound {
        let fault =
            fault!("the id bound, {bound}, is above the limit of {}", cx.options.limits.id_bound);
        return Err(fault.rule(Rule::Limit).remedy(Remedy::flag("--max-id-bound")));
    }
    if cx.words.len() > limits::MODULE_WORDS {
        return Err(fault!(
            "the module is longer than the limit of {} words",
            limits::MODULE_WORDS
        )
        .rule(Rule::Limit));
    }
    cx.version = version;
    Ok(bound)
}

/// Reads the opening capabilities and extensions ahead, since each can depend on a later one.
fn declare_features(cx: &mut Context) {
    for instruction in Instructions::new(cx.words).map_while(Result::ok) {
        let inst = Inst::new(instruction, 0);
        let last = usize::from(matches!(
            inst.op,
            Op::ConditionalCapabilityINTEL | Op::ConditionalExtensionINTEL
        ));
        match inst.op {
            Op::Capability | Op::ConditionalCapabilityINTEL => {
                cx.capabilities.declare(Capability(inst.word(last)))
            }
            Op::Extension | Op::ConditionalExtensionINTEL => {
                if let Some(known) = Extension::from_name(&inst.string(last)) {
                    cx.extensions.insert(known);
                }
            }
            _ => break,
        }
    }
}

struct Scanner<'c, 'a> {
    cx: &'c mut Context<'a>,
    section: Section,
    place: Place,
    /// The last opcode at module scope.
    previous: Op,
    /// The current block, numbered as `Def::block` is. Parameters belong to the first block.
    block: u32,
    first_block: u32,
    /// Where the current function starts; past the module's end outside one.
    function_offset: u32,
    /// Where the annotations end. Instructions before that can name ids of any kind.
    globals_offset: u32,
    /// The instructions that apply a decoration group.
    groups: Vec<Inst<'a>>,
    /// Uses of ids that were not defined yet, with the position of the user.
    forward: List<'a, (Id, u32)>,
    /// The positions of the ids in the last instruction that the grammar decoded.
    decoded_ids: SmallVec<[u16; 32]>,
    /// What was reported missing once already.
    excused: Option<Box<requirements::Excused>>,
}

impl<'c, 'a> Scanner<'c, 'a> {
    fn new(cx: &'c mut Context<'a>) -> Self {
        Scanner {
            section: Section::Capabilities,
            place: Place::Module,
            previous: Op::Nop,
            block: 0,
            first_block: 0,
            function_offset: u32::MAX,
            globals_offset: u32::MAX,
            groups: Vec::new(),
            forward: List::with_capacity_in(cx.to_check.capacity(), cx.arena),
            decoded_ids: SmallVec::new(),
            excused: None,
            cx,
        }
    }

    /// An `Err` is a fault that leaves the module's structure unknown; others are reported on the way.
    fn run(&mut self) -> Check {
        let mut offset = Header::WORDS;
        loop {
            if self.place == Place::Variables || self.section == Section::Globals {
                offset = self.declarations(offset);
            } else if matches!(self.section, Section::Names | Section::Annotations) {
                offset = self.annotations(offset);
            }
            if self.place >= Place::Variables {
                let start = offset;
                offset = self.computations(start);
                if offset != start {
                    self.place = Place::Body;
                }
            }
            let rest = &self.cx.words[offset..];
            if rest.is_empty() {
                break;
            }
            let at = |fault: Fault| fault.at(Inst { offset: offset as u32, ..Inst::NONE });
            let instruction = Instruction::first_of(rest)
                .map_err(|error| at(fault!("{error}").rule(Rule::Binary)))?;
            self.instruction(instruction, &Inst::new(instruction, offset as u32)).map_err(at)?;
            offset += instruction.words().len();
        }
        self.end_sections()?;
        self.resolve_forward_uses();
        self.spread_stages();
        Ok(())
    }

    #[inline(always)]
    fn instruction(&mut self, instruction: Instruction<'a>, inst: &Inst<'a>) -> Check {
        let (shape, words) = (inst.op.shape(), instruction.words());
        let plain = shape.plain_ids(words.len()).or_else(|| self.common_ids(inst));
        if plain.is_none() {
            self.decode(instruction, inst.offset)?;
        }
        self.place(inst)?;
        if !shape.is_free() {
            self.require_opcode(inst);
        }
        let value_type = if shape.has_result_type() { self.use_result_type(inst) } else { 0 };
        let mut sound = value_type != 0 || !shape.has_result_type();
        match plain {
            Some(plain) => {
                for (position, &id) in (plain.start..).zip(&words[plain]) {
                    sound &= self.use_id(inst, position, Id(id));
                }
            }
            None => sound &= self.use_decoded_ids(inst.offset),
        }
        if shape.has_result() {
            self.define(inst, value_type, sound)?;
        } else if self.place == Place::Module {
            self.note_declaration(inst);
        }
        if crate::rules::are_any_for(inst.op) {
            self.cx.to_check.push(*inst);
        }
        Ok(())
    }

    /// Walks an instruction by the grammar, checks that its enumerants are enabled, and lists its ids.
    #[inline(never)]
    fn decode(&mut self, instruction: Instruction<'a>, offset: u32) -> Check {
        let (cx, excused, ids) = (&*self.cx, &mut self.excused, &mut self.decoded_ids);
        ids.clear();
        let decoded = instruction.for_each_operand(cx, |operand| match operand.enumerant {
            Some(enumerant) => requirements::enumerant(cx, excused, offset, enumerant),
            None if operand.kind == OperandKind::IdResultType => {}
            None if operand.kind.is_id_use() => ids.push(operand.position as u16),
            None if operand.kind.category() == Category::BitEnum => {
                let bits = mask_bits(operand.word()).filter_map(|bit| operand.kind.enumerant(bit));
                bits.for_each(|enumerant| requirements::enumerant(cx, excused, offset, enumerant));
            }
            None => {}
        });
        decoded.map_err(|error| fault!("{error}").rule(Rule::Binary))
    }

    #[inline(always)]
    fn define(&mut self, inst: &Inst<'a>, value_type: u32, sound: bool) -> Check {
        let id = inst.result;
        if !self.cx.ids.is_in_bound(id) {
            return Err(fault!(
                "result id {} is not between 0 and the id bound, {}",
                id.0,
                self.cx.ids.bound()
            )
            .rule(Rule::Id));
        }
        if self.cx.ids.get(id).offset != 0 {
            return Err(fault!("{id} is defined twice").rule(Rule::Id));
        }
        let (marks, index) = match value_type {
            0 => self.declare(inst, sound)?,
            _ => self.note_value(inst, value_type),
        };
        self.enter_result(inst, value_type, marks, index);
        if !sound {
            self.cx.taint(id);
        }
        Ok(())
    }

    #[inline(always)]
    fn enter_result(&mut self, inst: &Inst, value_type: u32, marks: Marks, index: u32) {
        let block = if inst.op == Op::Function { 0 } else { self.block };
        let def = self.cx.ids.get_mut(inst.result);
        (def.offset, def.op, def.value_type, def.index, def.block) =
            (inst.offset, inst.op, value_type, index, block);
        def.marks = marks | Marks::DEFINED;
    }

    /// Lists a result that has a type, and gives its marks and `Def::index`.
    #[inline(always)]
    fn note_value(&mut self, inst: &Inst<'a>, value_type: u32) -> (Marks, u32) {
        let cx = &mut *self.cx;
        let ty = &cx.types[value_type as usize];
        let mut marks = Marks::empty();
        if ty.holds(Contains::STORAGE_ONLY | Contains::LOGICAL_POINTER) {
            marks.set(Marks::STORAGE_ONLY, ty.holds(Contains::STORAGE_ONLY));
            marks.set(Marks::LOGICAL_POINTER, ty.is_pointer());
            if ty.is_pointer()
                && !matches!(inst.op, Op::Variable | Op::AccessChain | Op::FunctionParameter)
            {
                cx.unusual_pointers.push(inst.result);
            }
        }
        match inst.op {
            Op::Function => return (Marks::FUNCTION, cx.functions.len() as u32 - 1),
            Op::FunctionCall => cx.calls.push(Call { callee: inst.id(0), offset: inst.offset }),
            Op::SampledImage => marks |= Marks::SAMPLED_IMAGE,
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR if cx.is_non_semantic(*inst) => {
                marks |= Marks::NON_SEMANTIC
            }
            Op::Variable | Op::UntypedVariableKHR if self.place != Place::Module => {
                cx.local_variables += 1
            }
            Op::Variable | Op::UntypedVariableKHR => {
                cx.globals.push(*inst);
                cx.global_users.push(0);
                return (marks | Marks::GLOBAL, cx.globals.len() as u32 - 1);
            }
            op if let Some(base) = base_operand(op) => return (marks, cx.root(inst.id(base)).0),
            _ if self.place != Place::Module => {}
            _ => marks
                .set(Marks::BUILT_IN_CONSTANT, cx.is_decorated(inst.result, Decoration::BuiltIn)),
        }
        (marks, 0)
    }

    /// Lists a result that has no type.
    #[inline(never)]
    fn declare(&mut self, inst: &Inst<'a>, sound: bool) -> Check<(Marks, u32)> {
        let cx = &mut *self.cx;
        Ok(match inst.op {
            Op::Label => (Marks::TYPELESS, cx.blocks.len() as u32 - 1),
            Op::Function => (Marks::FUNCTION, cx.functions.len() as u32 - 1),
            Op::ExtInstImport => {
                let name = inst.string(0);
                let set = ExtInstSet::from_name(&name);
                cx.imports.push(Some(set.ok_or_else(|| {
                    fault!("{name:?} is no known instruction set").rule(Rule::Extension)
                })?));
                (Marks::TYPELESS, cx.imports.len() as u32 - 1)
            }
            _ if inst.class() == Class::Type => {
                // A type with an undefined part stays blank, so that no walk through types can cycle.
                let is_scalar = matches!(inst.op, Op::TypeInt | Op::TypeFloat);
                cx.types.push(if sound || is_scalar {
                    cx.summarise(*inst)
                } else {
                    Type { id: inst.result, ..Type::BLANK }
                });
                let extra =
                    if inst.op == Op::TypeFunction { Marks::FUNCTION_TYPE } else { Marks::empty() };
                (Marks::TYPE | extra, cx.types.len() as u32 - 1)
            }
            _ => (Marks::TYPELESS, 0),
        })
    }

    /// Lists a module-scope instruction that has no result.
    fn note_declaration(&mut self, inst: &Inst<'a>) {
        let cx = &mut *self.cx;
        match inst.op {
            Op::MemoryModel => {
                (cx.addressing, cx.memory_model) =
                    (AddressingModel(inst.word(0)), MemoryModel(inst.word(1)))
            }
            Op::EntryPoint | Op::ConditionalEntryPointINTEL => {
                cx.entry_points.push(EntryPoint::new(*inst))
            }
            Op::ExecutionMode | Op::ExecutionModeId => {
                cx.modes.push(Mode {
                    function: inst.id(0),
                    kind: ExecutionMode(inst.word(1)),
                    inst: *inst,
                });
            }
            Op::SamplerImageAddressingModeNV => cx.handle_bytes = Some(inst.word(0) / 8),
            Op::TypeForwardPointer if cx.ids.is_in_bound(inst.id(0)) => {
                let def = cx.ids.get_mut(inst.id(0));
                if def.marks.is_empty() {
                    (def.marks, def.index) = (Marks::FORWARD_POINTER, inst.word(1));
                } else {
                    cx.report(*inst, Rule::Type, Err(fault!("{} is declared already", inst.id(0))));
                }
            }
            _ if self.section == Section::Annotations => annotations::list(cx, *inst),
            _ => {}
        }
    }

    fn spread_stages(&mut self) {
        let cx = &mut *self.cx;
        cx.modes.sort_by_key(|mode| (mode.function, mode.kind.0));
        cx.all_stages = cx.entry_points.iter().map(|entry_point| entry_point.stage).collect();
        let masks = cx.arena.alloc_slice_fill_default(cx.functions.len());
        let root = |entry: &EntryPoint| {
            Some((cx.function_index(entry.function)?, entry.stage.bits().into()))
        };
        cx.spread(cx.entry_points.iter().filter_map(root), masks);
        for (function, &mask) in cx.functions.iter_mut().zip(&*masks) {
            function.stages = Stages::from_bits_retain(mask as u32);
        }
    }
}
