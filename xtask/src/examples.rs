//! `cargo xtask examples`.

use std::{env, fs};

use anyhow::Result;
use xshell::cmd;

use crate::{cargo, repository_root, tools};

/// Lint and test the packages in examples/, which are a workspace of their own.
#[derive(clap::Args)]
pub struct Args {
    /// Only this package.
    package: Option<String>,
}

/// Runs rustfmt, clippy and the tests, with the cached Vulkan driver in reach of wgpu.
pub fn run(Args { package }: Args) -> Result<()> {
    tools::install_missing()?;
    let shell = cargo::shell()?;
    shell.change_dir("examples");
    if env::var_os("CARGO_TARGET_DIR").is_none() {
        shell.set_var("CARGO_TARGET_DIR", repository_root().join("target"));
    }
    let packages = &package.map_or(vec!["--workspace".to_owned()], |name| vec!["-p".into(), name]);
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo clippy --all-targets {packages...} -- --deny warnings").run()?;

    let mut test = cmd!(shell, "cargo test {packages...}");
    let prefix = tools::cache_prefix();
    if let Ok(drivers) = fs::read_dir(prefix.join("share/vulkan/icd.d")) {
        // Only the loader is copied, since the folder also has libraries that cargo would pick up.
        let folder = shell.create_dir(repository_root().join("target/vulkan-loader"))?;
        shell.copy_file(prefix.join("lib/libvulkan.so.1"), &folder)?;
        let inherited = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let libraries = env::split_paths(&inherited).chain([folder]).filter(|path| path.is_dir());
        let drivers = env::join_paths(drivers.flatten().map(|driver| driver.path()))?;
        test = test
            .env("LD_LIBRARY_PATH", env::join_paths(libraries)?)
            .env("VK_ADD_DRIVER_FILES", drivers);
    }
    Ok(test.run()?)
}
