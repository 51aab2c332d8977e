//! Wording that offers alternatives.

use std::fmt::Display;

/// Longer names get no suggestion, as comparing two takes the product of their lengths.
const LONGEST_NAME: usize = 48;

/// No more names than this are compared, so that errors in a huge module stay quick.
const MOST_CANDIDATES: usize = 4096;

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn closest<T: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = T>,
) -> Option<T> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let allowed_edits = name.chars().count() / 3;
    let lowercase = name.to_lowercase();
    let edits = |candidate: &str| {
        let near = candidate != name && candidate.len().abs_diff(name.len()) <= allowed_edits;
        near.then(|| strsim::osa_distance(&lowercase, &candidate.to_lowercase()))
    };
    candidates
        .into_iter()
        .take(MOST_CANDIDATES)
        .filter_map(|candidate| Some((edits(candidate.as_ref())?, candidate)))
        .filter(|(edits, _)| *edits <= allowed_edits)
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, candidate)| candidate)
}

/// Lists alternatives as "`a`, `b` or `c`".
pub(crate) fn one_of(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| format!("`{item}`")).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
