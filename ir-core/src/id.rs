//! Four-byte ids for what a module owns, and the table that holds it.
//!
//! An id is a 24-bit index and a 6-bit tag of its table, which leaves two bits for
//! [`Value`](crate::Value). The tag catches most ids that stray into another module. It differs
//! from run to run, so it is kept out of order, hashes and `Debug`.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut};

use id_arena::{Arena, ArenaBehavior};

const INDEX_BITS: u32 = 24;
const TAGS: u32 = 1 << 6;

/// The room that a table starts with.
const FIRST_BYTES: usize = 1000;

/// The most items that one table holds.
pub(crate) const MAX_ITEMS: usize = 1 << INDEX_BITS;

/// Names one `T` of a module.
pub struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    /// The position in its table, for side tables.
    pub const fn index(self) -> usize {
        self.0 as usize % MAX_ITEMS
    }

    pub(crate) const fn from_bits(bits: u32) -> Self {
        Self(bits, PhantomData)
    }

    pub(crate) const fn bits(self) -> u32 {
        self.0
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.index(), self.0).cmp(&(other.index(), other.0))
    }
}

impl<T> Hash for Id<T> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.index() as u32);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index())
    }
}

/// Makes an arena hand out [`Id`]s, counting from `FIRST`.
#[derive(Clone, Debug)]
pub(crate) struct Packed<T, const FIRST: usize = 0>(PhantomData<fn() -> T>);

impl<T, const FIRST: usize> ArenaBehavior for Packed<T, FIRST> {
    type Id = Id<T>;

    #[inline]
    fn new_id(tag: u32, index: usize) -> Id<T> {
        Id::from_bits(tag << INDEX_BITS | ((FIRST + index) % MAX_ITEMS) as u32)
    }

    #[inline]
    fn index(id: Id<T>) -> usize {
        id.index().wrapping_sub(FIRST)
    }

    #[inline]
    fn arena_id(id: Id<T>) -> u32 {
        id.0 >> INDEX_BITS
    }

    fn new_arena_id() -> u32 {
        // An odd number of tags, so that modules with the same number of tables do not fall in
        // step.
        id_arena::DefaultArenaBehavior::<()>::new_arena_id() % (TAGS - 1)
    }
}

/// An arena of `U`s that [`Id<T>`]s name, counting from `FIRST`.
#[derive(Clone, Debug)]
pub(crate) struct Items<U, T = U, const FIRST: usize = 0>(Arena<U, Packed<T, FIRST>>);

impl<U, T, const FIRST: usize> Default for Items<U, T, FIRST> {
    fn default() -> Self {
        Self(Arena::new())
    }
}

impl<U, T, const FIRST: usize> Items<U, T, FIRST> {
    /// Adds an item. The first makes room for `expected`, and at least for what small shaders need.
    #[inline]
    pub fn add(&mut self, item: U, expected: usize) -> Id<T> {
        if self.len() == 0 {
            self.0 = Arena::with_capacity(expected.max(FIRST_BYTES / size_of::<U>()));
        }
        assert!(
            FIRST + self.len() < MAX_ITEMS,
            "a module holds at most {MAX_ITEMS} items of a kind"
        );
        self.0.alloc(item)
    }
}

impl<U, T, const FIRST: usize> Deref for Items<U, T, FIRST> {
    type Target = Arena<U, Packed<T, FIRST>>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// A module's functions, globals or overrides. Removing an item leaves the other ids as they are.
#[derive(Clone, Debug)]
pub struct Table<T> {
    items: Items<Option<T>, T>,
    /// How many items the first allocation should hold.
    expected: usize,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<T> Table<T> {
    /// An empty table that will have room for `expected` items, and for a few that passes add.
    pub fn with_capacity(expected: usize) -> Self {
        Self { items: Items::default(), expected }
    }

    /// Adds an item.
    #[inline]
    pub fn add(&mut self, item: T) -> Id<T> {
        self.items.add(Some(item), self.expected + self.expected / 8)
    }

    /// Takes an item out. Nothing may refer to it afterwards.
    pub fn remove(&mut self, id: Id<T>) -> Option<T> {
        self.items.0.get_mut(id)?.take()
    }

    /// Removes the items that `keep` refuses.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(Id<T>, &T) -> bool) {
        for (id, slot) in self.items.0.iter_mut() {
            if slot.as_ref().is_some_and(|item| !keep(id, item)) {
                *slot = None;
            }
        }
    }

    /// The item, unless it was removed or the id is from another table.
    #[inline]
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.items.get(id)?.as_ref()
    }

    /// The items in the order in which they were added.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Id<T>, &T)> {
        self.items.iter().filter_map(|(id, slot)| Some((id, slot.as_ref()?)))
    }

    /// The items, to change.
    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Id<T>, &mut T)> {
        self.items.0.iter_mut().filter_map(|(id, slot)| Some((id, slot.as_mut()?)))
    }

    /// The items without their ids.
    #[inline]
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.iter().map(|(_, item)| item)
    }

    /// The id at a position, if its item is still there. Counting up to [`Self::bound`] visits a
    /// table that changes on the way.
    #[inline]
    pub fn id_at(&self, index: usize) -> Option<Id<T>> {
        let tag = Packed::<T>::arena_id(self.items.next_id());
        let id = (index < self.bound()).then(|| Packed::<T>::new_id(tag, index))?;
        self.get(id).map(|_| id)
    }

    /// One more than the highest [`Id::index`]: the length for a side table.
    #[inline]
    pub fn bound(&self) -> usize {
        self.items.len()
    }

    /// Whether there is no item.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }
}

impl<T> Index<Id<T>> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        self.get(id).expect("the id names an item of this module")
    }
}

impl<T> IndexMut<Id<T>> for Table<T> {
    #[inline]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        self.items
            .0
            .get_mut(id)
            .and_then(Option::as_mut)
            .expect("the id names an item of this module")
    }
}
