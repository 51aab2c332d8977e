//! The manual's commands do what it says.
#![cfg(unix)]

use std::fs;
use std::process::Command;

use sinopia_harness::{docs, repository_root};

use crate::sandbox::{BINARY, Run, Sandbox};

/// The line as it runs on the binary under test. Tasks and installations are tested elsewhere.
fn runnable(line: &str) -> Option<String> {
    if line.starts_with("cargo run") {
        let (cargo, arguments) = line.split_once(" -- ")?;
        let builds_another =
            ["--manifest-path", "--example", " -p "].iter().any(|it| cargo.contains(it));
        return (!builds_another).then(|| format!("sinopia {arguments}"));
    }
    ["sinopia ", "cat ", "printf "].iter().any(|start| line.starts_with(start)).then(|| line.into())
}

#[test]
fn every_command_runs() {
    let mut count = 0;
    for (page, commands) in docs::pages() {
        let sandbox = Sandbox::new();
        for shader in fs::read_dir(repository_root().join("shaders")).unwrap().flatten() {
            let name = format!("shaders/{}", shader.file_name().display());
            sandbox.write(&name, fs::read(shader.path()).unwrap());
        }
        for docs::Command { line, output } in commands {
            let Some(line) = runnable(&line) else {
                assert!(line.starts_with("cargo "), "no test runs `{line}`");
                continue;
            };
            let script = format!("sinopia() {{ \"$0\" \"$@\"; }}; exec 2>&1; {line}");
            let run = Run::of(
                Command::new("sh").args(["-c", &script, BINARY]).current_dir(sandbox.path(".")),
            );
            let printed = String::from_utf8_lossy(&run.stdout);
            let is_right = match output {
                Some(shown) => docs::shows(&shown, &printed.lines().collect::<Vec<_>>()),
                None => run.status == 0,
            };
            assert!(is_right, "{}: `{line}` printed:\n{printed}", page.display());
            count += 1;
        }
    }
    assert!(count > 10);
}

#[test]
fn every_flag_is_documented() {
    let page = fs::read_to_string(repository_root().join("docs/cli.md")).unwrap();
    // Those of `val` are left to `spirv-val`'s manual and its own help.
    for verb in ["compile", "check", "layout", "dis", "as"] {
        let help = Sandbox::new().run(&[verb, "-h"]).assert_status(0);
        let flags = help.text().split_whitespace().filter(|word| word.starts_with("--"));
        for flag in flags.filter(|flag| !["--help", "--output", "--version"].contains(flag)) {
            assert!(page.contains(&format!("`{flag}")), "{flag}");
        }
    }
}
