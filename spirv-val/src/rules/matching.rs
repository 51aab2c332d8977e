//! Whether two declarations of an aggregate are alike.

use rustc_hash::FxHashSet;
use sinopia_spirv_grammar::{Decoration, Op};

use crate::context::{Context, Id};

/// Whether `a` and `b` are the same type, or aggregates that `are_alike` and whose parts match in
/// turn.
pub(super) fn types_match(cx: &Context, a: Id, b: Id, are_alike: impl Fn(Id, Id) -> bool) -> bool {
    compare(cx, a, b, are_alike, &mut FxHashSet::default())
}

/// Whether two types differ only in which declarations their aggregates are.
///
/// Pairs that matched are remembered, so that many copies of a large type cost one comparison.
pub(crate) fn logically_match(cx: &Context, a: Id, b: Id) -> bool {
    let mut seen = cx.logical_matches.take();
    let matches = compare(cx, a, b, |_, _| true, &mut seen);
    if matches {
        cx.logical_matches.replace(seen);
    }
    matches
}

fn compare(
    cx: &Context,
    a: Id,
    b: Id,
    are_alike: impl Fn(Id, Id) -> bool,
    seen: &mut FxHashSet<(Id, Id)>,
) -> bool {
    let mut pending = vec![(a, b)];
    while let Some((a, b)) = pending.pop() {
        if a == b || !seen.insert((a, b)) {
            continue;
        }
        let (first, second) = (cx.def(a), cx.def(b));
        match (cx.ty(a).op, cx.ty(b).op) {
            _ if !are_alike(a, b) => return false,
            (Op::TypeArray, Op::TypeArray) if first.id(1) == second.id(1) => {
                pending.push((first.id(0), second.id(0)))
            }
            (Op::TypeStruct, Op::TypeStruct) if first.args.len() == second.args.len() => {
                pending.extend(first.ids(0).zip(second.ids(0)));
            }
            _ => return false,
        }
    }
    true
}

/// Whether no member has different offsets in the two structures.
pub(super) fn offsets_agree(cx: &Context, a: Id, b: Id) -> bool {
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
