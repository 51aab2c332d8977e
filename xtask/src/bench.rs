//! `cargo xtask bench`: builds the benchmarks, which are a package of their own, and runs them.

use anyhow::Result;
use xshell::cmd;

use crate::{cargo, repository_root, tools};

/// Time Sinopia beside naga and the Khronos tools.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    /// The suite and its flags, which `--help` lists.
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

/// Runs one suite.
pub fn run(Args { mut arguments }: Args) -> Result<()> {
    let shell = xshell::Shell::new()?;
    let manifest = repository_root().join("Cargo.toml");
    let suite = arguments.first().cloned().unwrap_or_default();
    if matches!(&*suite, "kernels" | "validator" | "validator-growth" | "interfaces" | "process") {
        tools::install_missing()?;
    }
    if suite == "process" {
        arguments.extend(["--binary".into(), cargo::build_cli("timed")?.display().to_string()]);
    }
    let binary = if suite == "memory" { "memory" } else { "time" };
    let run =
        cmd!(shell, "cargo run --manifest-path {manifest} --profile timed --package sinopia-bench");
    // Mesa's cache would hide the time that pipelines take to create.
    Ok(run
        .args(["--bin", binary, "--"])
        .args(arguments)
        .env("MESA_SHADER_CACHE_DISABLE", "true")
        .quiet()
        .run()?)
}
