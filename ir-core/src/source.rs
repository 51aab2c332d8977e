//! Places in the text that a module was made from.

use crate::Name;

/// A range of bytes in the source text. The default, empty span means that the place is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The span of something that has no place in the source.
    pub const NONE: Self = Self::new(0, 0);

    /// The bytes from `start` up to `end`.
    pub const fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// The span, unless it is [`Self::NONE`].
    pub fn known(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }

    /// From the start of this span to the end of `last`.
    pub const fn to(self, last: Self) -> Self {
        Self::new(self.start, last.end)
    }

    /// The span as a range to slice the text with.
    pub const fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A line and a column, both from 1. Columns count Unicode scalar values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// Turns byte offsets in a named text into lines and columns, each in logarithmic time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceMap {
    /// The name of the file.
    pub name: Name,
    line_starts: Vec<u32>,
    /// The offsets of the bytes that continue a character, which take no column.
    continuations: Vec<u32>,
    len: u32,
}

impl SourceMap {
    /// Indexes `text`. Lines end as they do in WGSL: at LF, VT, FF, CR, CRLF, NEL, LS and PS.
    pub fn new(name: impl Into<Name>, text: &str) -> Self {
        let (mut line_starts, mut continuations) = (vec![0], Vec::new());
        let bytes = text.as_bytes();
        let is_plain = |byte: u8| byte.cast_signed() > b'\r'.cast_signed();
        for at in (0..bytes.len()).filter(|&at| !is_plain(bytes[at])) {
            match bytes[at..] {
                [b'\r', b'\n', ..] => {}
                [b'\n'..=b'\r', ..] => line_starts.push(at as u32 + 1),
                [0xC2, 0x85, ..] => line_starts.push(at as u32 + 2),
                [0xE2, 0x80, 0xA8 | 0xA9, ..] => line_starts.push(at as u32 + 3),
                [0x80..=0xBF, ..] => continuations.push(at as u32),
                _ => {}
            }
        }
        Self { name: name.into(), line_starts, continuations, len: text.len() as u32 }
    }

    /// The line that holds the byte at `offset`, with the break that ends it.
    pub fn line_around(&self, offset: u32) -> Span {
        let next = self.line_starts.partition_point(|&start| start <= offset);
        Span::new(self.line_starts[next - 1], *self.line_starts.get(next).unwrap_or(&self.len))
    }

    /// The line and column of the byte at `offset`.
    pub fn locate(&self, offset: u32) -> Location {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let characters_before =
            |end: u32| end - self.continuations.partition_point(|&byte| byte < end) as u32;
        let column = characters_before(offset) - characters_before(self.line_starts[line - 1]);
        Location { line: line as u32, column: column.saturating_add(1) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_counts_once_and_columns_count_characters() {
        let text = "a\r\nb\rc\u{2028}d\né✓x";
        let offset = text.find('x').unwrap() as u32;
        assert_eq!(SourceMap::new("f", text).locate(offset), Location { line: 5, column: 3 });
    }
}
