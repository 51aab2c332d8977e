//! The suites and flags that the manual shows exist.

use clap::Parser;
use sinopia_bench::Args;

#[test]
fn every_benchmark_in_the_manual_exists_with_its_flags() {
    let mut tasks = sinopia_harness::docs::tasks();
    tasks.retain(|words| words[0] == "bench");
    assert!(!tasks.is_empty());
    for words in tasks {
        Args::try_parse_from(&words).unwrap_or_else(|error| panic!("{words:?}: {error}"));
    }
}
