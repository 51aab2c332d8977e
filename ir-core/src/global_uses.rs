//! Which globals each of many entry points uses, without a search of the call graph for each.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use smallvec::SmallVec;

use crate::{CallGraph, FunctionId, Global, GlobalId, Module, Reach};

/// A longer list is not copied into its function's callers, which refer to it instead.
const COPIED_ITEMS: usize = 32;

/// Some of up to 64 functions, one bit each.
type Users = u64;
const BATCH: usize = Users::BITS as usize;

/// Globals sort before groups, and a group after those that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Global(GlobalId),
    Group(u32),
}

#[derive(Clone, Debug)]
struct Batch {
    number: usize,
    globals: Vec<(GlobalId, Users)>,
}

/// The globals of one kind that each function uses, itself or through its calls.
#[derive(Clone, Debug)]
pub struct GlobalUses {
    items: Vec<Item>,
    /// The items of each function.
    lists: Vec<Range<usize>>,
    /// The items of each [`Item::Group`].
    groups: Vec<Range<usize>>,
    entry_points: Vec<FunctionId>,
    /// The batch of entry points that was last searched, and what they use.
    searched: RefCell<Option<Batch>>,
}

impl GlobalUses {
    /// Follows the globals that `is_wanted` picks up the calls of a module that has no recursion.
    pub fn new(module: &Module, graph: &CallGraph, is_wanted: impl Fn(GlobalId) -> bool) -> Self {
        let (mut items, mut groups, mut list) = (Vec::new(), Vec::new(), Vec::new());
        let mut lists = vec![0..0; module.functions.bound()];
        let mut last_caller = vec![None; lists.len()];
        for function in graph.reachable(module.functions.iter().map(|(id, _)| id)) {
            let own = graph.globals(function).iter().filter(|&&global| is_wanted(global));
            list.extend(own.map(|&global| Item::Global(global)));
            for callee in graph.callees(function) {
                if last_caller[callee.index()].replace(function) != Some(function) {
                    list.extend_from_slice(&items[lists[callee.index()].clone()]);
                }
            }
            list.sort_unstable();
            list.dedup();
            if list.len() > COPIED_ITEMS {
                groups.push(items.len()..items.len() + list.len());
                items.append(&mut list);
                list.push(Item::Group(groups.len() as u32 - 1));
            }
            lists[function.index()] = items.len()..items.len() + list.len();
            items.append(&mut list);
        }
        let entry_points = module.entry_points().map(|(id, ..)| id).collect();
        Self { items, lists, groups, entry_points, searched: RefCell::default() }
    }

    /// Those that `function` uses, in the order of their declaration. Neighbouring entry points
    /// share one search, so ask for them in order.
    pub fn of(&self, function: FunctionId) -> Vec<GlobalId> {
        let Ok(position) = self.entry_points.binary_search(&function) else {
            return self.users(&[function]).map(|(global, _)| global).collect();
        };
        let (number, bit) = (position / BATCH, position % BATCH);
        let mut searched = self.searched.borrow_mut();
        searched.take_if(|batch| batch.number != number);
        let batch = searched.get_or_insert_with(|| {
            let entry_points = self.entry_points.chunks(BATCH).nth(number).unwrap_or_default();
            Batch { number, globals: self.users(entry_points).collect() }
        });
        batch.globals.iter().filter(|(_, users)| users >> bit & 1 != 0).map(|it| it.0).collect()
    }

    /// Those that any of up to 64 `functions` use, and which of them do.
    fn users(&self, functions: &[FunctionId]) -> impl Iterator<Item = (GlobalId, Users)> + use<> {
        let mut found = BTreeMap::new();
        let add = |found: &mut BTreeMap<Item, Users>, list: &Range<usize>, users| {
            for &item in &self.items[list.clone()] {
                *found.entry(item).or_default() |= users;
            }
        };
        for (bit, function) in functions.iter().enumerate() {
            add(&mut found, &self.lists[function.index()], 1 << bit);
        }
        while let Some((&Item::Group(group), &users)) = found.last_key_value() {
            found.pop_last();
            add(&mut found, &self.groups[group as usize], users);
        }
        found.into_iter().filter_map(|(item, users)| match item {
            Item::Global(global) => Some((global, users)),
            Item::Group(_) => None,
        })
    }
}

/// The globals of one kind that each entry point uses.
#[derive(Debug)]
pub struct EntryGlobals<'m, F> {
    module: &'m Module,
    is_wanted: F,
    /// It is worth making only for many entry points.
    shared: Option<GlobalUses>,
}

impl<'m, F: Fn(&Global) -> bool> EntryGlobals<'m, F> {
    /// Up to this many entry points are each searched on their own.
    const FEW: usize = 4;

    /// Follows the globals that `is_wanted` picks, in a module that has no recursion.
    pub fn new(module: &'m Module, is_wanted: F) -> Self {
        let shared = module.entry_points().nth(Self::FEW).map(|_| {
            GlobalUses::new(module, &CallGraph::new(module), |id| is_wanted(&module.globals[id]))
        });
        Self { module, is_wanted, shared }
    }

    /// Those that `entry_point` uses, in the order of their declaration.
    pub fn of(&self, entry_point: FunctionId) -> SmallVec<[GlobalId; 16]> {
        if let Some(shared) = &self.shared {
            return shared.of(entry_point).into();
        }
        let (reach, mut used) = (Reach::new(self.module, [entry_point]), SmallVec::new());
        for (id, global) in self.module.globals.iter() {
            if reach.has_global(id) && (self.is_wanted)(global) {
                used.push(id);
            }
        }
        used
    }
}

/// Two globals that one entry point uses, though they take the same slot, such as a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clash<S> {
    /// The entry point.
    pub entry_point: FunctionId,
    /// The slot.
    pub slot: S,
    /// The global that is declared first.
    pub first: GlobalId,
    /// The other.
    pub second: GlobalId,
}

impl<S: Copy + Ord> Clash<S> {
    /// Up to `most` clashes in a module that has no recursion. Two globals that clash in many entry
    /// points may be named for only one.
    pub fn find(module: &Module, slot_of: impl Fn(&Global) -> Option<S>, most: usize) -> Vec<Self> {
        let mut clashes = Vec::new();
        let Some(contested) = contested_slots(module, slot_of) else { return clashes };
        let graph = CallGraph::new(module);
        let uses = GlobalUses::new(module, &graph, |global| contested[global.index()].is_some());
        for entry_points in uses.entry_points.chunks(BATCH) {
            let mut used: Vec<_> = (uses.users(entry_points))
                .filter_map(|(global, users)| Some((contested[global.index()]?, global, users)))
                .collect();
            used.sort_unstable();
            let slots = used.chunk_by(|a, b| a.0 == b.0);
            let found = slots.flat_map(|rivals| Self::among(rivals, entry_points));
            clashes.extend(found.take(most - clashes.len()));
        }
        clashes
    }

    /// A clash for each global in one slot that shares a user with an earlier one.
    fn among(
        rivals: &[(S, GlobalId, Users)],
        entry_points: &[FunctionId],
    ) -> impl Iterator<Item = Self> {
        let mut taken = 0;
        rivals.iter().filter_map(move |&(slot, second, users)| {
            let again = taken & users;
            taken |= users;
            let bit = (again != 0).then_some(again.trailing_zeros())?;
            let &(_, first, _) = rivals.iter().find(|(.., users)| users >> bit & 1 != 0)?;
            Some(Self { entry_point: entry_points[bit as usize], slot, first, second })
        })
    }
}

/// For each global, its slot if another global has the same. `None` if none has.
fn contested_slots<S: Copy + Ord>(
    module: &Module,
    slot_of: impl Fn(&Global) -> Option<S>,
) -> Option<Vec<Option<S>>> {
    let slots = || module.globals.iter().filter_map(|(id, global)| Some((slot_of(global)?, id)));
    if slots().is_sorted_by(|a, b| a.0 < b.0) {
        return None;
    }
    let mut slots: Vec<_> = slots().collect();
    slots.sort_unstable();
    let mut contested = None;
    for &(slot, id) in slots.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1).flatten() {
        contested.get_or_insert_with(|| vec![None; module.globals.bound()])[id.index()] =
            Some(slot);
    }
    contested
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_entry_points_and_many_get_their_own_globals() {
        for count in [2, 2 * BATCH + 9] {
            let entry = |n| {
                format!(
                    "var<private> $g{n}: u32; @fragment fn e{n}() {{ call f(); mention $g{n}; return }};"
                )
            };
            let shared = "var<private> $no: u32; var<private> $all: u32; fn f() { mention $no; mention $all; return };";
            let module: Module =
                (shared.to_owned() + &(0..count).map(entry).collect::<String>()).parse().unwrap();
            let used = EntryGlobals::new(&module, |global| global.name != "no");
            for (n, (id, ..)) in module.entry_points().enumerate() {
                let names = used.of(id).into_iter().map(|global| &*module.globals[global].name);
                assert_eq!(Vec::from_iter(names), ["all", &format!("g{n}")]);
            }
        }
    }

    #[test]
    fn a_function_uses_what_a_search_from_it_finds() {
        let count = 5 * COPIED_ITEMS;
        let function = |n: usize| {
            let calls = [n + 1, n * 2 + 3].into_iter().filter(|&callee| callee < count);
            let calls: String = calls.map(|callee| format!("call f{callee}(); ")).collect();
            format!("var<private> $g{n}: u32; fn f{n}() {{ {calls} mention $g{n}; return }};")
        };
        let module: Module = (0..count).map(function).collect::<String>().parse().unwrap();
        let (graph, is_wanted) = (CallGraph::new(&module), |id: GlobalId| id.index() % 4 != 1);
        let uses = GlobalUses::new(&module, &graph, is_wanted);
        for (id, _) in module.functions.iter() {
            let (reach, all) = (Reach::new(&module, [id]), module.globals.iter().map(|it| it.0));
            let searched = all.filter(|&it| reach.has_global(it) && is_wanted(it));
            assert_eq!(uses.of(id), Vec::from_iter(searched));
        }
    }
}
