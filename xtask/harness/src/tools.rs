//! Finding the Khronos tools and a Vulkan driver, and installing them where they are missing.
//!
//! The machine's own come first; after them, those in [`cache_prefix`].

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::{khronos, vulkan, words_from_bytes};

const PACKAGES: [&str; 4] = ["spirv-tools=2026.4", "glslang", "mesa-lavapipe", "libvulkan-loader"];
/// Other channels, such as conda's defaults, can stop to ask for consent to their terms.
const CHANNEL: [&str; 3] = ["--override-channels", "-c", "conda-forge"];
const INSTALLERS: [&str; 3] = ["micromamba", "mamba", "conda"];

/// The folder into which [`install_missing`] installs.
pub fn cache_prefix() -> PathBuf {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    cache.unwrap_or_else(env::temp_dir).join("sinopia-reference-tools")
}

/// Every program of this name, on `PATH` and then in the cache.
pub fn candidates(name: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let mut folders: Vec<PathBuf> =
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders.push(cache_prefix().join("bin"));
    folders.into_iter().map(move |folder| folder.join(&file)).filter(|path| path.is_file())
}

/// The path of a program such as `glslang` or `spirv-dis`.
pub fn find(name: &str) -> Result<PathBuf> {
    candidates(name).next().with_context(|| format!("{name} is not installed"))
}

/// The shell command that installs every tool.
pub fn install_command() -> String {
    let (channel, packages) = (CHANNEL.join(" "), PACKAGES.join(" "));
    format!("micromamba create -y -p '{}' {channel} {packages}", cache_prefix().display())
}

/// Installs the tools from conda-forge into the cache, unless the machine has them all.
pub fn install_missing() -> Result<()> {
    let Err(missing) = check_present() else { return Ok(()) };
    let Some(installer) = INSTALLERS.iter().find_map(|name| find(name).ok()) else {
        bail!(
            "{missing}, and there is no micromamba, mamba or conda to run: {}",
            install_command()
        );
    };
    let prefix = cache_prefix();
    eprintln!("{missing}: installing {} into {}", PACKAGES.join(", "), prefix.display());
    let verb = if prefix.join("conda-meta").is_dir() { "install" } else { "create" };
    let mut command = Command::new(installer);
    command.args([verb, "-y", "-q", "-p"]).arg(prefix).args(CHANNEL).args(PACKAGES);
    ensure!(command.status()?.success(), "this failed: {}", install_command());
    check_present()
}

fn check_present() -> Result<()> {
    khronos::SpirvTools::load()?;
    find("glslang")?;
    vulkan::probe()?;
    Ok(())
}

/// Compiles GLSL for Vulkan 1.2 with the `glslang` at this path.
///
/// `stage` is glslang's name for it: `comp`, `vert`, `frag` and so on.
pub fn compile_glsl(glslang: &Path, stage: &str, source: &str) -> Result<Vec<u32>> {
    let folder = tempfile::tempdir()?;
    let (input, output) = (folder.path().join("in.glsl"), folder.path().join("out.spv"));
    fs::write(&input, source)?;
    let mut command = Command::new(glslang);
    command.args(["--target-env", "vulkan1.2", "-S", stage, "-o"]).arg(&output).arg(input);
    let result = command.output()?;
    ensure!(result.status.success(), "{}", String::from_utf8_lossy(&result.stdout));
    Ok(words_from_bytes(&fs::read(output)?))
}
