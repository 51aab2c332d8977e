//! The binary form: byte order, the header, and the stream of instructions.

use std::borrow::Cow;
use std::fmt;

use crate::{Op, OperandKind};

/// The first word of every module.
pub const MAGIC: u32 = 0x0723_0203;

/// A SPIR-V version, as the header's second word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u32);

impl Version {
    /// SPIR-V 1.0
    pub const V1_0: Version = Version::new(1, 0);
    /// SPIR-V 1.1
    pub const V1_1: Version = Version::new(1, 1);
    /// SPIR-V 1.2
    pub const V1_2: Version = Version::new(1, 2);
    /// SPIR-V 1.3
    pub const V1_3: Version = Version::new(1, 3);
    /// SPIR-V 1.4
    pub const V1_4: Version = Version::new(1, 4);
    /// SPIR-V 1.5
    pub const V1_5: Version = Version::new(1, 5);
    /// SPIR-V 1.6
    pub const V1_6: Version = Version::new(1, 6);
    /// The newest version that the grammar describes.
    pub const LATEST: Version = Version::V1_6;

    /// The version `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Version {
        Version(u32::from_be_bytes([0, major, minor, 0]))
    }

    /// The number before the dot.
    pub const fn major(self) -> u8 {
        self.0.to_be_bytes()[1]
    }

    /// The number after the dot.
    pub const fn minor(self) -> u8 {
        self.0.to_be_bytes()[2]
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major(), self.minor())
    }
}

/// Why words are not a well-formed module or instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The input, of this many bytes, ends inside a word.
    #[error("SPIR-V is made of 4-byte words, but the input has {0} bytes")]
    PartialWord(usize),
    /// The input, of this many words, ends inside the header.
    #[error("a SPIR-V header has 5 words, but the input has {0}")]
    ShortHeader(usize),
    /// The first word is this, and not the magic number in either byte order.
    #[error("the input starts with {0:#010x}, which is not SPIR-V's magic number")]
    BadMagic(u32),
    /// An instruction has no length.
    #[error("an instruction has a word count of 0")]
    ZeroWordCount,
    /// The module ends inside an instruction.
    #[error("{op} claims {claimed} words, but the module ends after {left}")]
    Truncated {
        /// Its opcode.
        op: Op,
        /// Its word count.
        claimed: usize,
        /// The words that there are.
        left: usize,
    },
    /// The grammar has no such opcode.
    #[error("{0} is not a SPIR-V instruction")]
    UnknownOpcode(Op),
    /// An instruction lacks the operand of this name.
    #[error("the instruction ends before its {0} operand")]
    MissingOperand(&'static str),
    /// An instruction goes on after its last operand.
    #[error("the instruction has {found} words, but its operands end after {expected}")]
    ExtraWords {
        /// The words that its operands account for.
        expected: usize,
        /// Its word count.
        found: usize,
    },
    /// An operand has a value that its kind does not.
    #[error("{value} is not a known {}", kind.name())]
    UnknownEnumerant {
        /// The operand's kind.
        kind: OperandKind,
        /// The value.
        value: u32,
    },
    /// A string runs to the end of its instruction.
    #[error("a string has no terminating zero byte")]
    UnterminatedString,
    /// The set of an extended instruction is this id, which imports none that is known.
    #[error("id {0} is not an import of a known extended instruction set")]
    NotAnExtInstSet(u32),
    /// An extended instruction has this number, which its set does not.
    #[error("the extended instruction set has no instruction {0}")]
    UnknownExtInst(u32),
    /// A specialization constant has this operation, which none may have.
    #[error("opcode {0} cannot be the operation of OpSpecConstantOp")]
    BadSpecConstantOp(u32),
    /// A literal takes its width from this id, which has none.
    #[error("the width of a literal depends on id {0}, which has no suitable scalar type")]
    UntypedLiteral(u32),
}

/// A module's bytes as words in this machine's order, whichever order they were saved in.
///
/// Nothing is copied if the bytes are aligned and already in that order.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Cow<'_, [u32]>, DecodeError> {
    let (chunks, []) = bytes.as_chunks::<4>() else {
        return Err(DecodeError::PartialWord(bytes.len()));
    };
    if let Ok(words) = bytemuck::try_cast_slice(bytes) {
        return Ok(native_order(words));
    }
    let swapped = bytes.starts_with(&MAGIC.swap_bytes().to_ne_bytes());
    let words = chunks.iter().map(|&chunk| u32::from_ne_bytes(chunk));
    Ok(words.map(|word| if swapped { word.swap_bytes() } else { word }).collect())
}

/// A module's words in this machine's order. They are copied only if they have to be swapped.
pub fn native_order(words: &[u32]) -> Cow<'_, [u32]> {
    if words.first() == Some(&MAGIC.swap_bytes()) {
        words.iter().map(|word| word.swap_bytes()).collect()
    } else {
        Cow::Borrowed(words)
    }
}

/// The five words that open a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The version of SPIR-V, unchecked.
    pub version: Version,
    /// The tool that wrote the module in the high half, and its version in the low half.
    pub generator: u32,
    /// Every id is claimed to be below this. It is unchecked: do not allocate by it.
    pub bound: u32,
    /// Reserved, and 0 in a valid module.
    pub schema: u32,
}

impl Header {
    /// The header's length in words.
    pub const WORDS: usize = 5;

    /// Reads the header of a module that is in [`native_order`].
    pub fn parse(words: &[u32]) -> Result<Header, DecodeError> {
        match *words {
            [MAGIC, version, generator, bound, schema, ..] => {
                Ok(Header { version: Version(version), generator, bound, schema })
            }
            [first, ..] if first != MAGIC => Err(DecodeError::BadMagic(first)),
            _ => Err(DecodeError::ShortHeader(words.len())),
        }
    }

    /// The header as it opens a module.
    pub fn to_words(self) -> [u32; Header::WORDS] {
        [MAGIC, self.version.0, self.generator, self.bound, self.schema]
    }
}

/// One instruction, borrowed from its module. Its length is checked; its operands are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    words: &'a [u32],
}

impl<'a> Instruction<'a> {
    /// The instruction that `words` start with.
    #[inline]
    pub fn first_of(words: &'a [u32]) -> Result<Instruction<'a>, DecodeError> {
        let first = words.first().copied().unwrap_or(0);
        let claimed = (first >> 16) as usize;
        match words.get(..claimed) {
            Some([]) => Err(DecodeError::ZeroWordCount),
            Some(words) => Ok(Instruction { words }),
            None => {
                Err(DecodeError::Truncated { op: Op(first as u16), claimed, left: words.len() })
            }
        }
    }

    /// The opcode.
    #[inline]
    pub fn op(self) -> Op {
        Op(self.words[0] as u16)
    }

    /// All the words, from the opcode's on.
    #[inline]
    pub fn words(self) -> &'a [u32] {
        self.words
    }

    /// The id of the result's type, if there is one.
    #[inline]
    pub fn result_type(self) -> Option<u32> {
        self.words.get(1).copied().filter(|_| self.op().shape().has_result_type())
    }

    /// The id that the instruction defines, if there is one.
    #[inline]
    pub fn result(self) -> Option<u32> {
        let shape = self.op().shape();
        self.words.get(shape.first_operand() - 1).copied().filter(|_| shape.has_result())
    }
}

/// The instructions of a module, in order. It ends after the first error.
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    words: &'a [u32],
    offset: usize,
}

impl<'a> Instructions<'a> {
    /// Starts after the header of a module that is in [`native_order`].
    pub fn new(module: &'a [u32]) -> Self {
        Instructions { words: module, offset: Header::WORDS }
    }

    /// The position of the next instruction in the module, in words.
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<Instruction<'a>, DecodeError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.words.get(self.offset..).filter(|rest| !rest.is_empty())?;
        let instruction = Instruction::first_of(rest);
        self.offset +=
            instruction.as_ref().map_or(rest.len(), |instruction| instruction.words.len());
        Some(instruction)
    }
}

/// How many words the literal string at the start of `words` takes, if it is terminated.
#[inline]
pub fn string_words(words: &[u32]) -> Option<usize> {
    let has_zero_byte = |word: &u32| word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080 != 0;
    words.iter().position(has_zero_byte).map(|last| last + 1)
}

/// The bytes of the literal string at the start of `words`, without its terminator.
pub fn string_bytes(words: &[u32]) -> Cow<'_, [u8]> {
    if cfg!(target_endian = "big") {
        return words
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .take_while(|&byte| byte != 0)
            .collect();
    }
    let bytes: &[u8] = bytemuck::cast_slice(words);
    Cow::Borrowed(
        std::ffi::CStr::from_bytes_until_nul(bytes).map_or(bytes, |string| string.to_bytes()),
    )
}

/// The literal string at the start of `words`. Bytes that are not UTF-8 become U+FFFD.
pub fn string(words: &[u32]) -> Cow<'_, str> {
    match string_bytes(words) {
        Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
        Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
    }
}
