//! Assembly to words.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::Definitions;
use super::lexer::{Lexer, Token, line_and_column, unquote};
use super::number::NumberType;
use crate::limits::MAX_INSTRUCTION_WORDS;
use crate::operands::{extended_operands, pair, spec_constant_operands};
use crate::{
    Category, Context, EnumerantInfo, ExtInstSet, Header, InstructionInfo, Op, OperandInfo,
    OperandKind, Quantifier, Version, mask_bits, string,
};

/// Choices for [`assemble_with`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AssembleOptions {
    /// The header's version. By default, that of an opening `; Version: 1.3` comment, or else the
    /// latest.
    pub version: Option<Version>,
    /// Give `%12` the number 12. Other ids fill the gaps. By default, ids count up as they first
    /// appear.
    pub preserve_numeric_ids: bool,
}

/// Where and why text could not be assembled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {kind}")]
#[non_exhaustive]
pub struct AssembleError {
    /// The line, from 1.
    pub line: usize,
    /// The column, in characters from 1.
    pub column: usize,
    /// What is wrong there.
    pub kind: AssembleErrorKind,
}

/// What is wrong with a piece of assembly.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AssembleErrorKind {
    /// A token is out of place.
    #[error("expected {expected}, found `{found}`")]
    Unexpected {
        /// What could be there.
        expected: &'static str,
        /// The token.
        found: String,
    },
    /// The text ends where this should be.
    #[error("expected {0}, but the text ends")]
    EarlyEnd(&'static str),
    /// The grammar has no such name.
    #[error("`{name}` is not a known {kind}")]
    UnknownName {
        /// What the name should be of.
        kind: &'static str,
        /// The name.
        name: String,
    },
    /// An instruction has too few operands.
    #[error("{op} lacks its {operand} operand")]
    MissingOperand {
        /// Its opcode.
        op: Op,
        /// The first that is missing.
        operand: &'static str,
    },
    /// An instruction's result is not assigned.
    #[error("{0} has a result: write `%name = {0}`")]
    MissingResult(Op),
    /// An instruction without a result is assigned.
    #[error("this instruction has no result to assign")]
    UnwantedResult,
    /// A number does not fit its type.
    #[error("`{text}` is not a valid {ty}")]
    BadNumber {
        /// The number.
        text: String,
        /// The type.
        ty: String,
    },
    /// The type of a literal cannot be told.
    #[error(
        "this literal's type comes from the first operand of {0}, which has no suitable scalar type"
    )]
    UntypedLiteral(Op),
    /// An extended instruction's set is not an import.
    #[error("the operand before this one is not an imported instruction set")]
    NotAnImport,
    /// A string runs to the end of the text.
    #[error("this string is never closed")]
    UnclosedString,
    /// A string holds a byte that would end it.
    #[error("a string cannot hold a zero byte")]
    ZeroInString,
    /// An instruction has this many words, which is too many.
    #[error("the instruction has {0} words, and the limit is {MAX_INSTRUCTION_WORDS}")]
    TooLong(usize),
    /// An instruction written as numbers has the wrong word count.
    #[error("the instruction claims {claimed} words, but has {found}")]
    WrongWordCount {
        /// The count in its first word.
        claimed: u32,
        /// The words that it has.
        found: usize,
    },
    /// The text was not decoded.
    #[error(
        "the text starts with a byte order mark, which belongs to the file and must be decoded away"
    )]
    ByteOrderMark,
}

use AssembleErrorKind as Kind;

/// Assembles a module. Nothing but the syntax is checked.
pub fn assemble(text: &str) -> Result<Vec<u32>, AssembleError> {
    assemble_with(text, AssembleOptions::default())
}

/// Assembles a module, with a choice of version and numbering.
pub fn assemble_with(text: &str, options: AssembleOptions) -> Result<Vec<u32>, AssembleError> {
    let mut assembler = Assembler {
        lexer: Lexer::new(text),
        crlf: text.split_once('\n').is_some_and(|(first_line, _)| first_line.ends_with('\r')),
        words: vec![0; Header::WORDS],
        ids: Ids::new(text, options.preserve_numeric_ids),
        definitions: Definitions::default(),
        current: Current::default(),
    };
    while !assembler.lexer.peek().text.is_empty() {
        assembler.instruction().map_err(|fault| {
            let (line, column) = line_and_column(text, fault.0);
            AssembleError { line, column, kind: fault.1 }
        })?;
    }
    let version = options.version.or_else(|| version_comment(text)).unwrap_or(Version::LATEST);
    let header = Header { version, generator: 0, bound: assembler.ids.bound(), schema: 0 };
    assembler.words[..Header::WORDS].copy_from_slice(&header.to_words());
    Ok(assembler.words)
}

fn version_comment(text: &str) -> Option<Version> {
    let mut comments = text[..Lexer::new(text).peek().offset].split(['\n', '\r']);
    let (major, minor) =
        comments.find_map(|line| line.trim().strip_prefix("; Version: "))?.split_once('.')?;
    Some(Version::new(major.parse().ok()?, minor.parse().ok()?))
}

/// An error at a byte offset.
type Fault = Box<(usize, Kind)>;

#[cold]
fn fault(token: Token, kind: Kind) -> Fault {
    Box::new((token.offset, kind))
}

fn unexpected(token: Token, expected: &'static str) -> Fault {
    match token.text {
        "" => fault(token, Kind::EarlyEnd(expected)),
        text => fault(token, Kind::Unexpected { expected, found: excerpt(text) }),
    }
}

fn unknown(token: Token, kind: &'static str) -> Fault {
    fault(token, Kind::UnknownName { kind, name: excerpt(token.text) })
}

/// The start of a token, with escapes for what cannot be seen, such as a no-break space.
fn excerpt(text: &str) -> String {
    text.chars()
        .take(80)
        .flat_map(
            |c| if matches!(c, '"' | '\'' | '\\') { vec![c] } else { c.escape_debug().collect() },
        )
        .collect()
}

static OPCODES: LazyLock<FxHashMap<&str, &InstructionInfo>> = LazyLock::new(|| {
    let names = |info: &'static InstructionInfo| {
        info.aliases.iter().chain([&info.name]).map(move |&name| (name, info))
    };
    Op::all().iter().flat_map(names).collect()
});

/// Gives numbers to `%names`.
struct Ids<'a> {
    numbers: FxHashMap<&'a str, u32>,
    preserved: FxHashSet<u32>,
    next: u32,
}

impl<'a> Ids<'a> {
    fn new(text: &'a str, preserve_numeric: bool) -> Self {
        let mut ids =
            Ids { numbers: FxHashMap::default(), preserved: FxHashSet::default(), next: 1 };
        let mut lexer = Lexer::new(text);
        while preserve_numeric && !lexer.peek().text.is_empty() {
            let name = lexer.bump().text;
            let number = name.strip_prefix('%').and_then(|digits| NumberType::U32.parse(digits));
            if let Some(number) = number.map(|number| number as u32).filter(|_| is_id(name)) {
                ids.numbers.insert(name, number);
                ids.preserved.insert(number);
            }
        }
        ids
    }

    fn number(&mut self, token: Token<'a>) -> Result<u32, Fault> {
        if let Some(&number) = self.numbers.get(token.text) {
            return Ok(number);
        }
        if !is_id(token.text) {
            return Err(unexpected(token, "an id, such as `%name`"));
        }
        while self.preserved.contains(&self.next) {
            self.next += 1;
        }
        self.numbers.insert(token.text, self.next);
        self.next += 1;
        Ok(self.next - 1)
    }

    fn bound(&self) -> u32 {
        self.preserved.iter().fold(self.next, |bound, id| bound.max(id.saturating_add(1)))
    }
}

fn is_id(text: &str) -> bool {
    matches!(text.as_bytes(), [b'%', name @ ..] if !name.is_empty() && name.iter().all(|&b| b.is_ascii_alphanumeric() || b == b'_'))
}

/// The instruction being assembled.
#[derive(Default)]
struct Current {
    op: Op,
    /// The position of its opcode in the output, and in the text.
    start: usize,
    offset: usize,
    /// A `!word` was seen, after which the grammar no longer applies.
    raw: bool,
}

struct Assembler<'a> {
    lexer: Lexer<'a>,
    /// The text was saved with CRLF line endings, which are no part of its multi-line strings.
    crlf: bool,
    words: Vec<u32>,
    ids: Ids<'a>,
    definitions: Definitions,
    current: Current,
}

impl<'a> Assembler<'a> {
    fn instruction(&mut self) -> Result<(), Fault> {
        let mut name = self.lexer.bump();
        let mut result = None;
        if name.text.starts_with('%') {
            result = Some(name);
            let equals = self.lexer.bump();
            if equals.text != "=" {
                return Err(unexpected(name, "a new instruction"));
            }
            name = self.lexer.bump();
        }
        let start = self.words.len();
        match (OPCODES.get(name.text), result) {
            (Some(info), _) => self.known(info, name, result)?,
            (None, None) if name.text.starts_with('!') => {
                self.raw_operand(name)?;
                self.raw_operands()?;
            }
            (None, None) if name.text.starts_with("OpUnknown(") => self.unknown_opcode(name)?,
            _ if name.text.starts_with("Op") => return Err(unknown(name, "instruction")),
            _ if name.text.starts_with('\u{feff}') && name.offset == 0 => {
                return Err(fault(name, Kind::ByteOrderMark));
            }
            _ => return Err(unexpected(name, "a new instruction")),
        }
        self.definitions.observe(&self.words[start..]);
        Ok(())
    }

    fn known(
        &mut self,
        info: &InstructionInfo,
        name: Token<'a>,
        result: Option<Token<'a>>,
    ) -> Result<(), Fault> {
        let (op, start) = (Op(info.opcode), self.words.len());
        let shape = op.shape();
        self.current = Current { op, start, offset: name.offset, raw: false };
        self.words.push(0);
        self.list(&info.operands[..usize::from(shape.has_result_type())])?;
        match (result, shape.has_result()) {
            (Some(result), true) => self.words.push(self.ids.number(result)?),
            (Some(result), false) => return Err(fault(result, Kind::UnwantedResult)),
            (None, true) => return Err(fault(name, Kind::MissingResult(op))),
            (None, false) => {}
        }
        self.list(&info.operands[shape.first_operand() - 1..])?;
        if self.current.raw {
            self.raw_operands()?;
        }
        let length = self.words.len() - start;
        if length > MAX_INSTRUCTION_WORDS {
            return Err(fault(name, Kind::TooLong(length)));
        }
        self.words[start] = (length as u32) << 16 | u32::from(op.0);
        Ok(())
    }

    /// `OpUnknown(opcode, word count)` and its raw operands.
    fn unknown_opcode(&mut self, name: Token<'a>) -> Result<(), Fault> {
        let mut text = name.text["OpUnknown(".len()..].to_owned();
        while !text.ends_with(')') && self.lexer.at_operand() {
            text += self.lexer.bump().text;
        }
        let field = |text| {
            NumberType::Int { width: 16, signed: false }.parse(text).map(|value| value as u32)
        };
        let fields = text.strip_suffix(')').and_then(|text| text.split_once(','));
        let (opcode, claimed) = fields
            .and_then(|(opcode, count)| field(opcode).zip(field(count)))
            .ok_or_else(|| unexpected(name, "`OpUnknown(opcode, word count)`"))?;
        let start = self.words.len();
        self.words.push(claimed << 16 | opcode);
        self.raw_operands()?;
        match self.words.len() - start {
            found if found == claimed as usize => Ok(()),
            found => Err(fault(name, Kind::WrongWordCount { claimed, found })),
        }
    }

    fn list(&mut self, operands: &[OperandInfo]) -> Result<(), Fault> {
        for info in operands {
            match info.quantifier {
                Quantifier::One => self.operand(info.kind, info)?,
                Quantifier::Optional if self.lexer.at_operand() => self.operand(info.kind, info)?,
                Quantifier::Optional => {}
                Quantifier::Any => {
                    while self.lexer.at_operand() && !self.current.raw {
                        self.operand(info.kind, info)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn operand(&mut self, kind: OperandKind, info: &OperandInfo) -> Result<(), Fault> {
        if self.current.raw {
            return Ok(());
        }
        if kind.category() == Category::Composite {
            return pair(kind).into_iter().try_for_each(|half| self.operand(half, info));
        }
        if !self.lexer.at_operand() {
            let missing = Kind::MissingOperand { op: self.current.op, operand: info.label() };
            return Err(Box::new((self.current.offset, missing)));
        }
        let token = self.lexer.bump();
        if token.text.starts_with('!') {
            self.current.raw = true;
            return self.raw_operand(token);
        }
        match kind.category() {
            Category::Id => self.ids.number(token).map(|id| self.words.push(id)),
            Category::ValueEnum => {
                let enumerant = enumerant(kind, token)?;
                self.words.push(enumerant.value);
                self.list(enumerant.parameters)
            }
            Category::BitEnum => {
                let mut names = token.text.split('|').map(|text| Token { text, ..token });
                let mask = names
                    .try_fold(0, |mask, name| enumerant(kind, name).map(|bit| mask | bit.value))?;
                self.words.push(mask);
                mask_bits(mask)
                    .filter_map(|bit| kind.enumerant(bit))
                    .try_for_each(|bit| self.list(bit.parameters))
            }
            Category::Literal | Category::Composite => self.literal(kind, token),
        }
    }

    fn literal(&mut self, kind: OperandKind, token: Token<'a>) -> Result<(), Fault> {
        let Current { op, start, .. } = self.current;
        match kind {
            OperandKind::LiteralString => {
                self.string(token)?;
                let is_known = |name: &[u32]| ExtInstSet::from_name(&string(name)).is_some();
                if op == Op::ExtInstImport && !is_known(&self.words[start + 2..]) {
                    return Err(unknown(token, "extended instruction set"));
                }
                Ok(())
            }
            OperandKind::LiteralFloat => self.number(NumberType::F32, token),
            OperandKind::LiteralContextDependentNumber => {
                let ty = self.definitions.literal_type(op, self.words[start + 1]);
                self.number(ty.ok_or_else(|| fault(token, Kind::UntypedLiteral(op)))?, token)
            }
            OperandKind::LiteralExtInstInteger => self.extended(token),
            OperandKind::LiteralSpecConstantOpInteger => {
                let opcode = OPCODES
                    .get(format!("Op{}", token.text).as_str())
                    .map(|info| u32::from(info.opcode));
                let found =
                    opcode.and_then(|opcode| Some((opcode, spec_constant_operands(opcode)?)));
                let (opcode, operands) =
                    found.ok_or_else(|| unknown(token, "operation of OpSpecConstantOp"))?;
                self.words.push(opcode);
                self.list(operands)
            }
            _ => self.number(NumberType::U32, token),
        }
    }

    fn extended(&mut self, token: Token<'a>) -> Result<(), Fault> {
        let set = self.words.last().and_then(|&import| self.definitions.ext_inst_set(import));
        let set = set.ok_or_else(|| fault(token, Kind::NotAnImport))?;
        let named = set
            .instructions()
            .iter()
            .find(|info| info.name == token.text)
            .map(|info| info.opcode.into());
        let number =
            named.or_else(|| NumberType::U32.parse(token.text).map(|number| number as u32));
        let found = number.and_then(|number| Some((number, extended_operands(set, number)?)));
        let (number, operands) = found.ok_or_else(|| unknown(token, "instruction of this set"))?;
        self.words.push(number);
        operands.into_iter().try_for_each(|operands| self.list(operands))
    }

    fn number(&mut self, ty: NumberType, token: Token) -> Result<(), Fault> {
        let bad =
            || fault(token, Kind::BadNumber { text: excerpt(token.text), ty: ty.to_string() });
        let bits = ty.parse(token.text).ok_or_else(bad)?;
        self.words.push(bits as u32);
        self.words.extend((ty.width() > 32).then_some((bits >> 32) as u32));
        Ok(())
    }

    fn string(&mut self, token: Token) -> Result<(), Fault> {
        if !token.text.starts_with('"') {
            return Err(unexpected(token, "a string in quotes"));
        }
        let mut bytes =
            unquote(token.text, self.crlf).ok_or_else(|| fault(token, Kind::UnclosedString))?;
        if bytes.contains(&0) {
            return Err(fault(token, Kind::ZeroInString));
        }
        bytes.extend([0; 4]);
        self.words.extend(bytes.as_chunks().0.iter().map(|&chunk| u32::from_le_bytes(chunk)));
        Ok(())
    }

    fn raw_operands(&mut self) -> Result<(), Fault> {
        while self.lexer.at_operand() {
            let token = self.lexer.bump();
            self.raw_operand(token)?;
        }
        Ok(())
    }

    /// An operand that its spelling alone describes.
    fn raw_operand(&mut self, token: Token<'a>) -> Result<(), Fault> {
        match token.text.as_bytes() {
            [b'!', ..] => self.number(NumberType::U32, Token { text: &token.text[1..], ..token }),
            [b'%', ..] => self.ids.number(token).map(|id| self.words.push(id)),
            [b'"', ..] => self.string(token),
            _ if token.text.contains('.') => self.number(NumberType::F32, token),
            [b'-', ..] => self.number(NumberType::I32, token),
            _ => self.number(NumberType::U32, token),
        }
    }
}

fn enumerant(kind: OperandKind, token: Token) -> Result<&'static EnumerantInfo, Fault> {
    let is_named =
        |info: &&EnumerantInfo| info.name == token.text || info.aliases.contains(&token.text);
    kind.enumerants().iter().find(is_named).ok_or_else(|| unknown(token, kind.name()))
}
