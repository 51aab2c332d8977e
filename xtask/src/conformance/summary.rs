//! Printing how a set went.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::Args;
use super::sets::Set;
use super::workers::{Failure, Outcome};

pub fn print(set: Set, outcomes: &[Outcome], elapsed: Duration, args: &Args) {
    if outcomes.is_empty() {
        return;
    }
    let failures: Vec<_> =
        outcomes.iter().filter_map(|it| Some((it.name.as_str(), it.failure.as_ref()?))).collect();
    print_families(outcomes, args.brief);
    if args.brief {
        print_by_reason(&failures);
    } else {
        for (name, Failure { reason, input }) in &failures {
            match args.verbose {
                true => println!("FAIL {name}\n{input}\n--> {reason}\n"),
                false => println!("FAIL {name}\n       {}", headline(reason)),
            }
        }
    }
    let (total, seconds) = (outcomes.len(), elapsed.as_secs_f32());
    println!("{set}: {} of {total} pass ({seconds:.1} s)", total - failures.len());
    let mut remarks = BTreeMap::<_, usize>::new();
    for remark in outcomes.iter().filter_map(|outcome| outcome.remark.as_ref()) {
        *remarks.entry(remark).or_default() += 1;
    }
    for (remark, count) in remarks {
        println!("  {count} {remark}");
    }
    println!();
}

fn print_families(outcomes: &[Outcome], only_failing: bool) {
    let mut families = BTreeMap::<_, (usize, usize)>::new();
    for outcome in outcomes {
        let (passed, total) = families.entry(&outcome.family).or_default();
        *passed += usize::from(outcome.failure.is_none());
        *total += 1;
    }
    for (family, (passed, total)) in families {
        if passed < total || !only_failing {
            println!("{passed:>6} / {total:<6} {family}");
        }
    }
}

/// Reasons that differ only in their numbers count as one, which its smallest case stands for.
fn print_by_reason(failures: &[(&str, &Failure)]) {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for failure in failures {
        let key = headline(&failure.1.reason).replace(|c: char| c.is_ascii_digit(), "");
        groups.entry(key).or_default().push(failure);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    for group in groups {
        let smallest = group.iter().min_by_key(|(_, failure)| failure.input.len());
        let (name, failure) = smallest.expect("no group is empty");
        println!("{:>6} x {}\n         as in {name}", group.len(), headline(&failure.reason));
    }
}

/// The first line, and the second too if the first only introduces it.
fn headline(reason: &str) -> String {
    let mut lines = reason.lines();
    let first = lines.next().unwrap_or_default();
    let second = lines.next().filter(|_| first.ends_with(':')).unwrap_or_default();
    format!("{first} {second}").trim_end().chars().take(240).collect()
}
