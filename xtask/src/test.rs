//! `cargo xtask test`.

use std::collections::BTreeSet;

use anyhow::Result;
use sinopia_harness::skip;
use xshell::cmd;

use crate::{cargo, tools};

/// Run the unit, snapshot, property, documentation and end-to-end tests.
#[derive(clap::Args)]
pub struct Args {
    /// Run only the tests whose names contain this.
    filter: Option<String>,
}

/// Installs what the tests need, runs them, and names those that were skipped.
pub fn run(Args { filter }: Args) -> Result<()> {
    if let Err(error) = tools::install_missing() {
        eprintln!("warning: {error:#}");
    }
    let shell = cargo::shell()?;
    let folder = shell.create_temp_dir()?;
    let log = folder.path().join("skipped");
    shell.write_file(&log, "")?;

    let packages = cargo::TESTED_PACKAGES;
    let outcome = cmd!(shell, "cargo test {packages...} --no-fail-fast {filter...}")
        .env(skip::LOG_VARIABLE, &log)
        .run();

    let log = shell.read_file(&log)?;
    let skipped: BTreeSet<&str> = log.lines().collect();
    println!("{} skipped", skipped.len());
    for line in &skipped {
        println!("  {line}");
    }
    if !skipped.is_empty() {
        println!(
            "If a tool or the driver is missing, install them with:\n  {}",
            tools::install_command()
        );
    }
    Ok(outcome?)
}
