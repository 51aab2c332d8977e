//! The IR of the shaders in `tests/lowering`, and the messages for those in `tests/diagnostics`.

use std::fs;

use sinopia_wgsl_front::Options;

use crate::support::{compile, compile_with};

#[test]
fn lowering() {
    insta::glob!("..", "lowering/*.wgsl", |path| {
        let options = Options { debug_file: Some("shader.wgsl".into()), ..Options::default() };
        let parsed = compile_with(&fs::read_to_string(path).unwrap(), &options).unwrap();
        insta::assert_snapshot!(parsed.module);
    });
}

#[test]
fn diagnostics() {
    insta::glob!("..", "diagnostics/*.wgsl", |path| {
        let source = fs::read_to_string(path).unwrap();
        insta::assert_snapshot!(compile(&source).unwrap_err().render("shader.wgsl", &source));
    });
}

#[test]
fn a_minified_line_is_shown_only_near_each_label() {
    let filler = "_=1;".repeat(200);
    let source = format!("fn f(){{{filler}let a=1;{filler}a=2;{filler}}}");
    insta::assert_snapshot!(compile(&source).unwrap_err().render("shader.wgsl", &source));
}
