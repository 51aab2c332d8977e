//! `cargo xtask`: the repository's chores.

use clap::Parser;

/// Tests, conformance runs, benchmarks and code generation for Sinopia.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Test(xtask::test::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test(args) => xtask::test::run(args),
    }
}
