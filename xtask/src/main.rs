//! `cargo xtask`: the repository's chores.

use clap::Parser;

/// Tests, conformance runs, benchmarks and code generation for Sinopia.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Test(xtask::test::Args),
    Codegen(xtask::codegen::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test(args) => xtask::test::run(args),
        Task::Codegen(args) => xtask::codegen::run(args),
    }
}
