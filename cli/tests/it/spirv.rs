//! `val`, `dis` and `as`.

use crate::sandbox::{BINARY, Run, Sandbox};

/// Valid for SPIR-V 1.0, but Vulkan wants a workgroup size.
const MODULE: &str = r#"; Version: 1.0
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpName %main "main"
%void = OpTypeVoid
%3 = OpTypeFunction %void
%main = OpFunction %void None %3
%4 = OpLabel
OpReturn
OpFunctionEnd
"#;

fn with_module() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.spvasm", MODULE).run(&["as", "in.spvasm"]).assert_status(0);
    sandbox
}

#[test]
fn text_survives_as_and_dis() {
    let sandbox = with_module();
    let run = sandbox.run(&["dis", "out.spv", "--no-header", "--no-indent"]).assert_status(0);
    assert_eq!(run.text(), MODULE.split_once('\n').unwrap().1);
    let text = sandbox.run_with_stdin(&["dis", "--raw-id"], sandbox.read("out.spv")).stdout;
    assert_eq!(sandbox.run_with_stdin(&["as", "-o", "-"], text).stdout, sandbox.read("out.spv"));
}

#[test]
fn dis_has_the_flags_that_ease_reading() {
    let sandbox = with_module();
    let text = |flags: &[&str]| {
        sandbox.run(&[&["dis", "out.spv"], flags].concat()).assert_status(0).text().to_owned()
    };
    assert!(text(&["--comment"]).contains("; Function main"));
    assert!(text(&["--nested-indent", "--reorder-blocks", "--no-indent"]).contains("\n  OpReturn"));
    assert!(text(&["--no-color", "--color"]).contains('\x1b'));
    assert!(![text(&[]), text(&["--color", "--no-color"])].concat().contains('\x1b'));
}

#[test]
fn as_names_the_place_of_an_error_and_keeps_the_old_output() {
    let sandbox = with_module();
    let before = sandbox.read("out.spv");
    let run = sandbox.write("bad", "OpNop\n  OpFoo").run(&["as", "bad"]).assert_status(1);
    assert_eq!(run.stderr, "error: bad:2:3: `OpFoo` is not a known instruction\n");
    assert_eq!(sandbox.read("out.spv"), before);
}

#[test]
fn val_is_silent_on_a_binary_a_stream_or_a_dump() {
    let sandbox = with_module();
    let binary = sandbox.read("out.spv");
    let words =
        binary.as_chunks().0.iter().map(|&word| format!("{:#010x},\n", u32::from_le_bytes(word)));
    sandbox.write("words.h", words.collect::<String>());
    sandbox
        .write("bytes.txt", binary.iter().map(|byte| format!("{byte:02x} ")).collect::<String>());
    for args in [&["val", "out.spv", "words.h", "bytes.txt"][..], &["val", "-"], &["val"]] {
        let run = sandbox.run_with_stdin(args, &binary).assert_status(0);
        assert_eq!((run.text(), run.stderr.as_str()), ("", ""));
    }
}

#[test]
fn val_searches_folders_and_goes_on_past_a_bad_file() {
    let sandbox = with_module();
    sandbox
        .write("d/a.spv", MODULE)
        .write("d/e/b.spv", sandbox.read("out.spv"))
        .write("d/notes.txt", "");
    let lines = sandbox.run(&["val", "--format", "json", "d"]).assert_status(1).json_lines();
    assert_eq!(lines.iter().map(|line| line["ok"] == true).collect::<Vec<_>>(), [false, true]);
    assert!(lines[0]["diagnostics"][0]["message"].as_str().unwrap().contains("sinopia as"));
    let run = sandbox.write("none/notes.txt", "").run(&["val", "none"]).assert_status(0);
    assert_eq!(run.stderr, "warning: there is no .spv file in none\n");
    sandbox.run(&["val", "missing.spv", "out.spv"]).assert_status(2);
}

#[test]
fn val_reports_the_instruction_and_the_vuid() {
    let sandbox = Sandbox::new();
    let image = "%f = OpTypeFloat 32\n%image = OpTypeImage %f 2D 0 0 0 0 Unknown\n%void =";
    sandbox.run_with_stdin(&["as"], MODULE.replace("%void =", image)).assert_status(0);
    sandbox
        .run(&["val", "--target-env", "vulkan1.1", "--target-env=spv1.0", "out.spv"])
        .assert_status(0);
    let run = sandbox.run(&["val", "--target-env", "vulkan1.1", "--format", "json", "out.spv"]);
    let lines = run.assert_status(1).json_lines();
    let found =
        lines[0]["diagnostics"].as_array().unwrap().iter().find(|it| it["instruction"] == 5);
    assert_eq!(found.unwrap()["vuid"], "VUID-StandaloneSpirv-OpTypeImage-04657");
}

#[test]
fn val_applies_flags_and_refuses_bad_values() {
    let sandbox = with_module();
    let run = sandbox.run(&["val", "--scalar-block-layout", "--max-id-bound", "2", "out.spv"]);
    assert!(run.assert_status(1).stderr.contains("limit of 2"));
    sandbox.run(&["val", "--max-id-bound", "many", "out.spv"]).assert_status(2);
    sandbox.run(&["val", "--target-env", "vulkan9", "out.spv"]).assert_status(2);
}

#[cfg(unix)]
#[test]
fn through_a_link_the_program_is_the_validator() {
    let sandbox = with_module();
    std::os::unix::fs::symlink(BINARY, sandbox.path("spirv-val")).unwrap();
    let run = |args: &[&str]| {
        Run::of(
            std::process::Command::new(sandbox.path("spirv-val"))
                .args(args)
                .current_dir(sandbox.path("")),
        )
    };
    run(&["--target-env", "spv1.0", "out.spv"]).assert_status(0);
    run(&["in.spvasm"]).assert_status(1);
    assert!(run(&["--version"]).assert_status(0).text().contains(env!("CARGO_PKG_VERSION")));
}
