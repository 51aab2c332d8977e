//! The commands that the manual shows, so that tests can run them.

use std::fs;
use std::path::PathBuf;

use crate::repository_root;

/// A line of an `sh` block, or a `$` line of a `console` block.
#[derive(Debug)]
pub struct Command {
    /// What the reader types.
    pub line: String,
    /// In a `console` block, the lines shown under it.
    pub output: Option<Vec<String>>,
}

/// The README and each page under `docs/`, with its commands in order.
pub fn pages() -> Vec<(PathBuf, Vec<Command>)> {
    texts().map(|(path, text)| (path, commands(&text))).collect()
}

/// Each `cargo xtask` line in a block or in running text, as the words after those two. Comments
/// and `[PLACEHOLDERS]` are left out.
pub fn tasks() -> Vec<Vec<String>> {
    let mut tasks = Vec::new();
    for (_, text) in texts() {
        for rest in text.split("cargo xtask ").skip(1) {
            let line = rest.split(['`', '#', '\n']).next().unwrap_or(rest);
            let words = line.split_whitespace().filter(|word| !word.starts_with('['));
            tasks.push(words.map(String::from).collect());
        }
    }
    tasks
}

fn texts() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = fs::read_dir(repository_root().join("docs")).expect("the folder is there");
    let paths =
        docs.flatten().map(|entry| entry.path()).chain([repository_root().join("README.md")]);
    paths.filter(|path| path.extension().is_some_and(|it| it == "md")).map(|path| {
        let text = fs::read_to_string(&path).expect("the page is text");
        (path, text)
    })
}

fn commands(page: &str) -> Vec<Command> {
    let mut commands: Vec<Command> = Vec::new();
    for block in page.replace("\\\n", " ").split("```").skip(1).step_by(2) {
        let mut lines = block.lines();
        let language = lines.next();
        for line in lines {
            match (language, line.strip_prefix("$ ")) {
                (Some("sh"), _) => commands.push(Command { line: line.into(), output: None }),
                (Some("console"), Some(typed)) => {
                    commands.push(Command { line: typed.into(), output: Some(Vec::new()) });
                }
                (Some("console"), None) => {
                    let output = commands.last_mut().and_then(|command| command.output.as_mut());
                    output.expect("a console block opens with a command").push(line.into());
                }
                _ => {}
            }
        }
    }
    commands
}

/// Whether these lines are the ones shown, where a line of `...` stands for any number.
pub fn shows(shown: &[String], printed: &[&str]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((first, rest)) if first == "..." => {
            (0..=printed.len()).any(|at| shows(rest, &printed[at..]))
        }
        Some((first, rest)) => {
            printed.first().is_some_and(|line| line.trim_end() == first.trim_end())
                && shows(rest, &printed[1..])
        }
    }
}

#[test]
fn only_dots_skip_lines() {
    let page =
        commands("text\n```console\n$ run\na\n...\nd\n```\n```rust\ncode\n```\n```sh\nnext\n```");
    assert_eq!(page.iter().map(|command| &*command.line).collect::<Vec<_>>(), ["run", "next"]);
    let shown = page[0].output.as_ref().unwrap();
    assert!(shows(shown, &["a", "b", "c", "d"]) && shows(shown, &["a", "d"]));
    assert!(!shows(shown, &["a", "d", "e"]) && !shows(shown, &["b", "d"]));
}
