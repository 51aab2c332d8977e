//! Whether two declarations of an aggregate are alike.

use rustc_hash::FxHashSet;
use sinopia_spirv_grammar::{Decoration, Op};

use crate::context::{Context, Id};

/// What two aggregates have in common, beyond matching parts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Likeness {
    /// Nothing: they match logically.
    Parts,
    /// They are structures, and no member has different offsets.
    Offsets,
    /// The first has every decoration of the second.
    Decorations,
}

/// Whether `a` and `b` are the same type, or aggregates that are alike and whose parts match in
/// turn. Each pair is compared once in a module, however many instructions ask.
pub(crate) fn types_match(cx: &Context, a: Id, b: Id, likeness: Likeness) -> bool {
    let mut known = cx.matches.borrow_mut();
    // Pairs that match so far, each a part of the one before, with the parts that are left.
    let mut path = Vec::new();
    let mut next = Some((a, b));
    loop {
        if let Some((a, b)) = next.filter(|(a, b)| a != b) {
            let key = (likeness, a, b);
            let matches = known.entry(key).or_insert_with(|| {
                paired_parts(cx, a, b, likeness).map(|parts| path.push((key, parts))).is_some()
            });
            if !*matches {
                known.extend(path.into_iter().map(|(holders, _)| (holders, false)));
                return false;
            }
        }
        let Some((_, parts)) = path.last_mut() else { return true };
        next = parts.next();
        if next.is_none() {
            path.pop();
        }
    }
}

/// The parts to compare, if the two are aggregates that are alike.
fn paired_parts<'a>(
    cx: &Context<'a>,
    a: Id,
    b: Id,
    likeness: Likeness,
) -> Option<impl Iterator<Item = (Id, Id)> + use<'a>> {
    let (first, second) = (cx.def(a), cx.def(b));
    let count = match (cx.ty(a).op, cx.ty(b).op) {
        (Op::TypeArray, Op::TypeArray) if first.id(1) == second.id(1) => 1,
        (Op::TypeStruct, Op::TypeStruct) if first.args.len() == second.args.len() => {
            first.args.len()
        }
        _ => return None,
    };
    let are_alike = match likeness {
        Likeness::Parts => true,
        Likeness::Offsets => offsets_agree(cx, a, b),
        Likeness::Decorations => has_decorations_of(cx, a, b),
    };
    are_alike.then(|| first.ids(0).zip(second.ids(0)).take(count))
}

fn offsets_agree(cx: &Context, a: Id, b: Id) -> bool {
    let offset = |structure, member| cx.member_decoration(structure, member, Decoration::Offset);
    let agrees = |member| offset(a, member).zip(offset(b, member)).is_none_or(|(a, b)| a == b);
    cx.op(a) == Op::TypeStruct && (0..cx.ty(a).count).all(agrees)
}

/// Whether `a` has every decoration that `b` has.
pub(super) fn has_decorations_of(cx: &Context, a: Id, b: Id) -> bool {
    let own: FxHashSet<_> = cx
        .decorations_of(a)
        .map(|applied| (applied.member, applied.kind, applied.parameters))
        .collect();
    cx.decorations_of(b)
        .all(|applied| own.contains(&(applied.member, applied.kind, applied.parameters)))
}
