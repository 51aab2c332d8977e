//! `cargo xtask package`.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{cargo, repository_root};

const LIBRARIES: [&str; 10] = [
    "sinopia-layout",
    "sinopia-ir-core",
    "sinopia-ir-validate",
    "sinopia-ir-interp",
    "sinopia-wgsl-front",
    "sinopia-spirv-raise",
    "sinopia-spirv-print",
    "sinopia-spirv-grammar",
    "sinopia-spirv-val",
    "sinopia",
];

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Package every crate, and check that each stands alone and that the binary installs.
#[derive(clap::Args)]
pub struct Args {}

/// Builds each library without default features, then installs from the packages and from git.
pub fn run(_: Args) -> Result<()> {
    let shell = cargo::shell()?;
    for library in LIBRARIES {
        cmd!(shell, "cargo check --quiet --no-default-features --package {library}").run()?;
    }
    // Installing from the packages verifies them.
    // Cargo takes a package of one version to be unchanged, so nothing built before is kept.
    let outside = shell.create_temp_dir()?;
    let target = outside.path().join("target");
    cmd!(shell, "cargo package --workspace --no-verify --allow-dirty --target-dir {target}")
        .run()?;

    shell.change_dir(outside.path());
    for name in LIBRARIES.into_iter().chain(["sinopia-cli"]) {
        cmd!(shell, "tar -xzf {target}/package/{name}-{VERSION}.crate").run()?;
    }
    let patch = |name| format!("--config=patch.crates-io.{name}.path='{name}-{VERSION}'");
    let from_packages =
        LIBRARIES.map(patch).into_iter().chain([format!("--path=sinopia-cli-{VERSION}")]);
    install_and_use(&shell, &target, from_packages)?;

    let url = format!("--git=file://{}", repository_root().display());
    install_and_use(&shell, &target, [url, "--locked".into(), "sinopia-cli".into()])
}

fn install_and_use(
    shell: &Shell,
    target: &Path,
    source: impl IntoIterator<Item = String>,
) -> Result<()> {
    cmd!(shell, "cargo install --quiet --debug --force --root . --target-dir {target} {source...}")
        .run()?;
    shell.copy_file(repository_root().join("shaders/triangle.wgsl"), "triangle.wgsl")?;
    let sinopia = shell.current_dir().join("bin/sinopia");
    cmd!(shell, "{sinopia} compile triangle.wgsl -o triangle.spv").run()?;
    cmd!(shell, "{sinopia} val --target-env vulkan1.1 triangle.spv").run()?;
    Ok(shell.remove_path("triangle.spv")?)
}
