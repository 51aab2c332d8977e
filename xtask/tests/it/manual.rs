//! What the manual says of the tasks and the limits is so.

use std::fs;
use std::process::Command;

use sinopia::{ir, raise, wgsl};
use sinopia_harness::{docs, repository_root};

#[test]
fn every_task_that_is_shown_exists_with_its_flags() {
    let commands = docs::pages().into_iter().flat_map(|(_, commands)| commands);
    let lines: Vec<_> = commands.map(|command| command.line).collect();
    let tasks: Vec<_> = lines.iter().filter_map(|line| line.strip_prefix("cargo xtask ")).collect();
    assert!(!tasks.is_empty());
    // The benchmarks parse their own arguments, in a package that tests do not build.
    for task in tasks.into_iter().filter(|task| !task.starts_with("bench")) {
        let arguments = task.split_whitespace().take_while(|word| *word != "#");
        let run = Command::new(env!("CARGO_BIN_EXE_xtask"))
            .args(arguments)
            .arg("--help")
            .output()
            .unwrap();
        assert!(run.status.success(), "{task}: {}", String::from_utf8_lossy(&run.stderr));
    }
}

#[test]
fn the_limits_have_the_values_that_are_listed() {
    let page =
        fs::read_to_string(repository_root().join("docs/limits.md")).unwrap().replace(',', "");
    macro_rules! listed {
        ($($module:path: $($name:ident)*;)*) => {$({
            use $module as limits;
            $(let row = format!("| `{}` | {} |", stringify!($name), limits::$name);
            assert!(page.contains(&row), "{row}");)*
        })*};
    }
    listed! {
        wgsl::limits: MAX_SOURCE_BYTES MAX_EXPRESSION_DEPTH MAX_STATEMENT_DEPTH MAX_TYPE_DEPTH
            MAX_STRUCT_MEMBERS MAX_PARAMETERS MAX_CASE_SELECTORS MAX_CONSTRUCTOR_ELEMENTS
            MAX_ARRAY_VALUE_ELEMENTS MAX_DIAGNOSTICS;
        ir::limits: MAX_TYPE_DEPTH MAX_ITEMS MAX_CLIP_DISTANCES MAX_TEXT_BYTES;
        ir::layout::limits: MAX_ARRAY_DEPTH;
        raise::limits: MAX_GROWTH;
        sinopia_ir_interp::limits: DEFAULT_MAX_STEPS MAX_MEMORY MAX_INVOCATIONS;
    }
}
