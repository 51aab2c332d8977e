//! Running cargo from a task.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::repository_root;

/// Set for a task that [`rerun_optimised`] started, or by hand to run a task as it was built.
const AS_BUILT: &str = "XTASK_AS_BUILT";

/// The cargo profile that is optimised, and keeps assertions and overflow checks.
const OPTIMISED: &str = "checked";

/// Cargo's flags for every package but the benchmarks, which would build naga.
pub const TESTED_PACKAGES: [&str; 3] = ["--workspace", "--exclude", "sinopia-bench"];

/// A shell in the repository's root.
pub fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(repository_root());
    Ok(shell)
}

/// Makes sure that the current task runs in an optimised build.
///
/// Returns if it already does. Otherwise it runs the same command line in such a build, and exits
/// with its status.
pub fn rerun_optimised() -> Result<()> {
    let executable = env::current_exe()?;
    let built_with = executable.parent().and_then(Path::file_name);
    if built_with.is_some_and(|name| name == OPTIMISED) || env::var_os(AS_BUILT).is_some() {
        return Ok(());
    }
    let status = Command::new("cargo")
        .args(["run", "--package", "xtask", "--profile", OPTIMISED, "--manifest-path"])
        .arg(repository_root().join("Cargo.toml"))
        .arg("--")
        .args(env::args_os().skip(1))
        .env(AS_BUILT, "1")
        .status()?;
    process::exit(status.code().unwrap_or(1))
}

/// Builds the `sinopia` binary with this profile, and gives its path.
pub fn build_cli(profile: &str) -> Result<PathBuf> {
    let shell = shell()?;
    let build = cmd!(shell, "cargo build --package sinopia-cli --profile {profile}");
    let messages = build.arg("--message-format=json-render-diagnostics").read()?;
    let executable = |line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        Some(PathBuf::from(message["executable"].as_str()?))
    };
    messages.lines().rev().find_map(executable).context("cargo built no executable")
}
