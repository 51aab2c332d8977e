//! What proptest draws and shrinks: options, and one seed for each step of building a program.

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use sinopia::raise::{Features, Options, Safety, Target, Workarounds};

/// All that decides a random program. Leaving out a step changes little else about it.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// How it is compiled. A program avoids whatever a missing safety measure leaves undefined.
    pub options: Options,
    /// Decides the types, the variables, their contents, and the size of the dispatch.
    pub world: u64,
    /// For each function but the entry point, the seed of its signature and its steps.
    pub helpers: Vec<(u64, Vec<u64>)>,
    /// The steps of the entry point.
    pub main: Vec<u64>,
}

/// Random recipes.
pub fn recipes() -> impl Strategy<Value = Recipe> {
    let seed = || any::<u64>().no_shrink();
    let helpers = vec((seed(), vec(seed(), 0..25)), 0..4);
    (vec(seed(), 0..60), helpers, seed(), options())
        .prop_map(|(main, helpers, world, options)| Recipe { options, world, helpers, main })
}

/// Each shrinks towards its default.
fn options() -> impl Strategy<Value = Options> {
    let bits = |all: u32| proptest::bits::u32::masked(all);
    let dropped = (bits(Safety::all().bits()), bits(Safety::all().bits()), any::<bool>());
    let flags = (bits(Features::all().bits()), bits(Workarounds::all().bits()));
    let switches = (proptest::bool::weighted(0.3), any::<bool>(), any::<bool>());
    (select(Target::ALL.to_vec()), dropped, flags, switches).prop_map(
        |(target, (a, b, is_unsafe), (features, workarounds), (plain, debug_info, specialize))| {
            Options {
                target,
                safety: Safety::all() - Safety::from_bits_retain(if is_unsafe { a & b } else { 0 }),
                features: Features::from_bits_retain(features),
                workarounds: Workarounds::from_bits_retain(workarounds),
                optimize: !plain,
                debug_info,
                specialization_constants: specialize,
                validate: true,
                ..Options::default()
            }
        },
    )
}

/// The choices of one step.
pub(super) struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.u64(..)
    }

    pub fn within(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.0.u32(range)
    }

    pub fn width(&mut self, range: RangeInclusive<u8>) -> u8 {
        self.0.u8(range)
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.0.u32(..odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.0.usize(..items.len())]
    }

    /// One of some tagged items, such that removing the others does not change the choice.
    pub fn pick_tagged<T>(&mut self, items: impl Iterator<Item = (u64, T)>) -> Option<T> {
        let salt = self.bits();
        items.min_by_key(|(tag, _)| Self::new(tag ^ salt).bits()).map(|(_, item)| item)
    }
}
