//! Asking Tint.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use xshell::Shell;

use super::Judgement;

#[derive(Deserialize)]
struct Line {
    ok: bool,
    messages: Vec<String>,
}

/// Tint's judgement of each shader, or `None` for one that makes it crash.
pub fn judge(tool: &Path, shaders: &[String]) -> Result<Vec<Option<Judgement>>> {
    if let Some(judgements) = run(tool, shaders)? {
        return Ok(judgements.into_iter().map(Some).collect());
    }
    if shaders.len() == 1 {
        ensure!(run(tool, &[String::new()])?.is_some(), "{} gives no verdicts", tool.display());
        return Ok(vec![None]);
    }
    let (first, second) = shaders.split_at(shaders.len() / 2);
    Ok([judge(tool, first)?, judge(tool, second)?].concat())
}

/// `None` unless the tool judges every shader.
fn run(tool: &Path, shaders: &[String]) -> Result<Option<Vec<Judgement>>> {
    let shell = Shell::new()?;
    let folder = shell.create_temp_dir()?;
    let mut command = shell.cmd(tool).quiet().ignore_status();
    for (number, shader) in shaders.iter().enumerate() {
        let path = folder.path().join(number.to_string());
        shell.write_file(&path, shader)?;
        command = command.arg(path);
    }
    let output = command.output().with_context(|| format!("cannot run {}", tool.display()))?;
    // Dawn logs its warnings to the same stream.
    let lines = output.stdout.split(|&byte| byte == b'\n');
    let judgements: Vec<_> = lines
        .filter_map(|line| serde_json::from_slice::<Line>(line).ok())
        .map(|Line { ok, messages }| {
            let error = messages.into_iter().find(|message| message.contains(" error: "));
            if ok { Ok(()) } else { Err(error.unwrap_or_default()) }
        })
        .collect();
    Ok((judgements.len() == shaders.len()).then_some(judgements))
}
