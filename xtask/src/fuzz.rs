//! `cargo xtask fuzz`.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use sinopia_fuzz::{Origin, TARGETS};
use sinopia_harness::kernels;
use xshell::cmd;

use crate::corpus::Corpus;
use crate::{cargo, random, repository_root, tools};

/// Longer inputs slow the search more than they help it.
const MAX_INPUT_BYTES: usize = 10_000;

/// Run fuzz targets under libFuzzer. What they learn and find stays in `target/fuzz`.
#[derive(clap::Args)]
pub struct Args {
    /// The targets to run [default: all].
    #[arg(value_parser = PossibleValuesParser::new(TARGETS.map(|target| target.name)))]
    targets: Vec<String>,
    /// How long to run each.
    #[arg(long, default_value_t = 60)]
    seconds: u32,
}

/// Runs each target until its time is up or it finds something.
pub fn run(Args { targets, seconds }: Args) -> Result<()> {
    tools::install_missing()?;
    let shell = cargo::shell()?;
    let version = cmd!(shell, "cargo fuzz --version").quiet().ignore_stderr().read();
    version.ok().context("this needs cargo-fuzz: cargo install --locked cargo-fuzz")?;

    let origins = origins()?;
    let mut findings = Vec::new();
    for target in
        TARGETS.iter().filter(|it| targets.is_empty() || targets.iter().any(|name| name == it.name))
    {
        let (name, folder) = (target.name, repository_root().join("target/fuzz").join(target.name));
        let inputs = shell.create_dir(folder.join("inputs"))?;
        let samples = origins.iter().filter_map(target.sample);
        for (number, sample) in samples.filter(|it| it.len() <= MAX_INPUT_BYTES).enumerate() {
            shell.write_file(inputs.join(format!("sample-{number}")), sample)?;
        }
        // The libraries forbid unsafe code, so a sanitizer would add little but a nightly compiler.
        let build =
            "--fuzz-dir xtask/fuzz --features libfuzzer --sanitizer none --codegen-units 16";
        let build: &Vec<_> = &build.split(' ').collect();
        let _no_lto = shell.push_env("CARGO_PROFILE_RELEASE_LTO", "false");
        cmd!(shell, "cargo fuzz build {build...} {name}").run()?;
        let start = Instant::now();
        let outcome = cmd!(
            shell,
            "cargo fuzz run {build...} {name} {inputs} -- -verbosity=0 -print_final_stats=1 -timeout=10 -rss_limit_mb=1024"
        )
        .arg(format!("-max_total_time={seconds}"))
        .arg(format!("-max_len={MAX_INPUT_BYTES}"))
        .arg(format!("-artifact_prefix={}/", folder.display()))
        .run();
        let verdict = if outcome.is_ok() { "nothing" } else { "a fault" };
        println!("{name}: found {verdict} in {} s", start.elapsed().as_secs());
        findings.extend(outcome.err().map(|_| name));
    }
    ensure!(findings.is_empty(), "the inputs that break {findings:?} are under target/fuzz");
    Ok(())
}

/// The project's shaders, random programs, and a sample of the outside data where that is at hand.
fn origins() -> Result<Vec<Origin>> {
    let corpus = Corpus { sample: 7.try_into()?, ..Corpus::default() };
    let outside = corpus.wgsl_shaders().into_iter().flatten().map(|case| case.data.wgsl);
    let shaders = kernels::all_sources().into_iter().chain(outside).map(Origin::Wgsl);
    let modules = corpus.spirv_validation().into_iter().flatten();
    let programs = random::programs().take(300).map(|module| Origin::Ir(module.to_string()));
    Ok(shaders
        .chain(programs)
        .chain(modules.map(|case| Origin::Spirv(case.data.words())))
        .collect())
}
