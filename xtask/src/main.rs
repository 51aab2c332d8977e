//! `cargo xtask`: the repository's chores.

use clap::Parser;

/// Tests, conformance runs, benchmarks and code generation for Sinopia.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Test(xtask::test::Args),
    Snapshots(xtask::snapshots::Args),
    Conformance(xtask::conformance::Args),
    DiffTint(xtask::diff_tint::Args),
    DiffVal(xtask::diff_val::Args),
    Bench(xtask::bench::Args),
    Fuzz(xtask::fuzz::Args),
    Examples(xtask::examples::Args),
    Package(xtask::package::Args),
    Random(xtask::random::Args),
    Codegen(xtask::codegen::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test(args) => xtask::test::run(args),
        Task::Snapshots(args) => xtask::snapshots::run(args),
        Task::Conformance(args) => xtask::conformance::run(args),
        Task::DiffTint(args) => xtask::diff_tint::run(args),
        Task::DiffVal(args) => xtask::diff_val::run(args),
        Task::Bench(args) => xtask::bench::run(args),
        Task::Fuzz(args) => xtask::fuzz::run(args),
        Task::Examples(args) => xtask::examples::run(args),
        Task::Package(args) => xtask::package::run(args),
        Task::Random(args) => xtask::random::run(args),
        Task::Codegen(args) => xtask::codegen::run(args),
    }
}

/// The benchmarks parse their own arguments, and have a test like this one.
#[test]
fn every_task_in_the_manual_exists_with_its_flags() {
    let tasks = sinopia_harness::docs::tasks();
    assert!(!tasks.is_empty());
    for words in tasks {
        if let Err(error) = Task::try_parse_from(["xtask".into()].iter().chain(&words)) {
            assert_eq!(error.kind(), clap::error::ErrorKind::DisplayHelp, "{words:?}: {error}");
        }
    }
}
