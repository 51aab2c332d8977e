//! Interned words, and what each currently names.

use std::hash::Hasher;
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::ast::{DeclId, LocalId};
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

    #[inline]
    pub(super) fn intern(&mut self, text: &'a str) -> Symbol {
        let hash = hash(text);
        match self.table.find(hash, |symbol| self.words[symbol.index()].text == text) {
            Some(&symbol) => symbol,
            None => self.insert(text, hash),
        }
    }

    /// Keywords are recognised here, once for each distinct word, so no table is seeded.
    #[inline(never)]
    fn insert(&mut self, text: &'a str, text_hash: u64) -> Symbol {
        let symbol = Symbol(self.words.len() as u32);
        let kind = TokenKind::of_word(text.as_bytes());
        self.words.push(Word { text, declaration: None, local: None, used_as_global: false, kind });
        self.table.insert_unique(text_hash, symbol, |old| hash(self.words[old.index()].text));
        symbol
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }
}

fn hash(text: &str) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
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
