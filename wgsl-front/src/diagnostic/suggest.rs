//! Wording that offers alternatives.

use std::fmt::Display;

/// Longer names get no suggestion, as comparing two takes the product of their lengths.
const LONGEST_NAME: usize = 48;

/// No more names than this are compared, so that errors in a huge module stay quick.
const MOST_CANDIDATES: usize = 4096;

/// Nor more pairs of characters than this.
const MOST_WORK: usize = 1 << 19;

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
    let is_near = |candidate: &str| {
        candidate != name && candidate.len().abs_diff(name.len()) <= allowed_edits
    };
    candidates
        .into_iter()
        .take(MOST_CANDIDATES)
        .filter(|candidate| is_near(candidate.as_ref()))
        .take(MOST_WORK / name.len().pow(2).max(1))
        .map(|it| (strsim::osa_distance(&lowercase, &it.as_ref().to_lowercase()), it))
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
