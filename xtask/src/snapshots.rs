//! `cargo xtask snapshots`.

use anyhow::Result;
use xshell::cmd;

use crate::cargo;

/// Regenerate every snapshot that has changed, for `cargo insta review`.
#[derive(clap::Args)]
pub struct Args {
    /// Accept the changes without review.
    #[arg(long)]
    accept: bool,
    /// Run only the tests whose names contain this.
    filter: Option<String>,
}

/// Runs the tests with insta told to write what differs, rather than to fail on it.
pub fn run(Args { accept, filter }: Args) -> Result<()> {
    let shell = cargo::shell()?;
    let packages = cargo::TESTED_PACKAGES;
    cmd!(shell, "cargo test {packages...} --no-fail-fast --tests {filter...}")
        .env("INSTA_UPDATE", if accept { "always" } else { "new" })
        .env("INSTA_FORCE_PASS", "1")
        .run()?;
    if !accept {
        println!(
            "Review any changes with `cargo insta review` (from `cargo install cargo-insta`)."
        );
    }
    Ok(())
}
