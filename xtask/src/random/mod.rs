//! `cargo xtask random`: compiles random IR programs under random options, and compares what a
//! Vulkan device computes with what the interpreter does.
//!
//! Each seed stands for one program. A program that fails is shrunk, and printed as IR text.

mod control;
mod maker;
mod memory;
mod numbers;
mod program;
mod property;
mod recipe;
mod values;
mod world;

use std::cell::Cell;
use std::iter;
use std::panic::catch_unwind;

use anyhow::{Result, anyhow, ensure};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestCaseError, TestError, TestRunner};
use sinopia::{Options, Shader};

use self::program::Program;
pub use self::property::{Oracles, Outcome};
use crate::cargo;

/// Checks the compiler against the interpreter on random programs.
#[derive(clap::Args)]
pub struct Args {
    /// How many programs to check.
    #[arg(default_value_t = 1000)]
    count: u64,
    /// The seed of the first program.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Prints one line for a program that fails, without shrinking it.
    #[arg(long)]
    brief: bool,
    /// Prints each seed before its program runs, to find one that crashes the driver.
    #[arg(long)]
    trace: bool,
}

/// Runs the task.
pub fn run(args: Args) -> Result<()> {
    cargo::rerun_optimised()?;
    let oracles = Oracles::get()?;
    let (mut agreed, mut too_slow, mut failed) = (0, 0, 0);
    for seed in args.seed..args.seed + args.count {
        if args.trace {
            eprintln!("seed {seed}");
        }
        match check(oracles, seed, !args.brief, |_| {}) {
            Ok(Outcome::Agreed) => agreed += 1,
            Ok(Outcome::TooSlow) => too_slow += 1,
            Err(failure) => {
                let text = failure.to_string();
                let summary = text.lines().take(2).collect::<Vec<_>>().join(" ");
                println!("seed {seed}: {}", if args.brief { &summary } else { &text });
                failed += 1;
            }
        }
    }
    println!(
        "{agreed} programs agreed, {too_slow} were valid but too slow to compare, {failed} failed"
    );
    ensure!(failed == 0, "run one again with `cargo xtask random 1 --seed SEED`");
    Ok(())
}

/// An endless supply of programs, the same on every call.
pub fn programs() -> impl Iterator<Item = sinopia::ir::Module> {
    let mut runner = TestRunner::deterministic();
    let recipes = iter::from_fn(move || recipe::recipes().new_tree(&mut runner).ok());
    recipes.map(|recipe| Program::new(&recipe.current()).module)
}

/// Checks the program of one seed. `tamper` may change the options once the program is made.
pub fn check(
    oracles: Oracles,
    seed: u64,
    shrink: bool,
    tamper: impl Fn(&mut Options),
) -> Result<Outcome> {
    let mut runner = TestRunner::new(Config {
        cases: 1,
        failure_persistence: None,
        max_shrink_iters: if shrink { 1000 } else { 0 },
        rng_algorithm: RngAlgorithm::ChaCha,
        rng_seed: RngSeed::Fixed(seed),
        ..Config::default()
    });
    let outcome = Cell::new(Outcome::Agreed);
    let result = runner.run(&recipe::recipes(), |recipe| {
        let program = Program::new(&recipe);
        let mut options = program.world.options.clone();
        tamper(&mut options);
        outcome.set(
            oracles
                .check(&program, &options)
                .map_err(|error| TestCaseError::fail(format!("{error:#}")))?,
        );
        Ok(())
    });
    match result {
        Ok(()) => Ok(outcome.get()),
        Err(TestError::Fail(reason, recipe)) => {
            let Program { module, world } = Program::new(&recipe);
            let mut report = format!(
                "{reason}\n\n{:?}\n{} workgroups of:\n{module}",
                world.options, world.workgroups
            );
            if let Ok(Ok(raised)) = catch_unwind(|| Shader::new(module)?.raise(&world.options)) {
                report += &format!("\nwhich is raised to:\n{}", raised.module());
            }
            Err(anyhow!(report))
        }
        Err(TestError::Abort(reason)) => Err(anyhow!("{reason}")),
    }
}

#[cfg(test)]
mod tests {
    use sinopia::Safety;
    use sinopia_harness::or_skip;

    use super::*;

    #[test]
    fn random_programs_keep_their_meaning() {
        let oracles = or_skip!(Oracles::get());
        let outcomes = (0..100).map(|seed| {
            check(oracles, seed, true, |_| {}).unwrap_or_else(|e| panic!("seed {seed}: {e}"))
        });
        assert!(outcomes.filter(|&outcome| outcome == Outcome::Agreed).count() >= 95);
    }

    #[test]
    fn a_missing_pass_is_noticed() {
        let oracles = or_skip!(Oracles::get());
        let unzeroed = |options: &mut Options| {
            options.safety -= Safety::WORKGROUP_ZEROING;
            options.features -= sinopia::Features::NATIVE_WORKGROUP_ZEROING;
        };
        let failure = (0..100).find_map(|seed| check(oracles, seed, false, unzeroed).err());
        assert!(
            failure.unwrap().to_string().starts_with("the device differs from the interpreter")
        );
    }
}
