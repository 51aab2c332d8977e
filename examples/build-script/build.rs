//! Turns each `shaders/NAME.wgsl` into `$OUT_DIR/NAME.rs`, which has its SPIR-V and its structs.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sinopia::{Options, Shader};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    // Only so that a test can run this script on a bad shader.
    println!("cargo::rustc-env=BUILD_SCRIPT={}", env::current_exe()?.display());
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    for entry in fs::read_dir("shaders")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "wgsl") {
            let source = fs::read_to_string(&path)?;
            match generate(&path, &source) {
                Ok(code) => fs::write(
                    out_dir.join(path.strip_prefix("shaders")?).with_extension("rs"),
                    code,
                )?,
                Err(error) => tell_cargo("error", &error.render(&path.to_string_lossy(), &source)),
            }
        }
    }
    Ok(())
}

fn generate(path: &Path, source: &str) -> Result<String, sinopia::Error> {
    let (shader, warnings) = Shader::from_wgsl(source, &Default::default())?;
    for warning in warnings {
        tell_cargo("warning", &warning.render(&path.to_string_lossy(), source));
    }
    let (words, reflection) = shader.reflect(&Options::default())?;
    Ok(format!("pub const SPIRV: &[u32] = &{words:?};\n\n{}", reflection.schema.rust()))
}

/// Cargo takes one line at a time, and puts the level before each itself.
fn tell_cargo(level: &str, message: &str) {
    let message = message.strip_prefix(&format!("{level}: ")).unwrap_or(message);
    message.trim_end().lines().for_each(|line| println!("cargo::{level}={line}"));
}
