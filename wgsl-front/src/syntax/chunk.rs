//! Looks at eight bytes of text at once, so that a short run of them takes no loop.

/// Eight bytes of text, the first in the lowest bits.
#[derive(Clone, Copy)]
pub(super) struct Chunk(u64);

const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

const TOP_BITS: u64 = each(0x80);

impl Chunk {
    pub const LEN: usize = 8;

    /// The bytes from `at` on. Zeros stand for those past the end.
    #[inline(always)]
    pub fn at(bytes: &[u8], at: usize) -> Self {
        // Offsets fit in 32 bits, and saying so spares a check for overflow.
        let at = at as u32 as usize;
        match bytes.get(at..at + Self::LEN).and_then(<[u8]>::first_chunk) {
            Some(&chunk) => Self(u64::from_le_bytes(chunk)),
            None => Self::padded(bytes.get(at..).unwrap_or_default()),
        }
    }

    #[cold]
    #[inline(never)]
    fn padded(rest: &[u8]) -> Self {
        Self(rest.iter().rev().fold(0, |chunk, &byte| chunk << 8 | u64::from(byte)))
    }

    /// The offset at which a run that starts at `at` ends. `leading` measures it in one chunk.
    #[inline(always)]
    pub fn run_end(bytes: &[u8], mut at: usize, leading: fn(Self) -> usize) -> usize {
        loop {
            match leading(Self::at(bytes, at)) {
                Self::LEN => at += Self::LEN,
                len => return at + len,
            }
        }
    }

    pub fn bytes(self) -> [u8; Self::LEN] {
        self.0.to_le_bytes()
    }

    /// The first `len` bytes, at least one, as a number.
    pub fn prefix(self, len: usize) -> u64 {
        self.0 & u64::MAX >> (8 * (Self::LEN - len.min(Self::LEN)))
    }

    pub fn leading_spaces(self) -> usize {
        before_first(self.0 ^ each(b' '))
    }

    /// How many ASCII letters, digits and underscores it starts with.
    pub fn leading_word_bytes(self) -> usize {
        let ascii = self.0 & !TOP_BITS;
        let word = within(ascii | each(0x20), b'a', b'z')
            | within(ascii, b'0', b'9')
            | within(ascii, b'_', b'_');
        before_first((!word | self.0) & TOP_BITS)
    }

    /// How many bytes it starts with that are ASCII and above carriage return, and so can neither
    /// be null nor begin a line break.
    pub fn leading_plain_bytes(self) -> usize {
        before_first((self.0.wrapping_sub(each(b'\r' + 1)) | self.0) & TOP_BITS)
    }
}

/// Sets the top bit of each 7-bit byte that lies from `low` to `high`.
const fn within(ascii: u64, low: u8, high: u8) -> u64 {
    (ascii + each(0x80 - low)) & !(ascii + each(0x7F - high))
}

/// How many bytes come before the first that is not zero.
const fn before_first(marks: u64) -> usize {
    marks.trailing_zeros() as usize / 8
}

#[cfg(test)]
mod tests {
    use super::Chunk;

    #[test]
    fn each_byte_in_each_place_ends_a_run_exactly_when_it_should() {
        for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..12).map(move |at| (byte, at))) {
            let end = |filler: u8, leading| {
                let mut text = [filler; 12];
                text[at] = byte;
                Chunk::run_end(&text, 0, leading)
            };
            let expected = |continues| if continues { 12 } else { at };
            let is_word = byte.is_ascii_alphanumeric() || byte == b'_';
            assert_eq!(end(b'z', Chunk::leading_word_bytes), expected(is_word));
            assert_eq!(end(b' ', Chunk::leading_spaces), expected(byte == b' '));
            assert_eq!(end(14, Chunk::leading_plain_bytes), expected((14..128).contains(&byte)));
        }
    }
}
