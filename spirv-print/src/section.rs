//! A run of instructions as words.

use rspirv::spirv::Op;

/// One of the parts of a module that SPIR-V orders.
#[derive(Debug, Default)]
pub(crate) struct Section {
    pub words: Vec<u32>,
    /// The length of the longest instruction, which is checked once, at the end.
    pub longest: usize,
}

/// An instruction whose length is not yet written.
#[must_use]
pub(crate) struct Open(usize);

impl Section {
    pub fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), longest: 0 }
    }

    /// Writes an instruction of a fixed length.
    #[inline]
    pub fn emit<const N: usize>(&mut self, op: Op, operands: [u32; N]) {
        self.emit_raw(op as u16, operands);
    }

    #[inline(always)]
    pub fn emit_raw<const N: usize>(&mut self, opcode: u16, operands: [u32; N]) {
        self.words
            .extend(std::iter::once((N as u32 + 1) << 16 | u32::from(opcode)).chain(operands));
    }

    /// Writes an instruction whose operands are `head` and then `tail`.
    #[inline]
    pub fn emit_list<const N: usize>(&mut self, op: Op, head: [u32; N], tail: &[u32]) {
        let open = self.open(op as u16, head);
        // Most tails are too short to be worth a call to `memcpy`.
        tail.iter().for_each(|&word| self.push(word));
        self.close(open);
    }

    /// Writes an instruction whose operands are `head` and then a string.
    pub fn emit_text<const N: usize>(&mut self, op: Op, head: [u32; N], text: &str) {
        let open = self.open(op as u16, head);
        self.push_text(text);
        self.close(open);
    }

    /// Begins an instruction. Further operands are pushed, and then it is closed.
    #[inline]
    pub fn open<const N: usize>(&mut self, opcode: u16, head: [u32; N]) -> Open {
        let start = self.words.len();
        self.words.extend(std::iter::once(opcode.into()).chain(head));
        Open(start)
    }

    #[inline]
    pub fn push(&mut self, word: u32) {
        self.words.push(word);
    }

    /// Pushes a string. A NUL would end it early and turn the rest into operands, so those go.
    pub fn push_text(&mut self, text: &str) {
        let mut word = 0;
        let mut filled = 0;
        for byte in text.bytes().filter(|&byte| byte != 0) {
            word |= u32::from(byte) << filled;
            filled += 8;
            if filled == u32::BITS {
                self.push(word);
                (word, filled) = (0, 0);
            }
        }
        self.push(word);
    }

    #[inline]
    pub fn close(&mut self, Open(start): Open) {
        let length = self.words.len() - start;
        self.longest = self.longest.max(length);
        self.words[start] |= (length as u32) << 16;
    }
}
