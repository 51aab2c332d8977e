//! A run of instructions as words.

use rspirv::spirv::Op;

use crate::limits::INSTRUCTION_WORDS;

/// One of the parts of a module that SPIR-V orders.
#[derive(Debug, Default)]
pub(crate) struct Section {
    pub words: Vec<u32>,
    /// Whether an instruction has had too many words, which is reported once, at the end.
    pub is_overlong: bool,
}

/// An instruction whose length is not yet written.
#[must_use]
pub(crate) struct Open(usize);

impl Section {
    #[inline]
    pub fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), is_overlong: false }
    }

    /// Writes an instruction of a fixed length.
    #[inline(always)]
    pub fn emit<const N: usize>(&mut self, op: Op, operands: [u32; N]) {
        self.begin(op as u16, operands, 0);
    }

    /// Writes an instruction whose operands are `head` and then `tail`.
    #[inline(always)]
    pub fn emit_list<const N: usize>(&mut self, op: Op, head: [u32; N], tail: &[u32]) {
        self.begin(op as u16, head, tail.len());
        // Most tails are too short to be worth a call to `memcpy`.
        tail.iter().for_each(|&word| self.push(word));
    }

    /// Begins an instruction to which `more` words are then pushed.
    #[inline(always)]
    pub fn begin<const N: usize>(&mut self, opcode: u16, head: [u32; N], more: usize) {
        let length = 1 + N + more;
        if length > INSTRUCTION_WORDS.most {
            self.is_overlong = true;
        }
        let mut words = [(length as u32) << 16 | u32::from(opcode); 8];
        words[1..=N].copy_from_slice(&head);
        self.words.extend_from_slice(&words[..=N]);
    }

    /// Writes an instruction whose operands are `head` and then a string.
    pub fn emit_text<const N: usize>(&mut self, op: Op, head: [u32; N], text: &str) {
        let open = self.open(op as u16, head);
        self.push_text(text);
        self.close(open);
    }

    /// Begins an instruction of unknown length. Further operands are pushed, and then it is closed.
    #[inline]
    pub fn open<const N: usize>(&mut self, opcode: u16, head: [u32; N]) -> Open {
        let start = self.words.len();
        self.begin(opcode, head, 0);
        Open(start)
    }

    #[inline(always)]
    pub fn push(&mut self, word: u32) {
        self.words.push(word);
    }

    /// Pushes a string. A NUL would end it early and turn the rest into operands, so those go.
    pub fn push_text(&mut self, text: &str) {
        if text.bytes().any(|byte| byte == 0) {
            return self.push_text(&text.replace('\0', ""));
        }
        let (whole, rest) = text.as_bytes().as_chunks();
        self.words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        self.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
    }

    #[inline]
    pub fn close(&mut self, Open(start): Open) {
        let length = self.words.len() - start;
        self.is_overlong |= length > INSTRUCTION_WORDS.most;
        self.words[start] = (length as u32) << 16 | self.words[start] & 0xffff;
    }
}
