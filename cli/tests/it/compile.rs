//! `sinopia compile` and `sinopia check`.

use serde_json::json;

use crate::sandbox::Sandbox;

pub const GOOD: &str = "// Doubles, café.
override factor = 2u;
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1)
fn double(@builtin(local_invocation_index) i: u32) {
    data[i] = data[i] * factor / data[i + 1];
}
@vertex fn place() -> @builtin(position) vec4f { return vec4f(0, 0.5, 0, 1); }
@fragment fn shade(@location(0) z: f32) -> @builtin(frag_depth) f32 {
    if z < 0 { discard; }
    return z;
}
";

/// The fault is at line 2, column 19.
pub const BAD: &str = "fn main() {\n    let é = /*✓*/ missing;\n}\n";

fn assembly(flags: &[&str]) -> String {
    let args = [&["compile", "a.wgsl", "--emit", "asm"], flags].concat();
    Sandbox::new().write("a.wgsl", GOOD).run(&args).assert_status(0).text().to_owned()
}

#[test]
fn the_output_is_named_after_the_input_and_is_valid() {
    let sandbox = Sandbox::new();
    let run =
        sandbox.write("in/a.frag.wgsl", GOOD).run(&["compile", "in/a.frag.wgsl"]).assert_status(0);
    assert_eq!((run.text(), &*run.stderr), ("", ""));
    let words = sinopia_harness::words_from_bytes(&sandbox.read("a.frag.spv"));
    sinopia_harness::assert_valid(&words, "vulkan1.1", &[]);

    sandbox.run(&["compile", "in/a.frag.wgsl", "--out-dir", "new/folder"]).assert_status(0);
    assert_eq!(sandbox.read("new/folder/a.frag.spv"), sandbox.read("a.frag.spv"));
}

#[test]
fn a_bad_shader_is_located_and_leaves_the_output_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.wgsl", BAD).write("out.spv", "old");
    let run = sandbox.run(&["compile", "bad.wgsl", "-o", "out.spv"]).assert_status(1);
    assert!(
        run.stderr.contains("bad.wgsl:2:19") && run.stderr.contains("missing;"),
        "{}",
        run.stderr
    );
    assert!(!run.stderr.contains('\x1b'));
    assert_eq!(sandbox.read("out.spv"), b"old");
    assert_eq!(std::fs::read_dir(sandbox.path(".")).unwrap().count(), 2);
}

#[test]
fn check_stops_before_pipeline_creation() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wgsl", "\noverride size: u32;\n@compute @workgroup_size(size) fn main() {}");
    sandbox.run(&["check", "a.wgsl"]).assert_status(0);
    let run = sandbox.run(&["compile", "a.wgsl"]).assert_status(1);
    assert!(run.stderr.contains("a.wgsl:2:10"), "{}", run.stderr);
    let run = sandbox.run(&["compile", "a.wgsl", "--override", "size=0x10", "--emit", "asm"]);
    assert!(run.assert_status(0).text().contains("LocalSize 16 1 1"));
}

#[test]
fn a_warning_is_shown_and_rejects_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wgsl", format!("diagnostic(off, no_such_rule);\n{GOOD}"));
    for verb in ["check", "compile"] {
        assert!(sandbox.run(&[verb, "a.wgsl"]).assert_status(0).stderr.starts_with("warning"));
        let lines = sandbox.run(&[verb, "a.wgsl", "--format", "json"]).json_lines();
        assert_eq!(
            (&lines[0]["ok"], &lines[0]["diagnostics"][0]["severity"]),
            (&json!(true), &json!("warning"))
        );
    }
}

#[test]
fn wgsl_features_can_be_restricted() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wgsl", "enable f16;");
    sandbox.run(&["check", "a.wgsl", "--allow", "f16,subgroups"]).assert_status(0);
    sandbox.run(&["check", "a.wgsl", "--allow", "subgroups"]).assert_status(1);
    sandbox.run(&["check", "a.wgsl", "--deny", "f16"]).assert_status(1);
}

#[test]
fn ir_text_compiles_to_what_its_source_does() {
    let sandbox = Sandbox::new();
    let direct =
        sandbox.write("a.wgsl", GOOD).run(&["compile", "a.wgsl", "-o", "-"]).assert_status(0);
    sandbox.run(&["compile", "a.wgsl", "--emit", "ir", "--out-dir", "."]).assert_status(0);
    let named = sandbox.run(&["compile", "a.ir", "-o", "-"]).assert_status(0);
    let piped = sandbox.run_with_stdin(&["compile", "-"], sandbox.read("a.ir")).assert_status(0);
    assert_eq!((&named.stdout, &piped.stdout), (&direct.stdout, &direct.stdout));
}

#[test]
fn bad_ir_is_located() {
    let sandbox = Sandbox::new();
    sandbox.write("syntax.ir", "fn f() {\n  retrun\n}");
    sandbox.write("types.ir", "fn f() {\n  %a: u32 = add 1u, 2.0f\n  return\n}");
    for line in sandbox
        .run(&["check", "--format=json", "syntax.ir", "types.ir"])
        .assert_status(1)
        .json_lines()
    {
        assert_eq!(line["diagnostics"][0]["line"], 2, "{line}");
    }
}

#[test]
fn text_without_an_extension_gets_the_verdict_of_its_own_language() {
    for (text, language) in [
        ("fn f() {\n  %a = add 1u, 2u\n  retrun\n}", "ir"),
        ("var<private> $p: u33", "ir"),
        ("@compute @workgroup_size(1) fn main() {\n  return\n}", "ir"),
        ("struct S { a: f16 }", "wgsl"),
        ("@compute fn main() {}", "wgsl"),
        ("// %a = 1\nfn f(a: u32) { let b = a %a }", "wgsl"),
    ] {
        let check = |flags: &[&str]| {
            Sandbox::new().run_with_stdin(&[&["check", "-"], flags].concat(), text).stderr
        };
        assert_eq!(check(&[]), check(&["--language", language]));
    }
}

#[test]
fn a_flood_of_errors_is_cut_short_for_people_only() {
    let sandbox = Sandbox::new();
    let functions: String = (0..300).map(|number| format!("fn f{number}() {{}}\n")).collect();
    let text = sandbox.write("a.ir", functions).run(&["check", "a.ir"]).assert_status(1).stderr;
    assert!(text.matches("error: ").count() == 100 && text.contains("200 more"), "{text}");
    let lines = sandbox.run(&["check", "a.ir", "--format=json"]).json_lines();
    assert_eq!(lines[0]["diagnostics"].as_array().unwrap().len(), 300);
}

#[test]
fn each_flag_reaches_the_output() {
    let plain = assembly(&[]);
    assert_eq!(plain.matches("OpEntryPoint").count(), 3);
    let marks: [(&[&str], &str); 9] = [
        (&["--entry", "place", "--rename-entry", "moved"], "\"moved\""),
        (&["--override", "factor=77"], " 77"),
        (&["--specialization-constants"], "OpSpecConstant"),
        (&["--remap", "0:0=5:9"], "DescriptorSet 5"),
        (&["--depth-range-offsets", "16,20"], "PushConstant"),
        (&["--target-env", "vulkan1.3"], "Version: 1.6"),
        (&["--feature", "demote-to-helper,vulkan-memory-model"], "OpDemoteToHelper"),
        (&["-g"], "\"a.wgsl\""),
        (&["--debug-info"], "OpLine"),
    ];
    for (flags, mark) in marks {
        assert!(assembly(flags).contains(mark) && !plain.contains(mark), "{flags:?}");
    }
    assert!(plain.contains("PointSize") && !assembly(&["--no-point-size"]).contains("PointSize"));
    assert!(
        assembly(&["--no-safety", "all"]).len()
            < assembly(&["--no-safety", "index-clamping"]).len()
    );
    assert_ne!(assembly(&["--flip-y"]), plain);
}

#[test]
fn bad_usage_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wgsl", GOOD).write("b.wgsl", GOOD);
    for flags in [
        &["--override", "factor"][..],
        &["--override", "factor=two"],
        &["--override", "factor=1", "--override", "factor=2", "--out-dir", "out"],
        &["--target-env", "vulkan1.0"],
        &["--remap", "0=1"],
        &["--workaround", "everything"],
        &["--jobs", "0"],
        &["b.wgsl", "-o", "out.spv"],
        &["-o", "-", "--format", "json"],
    ] {
        let run = sandbox.run(&[&["compile", "a.wgsl"], flags].concat()).assert_status(2);
        assert!(run.stderr.starts_with("error: ") && run.stdout.is_empty(), "{run:?}");
    }
    assert_eq!(std::fs::read_dir(sandbox.path(".")).unwrap().count(), 2);
}
