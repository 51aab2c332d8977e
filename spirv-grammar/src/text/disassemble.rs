//! Words to assembly.

use std::fmt::Write;

use super::comments::Comments;
use super::definitions::Definitions;
use super::names::Names;
use super::number::NumberType;
use super::{blocks, color};
use crate::{
    Context, DecodeError, Header, Instruction, Instructions, Op, Operand, OperandKind,
    native_order, string_bytes,
};

/// The column where opcodes start, and the one where comments do.
const OPCODE_COLUMN: usize = 15;
const COMMENT_COLUMN: usize = 51;

/// How [`disassemble_with`] lays out its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DisassembleOptions {
    /// Open with the header's fields as comments. The assembler reads the version from them.
    pub header: bool,
    /// Line the opcodes up in one column.
    pub indent: bool,
    /// Name ids after `OpName`, built-ins, types and constants, rather than by number.
    pub friendly_names: bool,
    /// End each line with the instruction's byte offset.
    pub offsets: bool,
    /// Write an instruction that the grammar cannot decode as `OpUnknown` and its words, rather
    /// than fail.
    pub keep_unknown: bool,
    /// Add headings, the numbers of named ids, and each id's decorations, as comments.
    pub comments: bool,
    /// Indent blocks by how structured control flow nests them.
    pub nested_indent: bool,
    /// Show blocks in the order of structured control flow, which may not be the module's.
    pub reorder_blocks: bool,
    /// Add ANSI colours, for a terminal. The text then no longer assembles.
    pub color: bool,
}

impl Default for DisassembleOptions {
    fn default() -> Self {
        Self {
            header: true,
            indent: true,
            friendly_names: true,
            offsets: false,
            keep_unknown: false,
            comments: false,
            nested_indent: false,
            reorder_blocks: false,
            color: false,
        }
    }
}

/// Where and why words could not be disassembled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", .instruction.map_or(String::new(), |index| format!("instruction {index}: ")))]
#[non_exhaustive]
pub struct DisassembleError {
    /// The index of the instruction, from 0; `None` for the header.
    pub instruction: Option<usize>,
    /// What is wrong with it.
    pub cause: DecodeError,
}

/// Disassembles a module in either byte order, with friendly names.
pub fn disassemble(words: &[u32]) -> Result<String, DisassembleError> {
    disassemble_with(words, DisassembleOptions::default())
}

/// Disassembles a module in either byte order.
pub fn disassemble_with(
    words: &[u32],
    options: DisassembleOptions,
) -> Result<String, DisassembleError> {
    let words = &*native_order(words);
    let header =
        Header::parse(words).map_err(|cause| DisassembleError { instruction: None, cause })?;
    let disassembler = Disassembler::scan(words, options.friendly_names);
    let mut out = String::with_capacity(words.len() * 12);
    if options.header {
        let Header { version, generator, bound, schema } = header;
        let (tool, revision) = (generator >> 16, generator & 0xFFFF);
        _ = writeln!(
            out,
            "; SPIR-V\n; Version: {version}\n; Generator: {tool}; {revision}\n; Bound: {bound}\n; Schema: {schema}"
        );
    }
    let mut lines = lines(words)?;
    if options.nested_indent || options.reorder_blocks {
        blocks::arrange(&mut lines, &disassembler.definitions, options);
    }
    let column = if options.indent { OPCODE_COLUMN } else { 0 };
    let mut comments = options.comments.then(Comments::default);
    for Line { instruction, index, offset, indent } in lines {
        if let Some(heading) =
            comments.as_mut().and_then(|it| it.heading(instruction, &disassembler))
        {
            _ = writeln!(out, "\n{:column$}; {heading}", "");
        } else if options.nested_indent && instruction.op() == Op::Label {
            out.push('\n');
        }
        let start = out.len();
        if let Err(cause) = disassembler.write(instruction, column, indent, &mut out)
            && !options.keep_unknown
        {
            return Err(DisassembleError { instruction: Some(index), cause });
        }
        let mut notes =
            comments.as_mut().map_or(Vec::new(), |it| it.notes(instruction, &disassembler));
        if options.offsets {
            notes.insert(0, format!("{:#010x}", offset * 4));
        }
        if !notes.is_empty() {
            let padding = COMMENT_COLUMN.saturating_sub(out.len() - start);
            _ = write!(out, "{:padding$} ; {}", "", notes.join(", "));
        }
        out.push('\n');
    }
    Ok(if options.color { color::paint(&out) } else { out })
}

/// An instruction, with its place in the module and in the text.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub instruction: Instruction<'a>,
    index: usize,
    /// In words.
    offset: usize,
    pub indent: usize,
}

fn lines(module: &[u32]) -> Result<Vec<Line<'_>>, DisassembleError> {
    let (mut lines, mut offset) = (Vec::with_capacity(module.len() / 4), Header::WORDS);
    for (index, instruction) in Instructions::new(module).enumerate() {
        let instruction =
            instruction.map_err(|cause| DisassembleError { instruction: Some(index), cause })?;
        lines.push(Line { instruction, index, offset, indent: 0 });
        offset += instruction.words().len();
    }
    Ok(lines)
}

/// Renders single ids and instructions of one module, as error messages need. The module may be
/// malformed.
pub struct Disassembler {
    definitions: Definitions,
    names: Names,
}

impl Disassembler {
    /// Finds friendly names for a module that is in [`native_order`], in one pass over it.
    pub fn new(module: &[u32]) -> Self {
        Self::scan(module, true)
    }

    /// An id as assembly writes it: `%uint_4` or `%12`.
    pub fn name(&self, id: u32) -> String {
        let mut out = String::new();
        self.write_id(id, &mut out);
        out
    }

    /// An instruction as one line of assembly. A malformed one is `OpUnknown` and its words.
    pub fn instruction(&self, instruction: Instruction) -> String {
        let mut out = String::new();
        _ = self.write(instruction, 0, 0, &mut out);
        out
    }

    fn scan(module: &[u32], friendly_names: bool) -> Self {
        let (mut definitions, mut names) = (Definitions::default(), Names::default());
        for instruction in Instructions::new(module).flatten() {
            definitions.observe(instruction.words());
            if friendly_names {
                names.observe(instruction, &definitions);
            }
        }
        Self { definitions, names }
    }

    /// Appends an instruction, with its result before `column` and its opcode `indent` further on.
    /// If that fails, it has been appended as `OpUnknown`.
    fn write(
        &self,
        instruction: Instruction,
        column: usize,
        indent: usize,
        out: &mut String,
    ) -> Result<(), DecodeError> {
        let start = out.len();
        if let Some(id) = instruction.result() {
            self.write_id(id, out);
            out.push_str(" = ");
        }
        const SPACES: &str = "               ";
        out.insert_str(start, &SPACES[..column.saturating_sub(out.len() - start)]);
        out.extend(std::iter::repeat_n(' ', indent));
        out.push_str(instruction.op().name());

        // Once an operand is written as raw words, the assembler no longer follows the grammar.
        let mut raw = false;
        let decoded = instruction.for_each_operand(&self.definitions, |operand| {
            if operand.kind.is_id_use() {
                out.push(' ');
                self.write_id(operand.word(), out);
            } else if operand.kind != OperandKind::IdResult {
                out.push(' ');
                raw = raw || self.write_literal(instruction, operand, out).is_none();
                if raw {
                    out.pop();
                    operand.words.iter().for_each(|word| _ = write!(out, " !{word:#010x}"));
                }
            }
        });
        if decoded.is_err() {
            let words = instruction.words();
            out.truncate(start);
            _ = write!(out, "{:column$}OpUnknown({}, {})", "", instruction.op().0, words.len());
            words[1..].iter().for_each(|word| _ = write!(out, " {word}"));
        }
        decoded
    }

    fn write_id(&self, id: u32, out: &mut String) {
        out.push('%');
        self.names.write(id, out);
    }

    /// Returns `None`, and appends nothing, if no text would give back the operand's words.
    fn write_literal(
        &self,
        instruction: Instruction,
        operand: Operand,
        out: &mut String,
    ) -> Option<()> {
        let (words, word) = (instruction.words(), operand.word());
        match operand.kind {
            OperandKind::LiteralInteger => NumberType::U32.write(operand.words, out)?,
            OperandKind::LiteralFloat => NumberType::F32.write(operand.words, out)?,
            OperandKind::LiteralContextDependentNumber => {
                self.definitions
                    .literal_type(instruction.op(), words[1])?
                    .write(operand.words, out)?;
            }
            OperandKind::LiteralString => write_string(operand.words, out)?,
            OperandKind::LiteralExtInstInteger => {
                match self.definitions.ext_inst_set(words[operand.position - 1])?.instruction(word)
                {
                    Some(info) => out.push_str(info.name),
                    None => NumberType::U32.write(operand.words, out)?,
                }
            }
            OperandKind::LiteralSpecConstantOpInteger => {
                out.push_str(&Op(word as u16).name()["Op".len()..])
            }
            kind => kind.write_value(word, out).ok()?,
        }
        Some(())
    }
}

fn write_string(words: &[u32], out: &mut String) -> Option<()> {
    let bytes = string_bytes(words);
    let padding = words.last()? >> (bytes.len() % 4 * 8);
    let text = str::from_utf8(&bytes).ok().filter(|_| padding == 0)?;
    out.push('"');
    for c in text.chars() {
        if matches!(c, '"' | '\\') {
            out.push('\\');
        }
        out.push(c);
    }
    out.push('"');
    Some(())
}
