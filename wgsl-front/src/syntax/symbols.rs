//! Interned words, and what each currently names.

use std::hash::Hasher;
use std::ops::{Index, IndexMut, Range};

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::ast::{DeclId, LocalId};
use super::chunk::Chunk;
use super::token::TokenKind;

/// A word of the source. Equal words have equal symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(u32);

impl Symbol {
    /// A dense index, for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// All that is known about one word, so that looking up a name is indexing an array.
pub(crate) struct Word<'a> {
    pub text: &'a str,
    /// Its first bytes, which are quicker to compare.
    head: u64,
    /// The module-scope declaration of this name.
    pub declaration: Option<DeclId>,
    /// The innermost local of this name, at the point that the parser has reached.
    pub(super) local: Option<LocalId>,
    /// Whether the parser has met it as the name of something that is not a local.
    pub(super) used_as_global: bool,
    pub(super) kind: TokenKind,
}

pub(crate) struct Symbols<'a> {
    words: Vec<Word<'a>>,
    table: HashTable<Symbol>,
}

impl<'a> Symbols<'a> {
    pub(super) fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), table: HashTable::with_capacity(words) }
    }

    /// The symbol of the word at `range` in `source`, which starts with `head`.
    #[inline(always)]
    pub(super) fn intern(&mut self, source: &'a str, range: Range<usize>, head: Chunk) -> Symbol {
        let (text, head) = (&source.as_bytes()[range.clone()], head.prefix(range.len()));
        let hash = hash(text, head);
        let is_same = |symbol: &Symbol| {
            let word = &self.words[symbol.index()];
            // A short word is all in its head, with zeros after it that no word has.
            word.head == head && (text.len() < Chunk::LEN || word.text.as_bytes() == text)
        };
        match self.table.find(hash, is_same) {
            Some(&symbol) => symbol,
            None => self.insert(&source[range], head, hash),
        }
    }

    /// Keywords are recognised here, once for each distinct word, so no table is seeded.
    #[inline(never)]
    fn insert(&mut self, text: &'a str, head: u64, text_hash: u64) -> Symbol {
        let symbol = Symbol(self.words.len() as u32);
        let kind = TokenKind::of_word(text.as_bytes());
        let (declaration, local) = (None, None);
        self.words.push(Word { text, head, declaration, local, used_as_global: false, kind });
        self.table.insert_unique(text_hash, symbol, |old| {
            let word = &self.words[old.index()];
            hash(word.text.as_bytes(), word.head)
        });
        symbol
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }
}

#[inline(always)]
fn hash(text: &[u8], head: u64) -> u64 {
    if text.len() > Chunk::LEN {
        let mut hasher = FxHasher::default();
        hasher.write(text);
        return hasher.finish();
    }
    // Names such as `x_101` differ only in high bits, which the product's upper half brings down.
    let product = u128::from(head) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

impl<'a> Index<Symbol> for Symbols<'a> {
    type Output = Word<'a>;

    fn index(&self, symbol: Symbol) -> &Word<'a> {
        &self.words[symbol.index()]
    }
}

impl IndexMut<Symbol> for Symbols<'_> {
    fn index_mut(&mut self, symbol: Symbol) -> &mut Self::Output {
        &mut self.words[symbol.index()]
    }
}
