//! `cargo xtask codegen`: writes `spirv-grammar`'s tables from the Khronos grammar files.

mod emit;
mod grammar;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

/// Regenerate the SPIR-V tables from the Khronos grammar.
#[derive(clap::Args)]
pub struct Args {
    /// The folder of `spirv.core.grammar.json`: `include/spirv/unified1` in SPIRV-Headers.
    #[arg(long, value_name = "DIR", default_value = "../shared/spirv-grammar")]
    grammar: PathBuf,
    /// Write nothing, and fail if the committed tables are stale.
    #[arg(long)]
    check: bool,
}

/// Writes or checks the generated files.
pub fn run(args: Args) -> Result<()> {
    let grammar = grammar::Grammar::load(&args.grammar)?;
    let folder = crate::repository_root().join("spirv-grammar/src/generated");
    for (name, text) in emit::files(&grammar)? {
        let path = folder.join(name);
        if fs::read_to_string(&path).is_ok_and(|committed| committed.lines().eq(text.lines())) {
            continue;
        }
        ensure!(!args.check, "{} is stale: run `cargo xtask codegen`", path.display());
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
